"""The public face of the current scope: `nk.registry`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from neureka_py.base.errors import RegistryError
from neureka_py.core.registry.mode import ROOT_SCOPE, current_mode, switched
from neureka_py.core.registry.operation import Operation
from neureka_py.core.registry.scope import Scope
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.language.expression import SPECIAL_FORMS

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_READS_AS_INPUT = re.compile(r"[Ii]g?([0-9]+|[jJ])(x.*)?")
_methods: set[str] = set()
"""The attributes of Tensor that stand for operations."""


class Registry:
    """Every operation, by name, alias or symbol."""

    def __getitem__(self, name: str) -> Operation:
        return current_mode().scope.operation(name)

    def __contains__(self, name: str) -> bool:
        return current_mode().scope.find(name) is not None

    def __iter__(self) -> Iterator[Operation]:
        """Each operation once, by name."""
        return (self[name] for name in sorted(self.names()) if self[name].name == name)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<registry of {len(self)} operations>"

    def names(self) -> set[str]:
        """All names and aliases."""
        return current_mode().scope.names()

    def add(self, operation: Operation, *, replace: bool = False) -> Operation:
        """Register an operation. It becomes a name in expressions, a function of `nk` and a Tensor method."""
        names = (operation.name, *operation.aliases)
        for name in names:
            if not _NAME.fullmatch(name) or _READS_AS_INPUT.fullmatch(name) or name in SPECIAL_FORMS:
                raise RegistryError(
                    f"{name!r} cannot name an operation: use a letter, then letters, digits or '_', "
                    f"and nothing that reads as an input or as one of {', '.join(SPECIAL_FORMS)}"
                )
        for spelling in operation.spellings:
            if spelling in self and not (replace and self[spelling].name == operation.name):
                raise RegistryError(
                    f"'{spelling}' already names the operation {self[spelling].name}: choose another name, "
                    "add an algorithm to it, or pass replace=True with its own name"
                )
        scope = current_mode().scope
        scope.add_operation(operation)
        for name in names:
            if name in _methods:
                setattr(Tensor, name, _ScopedMethod(name))
            elif not any(name in vars(each) for each in Tensor.__mro__):
                _methods.add(name)
                setattr(Tensor, name, operation.function if scope is ROOT_SCOPE else _ScopedMethod(name))
        return operation

    @contextmanager
    def scope(self) -> Iterator[Registry]:
        """Changes made in this block end with it, and only this thread or task sees them."""
        with switched(scope=Scope(current_mode().scope)):
            yield self


class _ScopedMethod:
    """`tensor.name(...)`, where scopes may differ in which operation has that name, if any does."""

    def __init__(self, name: str) -> None:
        self._name, self._key = name, ("method", name)

    def __get__(self, tensor: Tensor | None, owner: type) -> Callable[..., Any]:
        scope = current_mode().scope
        operation = scope.cache.get(self._key) or scope.cached(self._key, partial(scope.find, self._name))
        if operation is None:
            raise AttributeError(f"no operation '{self._name}' is registered in this scope")
        return operation if tensor is None else partial(operation.function, tensor)


registry = Registry()
