"""`neureka tune`: finding the fastest tile for each class of matrix product on one device."""

from __future__ import annotations

import itertools
import json
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import neureka_py as nk
from neureka_opencl.algorithms import gemm, tiles
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import disk_cache, spec_of, wrap

SIDES = (32, 250, 1500)
"""One length from each of the classes of `Problem.shape_class`."""
DEPTH = 1000
_MARGIN = 0.97  # A tile replaces the default only if it is faster by more than noise.
_SECONDS = 0.05


def stored(device: DeviceRuntime) -> dict[str, str]:
    """The winning tile's name for each class of problems."""
    try:
        winners = json.loads(disk_cache.read("tuning", _key(device)) or b"{}")
    except (ValueError, RecursionError):
        return {}
    return winners if isinstance(winners, dict) else {}


def tune(device: DeviceRuntime) -> Iterator[str]:
    """Measure and check every candidate, store the winners, and yield a line of progress for each class."""
    candidates = [tile for tile in tiles.CANDIDATES if tiles.refusal(tile, device, nk.float32) is None]
    random, winners = np.random.default_rng(0), {}
    shapes = list(itertools.product(SIDES, repeat=2))
    for number, (m, n) in enumerate(shapes, 1):
        # Small integers have an exact product, so any difference is an error.
        a, b = (random.integers(-3, 4, shape).astype(np.float32) for shape in ((m, DEPTH), (DEPTH, n)))
        problem = gemm.Problem(spec_of(a.shape, a.dtype, device), spec_of(b.shape, b.dtype, device), 0, 1)
        operands, seconds, wrong = (device.upload(a), device.upload(b)), {}, []
        for tile in candidates:
            try:
                run = gemm.prepare(device, problem, tile)
                is_right = np.array_equal(
                    wrap(run(*operands), spec_of((m, n), a.dtype, device)).numpy(), a @ b
                )
            except nk.DeviceError:
                is_right = False
            if is_right:
                seconds[tile] = _time(device, partial(run, *operands))
            else:
                wrong.append(str(tile))
        if not seconds:
            raise nk.DeviceError(
                f"no tile gives the right {m} by {n} product on {device}; run `neureka check`"
            )
        default = tiles.default_for(device, nk.float32, 1, m, n)
        best = min(seconds, key=lambda tile: seconds[tile] * (_MARGIN if tile == default else 1))
        winners[problem.shape_class] = str(best)
        rate = 2e-9 * m * n * DEPTH / seconds[best]
        yield f"[{number}/{len(shapes)}] {problem.shape_class}: {best}, {rate:.0f} GFLOP/s" + "".join(
            f"\n  WRONG: {each}" for each in wrong
        )
    device.tuned = winners
    nk.empty_cache()
    is_stored = disk_cache.write("tuning", _key(device), json.dumps(winners).encode())
    yield (
        f"Stored in {disk_cache.folder()}"
        if is_stored
        else f"Not stored: {disk_cache.folder()} cannot be written"
    )


def _key(device: DeviceRuntime) -> str:
    return f"{device.identity}, {'gpu' if device.has_gpu_schedule else 'cpu'} schedule"


def _time(device: DeviceRuntime, launch: Callable[[], object]) -> float:
    """The best of several batches, each long enough to hide the cost of waiting."""
    best, count, end = np.inf, 1, time.perf_counter() + _SECONDS
    while count < 4 or time.perf_counter() < end:
        start = time.perf_counter()
        for _ in range(count):
            launch()
        device.synchronize()
        best, count = min(best, (time.perf_counter() - start) / count), count * 2
    return best
