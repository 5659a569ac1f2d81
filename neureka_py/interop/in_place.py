"""PyTorch's in-place methods: `x.tanh_()` is `nk.tanh(x, out=x)`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import neureka_py.operations  # noqa: F401
from neureka_py.core.engine.registration import registry
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor

_WITH_SETTINGS = ("clip", "elu", "leaky_relu", "masked_fill", "round_away", "selu")
_UPDATING = ("index_add", "scatter_add", "tril", "triu")
_OF_MATRICES = [
    f"{verb}_{line}" for verb in ("add", "subtract", "multiply", "divide") for line in ("row", "column")
]
# `copy_` means something else, and the first operand of `where` is no target.
_WITHOUT = ("clone", "where")


def add_methods() -> None:
    """Give Tensor a method for each built-in elementwise operation that has none yet."""
    elementwise = [each.name for each in registry if each.is_elementwise and each.name not in _WITHOUT]
    for name in (*elementwise, *_WITH_SETTINGS, *_UPDATING, *_OF_MATRICES):
        for spelling in (name, *registry[name].aliases):
            if not hasattr(Tensor, f"{spelling}_"):
                setattr(Tensor, f"{spelling}_", _writing_back(name))


def _writing_back(name: str) -> Callable[..., Tensor]:
    def method(self: Tensor, /, *args: Any, **kwargs: Any) -> Tensor:
        return current_mode().scope.operation(name)(self, *args, **kwargs, out=self)

    method.__name__, method.__doc__ = f"{name}_", f"`{name}`, written into this tensor."
    return method
