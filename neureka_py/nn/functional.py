"""The layers' arithmetic as functions. Most are registered operations, and so also names in expressions."""

# Type checkers see the function that defines an operation, which has no `out` parameter.
# mypy: disable-error-code="call-arg"

from __future__ import annotations

from collections.abc import Sequence

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import integers
from neureka_py.core.engine.conversion import asarray
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.language.function import Function
from neureka_py.nn.operations import *  # noqa: F403
from neureka_py.operations import activations, layers
from neureka_py.operations import dropout as dropping
from neureka_py.operations.comparison import where
from neureka_py.operations.joining import concat
from neureka_py.operations.views import along

_SOFTPLUS = Function("where(beta * I[0] > limit, I[0], softplus(beta * I[0]) / beta)")


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """max(x, 0)."""
    return activations.relu(input, out=input) if inplace else activations.relu(input)


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """x, clipped to the range from 0 to 6."""
    return hardtanh(input, 0.0, 6.0, inplace)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """x, clipped to the range from `min_val` to `max_val`."""
    return layers.hardtanh(input, min_val, max_val, out=input if inplace else None)


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """x where it is positive, and `negative_slope` * x elsewhere."""
    return activations.leaky_relu(input, negative_slope, out=input if inplace else None)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """x where it is positive, and `alpha` * (exp(x) - 1) elsewhere."""
    return activations.elu(input, alpha, out=input if inplace else None)


def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """A scaled ELU that keeps the mean near 0 and the variance near 1."""
    return activations.selu(input, out=input if inplace else None)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """x * sigmoid(x)."""
    return activations.silu(input, out=input) if inplace else activations.silu(input)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """In training, zero each element with probability `p`, and divide the rest by 1 - p."""
    return dropping.dropout(input, p, training, out=input if inplace and training else None)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Dropout of whole channels."""
    return dropping.dropout2d(input, p, training, out=input if inplace and training else None)


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The rows of `weight` at the indices in `input`. Row `padding_idx` gets no gradient.

    Rows with a norm above `max_norm` are first scaled down in place. With `scale_grad_by_freq`, a row's gradient is
    the mean over its uses.
    """
    if sparse:
        raise ArgumentError("there are no sparse gradients; sparse=False gives the same values")
    if max_norm is not None:
        with no_grad():
            used = layers.embedding(input, weight)
            norms = used.norm(norm_type, -1, keepdims=True)
            weight[input] = where(norms > max_norm, used * (max_norm / (norms + 1e-7)), used)
    rows = layers.embedding(input, weight, padding_idx)
    if not scale_grad_by_freq:
        return rows
    ones = rows.new_ones(input.shape, dtype=dtypes.int32)
    uses = ones.new_zeros(len(weight)).scatter_at(ones, [input], axis=0, add=True).take(input)
    return rows.detach() + (rows - rows.detach()) / uses[..., None]


def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """log(1 + exp(beta * x)) / beta, and x itself where beta * x is above `threshold`."""
    result: Tensor = _SOFTPLUS(input, beta=beta, limit=threshold)
    return result


def softmax(input: Tensor, dim: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """exp(x), scaled to sum to 1 along `dim`."""
    return activations.softmax(
        input if dtype is None else asarray(input).to(dtype=dtype), _class_axis(input, dim)
    )


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """The logarithm of softmax, computed without overflow."""
    return activations.log_softmax(
        input if dtype is None else asarray(input).to(dtype=dtype), _class_axis(input, dim)
    )


def _class_axis(input: Tensor, dim: int | None) -> int:
    if dim is None and input.ndim > 2:
        raise ArgumentError(f"say with dim= which axis of shape {input.shape} is to sum to 1")
    return -1 if dim is None else dim


def pad(input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Tensor:
    """Pad by pairs of widths (before, after), starting at the last axis. A negative width crops.

    The padding holds `value`, or in the modes "reflect", "replicate" and "circular", elements of the input.
    """
    input, widths = asarray(input), integers(pad)
    if len(widths) % 2 or len(widths) > 2 * input.ndim:
        raise ShapeError(f"pad takes two widths for each of at most {input.ndim} axes, not {widths}")
    pairs = [(0, 0)] * (input.ndim - len(widths) // 2) + list(zip(widths[-2::-2], widths[::-2], strict=True))
    kept = [slice(max(-a, 0), n + min(b, 0)) for (a, b), n in zip(pairs, input.shape, strict=True)]
    if any(each.start > each.stop for each in kept):
        raise ShapeError(f"widths {widths} crop more than shape {input.shape} has")
    if mode == "constant":
        return input[tuple(kept)].pad([(max(a, 0), max(b, 0)) for a, b in pairs], value or 0)
    if mode not in ("reflect", "replicate", "circular") or value or min(widths, default=0) < 0:
        raise ArgumentError(
            f"mode is 'constant', or with no value or negative width 'reflect', 'replicate' or 'circular'; "
            f"got mode={mode!r}, value={value} and widths {widths}"
        )
    for axis, (before, after) in enumerate(pairs):
        if before or after:
            input = _pad_axis(input, axis, before, after, mode)
    return input if any(widths) else input.clone()


def _pad_axis(x: Tensor, axis: int, before: int, after: int, mode: str) -> Tensor:
    length = x.shape[axis]
    if mode == "replicate":
        parts = [slice(1)] * before + [slice(None)] + [slice(-1, None)] * after
    elif max(before, after) > length - (mode == "reflect"):
        raise ShapeError(
            f"an axis of length {length} is too short for {mode} borders of {before} and {after}"
        )
    elif mode == "reflect":
        parts = [slice(before, 0, -1), slice(None), slice(-2, -2 - after, -1)]
    else:
        parts = [slice(length - before, None), slice(None), slice(after)]
    return concat([x[along(axis, part)] for part in parts], axis)
