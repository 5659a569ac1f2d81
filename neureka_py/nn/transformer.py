"""The blocks of a transformer, and stacks of them."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import Any, ClassVar

from neureka_py.errors import ArgumentError
from neureka_py.nn import functional as F
from neureka_py.nn import init
from neureka_py.nn.attention import MultiheadAttention
from neureka_py.nn.containers import ModuleList
from neureka_py.nn.dense import Linear
from neureka_py.nn.module import Module
from neureka_py.nn.normalization import LayerNorm
from neureka_py.nn.stateless import Dropout
from neureka_py.operations.creation import full
from neureka_py.runtime.discovery import DeviceLike
from neureka_py.tensors.tensor import Tensor

_Step = Callable[[Tensor], Tensor]
_Mask = Tensor | None
_ACTIVATIONS: dict[str, _Step] = {"relu": F.relu, "gelu": F.gelu}


class _Block(Module):
    _attentions: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | _Step = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: Any = None,
    ) -> None:
        if isinstance(activation, str) and activation not in _ACTIVATIONS:
            raise ArgumentError(f"activation is 'relu', 'gelu' or a function, not {activation!r}")
        common: dict[str, Any] = {"bias": bias, "device": device, "dtype": dtype}
        for name in self._attentions:
            setattr(
                self, name, MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, **common)
            )
        self.linear1 = Linear(d_model, dim_feedforward, **common)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, **common)
        for number in range(1, len(self._attentions) + 2):
            setattr(self, f"norm{number}", LayerNorm(d_model, layer_norm_eps, **common))
            setattr(self, f"dropout{number}", Dropout(dropout))
        self.norm_first, self.activation = norm_first, activation

    def _attending(
        self, name: str, memory: Tensor | None, mask: _Mask, padding: _Mask, is_causal: bool
    ) -> _Step:
        def attend(x: Tensor) -> Any:
            source = x if memory is None else memory
            return getattr(self, name)(x, source, source, padding, False, mask, is_causal=is_causal)[0]

        return attend

    def _feed_forward(self, x: Tensor) -> Any:
        activation = _ACTIVATIONS[self.activation] if isinstance(self.activation, str) else self.activation
        return self.linear2(self.dropout(activation(self.linear1(x))))

    def _through(self, x: Tensor, *attentions: _Step) -> Tensor:
        for number, step in enumerate((*attentions, self._feed_forward), 1):
            norm, dropout = getattr(self, f"norm{number}"), getattr(self, f"dropout{number}")
            x = x + dropout(step(norm(x))) if self.norm_first else norm(x + dropout(step(x)))
        return x


class TransformerEncoderLayer(_Block):
    """Self-attention and a feed-forward network, each with a residual connection and a LayerNorm."""

    _attentions = ("self_attn",)

    def forward(
        self, src: Tensor, src_mask: _Mask = None, src_key_padding_mask: _Mask = None, is_causal: bool = False
    ) -> Tensor:
        return self._through(
            src, self._attending("self_attn", None, src_mask, src_key_padding_mask, is_causal)
        )


class TransformerDecoderLayer(_Block):
    """An encoder layer that also attends to `memory`, the encoder's output."""

    _attentions = ("self_attn", "multihead_attn")

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: _Mask = None,
        memory_mask: _Mask = None,
        tgt_key_padding_mask: _Mask = None,
        memory_key_padding_mask: _Mask = None,
        tgt_is_causal: bool = False,
        memory_is_causal: bool = False,
    ) -> Tensor:
        return self._through(
            tgt,
            self._attending("self_attn", None, tgt_mask, tgt_key_padding_mask, tgt_is_causal),
            self._attending("multihead_attn", memory, memory_mask, memory_key_padding_mask, memory_is_causal),
        )


class _Stack(Module):
    def __init__(self, layer: Module, num_layers: int, norm: Module | None) -> None:
        self.layers = ModuleList(copy.deepcopy(layer) for _ in range(num_layers))
        self.num_layers, self.norm = num_layers, norm

    def _through(self, x: Tensor, *args: Any, **kwargs: Any) -> Any:
        for layer in self.layers:
            x = layer(x, *args, **kwargs)
        return x if self.norm is None else self.norm(x)


class TransformerEncoder(_Stack):
    """Copies of one encoder layer, in a row. `enable_nested_tensor` changes nothing."""

    def __init__(
        self,
        encoder_layer: Module,
        num_layers: int,
        norm: Module | None = None,
        enable_nested_tensor: bool = True,
    ) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def forward(
        self, src: Tensor, mask: _Mask = None, src_key_padding_mask: _Mask = None, is_causal: bool = False
    ) -> Any:
        return self._through(src, mask, src_key_padding_mask, is_causal)


class TransformerDecoder(_Stack):
    """Copies of one decoder layer, in a row. It takes that layer's arguments."""

    def __init__(self, decoder_layer: Module, num_layers: int, norm: Module | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def forward(self, tgt: Tensor, *args: Any, **kwargs: Any) -> Any:
        return self._through(tgt, *args, **kwargs)


class Transformer(Module):
    """An encoder and a decoder. Further keywords go to their layers."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        **options: Any,
    ) -> None:
        self.d_model, self.nhead = d_model, nhead
        encoding = TransformerEncoderLayer(d_model, nhead, dim_feedforward, dropout, **options)
        decoding = TransformerDecoderLayer(d_model, nhead, dim_feedforward, dropout, **options)
        self.encoder = TransformerEncoder(encoding, num_encoder_layers, encoding.get_submodule("norm1"))
        self.decoder = TransformerDecoder(decoding, num_decoder_layers, decoding.get_submodule("norm1"))
        for parameter in self.parameters():
            if parameter.ndim > 1:
                init.xavier_uniform_(parameter)

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: _Mask = None,
        tgt_mask: _Mask = None,
        memory_mask: _Mask = None,
        src_key_padding_mask: _Mask = None,
        tgt_key_padding_mask: _Mask = None,
        memory_key_padding_mask: _Mask = None,
        src_is_causal: bool = False,
        **causality: bool,
    ) -> Any:
        memory = self.encoder(src, src_mask, src_key_padding_mask, src_is_causal)
        return self.decoder(
            tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask, **causality
        )

    @staticmethod
    def generate_square_subsequent_mask(sz: int, device: DeviceLike = None, dtype: Any = None) -> Tensor:
        """A mask that hides from each position those after it."""
        return full((sz, sz), -math.inf, dtype=dtype, device=device).triu(1)
