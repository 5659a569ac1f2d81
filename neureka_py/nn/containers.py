"""Modules that hold other modules, or parameters, by position or by name."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self

from neureka_py.base.errors import ArgumentError
from neureka_py.nn.module import Module
from neureka_py.nn.parameter import Parameter

_Entries = Mapping[str, Any] | Iterable[tuple[str, Any]]


class _Holder(Module):
    _kind: ClassVar[type] = Module

    def _items(self) -> dict[str, Any]:
        return self._own(self._kind)

    def _put(self, name: str, item: Any) -> None:
        if self._kind is Parameter and not isinstance(item, Parameter):
            item = Parameter(item)
        if item is None:
            raise ArgumentError(f"{type(self).__name__} cannot hold None; use nn.Identity()")
        self._register(name, item, self._kind)

    def __len__(self) -> int:
        return len(self._items())


class _List(_Holder):
    def __init__(self, modules: Iterable[Any] | None = None) -> None:
        self.extend(() if modules is None else modules)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items().values())

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return list(self)[index]
        return type(self)().extend(list(self)[index])

    def __setitem__(self, index: int, item: Any) -> None:
        self._put(list(self._items())[index], item)

    def __delitem__(self, index: int | slice) -> None:
        items = list(self)
        del items[index]
        self._renumber(items)

    def __iadd__(self, items: Iterable[Any]) -> Self:
        return self.extend(items)

    def __add__(self, items: Iterable[Any]) -> Self:
        return type(self)().extend(self).extend(items)

    def append(self, module: Any) -> Self:
        names = map(str, itertools.count(len(self)))
        self._put(next(name for name in names if name not in vars(self)), module)
        return self

    def extend(self, modules: Iterable[Any]) -> Self:
        for item in list(modules):
            self.append(item)
        return self

    def insert(self, index: int, module: Any) -> Self:
        *items, last = self.append(module)
        self._renumber([*items[:index], last, *items[index:]])
        return self

    def pop(self, key: int | slice) -> Any:
        item = self[key]
        del self[key]
        return item

    def _renumber(self, items: list[Any]) -> None:
        for name in self._items():
            delattr(self, name)
        self.extend(items)


class _Dict(_Holder):
    def __init__(self, modules: _Entries | None = None) -> None:
        self.update(modules or {})

    def __iter__(self) -> Iterator[str]:
        return iter(self._items())

    def __getitem__(self, name: str) -> Any:
        return self._items()[name]

    def __setitem__(self, name: str, item: Any) -> None:
        self._put(name, item)

    def __delitem__(self, name: str) -> None:
        if name not in self._items():
            raise KeyError(name)
        delattr(self, name)

    def pop(self, key: str) -> Any:
        item = self[key]
        del self[key]
        return item

    def clear(self) -> None:
        for name in self._items():
            del self[name]

    def keys(self) -> Iterable[str]:
        return self._items().keys()

    def values(self) -> Iterable[Any]:
        return self._items().values()

    def items(self) -> Iterable[tuple[str, Any]]:
        return self._items().items()

    def update(self, modules: _Entries) -> None:
        for name, item in dict(modules).items():
            self[name] = item


class ModuleList(_List):
    """A list whose modules count as children, which those in a plain list do not."""


class ModuleDict(_Dict):
    """A dict whose modules count as children."""


class ParameterList(_List):
    """A list whose tensors count as parameters."""

    _kind = Parameter

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        super().__init__(values)


class ParameterDict(_Dict):
    """A dict whose tensors count as parameters."""

    _kind = Parameter

    def __init__(self, parameters: _Entries | None = None) -> None:
        super().__init__(parameters)

    def get(self, key: str, default: Any = None) -> Any:
        return self._items().get(key, default)


class Sequential(_List):
    """Modules that each take the result of the one before. One dict gives them names."""

    def __init__(self, *modules: Any) -> None:
        only = modules[0] if len(modules) == 1 else None
        if isinstance(only, list | tuple):
            raise ArgumentError("Sequential takes its modules one by one: write Sequential(*modules)")
        named = only.items() if isinstance(only, Mapping) else enumerate(modules)
        for name, module in named:
            self._put(str(name), module)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return Sequential(dict(list(self._items().items())[index]))
        return super().__getitem__(index)

    def forward(self, input: Any) -> Any:
        try:
            for part in tuple(vars(self).values()):
                if isinstance(part, Module):
                    input = part(input)
        except Exception as error:
            if isinstance(input, tuple):
                error.add_note(f"{type(part).__name__} was given a tuple, such as a recurrent layer returns")
            raise
        return input
