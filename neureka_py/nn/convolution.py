"""Convolution layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from neureka_py.base.dtypes import DTypeLike
from neureka_py.base.errors import ArgumentError
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn import init
from neureka_py.nn.module import Module
from neureka_py.nn.parameter import OptionalParameter, new_parameter
from neureka_py.operations.convolution import same_padding
from neureka_py.operations.sliding import PerAxis, per_axis, span
from neureka_py.runtime.discovery import DeviceLike


class _ConvBase(Module):
    _axes: ClassVar[int]
    _is_transposed: ClassVar[bool] = False
    _shown = ("in_channels", "out_channels", "kernel_size", "stride", "padding", "dilation", "groups")

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: PerAxis,
        stride: PerAxis = 1,
        padding: PerAxis | str = 0,
        dilation: PerAxis = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ArgumentError(f"groups={groups} must divide both {in_channels} and {out_channels} channels")
        modes = ("zeros",) if self._is_transposed else ("zeros", "reflect", "replicate", "circular")
        if padding_mode not in modes:
            raise ArgumentError(f"padding_mode is one of {', '.join(modes)}, not {padding_mode!r}")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size = per_axis("kernel_size", kernel_size, self._axes)
        self.stride = per_axis("stride", stride, self._axes)
        self.dilation = per_axis("dilation", dilation, self._axes)
        is_named = padding == "valid" or (padding == "same" and max(self.stride) == 1)
        if isinstance(padding, str) and (self._is_transposed or not is_named):
            raise ArgumentError(
                f"padding is a size, or for Conv 'valid' or with stride 1 'same', not {padding!r}"
            )
        self.padding = padding if isinstance(padding, str) else per_axis("padding", padding, self._axes, 0)
        self.padding_mode = padding_mode
        first, second = (in_channels, out_channels) if self._is_transposed else (out_channels, in_channels)
        self.weight = new_parameter((first, second // groups, *self.kernel_size), device, dtype)
        self.bias: OptionalParameter = new_parameter((out_channels,), device, dtype) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.by_fan_in_(init.fans(self.weight)[0], self.weight, self.bias)


class _Conv(_ConvBase):
    def forward(self, input: Tensor) -> Tensor:
        padding: PerAxis | str = self.padding
        if self.padding_mode != "zeros" and padding != "valid":
            pairs = (
                same_padding(self.kernel_size, self.dilation)
                if isinstance(self.padding, str)
                else [(n, n) for n in self.padding]
            )
            input, padding = F.pad(input, [n for pair in pairs[::-1] for n in pair], self.padding_mode), 0
        convolve = F.conv1d if self._axes == 1 else F.conv2d
        return convolve(input, self.weight, self.bias, self.stride, padding, self.dilation, self.groups)


class _ConvTranspose(_ConvBase):
    _is_transposed = True
    padding: tuple[int, ...]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: PerAxis,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        output_padding: PerAxis = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: PerAxis = 1,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            bias,
            padding_mode,
            device,
            dtype,
        )
        self.output_padding = per_axis("output_padding", output_padding, self._axes, 0)

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        """`output_size` replaces `output_padding`: with a stride above 1, several output sizes are possible."""
        extra = self.output_padding if output_size is None else self._padding_for(input, output_size)
        convolve = F.conv_transpose1d if self._axes == 1 else F.conv_transpose2d
        return convolve(
            input, self.weight, self.bias, self.stride, self.padding, extra, self.groups, self.dilation
        )

    def _padding_for(self, input: Tensor, output_size: Sequence[int]) -> tuple[int, ...]:
        reach = list(map(span, self.kernel_size, self.dilation))
        return tuple(
            output_size[k] - ((input.shape[k] - 1) * self.stride[k] + reach[k] - 2 * self.padding[k])
            for k in range(-self._axes, 0)
        )


class Conv1d(_Conv):
    """A convolution over sequences (N, C, L)."""

    _axes = 1


class Conv2d(_Conv):
    """A convolution over images (N, C, H, W)."""

    _axes = 2


class ConvTranspose1d(_ConvTranspose):
    """A transposed convolution, which upsamples sequences (N, C, L)."""

    _axes = 1


class ConvTranspose2d(_ConvTranspose):
    """A transposed convolution, which upsamples images (N, C, H, W)."""

    _axes = 2
