"""A kernel's instructions as numpy calls that write into given arrays and allocate nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from neureka_numpy.summation import reducer
from neureka_py.backend import Access, Action, DType, FunctionWriter, HostArray, Kernel, Shape, convert_number


class ScratchArray(NamedTuple):
    """An array for intermediate values. It has length 1 along every axis but `axes`."""

    dtype: DType
    axes: frozenset[int]


class NumpyCall(NamedTuple):
    """`function(*arguments, out=target)`, with arrays by name."""

    function: Callable[..., object]
    arguments: list[str]
    target: str
    keeps_dtype: bool = False
    """Whether it is a ufunc whose result has the target's dtype even without `out=`."""


def shape_along(shape: Sequence[int], axes: frozenset[int]) -> Shape:
    return tuple(length if axis in axes else 1 for axis, length in enumerate(shape))


def axes_of(access: Access) -> frozenset[int]:
    return frozenset(axis for axis, stride in enumerate(access.strides) if stride)


class KernelBody:
    """The calls for one block. They name load k `x{k}`, number k `n{k}`, store k `y{k}` and scratch k `s{k}`."""

    def __init__(self, kernel: Kernel, writer: FunctionWriter, extents: Sequence[int]) -> None:
        self.loads: list[Access] = []
        self.numbers: list[tuple[int, DType]] = []
        self.scratch: list[ScratchArray] = []
        self.calls: list[NumpyCall] = []
        self._kernel, self._writer, self._extents = kernel, writer, extents
        self._listing: list[str] = []
        self._axes = kernel.varying_axes()
        self._names: list[str] = []
        self._free: list[int] = []
        self._last_uses = {k: user for user, each in enumerate(kernel.instructions) for k in each.operands}
        self._last_uses.update({store.value: len(kernel.instructions) for store in kernel.stores})
        self._direct = self._direct_stores()
        for position in range(len(kernel.instructions)):
            self._names.append(self._emit(position))
        self._copy_overwritten_loads()
        for number, store in enumerate(kernel.stores):
            if self._direct.get(store.value) != number:
                self._call("copy", NumpyCall(_copy, [self._names[store.value]], f"y{number}"))

    @property
    def source(self) -> str:
        return "\n".join(self._listing)

    def _direct_stores(self) -> dict[int, int]:
        """For each value that can be computed directly into its destination, the number of that store."""
        kernel, direct = self._kernel, {}
        last_reads: dict[int, int] = {}
        for position, each in enumerate(kernel.instructions):
            if each.action is Action.LOAD:
                last_reads[each.detail.buffer] = max(
                    self._last_uses[position], last_reads.get(each.detail.buffer, 0)
                )
        for number, (value, access) in enumerate(kernel.stores):
            last_read = last_reads.get(access.buffer, -1)
            is_safe = last_read < value or (last_read == value and self._works_in_place(value))
            if kernel.instructions[value].operands and self._axes[value] == axes_of(access) and is_safe:
                direct[value] = number
        return direct

    def _copy_overwritten_loads(self) -> None:
        """A load is a view. In a swap, the first store would change it before the second store reads it."""
        written = {store.access.buffer for store in self._kernel.stores}
        for position in {store.value for store in self._kernel.stores}:
            action, _, _, access, _ = self._kernel.instructions[position]
            if action is Action.LOAD and access.buffer in written:
                aside = self._scratch_for(position)
                self._call("copy", NumpyCall(_copy, [self._names[position]], aside))
                self._names[position] = aside

    def _works_in_place(self, position: int) -> bool:
        return isinstance(self._kernel.instructions[position].detail, np.ufunc)

    def _emit(self, position: int) -> str:
        action, dtype, operands, detail, name = self._kernel.instructions[position]
        if action is Action.LOAD:
            self.loads.append(detail)
            return f"x{len(self.loads) - 1}"
        if action is Action.NUMBER:
            self.numbers.append((detail, dtype))
            return f"n{len(self.numbers) - 1}"
        if action is Action.CONSTANT:
            return self._writer.name_of(convert_number(detail, dtype))
        arguments = [self._names[operand] for operand in operands]
        done = [self._names[k] for k in set(operands) if self._last_uses[k] == position]
        released = [int(each[1:]) for each in done if each[0] == "s"]
        if self._works_in_place(position):
            self._free, released = self._free + released, []
        target = f"y{self._direct[position]}" if position in self._direct else self._scratch_for(position)
        self._free += released
        if action is Action.REDUCE:
            reduced = self._kernel.reduced
            terms = math.prod(self._extents[axis] for axis in reduced)
            detail = reducer(detail, reduced, dtype, terms)
            if not self._axes[operands[0]].issuperset(reduced):
                detail, arguments = partial(_reduce_broadcast, detail, reduced), [*arguments, "extents"]
        given = tuple(self._kernel.instructions[operand].dtype for operand in operands)
        keeps_dtype = isinstance(detail, np.ufunc) and _natural_dtype(detail, given) == dtype
        self._call(name or f"cast to {dtype}", NumpyCall(detail or _copy, arguments, target, keeps_dtype))
        return target

    def _scratch_for(self, position: int) -> str:
        wanted = ScratchArray(self._kernel.instructions[position].dtype, self._axes[position])
        for number in reversed(self._free):
            if self.scratch[number] == wanted:
                self._free.remove(number)
                return f"s{number}"
        self.scratch.append(wanted)
        return f"s{len(self.scratch) - 1}"

    def _call(self, name: str, call: NumpyCall) -> None:
        self.calls.append(call)
        self._listing.append(f"{name}({', '.join(call.arguments)}, out={call.target})")


def _natural_dtype(ufunc: np.ufunc, operands: tuple[DType, ...]) -> DType | None:
    return None if any(each.hasobject for each in operands) else ufunc.resolve_dtypes((*operands, None))[-1]


def _copy(source: HostArray, out: HostArray) -> None:
    out[...] = source


def _reduce_broadcast(
    reduce: Callable[..., object],
    axes: Sequence[int],
    block: HostArray,
    extents: Sequence[int],
    out: HostArray,
) -> None:
    """Reduce a block that is constant along some of `axes`, as if it had their full lengths."""
    shape = (1,) * (len(extents) - block.ndim) + block.shape
    full = [extents[axis] if axis in axes else length for axis, length in enumerate(shape)]
    reduce(np.broadcast_to(block, full), out=out)
