"""Layers without parameters. Each keeps its settings as attributes, and hands them to one function."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from neureka_py.base.errors import ArgumentError
from neureka_py.base.shapes import as_axis, replaced
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn.module import Module
from neureka_py.operations.dropout import checked_probability
from neureka_py.operations.sliding import PerAxis
from neureka_py.operations.views import flatten, reshape


class Applying(Module):
    """Calls the `function` that its class names, with its settings as keywords."""

    _function: ClassVar[Callable[..., Any]]

    def __init_subclass__(cls, function: Callable[..., Any] | None = None) -> None:
        if function is not None:
            cls._function = staticmethod(function)
            cls.__doc__ = cls.__doc__ or function.__doc__

    def _keep(self, **settings: Any) -> None:
        if any(isinstance(each, Tensor) and each.ndim for each in settings.values()):
            name = type(self).__name__
            raise ArgumentError(f"{name}(...) takes settings and makes a layer; apply it as {name}()(input)")
        vars(self).update(settings, _shown=tuple(settings))

    def _attributes(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def forward(self, input: Tensor) -> Any:
        function = type(self)._function
        return function(input, **self._attributes(self._shown)) if self._shown else function(input)


class Identity(Module):
    """Returns its input. It takes any arguments, to stand in for another layer."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def forward(self, input: Any) -> Any:
        return input


class Flatten(Applying, function=flatten):
    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self._keep(start_dim=start_dim, end_dim=end_dim)


class Unflatten(Module):
    """Cuts one axis into several."""

    _shown = ("dim", "unflattened_size")

    def __init__(self, dim: int, unflattened_size: tuple[int, ...]) -> None:
        self.dim, self.unflattened_size = dim, tuple(unflattened_size)

    def forward(self, input: Tensor) -> Tensor:
        return reshape(input, replaced(input.shape, as_axis(self.dim, input.ndim), *self.unflattened_size))


class _MaybeInPlace(Applying):
    inplace: bool

    def __init__(self, inplace: bool = False) -> None:
        self._keep(inplace=inplace)

    def forward(self, input: Tensor) -> Any:
        return type(self)._function(input, self.inplace)


class ReLU(_MaybeInPlace, function=F.relu): ...


class ReLU6(_MaybeInPlace, function=F.relu6): ...


class SELU(_MaybeInPlace, function=F.selu): ...


class SiLU(_MaybeInPlace, function=F.silu): ...


class Sigmoid(Applying, function=F.sigmoid): ...


class LogSigmoid(Applying, function=F.logsigmoid): ...


class Tanh(Applying, function=F.tanh): ...


class Softsign(Applying, function=F.softsign): ...


class LeakyReLU(Applying, function=F.leaky_relu):
    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self._keep(negative_slope=negative_slope, inplace=inplace)


class ELU(Applying, function=F.elu):
    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        self._keep(alpha=alpha, inplace=inplace)


class Hardtanh(Applying, function=F.hardtanh):
    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        self._keep(min_val=min_val, max_val=max_val, inplace=inplace)


class GELU(Applying, function=F.gelu):
    def __init__(self, approximate: str = "none") -> None:
        self._keep(approximate=approximate)


class Softplus(Applying, function=F.softplus):
    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        self._keep(beta=beta, threshold=threshold)


class GLU(Applying, function=F.glu):
    def __init__(self, dim: int = -1) -> None:
        self._keep(dim=dim)


class _AlongClasses(Applying):
    def __init__(self, dim: int | None = None) -> None:
        self._keep(dim=dim)


class Softmax(_AlongClasses, function=F.softmax): ...


class LogSoftmax(_AlongClasses, function=F.log_softmax): ...


class _Dropout(Applying):
    p: float
    inplace: bool

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        self._keep(p=checked_probability(p), inplace=inplace)

    def forward(self, input: Tensor) -> Any:
        return type(self)._function(input, self.p, self.training, self.inplace)


class Dropout(_Dropout, function=F.dropout): ...


class Dropout2d(_Dropout, function=F.dropout2d): ...


class _MaxPool(Applying):
    def __init__(
        self,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        self._keep(
            kernel_size=kernel_size,
            stride=kernel_size if stride is None else stride,
            padding=padding,
            dilation=dilation,
            return_indices=return_indices,
            ceil_mode=ceil_mode,
        )


class MaxPool1d(_MaxPool, function=F.max_pool1d): ...


class MaxPool2d(_MaxPool, function=F.max_pool2d): ...


class _AvgPool(Applying):
    def __init__(
        self,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        self._keep(
            kernel_size=kernel_size,
            stride=kernel_size if stride is None else stride,
            padding=padding,
            ceil_mode=ceil_mode,
            count_include_pad=count_include_pad,
            divisor_override=divisor_override,
        )


class AvgPool1d(_AvgPool, function=F.avg_pool1d): ...


class AvgPool2d(_AvgPool, function=F.avg_pool2d): ...


class _AdaptivePool(Applying):
    def __init__(self, output_size: int | tuple[int | None, ...]) -> None:
        self._keep(output_size=output_size)


class AdaptiveAvgPool1d(_AdaptivePool, function=F.adaptive_avg_pool1d): ...


class AdaptiveAvgPool2d(_AdaptivePool, function=F.adaptive_avg_pool2d): ...


class AdaptiveMaxPool1d(_AdaptivePool, function=F.adaptive_max_pool1d): ...


class AdaptiveMaxPool2d(_AdaptivePool, function=F.adaptive_max_pool2d): ...
