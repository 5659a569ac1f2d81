"""Layers without parameters. Each keeps its settings as attributes, and hands them to one function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from neureka_py.base.errors import ArgumentError
from neureka_py.base.shapes import as_axis, replaced
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn.module import Module
from neureka_py.operations.dropout import checked_probability
from neureka_py.operations.sliding import PerAxis
from neureka_py.operations.views import flatten, reshape


class FunctionLayer(Module):
    """A layer that calls the `function` in its class statement, and passes its settings as keywords."""

    _function: ClassVar[Callable[..., Tensor]]

    def __init_subclass__(cls, function: Callable[..., Any] | None = None) -> None:
        if function is not None:
            cls._function = staticmethod(function)

    def _set_settings(self, **settings: object) -> None:
        if any(isinstance(each, Tensor) and each.ndim for each in settings.values()):
            name = type(self).__name__
            raise ArgumentError(f"{name}(...) takes settings and makes a layer; apply it as {name}()(input)")
        vars(self).update(settings, _shown=tuple(settings))

    def _attributes(self, names: Iterable[str]) -> dict[str, object]:
        return {name: getattr(self, name) for name in names}

    def forward(self, input: Tensor) -> Tensor:
        function = type(self)._function
        return function(input, **self._attributes(self._shown)) if self._shown else function(input)


class Identity(Module):
    """Returns its input. It takes any arguments, to stand in for another layer."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def forward(self, input: Any) -> Tensor | Any:
        return input


class Flatten(FunctionLayer, function=flatten):
    """Merges the axes from `start_dim` to `end_dim` into one."""

    start_dim: int
    end_dim: int

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self._set_settings(start_dim=start_dim, end_dim=end_dim)


class Unflatten(Module):
    """Splits one axis into several."""

    _shown = ("dim", "unflattened_size")

    def __init__(self, dim: int, unflattened_size: Sequence[int]) -> None:
        self.dim, self.unflattened_size = dim, tuple(unflattened_size)

    def forward(self, input: Tensor) -> Tensor:
        return reshape(input, replaced(input.shape, as_axis(self.dim, input.ndim), *self.unflattened_size))


class _MaybeInPlace(FunctionLayer):
    inplace: bool

    def __init__(self, inplace: bool = False) -> None:
        self._set_settings(inplace=inplace)

    def forward(self, input: Tensor) -> Tensor:
        return type(self)._function(input, self.inplace)


class ReLU(_MaybeInPlace, function=F.relu):
    """max(x, 0)."""


class ReLU6(_MaybeInPlace, function=F.relu6):
    """x, clipped to the range from 0 to 6."""


class SELU(_MaybeInPlace, function=F.selu):
    """A scaled ELU that keeps the mean near 0 and the variance near 1."""


class SiLU(_MaybeInPlace, function=F.silu):
    """x * sigmoid(x)."""


class Sigmoid(FunctionLayer, function=F.sigmoid):
    """1 / (1 + exp(-x))."""


class LogSigmoid(FunctionLayer, function=F.logsigmoid):
    """log(sigmoid(x))."""


class Tanh(FunctionLayer, function=F.tanh):
    """The hyperbolic tangent."""


class Softsign(FunctionLayer, function=F.softsign):
    """x / (1 + |x|)."""


class LeakyReLU(FunctionLayer, function=F.leaky_relu):
    """x where it is positive, and `negative_slope` * x elsewhere."""

    negative_slope: float
    inplace: bool

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self._set_settings(negative_slope=negative_slope, inplace=inplace)


class ELU(FunctionLayer, function=F.elu):
    """x where it is positive, and `alpha` * (exp(x) - 1) elsewhere."""

    alpha: float
    inplace: bool

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        self._set_settings(alpha=alpha, inplace=inplace)


class Hardtanh(FunctionLayer, function=F.hardtanh):
    """x, clipped to the range from `min_val` to `max_val`."""

    min_val: float
    max_val: float
    inplace: bool

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        self._set_settings(min_val=min_val, max_val=max_val, inplace=inplace)


