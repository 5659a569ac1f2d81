"""Operations that create tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike, is_integer, kind_of
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import as_shape
from neureka_py.core.registry.operation import Result
from neureka_py.core.registry.promotion import floating
from neureka_py.core.tensors.tensor import Operand, Tensor, as_operand
from neureka_py.operations.comparison import where
from neureka_py.operations.declare import composite, primitive
from neureka_py.operations.views import unpacked
from neureka_py.runtime.discovery import DeviceLike

ShapeLike = int | Sequence[int]


def filled(shape: ShapeLike, value: Operand, dtype: DTypeLike, device: DeviceLike = None) -> Tensor:
    """A read-only tensor that stores `value` once."""
    return as_operand(value).astype(dtype, device=device).broadcast_to(shape)


def shape_of(lengths: tuple[ShapeLike, ...], shape: ShapeLike | None) -> tuple[int, ...]:
    """A shape given whole, length by length, or as `shape=`."""
    if lengths and shape is not None:
        raise ArgumentError("the shape is given twice")
    if any(isinstance(each, type | np.dtype) for each in lengths):
        raise ArgumentError("a dtype goes by keyword, as in dtype=nk.int32")
    return as_shape(shape if shape is not None else lengths[0] if len(lengths) == 1 else unpacked(lengths))


@composite("full((2, 3), 1.5)")
def full(
    shape: ShapeLike, fill_value: Operand, *, dtype: DTypeLike | None = None, device: DeviceLike = None
) -> Tensor:
    """A tensor filled with `fill_value`."""
    value = as_operand(fill_value)
    if dtype is None:
        dtype = dtypes.DEFAULTS[kind_of(value.dtype)] if value.is_number else value.dtype
    return filled(shape, value, dtype, device).layout()


@composite("full_like(a, 2)")
def full_like(
    x: Tensor, /, fill_value: Operand, *, dtype: DTypeLike | None = None, device: DeviceLike = None
) -> Tensor:
    """A tensor filled with `fill_value`, with the shape of x and by default its dtype and device."""
    return full(x.shape, fill_value, dtype=x.dtype if dtype is None else dtype, device=device or x.device)


def _declare_fills(name: str, value: int, doc: str) -> None:
    @composite(f"{name}(2, 3)", name=name, doc=f"A tensor {doc}.")
    def _(
        shape: ShapeLike, *lengths: int, dtype: DTypeLike | None = None, device: DeviceLike = None
    ) -> Tensor:
        return full(shape_of((shape, *lengths), None), value, dtype=float if dtype is None else dtype)

    @composite(f"{name}_like(a)", name=f"{name}_like", doc=f"A tensor like x, {doc}.")
    def _like(x: Tensor, /, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Tensor:
        return full_like(x, value, dtype=dtype, device=device)


_declare_fills("zeros", 0, "of zeros")
_declare_fills("ones", 1, "of ones")
_declare_fills("empty", 0, "whose values are meant to be overwritten. It holds zeros, never old memory")


@primitive("iota(5)")
def iota(length: int, dtype: DTypeLike = dtypes.int64, device: DeviceLike = None) -> Result:
    """The primitive behind arange: 0, 1, 2... as int32 or int64."""
    if (dtype := dtypes.as_dtype(dtype)) not in (dtypes.int32, dtypes.int64):
        raise ArgumentError(f"it counts in int32 or int64, not in {dtype}")
    return Result(as_shape(length), dtype)


def positions(shape: Sequence[int], axis: int) -> Tensor:
    """Each element's position along one axis, with length 1 on the others."""
    dtype = dtypes.int32 if shape[axis] < 2**31 else dtypes.int64
    return iota(shape[axis], dtype).reshape(
        [length if k == axis % len(shape) else 1 for k, length in enumerate(shape)]
    )


@composite("arange(1, 3, 0.25)")
def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """Numbers from `start` up to `stop`, which is left out, `step` apart."""
    start, stop = (0, start) if stop is None else (start, stop)
    if step == 0:
        raise ArgumentError("the step cannot be 0")
    is_whole = all(isinstance(each, int) for each in (start, stop, step))
    dtype = dtypes.as_dtype(dtype if dtype is not None else int if is_whole else float)
    counts = iota(max(0, -((start - stop) // step) if is_whole else math.ceil((stop - start) / step)))
    if not is_whole or not is_integer(dtype):
        return (counts.astype(floating(counts.dtype)) * step + start).astype(dtype, copy=False)
    for end in (start, start + step * (counts.size - 1)) if counts.size else ():
        dtypes.convert_number(end, dtype)
    # Arithmetic that wraps gives the right bits for unsigned 64-bit values too.
    start, step = ((int(each) + 2**63) % 2**64 - 2**63 for each in (start, step))
    return (counts if (start, step) == (0, 1) else counts * step + start).astype(dtype, copy=False)


@composite("linspace(0, 1, 5)")
def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    endpoint: bool = True,
) -> Tensor:
    """`num` evenly spaced numbers from `start` to `stop`."""
    if dtype is None:
        dtype = complex if isinstance(start + stop, complex) else float
    counts, intervals = iota(num), max(num - endpoint, 1)
    values = counts.astype(floating(counts.dtype)) * (stop / intervals - start / intervals) + start
    return where(counts == 0, start, where(counts == intervals, stop, values)).astype(dtype, copy=False)


@composite("eye(3, 4, k=1)")
def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """A matrix with ones on diagonal `k` and zeros elsewhere."""
    shape = as_shape((n_rows, n_rows if n_cols is None else n_cols))
    return (_diagonals(shape) == _nearest_diagonal(k, shape)).astype(float if dtype is None else dtype)


def _diagonals(shape: Sequence[int]) -> Tensor:
    if len(shape) < 2:
        raise ShapeError(f"it needs at least two axes, not shape {tuple(shape)}")
    return positions(shape[-2:], 1) - positions(shape[-2:], 0)


def _nearest_diagonal(k: int, shape: Sequence[int]) -> int:
    return max(-shape[-2], min(k, shape[-1]))


@composite("tril(cube, k=1)")
def tril(x: Tensor, /, k: int = 0) -> Tensor:
    """Each matrix with zeros above diagonal `k`."""
    return where(_diagonals(x.shape) <= _nearest_diagonal(k, x.shape), x, False)


@composite("triu(cube)")
def triu(x: Tensor, /, k: int = 0) -> Tensor:
    """Each matrix with zeros below diagonal `k`."""
    return where(_diagonals(x.shape) >= _nearest_diagonal(k, x.shape), x, False)


@composite("meshgrid(v, a[:, 0])")
def meshgrid(*arrays: Tensor, indexing: str = "xy") -> list[Tensor]:
    """Coordinate grids from vectors. With "xy" the first two axes are swapped; with "ij" they are not."""
    if indexing not in ("xy", "ij"):
        raise ArgumentError(f"indexing is 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(arrays)))
    if indexing == "xy" and len(axes) > 1:
        axes[:2] = 1, 0
    shape = [arrays[axis].size for axis in axes]
    lines = [
        x.reshape([x.size if k == axis else 1 for k in range(len(axes))])
        for x, axis in zip(arrays, axes, strict=True)
    ]
    return [line.broadcast_to(shape).layout() for line in lines]
