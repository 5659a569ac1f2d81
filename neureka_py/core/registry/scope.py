"""One layer of the registry, and the caches of what was derived from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextvars import copy_context
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from weakref import WeakSet

from neureka_py.base.caches import register_cache
from neureka_py.base.errors import UnknownNameError, suggest_operation
from neureka_py.base.locks import SafeLock
from neureka_py.compiler.profiling import Profile
from neureka_py.runtime import discovery
from neureka_py.runtime.backend import Backend

if TYPE_CHECKING:
    from neureka_py.core.registry.algorithm import Algorithm
    from neureka_py.core.registry.operation import Operation

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

CACHE_SIZE = 4096
_changing = SafeLock()
_scoped_caches: list[object] = []


class ScopedCache(Generic[K, V]):
    """A cache that each scope has its own entries in, until the registry changes. The oldest entries go first."""

    def __init__(self) -> None:
        _scoped_caches.append(self)
        ROOT_SCOPE.cache_clear()

    def entries(self, scope: Scope) -> dict[K, V]:
        return scope.caches[self]

    def get(self, scope: Scope, key: K, build: Callable[..., V], *arguments: object) -> V:
        """What `build(*arguments)` gave for this key."""
        entries: dict[K, V] = scope.caches[
            self
        ]  # Taken first: what the registry outdates meanwhile is not kept.
        found = entries.get(key)
        if found is None:
            found = copy_context().run(build, *arguments)  # Whenever Ctrl-C comes, the caller keeps its mode.
            with _changing:
                # Many at a time, since a dict finds its first key ever more slowly as those before it go.
                for oldest in [*islice(entries, CACHE_SIZE // 16 + 1)] if len(entries) >= CACHE_SIZE else ():
                    del entries[oldest]
                entries[key] = found
        return found


class Scope:
    """Operations and algorithms added on top of a parent's. Any change empties its caches."""

    def __init__(self, parent: Scope | None) -> None:
        self.caches: dict[object, dict[Any, Any]] = {each: {} for each in _scoped_caches}
        """The entries of each ScopedCache."""
        self.generation = object()
        """Stands for the present state of the registry, in caches that are kept elsewhere."""
        self.profile: Profile | None = None if parent is None else parent.profile
        self._parent = parent
        self._operations: dict[str, Operation] = {}
        self._algorithms: dict[str, dict[str, Algorithm]] = {}
        self._children: WeakSet[Scope] = WeakSet()
        if parent is not None:
            with _changing:
                parent._children.add(self)

    def find(self, name: str) -> Operation | None:
        for layer in self._layers():
            if operation := layer._operations.get(name):
                return operation if operation.name == name else self.find(operation.name)
        return None

    def operation(self, name: str) -> Operation:
        """The operation with this name, alias or symbol."""
        if operation := self.find(name):
            return operation
        raise UnknownNameError(f"unknown operation '{name}'{suggest_operation(name, self.names())}")

    def names(self) -> set[str]:
        spellings = [each for layer in self._layers() for each in list(layer._operations.items())]
        return {name for name, operation in spellings if name != operation.symbol}

    def algorithms(self, name: str) -> list[Algorithm]:
        """An operation's algorithms, oldest first. A newer one replaces its namesake."""
        layers = []
        for layer in self._layers():
            layers.append(layer._algorithms.get(name, {}))
            if name in layer._operations:
                break
        return list({key: each for layer in reversed(layers) for key, each in layer.items()}.values())

    def add_operation(self, operation: Operation) -> None:
        with _changing:
            self._operations.update(dict.fromkeys(operation.spellings, operation))
            self._algorithms[operation.name] = {each.name: each for each in operation.declared_algorithms}
            self.cache_clear()

    def add_algorithm(self, name: str, algorithm: Algorithm) -> None:
        with _changing:
            self._algorithms[name] = {**self._algorithms.get(name, {}), algorithm.name: algorithm}
            self.cache_clear()

    def cache_clear(self) -> None:
        with _changing:
            self.caches, self.generation = {each: {} for each in _scoped_caches}, object()
            for child in self._children:
                child.cache_clear()

    def _layers(self) -> Iterator[Scope]:
        layer: Scope | None = self
        while layer is not None:
            yield layer
            layer = layer._parent


def _add_algorithms_of(backend: Backend) -> None:
    for name, algorithm in backend.algorithms():
        ROOT_SCOPE.add_algorithm(name, algorithm)  # type: ignore[arg-type]


ROOT_SCOPE = Scope(parent=None)
register_cache(ROOT_SCOPE)
discovery.on_load.append(_add_algorithms_of)
