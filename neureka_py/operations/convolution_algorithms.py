"""The ways to compute a convolution and its two gradients on any device. Results are channels-last."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

from neureka_py.base.shapes import Shape, replaced
from neureka_py.core.registry.algorithm import ANY_DEVICE, Algorithm, ExecutionCall, takes_every_call
from neureka_py.core.registry.implementations import Expansion
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.contraction import contract
from neureka_py.operations.creation import filled
from neureka_py.operations.joining import stack
from neureka_py.operations.products import sum_of_products
from neureka_py.operations.sliding import (
    channels_first,
    channels_last,
    folded,
    framed,
    patches,
    span,
    tile_the_image,
)


def _weight_shape(call: ExecutionCall) -> Shape:
    weight: Tensor = call.params.get("weight", call.output)
    return weight.shape


def _patches(call: ExecutionCall) -> Tensor:
    """The input's windows, as (N, OH, OW, KH, KW, groups, channels of a group)."""
    x, params = call.params["x"], call.params
    size = [length + 2 * border for length, border in zip(x.shape[2:], params["padding"], strict=True)]
    _, channels, *kernel = _weight_shape(call)
    padded = framed(channels_last(x), params["padding"], size)
    view = patches(padded, kernel, params["stride"], params["dilation"])
    return view.reshape(*view.shape[:-1], params["groups"], channels)


def _columns(call: ExecutionCall, taps: tuple[int, int, int] = (3, 4, 6)) -> Tensor:
    """One row for each window, as (groups, N * OH * OW, taps). The copy follows the longer contiguous run."""
    view = _patches(call)
    if view.shape[4] * view.shape[6] < view.shape[2] and call.params["x"].stride(3) == 1:
        return view.permute(5, *taps, 0, 1, 2).flatten(4).flatten(1, 3).mT
    return view.permute(5, 0, 1, 2, *taps).flatten(4).flatten(1, 3)


