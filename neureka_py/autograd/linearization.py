"""A Program's derivative: what forward must save, and the fused Programs that use it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from neureka_py.autograd import rules
from neureka_py.compiler import program as programs
from neureka_py.compiler.graph import Node, Role, ancestors
from neureka_py.compiler.trace import Trace, symbolic
from neureka_py.dispatch.mode import Mode
from neureka_py.errors import AutogradError
from neureka_py.tensors.spec import Spec
from neureka_py.tensors.tensor import Tensor

_Sweep = Callable[[Mapping[int, Tensor]], dict[int, Tensor]]
_FREE = (Role.CONSTANT, Role.CAPTURED, Role.HOST, Role.VIEW, Role.IDENTITY, Role.DETACH)


class Linearization:
    """Differentiates `program` by the inputs that are `tracked`.

    Backward recomputes elementwise steps, which is cheaper than storing them. What forward has to store
    anyway, such as a matrix product and its operands, becomes a further result of `forward`.
    """

    def __init__(self, program: programs.Program, tracked: Sequence[bool]) -> None:
        self._program, graph = program, program.graph
        sources = [node for node, is_tracked in zip(graph.inputs, tracked, strict=True) if is_tracked]
        self._active = rules.influenced(graph, sources)
        self._ends = graph.outputs
        self._kept = self._values_to_keep()
        known = {node: k for k, node in reversed(list(enumerate((*graph.inputs, *graph.outputs))))}
        residuals = [node for node in self._kept if node not in known]
        known.update({node: k for k, node in enumerate(residuals, len(graph.inputs) + len(graph.outputs))})
        self._ends = (*graph.outputs, *residuals)
        self.forward = program.with_outputs(residuals) if residuals else program
        self.saved = [known[node] for node in self._kept]
        """Positions among the inputs followed by the results of `forward`."""
        unchanged = {alias.output for alias in program.aliases if not alias.steps}
        self.differentiable = {k for k, node in enumerate(self._ends) if node in self._active} - unchanged
        self._derived: dict[tuple[object, ...], tuple[programs.Program, list[int]]] = {}

    def __str__(self) -> str:
        names = dict.fromkeys(node.name for node in self._program.graph.nodes if node.choice)
        return ", ".join(list(names)[:6])

    def pull_back(
        self, saved: list[Tensor], errors: Mapping[int, Tensor], mode: Mode
    ) -> Iterable[tuple[int, Tensor]]:
        """From errors by position of result to errors by position of input."""
        return self._run("reverse", self._reverse, saved, errors, mode)

    def push_forward(
        self, saved: list[Tensor], tangents: Mapping[int, Tensor], mode: Mode
    ) -> Iterable[tuple[int, Tensor]]:
        return self._run("forward", self._forward, saved, tangents, mode)

    def typical_backward(self) -> programs.Program:
        """The Program that backward runs when each output gets a dense error."""
        seeded = [k for k in range(len(self._program.graph.outputs)) if k in self.differentiable]
        specs = [*(node.spec for node in self._kept), *(self._ends[k].spec.dense() for k in seeded)]
        return self._trace(self._reverse, seeded, specs)[0]

    def _reverse(self, errors: Mapping[int, Tensor], survey: list[Tensor] | None = None) -> dict[int, Tensor]:
        graph = self._program.graph
        seeds = [(self._ends[position], error) for position, error in errors.items()]
        found = rules.reverse(graph, self._active, seeds, survey)
        return {position: found[node] for position, node in enumerate(graph.inputs) if node in found}

    def _forward(self, tangents: Mapping[int, Tensor]) -> dict[int, Tensor]:
        graph = self._program.graph
        found = rules.forward(graph, {graph.inputs[position]: each for position, each in tangents.items()})
        return {k: found[self._ends[k]] for k in sorted(self.differentiable) if self._ends[k] in found}

    def _run(
        self, name: str, sweep: _Sweep, saved: list[Tensor], seeds: Mapping[int, Tensor], mode: Mode
    ) -> Iterable[tuple[int, Tensor]]:
        operands = [*saved, *seeds.values()]
        specs = [each._spec for each in operands]
        key = (name, *seeds, *specs)
        if key not in self._derived:
            self._derived[key] = self._trace(sweep, list(seeds), specs)
        program, positions = self._derived[key]
        return zip(positions, program.results(operands, mode), strict=True)

    def _trace(
        self, sweep: _Sweep, seeded: list[int], specs: list[Spec]
    ) -> tuple[programs.Program, list[int]]:
        with programs.tracing(Trace(), scope=self._program.scope) as trace:
            trace.arguments = [symbolic(node) for node in self._kept]
            found = sweep(dict(zip(seeded, map(trace.argument, specs[len(self._kept) :]), strict=True)))
            program = programs.Program.of(trace, list(found.values()), list)
        if any(node.role is Role.INPUT for node in program.graph.nodes):
            raise AutogradError(f"a rule for {self} needs a value that its reverse rule did not keep")
        program.specs = specs
        return program, list(found)

    def _values_to_keep(self) -> list[Node]:
        graph = self._program.graph
        shares: list[Tensor] = []
        with programs.tracing(Trace(), scope=self._program.scope) as trace:
            ends = [(k, node) for k, node in enumerate(graph.outputs) if node in self._active]
            self._reverse({k: trace.argument(node.spec.dense()) for k, node in ends}, shares)
            needs = [*map(trace.read, shares)]
        for node in graph.nodes:
            agent = node.choice and (node.choice.algorithm.ad_agent or node.choice.operation.ad_agent)
            if node in self._active and agent and agent.forward is not None:
                needs += [node, *node.inputs]
        stored = {*graph.inputs, *(node for node in graph.outputs if node.role not in _FREE)}
        for node in graph.nodes:
            if not _is_recomputed(node):
                stored.add(node)
                if node.role is not Role.REDUCE:
                    stored.update(each.root for each in node.inputs if each.root.role not in _FREE)
        used = {*needs, *(each for node in ancestors(needs, stop=stored) for each in node.inputs)}
        return sorted(used & stored, key=lambda node: node.serial)


def _is_recomputed(node: Node) -> bool:
    if node.role is Role.COMPOSITE:
        assert node.choice is not None and node.choice.body is not None
        return all(map(_is_recomputed, node.choice.body.nodes))
    return node.role is Role.MAP or node.role in _FREE
