# Generated from the registry by docs/generate.py.
# mypy: disable-error-code="overload-overlap, overload-cannot-match, misc"
# pyright: reportOverlappingOverload=false, reportIncompatibleMethodOverride=false
# ruff: noqa
import builtins
from collections.abc import Sequence
from typing import Literal, Self, overload
from neureka_py.core.tensors.tensor import Tensor, TensorLike
from neureka_py.base.shapes import Axes
from neureka_py.operations.pooling import OutputSize
from neureka_py.operations.sliding import PerAxis

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "avg_pool1d",
    "avg_pool2d",
    "batch_norm",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "conv1d",
    "conv2d",
    "conv_transpose1d",
    "conv_transpose2d",
    "cosine_similarity",
    "cross_entropy",
    "gelu",
    "glu",
    "group_norm",
    "huber_loss",
    "kl_div",
    "l1_loss",
    "layer_norm",
    "linear",
    "logsigmoid",
    "max_pool1d",
    "max_pool2d",
    "mse_loss",
    "nll_loss",
    "normalize",
    "one_hot",
    "prelu",
    "rms_norm",
    "scaled_dot_product_attention",
    "sigmoid",
    "smooth_l1_loss",
    "softsign",
    "sparsity_penalty",
    "tanh",
]

def adaptive_avg_pool1d(
    input: TensorLike,
    output_size: OutputSize,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The mean of each window, with windows that give `output_size`."""

def adaptive_avg_pool2d(
    input: TensorLike,
    output_size: OutputSize,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The mean of each window, with windows that give `output_size`."""

def adaptive_max_pool1d(
    input: TensorLike,
    output_size: OutputSize,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The maximum of each window, with windows that give `output_size`."""

def adaptive_max_pool2d(
    input: TensorLike,
    output_size: OutputSize,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The maximum of each window, with windows that give `output_size`."""

def avg_pool1d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    ceil_mode: builtins.bool = False,
    count_include_pad: builtins.bool = True,
    divisor_override: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The mean of each window."""

def avg_pool2d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    ceil_mode: builtins.bool = False,
    count_include_pad: builtins.bool = True,
    divisor_override: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The mean of each window."""

def batch_norm(
    input: TensorLike,
    running_mean: TensorLike | None = None,
    running_var: TensorLike | None = None,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    training: builtins.bool = False,
    momentum: TensorLike = 0.1,
    eps: builtins.float = 1e-05,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Each channel, axis 1, standardised, scaled and shifted.

    Training uses the batch's statistics, and moves the running ones towards them in place."""

def binary_cross_entropy(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    reduction: str = "mean",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cross-entropy of probabilities. An input or a target outside 0 to 1 gives NaN."""

def binary_cross_entropy_with_logits(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    reduction: str = "mean",
    pos_weight: TensorLike | None = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cross-entropy of sigmoid(input), without overflow."""

def conv1d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis | str = 0,
    dilation: PerAxis = 1,
    groups: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """PyTorch's 1-D convolution, a cross-correlation. `padding` may be 'same' or 'valid'."""

def conv2d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis | str = 0,
    dilation: PerAxis = 1,
    groups: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """PyTorch's 2-D convolution, a cross-correlation. `padding` may be 'same' or 'valid'."""

def conv_transpose1d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    output_padding: PerAxis = 0,
    groups: builtins.int = 1,
    dilation: PerAxis = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The adjoint of conv1d, which enlarges. The weight's first axis is the input's."""

def conv_transpose2d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    output_padding: PerAxis = 0,
    groups: builtins.int = 1,
    dilation: PerAxis = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The adjoint of conv2d, which enlarges. The weight's first axis is the input's."""

@overload
def cosine_similarity(
    x1: TensorLike,
    x2: TensorLike,
    axis: builtins.int = 1,
    eps: builtins.float = 1e-08,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cosine of the angle between vectors along `axis`."""

@overload
def cosine_similarity(
    x1: TensorLike,
    x2: TensorLike,
    dim: builtins.int = 1,
    eps: builtins.float = 1e-08,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cosine of the angle between vectors along `axis`."""

def cross_entropy(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    ignore_index: builtins.int = -100,
    reduction: str = "mean",
    label_smoothing: builtins.float = 0.0,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cross-entropy of softmax(input) along axis 1, against class numbers or probabilities."""

def gelu(
    x: TensorLike,
    /,
    approximate: str = "none",
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x times the normal distribution function at x, exact or with approximate="tanh"."""

@overload
def glu(
    input: TensorLike,
    axis: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""

@overload
def glu(
    input: TensorLike,
    dim: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""

def group_norm(
    input: TensorLike,
    num_groups: builtins.int,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: builtins.float = 1e-05,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Mean 0 and variance 1 within each sample's groups of channels, then scaled and shifted by channel."""

def huber_loss(
    input: TensorLike,
    target: TensorLike,
    reduction: str = "mean",
    delta: builtins.float = 1.0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Half the squared difference up to `delta`, and a straight line from there on."""

def kl_div(
    input: TensorLike,
    target: TensorLike,
    *,
    reduction: str = "mean",
    log_target: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """target * (log(target) - input), for log-probabilities. "batchmean" gives the KL divergence."""

def l1_loss(
    input: TensorLike,
    target: TensorLike,
    *,
    reduction: str = "mean",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The absolute difference, reduced by "mean", "sum" or "none"."""

def layer_norm(
    input: TensorLike,
    normalized_shape: builtins.int | Sequence[builtins.int],
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: builtins.float = 1e-05,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Mean 0 and variance 1 over the last axes, then scaled by `weight` and shifted by `bias`."""

def linear(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A fully connected layer: input @ weight.T + bias."""

def logsigmoid(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """log(sigmoid(x))."""

@overload
def max_pool1d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    return_indices: Literal[False] = False,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool1d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    *,
    return_indices: Literal[True],
) -> tuple[Tensor, Tensor]:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool1d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    return_indices: builtins.bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool2d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    return_indices: Literal[False] = False,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool2d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    *,
    return_indices: Literal[True],
) -> tuple[Tensor, Tensor]:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool2d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    return_indices: builtins.bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    """The maximum of each window. The first one gets the gradient."""

def mse_loss(
    input: TensorLike,
    target: TensorLike,
    *,
    reduction: str = "mean",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The squared difference, reduced by "mean", "sum" or "none"."""

def nll_loss(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    ignore_index: builtins.int = -100,
    reduction: str = "mean",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Minus the log-probability that `input` gives each target class."""

@overload
def normalize(
    input: TensorLike,
    p: builtins.float = 2.0,
    axis: Axes = 1,
    eps: builtins.float = 1e-12,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Divided by its p-norm along `axis`, or by `eps` if that is larger."""

@overload
def normalize(
    input: TensorLike,
    p: builtins.float = 2.0,
    dim: Axes = 1,
    eps: builtins.float = 1e-12,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Divided by its p-norm along `axis`, or by `eps` if that is larger."""

def one_hot(
    input: TensorLike,
    num_classes: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A new last axis with 1 at each class number. Without `num_classes`, the largest is read to find it."""

def prelu(
    input: TensorLike, weight: TensorLike, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x above 0, else weight * x. A vector has one slope for each channel; other shapes broadcast."""

def rms_norm(
    input: TensorLike,
    normalized_shape: builtins.int | Sequence[builtins.int],
    weight: TensorLike | None = None,
    eps: builtins.float | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Divided by the root mean square over the last axes, then scaled by `weight`."""

def scaled_dot_product_attention(
    query: TensorLike,
    key: TensorLike,
    value: TensorLike,
    attn_mask: TensorLike | None = None,
    dropout_p: builtins.float = 0.0,
    is_causal: builtins.bool = False,
    *,
    scale: builtins.float | None = None,
    enable_gqa: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """softmax(query @ key.mT * scale) @ value. A bool mask is true where to attend; a float one is added.

    With `enable_gqa`, each head of the keys and values serves several heads of the queries."""

def sigmoid(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The logistic function, 1 / (1 + exp(-x))."""

def smooth_l1_loss(
    input: TensorLike,
    target: TensorLike,
    *,
    reduction: str = "mean",
    beta: builtins.float = 1.0,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The absolute difference, made quadratic within `beta` of zero."""

def softsign(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """x / (1 + abs(x))."""

def sparsity_penalty(
    activation: TensorLike,
    target: builtins.float = 0.05,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The sum of KL(target || activation) over units' mean activations.

    Within 0.001 of 0 and 1, and beyond them, it goes on as a straight line, so that it stays finite."""

def tanh(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The hyperbolic tangent."""
