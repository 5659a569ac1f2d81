"""The steps of a plan, and the one function that takes them in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from neureka_py.base.codegen import FunctionWriter
from neureka_py.ir.graph import Node, Role

_ON_THE_HOST = (Role.HOST, Role.LIVE, Role.CAPTURED)


class Step(NamedTuple):
    """One launch."""

    nodes: Sequence[Node]
    run: Callable[..., Any]
    arguments: Sequence[Node]
    results: Sequence[Node]
    source: str | None = None
    """The text of a fused kernel, which returns a sequence. Any other step returns its one result."""

    def __str__(self) -> str:
        results = ", ".join(str(node.spec) for node in self.results) or f"{self.nodes[-1].spec} in place"
        return f"{', '.join(node.name for node in self.nodes)} -> {results}"


def linked(steps: Sequence[Step], outputs: Sequence[Node], is_replayed: bool) -> Sequence[Step]:
    """The steps on the host, and then all others as one, if their device can link them."""
    on_host = [step for step in steps if step.nodes[0].role in _ON_THE_HOST]
    launches = [step for step in steps if step.nodes[0].role not in _ON_THE_HOST]
    device = launches[0].nodes[0].spec.device if launches else None
    if device is None or not device.can_link:
        return steps
    if not all(step.nodes[0].spec.device is device and _only_launches(step.nodes[0]) for step in launches):
        return steps
    made = {node for step in launches for node in step.results}
    read = dict.fromkeys(each.root for step in launches for each in step.arguments)
    arguments = [node for node in read if node not in made and node.role is not Role.CONSTANT]
    results = [node for node in dict.fromkeys(each.root for each in outputs) if node in made]
    run = device.link(
        in_sequence(arguments, launches, results), [node.spec for node in arguments], is_replayed
    )
    return [*on_host, Step(launches[0].nodes, run, arguments, results, source="linked")]


def _only_launches(node: Node) -> bool:
    return node.role is not Role.OPAQUE or getattr(
        node.choice and node.choice.implementation, "only_launches", False
    )


def in_sequence(inputs: Sequence[Node], steps: Sequence[Step], outputs: Sequence[Node]) -> Callable[..., Any]:
    """A function from the arrays of `inputs` to those of `outputs`, which frees each other one after its last use."""
    if (
        len(steps) == 1
        and steps[0].source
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
        assert node.spec.device is not None
        return writer.call(node.spec.device.view(node.root.spec, node.spec, node.offset), [names[node.root]])

    last_uses = {node.root: step.nodes for step in steps for node in (*step.results, *step.arguments)}
    kept = {*inputs, *(node.root for node in outputs)}
    for step in steps:
        call = writer.call(step.run, map(value, step.arguments))
        for node in step.results:
            names[node] = f"v{len(names)}"
        targets = ", ".join(names[node] for node in step.results)
        writer.add(f"[{targets}] = {call}" if step.source else f"{targets} = {call}")
        for node in dict.fromkeys(each.root for each in step.arguments):
            if node in names and node not in kept and last_uses[node] is step.nodes:
                writer.add(f"del {names[node]}")
    return writer.finish([names[node] for node in inputs], map(value, outputs))
