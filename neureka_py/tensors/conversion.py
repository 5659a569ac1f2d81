"""Python values and numpy arrays to tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from neureka_py import dtypes
from neureka_py.dispatch.mode import current_mode
from neureka_py.dtypes import DType
from neureka_py.errors import ArgumentError, DTypeError, NumberRangeError, ShapeError
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Device, HostArray
from neureka_py.tensors.spec import spec_of
from neureka_py.tensors.tensor import Tensor, wrap

# From one to the other, arrays are converted by astype, since numpy's result is undefined or drops a part.
_LOSSY_KINDS = {"fi", "fu", "ci", "cu", "cf"}


def tensor(
    data: Any, dtype: Any = None, device: discovery.DeviceLike = None, *, requires_grad: bool = False
) -> Tensor:
    """A new tensor with a copy of `data`. Python floats become float32, and arrays keep their dtype."""
    source = data.detach() if isinstance(data, Tensor) else data
    return asarray(source, dtype=dtype, device=device, copy=True, requires_grad=requires_grad)


def asarray(
    obj: Any,
    /,
    *,
    dtype: Any = None,
    device: discovery.DeviceLike = None,
    copy: bool | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """`obj` as a tensor. It shares memory with a tensor or an array where it can, unless `copy` is set."""
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    if isinstance(obj, list | tuple) and _holds_tensors(obj):
        parts = [asarray(each, dtype=dtype, device=device) for each in obj]
        obj, copy = current_mode().scope.operation("stack")(parts), copy or None
    if dtype is not None and isinstance(obj, np.ndarray) and obj.dtype.kind + dtype.kind in _LOSSY_KINDS:
        obj, device = asarray(obj, device="cpu"), discovery.device(device)
    if isinstance(obj, Tensor):
        result = obj.to(device, dtype)
        is_shared = result is obj
    else:
        array = _host_array(obj, dtype)
        may_share = not copy and array.base is not None
        result = _on_device(array, discovery.device(device), may_share)
        is_shared = result._storage is not None
    if copy is False and not is_shared:
        raise ArgumentError("asarray: this conversion needs a copy, and copy=False forbids one")
    # In a trace, every run must start from a tensor of its own, in case it is written.
    if (copy and is_shared) or (current_mode().trace is not None and not is_shared):
        result = result.clone()
    if requires_grad and not result.requires_grad:
        result = (result.detach() if result is obj else result).requires_grad_()
    return result


def adopt(array: HostArray, device: Device) -> Tensor:
    """A tensor of an array that nothing else holds, and which therefore need not be copied."""
    result = asarray(
        array, device=device, copy=None if array.flags.writeable and array.flags.c_contiguous else True
    )
    result._storage = None
    return result


def borrow(value: Any, device: Device | None) -> Tensor:
    """An operand that is neither a tensor nor a Python number, for the length of one call."""
    if value is None or callable(value) or isinstance(value, dict | set):
        raise ArgumentError(f"expected a tensor, an array or a number, not {type(value).__name__}")
    if isinstance(value, str) and device is not None and device.refusal(dtypes.object_):
        raise ArgumentError(f"expected a tensor, an array or a number, not the string {value!r}")
    return asarray(value, device=device)


def _host_array(data: Any, dtype: DType | None) -> HostArray:
    """`data` in `dtype`. The result has a `base` only if it shares memory with `data`."""
    is_typed = _is_typed(data)
    try:
        with np.errstate(over="ignore"):
            array = np.asarray(data, dtype)
            if array.dtype == object and not is_typed and dtype is None and _holds_only_numbers(array):
                raise OverflowError("an integer does not fit 64 bits")
            wanted = dtypes.as_dtype(array.dtype)
            if dtype is None and not is_typed and wanted.kind in "fc":
                wanted = dtypes.DEFAULTS[wanted.kind]
            converted = array.astype(wanted, copy=False)
    except OverflowError as error:
        raise NumberRangeError(f"{error}; choose a wider dtype") from None
    except ValueError as error:
        kind = ShapeError if "inhomogeneous" in str(error) else ArgumentError
        raise kind(f"cannot make a tensor of this data: {error}") from None
    return converted.view() if converted is data else converted


def _on_device(array: HostArray, device: Device, may_share: bool) -> Tensor:
    if refusal := device.refusal(array.dtype):
        raise DTypeError(refusal)
    if may_share and (shared := device.share(array)):
        result = wrap(*shared)
        result._shared_storage().is_borrowed = True
        return result
    return wrap(device.upload(array), spec_of(array.shape, dtypes.as_dtype(array.dtype), device))


def _first_leaf(data: Any) -> Any:
    while isinstance(data, list | tuple) and data:
        data = data[0]
    return data


def _holds_tensors(data: Any) -> bool:
    return isinstance(_first_leaf(data), Tensor) or Tensor in set(map(type, data))


def _is_typed(data: Any) -> bool:
    """Whether `data` brings a dtype of its own, as arrays and buffers do and Python numbers do not."""
    return type(_first_leaf(data)) not in (bool, int, float, complex, list, tuple, range)


def _holds_only_numbers(array: HostArray) -> bool:
    return array.size > 0 and all(type(item) in (bool, int, float) for item in array.flat)
