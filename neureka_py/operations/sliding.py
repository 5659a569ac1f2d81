"""Windows that slide over images, for convolution and pooling. Images here are (N, H, W, C)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import integers
from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.joining import stack
from neureka_py.operations.views import along

Pair = tuple[int, int]
PerAxis = int | Sequence[int]
"""One integer for all spatial axes, or one for each."""


def per_axis(name: str, value: PerAxis, count: int, least: int = 1) -> tuple[int, ...]:
    """A setting with one entry for each of `count` axes."""
    entries = integers(value)
    if len(entries) not in (1, count) or min(entries) < least:
        raise ArgumentError(f"{name} takes one integer from {least} up, or one for each axis, not {value!r}")
    return entries * (count // len(entries))


def as_pair(name: str, value: PerAxis, count: int, least: int = 1) -> Pair:
    """A setting for (H, W). A sequence is an image of height 1, along which the setting is `least`."""
    height, width = (least, *per_axis(name, value, count, least))[-2:]
    return height, width


def as_images(x: Tensor, count: int) -> Tensor:
    """A batch (N, C, H, W), from an input with `count` spatial axes that may lack the batch axis."""
    if x.ndim - count not in (1, 2):
        axes = "H, W" if count == 2 else "L"
        raise ShapeError(f"the input must have shape (N, C, {axes}) or (C, {axes}), not {x.shape}")
    return x.reshape((1, *x.shape[:-count])[-2:] + (1, *x.shape[-count:])[-2:])


def shaped_like(images: Tensor, x: Tensor, count: int) -> Tensor:
    """Without the axes that `as_images` added to x."""
    return images.reshape(images.shape[count + 2 - x.ndim : 2] + images.shape[-count:])


def channels_last(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1)


def channels_first(x: Tensor) -> Tensor:
    return x.permute(0, 3, 1, 2)


def span(size: int, dilation: int) -> int:
    """How many positions a window reaches over."""
    return (size - 1) * dilation + 1


def window_counts(
    size: Sequence[int], kernel: Sequence[int], stride: Pair, padding: Pair, dilation: Pair
) -> Pair:
    """How many windows fit down and across."""
    padded = tuple(length + 2 * border for length, border in zip(size, padding, strict=True))
    reach = tuple(map(span, kernel, dilation))
    if min(kernel) < 1 or padded[0] < reach[0] or padded[1] < reach[1]:
        raise ShapeError(
            f"a window of size {reach} does not fit into an input of size {padded}, with padding"
        )
    return (padded[0] - reach[0]) // stride[0] + 1, (padded[1] - reach[1]) // stride[1] + 1


def framed(x: Tensor, before: Sequence[int], size: Sequence[int], value: Operand = 0) -> Tensor:
    """x, cropped or padded to `size`, with its corner at `before`, which may be negative."""
    part = x[:, *(slice(max(-b, 0), max(n - b, 0)) for b, n in zip(before, size, strict=True))]
    starts = [min(max(b, 0), n) for b, n in zip(before, size, strict=True)]
    widths = [(b, n - b - kept) for b, n, kept in zip(starts, size, part.shape[1:3], strict=True)]
    return part.pad([(0, 0), *widths, (0, 0)], value) if any(map(any, widths)) else part


def patches(x: Tensor, kernel: Sequence[int], stride: Pair, dilation: Pair) -> Tensor:
    """A view (N, OH, OW, KH, KW, C) of every window."""
    for axis in range(2):
        x = x.windows(axis + 1, kernel[axis], stride[axis], dilation[axis])
    return x.moveaxis(3, -1)


def tile_the_image(kernel: Sequence[int], stride: Pair, dilation: Pair) -> bool:
    """Whether windows follow each other without gap or overlap."""
    return tuple(kernel) == stride == tuple(map(span, kernel, dilation))


def folded(parts: Tensor, stride: Pair, dilation: Pair) -> Tensor:
    """Windows (N, OH, KH, OW, KW, C) put back into an image, at least as far as they reach. Overlaps add up."""
    return _folded_along(_folded_along(parts, 1, stride[0], dilation[0]), 2, stride[1], dilation[1])


def _folded_along(parts: Tensor, axis: int, stride: int, dilation: int) -> Tensor:
    """Unlike overlap_add, this keeps the channels innermost and spreads no zeros between the windows."""
    count, size = parts.shape[axis : axis + 2]
    if size == stride == span(size, dilation):
        return parts.flatten(axis, axis + 1)
    spill = (span(size, dilation) - 1) // stride
    padded = parts.pad([(spill, spill) if k == axis else (0, 0) for k in range(parts.ndim)])
    # The positions that are equal modulo the stride are one sum of shifted taps.
    phases: list[list[Tensor]] = [[] for _ in range(stride)]
    for number, tap in enumerate(padded.unstack(axis + 1)):
        shift, phase = divmod(number * dilation, stride)
        phases[phase].append(tap[along(axis, slice(spill - shift, 2 * spill + count - shift))])
    sums = [reduce(Tensor.__add__, taps) if taps else phases[0][0].zeros_like() for taps in phases]
    return stack(sums, axis + 1).flatten(axis, axis + 1) if stride > 1 else sums[0]
