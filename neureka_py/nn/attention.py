"""Multi-head attention."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from functools import reduce

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike, kind_of
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import Shape
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn import init
from neureka_py.nn.dense import Linear
from neureka_py.nn.module import Module
from neureka_py.nn.parameter import OptionalParameter, new_parameter
from neureka_py.operations.attention import attention_weights
from neureka_py.operations.comparison import where
from neureka_py.operations.dropout import checked_probability
from neureka_py.operations.joining import concat
from neureka_py.runtime.discovery import DeviceLike


class MultiheadAttention(Module):
    """Attention in several heads, with learned projections. Its bool masks are true where not to attend."""

    _shown = ("embed_dim", "num_heads", "dropout", "batch_first")
    in_proj_weight: OptionalParameter
    in_proj_bias: OptionalParameter
    q_proj_weight: OptionalParameter
    k_proj_weight: OptionalParameter
    v_proj_weight: OptionalParameter

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        if min(embed_dim, num_heads) < 1 or embed_dim % num_heads:
            raise ArgumentError(f"embed_dim {embed_dim} does not split into {num_heads} heads")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.batch_first = checked_probability(dropout), batch_first
        is_joint = self.kdim == self.vdim == embed_dim
        self.in_proj_weight = new_parameter((3 * embed_dim, embed_dim), device, dtype) if is_joint else None
        self.q_proj_weight, self.k_proj_weight, self.v_proj_weight = (
            None if is_joint else new_parameter((embed_dim, width), device, dtype)
            for width in (embed_dim, self.kdim, self.vdim)
        )
        self.in_proj_bias = new_parameter((3 * embed_dim,), device, dtype) if bias else None
        self.out_proj = Linear(embed_dim, embed_dim, bias, device, dtype)
        self.bias_k, self.bias_v = (
            new_parameter((1, 1, embed_dim), device, dtype) if add_bias_kv else None for _ in range(2)
        )
        self.add_zero_attn = add_zero_attn
        for parameter in self.parameters(recurse=False):
            if parameter.ndim > 1:
                (init.xavier_uniform_ if parameter.ndim == 2 else init.xavier_normal_)(parameter)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        """The output, and the weights (N, L, S), or without averaging (N, heads, L, S)."""
        if not (query.ndim == key.ndim in (2, 3) and key.shape[:-1] == value.shape[:-1]):
            raise ShapeError(
                f"query {query.shape}, key {key.shape} and value {value.shape} need three axes, or two "
                "without a batch, and one value for each key"
            )
        time = int(self.batch_first and query.ndim == 3)
        q, k, v = (
            x.reshape(*x.shape[:-1], self.num_heads, self.head_dim).moveaxis(time, -2)
            for x in self._projected(query, key, value)
        )
        if q.shape[:-2] != k.shape[:-2]:
            raise ShapeError(f"query {query.shape} and key {key.shape} differ in batch size; see batch_first")
        mask = _joint_mask(attn_mask, key_padding_mask, (*q.shape[:-1], k.shape[-2]))
        if self.bias_k is not None or self.add_zero_attn:
            if is_causal and attn_mask is None:
                raise ArgumentError("with add_bias_kv or add_zero_attn, is_causal needs its attn_mask")
            k, v, is_causal = self._extended(k, self.bias_k), self._extended(v, self.bias_v), False
            mask = None if mask is None else F.pad(mask, (0, k.shape[-2] - mask.shape[-1]))
        settings = (mask, self.dropout if self.training else 0.0, bool(is_causal))
        weights = attention_weights(q, k, *settings) if need_weights else None
        heads = F.scaled_dot_product_attention(q, k, v, *settings) if weights is None else weights @ v
        output = self.out_proj(heads.moveaxis(-2, time).flatten(-2))
        return output, weights.mean(-3) if weights is not None and average_attn_weights else weights

    def _extended(self, x: Tensor, bias: Tensor | None) -> Tensor:
        """Keys or values (..., heads, S, head_dim), with the rows for `add_bias_kv` and `add_zero_attn` appended."""
        if bias is not None:
            learned = bias.reshape(self.num_heads, 1, self.head_dim)
            x = concat([x, learned.broadcast_to((*x.shape[:-2], 1, self.head_dim))], -2)
        return F.pad(x, (0, 0, 0, 1)) if self.add_zero_attn else x

    def _projected(self, query: Tensor, key: Tensor, value: Tensor) -> list[Tensor]:
        joint, bias = self.in_proj_weight, self.in_proj_bias
        if joint is not None and query is key is value:
            return list(F.linear(query, joint, bias).chunk(3, -1))
        weights = (
            (self.q_proj_weight, self.k_proj_weight, self.v_proj_weight) if joint is None else joint.chunk(3)
        )
        biases = [None] * 3 if bias is None else bias.chunk(3)
        return list(map(F.linear, (query, key, value), weights, biases))


def _joint_mask(attn_mask: Tensor | None, key_padding_mask: Tensor | None, scores: Shape) -> Tensor | None:
    """Both masks as one float mask, to add to attention scores of shape `scores`."""
    *batch, heads, queries, keys = scores
    terms = []
    if attn_mask is not None:
        shapes: dict[Shape, Shape] = {
            (queries, keys): (queries, keys),
            (math.prod(batch) * heads, queries, keys): scores,
        }
        terms.append(_additive("attn_mask", attn_mask, shapes))
    if key_padding_mask is not None:
        terms.append(_additive("key_padding_mask", key_padding_mask, {(*batch, keys): (*batch, 1, 1, keys)}))
    return reduce(operator.add, terms) if terms else None


def _additive(name: str, mask: Tensor, shapes: Mapping[Shape, Shape]) -> Tensor:
    """`mask` as floats. `shapes` maps each allowed shape to one that broadcasts against the scores."""
    if mask.shape not in shapes:
        raise ShapeError(f"{name} must have shape {' or '.join(map(str, shapes))}, not {mask.shape}")
    if kind_of(mask.dtype) not in "bf":
        raise DTypeError(f"{name} is bool, to hide, or float, to add, and not {mask.dtype}")
    floats = where(mask, -math.inf, 0.0) if mask.dtype == dtypes.bool else mask
    return floats.reshape(shapes[mask.shape])
