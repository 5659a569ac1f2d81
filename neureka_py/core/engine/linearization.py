"""A Program's derivative: what forward must save, and the fused Programs that use it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from neureka_py.base.errors import AutogradError
from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.core.engine import chain_rule, choice, tape
from neureka_py.core.engine import program as programs
from neureka_py.core.engine import trace as traces
from neureka_py.core.registry.mode import Mode, keeping_mode, switched
from neureka_py.core.tensors.storage import Storage
from neureka_py.core.tensors.tensor import Edge, Operand, Tensor, symbolic
from neureka_py.ir.graph import Node, Role, ancestors
from neureka_py.ir.kernel import Array

_Sweep = Callable[[Mapping[int, Tensor]], dict[int, Tensor]]
# Marks an error that views other memory, so that `tape.owned` copies it before it becomes a gradient.
_NOT_ITS_OWN = Storage(None, NUMBER_SPECS[float])
_FREE = (Role.CONSTANT, Role.CAPTURED, Role.HOST, Role.VIEW, Role.IDENTITY, Role.DETACH)


class Linearization:
    """Differentiates `program` by the inputs that are `tracked`.

    Backward recomputes elementwise steps, which is cheaper than storing them. What forward has to store
    anyway, such as a matrix product and its operands, becomes a further result of `forward`.
    """

    @keeping_mode
    def __init__(self, program: programs.Program, tracked: Sequence[bool]) -> None:
        self._program, graph = program, program.graph
        sources = [node for node, is_tracked in zip(graph.inputs, tracked, strict=True) if is_tracked]
        self._active = chain_rule.influenced(graph, sources)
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

    def call(
        self, operands: Sequence[Operand], arrays: Sequence[Array], edges: Sequence[Edge | None]
    ) -> Tensor:
        """The result of a plain program outside any trace, put on the tape."""
        results = self.forward.evaluate(arrays)
        tape.record(self, operands, edges, results, False)
        return results[0]

    def pull_back(
        self, record: tape.Record, errors: Mapping[int, Tensor], mode: Mode
    ) -> list[tuple[Edge | None, Tensor]]:
        """From errors by position of result to the errors that go along the record's edges."""
        key: list[object] = ["reverse", *errors]
        arrays = []
        for saved in record.intact():
            key.append(saved[1])
            arrays.append(saved[0])
        for error in errors.values():
            key.append(error._spec)
            arrays.append(error._array)
        program, positions = self._derived.get(tuple(key)) or self._derive(key, self._reverse, errors)
        if mode.grad or mode.trace is not None:
            shares = program.results([*record.values(), *errors.values()], mode)
        else:
            shares = program.evaluate(arrays)
            for output, position, steps in program.aliases:
                if steps or position < len(self.saved):
                    shares[output]._storage = _NOT_ITS_OWN
                else:
                    shares[output] = [*errors.values()][position - len(self.saved)]
        sent: list[tuple[Edge | None, Tensor]] = []
        for share in shares:
            sent.append((record.edges[positions[len(sent)]], share))
        return sent

    def push_forward(
        self, saved: list[Tensor], tangents: Mapping[int, Tensor], mode: Mode
    ) -> Iterable[tuple[int, Tensor]]:
        operands = [*saved, *tangents.values()]
        key = ["forward", *tangents, *(each._spec for each in operands)]
        program, positions = self._derived.get(tuple(key)) or self._derive(key, self._forward, tangents)
        return zip(positions, program.results(operands, mode), strict=True)

    def typical_backward(self) -> programs.Program:
        """The Program that backward runs when each output gets a dense error."""
        seeded = [k for k in range(len(self._program.graph.outputs)) if k in self.differentiable]
        specs = [*(node.spec for node in self._kept), *(self._ends[k].spec.dense() for k in seeded)]
        return self._trace(self._reverse, seeded, specs)[0]

    def _reverse(self, errors: Mapping[int, Tensor], survey: list[Tensor] | None = None) -> dict[int, Tensor]:
        graph = self._program.graph
        seeds = [(self._ends[position], error) for position, error in errors.items()]
        found = chain_rule.reverse(graph, self._active, seeds, survey)
        return {position: found[node] for position, node in enumerate(graph.inputs) if node in found}

    def _forward(self, tangents: Mapping[int, Tensor]) -> dict[int, Tensor]:
        graph = self._program.graph
        found = chain_rule.forward(
            graph, {graph.inputs[position]: each for position, each in tangents.items()}
        )
        return {k: found[self._ends[k]] for k in sorted(self.differentiable) if self._ends[k] in found}

    def _derive(
        self, key: list[Any], sweep: _Sweep, seeds: Collection[int]
    ) -> tuple[programs.Program, list[int]]:
        """`key` holds the direction, the positions of the seeds, and the specs of all operands."""
        return self._derived.setdefault(tuple(key), self._trace(sweep, list(seeds), key[1 + len(seeds) :]))

    def _trace(
        self, sweep: _Sweep, seeded: list[int], specs: list[Spec]
    ) -> tuple[programs.Program, list[int]]:
        with switched(trace=(trace := traces.Trace()), grad=True, scope=self._program.scope):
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
        with switched(trace=(trace := traces.Trace()), grad=True, scope=self._program.scope):
            ends = [(k, node) for k, node in enumerate(graph.outputs) if node in self._active]
            self._reverse({k: trace.argument(node.spec.dense()) for k, node in ends}, shares)
            needs = [*map(trace.read, shares), *trace.effects]
        for node in graph.nodes:
            agent = node.choice and choice.choice_of(node).ad_agent
            if node in self._active and agent and agent.forward is not None:
                needs += [*node.results, *node.inputs]
        stored = {*graph.inputs, *(node for node in graph.outputs if node.role not in _FREE)}
        for node in graph.nodes:
            if node.role is not Role.PART and not _is_recomputed(node):
                stored.update(node.results)
                if node.role is not Role.REDUCE:
                    stored.update(each.root for each in node.inputs if each.root.role not in _FREE)
        used = {*needs, *(each for node in ancestors(needs, stop=stored) for each in node.inputs)}
        return sorted(used & stored, key=lambda node: node.serial)


def _is_recomputed(node: Node) -> bool:
    if node.role is Role.COMPOSITE:
        assert node.choice is not None and node.choice.body is not None
        return not node.has_effects and all(map(_is_recomputed, node.choice.body.nodes))
    return node.role is Role.MAP or node.role in _FREE
