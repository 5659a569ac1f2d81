"""A Program is a Graph that can be called on tensors. One eager operation is a Program; so is a Function."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from neureka_py.autograd import tape
from neureka_py.autograd.linearization import Linearization
from neureka_py.compiler.graph import Graph, Node
from neureka_py.compiler.plan import Plan, make_plan
from neureka_py.compiler.trace import Trace
from neureka_py.dispatch.mode import Mode, current_mode, switched
from neureka_py.dispatch.scope import Scope
from neureka_py.errors import TraceError
from neureka_py.runtime.device import Array, Device
from neureka_py.tensors import writes
from neureka_py.tensors.spec import NUMBER_SPECS, Spec
from neureka_py.tensors.storage import ViewStep, steps_between
from neureka_py.tensors.tensor import Tensor, wrap

Pack = Callable[[list[Tensor]], Any]


class Alias(NamedTuple):
    """An output that is an input, or a view of one."""

    output: int
    input: int
    steps: Sequence[ViewStep]


@contextmanager
def tracing(trace: Trace, **changes: Any) -> Iterator[Trace]:
    with switched(trace=trace, grad=True, **changes):
        yield trace


def trace_program(body: Callable[..., Any], specs: Sequence[Spec], device: Device) -> Program:
    """The Program that does what `body` does to tensors with these specs."""
    with tracing(Trace(), device=device) as trace:
        returned = body(*map(trace.argument, specs))
        if not isinstance(returned, tuple | list):
            return Program.of(trace, [returned])
        return Program.of(trace, returned, getattr(type(returned), "_make", type(returned)))


def staged(body: Callable[..., Tensor], specs: Sequence[Spec]) -> Callable[..., Array]:
    """`body`, traced and planned now, as a function of arrays. Kernels get their operands ready with it."""
    plan = trace_program(body, specs, next(spec.device for spec in specs if spec.device)).plan
    return lambda *arrays: plan.run(*arrays)[0]


def spec_of_operand(operand: Any) -> Spec:
    return operand._spec if isinstance(operand, Tensor) else NUMBER_SPECS[type(operand)]


class Program:
    def __init__(
        self,
        graph: Graph,
        scope: Scope,
        aliases: Sequence[Alias] = (),
        pack: Pack | None = None,
        specs: Sequence[Spec] | None = None,
    ) -> None:
        self.graph, self.scope, self.aliases, self.pack = graph, scope, aliases, pack
        self.specs = specs or [node.spec for node in graph.inputs]
        self.is_plain = not (aliases or pack or graph.writes)
        """It has one fresh result and no effects, so that running its plan is all there is to do."""
        self._linearizations: dict[tuple[bool, ...], Linearization] = {}

    @classmethod
    def of(cls, trace: Trace, outputs: Sequence[Any], pack: Pack | None = None) -> Program:
        arguments = {
            each._shared_storage(): k for k, each in enumerate(trace.arguments) if not each.is_number
        }
        aliases = [
            Alias(position, arguments[output._storage], steps_between(None, output._steps))
            for position, output in enumerate(outputs)
            if isinstance(output, Tensor) and output._storage in arguments
        ]
        return cls(trace.graph(outputs), current_mode().scope, aliases, pack)

    @cached_property
    def plan(self) -> Plan:
        with switched(scope=self.scope, trace=None, grad=False):
            return make_plan(self.graph, self.specs, {alias.output for alias in self.aliases})

    def __call__(self, operands: Sequence[Any], mode: Mode) -> Any:
        results = self.results(operands, mode)
        return results[0] if self.pack is None else self.pack(results)

    def results(self, operands: Sequence[Any], mode: Mode) -> list[Tensor]:
        edges = tape.edges_of(operands) if mode.grad else None
        if self.graph.writes:
            return self._results_with_writes(operands, mode, is_tracked=edges is not None)
        if edges is None:
            results = self._evaluate(operands, mode)
            self._link_aliases(operands, results, mode)
            return results
        linearization = self.linearization(tuple([edge is not None for edge in edges]))
        results = linearization.forward._evaluate(operands, mode)
        self._link_aliases(operands, results, mode)
        tape.record(linearization, operands, edges, results, mode)
        return results[: len(self.graph.outputs)]

    def linearization(self, tracked: tuple[bool, ...]) -> Linearization:
        if tracked not in self._linearizations:
            self._linearizations[tracked] = Linearization(self, tracked)
        return self._linearizations[tracked]

    def with_outputs(self, outputs: Sequence[Node]) -> Program:
        """This program without its writes, and with further outputs."""
        graph = replace(self.graph, outputs=(*self.graph.outputs, *outputs), writes=())
        return Program(graph, self.scope, () if self.graph.writes else self.aliases, list, self.specs)

    def _evaluate(self, operands: Sequence[Any], mode: Mode) -> list[Tensor]:
        if mode.trace is not None:
            return [wrap(node, node.spec) for node in mode.trace.inline(self.graph, operands)]
        arrays = [each._data if isinstance(each, Tensor) else each for each in operands]
        plan = self.plan
        try:
            return list(map(wrap, plan.run(*arrays), plan.specs))
        except Exception:
            refuse_leaked(arrays)
            raise

    def _link_aliases(self, operands: Sequence[Any], results: list[Tensor], mode: Mode) -> None:
        for output, position, steps in self.aliases:
            if steps:
                writes.link_view(results[output], operands[position], steps, mode.grad)
            else:
                results[output] = operands[position]

    def _for_layouts_of(self, operands: Sequence[Any]) -> Program:
        """This program, planned for operands among which copies have replaced views."""
        specs = list(map(spec_of_operand, operands))
        if specs == self.specs:
            return self
        return self.scope.cached(
            (self, *specs), partial(Program, self.graph, self.scope, self.aliases, list, specs)
        )

    @cached_property
    def _without_writes(self) -> Program:
        return self.with_outputs([value for _, value in self.graph.writes])

    def _results_with_writes(self, operands: Sequence[Any], mode: Mode, is_tracked: bool) -> list[Tensor]:
        positions = [position for position, _ in self.graph.writes]
        targets = [operands[position] for position in positions]
        for target in targets:
            writes.check_writable(target)
        if mode.trace is None and not is_tracked:
            separate = writes.separated(operands, positions)
            for target in targets:
                writes.announce(target)
            results = self._for_layouts_of(separate)._evaluate(separate, mode)
        else:
            # Backward may need the values that are about to go, so it gets copies of them.
            sources = operands if mode.trace else writes.separated([*targets, *operands], range(len(targets)))
            sources = sources[-len(operands) :]
            results = self._without_writes._for_layouts_of(sources).results(sources, mode)
            values = results[-len(targets) :]
            del results[-len(targets) :]
            for target, value in zip(targets, values, strict=True):
                writes.commit(target, value)
        for output, position, steps in self.aliases:
            results[output] = writes.retrace(operands[position], steps)
        return results


def refuse_leaked(arrays: Sequence[Any]) -> None:
    if any(isinstance(array, Node) for array in arrays):
        raise TraceError(
            "this tensor was made inside a traced function and has no value; return it"
        ) from None
