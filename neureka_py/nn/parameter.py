"""The tensors that a module learns."""

from __future__ import annotations

from typing import Any, TypeAlias

from neureka_py.base.dtypes import DTypeLike
from neureka_py.core.engine import conversion
from neureka_py.core.tensors.tensor import Tensor, TensorLike
from neureka_py.operations.creation import full
from neureka_py.runtime.discovery import DeviceLike


class Parameter(Tensor):
    """A tensor that a Module lists among its parameters. Made from a tensor, it shares that one's memory."""

    def __new__(cls, data: TensorLike | None = None, requires_grad: bool = True) -> Parameter:
        source = data if isinstance(data, Tensor) else conversion.tensor(() if data is None else data)
        if source.is_weak:  # A parameter needs a fixed dtype.
            source = source.astype(conversion.get_default_dtype())
        parameter = source._alias(None)
        parameter.__class__ = cls
        assert isinstance(parameter, cls)
        parameter.requires_grad = requires_grad
        return parameter

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


# A parameter that is None if the layer was made without it. `Parameter | None` would make type checkers
# reject the usual `init.zeros_(layer.bias)`.
OptionalParameter: TypeAlias = Parameter | Any


def new_parameter(
    shape: tuple[int, ...], device: DeviceLike, dtype: DTypeLike | None, value: float = 0.0
) -> Parameter:
    return Parameter(full(shape, value, dtype=dtype, device=device))
