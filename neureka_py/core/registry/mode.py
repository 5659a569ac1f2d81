"""What a call depends on besides its arguments. It belongs to the current thread or task."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import TypedDict, TypeVar, Unpack, cast, overload

from neureka_py.core.registry.scope import ROOT_SCOPE, Scope
from neureka_py.core.tensors.storage import Storage

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])


class Tracer(ABC):
    """What records calls in place of running them. The engine's Trace is the one kind."""

    @abstractmethod
    def has_written(self, storage: Storage) -> bool: ...


class Mode:
    """Never changed: `switched` puts another in its place."""

    __slots__ = ("grad", "outer", "scope", "trace")

    def __init__(self, scope: Scope, grad: bool, trace: Tracer | None, outer: Mode | None) -> None:
        self.scope, self.grad, self.trace, self.outer = scope, grad, trace, outer


class _Changes(TypedDict, total=False):
    scope: Scope
    grad: bool
    trace: Tracer | None


_MODE = ContextVar("neureka_py.mode", default=Mode(ROOT_SCOPE, True, None, None))  # noqa: B039
current_mode = _MODE.get
DIFFERENTIATING = ContextVar("neureka_py.differentiating", default=False)


class switched:
    """Change parts of the mode, for a block or, as a decorator, for each call of a function."""

    def __init__(self, **changes: Unpack[_Changes]) -> None:
        self._changes = changes

    def __enter__(self) -> None:
        mode, changes = current_mode(), self._changes
        scope, grad = changes.get("scope", mode.scope), changes.get("grad", mode.grad)
        _MODE.set(Mode(scope, grad, changes.get("trace", mode.trace), outer=mode))

    def __exit__(self, *exception: object) -> None:
        _MODE.set(current_mode().outer)  # type: ignore[arg-type]

    def __call__(self, function: F) -> F:
        @wraps(function)
        def in_mode(*args: object, **kwargs: object) -> object:
            with self:
                return function(*args, **kwargs)

        return keeping_mode(cast(F, in_mode))


def keeping_mode(function: F) -> F:
    """Ctrl-C can come just as a `switched` block's `__exit__` starts, but not within this `finally`."""

    @wraps(function)
    def guarded(*args: object, **kwargs: object) -> object:
        mode = current_mode()
        try:
            return function(*args, **kwargs)
        finally:
            _MODE.set(mode)

    return cast(F, guarded)


def with_grad(grad: bool, function: Callable[..., T], *arguments: object) -> T:
    """Call `function` with recording on or off. It costs a fraction of a `switched` block."""
    mode = current_mode()
    try:
        _MODE.set(Mode(mode.scope, grad, mode.trace, mode))
        return function(*arguments)
    finally:
        _MODE.set(mode)


@overload
def no_grad() -> switched: ...
@overload
def no_grad(function: F, /) -> F: ...
def no_grad(function: F | None = None, /) -> switched | F:
    """Record nothing for gradients. Works as a block and as a decorator."""
    return switched(grad=False) if function is None else switched(grad=False)(function)


def enable_grad() -> switched:
    """Record for gradients again, inside `no_grad`."""
    return switched(grad=True)


def is_grad_enabled() -> bool:
    return current_mode().grad


def is_differentiating() -> bool:
    """Whether a function is being recorded for `grad`, `vjp` or `jvp`."""
    return DIFFERENTIATING.get() and current_mode().grad


def is_tracing() -> bool:
    """Whether calls are being recorded, and not run."""
    return current_mode().trace is not None