def _rows(images: Tensor, groups: int) -> Tensor:
    """One row for each pixel, as (groups, N * H * W, channels of a group)."""
    pixels = channels_last(images).flatten(0, 2)
    return pixels.reshape(len(pixels), groups, pixels.shape[1] // groups).swapaxes(0, 1)


def _filters(call: ExecutionCall, taps: tuple[int, int, int] = (2, 3, 1)) -> Tensor:
    """One row for each output channel, as (groups, channels of a group, taps)."""
    rows: Tensor = call.params["weight"].permute(0, *taps).flatten(1)
    groups = call.params["groups"]
    return rows.reshape(groups, len(rows) // groups, rows.shape[1])


def _product(left: Tensor, right: Tensor) -> Tensor:
    return (left[0] @ right[0])[None] if len(left) == 1 else left @ right


def _as_result(rows: Tensor, call: ExecutionCall) -> Tensor:
    count, channels, height, width = call.output.shape
    return channels_first(rows.swapaxes(0, 1).reshape(count, height, width, channels))


def _forward_by_columns(call: ExecutionCall) -> Tensor:
    count, channels, height, width = call.output.shape
    if count * height * width < channels // call.params["groups"]:
        # The weight is larger than the columns, so they take its order and it is not copied.
        return _as_result(_product(_columns(call, (6, 3, 4)), _filters(call, (1, 2, 3)).mT), call)
    return _as_result(_product(_columns(call), _filters(call).mT), call)


def _in_groups(tensor: Tensor, axis: int, groups: int) -> Tensor:
    """`axis` cut into groups, which go first."""
    cut = tensor.reshape(replaced(tensor.shape, axis, groups, tensor.shape[axis] // groups))
    return cut.moveaxis(axis, 0)


def _forward_implicit(call: ExecutionCall) -> Tensor:
    """The sum runs in the weight's own order, so neither it nor the windows are copied."""
    weight = _in_groups(call.params["weight"], 0, call.params["groups"]).moveaxis(1, -1)
    taps = sorted((1, 2, 3), key=lambda axis: -abs(weight.stride(axis)))
    windows = _patches(call).permute(5, 0, 1, 2, *({1: 6, 2: 3, 3: 4}[axis] for axis in taps))
    return _as_result(contract(windows, weight.permute(0, *taps, 4), batch=1, depth=3).flatten(1, 3), call)


def _weight_implicit(call: ExecutionCall) -> Tensor:
    error = _in_groups(channels_last(call.params["error"]), 3, call.params["groups"])
    products = contract(_patches(call).permute(5, 3, 4, 6, 0, 1, 2), error, batch=1, depth=3)
    return products.permute(0, 4, 3, 1, 2).flatten(0, 1)


def _forward_pointwise(call: ExecutionCall) -> Tensor:
    return _as_result(_product(_rows(call.params["x"], call.params["groups"]), _filters(call).mT), call)


def _forward_direct(call: ExecutionCall) -> Tensor:
    view = _patches(call)
    weight = call.params["weight"].permute(2, 3, 0, 1).contiguous()
    groups, channels = view.shape[-2], weight.shape[2]
    terms = weight.reshape(*weight.shape[:2], groups, channels // groups)
    return channels_first(sum_of_products(view, terms, (3, 4)).flatten(3))


def _weight_by_columns(call: ExecutionCall) -> Tensor:
    outputs, channels, height, width = call.output.shape
    rows = _product(_rows(call.params["error"], call.params["groups"]).mT, _columns(call))
    return channels_first(rows.reshape(outputs, height, width, channels))


def _weight_direct(call: ExecutionCall) -> Tensor:
    error, groups = channels_last(call.params["error"]), call.params["groups"]
    terms = error.reshape(*error.shape[:3], 1, 1, groups, error.shape[3] // groups)
    return sum_of_products(_patches(call), terms, (0, 1, 2)).flatten(2).permute(2, 0, 1)[:, None]


def _input_by_columns(call: ExecutionCall) -> Tensor:
    params = call.params
    (count, _, *counts), (_, channels, *kernel) = params["error"].shape, params["weight"].shape
    columns = _product(_rows(params["error"], params["groups"]), _filters(call))
    parts = columns.reshape(params["groups"], count, *counts, *kernel, channels).permute(1, 2, 4, 3, 5, 0, 6)
    covered = folded(parts.flatten(5), params["stride"], params["dilation"])
    return channels_first(framed(covered, [-border for border in params["padding"]], params["size"]))


class _Phase(NamedTuple):
    """Along one axis, what the input positions that are equal modulo the stride get from the error."""

    taps: slice
    before: int
    reach: int
    dilation: int


def _phases(size: int, stride: int, padding: int, dilation: int) -> list[_Phase | None]:
    """None stands for positions that no window touches."""
    shared = math.gcd(stride, dilation)

    def phase(position: int) -> _Phase | None:
        taps = [tap for tap in range(size) if (position + padding - tap * dilation) % stride == 0]
        if not taps:
            return None
        before = (taps[-1] * dilation - position - padding) // stride
        backwards = slice(taps[-1], None, -stride // shared)
        return _Phase(backwards, before, span(len(taps), dilation // shared), dilation // shared)

    return [phase(position) for position in range(stride)]


def _input_by_phases(call: ExecutionCall) -> Tensor:
    """Each phase is a convolution of the error with some of the flipped taps, so no zeros are multiplied."""
    params = call.params
    error, weight, stride, groups = (params[name] for name in ("error", "weight", "stride", "groups"))
    (count, channels, *size), (outputs, inputs, *kernel) = call.output.shape, weight.shape
    swapped = weight.reshape(groups, outputs // groups, inputs, *kernel).swapaxes(1, 2).flatten(0, 1)
    height, width = (-(-length // step) for length, step in zip(size, stride, strict=True))

    def part(down: _Phase | None, across: _Phase | None) -> Tensor:
        if down is None or across is None:
            return filled((count, height, width, channels), 0, error.dtype)
        frame = (height + down.reach - 1, width + across.reach - 1)
        source = channels_first(framed(channels_last(error), (down.before, across.before), frame))
        taps = swapped[:, :, down.taps, across.taps]
        return channels_last(
            source.convolution(taps, dilation=(down.dilation, across.dilation), groups=groups)
        )

    axes = map(_phases, kernel, stride, params["padding"], params["dilation"])
    parts = list(itertools.starmap(part, itertools.product(*axes)))
    if len(parts) == 1:
        return channels_first(parts[0])
    woven = stack(parts, 3).reshape(count, height, width, *stride, channels).swapaxes(2, 3)
    return channels_first(framed(folded(woven, stride, (1, 1)), (0, 0), size))


def _if_pointwise(call: ExecutionCall) -> float | str:
    """It takes 1x1 kernels without stride or padding."""
    is_pointwise = _weight_shape(call)[2:] == call.params["stride"] == (1, 1) and not any(
        call.params["padding"]
    )
    return 0.6 if is_pointwise else "it takes 1x1 kernels without stride or padding"


def _if_depthwise(call: ExecutionCall) -> float | str:
    """It takes several groups of one input channel each."""
    is_depthwise = call.params["groups"] > 1 and _weight_shape(call)[1] == 1
    return 0.65 if is_depthwise else "it takes several groups of one input channel each"


def _folding_score(call: ExecutionCall) -> float:
    """It takes every call, and scores higher with few input channels or windows that do not overlap."""
    outputs, inputs, *kernel = _weight_shape(call)
    has_few_inputs = 8 * inputs * call.params["groups"] <= outputs
    return (
        0.6
        if has_few_inputs or tile_the_image(kernel, call.params["stride"], call.params["dilation"])
        else 0.4
    )


def _algorithm(
    name: str,
    expand: Callable[[ExecutionCall], Tensor],
    suitability: Callable[[ExecutionCall], float | str] = takes_every_call,
) -> Algorithm:
    return Algorithm(name, suitability=suitability, implementations={ANY_DEVICE: Expansion(expand)})


def _prefers_no_copy(call: ExecutionCall) -> float:
    """It takes every call, and scores above im2col since it does not copy the windows."""
    return 0.55


def _implicit(expand: Callable[[ExecutionCall], Tensor]) -> Algorithm:
    # numpy's BLAS needs the windows copied out, where an OpenCL kernel reads them in place.
    return Algorithm(
        "implicit GEMM", suitability=_prefers_no_copy, implementations={"opencl": Expansion(expand)}
    )


FORWARD = [
    _implicit(_forward_implicit),
    _algorithm("im2col", _forward_by_columns),
    _algorithm("pointwise", _forward_pointwise, _if_pointwise),
    _algorithm("depthwise", _forward_direct, _if_depthwise),
]
INPUT_GRADIENT = [
    _algorithm("phases", _input_by_phases),
    _algorithm("col2im", _input_by_columns, _folding_score),
]
WEIGHT_GRADIENT = [
    _implicit(_weight_implicit),
    _algorithm("im2col", _weight_by_columns),
    _algorithm("depthwise", _weight_direct, _if_depthwise),
]
