"""The fourth pass: gather nodes into groups that each become one kernel, and put the groups in order.

Each node gets a level: the number of results that must be whole in memory before it can run. Only nodes
of one level are grouped, so no group can come to depend on itself, and the work is linear in the graph.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import NamedTuple

from neureka_py.base.dtypes import DType
from neureka_py.base.shapes import Shape
from neureka_py.ir.graph import Graph, Node, Role
from neureka_py.runtime.device import argument_slots, device_of

FUSIBLE = (Role.MAP, Role.REDUCE, Role.STORE)
MAX_ROW = 1 << 16
"""The longest row that one kernel may reduce and then pass over again, as softmax does."""
_MAX_NODES = 400


class ReductionLoops(NamedTuple):
    """The loops of a reduction."""

    shape: Shape
    axes: tuple[int, ...]
    is_rows: bool
    """It reduces short, innermost rows, so the same kernel can go on to use the results."""


@dataclass(eq=False)
class Group:
    shape: Shape
    nodes: list[Node] = field(default_factory=list)
    frame: ReductionLoops | None = None
    arguments: set[Node] = field(default_factory=set)
    numbers: set[tuple[Node, DType]] = field(default_factory=set)


def fuse(graph: Graph) -> list[Group]:
    """Every node that does work, in groups, in an order in which they can run."""
    nodes = [node for node in graph.nodes if node.role not in (Role.VIEW, Role.CONSTANT)]
    if len(nodes) == 1:
        frame = _frame(nodes[0]) if nodes[0].role is Role.REDUCE else None
        return [Group(nodes[0].space, nodes, frame)]
    fuser = _Fuser(graph, nodes)
    groups = [group for component in fuser.components() for group in fuser.split(component)]
    return _in_running_order(groups, fuser.previous_effect)


def operands_of(node: Node) -> tuple[Node, ...]:
    """The inputs that a node reads. A store's others only say where and when."""
    return node.inputs[:1] if node.role is Role.STORE else node.inputs


def _numbers_of(node: Node) -> list[tuple[Node, DType]]:
    """The numbers that a kernel takes for this node, once for each dtype. A reduction takes its identity."""
    dtype = node.spec.dtype
    if node.role is Role.REDUCE:
        return [(node, dtype)]
    wanted = node.choice.operand_dtypes if node.choice else [dtype]
    return [each for each in zip(operands_of(node), wanted, strict=False) if each[0].spec.device is None]


def _frame(reduction: Node) -> ReductionLoops:
    source = reduction.inputs[0].spec
    axes = tuple(axis for axis in reduction.axes if source.shape[axis] != 1)
    long_axes = [axis for axis in source.order if source.shape[axis] != 1]
    is_innermost = 0 < len(axes) < len(long_axes) and set(long_axes[-len(axes) :]) == set(axes)
    return ReductionLoops(
        source.shape, axes, is_innermost and math.prod(source.shape[k] for k in axes) <= MAX_ROW
    )


