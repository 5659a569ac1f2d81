"""Operations that overwrite their first operand, under PyTorch's names."""

from __future__ import annotations

from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.declare import composite


@composite("copy_(clone(a), v)", name="copy_", aliases=["fill_"])
def copy_(x: Tensor, value: Operand, /) -> Tensor:
    """Overwrite x with `value`, broadcast and converted to fit."""
    return x.assign(value)


@composite("zero_(clone(a))", name="zero_")
def zero_(x: Tensor, /) -> Tensor:
    """Overwrite x with zeros."""
    return x.assign(0)
