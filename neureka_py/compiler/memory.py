"""The third pass: give each result memory of its own, and turn assemblies and writes into stores."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence

from neureka_py.compiler.graph import Graph, Node, Role, ancestors
from neureka_py.compiler.simplify import copy_of
from neureka_py.compiler.trace import symbolic
from neureka_py.dispatch import resolution
from neureka_py.dispatch.implementations import Assembly
from neureka_py.tensors.spec import Spec, spec_of

_NOT_OURS = (Role.INPUT, Role.CAPTURED)


def assign_memory(graph: Graph, promised: Sequence[Spec], aliases: Collection[int]) -> Graph:
    """A graph whose outputs are the results, laid out as `promised`, and then the stores into inputs."""
    if any(node.role is Role.ASSEMBLE for node in graph.nodes):
        graph = graph.rewritten(graph.inputs, _assembled)
    claimed: set[Node] = set()
    outputs = [
        node if position in aliases else _fresh(node, spec, claimed)
        for position, (node, spec) in enumerate(zip(graph.outputs, promised, strict=True))
    ]
    return Graph(graph.inputs, (*outputs, *_stores(graph, outputs)), (), graph.choices, graph.effects)


def _fresh(node: Node, promised: Spec, claimed: set[Node]) -> Node:
    if promised.device is None:
        return node
    root = node.root
    fits = node.spec.overlaps if promised.overlaps else node.spec is promised.dense()
    if root.role in _NOT_OURS or root in claimed or not fits or node.spec.size < root.spec.size:
        return copy_of(node, promised.dense())
    claimed.add(root)
    return node


def _stores(graph: Graph, outputs: Sequence[Node]) -> list[Node]:
    """A store for each write, to run after everything that reads the old values."""
    targets = {graph.inputs[position] for position, _ in graph.writes}
    # A value that is itself about to be overwritten, as in a swap, has to be set aside first.
    values = {
        graph.inputs[position]: copy_of(value) if value.root in targets else value
        for position, value in graph.writes
        if value is not graph.inputs[position] and value.spec.size
    }
    readers: dict[Node, list[Node]] = defaultdict(list)
    for node in ancestors([*outputs, *values.values()]) if values else ():
        if node.role is not Role.VIEW:
            for root in {each.root for each in node.inputs} & targets:
                readers[root].append(node)
    return [
        Node(Role.STORE, target.spec, (value, target, *readers[target])) for target, value in values.items()
    ]


def _assembled(node: Node, inputs: list[Node]) -> Node:
    if node.role is not Role.ASSEMBLE:
        return node.on(inputs)
    assert node.choice is not None and isinstance(node.choice.implementation, Assembly)
    call = resolution.call_of(node, [symbolic(each) for each in inputs], symbolic(node))
    whole, spec = Node(Role.ALLOCATE, node.spec), node.spec
    stores: list[Node] = []
    covered = 0
    for part, region in zip(inputs, node.choice.implementation.regions(call), strict=True):
        strides = [stride * positions.step for stride, positions in zip(spec.strides, region, strict=True)]
        offset = sum(stride * positions.start for stride, positions in zip(spec.strides, region, strict=True))
        target_spec = spec_of(tuple(map(len, region)), spec.dtype, spec.device, strides)
        if target_spec.size:
            covered += target_spec.size
            overwritten = stores if covered > spec.size else ()
            target = Node(Role.VIEW, target_spec, (whole,), value=offset)
            stores.append(Node(Role.STORE, target_spec, (part, target, *overwritten)))
    return Node(Role.FILLED, spec, (whole, *stores))
