"""The second pass: move views and broadcasts from the results of elementwise chains to their operands.

`tanh(a).T + b` becomes `tanh(a.T) + b`, which is one kernel.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable

from neureka_py.base.shapes import Shape
from neureka_py.base.spec import elementwise_spec
from neureka_py.compiler.joined_axes import before_the_reshape
from neureka_py.compiler.simplify import is_copy, stretched, viewed, viewed_or_copied
from neureka_py.ir.graph import Graph, Node, Role

_MAX_CHAIN = 64  # Keeps the pass linear in the size of the graph.


def sink_views(graph: Graph) -> Graph:
    uses = graph.use_counts()
    # A value that is written to memory anyway gains nothing, and would grow if a broadcast moved before it.
    stored = set(graph.outputs)
    for node in reversed(graph.nodes):
        if node.role in (Role.OPAQUE, Role.LOOP) or (node.role is Role.VIEW and node in stored):
            stored.update(node.inputs)

    def rebuild(node: Node, inputs: list[Node]) -> Node:
        new: Node | None = None
        if node.role is Role.VIEW:
            new = viewed_or_copied(node, inputs[0])
            if node not in stored or node.spec.size < inputs[0].spec.size:
                new = _moved(inputs[0], node.spec.shape, lambda operand: viewed(node, operand), uses) or new
        elif node.role is Role.MAP:
            inputs = [_widened(each, node.spec.shape, uses) for each in inputs]
        if node.role in (Role.MAP, Role.REDUCE):
            new = before_the_reshape(node, inputs, uses)
        new = new or node.on(inputs)
        uses[new] = uses[node]
        return new

    has_work = any(
        each.role is Role.MAP and (node.role is Role.VIEW or each.spec.shape != node.space)
        for node in graph.nodes
        for each in node.inputs
    )
    return graph.rewritten(graph.inputs, rebuild) if has_work else graph


def _widened(operand: Node, shape: Shape, uses: Counter[Node]) -> Node:
    if operand.spec.shape == shape:
        return operand
    return _moved(operand, shape, None, uses) or operand


def _moved(
    end: Node, shape: Shape, view: Callable[[Node], Node | None] | None, uses: Counter[Node]
) -> Node | None:
    """The chain that ends at `end`, computed in `shape` on viewed operands, if that is possible and pays."""
    grows = view is None or end.spec.size < (view(end) or end).spec.size
    chain = _private_chain(end, uses, only_cheap=grows)
    if not chain:
        return None
    new: dict[Node, Node] = {}
    for node in chain:
        for operand in node.inputs:
            if operand in new:
                continue
            if view is None or operand.spec.device is None:
                new[operand] = operand
            elif operand.role is Role.MAP or (moved := view(stretched(operand, end.spec.shape))) is None:
                return None
            else:
                new[operand] = moved
        inputs = [new[operand] for operand in node.inputs]
        spec = elementwise_spec(shape, node.spec.dtype, node.spec.device, [each.spec for each in inputs])
        new[node] = node.on(inputs, spec)
        uses[new[node]] = uses[node]
    return new[end]


def _private_chain(end: Node, uses: Counter[Node], only_cheap: bool) -> list[Node]:
    """The elementwise nodes that nothing but `end`'s one user depends on, inputs first."""
    chain: list[Node] = []
    references = Counter([end])
    queue = [(-end.serial, end)]
    while queue and len(chain) < _MAX_CHAIN:
        node = heapq.heappop(queue)[1]
        if node.role is Role.MAP and references[node] == uses[node] and (not only_cheap or _is_cheap(node)):
            chain.append(node)
            for operand in node.inputs:
                if not references[operand]:
                    heapq.heappush(queue, (-operand.serial, operand))
                references[operand] += 1
    return chain[::-1]


def _is_cheap(node: Node) -> bool:
    """A copy into another order is there so that its readers need not gather."""
    source = node.inputs[0].spec
    if is_copy(node) and source.shape == node.spec.shape and source.is_dense:
        return source.order == node.spec.order
    return node.choice is None or node.choice.is_cheap
