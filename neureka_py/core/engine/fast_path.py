"""`calls.run`, unrolled for operations on one and two operands, where its loop costs as much as the work.

A shortcut only runs a Program that the registry has chosen before. Any other call goes to `otherwise`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.core.engine import calls, resolution, tape, writes
from neureka_py.core.engine import program as programs
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.graph import Node

_new = object.__new__


class _Known:
    """A plain Program, under a key that is quicker to hash. Its plan is made only if it is run untracked."""

    __slots__ = ("program", "run", "spec")

    def __init__(self, program: programs.Program) -> None:
        self.program, self.run = program, self._first_run

    def _first_run(self, *arrays: Any) -> Sequence[Any]:
        plan = self.program.plan
        self.spec = plan.specs[0]
        self.run = plan.run
        return plan.run(*arrays)


def _learn(key: tuple[Any, ...], subject: Hashable) -> None:
    scope = current_mode().scope
    program = scope.cache.get((resolution.resolve, subject, *key[1:]))
    if program is not None and program.is_plain:
        scope.cached(key, lambda: _Known(program))


def unary(subject: Hashable, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) != 1 or kwargs or not isinstance(x := args[0], Tensor):
            return otherwise(*args, **kwargs)
        mode, data = current_mode(), x._array
        known = mode.scope.cache.get((call, x._spec))
        if known is None or mode.trace is not None or type(data) is Node:
            _learn((call, x._spec), subject)
            return otherwise(x)
        edge = x._edge if x._base is None else tape.edge_of(x)
        if edge is not None and mode.grad:
            return known.program.linearization((True,)).call(args, (data,), (edge,))
        result = _new(Tensor)
        (result._array,), result._spec = known.run(data), known.spec
        return result

    return call


def binary(subject: Hashable, otherwise: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    """Either operand may be a Python number."""

    def call(a: Any, b: Any) -> Any:
        mode = current_mode()
        a_spec: Spec | None
        b_spec: Spec | None
        if isinstance(a, Tensor):
            a_spec, a_data, a_edge = a._spec, a._array, a._edge if a._base is None else tape.edge_of(a)
        else:
            a_spec, a_data, a_edge = NUMBER_SPECS.get(type(a)), a, None
        if isinstance(b, Tensor):
            b_spec, b_data, b_edge = b._spec, b._array, b._edge if b._base is None else tape.edge_of(b)
        else:
            b_spec, b_data, b_edge = NUMBER_SPECS.get(type(b)), b, None
        known = mode.scope.cache.get((call, a_spec, b_spec))
        if known is None or mode.trace is not None:
            _learn((call, a_spec, b_spec), subject)
            return otherwise(a, b)
        try:
            if (a_edge is not None or b_edge is not None) and mode.grad:
                linearization = known.program.linearization((a_edge is not None, b_edge is not None))
                return linearization.call((a, b), (a_data, b_data), (a_edge, b_edge))
            result = _new(Tensor)
            (result._array,), result._spec = known.run(a_data, b_data), known.spec
        except Exception:
            programs.refuse_leaked((a_data, b_data))
            raise
        return result

    return call


def of_arity(arity: int, subject: Hashable, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """A function that takes any arguments, and a shortcut where they are just `arity` operands."""
    if arity == 1:
        return unary(subject, otherwise)
    of_two = binary(subject, otherwise)
    return lambda *args, **kwargs: (
        of_two(*args) if len(args) == arity == 2 and not kwargs else otherwise(*args, **kwargs)
    )


def writing(
    body: calls.Body, subject: Hashable, otherwise: Callable[[Tensor, Any], Any]
) -> Callable[..., Any]:
    """For a Program that writes to `a`, where neither operand is on the tape and their memory lies apart."""

    def call(a: Tensor, b: Any) -> Any:
        mode, storage = current_mode(), a._storage
        b_spec: Spec | None
        if isinstance(b, Tensor):
            b_spec, b_data, other = b._spec, b._array, b._storage
            if b is a or (other and (other is storage or other.is_borrowed)) or type(b_data) is Node:
                return otherwise(a, b)
            if mode.grad and (b._edge or (b._base is not None and b._base._edge)):
                return otherwise(a, b)
        else:
            b_spec, b_data = NUMBER_SPECS.get(type(b)), b
        program = mode.scope.cache.get((body, subject, a._spec, b_spec))
        if type(program) is not programs.Program or mode.trace is not None or type(a._array) is Node:
            return otherwise(a, b)
        if a.is_virtual or (mode.grad and (a._edge or (a._base is not None and a._base._edge))):
            return otherwise(a, b)
        if storage is not None:
            if storage.is_borrowed or (a._steps and (a._steps.read_only or storage.spec.overlaps)):
                return otherwise(a, b)
            writes.announce(a)
        program.plan.run(a._array, b_data)
        return a

    return call
