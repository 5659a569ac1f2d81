"""Activation functions, Neureka's own among them."""

from __future__ import annotations

import math

from neureka_py.base.errors import ArgumentError
from neureka_py.base.shapes import Axes
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.comparison import maximum, where
from neureka_py.operations.declare import composite, formula, in_floats

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772

sigmoid = formula(
    "sigmoid",
    "The logistic function, 1 / (1 + exp(-x)).",
    "1 / (1 + exp(-I[0]))",
    derivative="y * (1 - y)",
    aliases=["sig"],
    printed="sig",
)
softplus = formula(
    "softplus",
    "log(1 + exp(x)), without overflow.",
    "maximum(I[0], 0) + log1p(exp(-abs(I[0])))",
    derivative="sigmoid(I[0])",
    aliases=["lig", "ligmoid", "splus", "spls"],
    printed="softplus",
)
logsigmoid = formula("logsigmoid", "log(sigmoid(x)).", "-softplus(-I[0])", derivative="sigmoid(-I[0])")
silu = formula(
    "silu",
    "The sigmoid linear unit, or swish: x * sigmoid(x).",
    "I[0] / (1 + exp(-I[0]))",
    derivative="sigmoid(I[0]) * (1 + I[0] * (1 - sigmoid(I[0])))",
)
quick_gelu = formula(
    "quick_gelu",
    "x * sigmoid(1.702 * x), which Neureka calls gelu.",
    "I[0] * sigmoid(1.702 * I[0])",
    derivative="sigmoid(1.702 * I[0]) + 1.702 * (y * (1 - sigmoid(1.702 * I[0])))",
)
softsign = formula(
    "softsign", "x / (1 + abs(x)).", "I[0] / (1 + abs(I[0]))", derivative="1 / square(1 + abs(I[0]))"
)
gaus = formula(
    "gaus",
    "The Gaussian bell, exp(-x ** 2).",
    "exp(-square(I[0]))",
    derivative="-2 * (I[0] * y)",
    aliases=["gauss", "gaussian"],
    printed="gaus",
)
fast_gaus = formula(
    "fast_gaus",
    "A cheaper bell curve than gaus: 1 / (1 + x ** 2).",
    "1 / (1 + square(I[0]))",
    derivative="-2 * (I[0] * y) * y",
)
# These three are constant long before their powers overflow, so x is clipped.
fast_tanh = formula(
    "fast_tanh",
    "A cheaper S-curve than tanh: x / sqrt(1 + x ** 2).",
    "t = clip(I[0], -1e9, 1e9); t / sqrt(1 + t * t)",
    derivative="rsqrt(1 + I[0] * I[0]) ** 3",
)
gatu = formula(
    "gatu", "tanh(x ** 3).", "tanh(I[0] ** 3)", derivative="3 * square(clip(I[0], -1e6, 1e6)) * (1 - y * y)"
)
gasu = formula(
    "gasu",
    "x ** 3 / (1 + abs(x ** 3)).",
    "softsign(clip(I[0], -1e6, 1e6) ** 3)",
    derivative="3 * square(I[0] / (1 + abs(I[0] ** 3)))",
)


@composite("relu_backward(a, b)")
def relu_backward(error: Tensor, x: Tensor, /) -> Tensor:
    """The gradient of relu's input, from that of its result (`error`) and either its input or its result."""
    return where(x <= 0, 0, error)


def _relu_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    return relu_backward(error, call.output)


@composite(
    "relu(a)",
    reverse=_relu_reverse,
    derivatives=["where(y <= 0, 0, 1)"],
)
def relu(x: Tensor, /) -> Tensor:
    """The rectified linear unit, max(x, 0). NaN stays NaN."""
    return maximum(x, 0)


@composite("leaky_relu(a)")
def leaky_relu(x: Tensor, /, negative_slope: Operand = 0.01) -> Tensor:
    """x above 0, else negative_slope * x. This is what Neureka calls relu."""
    return where(x > 0, x, x * negative_slope)


@composite("elu(a)")
def elu(x: Tensor, /, alpha: float = 1.0) -> Tensor:
    """x above 0, else alpha * (exp(x) - 1)."""
    # The inner `where` keeps the unused branch finite, and with it the gradient.
    return where(x > 0, x, alpha * where(x > 0, 0, x).expm1())


@composite("selu(a)")
def selu(x: Tensor, /) -> Tensor:
    """The self-normalising, scaled elu."""
    return _SELU_SCALE * elu(x, _SELU_ALPHA)


def _gelu_by_tanh(x: Tensor) -> Tensor:
    held = where(abs(x) > 100, 100 * x.detach().sign(), x)  # tanh is constant long before the cube overflows.
    return 0.5 * x * (1 + (math.sqrt(2 / math.pi) * (held + 0.044715 * held * held * held)).tanh())


@composite("gelu(a) + gelu(b, approximate='tanh')")
def gelu(x: Tensor, /, approximate: str = "none") -> Tensor:
    """x times the normal distribution function at x, exact or with approximate="tanh"."""
    if approximate == "none":
        return in_floats(lambda x: 0.5 * x * (1 + (x * math.sqrt(0.5)).erf()), x)
    if approximate == "tanh":
        return in_floats(_gelu_by_tanh, x)
    raise ArgumentError(f"approximate is 'none' or 'tanh', not {approximate!r}")


@composite("softmax_backward(a, softmax(b), axis=1)")
def softmax_backward(error: Tensor, y: Tensor, /, axis: Axes = -1) -> Tensor:
    """The gradient of softmax's input, from that of its result (`error`) and the result y."""
    return y * (error - (error * y).sum(axis, keepdims=True))


def _softmax_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    return softmax_backward(error, call.output, call.params["axis"])


def _log_softmax_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    return error - call.output.exp() * error.sum(call.params["axis"], keepdims=True)


def _below_maximum(x: Tensor, axis: Axes) -> Tensor:
    return x - x.max(axis, keepdims=True) if x.size else x


@composite("softmax(a, axis=0)", reverse=_softmax_reverse)
def softmax(x: Tensor, /, axis: Axes = -1) -> Tensor:
    """exp(x), scaled to sum to 1 along `axis`."""

    def normalised(x: Tensor) -> Tensor:
        powers = _below_maximum(x, axis).exp()
        return powers / powers.sum(axis, keepdims=True)

    return in_floats(normalised, x)


@composite("log_softmax(a)", reverse=_log_softmax_reverse)
def log_softmax(x: Tensor, /, axis: Axes = -1) -> Tensor:
    """log(softmax(x)), without underflow."""

    def normalised(x: Tensor) -> Tensor:
        shifted = _below_maximum(x, axis)
        return shifted - shifted.exp().sum(axis, keepdims=True).log()

    return in_floats(normalised, x)
