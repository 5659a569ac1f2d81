"""Locks that a forked child can take, even if a thread that it does not inherit was holding them."""

from __future__ import annotations

import os
import threading
from weakref import WeakSet

_locks: WeakSet[threading.RLock] = WeakSet()


def fork_safe_lock() -> threading.RLock:
    _locks.add(lock := threading.RLock())
    return lock


def _free_orphaned_locks() -> None:
    for lock in _locks:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()  # type: ignore[attr-defined]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_orphaned_locks)
