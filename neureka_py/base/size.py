"""`x.size` is a number in numpy and a method in PyTorch. Here it is both."""

from __future__ import annotations

import math
from typing import overload

import numpy as np

from neureka_py.base.shapes import as_axis


class Size(int):
    """The number of elements of a shape. `size()` is that shape, and `size(dim)` one of its lengths."""

    _shape: tuple[int, ...]

    @classmethod
    def of(cls, shape: tuple[int, ...]) -> Size:
        size = cls(math.prod(shape))
        size._shape = shape
        return size

    @overload
    def __call__(self) -> tuple[int, ...]: ...
    @overload
    def __call__(self, dim: int) -> int: ...
    def __call__(self, dim: int | None = None) -> tuple[int, ...] | int:
        return self._shape if dim is None else self._shape[as_axis(dim, len(self._shape))]

    def __reduce__(self) -> tuple[type[int], tuple[int]]:
        return int, (int(self),)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: object) -> object:
        # numpy counts any subclass of int as int64, which would make `array / x.size` float64.
        return getattr(ufunc, method)(*(int(x) if type(x) is Size else x for x in inputs), **options)
