"""The two everyday norms, by name."""

from __future__ import annotations

from neureka_py.operations.declare import composite
from neureka_py.operations.reductions import norm
from neureka_py.tensors.shapes import Axes
from neureka_py.tensors.tensor import Tensor


@composite("l1_norm(a)")
def l1_norm(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The sum of the absolute values."""
    return norm(x, 1, axis, keepdims=keepdims)


@composite("l2_norm(a, axis=1)")
def l2_norm(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The root of the sum of the squares."""
    return norm(x, 2, axis, keepdims=keepdims)
