"""Data types, and every question about one. They are numpy's, and so is promotion within a kind."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from neureka_py.base.errors import DTypeError, NumberRangeError

DType: TypeAlias = np.dtype
DTypeLike: TypeAlias = DType | type | str
Number: TypeAlias = builtins.bool | int | float | complex

bool: DType = np.dtype("bool")
int8: DType = np.dtype("int8")
int16: DType = np.dtype("int16")
int32: DType = np.dtype("int32")
int64: DType = np.dtype("int64")
uint8: DType = np.dtype("uint8")
uint16: DType = np.dtype("uint16")
uint32: DType = np.dtype("uint32")
uint64: DType = np.dtype("uint64")
float16: DType = np.dtype("float16")
float32: DType = np.dtype("float32")
float64: DType = np.dtype("float64")
complex64: DType = np.dtype("complex64")
complex128: DType = np.dtype("complex128")
object_: DType = np.dtype("object")

NUMERIC = {
    dtype.name: dtype
    for dtype in (
        *(bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64),
        *(float16, float32, float64, complex64, complex128),
    )
}
DEFAULTS = {"b": bool, "i": int64, "f": float32, "c": complex64}
"""What Python values of each kind become. `set_default_dtype` changes the last two."""
_RANKS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3, "O": 4}
_KNOWN: dict[object, DType] = {
    str: object_,
    **{d: d for d in NUMERIC.values()},
}


def as_dtype(dtype: object) -> DType:
    """Our dtype for a dtype, a name or a Python type. Strings are stored as objects."""
    if isinstance(dtype, type | np.dtype) and dtype in _KNOWN:
        return _KNOWN[dtype]
    if dtype is float or dtype is complex:
        return DEFAULTS[np.dtype(dtype).kind]
    try:
        found: DType = np.dtype(dtype)  # type: ignore[call-overload]
    except (TypeError, ValueError, SyntaxError):
        raise DTypeError(f"{dtype!r} is not a dtype; choose from {', '.join(NUMERIC)}") from None
    if found.kind in "OUST":
        return object_
    if found.name not in NUMERIC:
        raise DTypeError(f"dtype {found} is not supported; choose from {', '.join(NUMERIC)}")
    return NUMERIC[found.name]


def kind_of(dtype: DType) -> str:
    """numpy's letter for its kind. Ask this and not `dtype.kind`, which is "V" for a float that numpy itself lacks."""
    return "f" if dtype.kind == "V" and dtype.name == "bfloat16" else dtype.kind


def is_bool(dtype: DType) -> builtins.bool:
    return dtype.kind == "b"


def is_signed(dtype: DType) -> builtins.bool:
    return dtype.kind == "i"


def is_unsigned(dtype: DType) -> builtins.bool:
    return dtype.kind == "u"


def is_integer(dtype: DType) -> builtins.bool:
    return dtype.kind in "iu"


def is_exact(dtype: DType) -> builtins.bool:
    """Whether it is bool or an integer."""
    return dtype.kind in "biu"


def is_float(dtype: DType) -> builtins.bool:
    """Whether it is a real float."""
    return kind_of(dtype) == "f"


def is_complex(dtype: DType) -> builtins.bool:
    return dtype.kind == "c"


def is_inexact(dtype: DType) -> builtins.bool:
    """Whether it is a real or complex float."""
    return kind_of(dtype) in "fc"


def float_info(dtype: DType) -> np.finfo[np.floating]:
    """The limits of a float, or of a complex one's parts."""
    return np.finfo(dtype)


def can_write(source: DType, target: DType) -> builtins.bool:
    """Whether values may be written to `target` without being asked: they may be rounded, but keep their kind."""
    return (is_float(target) and _RANKS[kind_of(source)] <= _RANKS["f"]) or np.can_cast(
        source, target, "same_kind"
    )


def promote(tensors: Iterable[DType], numbers: Iterable[DType] = ()) -> DType:
    """The common dtype. Integers never widen a float, and a number only brings its kind, if that is higher."""
    tensors = list(tensors)
    tensors = [each for each in tensors if not is_exact(each)] or tensors
    result = np.result_type(*tensors) if tensors else bool
    for number in numbers:
        if _RANKS[number.kind] > _RANKS[kind_of(result)]:
            result = np.result_type(result, complex64) if is_complex(number) and is_float(result) else number
    return result


def above_half(dtype: DType) -> DType:
    """float32 for a 16-bit float, which is too narrow for intermediate values; any other dtype as it is."""
    return float32 if dtype.itemsize == 2 and is_float(dtype) else dtype


def real_part(dtype: DType) -> DType:
    return np.finfo(dtype).dtype if dtype.kind == "c" else dtype


def accumulator(dtype: DType) -> DType:
    """The dtype of a sum or product: integers widen to 64 bits."""
    return {"b": int64, "i": int64, "u": uint64}.get(dtype.kind, dtype)


def convert_number(number: Number, dtype: DType) -> np.ndarray:
    """A Python number as a 0-d array. Floats too large for `dtype` become infinite; integers are refused."""
    try:
        if is_inexact(dtype) and abs(number) > 65504:
            with np.errstate(over="ignore"):
                return np.array(number, dtype)
        return np.array(number, dtype)
    except (OverflowError, ValueError):
        raise NumberRangeError(f"{number} does not fit {dtype}; use a wider dtype, with astype") from None
