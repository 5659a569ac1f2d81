"""Copies: to another dtype, another order in memory, or another device."""

from __future__ import annotations

from typing import Any

from neureka_py import dtypes
from neureka_py.dispatch.algorithm import ANY_DEVICE, Algorithm, ExecutionCall
from neureka_py.dispatch.implementations import Elementwise, Layout, Prepared, View
from neureka_py.dispatch.operation import Result
from neureka_py.errors import ArgumentError, DTypeError
from neureka_py.operations.declare import composite, primitive
from neureka_py.runtime import discovery
from neureka_py.runtime.discovery import DeviceLike
from neureka_py.tensors.tensor import Tensor


@primitive(
    "cast(k, float32) * a", everywhere=Elementwise(None), reverse=lambda call, error, _: error, is_cheap=True
)
def cast(x: Tensor, /, dtype: Any, order: str = "K", device: DeviceLike = None) -> Result:
    """The primitive behind astype. `device` is where a Python number goes."""
    orders = {"K": None, "C": tuple(range(x.ndim)), "F": tuple(reversed(range(x.ndim)))}
    if order not in orders:
        raise ArgumentError(f"order is 'C' (rows), 'F' (columns) or 'K' (as it is), not {order!r}")
    dtype = dtypes.as_dtype(dtype)
    if x.dtype.kind == "c" and dtype.kind in "iuf":
        raise DTypeError(f"{dtype} would drop the imaginary part; take real(x) or abs(x) first")
    return Result(x.shape, dtype, order=orders[order], device=x.device)


def _through_the_host(call: ExecutionCall) -> Any:
    source, spec, target = call.device, call.inputs[0]._spec, call.output.device
    return lambda array: target.upload(source.download(array, spec))


@primitive(
    "transfer(a, 'cpu')",
    algorithms=[Algorithm("through the host", implementations={ANY_DEVICE: Prepared(_through_the_host)})],
    reverse=lambda call, error, _: error.transfer(call.device),
)
def transfer(x: Tensor, /, device: DeviceLike) -> Result:
    """A copy on `device`. The gradient returns to the device that x is on."""
    return Result(x.shape, x.dtype, device=discovery.device(device))


@composite("astype(k, float32) * a")
def astype(
    x: Tensor, dtype: Any, /, *, copy: bool = True, device: DeviceLike = None, order: str = "K"
) -> Tensor:
    """x in another dtype, and on `device` if one is given. Floats become integers by dropping the fraction."""
    dtype = dtypes.as_dtype(dtype)
    target = x.device if device is None else discovery.device(device)
    if x.is_number:
        return cast(x, dtype, device=target)
    if target is not x.device:
        # Converting on the side that holds both dtypes lets float64 reach a device without it.
        if target.refusal(x.dtype):
            x = cast(x, dtype)
        return astype(transfer(x, target), dtype, copy=False, order=order)
    return x if not copy and dtype == x.dtype and order == "K" else cast(x, dtype, order)


@composite("clone(a)", aliases=["copy", "idy", "identity", "ident", "self"], printed="idy", derivatives=["1"])
def clone(x: Tensor, /) -> Tensor:
    """A copy with memory of its own. Gradients pass through it."""
    return x if x.is_number else cast(x, x.dtype)


@composite("contiguous(a.T)")
def contiguous(x: Tensor, /) -> Tensor:
    """x if it lies row by row without gaps, else a copy that does."""
    return x if x.is_contiguous() else cast(x, x.dtype, "C")


@composite("layout(a, 'F')")
def layout(x: Tensor, /, order: str = "C") -> Tensor:
    """A copy that lies row by row ("C") or column by column ("F")."""
    return cast(x, x.dtype, order)


@primitive("detach(k)", everywhere=View(lambda source, shape, params: Layout(source.strides)))
def detach(x: Tensor, /) -> Result:
    """A view that gradients do not pass through."""
    return Result(x.shape, x.dtype)
