"""Dropout. Backward works the mask out again from the random counter, so none is stored."""

from __future__ import annotations

from neureka_py.base import dtypes
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import Shape
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.comparison import where
from neureka_py.operations.declare import composite
from neureka_py.operations.random import rand


def checked_probability(p: float) -> float:
    if not 0 <= p <= 1:
        raise ArgumentError(f"the dropout probability lies between 0 and 1, not at {p}")
    return p


def _dropped(x: Tensor, draws: Shape, p: float, training: bool) -> Tensor:
    if not (checked_probability(p) and training):
        return x
    dtype = dtypes.float64 if dtypes.real_part(x.dtype) == dtypes.float64 else dtypes.float32
    return where(rand(draws, dtype=dtype) >= p, x * (1 / (1 - p) if p < 1 else 0.0), 0)


@composite("dropout(a, 0.25)")
def dropout(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """In training, each element is 0 with probability p, and the others are divided by 1 - p."""
    return _dropped(input, input.shape, p, training)


@composite("dropout2d(image, 0.25)")
def dropout2d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """Dropout of whole channels, from a batch (N, C, ...)."""
    if input.ndim < 2:
        raise ShapeError(f"the input must have shape (N, C, ...), not {input.shape}")
    return _dropped(input, input.shape[:2] + (1,) * (input.ndim - 2), p, training)
