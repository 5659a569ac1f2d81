"""Functions that a module calls around its `forward`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from neureka_py.nn.module import Module


class Hook:
    """A function that is called until it is removed, or until the `with` block around it ends."""

    def __init__(
        self, function: Callable[..., Any], hooks: list[Hook], prepend: bool, with_kwargs: bool
    ) -> None:
        self.function, self.with_kwargs, self._hooks = function, with_kwargs, hooks
        hooks.insert(0 if prepend else len(hooks), self)

    def remove(self) -> None:
        self._hooks[:] = [each for each in self._hooks if each is not self]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def call_with_hooks(
    module: Module, before: list[Hook], after: list[Hook], args: tuple[object, ...], kwargs: dict[str, object]
) -> object:
    for hook in tuple(before):
        if hook.with_kwargs:
            args, kwargs = hook.function(module, args, kwargs) or (args, kwargs)
        elif (replacement := hook.function(module, args)) is not None:
            args = replacement if isinstance(replacement, tuple) else (replacement,)
    output: object = module.forward(*args, **kwargs)
    for hook in tuple(after):
        given = (args, kwargs) if hook.with_kwargs else (args,)
        if (replacement := hook.function(module, *given, output)) is not None:
            output = replacement
    return output
