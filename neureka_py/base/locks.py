"""Locks that neither Ctrl-C nor a fork leaves held."""

from __future__ import annotations

import os
import sys
from _thread import RLock
from weakref import WeakSet

_locks: WeakSet[SafeLock] = WeakSet()


class SafeLock(RLock):  # type: ignore[misc]
    """A reentrant lock that a forked child can take, even if a thread that it does not inherit held it."""

    def __init__(self) -> None:
        _locks.add(self)

    if sys.version_info >= (3, 14):

        def __enter__(self) -> None:  # type: ignore[override]
            # Python 3.14 may raise KeyboardInterrupt as a call to C returns, even that of an `__enter__`, whose
            # `__exit__` is then skipped. It never does after unpacking, or as Python code returns.
            [_] = map(RLock.acquire, [self])


def _free_orphaned_locks() -> None:
    for lock in _locks:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()  # type: ignore[attr-defined]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_orphaned_locks)
