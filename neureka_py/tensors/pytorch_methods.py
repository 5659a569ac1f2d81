"""The Tensor methods that a script written for PyTorch expects, where the array API leaves the name free."""

# mypy: disable-error-code="misc"

from __future__ import annotations

import builtins
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import neureka_py as nk
from neureka_py import dtypes
from neureka_py.dispatch.mode import no_grad
from neureka_py.errors import ArgumentError, ShapeError
from neureka_py.tensors.shapes import as_axis, integers, replaced

if TYPE_CHECKING:
    from neureka_py.tensors.tensor import Tensor


def _conversion(dtype: dtypes.DType) -> Callable[[Any], Tensor]:
    return lambda self: self.astype(dtype, copy=False)


def _renamed(name: str) -> Callable[..., Tensor]:
    return lambda self, *args, **kwargs: nk.registry[name](self, *args, **kwargs)


def _lengths(given: tuple[Any, ...]) -> tuple[int, ...]:
    return integers(given[0] if len(given) == 1 else given)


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
        return nk.registry["full"](
            shape, fill_value, **{"dtype": self.dtype, "device": self.device, **options}
        )

    def ravel(self: Tensor) -> Tensor:
        return self.flatten()

    def index_select(self: Tensor, dim: builtins.int, index: Tensor) -> Tensor:
        return self.take(index, dim)

    def gather(self: Tensor, dim: builtins.int, index: Tensor) -> Tensor:
        """`take_along_axis` without broadcasting: the result has the shape of `index`."""
        axis = as_axis(dim, self.ndim)
        used = replaced(index.shape, axis, self.shape[axis])
        if index.ndim != self.ndim or any(map(operator.gt, used, self.shape)):
            raise ShapeError(
                f"gather: an index of shape {index.shape} does not fit within shape {self.shape}"
            )
        return self[tuple(map(slice, used))].take_along_axis(index, axis)

    def __contains__(self: Tensor, value: Any) -> builtins.bool:
        return builtins.bool((self == value).any())

    def type_as(self: Tensor, other: Tensor) -> Tensor:
        return self.to(other.device, other.dtype)

    def view(self: Tensor, *shape: Any) -> Tensor:
        """`reshape` that never copies."""
        return self.reshape(_lengths(shape), copy=False)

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
        return (
            self.add(other, out=self) if alpha is None else nk.registry["axpy"](alpha, other, self, out=self)
        )

    def sub_(self: Tensor, other: Any, *, alpha: Any = None) -> Tensor:
        """Subtract `alpha * other` from this tensor, in one pass."""
        return self.subtract(other, out=self) if alpha is None else self.add_(other, alpha=-alpha)

    @property
    def data(self: Tensor) -> Tensor:
        """The same memory, off the tape. Setting it overwrites the values."""
        return self.detach()

    @data.setter
    def data(self: Tensor, values: Tensor) -> None:
        if not isinstance(values, PyTorchMethods) or (values.shape, values.dtype) != (self.shape, self.dtype):
            raise ArgumentError(f"data must be set to a {self._spec} tensor; see also move_to and reset_like")
        with no_grad():
            self.assign(values)