class _Fuser:
    def __init__(self, graph: Graph, nodes: list[Node]) -> None:
        self._nodes = nodes
        self._results = {node.root for node in graph.outputs}
        self.previous_effect = {
            later: earlier for earlier, later in pairwise(x for x in graph.effects if x.has_effects)
        }
        self._frames: dict[Node, ReductionLoops] = {}
        self._groups: dict[Node, Group] = {}
        self._needs: dict[Node, dict[Node, bool]] = {}
        self._users: dict[Node, list[Node]] = defaultdict(list)
        for node in nodes:
            needs = self._needs.setdefault(node, {})
            for producer, can_fuse in self._producers(node):
                needs[producer] = needs.get(producer, True) and can_fuse
            for producer in needs:
                self._users[producer].append(node)
            if node.role is Role.REDUCE:
                self._frames[node] = _frame(node)
            elif frame := self._rows_behind(node):
                self._frames[node] = frame
        self._levels = self._assign_levels()

    def components(self) -> Iterator[list[Node]]:
        """The nodes of one level that feed each other or read the same tensor."""
        leaders = {node: node for node in self._nodes}

        def leader(node: Node) -> Node:
            while leaders[node] is not node:
                leaders[node] = leaders[leaders[node]]
                node = leaders[node]
            return node

        first_readers: dict[Hashable, Node] = {}
        for node in self._nodes:
            if node.role not in FUSIBLE:
                continue
            level = self._levels[node]
            related = [each for each in self._needs[node] if self._levels[each] == level]
            for operand in operands_of(node):
                if operand.spec.shape == node.space and operand.spec.device is not None:
                    related.append(first_readers.setdefault((level, operand), node))
            for other in related:
                leaders[leader(other)] = leader(node)
        members: dict[Node, list[Node]] = defaultdict(list)
        for node in self._nodes:
            members[leader(node)].append(node)
        yield from members.values()

    def split(self, component: list[Node]) -> list[Group]:
        """Groups that each have one set of loops and stay within the device's limits."""
        groups: list[Group] = []
        places: dict[Node, int] = {}
        for node in component:
            earliest = max((places.get(each, 0) for each in self._needs[node]), default=0)
            candidates = range(max(earliest, len(groups) - 4), len(groups))
            place = next((k for k in candidates if self._fits(node, groups[k])), len(groups))
            if place == len(groups):
                groups.append(Group(node.space))
            group, places[node] = groups[place], place
            group.arguments, self._groups[node] = self._arguments_with(node, group), group
            group.numbers.update(_numbers_of(node))
            group.nodes.append(node)
            if node.role is Role.REDUCE:
                group.frame = self._frames[node]
        return groups

    def _producers(self, node: Node) -> Iterator[tuple[Node, bool]]:
        """What must run first, and whether it may do so within the same kernel."""
        operands = operands_of(node)
        for operand in operands:
            if operand.root in self._needs:
                yield operand.root, node.role in FUSIBLE and self._can_feed(operand, node)
        if node in self.previous_effect:
            yield self.previous_effect[node], False
        if node.role is Role.STORE:
            target = node.inputs[1]
            if target.root in self._needs:
                yield target.root, False
            for reader in node.inputs[2:]:
                reads = [each for each in reader.inputs if each.root is target.root]
                in_step = reader.role in FUSIBLE and reader.space == node.space and set(reads) == {target}
                yield reader, in_step

    def _can_feed(self, operand: Node, user: Node) -> bool:
        if operand.role is Role.MAP and operand.spec.shape == user.space:
            return True
        frame = self._frames.get(operand)
        if frame is None or not frame.is_rows:
            return False
        return user.space == frame.shape or (
            user.role is not Role.REDUCE and user.space == operand.spec.shape
        )

    def _rows_behind(self, node: Node) -> ReductionLoops | None:
        """The frame of the row results that `node` works on, one value per row."""
        for operand in operands_of(node) if node.role in FUSIBLE else ():
            frame = self._frames.get(operand)
            if frame is not None and frame.is_rows and operand.spec.shape == node.spec.shape:
                return frame
        return None

    def _assign_levels(self) -> dict[Node, int]:
        levels: dict[Node, int] = {}
        held: dict[Node, set[Node]] = {}
        for node in self._nodes:
            needs = self._needs[node]
            levels[node] = max((levels[each] + (not fuses) for each, fuses in needs.items()), default=0)
            reads_no_tensor = node.spec.device is None or not (node.inputs or node.role in FUSIBLE)
            if reads_no_tensor and all(levels[each] < 0 for each in needs):
                levels[node] = -1  # It waits for no kernel, so its users need not either.
            held[node] = set()  # Up to two of the large buffers that delaying it would keep alive.
            for each, fuses in needs.items():
                if fuses and len(self._users[each]) == 1:
                    held[node].update(islice(held[each], 2))
                elif each.spec.size >= node.spec.size:
                    held[node].add(each)
        # Delay an elementwise node to fuse it with its users, unless running it early frees memory.
        for node in reversed(self._nodes):
            is_pinned = len(held[node]) > 1 or node in self._results or node in self._frames
            if node.role is Role.MAP and not is_pinned:
                users = self._users[node]
                levels[node] = min(levels[user] - (not self._needs[user][node]) for user in users)
        return levels

    def _fits(self, node: Node, group: Group) -> bool:
        frame = self._frames.get(node)
        if node.role is Role.REDUCE:
            has_loops = node.space == group.shape and group.frame in (None, frame)
        else:
            has_loops = node.space == group.shape or (frame is not None and frame == group.frame)
        if not has_loops or node.spec.device is None or len(group.nodes) >= _MAX_NODES:
            return False
        rank = len(group.shape)
        numbers = sum(argument_slots(dtype) for _, dtype in group.numbers.union(_numbers_of(node)))
        return (
            numbers + len(self._arguments_with(node, group)) * (rank + 2) + rank
            <= device_of(node.spec).max_arguments
        )

    def _arguments_with(self, node: Node, group: Group) -> set[Node]:
        """What the kernel would load and store if it ended with `node`."""
        operands = [each for each in operands_of(node) if each.spec.device is not None]
        handed_on = {
            each
            for each in operands
            if each.role is Role.MAP
            and each not in self._results
            and self._groups.get(each) is group
            and all(user is node or self._groups.get(user) is group for user in reversed(self._users[each]))
        }
        return group.arguments.union(operands, [node]) - handed_on


def _in_running_order(groups: Sequence[Group], previous_effect: Mapping[Node, Node]) -> list[Group]:
    """In the order of the source, each preceded by what it still needs, which keeps few buffers alive."""
    group_of = {node: group for group in groups for node in group.nodes}

    def latest_first(some: Iterable[Group]) -> list[Group]:
        # Memory is allocated only when the group that fills it has nothing else to wait for.
        return sorted(
            some, key=lambda group: (group.nodes[0].role is not Role.ALLOCATE, -group.nodes[-1].serial)
        )

    ordered: dict[Group, None] = {}
    pending = latest_first(groups)
    while pending:
        group = pending[-1]
        needed = {group_of.get(each.root, group) for node in group.nodes for each in node.inputs}
        needed.update(group_of[previous_effect[node]] for node in group.nodes if node in previous_effect)
        if missing := [each for each in needed if each is not group and each not in ordered]:
            pending += latest_first(missing)
        else:
            ordered[pending.pop()] = None
    return list(ordered)
