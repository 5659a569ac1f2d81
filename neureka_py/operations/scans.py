"""Running sums and products, and differences."""

from __future__ import annotations

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike, is_integer
from neureka_py.base.errors import ArgumentError, AxisError, DTypeError
from neureka_py.base.shapes import as_axis, integers, replaced
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.registry.operation import Operation, Result
from neureka_py.core.registry.promotion import as_device_tensor, common_dtype
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.comparison import where
from neureka_py.operations.creation import filled
from neureka_py.operations.declare import composite, primitive
from neureka_py.operations.joining import concat
from neureka_py.operations.views import along, flip, strided_slice


def _rule(x: Tensor, axis: int) -> Result:
    if axis != as_axis(axis, x.ndim):
        raise AxisError(f"the axis counts from the front here, so it cannot be {axis}")
    if x.dtype in (dtypes.bool, dtypes.float16):
        raise DTypeError(f"it does not accumulate in {x.dtype}; choose a wider dtype")
    return Result(x.shape, x.dtype)


def _summed_backwards(x: Tensor, axis: int) -> Tensor:
    return flip(running_sum(flip(x, axis), axis), axis)


def _sum_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    return _summed_backwards(error, call.params["axis"])


@primitive("running_sum(a, 1)", reverse=_sum_reverse)
def running_sum(x: Tensor, /, axis: int) -> Result:
    """The primitive behind cumulative_sum. `axis` counts from the front."""
    return _rule(x, axis)


def _product_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    x, axis = call.inputs[0], call.params["axis"]
    is_zero = x == 0
    gradient = _summed_backwards(error * call.output, axis) / where(is_zero, 1, x)
    # A zero cannot be divided out, so the products are taken again without it. The second zero of a line
    # matters only to second derivatives, and later ones not even to those.
    zeros_so_far = running_sum(is_zero.astype(dtypes.int32), axis)
    gradient = where(is_zero, 0, gradient)
    for number in (1, 2):
        is_this = is_zero & (zeros_so_far == number)
        others = running_product(where(is_this, 1, x), axis)
        gradient = where(is_this, _summed_backwards(error * others, axis), gradient)
    return gradient


@primitive("running_product(a, 1)", reverse=_product_reverse)
def running_product(x: Tensor, /, axis: int) -> Result:
    """The primitive behind cumulative_prod. `axis` counts from the front."""
    return _rule(x, axis)


def _cumulative(
    running: Operation, x: Tensor, axis: int | None, dtype: DTypeLike | None, initial: int | None
) -> Tensor:
    x = as_device_tensor(x)
    if axis is None and x.ndim > 1:
        raise AxisError(f"shape {x.shape} needs an axis; flatten it to run over all elements")
    x = x if x.ndim else x.flatten()
    axis = as_axis(axis or 0, x.ndim)
    dtype = dtypes.accumulator(x.dtype) if dtype is None else dtypes.as_dtype(dtype)
    wide = dtypes.above_half(dtype)
    result = running(x.astype(dtype, copy=False).astype(wide, copy=False), axis).astype(dtype, copy=False)
    if initial is None:
        return result
    return concat([filled(replaced(x.shape, axis, 1), initial, dtype), result], axis)


@composite("cumulative_sum(cube, axis=1, include_initial=True), cumulative_sum(k, 0)", aliases=["cumsum"])
def cumulative_sum(
    x: Tensor, /, axis: int | None = None, *, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Tensor:
    """Running sums along `axis`, which stay accurate at any length. Integers are summed in 64 bits."""
    return _cumulative(running_sum, x, axis, dtype, 0 if include_initial else None)


@composite("cumulative_prod(a * mask, axis=1), cumulative_prod(z, 0)", aliases=["cumprod"])
def cumulative_prod(
    x: Tensor, /, axis: int | None = None, *, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Tensor:
    """Running products along `axis`. Integers are multiplied in 64 bits."""
    return _cumulative(running_product, x, axis, dtype, 1 if include_initial else None)


@composite("diff(a, n=2, prepend=0, append=b)")
def diff(
    x: Tensor, /, n: int = 1, axis: int = -1, prepend: Tensor | None = None, append: Tensor | None = None
) -> Tensor:
    """Each element minus the one before it along `axis`, taken n times. For bools, whether they differ."""
    axis, (n,) = as_axis(axis, x.ndim), integers((n,))
    if n < 0:
        raise ArgumentError(f"n cannot be negative, and is {n}")
    parts = [each for each in (prepend, x, append) if each is not None]
    if len(parts) == 1 and not n:
        return x.clone()
    if len(parts) > 1:
        border, dtype = replaced(x.shape, axis, 1), common_dtype(*parts)
        if is_integer(dtype) and dtype.itemsize < 8 and any(each.is_number for each in parts):
            dtype = dtypes.int64  # As in numpy, where the steps between pixels then do not wrap around.
        x = concat([each if each.ndim else filled(border, each, dtype) for each in parts], axis)
    for _ in range(min(n, x.shape[axis])):
        after, before = (strided_slice(x, along(axis, part)) for part in (slice(1, None), slice(-1)))
        x = after != before if x.dtype == dtypes.bool else after - before
    return x
