"""The steps of a plan, and the one function that takes them in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from neureka_py.base.codegen import FunctionWriter
from neureka_py.ir.graph import Node, Role
from neureka_py.ir.kernel import Array
from neureka_py.runtime.device import device_of

_ON_THE_HOST = (Role.HOST, Role.LIVE, Role.CAPTURED)
_WITHOUT_KERNEL = (Role.ALLOCATE, Role.FILLED)


class Step(NamedTuple):
    """One launch."""

    nodes: Sequence[Node]
    run: Callable[..., Array]
    arguments: Sequence[Node]
    results: Sequence[Node]
    source: str | None = None
    """The text of a fused kernel."""

    @property
    def returns_sequence(self) -> bool:
        """Fused kernels and steps with several results do. Any other returns its one result."""
        return bool(self.source) or self.nodes[0].parts is not None

    def __str__(self) -> str:
        results = ", ".join(str(node.spec) for node in self.results) or f"{self.nodes[-1].spec} in place"
        return f"{', '.join(node.name for node in self.nodes)} -> {results}"


def linked(steps: Sequence[Step], outputs: Sequence[Node], is_replayed: bool) -> list[Step]:
    """The same steps, with each run of launches that a device can link made into one step."""
    last_reads = {each.root: k for k, step in enumerate(steps) for each in step.arguments}
    last_reads.update((each.root, len(steps)) for each in outputs)
    result: list[Step] = []
    launches: list[Step] = []

    def end_run(position: int) -> None:
        if any(step.nodes[0].role not in _WITHOUT_KERNEL for step in launches):
            kept = [x for step in launches for x in step.results if last_reads.get(x, -1) >= position]
            launches[:] = [_as_one(launches, kept, is_replayed)]
        result.extend(launches)
        launches.clear()

    for position, step in enumerate(steps):
        node = step.nodes[0]
        if node.role not in _ON_THE_HOST:  # Those read no tensor, so they may go before the open run.
            can_link = device_of(node.spec).can_link and _only_launches(node)
            if launches and not (can_link and node.spec.device is launches[0].nodes[0].spec.device):
                end_run(position)
            if can_link:
                launches.append(step)
                continue
        result.append(step)
    end_run(len(steps))
    return result


def _as_one(launches: Sequence[Step], results: Sequence[Node], is_replayed: bool) -> Step:
    made = {node for step in launches for node in step.results}
    read = dict.fromkeys(each.root for step in launches for each in step.arguments)
    arguments = [node for node in read if node not in made and node.role is not Role.CONSTANT]
    first = launches[0].nodes[0]
    function = in_sequence(arguments, launches, results)
    run = device_of(first.spec).link(function, [node.spec for node in arguments], is_replayed)
    return Step(launches[0].nodes, run, arguments, results, source="linked")


def _only_launches(node: Node) -> bool:
    if node.role is Role.LOOP or node.has_effects:
        return False
    return node.role is not Role.OPAQUE or (node.choice is not None and node.choice.only_launches)


def in_sequence(
    inputs: Sequence[Node], steps: Sequence[Step], outputs: Sequence[Node]
) -> Callable[..., Array]:
    """A function from the arrays of `inputs` to those of `outputs`, which frees each other one after its last use."""
    if (
        len(steps) == 1
        and steps[0].returns_sequence
        and (steps[0].arguments, steps[0].results) == ([*inputs], [*outputs])
    ):
        return steps[0].run
    writer = FunctionWriter()
    names = {node: f"a{position}" for position, node in enumerate(inputs)}

    def value(node: Node) -> str:
        if node.role is Role.CONSTANT:
            return writer.name_of(node.value)
        if node.role is not Role.VIEW:
            return names[node]
        return writer.call(
            device_of(node.spec).view(node.root.spec, node.spec, node.offset), [names[node.root]]
        )

    last_uses = {node.root: step.nodes for step in steps for node in (*step.results, *step.arguments)}
    kept = {*inputs, *(node.root for node in outputs)}
    for step in steps:
        call = writer.call(step.run, map(value, step.arguments))
        for node in step.results:
            names[node] = f"v{len(names)}"
        targets = ", ".join(names[node] for node in step.results)
        writer.add(f"[{targets}] = {call}" if step.returns_sequence else f"{targets} = {call}")
        for node in dict.fromkeys(each.root for each in (*step.arguments, *step.results)):
            if node in names and node not in kept and last_uses[node] is step.nodes:
                writer.add(f"del {names[node]}")
    return writer.finish([names[node] for node in inputs], map(value, outputs))
