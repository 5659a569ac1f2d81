"""The third pass: give each result memory of its own, and turn assemblies and writes into stores."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from operator import mul

from neureka_py.base.spec import Spec, spec_of
from neureka_py.compiler.joined_axes import along_root
from neureka_py.compiler.simplify import copy_of
from neureka_py.ir.graph import Graph, Node, Role, ancestors
from neureka_py.ir.primitive import Region

_MAX_NESTED_PARTS = 8
_NOT_OURS = (Role.INPUT, Role.CAPTURED)


def assign_memory(graph: Graph, promised: Sequence[Spec], aliases: Collection[int]) -> Graph:
    """A graph whose outputs are the results, laid out as `promised`, and then the stores into inputs."""
    changes = [(k, *change) for k, value in graph.writes for change in _changes(graph.inputs[k], value)]
    if graph.writes:
        graph = replace(graph, writes=tuple((position, part) for position, part, _ in changes))
    if any(node.role is Role.ASSEMBLE for node in graph.nodes):
        graph = graph.rewritten(graph.inputs, _assembled)
    claimed: set[Node] = set()
    outputs = [
        node if position in aliases else _fresh(node, spec, claimed)
        for position, (node, spec) in enumerate(zip(graph.outputs, promised, strict=True))
    ]
    stores = _stores(graph, [place for *_, place in changes], [*outputs, *graph.effects])
    return Graph(graph.inputs, (*outputs, *stores), (), graph.choices, graph.effects)


def _fresh(node: Node, promised: Spec, claimed: set[Node]) -> Node:
    if promised.device is None:
        return node
    root = node.root
    fits = node.spec.overlaps if promised.overlaps else node.spec is promised.dense()
    if root.role in _NOT_OURS or root in claimed or not fits or node.spec.size < root.spec.size:
        return copy_of(node, promised.dense())
    claimed.add(root)
    return node


def _changes(target: Node, value: Node) -> list[tuple[Node, Node]]:
    """What to write, in order, and into which view of `target`. Parts that `value` leaves alone are not copied."""
    changes: list[tuple[Node, Node]] = []
    rest = value
    while rest.role is Role.ASSEMBLE:
        (first, everything), *others = _parts(rest, rest.inputs)
        if not _is_everything(everything, rest.spec):
            break
        changes[:0] = [(part, _view_of(target, region)) for part, region in others]
        rest = target if changes and changes[0][1] is target else first
    return changes if rest is target else [(value, target)]


def _stores(graph: Graph, places: Sequence[Node], outputs: Sequence[Node]) -> list[Node]:
    """A store for each write, to run after everything that reads the old values."""
    targets = {place.root for place in places}
    # A value that is itself about to be overwritten, as in a swap, has to be set aside first.
    values = [
        (copy_of(value) if value.root in targets else value, place)
        for (_, value), place in zip(graph.writes, places, strict=True)
        if value is not place and place.spec.size
    ]
    readers: dict[Node, list[Node]] = defaultdict(list)
    for node in ancestors([*outputs, *(value for value, _ in values)]) if values else ():
        if node.role is not Role.VIEW:
            for root in {each.root for each in node.inputs} & targets:
                readers[root].append(node)
    if len(values) == 1 and (update := _in_place(*values[0], outputs, readers[values[0][1].root])):
        return [update]
    stores = []
    for value, place in values:
        stores.append(Node(Role.STORE, place.spec, (value, place, *readers[place.root])))
        readers[place.root] = [stores[-1]]  # The next store into this memory waits for it, and so for them.
    return stores


def _in_place(value: Node, place: Node, outputs: Sequence[Node], readers: Sequence[Node]) -> Node | None:
    """`value` as a step that changes `place` itself, as a scatter can, if nothing else needs the old or new values."""
    in_place = value.choice and value.choice.in_place()
    if in_place is None:
        return None
    first, *others = value.inputs
    is_update = (first.root, first.offset) == (
        place.root,
        place.offset,
    ) and first.spec is place.spec is value.spec
    if not is_update or any(each.root is place.root for each in others) or value in ancestors(outputs):
        return None
    if not {*readers} <= {*ancestors([value])}:
        return None
    return Node(Role.OPAQUE, value.spec, value.inputs, in_place)


def _parts(assembly: Node, inputs: Sequence[Node]) -> list[tuple[Node, Region]]:
    assert assembly.choice is not None
    return [*zip(inputs, assembly.choice.regions(assembly), strict=True)]


def _is_everything(region: Region, spec: Spec) -> bool:
    return region == tuple(map(range, spec.shape))


def _view_of(whole: Node, region: Region) -> Node:
    spec = whole.spec
    if _is_everything(region, spec):
        return whole
    steps = [*zip(spec.strides, region, strict=True)]
    part = spec_of(
        tuple(map(len, region)), spec.dtype, spec.device, [stride * each.step for stride, each in steps]
    )
    return Node(Role.VIEW, part, (whole,), value=sum(stride * each.start for stride, each in steps))


def _assembled(node: Node, inputs: list[Node]) -> Node:
    if node.role is not Role.ASSEMBLE:
        return node.on(inputs)
    parts, whole, spec = _parts(node, inputs), Node(Role.ALLOCATE, node.spec), node.spec
    if _is_everything(parts[-1][1], spec):
        del parts[:-1]
    stores: list[Node] = []
    covered = 0
    for part, region in parts:
        view = _view_of(whole, region)
        target, offset = view.spec, view.offset
        covered += target.size
        overwritten = list(stores) if covered > spec.size else []
        for value, place, start in _placements(part, target, offset) if target.size else ():
            stores.append(
                Node(Role.STORE, place, (value, Node(Role.VIEW, place, (whole,), value=start), *overwritten))
            )
    return Node(Role.FILLED, spec, (whole, *stores))


def _placements(part: Node, target: Spec, offset: int) -> list[tuple[Node, Spec, int]]:
    """How to fill `target` with `part`, if possible from what made it, so that those kernels do the storing."""
    root = part.root
    is_made_whole = root.role in (Role.MAP, Role.FILLED) and part.spec.shape == target.shape
    strides = along_root(part, target.strides) if is_made_whole and root.spec.dtype == target.dtype else None
    if strides is None:
        return [(part, target, offset)]
    inner = root.inputs[1:] if root.role is Role.FILLED else ()
    are_blocks = all(len(store.inputs) == 2 and _is_block(store.spec, root.spec) for store in inner)
    if not inner or not are_blocks or len(inner) > _MAX_NESTED_PARTS:
        return [(root, spec_of(root.spec.shape, target.dtype, target.device, strides), offset)]
    placements, axes = [], [*zip(root.spec.strides, root.spec.shape, strict=True)]
    for store in inner:
        corner = [store.inputs[1].offset // stride % length if stride else 0 for stride, length in axes]
        place = spec_of(store.spec.shape, target.dtype, target.device, strides)
        placements.append((store.inputs[0], place, offset + sum(map(mul, corner, strides))))
    return placements


def _is_block(part: Spec, whole: Spec) -> bool:
    """Whether `part` takes consecutive positions along the axes of `whole`."""
    return len(part.shape) == len(whole.shape) and part is spec_of(
        part.shape, whole.dtype, whole.device, whole.strides
    )
