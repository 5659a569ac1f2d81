"""CPU loops that avoid strided loads and stores by transposing blocks of 16 by 16 elements in registers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from neureka_opencl.codegen.loops import Loops
from neureka_opencl.codegen.source import VECTOR_WIDTH, has_vectors
from neureka_py.backend import Action, Kernel


class _BlockLoops(Loops):
    """Operands that are contiguous along `axis`, and not along the lanes, go through a transposed block."""

    def __init__(self, kernel: Kernel, axis: int) -> None:
        self._axis = axis
        super().__init__(kernel, is_gpu=False)

    def _is_transposed(self, number: int) -> bool:
        strides = self.pointers[number].strides
        return strides[self._axis] == 1 and strides[-1] not in (0, 1)

    def _load_blocks(self, row: str) -> None:
        for k, number in self._pointer_of.items():
            if self._is_transposed(number):
                dtype, stride = self.kernel.instructions[k].dtype, f"s{number}_{self.lane_axis}"
                self._line(self._c.load_transposed(f"block{number}", self._address(number), dtype, stride))
                self._private[number] = f"block{number}[{row}]"


class TransposedLoops(_BlockLoops):
    """An elementwise kernel with a transposed operand. Each step covers one block."""

    rows_of_step = VECTOR_WIDTH

    @classmethod
    def of(cls, kernel: Kernel) -> TransposedLoops | None:
        if kernel.reduced or not has_vectors(kernel):
            return None
        loads = (each.detail.strides for each in kernel.instructions if each.action is Action.LOAD)
        axes = [strides.index(1) for strides in loads if 1 in strides and strides[-1] not in (0, 1)]
        return cls(kernel, axes[0]) if axes else None

    def _step(self, axis: int) -> int:
        return self.width if axis == self._axis else super()._step(axis)

    @contextmanager
    def _within_step(self) -> Iterator[None]:
        row = f"i{self._axis}"
        self._load_blocks(f"{row} - top")
        self._line(f"const index top = {row}, bottom = min(top + {self.width}, n{self._axis});")
        with self._block(f"for (index {row} = top; {row} < bottom; {row}++) {{"):
            yield


class ShortRowLoops(_BlockLoops):
    """Reduces rows that are no longer than a vector. Each lane takes a row, so lanes never have to combine."""

    goes_down_columns = False

    @classmethod
    def of(cls, kernel: Kernel) -> ShortRowLoops | None:
        """The loops for a kernel that reduces its last axis alone, whatever its length; see `has_short_rows`."""
        last = len(kernel.shape) - 1
        if not last or kernel.reduced != (last,) or not has_vectors(kernel):
            return None
        swapped = kernel.relaid(_swapped(kernel.shape), (last - 1,), _swapped)
        return cls(swapped, last - 1)

    @property
    def has_short_rows(self) -> bool:
        return self.kernel.shape[-2] < self.width <= self.kernel.shape[-1]

    @contextmanager
    def _within_step(self) -> Iterator[None]:
        row, first = f"i{self._axis}", len(self.pointers) - len(self.kernel.stores)
        self._line(f"const index {row} = 0;")
        self._load_blocks(row)
        stores = {k: store for k, store in enumerate(self.kernel.stores, first) if self._is_transposed(k)}
        for number, store in stores.items():
            self._line(f"{self._type(store.value)} block{number}[{self.width}];")
            self._private[number] = f"block{number}[{row}]"
        yield
        for number, store in stores.items():
            dtype, block = self.kernel.instructions[store.value].dtype, f"block{number}"
            self._line(self._c.transpose(block, dtype))
            place = f"{self._address(number)} + lane * s{number}_{self.lane_axis}"
            stored = self._c.store(place, f"{block}[lane]", dtype, "1", live=f"n{self._axis}")
            self._line(f"for (int lane = 0; lane < live; lane++) {stored}")


def _swapped(values: tuple[int, ...]) -> tuple[int, ...]:
    return (*values[:-2], values[-1], values[-2])
