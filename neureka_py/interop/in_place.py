"""PyTorch's in-place methods: `x.tanh_()` is `nk.tanh(x, out=x)`."""

from __future__ import annotations

from collections.abc import Callable

import neureka_py.operations  # noqa: F401
from neureka_py.core.engine.registration import registry
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.methods import Methods
from neureka_py.core.tensors.tensor import Tensor

_WITH_SETTINGS = ("clip", "elu", "leaky_relu", "masked_fill", "round_away", "selu")
_UPDATING = ("index_add", "scatter_add", "tril", "triu")
_OF_MATRICES = [
    f"{verb}_{line}" for verb in ("add", "subtract", "multiply", "divide") for line in ("row", "column")
]
# `copy_` means something else, and the first operand of `where` is no target.
_WITHOUT = ("clone", "where")


def names() -> dict[str, str]:
    """The name of each method, with that of its operation."""
    elementwise = [each.name for each in registry if each.is_elementwise and each.name not in _WITHOUT]
    operations = map(registry.__getitem__, (*elementwise, *_WITH_SETTINGS, *_UPDATING, *_OF_MATRICES))
    named = {f"{spelling}_": each.name for each in operations for spelling in (each.name, *each.aliases)}
    return {method: name for method, name in named.items() if method not in registry}


def add_methods() -> None:
    for method, name in names().items():
        setattr(Methods, method, _writing_back(name))


def _writing_back(name: str) -> Callable[..., Tensor]:
    def method(self: Tensor, /, *args: object, **kwargs: object) -> Tensor:
        return current_mode().scope.operation(name)(self, *args, **kwargs, out=self)

    method.__name__, method.__doc__ = f"{name}_", f"`{name}`, written into this tensor."
    return method
