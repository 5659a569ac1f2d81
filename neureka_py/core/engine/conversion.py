"""Python values and numpy arrays to tensors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from neureka_py.base import dtypes, trees
from neureka_py.base.dtypes import DType, DTypeLike, is_float, is_inexact, kind_of
from neureka_py.base.errors import ArgumentError, DTypeError, NumberRangeError, ShapeError
from neureka_py.base.shapes import MAX_AXES
from neureka_py.base.size import Size
from neureka_py.base.spec import spec_of
from neureka_py.core.registry import promotion
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.scope import ROOT_SCOPE
from neureka_py.core.tensors.tensor import Tensor, wrap
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Device, HostArray

# From one to the other, arrays are converted by astype, since numpy's result is undefined or drops a part.
_LOSSY_KINDS = {"fi", "fu", "ci", "cu", "cf"}
# Unlike arrays and buffers, these bring no dtype of their own.
_UNTYPED = frozenset({bool, int, Size, float, complex, range})
_PLAIN = _UNTYPED | {np.ndarray}


def tensor(
    data: object,
    dtype: DTypeLike | None = None,
    device: discovery.DeviceLike = None,
    *,
    requires_grad: bool = False,
) -> Tensor:
    """A new tensor with a copy of `data`. Python floats take the default dtype, and arrays keep their dtype."""
    if isinstance(data, Tensor):
        data._refuse_cut("nk.tensor")
        data = data.detach()
    return asarray(data, dtype=dtype, device=device, copy=True, requires_grad=requires_grad)


def asarray(
    obj: object,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: discovery.DeviceLike = None,
    copy: bool | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """`obj` as a tensor. It shares memory with a tensor or an array where it can, unless `copy` is set."""
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    kinds = _kinds_in(obj)
    if not kinds <= _PLAIN:
        if isinstance(obj, list | tuple) and any(issubclass(kind, Tensor) for kind in kinds):
            obj, copy = _stacked(obj, dtype, device), copy or None
        elif any(hasattr(kind, "filled") and issubclass(kind, np.ndarray) for kind in kinds):
            _refuse_hidden_values(obj)
    if (
        dtype is not None
        and isinstance(obj, np.ndarray)
        and kind_of(obj.dtype) + kind_of(dtype) in _LOSSY_KINDS
    ):
        obj, device = asarray(obj, device="cpu"), discovery.device(device)
    if isinstance(obj, Tensor):
        result = obj.to(device, dtype)
        is_shared = result is obj
    else:
        array = _host_array(obj, dtype, is_typed=not kinds <= _UNTYPED)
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


def borrow(value: object, device: Device | None) -> Tensor:
    """An operand that is neither a tensor nor a Python number, for the length of one call."""
    if value is None or callable(value) or isinstance(value, dict | set):
        raise ArgumentError(f"expected a tensor, an array or a number, not {type(value).__name__}")
    if isinstance(value, str) and device is not None and device.refusal(dtypes.object_):
        raise ArgumentError(f"expected a tensor, an array or a number, not the string {value!r}")
    return operand(value, device)


def operand(value: object, device: discovery.DeviceLike, copy: bool | None = None) -> Tensor:
    """`value` as a tensor to compute with. Python floats, alone or in lists, become weak and lose no digits."""
    if isinstance(value, Tensor):
        return value
    kinds = _kinds_in(value)
    if not kinds <= _UNTYPED or kinds.isdisjoint((float, complex)):
        return asarray(value, device=device, copy=copy)
    dtype = promotion.widest(dtypes.complex64 if complex in kinds else dtypes.float32, device)
    return asarray(value, dtype=dtype, device=device)._weakened()


def set_default_dtype(dtype: DTypeLike) -> None:
    """Choose the float that Python numbers, `zeros`, `randn` and new layers get, for the whole process."""
    chosen = dtypes.as_dtype(dtype)
    if not is_float(chosen):
        raise DTypeError(f"the default dtype is a real float, not {chosen}")
    dtypes.DEFAULTS.update(f=chosen, c=dtypes.promote([chosen, dtypes.complex64]))
    ROOT_SCOPE.cache_clear()


def get_default_dtype() -> DType:
    """float32, unless `set_default_dtype` has chosen another."""
    return dtypes.DEFAULTS["f"]


def _stacked(items: Sequence[object], dtype: DType | None, device: discovery.DeviceLike) -> Tensor:
    """Nested lists with tensors among their items, as one tensor that gradients pass through."""
    if device is None:
        device = next(each.device for each in trees.flatten(items)[0] if isinstance(each, Tensor))
    convert = (
        partial(operand, device=device) if dtype is None else partial(asarray, dtype=dtype, device=device)
    )
    return current_mode().scope.operation("stack")([convert(each).to(device) for each in items])


def _refuse_hidden_values(data: object) -> None:
    if any(map(np.ma.is_masked, trees.flatten(data)[0])):
        raise ArgumentError(
            "a tensor has no mask, so the hidden values of this masked array would count; "
            "pass its .filled(value) or .compressed()"
        )


def _host_array(data: object, dtype: DType | None, is_typed: bool) -> HostArray:
    """`data` in `dtype`. The result has a `base` only if it shares memory with `data`."""
    try:
        with np.errstate(over="ignore"):
            array = np.asarray(data, dtype)
            if array.dtype == object and not is_typed and dtype is None and _holds_only_numbers(array):
                raise OverflowError("an integer does not fit 64 bits")
            wanted = dtypes.as_dtype(array.dtype)
            if dtype is None and not is_typed and is_inexact(wanted):
                wanted = dtypes.DEFAULTS[kind_of(wanted)]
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


def _kinds_in(data: object) -> set[type]:
    """The types of the items of nested lists and tuples, or else that of `data`."""
    if not isinstance(data, list | tuple):
        return {type(data)}
    found: set[type] = set()
    level: Sequence[Any] = data
    for _ in range(MAX_AXES):  # A list may hold itself.
        kinds = set(map(type, level))
        if kinds <= _PLAIN:
            return found | kinds
        nested = {kind for kind in kinds if issubclass(kind, list | tuple)}
        found |= kinds - nested
        if not nested:
            break
        rows = level if kinds == nested else [each for each in level if type(each) in nested]
        level = [*chain.from_iterable({id(row): row for row in rows}.values())]
    return found


def _holds_only_numbers(array: HostArray) -> bool:
    return array.size > 0 and all(type(item) in (bool, int, float) for item in array.flat)
