"""The array API standard's names that are not operations: constants, dtype queries and inspection."""

from __future__ import annotations

from math import e, inf, nan, pi
from typing import Any, NamedTuple

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType, DTypeLike, Number, float_info, kind_of
from neureka_py.base.errors import ArgumentError, DTypeError
from neureka_py.base.spec import NUMBER_SPECS
from neureka_py.core.engine.conversion import asarray
from neureka_py.core.methods.interchange import API_VERSIONS, DLPACK_CPU
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Device, HostArray
from neureka_py.runtime.discovery import DeviceLike

__all__ = [
    "__array_api_version__",
    "__array_namespace_info__",
    "can_cast",
    "e",
    "finfo",
    "from_dlpack",
    "iinfo",
    "inf",
    "isdtype",
    "nan",
    "newaxis",
    "pi",
    "result_type",
]

__array_api_version__ = API_VERSIONS[-1]
newaxis = None

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}
DTypeKind = DType | str | tuple[DType | str, ...]


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    @property
    def tiny(self) -> float:
        return self.smallest_normal


class IntegerInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def finfo(type: DTypeLike | Tensor | HostArray, /) -> FloatInfo:
    """The limits of a floating dtype or tensor. For a complex one, those of its parts."""
    info = float_info(_dtype_of_kind("finfo", type, "fc"))
    return FloatInfo(
        info.bits, float(info.eps), float(info.max), float(info.min), float(info.smallest_normal), info.dtype
    )


def iinfo(type: DTypeLike | Tensor | HostArray, /) -> IntegerInfo:
    """The limits of an integer dtype or tensor."""
    dtype = _dtype_of_kind("iinfo", type, "iu")
    info = np.iinfo(dtype)
    return IntegerInfo(info.bits, info.max, info.min, dtype)


def can_cast(from_: DTypeLike | Tensor | HostArray, to: DTypeLike, /) -> bool:
    """Whether promotion can turn the first dtype, or a tensor's, into the second."""
    return np.can_cast(_dtype_of(from_), dtypes.as_dtype(to))


def result_type(*arrays_and_dtypes: DTypeLike | Tensor | HostArray | Number) -> DType:
    """The dtype that these tensors, dtypes and Python numbers promote to."""
    numbers = [NUMBER_SPECS[type(each)].dtype for each in arrays_and_dtypes if type(each) in NUMBER_SPECS]
    given = [each for each in arrays_and_dtypes if type(each) not in NUMBER_SPECS]
    if not given:
        raise ArgumentError("result_type needs at least one tensor or dtype")
    weak = [_dtype_of(each) for each in given if getattr(each, "is_weak", False)]
    return dtypes.promote([_dtype_of(x) for x in given if not getattr(x, "is_weak", False)], weak + numbers)


def isdtype(dtype: DTypeLike, kind: DTypeKind) -> bool:
    """Whether `dtype` is this dtype, is of a kind such as "integral", or is any of a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return dtypes.as_dtype(dtype) == dtypes.as_dtype(kind)
    if kind not in _KINDS:
        raise ArgumentError(f"{kind!r} is no kind of dtype; choose from {', '.join(map(repr, _KINDS))}")
    return kind_of(dtypes.as_dtype(dtype)) in _KINDS[kind]


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Tensor:
    """Another library's array as a tensor, on `cpu` unless `device` is given. Host memory is shared."""
    if isinstance(x, Tensor):
        return asarray(x, device=device, copy=copy)
    if not hasattr(x, "__dlpack__"):
        raise ArgumentError(f"from_dlpack: {type(x).__name__} does not speak DLPack; use asarray")
    is_on_host = x.__dlpack_device__()[0] == DLPACK_CPU[0]
    array = np.from_dlpack(x) if is_on_host else np.from_dlpack(x, device="cpu", copy=copy)
    return asarray(array, device=device or "cpu", copy=copy)


class __array_namespace_info__:
    """What this namespace can do, and its devices and dtypes."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> Device:
        return discovery.device()

    def devices(self) -> list[Device]:
        return [each for each in discovery.devices() if each.fault() is None]

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        return {
            "real floating": dtypes.DEFAULTS["f"],
            "complex floating": dtypes.DEFAULTS["c"],
            "integral": dtypes.DEFAULTS["i"],
            "indexing": dtypes.int64,
        }

    def dtypes(self, *, device: DeviceLike = None, kind: DTypeKind | None = None) -> dict[str, DType]:
        """The standard's dtypes that `device` holds. float16 works too, but is not the standard's."""
        refusal = discovery.device(device).refusal
        return {
            name: dtype
            for name, dtype in dtypes.NUMERIC.items()
            if name != "float16" and not refusal(dtype) and (kind is None or isdtype(dtype, kind))
        }


def _dtype_of(value: object) -> DType:
    return dtypes.as_dtype(value.dtype if isinstance(value, Tensor | np.ndarray) else value)


def _dtype_of_kind(function: str, value: object, kinds: str) -> DType:
    dtype = _dtype_of(value)
    if kind_of(dtype) not in kinds:
        raise DTypeError(f"{function} does not describe {dtype}; finfo is for floats, and iinfo for integers")
    return dtype
