"""`calls.run`, unrolled for operations on one and two operands, where its loop costs as much as the work.

A shortcut only runs a Program that the registry has chosen before. Any other call goes to `otherwise`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from neureka_py.autograd import tape
from neureka_py.compiler import program as programs
from neureka_py.compiler.graph import Node
from neureka_py.dispatch import calls, resolution
from neureka_py.dispatch.mode import current_mode
from neureka_py.tensors import writes
from neureka_py.tensors.spec import NUMBER_SPECS, Spec
from neureka_py.tensors.tensor import Tensor

_new = object.__new__


def unary(subject: Hashable, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    resolve = resolution.resolve

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) != 1 or kwargs:
            return otherwise(*args, **kwargs)
        mode, x = current_mode(), args[0]
        program = mode.scope.cache.get((resolve, subject, getattr(x, "_spec", None)))
        if program is None or mode.trace is not None or type(x._data) is Node:
            return otherwise(x)
        if not program.is_plain:
            return otherwise(x) if x.is_virtual else program.call(args, mode)
        edge = x._edge if x._base is None else tape.edge_of(x)
        if edge is not None and mode.grad:
            return program.linearization((True,)).call(args, (x._data,), (edge,))
        plan, result = program.plan, _new(Tensor)
        (result._data,), result._spec = plan.run(x._data), plan.specs[0]
        return result

    return call


def binary(subject: Hashable, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """Either operand may be a Python number."""
    resolve = resolution.resolve

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) != 2 or kwargs:
            return otherwise(*args, **kwargs)
        mode, (a, b) = current_mode(), args
        a_spec: Spec | None
        b_spec: Spec | None
        if isinstance(a, Tensor):
            a_spec, a_data, a_edge = a._spec, a._data, a._edge if a._base is None else tape.edge_of(a)
        else:
            a_spec, a_data, a_edge = NUMBER_SPECS.get(type(a)), a, None
        if isinstance(b, Tensor):
            b_spec, b_data, b_edge = b._spec, b._data, b._edge if b._base is None else tape.edge_of(b)
        else:
            b_spec, b_data, b_edge = NUMBER_SPECS.get(type(b)), b, None
        program = mode.scope.cache.get((resolve, subject, a_spec, b_spec))
        if program is None or not program.is_plain or mode.trace is not None:
            return otherwise(a, b)
        try:
            if (a_edge is not None or b_edge is not None) and mode.grad:
                linearization = program.linearization((a_edge is not None, b_edge is not None))
                return linearization.call(args, (a_data, b_data), (a_edge, b_edge))
            plan, result = program.plan, _new(Tensor)
            (result._data,), result._spec = plan.run(a_data, b_data), plan.specs[0]
        except Exception:
            programs.refuse_leaked((a_data, b_data))
            raise
        return result

    return call


def writing(
    body: calls.Body, subject: Hashable, otherwise: Callable[[Tensor, Any], Any]
) -> Callable[..., Any]:
    """For a Program that writes to `a`, where neither operand is on the tape and their memory lies apart."""

    def call(a: Tensor, b: Any) -> Any:
        mode, storage = current_mode(), a._storage
        b_spec: Spec | None
        if isinstance(b, Tensor):
            b_spec, b_data, other = b._spec, b._data, b._storage
            if b is a or (other and (other is storage or other.is_borrowed)) or type(b_data) is Node:
                return otherwise(a, b)
            if mode.grad and (b._edge or (b._base is not None and b._base._edge)):
                return otherwise(a, b)
        else:
            b_spec, b_data = NUMBER_SPECS.get(type(b)), b
        program = mode.scope.cache.get((body, subject, a._spec, b_spec))
        if type(program) is not programs.Program or mode.trace is not None or type(a._data) is Node:
            return otherwise(a, b)
        if a.is_virtual or (mode.grad and (a._edge or (a._base is not None and a._base._edge))):
            return otherwise(a, b)
        if storage is not None:
            if storage.is_borrowed or (a._steps and (a._steps.read_only or storage.spec.overlaps)):
                return otherwise(a, b)
            writes.announce(a)
        program.plan.run(a._data, b_data)
        return a

    return call
