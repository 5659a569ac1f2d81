"""The functions of `nk` that have numpy's meaning, where the operation of that name has another.

The operations keep their names in expressions and in `nk.registry`.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Literal, NoReturn, cast, overload

import numpy as np

from neureka_py.base.dtypes import DTypeLike, is_inexact
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import Axes, as_axis, integers
from neureka_py.core.engine import calls
from neureka_py.core.engine.conversion import tensor
from neureka_py.core.engine.registration import registry
from neureka_py.core.registry.promotion import as_device_tensor
from neureka_py.core.tensors.tensor import Tensor, TensorLike
from neureka_py.operations import creation, joining, products, selection, views
from neureka_py.operations.reductions import ValuesAndIndices
from neureka_py.runtime.discovery import DeviceLike

__all__ = ["convolve", "dot", "identity", "inverse", "max", "min", "split", "unique"]


class Extreme:
    """The largest (`nk.max`) or smallest (`nk.min`) element. `axis=` gives values, and `dim=` (values, indices).

    With a second tensor, it compares element by element. `nk.max(x, 1)` is refused: numpy and PyTorch disagree on it.
    """

    def __init__(self, name: str) -> None:
        self._operation = registry[name]
        self.__name__, self.__doc__ = name, self._operation.__doc__
        self.__signature__ = self._operation.__signature__

    @overload
    def __call__(self, x: TensorLike, /, *, dim: int, keepdim: bool = False) -> ValuesAndIndices: ...
    @overload
    def __call__(self, x: TensorLike, dim: int, /, *, keepdim: bool) -> ValuesAndIndices: ...
    @overload
    def __call__(
        self, x: TensorLike, /, axis: int, *, keepdims: bool = False, return_indices: Literal[True]
    ) -> ValuesAndIndices: ...
    @overload
    def __call__(self, x: TensorLike, other: Tensor, /, *, out: Tensor | None = None) -> Tensor: ...
    @overload
    def __call__(
        self, x: TensorLike, /, axis: Axes = None, *, keepdims: bool = False, out: Tensor | None = None
    ) -> Tensor: ...
    def __call__(self, /, *args: object, **kwargs: object) -> Tensor | ValuesAndIndices:
        if len(args) > 1 and not kwargs and isinstance(axis := args[1], int | float | np.number):
            name = self.__name__
            raise ArgumentError(
                f"nk.{name}(x, {axis}) differs between numpy and PyTorch; write axis= for the values, dim= "
                f"for (values, indices), or nk.{name}imum(x, {axis}) to compare with the number"
            )
        return self._operation.function(*args, **kwargs)


max, min = Extreme("max"), Extreme("min")
_matmul = registry["matmul"].function


def identity(n: int, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """The identity matrix of n rows."""
    if not isinstance(n, int | np.integer):
        raise ArgumentError("nk.identity(n) makes a matrix of n rows; for a copy of x write nk.clone(x)")
    return creation.eye(n, dtype=dtype, device=device)


def inverse(x: object, /) -> NoReturn:
    """Refused, since it is the inverse matrix in PyTorch and 1 / x in expressions."""
    raise ArgumentError(
        "inverse is the inverse matrix in PyTorch, which is not offered here, and 1 / x in DNN; "
        "write np.linalg.inv(x.numpy()) or x.reciprocal()"
    )


def dot(a: TensorLike, b: TensorLike, /, *, out: Tensor | None = None) -> Tensor:
    """Sums of products over the last axis of a and the last but one of b, or its only one. A number scales."""
    left, right = (x.ndim if isinstance(x, Tensor) else np.asarray(x).ndim for x in (a, b))
    if not (left and right):
        # numpy counts a Python integer as int64 here, so that narrow integers do not wrap around.
        return registry["multiply"](*(np.array(x) if isinstance(x, int) else x for x in (a, b)), out=out)
    if right > 2:
        return registry["tensordot"](a, b, (-1, -2), out=out)
    return _matmul(a, b) if out is None else _matmul(a, b, out=out)


def convolve(a: TensorLike, v: TensorLike, /, mode: str = "full") -> Tensor:
    """The convolution of two vectors: "full", the "same" length as the longer, or "valid" overlaps only."""
    if mode not in ("full", "same", "valid"):
        raise ArgumentError(f"convolve: mode is 'full', 'same' or 'valid', not {mode!r}")
    result: Tensor = calls.run(_convolved, mode, (a, v))
    return result


def _convolved(mode: str, a: Tensor, v: Tensor) -> Tensor:
    if a.ndim > 1 or v.ndim > 1 or not (a.size and v.size):
        raise ShapeError(
            f"convolve: it takes vectors with elements, as in numpy, not shapes {a.shape} and {v.shape}; "
            "Neureka's is nk.conv(a, b), or 'a x b' in an expression"
        )
    shorter, longer = sorted((as_device_tensor(x).flatten() for x in (a, v)), key=len)
    n = len(shorter)
    widths = {"full": (n - 1, n - 1), "same": (n // 2, (n - 1) // 2), "valid": (0, 0)}[mode]
    return products.convolve(joining.pad(longer, widths), views.flip(shorter))


def split(
    x: TensorLike,
    parts: int | Sequence[int],
    position: int | None = None,
    /,
    *,
    axis: int | None = None,
    dim: int | None = None,
) -> tuple[Tensor, ...]:
    """Consecutive views. With `axis=`, `parts` is their number or where to cut; with `dim=`, their sizes."""
    if position is not None or (axis is None) == (dim is None):
        raise ArgumentError(
            "nk.split(x, n) makes n parts in numpy, and parts of size n in PyTorch; "
            "write nk.split(x, n, axis=0) or nk.split(x, n, dim=0)"
        )
    if dim is not None:
        return views.split(cast(Tensor, x), parts, dim)
    x, cuts = x if isinstance(x, Tensor) else tensor(x), integers(parts)
    axis = as_axis(axis or 0, x.ndim)
    if not isinstance(parts, Sequence) and not getattr(parts, "ndim", 0):
        (count,), length = cuts, x.shape[axis]
        if count < 1 or length % count:
            raise ShapeError(f"split: length {length} does not make {count} equal parts; see chunk")
        return views.split(x, [length // count] * count, axis)
    return tuple(x[views.along(axis, slice(*ends))] for ends in itertools.pairwise((None, *cuts, None)))


def unique(x: TensorLike, /) -> Tensor:
    """The distinct elements, ascending, with all NaNs as one."""
    values = selection.unique_values(cast(Tensor, x))
    nans = int(values.isnan().count_nonzero()) if is_inexact(values.dtype) else 0
    return values[: values.size - nans + 1] if nans > 1 else values
