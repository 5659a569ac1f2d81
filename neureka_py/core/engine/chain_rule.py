"""The chain rule over a Graph. It runs inside a trace, so that derivatives are graphs too."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from neureka_py.base.errors import AutogradError
from neureka_py.base.shapes import replaced
from neureka_py.base.spec import Spec
from neureka_py.core.engine import calls, resolution
from neureka_py.core.engine.trace import active_trace, symbolic
from neureka_py.core.registry.algorithm import ADAgent, ADMode
from neureka_py.core.registry.mode import switched
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.graph import Graph, Node, Role


class _Piece(NamedTuple):
    axis: int
    start: int
    error: Tensor


def influenced(graph: Graph, sources: Iterable[Node]) -> set[Node]:
    """`sources`, and the nodes that vary smoothly with them."""
    found = set(sources)
    for node in graph.nodes:
        if node.spec.dtype.kind in "fc" and node.name != "detach" and not found.isdisjoint(node.inputs):
            found.add(node)
    return found


def reverse(
    graph: Graph, active: set[Node], seeds: Iterable[tuple[Node, Tensor]], survey: list[Tensor] | None = None
) -> dict[Node, Tensor]:
    """The errors at the graph's inputs. A `survey` collects what each rule gives, and passes over missing ones."""
    errors: dict[Node, Tensor] = {}
    for node, error in seeds:
        _accumulate(errors, node, error)
    pieces: dict[Node, list[_Piece]] = defaultdict(list)
    shared = _shared_weights(graph)
    uses: dict[Node, list[tuple[Node, Tensor]]] = defaultdict(list)

    def settle(node: Node) -> None:
        _accumulate_pieces(errors, node, pieces.pop(node, []))
        if node in uses:
            share = _weight_error(uses.pop(node))
            _accumulate(errors, node, share)
            if survey is not None:
                survey.append(share)

    for node in reversed(graph.nodes):
        settle(node)
        if node not in errors:
            continue
        error = errors.pop(node)
        if (piece := _as_piece(node, error)) and node.inputs[0] in active:
            pieces[node.inputs[0]].append(piece)
            continue
        for index, operand in enumerate(node.inputs):
            if operand not in active:
                continue
            if index == 1 and node in shared:
                uses[operand].append((node, error))
                continue
            try:
                with switched(device=operand.spec.device):
                    share = _reverse_step(node, error, index, ADMode.REVERSE)
            except AutogradError:
                if survey is None:
                    raise
                share = calls.as_operand(0.0)
            if share is not None:
                _accumulate(errors, operand, _fitted(share, operand.spec))
                if survey is not None:
                    survey.append(share)
    for node in [*pieces, *uses]:
        settle(node)
    return errors


def forward(graph: Graph, seeds: Mapping[Node, Tensor]) -> dict[Node, Tensor]:
    """The tangent at every node that `seeds` reach."""
    tangents, active = dict(seeds), influenced(graph, seeds)
    for node in filter(active.__contains__, graph.nodes):
        for index, operand in enumerate(node.inputs):
            with switched(device=node.spec.device):
                share = _forward_step(node, tangents[operand], index) if operand in tangents else None
            if share is not None:
                _accumulate(tangents, node, _fitted(share, node.spec))
    return tangents


def _reverse_step(node: Node, error: Tensor, index: int, wanted: ADMode) -> Tensor | None:
    if node.choice is None:
        return error
    agent = _agent(node, wanted)
    inputs = [symbolic(each) for each in node.inputs]
    if agent is not None and agent.reverse is not None:
        return agent.reverse(resolution.call_of(node, inputs, symbolic(node)), error, index)
    if agent is not None or node.choice.operation.definition is None:
        raise AutogradError(
            f"{node.name} has no {str(wanted.name).lower()}-mode rule: give it an ADAgent with one"
        )
    # Another algorithm computed this composite, and the definition still says how it varies.
    source = Node(Role.IDENTITY, node.inputs[index].spec, (node.inputs[index],))
    inputs[index] = symbolic(source)
    defined = node.choice.operation.expand(resolution.call_of(node, inputs, None))
    return _pulled_to(source, defined, error, stop=node.inputs)


def _forward_step(node: Node, tangent: Tensor, index: int) -> Tensor | None:
    if node.choice is None:
        return tangent
    agent = _agent(node, ADMode.FORWARD)
    if agent is not None and agent.forward is not None:
        inputs = [symbolic(each) for each in node.inputs]
        return agent.forward(resolution.call_of(node, inputs, symbolic(node)), tangent, index)
    # A reverse rule is linear in its error, so its own reverse is the forward rule.
    error = Node(Role.INPUT, node.spec.dense())
    share = _reverse_step(node, symbolic(error), index, ADMode.FORWARD)
    if share is None:
        return None
    return _pulled_to(error, _fitted(share, node.inputs[index].spec), tangent, stop=(node, *node.inputs))