class GELU(FunctionLayer, function=F.gelu):
    """x times the normal distribution function at x, exact or with approximate="tanh"."""

    approximate: str

    def __init__(self, approximate: str = "none") -> None:
        self._set_settings(approximate=approximate)


class Softplus(FunctionLayer, function=F.softplus):
    """log(1 + exp(beta * x)) / beta, and x itself where beta * x is above `threshold`."""

    beta: float
    threshold: float

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        self._set_settings(beta=beta, threshold=threshold)


class GLU(FunctionLayer, function=F.glu):
    """The first half along `dim`, times the sigmoid of the second half."""

    dim: int

    def __init__(self, dim: int = -1) -> None:
        self._set_settings(dim=dim)


class _SoftmaxBase(FunctionLayer):
    dim: int | None

    def __init__(self, dim: int | None = None) -> None:
        self._set_settings(dim=dim)


class Softmax(_SoftmaxBase, function=F.softmax):
    """exp(x), scaled to sum to 1 along `dim`."""


class LogSoftmax(_SoftmaxBase, function=F.log_softmax):
    """The logarithm of softmax, computed without overflow."""


class _DropoutBase(FunctionLayer):
    p: float
    inplace: bool

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        self._set_settings(p=checked_probability(p), inplace=inplace)

    def forward(self, input: Tensor) -> Tensor:
        return type(self)._function(input, self.p, self.training, self.inplace)


class Dropout(_DropoutBase, function=F.dropout):
    """In training, zeroes each element with probability `p`, and divides the rest by 1 - p."""


class Dropout2d(_DropoutBase, function=F.dropout2d):
    """Dropout of whole channels."""


class _MaxPool(FunctionLayer):
    kernel_size: PerAxis
    stride: PerAxis
    padding: PerAxis
    dilation: PerAxis
    return_indices: bool
    ceil_mode: bool

    def __init__(
        self,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        self._set_settings(
            kernel_size=kernel_size,
            stride=kernel_size if stride is None else stride,
            padding=padding,
            dilation=dilation,
            return_indices=return_indices,
            ceil_mode=ceil_mode,
        )


class MaxPool1d(_MaxPool, function=F.max_pool1d):
    """The maximum of each window, over sequences (N, C, L)."""


class MaxPool2d(_MaxPool, function=F.max_pool2d):
    """The maximum of each window, over images (N, C, H, W)."""


class _AvgPool(FunctionLayer):
    kernel_size: PerAxis
    stride: PerAxis
    padding: PerAxis
    ceil_mode: bool
    count_include_pad: bool
    divisor_override: int | None

    def __init__(
        self,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        self._set_settings(
            kernel_size=kernel_size,
            stride=kernel_size if stride is None else stride,
            padding=padding,
            ceil_mode=ceil_mode,
            count_include_pad=count_include_pad,
            divisor_override=divisor_override,
        )


class AvgPool1d(_AvgPool, function=F.avg_pool1d):
    """The mean of each window, over sequences (N, C, L)."""


class AvgPool2d(_AvgPool, function=F.avg_pool2d):
    """The mean of each window, over images (N, C, H, W)."""


class _AdaptivePool(FunctionLayer):
    output_size: int | Sequence[int | None]

    def __init__(self, output_size: int | Sequence[int | None]) -> None:
        self._set_settings(output_size=output_size)


class AdaptiveAvgPool1d(_AdaptivePool, function=F.adaptive_avg_pool1d):
    """AvgPool1d with windows chosen to give `output_size`."""


class AdaptiveAvgPool2d(_AdaptivePool, function=F.adaptive_avg_pool2d):
    """AvgPool2d with windows chosen to give `output_size`."""


class AdaptiveMaxPool1d(_AdaptivePool, function=F.adaptive_max_pool1d):
    """MaxPool1d with windows chosen to give `output_size`."""


class AdaptiveMaxPool2d(_AdaptivePool, function=F.adaptive_max_pool2d):
    """MaxPool2d with windows chosen to give `output_size`."""
