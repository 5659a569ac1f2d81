"""The tensors that a module learns."""

from __future__ import annotations

from typing import Any

from neureka_py.operations.creation import full
from neureka_py.runtime.discovery import DeviceLike
from neureka_py.tensors import conversion
from neureka_py.tensors.tensor import Tensor


class Parameter(Tensor):
    """A tensor that a Module lists among its parameters. Made from a tensor, it shares that one's memory."""

    def __new__(cls, data: Any, requires_grad: bool = True) -> Parameter:
        parameter = (data if isinstance(data, Tensor) else conversion.tensor(data))._alias(None)
        parameter.__class__ = cls
        assert isinstance(parameter, cls)
        return parameter.requires_grad_(requires_grad)

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


def new_parameter(shape: tuple[int, ...], device: DeviceLike, dtype: Any, value: float = 0.0) -> Parameter:
    return Parameter(full(shape, value, dtype=dtype, device=device))
