"""Peak memory: the most that a contender's arrays hold during a warm call, with its inputs and its state.

A scale takes a function that sets a contender up and warms it. It makes one more call, and returns the
contender's function, the result of that call, and the peak in bytes. Buffers inside a BLAS are seen by none.
"""

from __future__ import annotations

import gc
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

import neureka_py as nk
from benchmarks.case import Call, SetUp
from benchmarks.peers import peer, torch_device

Weighed = tuple[Call, Any, int | None]
Scale = Callable[[SetUp], Weighed]


def scale_for(contender: str) -> Scale:
    if contender.startswith("opencl"):
        return partial(_in_pool, nk.device(contender))
    return {"cpu": _in_numpy, "numpy": _in_numpy, "torch": _in_torch}.get(contender, unweighed)


def unweighed(warmed_up: SetUp) -> Weighed:
    function = warmed_up()
    return function, function(), None


def _in_numpy(warmed_up: SetUp) -> Weighed:
    """Our pool starts the call empty, so every block that the call needs is counted, until the call ends."""
    cpu = nk.device("cpu")
    cpu.release_memory()
    tracemalloc.start()
    try:
        function = warmed_up()
        gc.collect()
        cpu.release_memory()
        held = sum(
            t.size for t in tracemalloc.take_snapshot().traces if t.domain == np.lib.tracemalloc_domain
        )
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        result = function()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    return function, result, held + peak - before


def _in_pool(device: Any, warmed_up: SetUp) -> Weighed:
    before = device.pool.active_bytes
    function = warmed_up()
    gc.collect()
    device.pool.reset_peak()
    result = function()
    return function, result, device.pool.peak_bytes - before


def _in_torch(warmed_up: SetUp) -> Weighed:
    function, earlier = _with_torch_allocations(warmed_up)
    result, changes = _with_torch_allocations(function)
    return function, result, max(accumulate(changes, initial=sum(earlier)))


def _with_torch_allocations(function: Call) -> tuple[Any, list[int]]:
    """The function's result, and the bytes that it took and gave back, in order."""
    device = torch_device()
    with peer("torch").autograd.profiler.profile(profile_memory=True) as profile:
        result = function()
    events = sorted(profile.kineto_results.events(), key=lambda event: event.start_ns())
    return result, [
        event.nbytes()
        for event in events
        if event.name() == "[memory]" and event.device_type().name.lower() == device
    ]
