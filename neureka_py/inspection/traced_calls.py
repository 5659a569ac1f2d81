"""The Programs behind a call of anything that `nk.explain` and `nk.draw` take. Nothing is computed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, NoReturn

from neureka_py.base import trees
from neureka_py.base.errors import ArgumentError, NeurekaError
from neureka_py.core.engine import calls, resolution, tape
from neureka_py.core.engine.program import Interpreted, Program, spec_of_operand
from neureka_py.core.engine.trace import active_trace
from neureka_py.core.registry.operation import Operation
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.language.function import Function, traced_body
from neureka_py.operations.creation import full
from neureka_py.transforms.capture import Capture
from neureka_py.transforms.compiled import compile


class PendingCall(ABC):
    """A call that holds its own operands and has yet to run, as a chain is."""

    @abstractmethod
    def pending(self) -> tuple[calls.Body, Hashable, Sequence[object]]:
        """The arguments of `calls.run` that would run it."""


Traceable = str | Function | Operation | PendingCall | Callable[..., object]

_SAMPLE_SHAPES = ((64, 64), (8, 8, 8, 8), (8, 8, 8))


class Traced(NamedTuple):
    title: str
    program: Program | Interpreted
    operands: Sequence[object]
    names: Sequence[str] = ()
    """The names of the first operands, for labels."""

    def passes(self) -> dict[str, Program]:
        """Forward, and backward too if an operand needs a gradient."""
        assert isinstance(self.program, Program)
        edges = tape.edges_of(self.operands)
        if edges is None or self.program.graph.writes:
            return {"Forward": self.program}
        linearization = self.program.linearization(tuple(edge is not None for edge in edges))
        return {"Forward": linearization.forward, "Backward": linearization.typical_backward()}


def trace(target: Traceable, args: Sequence[object], kwargs: Mapping[str, object]) -> Traced:
    target = Function(target) if isinstance(target, str) else target
    if isinstance(target, Function):
        return _of_function(target, args, kwargs) if args or kwargs else _on_samples(target)
    if isinstance(target, Operation):
        operands, pattern = target.parameters.split(args, kwargs)
        return _of_body(target.name, resolution.resolve, (target.name, pattern), operands)
    if isinstance(target, PendingCall):
        if args or kwargs:
            raise ArgumentError("a chain holds its own inputs, and takes no others")
        return _of_body(repr(target), *target.pending())
    if not callable(target):
        raise ArgumentError(
            f"expected an expression, an operation, a chain or a function, not a {type(target).__name__}"
        )
    try:
        compile(_dry_run)(target, args, kwargs)
    except _DryRunEnded as end:
        return end.traced
    raise AssertionError("a dry run ends by raising")


def _of_function(function: Function, args: Sequence[object], kwargs: Mapping[str, object]) -> Traced:
    operands = function.operands(args, kwargs)
    traced = _of_body(str(function), traced_body, (function._expression, len(args)), operands)
    return traced._replace(names=[*(f"I[{k}]" for k in range(len(args))), *function.names])


def _on_samples(function: Function) -> Traced:
    count = max(function.arity, function._expression.takes_any_number)
    for shape in _SAMPLE_SHAPES:
        sample = full(shape, 0.0).requires_grad_(function._expression.reads_gradients)
        with suppress(NeurekaError):
            return _of_function(function, [sample] * count, dict.fromkeys(function.names, sample))
    raise ArgumentError(f"{function} does not run on inputs that are all alike; pass its inputs")


def _of_body(title: str, body: calls.Body, key: Hashable, operands: Sequence[object]) -> Traced:
    device = calls.device_among(operands)
    operands = calls.borrowed(operands, device)
    return Traced(title, calls.program_for(body, key, list(map(spec_of_operand, operands))), operands)


class _DryRunEnded(Exception):
    """Ends a trace before it runs, which makes `nk.compile` undo what the function assigned."""

    def __init__(self, traced: Traced) -> None:
        self.traced = traced


def _dry_run(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
) -> NoReturn:
    returned, _ = trees.flatten(function(*args, **kwargs))
    capture = active_trace()
    assert isinstance(capture, Capture)
    results = [each for each in (*returned, *capture.gradients.values()) if isinstance(each, Tensor)]
    program = Program.of(capture, results, list)
    has_run_backward = bool(capture.spent)
    title = getattr(function, "__name__", type(function).__name__)
    raise _DryRunEnded(Traced(title, program, () if has_run_backward else capture.captured))
