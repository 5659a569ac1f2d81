"""A Program is a Graph that can be called on tensors. One eager operation is a Program; so is a Function."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from neureka_py.base import trees
from neureka_py.base.caches import cached_property
from neureka_py.base.errors import TraceError
from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.compiler.plan import Plan, make_plan
from neureka_py.core.engine import tape, writes
from neureka_py.core.engine.linearization import Linearization
from neureka_py.core.engine.trace import Trace, active_trace
from neureka_py.core.registry.implementations import Results
from neureka_py.core.registry.mode import Mode, current_mode, keeping_mode, switched
from neureka_py.core.registry.scope import Scope, ScopedCache
from neureka_py.core.tensors.storage import ViewStep, steps_between
from neureka_py.core.tensors.tensor import Operand, Tensor, as_operand, wrap
from neureka_py.ir.graph import Graph, Node
from neureka_py.ir.kernel import Array
from neureka_py.runtime.device import Device, device_of
from neureka_py.runtime.discovery import DefaultDevice

PROGRAMS: ScopedCache[tuple[Hashable, ...], Program | Interpreted] = ScopedCache()
"""By body, request and the specs of the operands."""
Pack = Callable[[list[Tensor]], Sequence[Tensor]]
_new = object.__new__


class Alias(NamedTuple):
    """An output that is an input, or a view of one."""

    output: int
    input: int
    steps: Sequence[ViewStep]


def trace_program(body: Callable[..., Results], specs: Sequence[Spec], device: Device) -> Program:
    """The Program that does what `body` does to tensors with these specs."""
    with switched(trace=(trace := Trace()), grad=True):
        returned = DefaultDevice(device).call(body, *map(trace.argument, specs))
        if isinstance(returned, Tensor) or not isinstance(returned, Sequence):
            return Program.of(trace, [returned])
        return Program.of(trace, returned, trees.packer(returned))


def staged(body: Callable[..., Tensor], specs: Sequence[Spec]) -> Callable[..., Array]:
    """`body`, traced and planned now, as a function of arrays. Kernels get their operands ready with it."""
    plan = trace_program(body, specs, next(device_of(spec) for spec in specs if spec.device)).plan
    return lambda *arrays: plan.run(*arrays)[0]


def arrays_of(operands: Sequence[Operand]) -> list[Array]:
    return [each._array if isinstance(each, Tensor) else each for each in operands]


def spec_of_operand(operand: Operand) -> Spec:
    return operand._spec if isinstance(operand, Tensor) else NUMBER_SPECS[type(operand)]


def weak_among(outputs: Sequence[Operand]) -> frozenset[int]:
    return frozenset(k for k, each in enumerate(outputs) if spec_of_operand(each).is_weak)


class Program:
    def __init__(
        self,
        graph: Graph,
        scope: Scope,
        aliases: Sequence[Alias] = (),
        pack: Pack | None = None,
        specs: Sequence[Spec] | None = None,
        is_replayed: bool = False,
        weak: Collection[int] = (),
    ) -> None:
        self._weak = weak
        """The positions of the outputs that are weak floats."""
        self.graph, self.scope, self.aliases, self.pack = graph, scope, aliases, pack
        self.specs = specs or [node.spec for node in graph.inputs]
        self._is_replayed = is_replayed
        self.is_plain = not (aliases or pack or graph.writes)
        """It has one fresh result and writes nothing, so that running its plan is all there is to do."""
        self.view_steps = (
            aliases[0].steps if aliases and len(graph.inputs) == 1 and not (pack or graph.writes) else ()
        )
        """If it only takes a view of its one input, the steps to that."""
        self.written = [position for position, _ in graph.writes]
        self.is_update = self.written == [0] and not graph.outputs
        """It has no results, and writes to its first input."""
        self.run: Callable[..., Sequence[Array]] = self._first_run
        """That of the plan, which is made when it is first needed. From then on `first_spec` is its first result's."""
        self._for_layouts: dict[tuple[Spec, ...], Program] = {}
        self._linearizations: dict[tuple[bool, ...], Linearization] = {}

    @classmethod
    def of(cls, trace: Trace, outputs: Sequence[Operand], pack: Pack | None = None) -> Program:
        arguments = {
            each._shared_storage(): k for k, each in enumerate(trace.arguments) if not each.is_number
        }
        aliases = [
            Alias(position, arguments[output._storage], steps_between(None, output._steps))
            for position, output in enumerate(outputs)
            if isinstance(output, Tensor) and output._storage in arguments
        ]
        return cls(trace.graph(outputs), current_mode().scope, aliases, pack, weak=weak_among(outputs))

    @cached_property
    @keeping_mode
    def plan(self) -> Plan:
        graph, sources = self.graph, {alias.output: alias.input for alias in self.aliases}
        if graph.writes:  # Views of the inputs are then taken after the run, so there is nothing to compute.
            outputs = (
                graph.inputs[sources[k]] if k in sources else node for k, node in enumerate(graph.outputs)
            )
            graph = replace(graph, outputs=tuple(outputs))
        with switched(scope=self.scope, trace=None, grad=False):
            plan = make_plan(graph, self.specs, sources, self._is_replayed, self.scope.profile)
        return replace(plan, specs=self._marked(plan.specs)) if self._weak else plan

    def _first_run(self, *arrays: Array) -> Sequence[Array]:
        plan = self.plan
        self.first_spec = plan.specs[0] if plan.specs else None
        self.run = plan.run
        return plan.run(*arrays)

    def call(self, operands: Sequence[Operand], mode: Mode) -> Results:
        """What the traced body returns for these operands."""
        results = self.results(operands, mode)
        return results[0] if self.pack is None else self.pack(results)

    def results(self, operands: Sequence[Operand], mode: Mode) -> list[Tensor]:
        edges = tape.edges_of(operands) if mode.grad else None
        if self.written:
            return self._results_with_writes(operands, mode, is_tracked=edges is not None)
        if edges is None:
            return self._linked_results(operands, mode, self)
        linearization = self.linearization(tuple([edge is not None for edge in edges]))
        results = self._linked_results(operands, mode, linearization.forward)
        tape.record(linearization, operands, edges, results, mode.trace is not None)
        return results[: len(self.graph.outputs)]

    def evaluate(self, arrays: Sequence[Array]) -> list[Tensor]:
        """Run the plan, with no regard for gradients, traces or what shares memory."""
        plan = self.plan
        results: list[Tensor] = []
        try:
            for array in plan.run(*arrays):
                result = _new(Tensor)
                result._array, result._spec = array, plan.specs[len(results)]
                results.append(result)
        except Exception:
            refuse_leaked(arrays)
            raise
        return results

    def linearization(self, tracked: tuple[bool, ...]) -> Linearization:
        return self._linearizations.get(tracked) or self._linearizations.setdefault(
            tracked, Linearization(self, tracked)
        )

    def with_outputs(self, outputs: Sequence[Node]) -> Program:
        """This program without its writes, and with further outputs."""
        graph = replace(self.graph, outputs=(*self.graph.outputs, *outputs), writes=())
        aliases = () if self.graph.writes else self.aliases
        return Program(graph, self.scope, aliases, list, self.specs, weak=self._weak)

    @property
    def result_specs(self) -> tuple[Spec, ...]:
        return self._marked([node.spec for node in self.graph.outputs])

    def _marked(self, specs: Sequence[Spec]) -> tuple[Spec, ...]:
        return tuple([spec.weak if k in self._weak else spec for k, spec in enumerate(specs)])

    def _linked_results(self, operands: Sequence[Any], mode: Mode, runner: Program) -> list[Tensor]:
        """The results of `runner`, which is this program with or without further outputs."""
        if mode.trace is None:
            results = runner.evaluate(arrays_of(operands))
        else:
            nodes = active_trace().inline(runner.graph, operands)
            specs: Sequence[Spec] = [node.spec for node in nodes]
            results = [*map(wrap, nodes, self._marked(specs) if self._weak else specs)]
        for output, position, steps in self.aliases:
            if steps:
                writes.link_view(results[output], operands[position], steps, mode.grad)
            else:
                results[output] = operands[position]
        return results

    def _for_layouts_of(self, operands: Sequence[Operand]) -> Program:
        """This program, planned for operands among which copies have replaced views."""
        specs = list(map(spec_of_operand, operands))
        if specs == self.specs:
            return self
        if tuple(specs) not in self._for_layouts:
            program = Program(self.graph, self.scope, self.aliases, list, specs, weak=self._weak)
            self._for_layouts[tuple(specs)] = program
        return self._for_layouts[tuple(specs)]

    @cached_property
    def _without_writes(self) -> Program:
        return self.with_outputs([value for _, value in self.graph.writes])

    def _results_with_writes(self, operands: Sequence[Any], mode: Mode, is_tracked: bool) -> list[Tensor]:
        if mode.trace is None and not is_tracked:
            separate = writes.ready_for(operands, self.written)
            program = self if separate is operands else self._for_layouts_of(separate)
            results = program.evaluate(arrays_of(separate))
        else:
            targets = [operands[position] for position in self.written]
            for target in targets:
                writes.check_writable(target)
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


class Interpreted:
    """Stands in for the Program of a body that needs values, by running it operation by operation."""

    is_plain = is_update = False
    aliases: Sequence[Alias] = ()
    view_steps = ()

    def __init__(self, body: Callable[..., Results], device: Device, reason: str) -> None:
        self._body, self._device, self.reason = body, device, reason

    def call(self, operands: Sequence[Operand], mode: Mode) -> Results:
        if mode.trace is not None:
            raise TraceError(self.reason)
        return DefaultDevice(self._device).call(self._body, *map(as_operand, operands))


def refuse_leaked(arrays: Sequence[Array]) -> None:
    if any(isinstance(array, Node) for array in arrays):
        raise TraceError(
            "this tensor was made inside a traced function and has no value; return it"
        ) from None
