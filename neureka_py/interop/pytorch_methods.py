"""The Tensor methods that a script written for PyTorch expects. Each hides the operation of its name."""

# mypy: disable-error-code="misc"

from __future__ import annotations

import builtins
from typing import NoReturn, TypedDict, Unpack, cast, overload

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike, is_complex
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import Axes, as_axis, within
from neureka_py.core.engine.registration import registry
from neureka_py.core.tensors import copied_views
from neureka_py.core.tensors.tensor import Operand, Tensor, TensorLike, extends_tensor
from neureka_py.interop import numpy_functions
from neureka_py.operations.creation import ShapeLike
from neureka_py.operations.reductions import ValuesAndIndices
from neureka_py.operations.views import unpacked
from neureka_py.runtime.discovery import DeviceLike


class ResultOptions(TypedDict, total=False):
    out: Tensor | None
    requires_grad: bool


class CreationOptions(ResultOptions, total=False):
    dtype: DTypeLike | None
    device: DeviceLike


@extends_tensor
class PyTorchMethods:
    def half(self: Tensor) -> Tensor:
        """This tensor as float16. It is copied only if it has another dtype."""
        return self.astype(dtypes.float16, copy=False)

    def float(self: Tensor) -> Tensor:
        """This tensor as float32. It is copied only if it has another dtype."""
        return self.astype(dtypes.float32, copy=False)

    def double(self: Tensor) -> Tensor:
        """This tensor as float64. It is copied only if it has another dtype."""
        return self.astype(dtypes.float64, copy=False)

    def bool(self: Tensor) -> Tensor:
        """This tensor as bool. It is copied only if it has another dtype."""
        return self.astype(dtypes.bool, copy=False)

    def int(self: Tensor) -> Tensor:
        """This tensor as int32. It is copied only if it has another dtype."""
        return self.astype(dtypes.int32, copy=False)

    def long(self: Tensor) -> Tensor:
        """This tensor as int64. It is copied only if it has another dtype."""
        return self.astype(dtypes.int64, copy=False)

    def eq(self: Tensor, other: TensorLike, /, **options: Unpack[ResultOptions]) -> Tensor:
        """`self == other`, element by element."""
        return registry["equal"](self, other, **options)

    def ne(self: Tensor, other: TensorLike, /, **options: Unpack[ResultOptions]) -> Tensor:
        """`self != other`, element by element."""
        return registry["not_equal"](self, other, **options)

    def lt(self: Tensor, other: TensorLike, /, **options: Unpack[ResultOptions]) -> Tensor:
        """`self < other`, element by element."""
        return registry["less"](self, other, **options)

    def le(self: Tensor, other: TensorLike, /, **options: Unpack[ResultOptions]) -> Tensor:
        """`self <= other`, element by element."""
        return registry["less_equal"](self, other, **options)

    def gt(self: Tensor, other: TensorLike, /, **options: Unpack[ResultOptions]) -> Tensor:
        """`self > other`, element by element."""
        return registry["greater"](self, other, **options)

    def ge(self: Tensor, other: TensorLike, /, **options: Unpack[ResultOptions]) -> Tensor:
        """`self >= other`, element by element."""
        return registry["greater_equal"](self, other, **options)

    def mm(self: Tensor, other: TensorLike, /, **options: Unpack[ResultOptions]) -> Tensor:
        """The matrix product, `self @ other`."""
        return registry["matmul"](self, other, **options)

    bmm = mm

    def numel(self: Tensor) -> builtins.int:
        """The number of elements."""
        return self.size

    def dim(self: Tensor) -> builtins.int:
        """The number of axes."""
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
        """The bytes that one element takes."""
        return self.dtype.itemsize

    def cpu(self: Tensor) -> Tensor:
        """This tensor on the device "cpu"."""
        return self.to("cpu")

    def cuda(self: Tensor) -> Tensor:
        """This tensor on the best GPU, of whichever vendor."""
        return self.to("gpu")

    def new_zeros(self: Tensor, *shape: ShapeLike, **options: Unpack[CreationOptions]) -> Tensor:
        """`nk.zeros`, by default with this tensor's dtype and device."""
        return self.new_full(unpacked(shape), 0, **options)

    def new_ones(self: Tensor, *shape: ShapeLike, **options: Unpack[CreationOptions]) -> Tensor:
        """`nk.ones`, by default with this tensor's dtype and device."""
        return self.new_full(unpacked(shape), 1, **options)

    def new_full(
        self: Tensor, shape: ShapeLike, fill_value: TensorLike, **options: Unpack[CreationOptions]
    ) -> Tensor:
        """`nk.full`, by default with this tensor's dtype and device."""
        made = registry["full"](shape, fill_value, **{"dtype": self.dtype, "device": self.device, **options})
        return made if "dtype" in options else made._as_weak_as(self)

    def ravel(self: Tensor) -> Tensor:
        """The elements as a vector, row by row."""
        return self.flatten()

    def index_select(self: Tensor, dim: builtins.int, index: Tensor) -> Tensor:
        """The slices at the positions `index` along axis `dim`."""
        return self.take(index if getattr(index, "ndim", 1) else index[None], dim)

    def gather(self: Tensor, dim: builtins.int, index: Tensor) -> Tensor:
        """`take_along_axis` without broadcasting: the result has the shape of `index`."""
        return self[within(index.shape, self.shape, dim)].take_along_axis(index, dim)

    def where(self: Tensor, condition: TensorLike, other: TensorLike, *, out: Tensor | None = None) -> Tensor:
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

    def flip(self: Tensor, *axes: ShapeLike, dims: Axes = None, axis: Axes = None) -> Tensor:
        """A copy that is reversed along these axes, by default all. `nk.flip` gives a view."""
        named = [each for each in (unpacked(axes) if axes else None, dims, axis) if each is not None]
        return registry["flip"](self, *named).clone()

    def dot(self: Tensor, other: TensorLike, *, out: Tensor | None = None) -> Tensor:
        """`nk.dot`: the inner product of vectors, or the product of matrices."""
        return numpy_functions.dot(self, other, out=out)

    def convolve(self: Tensor, other: TensorLike, mode: str = "full") -> Tensor:
        """`nk.convolve`: the convolution of two vectors, as in numpy."""
        return numpy_functions.convolve(self, other, mode)

    def inverse(self: Tensor) -> NoReturn:
        """Refused, since it is the inverse matrix in PyTorch and 1 / x in expressions."""
        numpy_functions.inverse(self)

    @property
    def real(self: Tensor) -> Tensor:
        """A real tensor itself, or a read-only copy of the real parts."""
        return copied_views.read_only(registry["real"](self)) if is_complex(self.dtype) else self

    @property
    def imag(self: Tensor) -> Tensor:
        """A read-only copy of the imaginary parts."""
        return copied_views.read_only(registry["imag"](self))

    def __contains__(self: Tensor, value: TensorLike) -> builtins.bool:
        return builtins.bool((self == value).any())

    def type_as(self: Tensor, other: Tensor) -> Tensor:
        """This tensor with the dtype and device of `other`."""
        return self.to(other.device, other.dtype)._as_weak_as(other)

    def view(self: Tensor, *shape: ShapeLike) -> Tensor:
        """`reshape`, with a result that always holds the same values as this tensor.

        Where the strides allow no view, as after a convolution, it is a copy, and neither can be written.
        """
        viewed = self.reshape(unpacked(shape))
        if viewed is self or (viewed._storage or viewed) is self._storage:
            return viewed
        if self._storage and self._storage.is_borrowed:  # Another library could still write to it.
            return self.reshape(viewed.shape, copy=False)
        return copied_views.standing_in(viewed, self)

    def view_as(self: Tensor, other: Tensor) -> Tensor:
        """`view` with the shape of `other`."""
        return self.view(other.shape)

    def expand(self: Tensor, *shape: ShapeLike) -> Tensor:
        """`broadcast_to`, where -1 keeps the length of an axis."""
        lengths = unpacked(shape)
        own = (-1,) * (len(lengths) - self.ndim) + self.shape
        return self.broadcast_to([old if new == -1 else new for new, old in zip(lengths, own, strict=False)])

    def expand_as(self: Tensor, other: Tensor) -> Tensor:
        """A read-only view, broadcast to the shape of `other`."""
        return self.broadcast_to(other.shape)

    def t(self: Tensor) -> Tensor:
        """The transpose of a matrix. A vector or a number stays as it is."""
        if self.ndim > 2:
            raise ShapeError(f"t() takes at most two axes, not shape {self.shape}; use .mT or .transpose")
        return self.T

    def add_(self: Tensor, other: TensorLike, *, alpha: Operand | None = None) -> Tensor:
        """Add `alpha * other` to this tensor, in one pass."""
        return self.add(other, out=self) if alpha is None else registry["axpy"](alpha, other, self, out=self)

    def sub_(self: Tensor, other: TensorLike, *, alpha: Operand | None = None) -> Tensor:
        """Subtract `alpha * other` from this tensor, in one pass."""
        return self.subtract(other, out=self) if alpha is None else self.add_(other, alpha=-alpha)
