"""Linear layers, and the other small layers that have parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from neureka_py.base.dtypes import DTypeLike
from neureka_py.base.errors import ArgumentError, ShapeError, suggest
from neureka_py.base.shapes import as_shape
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Tensor, TensorLike
from neureka_py.language.function import Function
from neureka_py.nn import functional as F
from neureka_py.nn import init
from neureka_py.nn.module import Module
from neureka_py.nn.parameter import OptionalParameter, Parameter, new_parameter
from neureka_py.operations.creation import full
from neureka_py.runtime.discovery import DeviceLike


class Linear(Module):
    """input @ weight.T + bias, with a weight (out_features, in_features)."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.in_features, self.out_features = in_features, out_features
        self.weight = new_parameter((out_features, in_features), device, dtype)
        self.bias: OptionalParameter = new_parameter((out_features,), device, dtype) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.by_fan_in_(self.in_features, self.weight, self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return (
            f"in_features={self.in_features}, out_features={self.out_features}, bias={self.bias is not None}"
        )


class TiedLinear(Module):
    """A linear layer that uses the transposed weight of `source`, with a bias of its own."""

    _shown = ("in_features", "out_features")

    def __init__(self, source: Linear, bias: bool = True) -> None:
        self.weight = weight = source.weight
        self.in_features, self.out_features = weight.shape
        self.bias: OptionalParameter = (
            new_parameter(weight.shape[1:], weight.device, weight.dtype) if bias else None
        )

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight.T, self.bias)


class SparseLinear(Linear):
    """relu(Linear(input)), which in training keeps a running estimate of each unit's mean activation.

    Add `penalty(output)` to the loss to pull those towards `target`.
    """

    mean_activation: Tensor

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        *,
        target: float = 0.05,
        beta: float = 0.1,
        momentum: float = 0.1,
    ) -> None:
        super().__init__(in_features, out_features, bias, device, dtype)
        self.target, self.beta, self.momentum = target, beta, momentum
        self.register_buffer("mean_activation", full(out_features, 0.0, dtype=dtype, device=device))

    def forward(self, input: Tensor) -> Tensor:
        output = super().forward(input).relu()
        if self.training and output.size:
            with no_grad():
                self.mean_activation += self.momentum * (self._batch_mean(output) - self.mean_activation)
        return output

    def penalty(self, output: Tensor) -> Tensor:
        """beta * sum(KL(target || mean_activation)). The gradient flows to the batch mean of `output`."""
        mean = self._batch_mean(output)
        return self.beta * F.sparsity_penalty(self.mean_activation + (mean - mean.detach()), self.target)

    def _batch_mean(self, output: Tensor) -> Tensor:
        if output.shape[-1:] != (self.out_features,):
            raise ShapeError(
                f"the layer's output ends in {self.out_features} units, unlike shape {output.shape}"
            )
        return output.mean(tuple(range(output.ndim - 1)))


class Embedding(Module):
    """A table of vectors, looked up by index. Row `padding_idx` starts at zero and is not trained."""

    _shown = ("num_embeddings", "embedding_dim", "padding_idx")

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        shape = (num_embeddings, embedding_dim)
        if padding_idx is not None and not -num_embeddings <= padding_idx < num_embeddings:
            raise ArgumentError(f"padding_idx {padding_idx} is not among the {num_embeddings} embeddings")
        if _weight is not None and _weight.shape != shape:
            raise ShapeError(f"the weight must have shape {shape}, not {_weight.shape}")
        self.num_embeddings, self.embedding_dim = shape
        self.padding_idx = None if padding_idx is None else padding_idx % num_embeddings
        self.max_norm, self.norm_type = max_norm, norm_type
        self.scale_grad_by_freq, self.sparse = scale_grad_by_freq, sparse
        self.weight = Parameter(
            new_parameter(shape, device, dtype) if _weight is None else _weight, not _freeze
        )
        if _weight is None:
            self.reset_parameters()

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
    ) -> Self:
        if embeddings.ndim != 2:
            raise ShapeError(f"the embeddings must be a matrix, not of shape {embeddings.shape}")
        rows, columns = embeddings.shape
        return cls(
            rows, columns, padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse, embeddings, freeze
        )

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        if self.padding_idx is not None:
            with no_grad():
                self.weight[self.padding_idx] = 0

    def forward(self, input: Tensor) -> Tensor:
        settings = (self.max_norm, self.norm_type, self.scale_grad_by_freq, self.sparse)
        return F.embedding(input, self.weight, self.padding_idx, *settings)


class PReLU(Module):
    """A leaky ReLU with learned slopes: one in all, one per channel, or, given a shape, one per element."""

    _shown = ("num_parameters",)

    def __init__(
        self,
        num_parameters: int | tuple[int, ...] = 1,
        init: float = 0.25,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.num_parameters, self.init = num_parameters, init
        self.weight = new_parameter(as_shape(num_parameters), device, dtype, float(init))

    def reset_parameters(self) -> None:
        init.constant_(self.weight, self.init)

    def forward(self, input: Tensor) -> Tensor:
        return F.prelu(input, self.weight)


class Expression(Module):
    """A layer that is one fused expression: `Expression("tanh(x @ w + b)", w=..., b=...)`.

    Numbers stay constants, and all other values become parameters. A call gives I[0], I[1]..., and then
    the remaining names, by keyword or in the order of `inputs`.
    """

    def __init__(self, text: str, /, **values: TensorLike) -> None:
        self._function = Function(text)
        self._bound = tuple(values)
        self.inputs = tuple(name for name in self._function.names if name not in values)
        for name, value in values.items():
            if name not in self._function.names:
                raise ArgumentError(f"{text!r} does not use '{name}'{suggest(name, self.inputs)}")
            if hasattr(self, name):
                raise ArgumentError(
                    f"'{name}' already names an attribute of every layer; choose another name"
                )
            setattr(self, name, value if isinstance(value, Parameter | int | float) else Parameter(value))

    def forward(self, /, *args: TensorLike, **named: TensorLike) -> Tensor | Any:
        count = self._function.arity
        by_position = dict(zip(self.inputs, args[count:], strict=False))
        if self.inputs and len(args) > count + len(self.inputs):
            raise ArgumentError(f"{self!r} takes {count + len(self.inputs)} inputs, not {len(args)}")
        own = {name: getattr(self, name) for name in self._bound}
        return self._function(*(args[:count] if self.inputs else args), **by_position, **named, **own)

    if TYPE_CHECKING:  # The keywords name its parameters.

        def __getattr__(self, name: str) -> Parameter: ...

    def extra_repr(self) -> str:
        return repr(str(self._function))
