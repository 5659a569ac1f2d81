"""One layer of the registry, and the cache of everything that was derived from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextvars import copy_context
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from neureka_py.base.errors import UnknownNameError, suggest_operation
from neureka_py.base.locks import SafeLock

if TYPE_CHECKING:
    from neureka_py.compiler.profiling import Profile
    from neureka_py.core.registry.algorithm import Algorithm
    from neureka_py.core.registry.operation import Operation

T = TypeVar("T")

CACHE_SIZE = 4096
_changing = SafeLock()


class Scope:
    """Operations and algorithms added on top of a parent's. Any change starts a new, empty `cache`."""

    def __init__(self, parent: Scope | None) -> None:
        self.cache: dict[Hashable, Any] = {}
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
            self.forget()

    def add_algorithm(self, name: str, algorithm: Algorithm) -> None:
        with _changing:
            self._algorithms[name] = {**self._algorithms.get(name, {}), algorithm.name: algorithm}
            self.forget()

    def forget(self) -> None:
        with _changing:
            self.cache, self.generation = {}, object()
            for child in self._children:
                child.forget()

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        """What `build` gave for this key. The oldest entries go first."""
        cache = self.cache  # Taken before building: a result that the registry has outdated is not kept.
        found: T | None = cache.get(key)
        if found is None:
            found = copy_context().run(build)  # Whenever Ctrl-C comes, the caller keeps its mode.
            with _changing:
                # Many at a time, since a dict finds its first key ever more slowly as those before it go.
                for oldest in [*islice(cache, CACHE_SIZE // 16 + 1)] if len(cache) >= CACHE_SIZE else ():
                    del cache[oldest]
                cache[key] = found
        return found

    def _layers(self) -> Iterator[Scope]:
        layer: Scope | None = self
        while layer is not None:
            yield layer
            layer = layer._parent
