"""Scaled dot-product attention."""

from __future__ import annotations

import math

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_float
from neureka_py.base.errors import DTypeError, ShapeError
from neureka_py.base.shapes import broadcast_shapes
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.activations import softmax_backward
from neureka_py.operations.comparison import where
from neureka_py.operations.creation import positions
from neureka_py.operations.declare import composite, in_floats
from neureka_py.operations.dropout import dropout


def _softmax_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    return softmax_backward(error, call.output)


@composite(
    "attention_softmax(where(mask, a, -inf))",
    reverse=_softmax_reverse,
)
def attention_softmax(scores: Tensor, /) -> Tensor:
    """softmax over the last axis, except that a row that is -inf throughout gives zeros."""

    def normalised(x: Tensor) -> Tensor:
        if not x.size:
            return x.clone()
        largest = x.max(-1, keepdims=True)
        powers = (x - where(largest == -math.inf, 0, largest)).exp()
        total = powers.sum(-1, keepdims=True)
        return powers * (1 / where(total == 0, 1, total))

    return in_floats(normalised, scores)


@composite("attention_weights(a, cube, is_causal=True)")
def attention_weights(
    query: Tensor,
    key: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Tensor:
    """How much each query (..., L, E) attends to each key (..., S, E), as (..., L, S)."""
    if min(query.ndim, key.ndim) < 2 or query.shape[-1] != key.shape[-1]:
        raise ShapeError(f"queries {query.shape} and keys {key.shape} must be (..., L, E) and (..., S, E)")

    def weights(query: Tensor, key: Tensor) -> Tensor:
        scores = (query @ key.mT) * (1 / math.sqrt(query.shape[-1] or 1) if scale is None else scale)
        return dropout(attention_softmax(_masked(scores, attn_mask, is_causal)), dropout_p)

    return in_floats(weights, query, key)


def _masked(scores: Tensor, attn_mask: Tensor | None, is_causal: bool) -> Tensor:
    if attn_mask is not None:
        if broadcast_shapes(attn_mask.shape, scores.shape) != scores.shape:
            raise ShapeError(
                f"a mask of shape {attn_mask.shape} does not stretch to the scores' {scores.shape}"
            )
        if attn_mask.dtype == dtypes.bool:
            scores = where(attn_mask, scores, -math.inf)
        elif is_float(attn_mask.dtype):
            scores = scores + attn_mask.astype(scores.dtype, copy=False)
        else:
            raise DTypeError(f"a mask is bool, to select, or float, to add, and not {attn_mask.dtype}")
    if is_causal:
        grid = scores.shape[-2:]
        scores = where(positions(grid, 1) <= positions(grid, 0), scores, -math.inf)
    return scores


@composite("scaled_dot_product_attention(a, b, c, mask[:, :3])")
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """softmax(query @ key.mT * scale) @ value. A bool mask is true where to attend; a float one is added.

    With `enable_gqa`, each head of the keys and values serves several heads of the queries.
    """
    if enable_gqa:
        if min(query.ndim, key.ndim, value.ndim) < 3 or any(
            query.shape[-3] % x.shape[-3] for x in (key, value)
        ):
            raise ShapeError(f"the heads, axis -3, of shape {key.shape} must divide those of {query.shape}")
        key, value = (x.repeat(query.shape[-3] // x.shape[-3], axis=-3) for x in (key, value))

    def attended(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return attention_weights(query, key, attn_mask, dropout_p, is_causal, scale=scale) @ value

    return in_floats(attended, query, key, value)
