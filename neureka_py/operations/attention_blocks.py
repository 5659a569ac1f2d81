"""Attention for long sequences: a block of queries at a time, so that the whole score matrix is never stored."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from neureka_py.base.dtypes import is_float
from neureka_py.base.shapes import broadcast_shapes
from neureka_py.core.registry.algorithm import ANY_DEVICE, ADAgent, Algorithm, ExecutionCall
from neureka_py.core.registry.implementations import Expansion
from neureka_py.core.registry.scope import ROOT_SCOPE
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.attention import attention_weights, scaled_dot_product_attention
from neureka_py.operations.comparison import where
from neureka_py.operations.creation import positions
from neureka_py.operations.joining import concat, pad

BLOCK_SCORES = 1 << 22
"""How many scores one block holds: 16 MiB of float32."""
_FEWEST_ROWS = 64


class _QueryBlock(NamedTuple):
    rows: slice
    keys: slice
    weights: Tensor


def _rows_per_block(call: ExecutionCall) -> int:
    query, key = call.inputs[:2]
    scores_per_row = math.prod(broadcast_shapes(query.shape[:-2], key.shape[:-2])) * key.shape[-2]
    return max(BLOCK_SCORES // max(scores_per_row, 1), _FEWEST_ROWS)


def _is_longer_than_a_block(call: ExecutionCall) -> float | str:
    """It takes float32 or float64 with more scores than fit one block, without dropout or grouped heads."""
    if (
        call.params["dropout_p"]
        or call.params["enable_gqa"]
        or {x.dtype.char for x in call.inputs[:3]} not in ({"f"}, {"d"})
    ):
        return "it is for float32 or float64, without dropout or grouped heads"
    return 0.6 if call.inputs[0].shape[-2] > _rows_per_block(call) else "all the scores fit one block"


def _blocks(call: ExecutionCall, size: int) -> Iterator[_QueryBlock]:
    (query, key), params = call.inputs[:2], call.params
    grid = (query.shape[-2], key.shape[-2])
    for start in range(0, grid[0], size):
        rows, keys = slice(start, start + size), slice(start + size if params["is_causal"] else None)
        mask = params["attn_mask"]
        if mask is not None:
            mask = mask.broadcast_to(broadcast_shapes(mask.shape, grid))[..., rows, keys]
        if params["is_causal"]:
            is_earlier = positions(grid, 1)[:, keys] <= positions(grid, 0)[rows]
            mask = (
                is_earlier
                if mask is None
                else where(is_earlier, mask, -math.inf if is_float(mask.dtype) else False)
            )
        yield _QueryBlock(
            rows, keys, attention_weights(query[..., rows, :], key[..., keys, :], mask, scale=params["scale"])
        )


def _forward(call: ExecutionCall) -> Tensor:
    value = call.inputs[2]
    return concat(
        [block.weights @ value[..., block.keys, :] for block in _blocks(call, _rows_per_block(call))], -2
    )


def _gradients(call: ExecutionCall, error: Tensor) -> list[Tensor]:
    """The gradients of the query, key, value and mask. Each block's weights are recomputed once for all four."""
    (query, key, value), scale = call.inputs[:3], call.params["scale"]
    scale = 1 / math.sqrt(query.shape[-1] or 1) if scale is None else scale
    drift = (error * call.output).sum(-1, keepdims=True)
    by_query, by_scores = [], []
    by_key, by_value = key.zeros_like(), value.zeros_like()

    def whole(part: Tensor, axis: int) -> Tensor:
        missing = key.shape[-2] - part.shape[axis]
        return (
            pad(part, [(0, missing * (k == part.ndim + axis)) for k in range(part.ndim)]) if missing else part
        )

    # Backward holds more for each score than forward does, so its blocks are smaller.
    for rows, keys, weights in _blocks(call, _rows_per_block(call) // 2):
        slopes = weights * (error[..., rows, :] @ value[..., keys, :].mT - drift[..., rows, :])
        by_query.append(slopes @ key[..., keys, :])
        by_scores.append(whole(slopes, -1))
        by_key = by_key + whole(slopes.mT @ query[..., rows, :], -2)
        by_value = by_value + whole(weights.mT @ error[..., rows, :], -2)
    return [concat(by_query, -2) * scale, by_key * scale, by_value, concat(by_scores, -2)]


def _reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    # The engine asks for one input at a time. One pass computes all, so that no block's weights are kept.
    sweeps = vars(error).setdefault("_attention_sweeps", {})
    if call.output._array not in sweeps:
        sweeps[call.output._array] = _gradients(call, error)
    gradient: Tensor = sweeps[call.output._array][index]
    return gradient


ROOT_SCOPE.add_algorithm(
    scaled_dot_product_attention.__name__,
    Algorithm(
        "blocks of queries",
        suitability=_is_longer_than_a_block,
        implementations={ANY_DEVICE: Expansion(_forward)},
        ad_agent=ADAgent(_reverse),
    ),
)
