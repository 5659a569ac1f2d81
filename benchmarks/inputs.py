"""The arrays that formulas read. An input's name says what it holds, for a formula of a given shape."""

from __future__ import annotations

import math
import zlib
from functools import lru_cache

import numpy as np

Shape = tuple[int, ...]

# Normal noise, of this shape.
_FLOATS = {
    **dict.fromkeys(("a", "b", "c", "w", "error"), lambda shape: shape),
    **dict.fromkeys(("row", "bias"), lambda shape: shape[-1:]),
    **dict.fromkeys(("v", "ordered"), lambda shape: (math.prod(shape),)),
    "column": lambda shape: (shape[0], 1),
}
# Whole numbers: the bound below which they lie, their shape and their dtype.
_INTEGERS = {
    "mask": lambda shape: (2, math.prod(shape), np.bool),
    "k": lambda shape: (shape[0], math.prod(shape), np.int32),
    "index": lambda shape: (math.prod(shape), math.prod(shape), np.int64),
    "rows": lambda shape: (shape[0], shape[0], np.int64),
    "columns": lambda shape: (shape[-1], shape, np.int64),
    "labels": lambda shape: (shape[-1], shape[0], np.int64),
}
NAMES = (*_FLOATS, *_INTEGERS)


@lru_cache(maxsize=12)
def array(name: str, shape: Shape, dtype: type = np.float32) -> np.ndarray:
    """Shared between cases, so each contender takes a copy."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    if name in _INTEGERS:
        return random.integers(0, *_INTEGERS[name](shape))
    noise = random.standard_normal(_FLOATS[name](shape), dtype)
    return np.sort(noise) if name == "ordered" else noise


def describe(shape: Shape) -> str:
    """Such as "16M", "1,000,003" or "64x4096"."""
    if len(shape) > 1:
        return "x".join(map(str, shape))
    return f"{shape[0] >> 20}M" if shape[0] % (1 << 20) == 0 else f"{shape[0]:,}"
