"""Normalisation layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import Shape, as_shape
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn import init
from neureka_py.nn.module import Module
from neureka_py.nn.parameter import OptionalParameter, new_parameter
from neureka_py.operations.creation import full
from neureka_py.runtime.discovery import DeviceLike


class _Norm(Module):
    def __init__(
        self, shape: Shape, weight: bool, bias: bool, device: DeviceLike, dtype: DTypeLike | None
    ) -> None:
        self.weight: OptionalParameter = new_parameter(shape, device, dtype, 1.0) if weight else None
        self.bias: OptionalParameter = new_parameter(shape, device, dtype) if weight and bias else None

    def reset_parameters(self) -> None:
        for parameter, value in ((self.weight, 1), (self.bias, 0)):
            if parameter is not None:
                init.constant_(parameter, value)


class LayerNorm(_Norm):
    """Mean 0 and variance 1 over the last axes, then a learned scale and shift."""

    _shown = ("normalized_shape", "eps", "elementwise_affine")

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.normalized_shape = as_shape(normalized_shape)
        self.eps, self.elementwise_affine = eps, elementwise_affine
        super().__init__(self.normalized_shape, elementwise_affine, bias, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)


class RMSNorm(_Norm):
    """A root mean square of 1 over the last axes, then a learned scale."""

    _shown = LayerNorm._shown

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float | None = None,
        elementwise_affine: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.normalized_shape = as_shape(normalized_shape)
        self.eps, self.elementwise_affine = eps, elementwise_affine
        super().__init__(self.normalized_shape, elementwise_affine, False, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.rms_norm(input, self.normalized_shape, self.weight, self.eps)


class GroupNorm(_Norm):
    """Mean 0 and variance 1 within each sample's groups of channels, then a learned scale and shift."""

    _shown = ("num_groups", "num_channels", "eps", "affine")

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        *,
        bias: bool = True,
    ) -> None:
        if num_groups < 1 or num_channels % num_groups:
            raise ArgumentError(f"{num_channels} channels do not split into {num_groups} groups")
        self.num_groups, self.num_channels, self.eps, self.affine = num_groups, num_channels, eps, affine
        super().__init__((num_channels,), affine, bias, device, dtype)

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)


class _BatchNorm(_Norm):
    _ranks: ClassVar[tuple[int, ...]]
    _shown = ("num_features", "eps", "momentum", "affine", "track_running_stats")
    _STATISTICS = (("running_mean", 0.0), ("running_var", 1.0), ("num_batches_tracked", 0))
    running_mean: Tensor | None
    running_var: Tensor | None
    num_batches_tracked: Tensor | None

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__((num_features,), affine, bias, device, dtype)
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        for name, start in self._STATISTICS:
            shape, kind = ((), dtypes.int64) if isinstance(start, int) else ((num_features,), dtype)
            self.register_buffer(
                name, full(shape, start, dtype=kind, device=device) if track_running_stats else None
            )

    def reset_running_stats(self) -> None:
        for name, start in self._STATISTICS if self.track_running_stats else ():
            init.constant_(getattr(self, name), start)

    def reset_parameters(self) -> None:
        super().reset_parameters()
        self.reset_running_stats()

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in self._ranks:
            ranks = " or ".join(map(str, self._ranks))
            raise ShapeError(
                f"{type(self).__name__} takes {ranks} axes, with channels second, not shape {input.shape}"
            )
        count, mean = self.num_batches_tracked, self.running_mean
        if mean is None or (self.training and not self.track_running_stats):
            return F.batch_norm(input, None, None, self.weight, self.bias, True, 0.0, self.eps)
        momentum: Tensor | float = self.momentum or 0.0
        if self.momentum is None and count is not None:  # A plain average over all batches so far.
            momentum = 1 / (count + 1).astype(dtypes.above_half(mean.dtype))
        output = F.batch_norm(
            input, mean, self.running_var, self.weight, self.bias, self.training, momentum, self.eps
        )
        if self.training and count is not None:
            with no_grad():
                count += 1
        return output


class BatchNorm1d(_BatchNorm):
    """Standardises each channel of (N, C) or (N, C, L) over the batch, or by running statistics."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Standardises each channel of (N, C, H, W) over the batch, or by running statistics."""

    _ranks = (4,)
