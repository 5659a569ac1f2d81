"""The tensors that a module learns."""

from __future__ import annotations

from typing import Any

from neureka_py.core.engine import conversion
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.creation import full
from neureka_py.runtime.discovery import DeviceLike


class Parameter(Tensor):
    """A tensor that a Module lists among its parameters. Made from a tensor, it shares that one's memory."""

    def __new__(cls, data: Any = None, requires_grad: bool = True) -> Parameter:
        source = data if isinstance(data, Tensor) else conversion.tensor(() if data is None else data)
        if source.is_weak:  # What is trained needs a precision of its own.
            source = source.astype(conversion.get_default_dtype())
        parameter = source._alias(None)
        parameter.__class__ = cls
        assert isinstance(parameter, cls)
        parameter.requires_grad = requires_grad
        return parameter

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


def new_parameter(shape: tuple[int, ...], device: DeviceLike, dtype: Any, value: float = 0.0) -> Parameter:
    return Parameter(full(shape, value, dtype=dtype, device=device))
