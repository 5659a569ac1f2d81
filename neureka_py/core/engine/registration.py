"""The public face of the current scope: `nk.registry`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from neureka_grammar.syntax import SPECIAL_FORMS
from neureka_py.base.errors import ArgumentError, RegistryError
from neureka_py.core.engine import calls, fast_path, resolution
from neureka_py.core.registry import promotion
from neureka_py.core.registry.mode import current_mode, switched
from neureka_py.core.registry.operation import Operation
from neureka_py.core.registry.parameter_kinds import Kind
from neureka_py.core.registry.scope import ROOT_SCOPE, Scope, ScopedCache
from neureka_py.core.tensors.methods import Methods
from neureka_py.core.tensors.tensor import Tensor

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_READS_AS_INPUT = re.compile(r"[Ii]g?([0-9]+|[jJ])(x.*)?")
_FOUND: ScopedCache[str, Operation | None] = ScopedCache()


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
        operation.function = _function_of(operation)
        scope.add_operation(operation)
        for name in names:
            is_lasting = scope is ROOT_SCOPE and name not in vars(Methods)
            setattr(Methods, name, operation.function if is_lasting else _ScopedMethod(name))
        return operation

    @contextmanager
    def scope(self) -> Iterator[Registry]:
        """Changes made in this block end with it, and only this thread or task sees them."""
        with switched(scope=Scope(current_mode().scope)):
            yield self


def find(name: str) -> Operation | None:
    """The operation of this name in the current scope, found quickly."""
    scope = current_mode().scope
    return _FOUND.get(scope, name, scope.find, name)


def _function_of(operation: Operation) -> Callable[..., Tensor]:
    name, parameters = operation.name, operation.parameters
    makes_from_settings = (
        not parameters.operands
        and Kind.REAL in parameters.kinds.values()
        and {"dtype", "device"} <= parameters.kinds.keys()
    )

    def call(
        *args: object, out: Tensor | None = None, requires_grad: bool = False, **kwargs: object
    ) -> Tensor:
        if operation.pairwise and len(args) > 1 and isinstance(args[1], Tensor):
            return registry[operation.pairwise](*args, out=out, requires_grad=requires_grad, **kwargs)
        if makes_from_settings:
            kwargs = {**_like_float_tensors([*args, *kwargs.values()]), **kwargs}
        try:
            operands, pattern = parameters.split(args, kwargs)
        except ArgumentError as error:
            raise ArgumentError(f"{name}: {error}") from None
        if out is not None:
            return calls.apply_into(out, name, operands, pattern)
        result = calls.apply_to_tensors(name, operands, pattern)
        return result.requires_grad_() if requires_grad else result

    function: Callable[..., Tensor] = call
    if 0 < parameters.leading <= 4:
        function = fast_path.for_function(resolution.resolve, (name, ()), parameters.leading, call)
    vars(function).update(__signature__=parameters.signature)
    function.__name__, function.__doc__ = name, operation.__doc__
    function.__module__, function.__qualname__ = (
        Methods.__module__,
        f"Methods.{name}",
    )  # Where pickle finds it.
    return function


def _like_float_tensors(settings: Sequence[object]) -> dict[str, object]:
    """The dtype and device for `linspace(r.min(), r.max(), n)`, whose ends are read as numbers."""
    floats = [each for each in settings if isinstance(each, Tensor) and promotion.has_precision(each)]
    return {"dtype": promotion.common_dtype(*floats), "device": floats[0].device} if floats else {}


class _ScopedMethod:
    """`tensor.name(...)`, where scopes may differ in which operation has that name, if any does."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, tensor: Tensor | None, owner: type) -> Callable[..., Tensor]:
        operation = find(self._name)
        if operation is None:
            raise AttributeError(f"no operation '{self._name}' is registered in this scope")
        return operation if tensor is None else partial(operation.function, tensor)


registry: Registry = Registry()
