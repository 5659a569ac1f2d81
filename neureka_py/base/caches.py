"""Caches outside the registry's scopes, which `nk.empty_cache` must be able to reach."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, Protocol, TypeVar, cast
from weakref import WeakSet

from neureka_py.base.locks import SafeLock

F = TypeVar("F", bound=Callable[..., object])
T = TypeVar("T")


class Cache(Protocol):
    def cache_clear(self) -> None: ...


_caches: WeakSet[Cache] = WeakSet()
_listing = SafeLock()


def register_cache(cache: Cache) -> None:
    with _listing:
        _caches.add(cache)


def clear_caches() -> None:
    with _listing:
        for cache in _caches:
            cache.cache_clear()


def bounded_cache(entries: int) -> Callable[[F], F]:
    """An `lru_cache` that is registered."""

    def decorate(function: F) -> F:
        register_cache(cached := lru_cache(entries)(function))
        return cast(F, cached)

    return decorate


class cached_property(Generic[T]):
    """As that of functools, less the lock that Python 3.11 holds around it, on which a forked child hangs."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return cast(T, self)
        return cast(T, vars(instance).setdefault(self._compute.__name__, self._compute(instance)))