def _pulled_to(source: Node, end: Tensor, error: Tensor, stop: Iterable[Node]) -> Tensor:
    last = active_trace().read(end)
    graph = Graph((source, *stop), (last,))
    active = influenced(graph, [source])
    errors = reverse(graph, active, [(last, error)]) if last in active else {}
    return errors[source] if source in errors else calls.as_operand(0.0)


def _agent(node: Node, wanted: ADMode) -> ADAgent | None:
    assert node.choice is not None
    algorithm = node.choice.algorithm
    if any(each.spec.dtype.kind == "c" for each in (node, *node.inputs)):
        raise AutogradError(f"gradients are for real floats, and {node.name} works on complex numbers here")
    if wanted not in algorithm.ad_modes:
        mode = str(wanted.name).lower()
        raise AutogradError(f"algorithm '{algorithm.name}' of {node.name} does not support {mode} mode")
    return algorithm.ad_agent or node.choice.operation.ad_agent


def _accumulate(totals: dict[Node, Tensor], node: Node, share: Tensor) -> None:
    totals[node] = totals[node] + share if node in totals else share


def _shared_weights(graph: Graph) -> set[Node]:
    """Short matrix products that share their right side, as the steps of a recurrent layer do."""
    products = [
        node
        for node in graph.nodes
        if node.name == "matrix_product" and node.choice and node.spec.dtype.kind == "f"
        if (node.choice.algorithm.ad_agent, node.choice.algorithm.ad_modes) == (None, ADMode.BOTH)
        if len(node.spec.shape) == 2 and node.spec.shape[0] < node.spec.shape[1]
    ]
    counts = Counter(node.inputs[1] for node in products)
    return {node for node in products if counts[node.inputs[1]] > 3}


def _weight_error(uses: list[tuple[Node, Tensor]]) -> Tensor:
    """One tall product in place of a short one and a sum for each use."""
    nodes, errors = zip(*reversed(uses), strict=True)
    rows = calls.apply_named("join", [symbolic(node.inputs[0]) for node in nodes], axis=0)
    if len({each.shape for each in errors}) == 1:
        # Stacked as the errors of the steps' inputs are, so that one buffer serves both.
        errors = tuple(each.regroup((1, *each.shape)) for each in errors)
    stacked = calls.apply_named("join", errors, axis=0).flatten(0, -2)
    return stacked.mT.matrix_product(rows).mT  # type: ignore[no-any-return]


def _as_piece(node: Node, error: Tensor) -> _Piece | None:
    """The error of a plain slice along one axis. Many of those are joined, where each alone would be padded."""
    choice = node.choice
    if (
        node.name != "strided_slice"
        or node.role is not Role.VIEW
        or node.spec.dtype.kind != "f"
        or not choice
    ):
        return None
    slices, shape = (
        choice.operation.parameters.join([None], choice.pattern)["slices"],
        node.inputs[0].spec.shape,
    )
    cuts = [
        (k, range(n)[part])
        for k, (n, part) in enumerate(zip(shape, slices, strict=False))
        if range(n)[part] != range(n)
    ]
    if len(cuts) != 1 or cuts[0][1].step != 1 or not cuts[0][1]:
        return None
    return _Piece(cuts[0][0], cuts[0][1].start, error)


def _accumulate_pieces(totals: dict[Node, Tensor], node: Node, pieces: list[_Piece]) -> None:
    spec = node.spec
    while pieces:
        axis, reached, parts, left = pieces[0].axis, 0, [], []
        zero = calls.as_operand(0).astype(spec.dtype, device=spec.device)
        for piece in sorted(pieces, key=lambda piece: piece.start):
            if piece.axis != axis or piece.start < reached:
                left.append(piece)
                continue
            parts += [zero.broadcast_to(replaced(spec.shape, axis, piece.start - reached)), piece.error]
            reached = piece.start + piece.error.shape[axis]
        parts.append(zero.broadcast_to(replaced(spec.shape, axis, spec.shape[axis] - reached)))
        _accumulate(
            totals, node, calls.apply_named("join", [part for part in parts if part.shape[axis]], axis=axis)
        )
        pieces = left


def _fitted(share: Tensor | float, spec: Spec) -> Tensor:
    """Undo broadcasting and promotion, for all operations at once."""
    share = calls.as_operand(share)
    if share.is_number:
        share = share.astype(spec.dtype, device=spec.device)
    if share.shape != spec.shape:
        surplus = share.ndim - len(spec.shape)
        stretched = [
            axis
            for axis, length in enumerate(share.shape)
            if axis < surplus or (length != 1 and spec.shape[axis - surplus] == 1)
        ]
        if stretched:
            total = share.sum(axis=stretched, keepdims=True)
            share = total.reshape(total.shape[max(surplus, 0) :])
        share = share.broadcast_to(spec.shape)
    return share if share.dtype == spec.dtype else share.astype(spec.dtype)
