"""Data types. They are numpy's, and so is promotion within a kind."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from neureka_py.base.errors import DTypeError, NumberRangeError

DType: TypeAlias = np.dtype[Any]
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
_KNOWN: dict[Any, DType] = {
    str: object_,
    **{d: d for d in NUMERIC.values()},
}


def as_dtype(dtype: Any) -> DType:
    """Our dtype for a dtype, a name or a Python type. Strings are stored as objects."""
    if isinstance(dtype, type | np.dtype) and dtype in _KNOWN:
        return _KNOWN[dtype]
    if dtype is float or dtype is complex:
        return DEFAULTS[np.dtype(dtype).kind]
    try:
        found: DType = np.dtype(dtype)
    except (TypeError, ValueError, SyntaxError):
        raise DTypeError(f"{dtype!r} is not a dtype; choose from {', '.join(NUMERIC)}") from None
    if found.kind in "OUST":
        return object_
    if found.name not in NUMERIC:
        raise DTypeError(f"dtype {found} is not supported; choose from {', '.join(NUMERIC)}")
    return NUMERIC[found.name]


def is_inexact(dtype: DType) -> builtins.bool:
    """Whether it is a real or complex float."""
    return dtype.kind in "fc"


def promote(tensors: Iterable[DType], numbers: Iterable[DType] = ()) -> DType:
    """The common dtype. Integers never widen a float, and a number only brings its kind, if that is higher."""
    tensors = list(tensors)
    tensors = [each for each in tensors if _RANKS[each.kind] > 1] or tensors
    result = np.result_type(*tensors) if tensors else bool
    for number in numbers:
        if _RANKS[number.kind] > _RANKS[result.kind]:
            is_complex_of_float = number.kind == "c" and is_inexact(result)
            result = np.result_type(result, complex64) if is_complex_of_float else number
    return result


def floating(dtype: DType) -> DType:
    """`dtype` if it holds fractions, else the default float."""
    return dtype if dtype.kind in "fcO" else DEFAULTS["f"]


def above_half(dtype: DType) -> DType:
    """float32 for float16, which is too narrow for intermediate values; any other dtype as it is."""
    return float32 if dtype == float16 else dtype


def real_part(dtype: DType) -> DType:
    return np.finfo(dtype).dtype if dtype.kind == "c" else dtype


def accumulator(dtype: DType) -> DType:
    """The dtype of a sum or product: integers widen to 64 bits."""
    return {"b": int64, "i": int64, "u": uint64}.get(dtype.kind, dtype)


def convert_number(number: Any, dtype: DType) -> np.ndarray[Any, Any]:
    """A Python number as a 0-d array. Floats too large for `dtype` become infinite; integers are refused."""
    try:
        if dtype.kind in "fc" and abs(number) > 65504:
            with np.errstate(over="ignore"):
                return np.array(number, dtype)
        return np.array(number, dtype)
    except (OverflowError, ValueError):
        raise NumberRangeError(f"{number} does not fit {dtype}; use a wider dtype, with astype") from None
