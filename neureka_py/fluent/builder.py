"""The tensor builder: `Tensor.of(nk.float32).on("gpu").with_shape(2, 3).and_fill(1, 2, 3)`."""

from __future__ import annotations

import math
import numbers
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType, is_integer
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import Shape
from neureka_py.core.engine import conversion
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor, wrap
from neureka_py.operations.creation import ShapeLike, shape_of
from neureka_py.operations.random import randn
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Device, HostArray

_ROUNDING = 1e-9  # Lets 0.3 count as reached in steps of 0.1.


@dataclass(frozen=True)
class TensorBuilder:
    """Collects dtype, device and shape, and ends with the values. A builder can be kept and used again."""

    dtype: DType
    device: Device | None = None
    shape: Shape | None = None

    def on(self, device: discovery.DeviceLike) -> TensorBuilder:
        """Choose the device."""
        return replace(self, device=discovery.device(device))

    def with_shape(self, *lengths: ShapeLike) -> TensorBuilder:
        """Choose the shape, as `with_shape(2, 3)` or `with_shape((2, 3))`."""
        return replace(self, shape=shape_of(lengths, None))

    def scalar(self, value: object) -> Tensor:
        """A tensor of shape ()."""
        return self.with_shape().and_fill([value])

    def vector(self, *values: object) -> Tensor:
        """A tensor with one axis, of these values or of one sequence of them."""
        items = _items(values)
        return self.with_shape(len(items)).and_fill(items)

    def all(self, value: object) -> Tensor:
        """A constant tensor. It stores `value` once, until it is first written or viewed."""
        shape, stored = self._shape, self.scalar(value)
        stretched = stored.broadcast_to(shape)
        if stretched.size <= 1 or current_mode().trace is not None:
            return stretched.layout()
        constant = wrap(stretched._array, stretched._spec)
        constant.is_virtual = True
        return constant

    def and_fill(self, *values: object) -> Tensor:
        """These values, or one sequence of them, row by row. They repeat until the shape is full."""
        items, size = _items(values), math.prod(self._shape)
        if size and not 0 < len(items) <= size:
            raise ShapeError(f"and_fill: shape {self._shape} takes 1 to {size} values, not {len(items)}")
        values_once = conversion.tensor(
            np.fromiter(items, object, len(items)) if self.dtype.hasobject else items, self.dtype, "cpu"
        )
        if values_once.ndim != 1:
            raise ShapeError("and_fill takes single values; make a tensor of nested lists with nk.tensor")
        return self._repeating(values_once)

    def and_where(self, function: Callable[[int, tuple[int, ...]], object]) -> Tensor:
        """`function(i, index)` for each item: its count row by row, and its position on every axis."""
        return self.and_fill([function(i, index) for i, index in enumerate(np.ndindex(self._shape))])

    def and_fill_from(self, first: float | str) -> RangeBuilder:
        """Start a range, of numbers or of characters: `.and_fill_from(1).to(5).step(2)`."""
        return RangeBuilder(self, first)

    def and_seed(self, seed: int | str) -> Tensor:
        """Normal noise that depends on the seed alone. The global generator is left as it is."""
        if not isinstance(seed, numbers.Integral | str):
            raise ArgumentError(f"and_seed: a seed is an integer or a string, not {seed!r}")
        number = zlib.crc32(seed.encode()) if isinstance(seed, str) else seed
        return randn(self._shape, dtype=self.dtype, device=discovery.device(self.device), seed=number)

    @property
    def _shape(self) -> Shape:
        if self.shape is None:
            raise ArgumentError("the builder has no shape yet; call .with_shape(...), .vector or .scalar")
        return self.shape

    def _repeating(self, values: Tensor) -> Tensor:
        values, size = values.to(discovery.device(self.device)), math.prod(self._shape)
        repeated = values.broadcast_to((-(-size // max(values.size, 1)), values.size)).flatten()[:size]
        return repeated.reshape(self._shape).layout()


@dataclass(frozen=True)
class RangeBuilder:
    """A range with both ends included. It repeats, or is cut short, to fit the shape."""

    builder: TensorBuilder
    first: Any
    last: Any = None

    def to(self, last: float | str) -> RangeBuilder:
        """Choose the last value, which is included."""
        return replace(self, last=last)

    def step(self, step: float = 1) -> Tensor:
        """The tensor, with values `step` apart."""
        ends = (self.first, self.last)
        if all(isinstance(end, str) and len(end) == 1 for end in ends) and isinstance(step, int):
            return self.builder.and_fill(list(map(chr, self._values(ord(self.first), ord(self.last), step))))
        if not all(isinstance(each, numbers.Real) and math.isfinite(each) for each in (*ends, step)):
            raise ArgumentError(
                f"a range needs finite numbers or single characters, not {self.first!r} to {self.last!r} "
                f"in steps of {step!r}; write .and_fill_from(first).to(last).step(step)"
            )
        values = self._values(self.first, self.last, step)
        if is_integer(self.builder.dtype):
            for end in ends:
                dtypes.convert_number(end, self.builder.dtype)
        return self.builder._repeating(conversion.tensor(values, self.builder.dtype, "cpu"))

    def _values(self, first: float, last: float, step: float) -> HostArray:
        if step == 0 or (last - first) * step < 0:
            raise ArgumentError(f"steps of {step} do not lead from {self.first!r} to {self.last!r}")
        is_whole = all(isinstance(each, numbers.Integral) for each in (first, last, step))
        count = 1 + int((last - first) // step if is_whole else (last - first) / step + _ROUNDING)
        fits_int64 = max(abs(first), abs(last), abs(step)) < 2**63
        positions = np.arange(min(count, math.prod(self.builder._shape)))
        return (positions.astype(object) if is_whole and not fits_int64 else positions) * step + first


def _items(values: tuple[object, ...]) -> Sequence[object]:
    if len(values) == 1 and isinstance(values[0], np.ndarray | Tensor):
        return np.ravel(np.asarray(values[0]))  # type: ignore[return-value]
    return values[0] if len(values) == 1 and isinstance(values[0], list | tuple | range) else values
