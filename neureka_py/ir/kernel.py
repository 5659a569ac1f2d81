"""A Kernel: one group of nodes as loops, loads, arithmetic and stores. Backends compile these."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from neureka_py.base.dtypes import DType
from neureka_py.base.shapes import Shape
from neureka_py.base.spec import Spec, Strides

# A device's own handle on some memory. The engine only passes it around, next to its Spec.
Array: TypeAlias = Any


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


class Launcher(NamedTuple):
    """A compiled Kernel. `run` takes the kernel's arguments and returns its fresh results."""

    run: Callable[..., Sequence[Array]]
    source: str
