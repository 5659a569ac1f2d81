"""The machine's limit: the time that a case's work would take at the measured copy and matmul rates."""

from __future__ import annotations

import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np

from benchmarks.case import Call, Work
from benchmarks.peers import SETTINGS, finishing, on_torch
from benchmarks.timing import median_seconds

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Below the first, a copy from Python measures Python. Beyond the second, no cache helps.
_FEWEST_BYTES, _MOST_BYTES = 1 << 20, 1 << 29
_SIDE = 2048


def least_seconds(work: Work, dtype: type) -> float | None:
    """None for work too small to have a limit worth showing, and on a GPU that PyTorch cannot measure."""
    size_class = min(2 ** round(math.log2(work.bytes)), _MOST_BYTES)
    try:
        moving = work.bytes / bytes_per_second(size_class) if work.bytes >= _FEWEST_BYTES else 0
        multiplying = work.flops / flops_per_second(dtype) if work.flops else 0
    except ImportError:
        return None
    return max(moving, multiplying) or None


@cache
def bytes_per_second(size: int) -> float:
    """Read and written together, by a copy that spans `size` bytes that have been touched before."""
    if SETTINGS.on_gpu:
        source, destination = on_torch(np.ones((2, size // 2), np.uint8))
        return size / _best_seconds(partial(destination.copy_, source))
    shares, repeats = np.ones((CORES, 2, size // 2 // CORES), np.uint8), _MOST_BYTES // size

    def copy(share: np.ndarray) -> None:
        source, destination = share
        for _ in range(repeats):
            np.copyto(destination, source)

    with ThreadPoolExecutor(CORES) as threads:
        return size * repeats / _best_seconds(lambda: list(threads.map(copy, shares)))


@cache
def flops_per_second(dtype: type) -> float:
    square = np.ones((_SIDE, _SIDE), dtype)
    a, b = (on_torch(square), on_torch(square)) if SETTINGS.on_gpu else (square, square.copy())
    return 2 * _SIDE**3 / _best_seconds(lambda: a @ b)


def _best_seconds(function: Call) -> float:
    return min(median_seconds(finishing("torch", function), 0.03) for _ in range(4))
