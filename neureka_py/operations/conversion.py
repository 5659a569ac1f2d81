"""Copies: to another dtype, another order in memory, or another device."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType, DTypeLike, is_complex, is_float, is_integer, kind_of
from neureka_py.base.errors import ArgumentError, DTypeError, NumberRangeError
from neureka_py.core.registry.algorithm import ANY_DEVICE, Algorithm, ExecutionCall
from neureka_py.core.registry.implementations import Prepared
from neureka_py.core.registry.operation import Result
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.forms import Elementwise, Layout, View
from neureka_py.ir.kernel import Array
from neureka_py.operations.declare import composite, error_unchanged, primitive
from neureka_py.runtime import discovery
from neureka_py.runtime.device import HostArray
from neureka_py.runtime.discovery import DeviceLike


def _saturating(x: HostArray, out: HostArray) -> None:
    limits = np.iinfo(out.dtype)
    np.copyto(out, x, casting="unsafe")
    if not limits.min <= float(x.min()) <= float(x.max()) < limits.max:
        wide = x.astype(np.float64)
        for outside, value in (
            (wide <= limits.min, limits.min),
            (wide >= limits.max, limits.max),
            (x != x, 0),
        ):
            np.copyto(out, value, where=outside)


def _drops_fractions(x: Tensor, dtype: DType) -> bool:
    return is_float(x.dtype) and is_integer(dtype) and not x.is_number


def _parsing(x: HostArray, out: HostArray) -> None:
    try:
        out[...] = x
    except OverflowError as error:
        raise NumberRangeError(f"astype: {error}; choose a wider dtype") from None
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"astype: an element is no {out.dtype}: {error}") from None


def _is_from_objects(call: ExecutionCall) -> float | str:
    """It takes conversions from Python objects, such as strings, to numbers."""
    applies = call.inputs[0].dtype.hasobject and not call.output.dtype.hasobject
    return 0.6 if applies else "it is for objects to numbers"


def _is_floats_to_integers(call: ExecutionCall) -> float | str:
    """It takes conversions from floats to integers."""
    return 0.6 if _drops_fractions(call.inputs[0], call.output.dtype) else "it is for floats to integers"


_FROM_OBJECTS = Algorithm(
    "from objects",
    suitability=_is_from_objects,
    implementations={"cpu": Elementwise(_parsing)},
)
# C leaves NaN and floats out of range undefined, and processors differ.
_TO_INTEGERS = Algorithm(
    "saturating",
    suitability=_is_floats_to_integers,
    implementations={
        "cpu": Elementwise(_saturating),
        "opencl": Elementwise({"f": "convert_{RESULT}_sat(isnan({0}) ? ({T})0 : {0})"}),
    },
)


@primitive(
    "cast(k, float32) * a, cast(3 * a, int8)",
    everywhere=Elementwise(None),
    algorithms=[_TO_INTEGERS, _FROM_OBJECTS],
    reverse=error_unchanged,
    is_cheap=True,
)
def cast(x: Tensor, /, dtype: DTypeLike, order: str = "K", device: DeviceLike = None) -> Result:
    """The primitive behind astype. `device` is where a Python number goes."""
    orders = {"K": None, "C": tuple(range(x.ndim)), "F": tuple(reversed(range(x.ndim)))}
    if order not in orders:
        raise ArgumentError(f"order is 'C' (rows), 'F' (columns) or 'K' (as it is), not {order!r}")
    dtype = dtypes.as_dtype(dtype)
    if is_complex(x.dtype) and kind_of(dtype) in "iuf":
        raise DTypeError(f"{dtype} would drop the imaginary part; take real(x) or abs(x) first")
    is_checked = _drops_fractions(x, dtype) or x.dtype.hasobject
    return Result(x.shape, dtype, (x.dtype if is_checked else dtype,), order=orders[order], device=x.device)


def _through_the_host(call: ExecutionCall) -> Callable[[Array], Array]:
    source, spec, target = call.device, call.inputs[0]._spec, call.output.device
    return lambda array: target.upload(source.download(array, spec))


def _transfer_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    return error.transfer(call.device)


@primitive(
    "transfer(a, 'cpu')",
    algorithms=[Algorithm("through the host", implementations={ANY_DEVICE: Prepared(_through_the_host)})],
    reverse=_transfer_reverse,
)
def transfer(x: Tensor, /, device: DeviceLike) -> Result:
    """A copy on `device`. The gradient returns to the device that x is on."""
    return Result(x.shape, x.dtype, device=discovery.device(device))


@composite("astype(k, float32) * a")
def astype(
    x: Tensor, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None, order: str = "K"
) -> Tensor:
    """x in another dtype, and on `device` if one is given.

    Floats become integers by dropping the fraction. Those out of range give the nearest integer, and NaN gives 0.
    """
    dtype = dtypes.as_dtype(dtype)
    target = x.device if device is None else discovery.device(device)
    if x.is_number:
        return cast(x, dtype, device=target)
    if target is not x.device:
        # Converting on the side that holds both dtypes lets float64 reach a device without it.
        if target.refusal(x.dtype):
            x = cast(x, dtype)
        return astype(transfer(x, target), dtype, copy=False, order=order)
    is_as_wanted = dtype == x.dtype and order == "K" and not x.is_weak
    return x if is_as_wanted and not copy else cast(x, dtype, order)


@composite("clone(a)", aliases=["copy", "idy", "identity", "ident", "self"], printed="idy", derivatives=["1"])
def clone(x: Tensor, /) -> Tensor:
    """A copy with memory of its own. Gradients pass through it."""
    return x if x.is_number else cast(x, x.dtype)


@composite("contiguous(a.T)")
def contiguous(x: Tensor, /) -> Tensor:
    """x if it is stored in row-major order without gaps, else a copy that is."""
    return x if x.is_contiguous() else cast(x, x.dtype, "C")


@composite("layout(a, 'F')")
def layout(x: Tensor, /, order: str = "C") -> Tensor:
    """A copy in row-major ("C") or column-major ("F") order."""
    return cast(x, x.dtype, order)


@primitive("detach(k)", everywhere=View(lambda source, shape, params: Layout(source.strides)))
def detach(x: Tensor, /) -> Result:
    """A view that gradients do not pass through."""
    return Result(x.shape, x.dtype)
