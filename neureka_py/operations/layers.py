"""The arithmetic of the simplest layers."""

from __future__ import annotations

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_integer, is_signed
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import as_axis
from neureka_py.core.registry.promotion import has_precision
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.comparison import where
from neureka_py.operations.creation import iota
from neureka_py.operations.declare import composite


def never_wrapping(indices: Tensor) -> Tensor:
    """Class or token numbers as indices. A negative one is out of range, and does not count from the end."""
    if not is_integer(indices.dtype):
        raise DTypeError(f"class and token numbers are integers, not {indices.dtype}; convert with astype")
    return indices.astype(dtypes.uint64) if is_signed(indices.dtype) else indices


def widened_for(x: Tensor, *others: Tensor | None) -> Tensor:
    """x, promoted with the floats among `others` if one of them is float64 or x holds integers."""
    floats = [each.dtype for each in others if each is not None and has_precision(each)]
    if dtypes.float64 in floats or (floats and not dtypes.is_inexact(x.dtype)):
        return x.astype(dtypes.promote([x.dtype, *floats]), copy=False)
    return x


def per_channel(values: Tensor, x: Tensor) -> Tensor:
    """One value for each position on axis 1 of x, in a shape that broadcasts against x."""
    if x.ndim < 2 or values.shape != x.shape[1:2]:
        raise ShapeError(
            f"values of shape {values.shape} do not match the channels, axis 1, of shape {x.shape}"
        )
    return values.reshape(len(values), *[1] * (x.ndim - 2))


@composite("linear(cube, a, v[:3])")
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """A fully connected layer: input @ weight.T + bias."""
    if weight.ndim not in (1, 2) or input.shape[-1:] != weight.shape[-1:]:
        raise ShapeError(
            f"an input of shape {input.shape} does not fit a weight of shape {weight.shape}: "
            "the last axis of both counts the input features"
        )
    return input @ weight.T if bias is None else input @ weight.T + bias


@composite("embedding(index, a)")
def embedding(input: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """The rows of `weight` at the indices in `input`. Row `padding_idx` gets no gradient."""
    if weight.ndim != 2:
        raise ShapeError(f"the weight must be a matrix, not of shape {weight.shape}")
    rows = weight.take(never_wrapping(input), axis=0)
    if padding_idx is None:
        return rows
    if not -len(weight) <= padding_idx < len(weight):
        raise ShapeError(f"padding_idx {padding_idx} is not among the weight's {len(weight)} rows")
    is_padding = input.astype(dtypes.int64, copy=False) == padding_idx % len(weight)
    return where(is_padding[..., None], rows.detach(), rows)


@composite("one_hot(index, 3)")
def one_hot(input: Tensor, num_classes: int = -1) -> Tensor:
    """A new last axis with 1 at each class number. Without `num_classes`, the largest is read to find it."""
    indices = never_wrapping(input)
    classes = iota(int(input.max()) + 1 if num_classes == -1 else num_classes)
    return (classes.take(indices)[..., None] == classes).astype(dtypes.int64)


@composite("prelu(a, v)")
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """x above 0, else weight * x. A vector has one slope for each channel; other shapes broadcast."""
    if weight.ndim == 1:
        weight = weight[0] if weight.size == 1 else per_channel(weight, input)
    return input * where(input > 0, 1, weight)


@composite("glu(a)")
def glu(input: Tensor, axis: int = -1) -> Tensor:
    """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""
    if input.shape[as_axis(axis, input.ndim)] % 2:
        raise ShapeError(f"axis {axis} of shape {input.shape} cannot be halved")
    values, gates = input.chunk(2, axis)
    return values * gates.sigmoid()


@composite("hardtanh(a)")
def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0) -> Tensor:
    """x, kept between the bounds. Unlike with clip, it gets no gradient at a bound."""
    if min_val > max_val:
        raise ArgumentError(f"min_val {min_val} lies above max_val {max_val}")
    return where(input <= min_val, min_val, where(input >= max_val, max_val, input))
