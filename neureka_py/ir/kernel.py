"""A Kernel: one group of nodes as loops, loads, arithmetic and stores. Backends compile these."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from neureka_py.base.dtypes import DType
from neureka_py.base.spec import Shape, Spec, Strides, broadcast_strides
from neureka_py.compiler.fusion import Group
from neureka_py.compiler.simplify import is_copy
from neureka_py.ir.graph import Node, Role


class Access(NamedTuple):
    """A way through one buffer, with a stride for each of the kernel's axes."""

    buffer: int
    """A position among the kernel's arguments followed by its results."""
    strides: Strides
    offset: int


class Action(enum.Enum):
    LOAD = enum.auto()  # `detail` is an Access.
    NUMBER = enum.auto()  # `detail` is the position of an argument that is a Python number.
    CONSTANT = enum.auto()  # `detail` is a Python number.
    CAST = enum.auto()
    APPLY = enum.auto()  # `detail` is the form of an Elementwise.
    REDUCE = enum.auto()  # `detail` is a Reduction.


class Instruction(NamedTuple):
    action: Action
    dtype: DType
    operands: tuple[int, ...]
    """Positions of earlier instructions."""
    detail: Any
    name: str = ""


class Store(NamedTuple):
    value: int
    access: Access


@dataclass(frozen=True)
class Kernel:
    """For each position in `shape`, run the instructions, and only then the stores.

    A reduction combines its operand along `reduced`. Later instructions use its result only where
    those axes are short rows.
    """

    shape: Shape
    reduced: tuple[int, ...]
    arguments: tuple[Spec, ...]
    results: tuple[Spec, ...]
    instructions: tuple[Instruction, ...]
    stores: tuple[Store, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def buffers(self) -> tuple[Spec, ...]:
        return (*self.arguments, *self.results)

    @property
    def accesses(self) -> list[Access]:
        loads = [each.detail for each in self.instructions if each.action is Action.LOAD]
        return [*loads, *(store.access for store in self.stores)]

    @property
    def reuses_reductions(self) -> bool:
        actions = [each.action for each in self.instructions]
        return any(
            actions[operand] is Action.REDUCE for each in self.instructions for operand in each.operands
        )

    def runs_along_reduced(self, store: Store) -> bool:
        """Whether it writes every position, and not one value for all that a reduction combines."""
        return any(store.access.strides[axis] for axis in self.reduced)

    def varying_axes(self) -> list[frozenset[int]]:
        """For each instruction, the axes along which its value changes."""
        found: list[frozenset[int]] = []
        for action, _, operands, detail, _ in self.instructions:
            if action is Action.LOAD:
                found.append(frozenset(axis for axis, stride in enumerate(detail.strides) if stride))
            else:
                axes = frozenset().union(*(found[operand] for operand in operands))
                found.append(axes.difference(self.reduced) if action is Action.REDUCE else axes)
        return found

    def collapsed(self) -> Kernel:
        """The same kernel with as few axes as its strides allow, at least one, outermost in memory first."""
        accesses = self.accesses
        leading = max(reversed(accesses), key=lambda access: sum(map(bool, access.strides)))
        axes = [axis for axis, length in enumerate(self.shape) if length != 1]
        moving = iter(
            sorted(filter(leading.strides.__getitem__, axes), key=lambda k: -abs(leading.strides[k]))
        )
        axes = [next(moving) if leading.strides[axis] else axis for axis in axes]
        if self.reuses_reductions:
            axes.sort(key=self.reduced.__contains__)
        runs: list[list[int]] = []
        for axis in axes:
            if runs and self._continues(runs[-1][-1], axis, accesses):
                runs[-1].append(axis)
            else:
                runs.append([axis])

        return self.relaid(
            tuple(math.prod(self.shape[axis] for axis in run) for run in runs) or (1,),
            tuple(position for position, run in enumerate(runs) if run[0] in self.reduced),
            lambda strides: tuple(strides[run[-1]] for run in runs) or (1,),
        )

    def relaid(
        self, shape: Shape, reduced: tuple[int, ...], new_strides: Callable[[Strides], Strides]
    ) -> Kernel:
        """The same kernel over other axes, given what they make of each access's strides."""

        def moved(access: Access) -> Access:
            return access._replace(strides=new_strides(access.strides))

        instructions = tuple(
            each._replace(detail=moved(each.detail)) if each.action is Action.LOAD else each
            for each in self.instructions
        )
        stores = tuple(Store(value, moved(access)) for value, access in self.stores)
        return Kernel(shape, reduced, self.arguments, self.results, instructions, stores)

    def _continues(self, outer: int, inner: int, accesses: Sequence[Access]) -> bool:
        if (outer in self.reduced) != (inner in self.reduced):
            return False
        return all(each.strides[outer] == each.strides[inner] * self.shape[inner] for each in accesses)


def build_kernel(group: Group, needed_later: Collection[Node]) -> tuple[Kernel, list[Node], list[Node]]:
    """The group's kernel, with the nodes that are its arguments and its results."""
    builder = _Builder(group.shape)
    stores = []
    for node in group.nodes:
        value = builder.add(node)
        if node.role is Role.STORE:
            stores.append(Store(value, builder.access(node.inputs[1])))
    results = [node for node in group.nodes if node.role is not Role.STORE and node in needed_later]
    for position, node in enumerate(results, len(builder.arguments)):
        stores.append(
            Store(builder.values[node], Access(position, broadcast_strides(node.spec, group.shape), 0))
        )
    kernel = Kernel(
        group.shape,
        group.frame.axes if group.frame else (),
        tuple(node.spec for node in builder.arguments),
        tuple(node.spec for node in results),
        tuple(builder.instructions),
        tuple(stores),
    )
    return kernel, list(builder.arguments), results


class _Builder:
    def __init__(self, shape: Shape) -> None:
        self.arguments: dict[Node, int] = {}
        self.instructions: list[Instruction] = []
        self.values: dict[Node, int] = {}
        self._shape = shape
        self._converted: dict[tuple[Node, DType], int] = {}

    def add(self, node: Node) -> int:
        dtype, choice = node.spec.dtype, node.choice
        if node.role is Role.STORE or is_copy(node):
            value = self._operand(node.inputs[0], dtype)
        else:
            assert choice is not None
            operands = tuple(map(self._operand, node.inputs, choice.operand_dtypes))
            implementation: Any = choice.implementation
            if node.role is Role.MAP:
                value = self._emit(Action.APPLY, dtype, operands, implementation.form, node.name)
            elif node.spec.shape == node.space:
                value = operands[0]
            else:
                value = self._emit(Action.REDUCE, dtype, operands, implementation, node.name)
        self.values[node] = value
        return value

    def access(self, node: Node) -> Access:
        return Access(self._argument(node.root), broadcast_strides(node.spec, self._shape), node.offset)

    def _operand(self, node: Node, dtype: DType) -> int:
        if (node, dtype) not in self._converted:
            if node.role is Role.CONSTANT:
                value = self._emit(Action.CONSTANT, dtype, (), node.value)
            elif node.spec.device is None:
                value = self._emit(Action.NUMBER, dtype, (), self._argument(node))
            else:
                if node not in self.values:
                    self.values[node] = self._emit(Action.LOAD, node.spec.dtype, (), self.access(node))
                value = self.values[node]
                if dtype != node.spec.dtype:
                    value = self._emit(Action.CAST, dtype, (value,), None)
            self._converted[node, dtype] = value
        return self._converted[node, dtype]

    def _argument(self, node: Node) -> int:
        return self.arguments.setdefault(node, len(self.arguments))

    def _emit(
        self, action: Action, dtype: DType, operands: tuple[int, ...], detail: Any, name: str = ""
    ) -> int:
        self.instructions.append(Instruction(action, dtype, operands, detail, name))
        return len(self.instructions) - 1
