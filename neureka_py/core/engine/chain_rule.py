"""The chain rule over a Graph. It runs inside a trace, so that derivatives are graphs too."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from neureka_py.base.dtypes import is_complex, is_float, is_inexact
from neureka_py.base.errors import AutogradError
from neureka_py.base.shapes import replaced
from neureka_py.base.spec import Spec
from neureka_py.core.engine import calls, choice, trace
from neureka_py.core.registry.algorithm import ADAgent, ADMode
from neureka_py.core.tensors.tensor import Tensor, as_operand, symbolic
from neureka_py.ir.graph import Graph, Node, Role
from neureka_py.runtime.device import device_of
from neureka_py.runtime.discovery import DefaultDevice


class _Piece(NamedTuple):
    axis: int
    start: int
    error: Tensor


def influenced(graph: Graph, sources: Iterable[Node]) -> set[Node]:
    """`sources`, and the nodes that vary smoothly with them."""
    found = set(sources)
    for node in graph.nodes:
        if node.name != "detach" and node.role is not Role.PART and not found.isdisjoint(node.inputs):
            floats = [each for each in node.results if is_inexact(each.spec.dtype)]
            found.update([node, *floats] if floats else [])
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
        if node.role is Role.PART or errors.keys().isdisjoint(node.results):
            continue
        found = {each: errors.pop(each) for each in node.results if each in errors}
        if node in found and (piece := _as_piece(node, found[node])) and node.inputs[0] in active:
            pieces[node.inputs[0]].append(piece)
            continue
        for index, operand in enumerate(node.inputs):
            if operand not in active:
                continue
            if index == 1 and node in shared:
                uses[operand].append((node, found[node]))
                continue
            try:
                share = _on_device_of(operand).call(_reverse_step, node, found, index, ADMode.REVERSE)
            except AutogradError:
                if survey is None:
                    raise
                share = as_operand(0.0)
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
    for node in graph.nodes:
        for result in filter(active.__contains__, () if node.role is Role.PART else node.results):
            for index, operand in enumerate(node.inputs):
                if operand in tangents:
                    share = _on_device_of(result).call(_forward_step, node, result, tangents[operand], index)
                    if share is not None:
                        _accumulate(tangents, result, _fitted(share, result.spec))
    return tangents


def _on_device_of(node: Node) -> DefaultDevice:
    return DefaultDevice(None if node.spec.device is None else device_of(node.spec))


def _reverse_step(node: Node, errors: Mapping[Node, Tensor], index: int, wanted: ADMode) -> Tensor | None:
    """The error at one input of `node`, from those at some of its results."""
    if node.role is Role.LOOP:
        raise AutogradError(
            "a traced while_loop has no derivative, since the number of its steps is not known"
        )
    if node.choice is None:
        return errors[node]
    chosen, agent = choice.choice_of(node), _agent(node, wanted)
    if agent is not None and agent.reverse is not None:
        every = tuple(errors[each] if each in errors else _no_error(each) for each in node.results)
        return agent.reverse(chosen.call_at(node), every[0] if node.parts is None else every, index)
    if agent is not None or chosen.operation.definition is None:
        raise AutogradError(
            f"{node.name} has no {str(wanted.name).lower()}-mode rule: give it an ADAgent with one"
        )
    # Another algorithm computed this composite, and the definition still says how it varies.
    source = Node(Role.IDENTITY, node.inputs[index].spec, (node.inputs[index],))
    inputs = [symbolic(source if k == index else each) for k, each in enumerate(node.inputs)]
    defined = chosen.operation.expand(chosen.call_on(inputs, None))
    ends = zip(node.results, [defined] if isinstance(defined, Tensor) else defined, strict=True)
    return _pulled_to(source, [(end, errors[each]) for each, end in ends if each in errors], stop=node.inputs)


def _no_error(result: Node) -> Tensor | None:
    return _fitted(0.0, result.spec) if is_inexact(result.spec.dtype) else None


def _forward_step(node: Node, result: Node, tangent: Tensor, index: int) -> Tensor | None:
    """What the tangent at one input of `node` adds to that at one of its results."""
    if node.choice is None and node.role is not Role.LOOP:
        return tangent
    agent = None if node.choice is None else _agent(node, ADMode.FORWARD)
    if agent is not None and agent.forward is not None:
        shares = agent.forward(choice.choice_of(node).call_at(node), tangent, index)
        return shares[int(result.value)] if isinstance(shares, Sequence) else shares
    # A reverse rule is linear in its error, so its own reverse is the forward rule.
    error = Node(Role.INPUT, result.spec.dense())
    share = _reverse_step(node, {result: symbolic(error)}, index, ADMode.FORWARD)
    if share is None:
        return None
    end = _fitted(share, node.inputs[index].spec)
    return _pulled_to(error, [(end, tangent)], stop=(*node.results, *node.inputs))


def _pulled_to(source: Node, ends: Sequence[tuple[Tensor, Tensor]], stop: Iterable[Node]) -> Tensor:
    """The error at `source`, from pairs of a tensor and its error."""
    seeds = [(trace.active_trace().read(end), error) for end, error in ends]
    graph = Graph((source, *stop), tuple(end for end, _ in seeds))
    active = influenced(graph, [source])
    errors = reverse(graph, active, [each for each in seeds if each[0] in active])
    return errors[source] if source in errors else as_operand(0.0)


def _agent(node: Node, wanted: ADMode) -> ADAgent | None:
    chosen = choice.choice_of(node)
    if any(is_complex(each.spec.dtype) for each in (*node.results, *node.inputs)):
        raise AutogradError(f"gradients are for real floats, and {node.name} works on complex numbers here")
    if wanted not in chosen.algorithm.ad_modes:
        mode = str(wanted.name).lower()
        raise AutogradError(
            f"algorithm '{chosen.algorithm.name}' of {node.name} does not support {mode} mode"
        )
    return chosen.ad_agent


def _accumulate(totals: dict[Node, Tensor], node: Node, share: Tensor) -> None:
    totals[node] = totals[node] + share if node in totals else share


def _shared_weights(graph: Graph) -> set[Node]:
    """Short matrix products that share their right side, as the steps of a recurrent layer do."""
    products = [
        node
        for node in graph.nodes
        if node.name == "matrix_product" and node.choice and is_float(node.spec.dtype)
        if (algorithm := choice.choice_of(node).algorithm).ad_agent is None
        and algorithm.ad_modes == ADMode.BOTH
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
        errors = tuple(each.reshape((1, *each.shape)) for each in errors)
    stacked: Tensor = calls.apply_named("join", errors, axis=0).flatten(0, -2)
    return stacked.mT.matrix_product(rows).mT


def _as_piece(node: Node, error: Tensor) -> _Piece | None:
    """The error of a plain slice along one axis. Many of those are joined, where each alone would be padded."""
    if node.name != "strided_slice" or node.role is not Role.VIEW or not is_float(node.spec.dtype):
        return None
    slices, shape = (
        choice.choice_of(node).call_at(node).params["slices"],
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
        zero = as_operand(0).astype(spec.dtype, device=device_of(spec))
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
    share = as_operand(share)
    if share.is_number:
        share = share.astype(spec.dtype, device=device_of(spec))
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
