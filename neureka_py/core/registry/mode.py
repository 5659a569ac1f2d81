"""What a call depends on besides its arguments. It belongs to the current thread or task."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from neureka_py.core.registry.scope import Scope

if TYPE_CHECKING:
    from neureka_py.core.engine.trace import Trace
    from neureka_py.runtime.device import Device

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class Mode:
    """Never changed: `switched` puts another in its place."""

    __slots__ = ("device", "grad", "outer", "scope", "trace")

    def __init__(
        self, scope: Scope, grad: bool, trace: Trace | None, device: Device | None, outer: Mode | None
    ) -> None:
        self.scope, self.grad, self.trace, self.device, self.outer = scope, grad, trace, device, outer


ROOT_SCOPE = Scope(parent=None)
_MODE = ContextVar("neureka_py.mode", default=Mode(ROOT_SCOPE, True, None, None, None))  # noqa: B039
current_mode = _MODE.get
DIFFERENTIATING = ContextVar("neureka_py.differentiating", default=False)


class switched:
    """Change parts of the mode, for a block or, as a decorator, for each call of a function."""

    def __init__(self, **changes: Any) -> None:
        self._changes = changes

    def __enter__(self) -> None:
        mode, changed = current_mode(), self._changes.get
        _MODE.set(
            Mode(
                changed("scope", mode.scope),
                changed("grad", mode.grad),
                changed("trace", mode.trace),
                changed("device", mode.device),
                outer=mode,
            )
        )

    def __exit__(self, *exception: object) -> None:
        _MODE.set(current_mode().outer)  # type: ignore[arg-type]

    def __call__(self, function: F) -> F:
        @wraps(function)
        def in_mode(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return keeping_mode(cast(F, in_mode))


def keeping_mode(function: F) -> F:
    """Ctrl-C can come just as a `switched` block's `__exit__` starts, but not within this `finally`."""

    @wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        mode = current_mode()
        try:
            return function(*args, **kwargs)
        finally:
            _MODE.set(mode)

    return cast(F, guarded)


def with_grad(grad: bool, function: Callable[..., T], *arguments: Any) -> T:
    """Call `function` with recording on or off. It costs a fraction of a `switched` block."""
    mode = current_mode()
    try:
        _MODE.set(Mode(mode.scope, grad, mode.trace, mode.device, mode))
        return function(*arguments)
    finally:
        _MODE.set(mode)


@overload
def no_grad() -> switched: ...
@overload
def no_grad(function: F, /) -> F: ...
def no_grad(function: Any = None, /) -> Any:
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
