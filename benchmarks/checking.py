"""Comparing a result with the truth."""

from __future__ import annotations

from typing import Any

import numpy as np

import neureka_py as nk
from benchmarks.case import Case

_BLOCK = 1 << 16  # Temporaries of this many elements stay in the cache.


def as_arrays(result: Any) -> list[np.ndarray]:
    """The parts of any contender's result, on the host."""
    result = result() if callable(result) else result
    parts = result if isinstance(result, tuple | list) else [result]
    parts = [part.detach().cpu().numpy() if hasattr(part, "detach") else part for part in parts]
    return [np.asarray(part.get() if hasattr(part, "get") else part) for part in parts]


def widened(array: np.ndarray) -> np.ndarray:
    """A copy for computing the truth."""
    return array.astype(np.float64 if array.dtype.kind == "f" else array.dtype)


def widened_tensor(array: np.ndarray) -> nk.Tensor:
    return nk.tensor(widened(array), device="cpu")


def fault(case: Case, found: list[np.ndarray], expected: list[np.ndarray]) -> str | None:
    """What is wrong with a result, if anything."""
    if len(found) != len(expected):
        return f"gives {len(found)} results, not {len(expected)}"
    for number, (value, truth) in enumerate(zip(found, expected, strict=True)):
        if value.shape != truth.shape:
            return f"result {number} has shape {value.shape}, not {truth.shape}"
        if truth.dtype.kind != "f":
            if not np.array_equal(value, truth):
                return f"result {number} has other values"
        elif value.dtype != case.dtype:
            return f"result {number} is {value.dtype}, not {np.dtype(case.dtype)}"
        elif not (error := _relative_error(case.summary(value), case.summary(truth))) <= case.tolerance:
            return f"result {number} is off by {error:.1e} of its largest value"
    return None


def _relative_error(value: np.ndarray, truth: np.ndarray) -> float:
    value, truth = value.ravel(), truth.ravel()
    blocks = [slice(start, start + _BLOCK) for start in range(0, truth.size, _BLOCK)]
    extremes = [(np.abs(value[block] - truth[block]).max(), np.abs(truth[block]).max()) for block in blocks]
    error, largest = np.max(extremes, axis=0)
    return float(error / largest)
