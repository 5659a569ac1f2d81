"""Threads for blocks of work. numpy releases the GIL while it computes."""

from __future__ import annotations

import contextvars
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import numpy as np

from neureka_py.backend import CORES

T = TypeVar("T")

# Between numpy calls a thread holds the GIL, so more than eight threads would only wait for it.
THREADS = int(os.environ.get("NEUREKA_THREADS") or min(CORES, 8))

_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")
quietly = _QUIET.copy
"""`quietly().run(f, ...)` gives inf and NaN without warnings, as devices do, far cheaper than errstate."""


@cache
def _executor() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(THREADS - 1, 1), thread_name_prefix="neureka")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_executor.cache_clear)


def share(work: Callable[[Iterator[T]], object], items: Sequence[T], threads: int = THREADS) -> None:
    """Call `work` on several threads, with one iterator over `items` that they all draw from."""
    pending = iter(items)
    helpers = [_executor().submit(quietly().run, work, pending) for _ in range(min(threads, len(items)) - 1)]
    try:
        quietly().run(work, pending)
    finally:
        deque(pending, maxlen=0)  # After an interrupt, the helpers find nothing more to do.
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
