"""Modules that hold other modules, or parameters, by position or by name."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast, overload

from neureka_py.base.errors import ArgumentError
from neureka_py.core.tensors.tensor import Tensor, TensorLike
from neureka_py.nn.module import Module
from neureka_py.nn.parameter import Parameter

Item = TypeVar("Item")
Given = TypeVar("Given")
if TYPE_CHECKING:
    import typing_extensions

    M = typing_extensions.TypeVar("M", bound=Module, default=Module)
else:
    M = TypeVar("M")  # Python 3.11 has no defaults for type variables.
_Entries = Mapping[str, Given] | Iterable[tuple[str, Given]]


class _Container(Module, Generic[Item, Given]):
    """It accepts values of type `Given`, and holds them as `Item`."""

    _kind: ClassVar[type] = Module

    def _items(self) -> dict[str, Item]:
        return self._own(self._kind)

    def _put(self, name: str, item: object) -> None:
        if self._kind is Parameter and not isinstance(item, Parameter):
            item = Parameter(cast(TensorLike, item))
        if item is None:
            raise ArgumentError(f"{type(self).__name__} cannot hold None; use nn.Identity()")
        self._register(name, item, self._kind)

    def __len__(self) -> int:
        return len(self._items())


class _List(_Container[Item, Given]):
    def __init__(self, modules: Iterable[Given] | None = None) -> None:
        self.extend(() if modules is None else modules)

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items().values())

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Item | Self:
        return self._slice(index) if isinstance(index, slice) else list(self)[index]

    def _slice(self, index: slice) -> Self:
        return type(self)().extend(list(self)[index])

    def __setitem__(self, index: int, item: Given) -> None:
        self._put(list(self._items())[index], item)

    def __delitem__(self, index: int | slice) -> None:
        items = list(self)
        del items[index]
        self._renumber(items)

    def __iadd__(self, items: Iterable[Item | Given]) -> Self:
        return self.extend(items)

    def __add__(self, items: Iterable[Item | Given]) -> Self:
        return type(self)().extend(self).extend(items)

    def append(self, module: Item | Given) -> Self:
        names = map(str, itertools.count(len(self)))
        self._put(next(name for name in names if name not in vars(self)), module)
        return self

    def extend(self, modules: Iterable[Item | Given]) -> Self:
        for item in list(modules):
            self.append(item)
        return self

    def insert(self, index: int, module: Item | Given) -> Self:
        *items, last = self.append(module)
        self._renumber([*items[:index], last, *items[index:]])
        return self

    @overload
    def pop(self, key: int) -> Item: ...
    @overload
    def pop(self, key: slice) -> Self: ...
    def pop(self, key: int | slice) -> Item | Self:
        item = self[key]
        del self[key]
        return item

    def _renumber(self, items: list[Item]) -> None:
        for name in self._items():
            delattr(self, name)
        self.extend(items)


class _Dict(_Container[Item, Given]):
    def __init__(self, modules: _Entries[Given] | None = None) -> None:
        self.update(modules or {})

    if TYPE_CHECKING:  # Each entry is also an attribute.

        def __getattr__(self, name: str) -> Item: ...

    def __iter__(self) -> Iterator[str]:
        return iter(self._items())

    def __getitem__(self, name: str) -> Item:
        return self._items()[name]

    def __setitem__(self, name: str, item: Given) -> None:
        self._put(name, item)

    def __delitem__(self, name: str) -> None:
        if name not in self._items():
            raise KeyError(name)
        delattr(self, name)

    def pop(self, key: str) -> Item:
        item = self[key]
        del self[key]
        return item

    def clear(self) -> None:
        for name in self._items():
            del self[name]

    def keys(self) -> Iterable[str]:
        return self._items().keys()

    def values(self) -> Iterable[Item]:
        return self._items().values()

    def items(self) -> Iterable[tuple[str, Item]]:
        return self._items().items()

    def update(self, modules: _Entries[Given]) -> None:
        for name, item in dict(modules).items():
            self[name] = item


class ModuleList(_List[M, Module]):
    """A list whose modules count as children, which those in a plain list do not."""

    def __init__(self, modules: Iterable[M] | None = None) -> None:
        super().__init__(modules)


class ModuleDict(_Dict[Any, Module]):
    """A dict whose modules count as children."""


class ParameterList(_List[Parameter, TensorLike]):
    """A list whose tensors count as parameters."""

    _kind = Parameter

    def __init__(self, values: Iterable[TensorLike] | None = None) -> None:
        super().__init__(values)


class ParameterDict(_Dict[Parameter, TensorLike]):
    """A dict whose tensors count as parameters."""

    _kind = Parameter

    def __init__(self, parameters: _Entries[TensorLike] | None = None) -> None:
        super().__init__(parameters)

    def get(self, key: str, default: Given | None = None) -> Parameter | Given | None:
        return self._items().get(key, default)


class Sequential(_List[Any, Module]):
    """Calls its modules in order, each on the result of the one before. Pass one dict to name them."""

    def __init__(self, *modules: Module | Mapping[str, Module]) -> None:
        only = modules[0] if len(modules) == 1 else None
        if isinstance(only, list | tuple):
            raise ArgumentError("Sequential takes its modules one by one: write Sequential(*modules)")
        named = only.items() if isinstance(only, Mapping) else enumerate(modules)
        for name, module in named:
            self._put(str(name), module)

    def _slice(self, index: slice) -> Self:
        # A subclass may have another constructor, so its slices are plain Sequentials.
        return cast(Self, Sequential(dict(list(self._items().items())[index])))

    def forward(self, input: Any) -> Tensor | Any:
        try:
            for part in tuple(vars(self).values()):
                if isinstance(part, Module):
                    input = part(input)
        except Exception as error:
            if isinstance(input, tuple):
                error.add_note(f"{type(part).__name__} was given a tuple, such as a recurrent layer returns")
            raise
        return input
