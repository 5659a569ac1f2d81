"""Timing functions in turns, so that the machine's noise falls on all alike."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterable

from benchmarks.case import Call

_ROUNDS = 3
_SHORTEST_BATCH = 5e-4  # Beside this many seconds, reading the clock costs nothing.
_FEWEST_BATCHES = 3  # So that one pause, such as for a kernel's build, is not the median.
_NAP, _MOST_NAPS = 0.01, 30


def in_turns(
    functions: dict[str, Call], seconds: float, finalists: Callable[[dict[str, float]], Iterable[str]]
) -> dict[str, float]:
    """Each function's median time. `finalists` picks, from the first round, those that get further rounds."""
    first = {name: median_seconds(function, seconds / _ROUNDS) for name, function in functions.items()}
    rounds = {name: [first[name]] for name in finalists(first)}
    for _ in range(_ROUNDS - 1):
        for name, times in rounds.items():
            times.append(median_seconds(functions[name], seconds / _ROUNDS))
    return first | {name: statistics.median(times) for name, times in rounds.items()}


def median_seconds(function: Call, budget: float) -> float:
    _wait_for_idle_threads()
    times, batch, end = [], 1, time.perf_counter() + budget
    while True:
        start = time.perf_counter()
        for _ in range(batch):
            function()
        stop = time.perf_counter()
        times.append((stop - start) / batch)
        if stop > end and len(times) >= _FEWEST_BATCHES:
            return statistics.median_low(times)
        if stop - start < _SHORTEST_BATCH:
            batch *= 2


def _wait_for_idle_threads() -> None:
    """The workers of BLAS and OpenMP spin for a while after their work, at the next contender's expense."""
    for _ in range(_MOST_NAPS):
        used = time.process_time()
        time.sleep(_NAP)
        if time.process_time() - used < _NAP / 5:
            return
