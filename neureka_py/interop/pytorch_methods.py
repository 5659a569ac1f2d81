"""The Tensor methods that a script written for PyTorch expects. Each hides the operation of its name."""

# mypy: disable-error-code="misc"

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import Any, NoReturn, cast, overload

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_complex
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import as_axis, integers, within
from neureka_py.core.engine.registration import registry
from neureka_py.core.tensors import copied_views
from neureka_py.core.tensors.tensor import Tensor, extends_tensor
from neureka_py.interop import numpy_functions
from neureka_py.operations.reductions import ValuesAndIndices


def _conversion(dtype: dtypes.DType) -> Callable[[Any], Tensor]:
    return lambda self: self.astype(dtype, copy=False)


def _renamed(name: str) -> Callable[..., Tensor]:
    return lambda self, *args, **kwargs: registry[name](self, *args, **kwargs)


def _lengths(given: tuple[Any, ...]) -> tuple[int, ...]:
    return integers(given[0] if len(given) == 1 else given)


@extends_tensor
class PyTorchMethods:
    half, float, double = map(_conversion, (dtypes.float16, dtypes.float32, dtypes.float64))
    bool, int, long = map(_conversion, (dtypes.bool, dtypes.int32, dtypes.int64))
    eq, ne = _renamed("equal"), _renamed("not_equal")
    lt, le, gt, ge = map(_renamed, ("less", "less_equal", "greater", "greater_equal"))
    mm = bmm = _renamed("matmul")

    def numel(self: Tensor) -> builtins.int:
        return self.size

    def dim(self: Tensor) -> builtins.int:
        return self.ndim

    @overload
    def stride(self: Tensor) -> tuple[builtins.int, ...]: ...
    @overload
    def stride(self: Tensor, dim: builtins.int) -> builtins.int: ...
    def stride(self: Tensor, dim: builtins.int | None = None) -> tuple[builtins.int, ...] | builtins.int:
        """Steps through memory, in elements: of all axes, or of one. An axis of length 1 has stride 0."""
        strides = self._spec.strides
        return strides if dim is None else strides[as_axis(dim, len(strides))]

    def element_size(self: Tensor) -> builtins.int:
        return self.dtype.itemsize

    def cpu(self: Tensor) -> Tensor:
        return self.to("cpu")

    def cuda(self: Tensor) -> Tensor:
        """On the best GPU, of whichever vendor."""
        return self.to("gpu")

    def new_zeros(self: Tensor, *shape: Any, **options: Any) -> Tensor:
        return self.new_full(_lengths(shape), 0, **options)

    def new_ones(self: Tensor, *shape: Any, **options: Any) -> Tensor:
        return self.new_full(_lengths(shape), 1, **options)

    def new_full(self: Tensor, shape: Any, fill_value: Any, **options: Any) -> Tensor:
        """`nk.full`, by default with this tensor's dtype and device."""
        made = registry["full"](shape, fill_value, **{"dtype": self.dtype, "device": self.device, **options})
        return made if "dtype" in options else made._as_weak_as(self)

    def ravel(self: Tensor) -> Tensor:
        return self.flatten()

    def index_select(self: Tensor, dim: builtins.int, index: Tensor) -> Tensor:
        return self.take(index if getattr(index, "ndim", 1) else index[None], dim)

    def gather(self: Tensor, dim: builtins.int, index: Tensor) -> Tensor:
        """`take_along_axis` without broadcasting: the result has the shape of `index`."""
        return self[within(index.shape, self.shape, dim)].take_along_axis(index, dim)

    def where(self: Tensor, condition: Any, other: Any, *, out: Tensor | None = None) -> Tensor:
        """This tensor where `condition` holds, else `other`."""
        if getattr(condition, "dtype", None) != dtypes.bool:
            raise DTypeError("x.where(condition, y) takes bools first; it is nk.where(condition, x, y)")
        return registry["where"](condition, self, other, out=out)

    def equal(self: Tensor, other: Tensor) -> builtins.bool:
        """Whether the shapes and all elements are equal. `==` and `nk.equal` compare element by element."""
        if not isinstance(other, Tensor):
            raise ArgumentError("x.equal(y) compares two whole tensors; x == y compares each element")
        return self.shape == other.shape and builtins.bool((self == other).all())

    def sort(
        self: Tensor,
        position: builtins.int | None = None,
        /,
        descending: builtins.bool | None = None,
        *,
        dim: builtins.int | None = None,
        stable: builtins.bool = True,
        axis: builtins.int | None = None,
    ) -> ValuesAndIndices:
        """The values in order, and their positions. It needs `dim=` or `descending`, which numpy's lacks."""
        if axis is not None or (dim is None and descending is None):
            raise ArgumentError(
                "x.sort() sorts in place in numpy and gives (values, indices) in PyTorch; write nk.sort(x) "
                "for the values, x.assign(nk.sort(x)) to sort in place, or x.sort(dim=-1) for the pair"
            )
        if position is not None and dim is not None:
            raise ArgumentError("sort: 'dim' is given twice")
        dim = next(each for each in (position, dim, -1) if each is not None)
        pair = registry["sort"](self, dim=dim, descending=builtins.bool(descending), stable=stable)
        return cast("ValuesAndIndices", pair)

    def flip(self: Tensor, *axes: Any, dims: Any = None, axis: Any = None) -> Tensor:
        """A copy that is reversed along these axes, by default all. `nk.flip` gives a view."""
        named = [each for each in (_lengths(axes) if axes else None, dims, axis) if each is not None]
        return registry["flip"](self, *named).clone()

    def dot(self: Tensor, other: Any, *, out: Tensor | None = None) -> Tensor:
        return numpy_functions.dot(self, other, out=out)

    def convolve(self: Tensor, other: Any, mode: str = "full") -> Tensor:
        return numpy_functions.convolve(self, other, mode)

    def inverse(self: Tensor) -> NoReturn:
        numpy_functions.inverse(self)

    @property
    def real(self: Tensor) -> Tensor:
        """A real tensor itself, or a read-only copy of the real parts."""
        return copied_views.read_only(registry["real"](self)) if is_complex(self.dtype) else self

    @property
    def imag(self: Tensor) -> Tensor:
        """A read-only copy of the imaginary parts."""
        return copied_views.read_only(registry["imag"](self))

    def __contains__(self: Tensor, value: Any) -> builtins.bool:
        return builtins.bool((self == value).any())

    def type_as(self: Tensor, other: Tensor) -> Tensor:
        return self.to(other.device, other.dtype)

    def view(self: Tensor, *shape: Any) -> Tensor:
        """`reshape` that never drifts apart from this tensor.

        Where the strides allow no view, as after a convolution, it is a copy, and neither can be written.
        """
        viewed = self.reshape(_lengths(shape))
        if viewed is self or (viewed._storage or viewed) is self._storage:
            return viewed
        if self._storage and self._storage.is_borrowed:  # Its owner's writes could not be refused.
            return self.reshape(viewed.shape, copy=False)
        return copied_views.standing_in(viewed, self)

    def view_as(self: Tensor, other: Tensor) -> Tensor:
        return self.view(other.shape)

    def expand(self: Tensor, *shape: Any) -> Tensor:
        """`broadcast_to`, where -1 keeps the length of an axis."""
        lengths = _lengths(shape)
        own = (-1,) * (len(lengths) - self.ndim) + self.shape
        return self.broadcast_to([old if new == -1 else new for new, old in zip(lengths, own, strict=False)])

    def expand_as(self: Tensor, other: Tensor) -> Tensor:
        return self.broadcast_to(other.shape)

    def t(self: Tensor) -> Tensor:
        if self.ndim > 2:
            raise ShapeError(f"t() takes at most two axes, not shape {self.shape}; use .mT or .transpose")
        return self.T

    def add_(self: Tensor, other: Any, *, alpha: Any = None) -> Tensor:
        """Add `alpha * other` to this tensor, in one pass."""
        return self.add(other, out=self) if alpha is None else registry["axpy"](alpha, other, self, out=self)

    def sub_(self: Tensor, other: Any, *, alpha: Any = None) -> Tensor:
        """Subtract `alpha * other` from this tensor, in one pass."""
        return self.subtract(other, out=self) if alpha is None else self.add_(other, alpha=-alpha)
