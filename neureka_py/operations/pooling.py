"""Maxima and means over windows."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import Number
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import as_shape
from neureka_py.core.engine import conversion
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.comparison import maximum, minimum, where
from neureka_py.operations.creation import iota
from neureka_py.operations.declare import F, composite, in_floats
from neureka_py.operations.joining import concat
from neureka_py.operations.reductions import extreme_of
from neureka_py.operations.sliding import (
    Pair,
    PerAxis,
    as_images,
    as_pair,
    channels_first,
    channels_last,
    folded,
    framed,
    patches,
    shaped_like,
    span,
    window_counts,
)
from neureka_py.operations.views import along

Pool = Callable[..., Tensor]
OutputSize = int | Sequence[int | None]
"""One size for all spatial axes, or one for each, where None keeps that of the input."""

_MAX_UNROLLED = 16
"""Up to this many taps, an elementwise chain takes the place of a reduction over very short axes."""


def _taps(view: Tensor) -> list[Tensor] | None:
    """For each place in the window, the element that every window has there, unless there are too many."""
    if view.shape[3] * view.shape[4] > _MAX_UNROLLED:
        return None
    return [tap for row in view.unstack(3) for tap in row.unstack(3)]


def _first_maximum(
    x: Tensor, largest: Tensor, kernel: Pair, stride: Pair, dilation: Pair, border: Pair
) -> Tensor:
    """Where in its window, counted row by row, each maximum first occurs outside the padding."""
    view = patches(x, kernel, stride, dilation)
    taps = _taps(view)
    if taps is None:
        first = view.flatten(3, 4).argmax(3).astype(dtypes.int32)
    else:
        first = largest.full_like(len(taps) - 1, dtype=dtypes.uint8)
        for place, tap in reversed(list(enumerate(taps[:-1]))):
            first = where((tap == largest) | (tap != tap), place, first)
    if not any(border):
        return first
    # Padding comes first only where the whole window ties with it, and then the first tap past it is right.
    rows, columns = (
        np.maximum(-((np.arange(view.shape[k + 1]) * stride[k] - border[k]) // dilation[k]), 0)
        for k in range(2)
    )
    return maximum(
        first, conversion.tensor(np.add.outer(rows * kernel[1], columns)[..., None], first.dtype, x.device)
    )


def _folded_to_input(parts: Tensor, call: ExecutionCall) -> Tensor:
    covered = folded(parts, call.params["stride"], call.params.get("dilation", (1, 1)))
    return framed(covered, (0, 0), call.inputs[0].shape[1:3])


def _for_each_tap(error: Tensor) -> Tensor:
    """A contiguous copy. After a flatten the error is channels-first, which every tap would read slowly."""
    return error[:, :, None, :, None].contiguous()


def _window_max_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    kernel = call.params["kernel"]
    settings = (call.params[name] for name in ("stride", "dilation", "border"))
    first = _first_maximum(call.inputs[0], call.output, kernel, *settings)
    places = iota(math.prod(kernel), dtypes.int32).astype(first.dtype).reshape(kernel[0], 1, kernel[1], 1)
    return _folded_to_input(where(first[:, :, None, :, None] == places, _for_each_tap(error), 0), call)


def _window_sum_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    (count, rows, columns, channels), (height, width) = error.shape, call.params["kernel"]
    parts = _for_each_tap(error).broadcast_to((count, rows, height, columns, width, channels))
    return _folded_to_input(parts, call)


def _over_windows(view: Tensor, combine: Callable[..., Tensor], reduction: Callable[..., Tensor]) -> Tensor:
    taps = _taps(view)
    return reduce(combine, taps) if taps and len(taps) > 1 else reduction(view, (3, 4))


@composite("window_max(image, (2, 2), (2, 1))", reverse=_window_max_reverse)
def window_max(
    x: Tensor, /, kernel: Pair, stride: Pair, dilation: Pair = (1, 1), border: Pair = (0, 0)
) -> Tensor:
    """The step behind max pooling, on images (N, H, W, C). A window's first maximum gets the gradient.

    The first `border` rows and columns are padding of the lowest value, which gets none.
    """
    return _over_windows(patches(x, kernel, stride, dilation), maximum, lambda view, axes: view.max(axes))


@composite("window_sum(image, (2, 2), (2, 1))", reverse=_window_sum_reverse)
def window_sum(x: Tensor, /, kernel: Pair, stride: Pair) -> Tensor:
    """The step behind average pooling, on images (N, H, W, C)."""
    view = patches(x.astype(dtypes.accumulator(x.dtype), copy=False), kernel, stride, (1, 1))
    return _over_windows(view, Tensor.__add__, lambda view, axes: view.sum(axes))


class _Windows:
    """The windows of a pooling call, on its input as images (N, H, W, C)."""

    def __init__(
        self,
        x: Tensor,
        count: int,
        kernel: PerAxis,
        stride: PerAxis | None,
        padding: PerAxis,
        dilation: PerAxis,
        ceil_mode: bool,
    ) -> None:
        self.images = channels_last(as_images(x, count))
        self.size = self.images.shape[1:3]
        self.kernel, self.stride = (
            as_pair("kernel_size", kernel, count),
            as_pair("stride", kernel if stride in (None, ()) else stride, count),
        )
        self.padding, self.dilation = (
            as_pair("padding", padding, count, 0),
            as_pair("dilation", dilation, count),
        )
        if any(2 * self.padding[k] > self.kernel[k] for k in range(2)):
            raise ArgumentError(f"padding {padding} must be at most half of the kernel size {kernel}")
        room = [self.size[k] + (self.stride[k] - 1) * ceil_mode for k in range(2)]
        counts = window_counts(room, self.kernel, self.stride, self.padding, self.dilation)
        # A window that ceil_mode adds must start before the input ends.
        self.counts = [
            min(counts[k], -(-(self.size[k] + self.padding[k]) // self.stride[k])) for k in range(2)
        ]

    def padded(self, images: Tensor, value: Number) -> Tensor:
        covered = [
            (self.counts[k] - 1) * self.stride[k] + span(self.kernel[k], self.dilation[k]) for k in range(2)
        ]
        return framed(
            images, self.padding, [max(covered[k], self.size[k] + self.padding[k]) for k in range(2)], value
        )

    def starts(self, axis: int) -> Tensor:
        """Where each window starts along one axis, in a shape that broadcasts against the result."""
        starts = iota(self.counts[axis], dtypes.int32) * self.stride[axis] - self.padding[axis]
        return starts.reshape((-1, 1, 1)[: 3 - axis])

    def areas(self, include_padding: bool) -> Tensor | int:
        """How many elements each window averages."""

        def lengths(axis: int) -> Tensor | int:
            border = self.padding[axis] * include_padding
            last = (self.counts[axis] - 1) * self.stride[axis] - self.padding[axis]
            if border == self.padding[axis] and last + self.kernel[axis] <= self.size[axis] + border:
                return self.kernel[axis]
            starts = self.starts(axis)
            return minimum(starts + self.kernel[axis], self.size[axis] + border) - maximum(starts, -border)

        return lengths(0) * lengths(1)


def _adaptive(x: Tensor, count: int, output_size: OutputSize, reduction: str) -> Tensor:
    as_images(x, count)
    wanted = output_size if isinstance(output_size, Sequence) else (output_size,) * count
    lengths = x.shape[-count:]
    if len(wanted) != count or any(each is not None and each < 1 for each in wanted):
        raise ArgumentError(f"output_size takes a size from 1 up, or one for each axis, not {output_size!r}")
    if 0 in lengths:
        raise ShapeError(f"shape {x.shape} has no elements to pool")
    sizes = [size or length for size, length in zip(wanted, lengths, strict=True)]
    as_shape((*x.shape[:-count], *sizes))
    if not any(length % size for size, length in zip(sizes, lengths, strict=True)):
        cut = [n for size, length in zip(sizes, lengths, strict=True) for n in (size, length // size)]
        return getattr(x.reshape(*x.shape[:-count], *cut), reduction)((-3, -1)[-count:])  # type: ignore[no-any-return]
    # The last axis goes first, so that the first maximum is the first row by row.
    for axis, size in zip(range(x.ndim - 1, 0, -1), reversed(sizes), strict=False):
        length = x.shape[axis]
        parts = [x[along(axis, slice(k * length // size, -(-(k + 1) * length // size)))] for k in range(size)]
        x = concat([getattr(part, reduction)(axis, keepdims=True) for part in parts], axis)
    return x


def _declare_pooling(count: int) -> tuple[Callable[..., Any], Pool, Pool, Pool]:
    def declared(name: str, arguments: str, doc: str) -> Callable[[F], F]:
        return composite(f"{name}{count}d(cube, {arguments})", name=f"{name}{count}d", doc=doc)

    @declared("max_pool", "2, padding=1", "The maximum of each window. The first one gets the gradient.")
    def max_pool(
        input: Tensor,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Tensor | tuple[Tensor, Tensor]:
        windows = _Windows(input, count, kernel_size, stride, padding, dilation, ceil_mode)
        if any(
            windows.padding[k] % windows.dilation[k] and windows.size[k] < windows.dilation[k]
            for k in range(2)
        ):
            raise ShapeError(f"with dilation {dilation}, a window can miss an input of shape {input.shape}")
        padded = windows.padded(windows.images, extreme_of(input.dtype, -1))
        settings = (windows.kernel, windows.stride, windows.dilation, windows.padding)
        largest = window_max(padded, *settings)
        result = shaped_like(channels_first(largest), input, count)
        if not return_indices:
            return result
        first = _first_maximum(padded, largest, *settings).astype(dtypes.int64)
        row = windows.starts(0) + first // windows.kernel[1] * windows.dilation[0]
        column = windows.starts(1) + first % windows.kernel[1] * windows.dilation[1]
        return result, shaped_like(channels_first(row * windows.size[1] + column), input, count)

    @declared("avg_pool", "2, padding=1, count_include_pad=False", "The mean of each window.")
    def avg_pool(
        input: Tensor,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        windows = _Windows(input, count, kernel_size, stride, padding, 1, ceil_mode)
        if divisor_override == 0:
            raise ArgumentError("divisor_override cannot be 0")

        def means(images: Tensor) -> Tensor:
            areas = divisor_override or windows.areas(count_include_pad)
            sums = window_sum(windows.padded(images, 0), windows.kernel, windows.stride)
            return sums / (areas if isinstance(areas, int) else areas.astype(sums.dtype))

        return shaped_like(channels_first(in_floats(means, windows.images)), input, count)

    @declared("adaptive_max_pool", "3", "The maximum of each window, with windows that give `output_size`.")
    def adaptive_max_pool(input: Tensor, output_size: OutputSize) -> Tensor:
        return _adaptive(input, count, output_size, "max")

    @declared("adaptive_avg_pool", "3", "The mean of each window, with windows that give `output_size`.")
    def adaptive_avg_pool(input: Tensor, output_size: OutputSize) -> Tensor:
        return _adaptive(input, count, output_size, "mean")

    return max_pool, avg_pool, adaptive_max_pool, adaptive_avg_pool


max_pool1d, avg_pool1d, adaptive_max_pool1d, adaptive_avg_pool1d = _declare_pooling(1)
max_pool2d, avg_pool2d, adaptive_max_pool2d, adaptive_avg_pool2d = _declare_pooling(2)
