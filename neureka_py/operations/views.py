"""Views: operations that read the same memory with other strides. None of them copies, unless reshape has to."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from neureka_py.base.errors import ArgumentError, AxisError, IndexingError, ShapeError
from neureka_py.base.shapes import (
    Axes,
    Shape,
    as_axes,
    as_axis,
    as_shape,
    broadcast_shapes,
    integers,
    replaced,
)
from neureka_py.base.spec import Spec, broadcast_strides, contiguous_runs, dense_strides
from neureka_py.core.registry.algorithm import ANY_DEVICE, Algorithm, ExecutionCall
from neureka_py.core.registry.implementations import Expansion
from neureka_py.core.registry.operation import Result
from neureka_py.core.registry.promotion import as_device_tensor
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.forms import Layout, View
from neureka_py.operations.declare import composite, error_unchanged, primitive

Params = Mapping[str, Any]


def _reshaped(source: Spec, shape: Shape, params: Params | None = None) -> Layout | None:
    if source.is_contiguous or not source.size:
        return Layout(dense_strides(shape))
    # Each run of axes that is contiguous in itself can be split in any way; two runs cannot be joined.
    runs = contiguous_runs(source.shape, source.strides)
    strides, left, stride = [], 1, 0
    for length in reversed(shape):
        if left == 1 and length > 1:
            left, stride = runs.pop()
        if left % length:
            return None
        strides.append(stride)
        left, stride = left // length, stride * length
    return Layout(tuple(reversed(strides)))


def _is_viewable(call: ExecutionCall) -> float | str:
    """It takes a call whose strides allow a view, unless that asks for a copy."""
    if call.params["copy"]:
        return "copy=True asks for a copy"
    x = call.inputs[0]
    return (
        0.5 if _reshaped(x.spec, call.output.shape) else f"strides {x.stride()} allow no view of this shape"
    )


def _may_copy(call: ExecutionCall) -> float:
    """It takes every call, with a lower score than a view."""
    return 0.4


def _reshaped_copy(call: ExecutionCall) -> Tensor:
    return reshape(call.inputs[0].layout(), call.output.shape)


def _reshape_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    return error.reshape(call.inputs[0].shape)


@primitive(
    "reshape(a.T, (-1, 2)), reshape(a, (2, 6))",
    algorithms=[
        Algorithm("view", suitability=_is_viewable, implementations={ANY_DEVICE: View(_reshaped)}),
        Algorithm(
            "copy",
            suitability=_may_copy,
            implementations={ANY_DEVICE: Expansion(_reshaped_copy, is_transparent=True)},
        ),
    ],
    reverse=_reshape_reverse,
    aliases=["regroup"],
    ignores_bounds=True,
)
def reshape(x: Tensor, /, shape: int | Sequence[int], *, copy: bool | None = None) -> Result:
    """The same elements, row by row, in another shape. One length may be -1. A view where strides allow."""
    lengths = integers(shape)
    known = math.prod(as_shape([length for length in lengths if length != -1]))
    if lengths.count(-1) == 1 and known and x.size % known == 0:
        lengths = tuple(x.size // known if length == -1 else length for length in lengths)
    if -1 in lengths or math.prod(lengths) != x.size:
        raise ShapeError(f"shape {x.shape} has {x.size} elements, which do not make shape {lengths}")
    if copy is False and _reshaped(x._spec, lengths) is None:
        raise ArgumentError(
            f"strides {x.stride()} allow no view of shape {lengths}, and copy=False forbids a copy"
        )
    return Result(lengths, x.dtype)


def _permuted(source: Spec, shape: Shape, params: Params) -> Layout:
    return Layout(tuple(source.strides[axis] for axis in integers(params["axes"])))


def _permute_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    axes = as_axes(call.params["axes"], error.ndim)
    return permute_dims(error, sorted(range(error.ndim), key=axes.__getitem__))


@primitive(
    "permute_dims(cube, (2, 0, 1))", everywhere=View(_permuted), reverse=_permute_reverse, aliases=["permute"]
)
def permute_dims(x: Tensor, /, axes: Sequence[int]) -> Result:
    """Axis k of the result is axis `axes[k]` of x."""
    order = as_axes(axes, x.ndim)
    if len(order) != x.ndim:
        raise AxisError(f"{axes} is no permutation of {x.ndim} axes")
    return Result(tuple(x.shape[axis] for axis in order), x.dtype)


@primitive(
    "broadcast_to(v, (2, 3, 4))",
    everywhere=View(lambda source, shape, params: Layout(broadcast_strides(source, shape))),
    reverse=error_unchanged,
)
def broadcast_to(x: Tensor, /, shape: int | Sequence[int]) -> Result:
    """x, repeated along new leading axes and along those of length 1. The view is read-only."""
    target = as_shape(shape)
    if broadcast_shapes(x.shape, target) != target:
        raise ShapeError(f"shape {x.shape} cannot be stretched to {target}")
    return Result(target, x.dtype)


def regions_of(slices: Sequence[slice], shape: Shape) -> tuple[range, ...]:
    """The positions that `slices` select on each axis. Axes past the last slice are taken whole."""
    if len(slices) > len(shape):
        raise IndexingError(f"{len(slices)} indices are too many for shape {shape}")
    try:
        padded = [*slices, *[slice(None)] * (len(shape) - len(slices))]
        return tuple(range(length)[each] for length, each in zip(shape, padded, strict=True))
    except (TypeError, ValueError) as error:
        raise (IndexingError if isinstance(error, TypeError) else ArgumentError)(str(error)) from None


def _sliced(source: Spec, shape: Shape, params: Params) -> Layout:
    steps = list(zip(source.strides, regions_of(params["slices"], source.shape), strict=True))
    offset = sum(stride * positions.start for stride, positions in steps) if math.prod(shape) else 0
    return Layout(tuple(stride * positions.step for stride, positions in steps), offset)


def _slice_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    x, slices = call.inputs[0], call.params["slices"]
    return strided_slice(error, slices) if error.shape == x.shape else x.zeros_like().embed(error, slices)


@primitive(
    "cube[1:, ::-2, 1:3]",
    everywhere=View(_sliced),
    reverse=_slice_reverse,
    ignores_bounds=True,
)
def strided_slice(x: Tensor, /, slices: Sequence[slice]) -> Result:
    """The primitive behind basic indexing: one slice for each axis."""
    return Result(tuple(map(len, regions_of(slices, x.shape))), x.dtype)


def unpacked(given: tuple[int | Sequence[int], ...]) -> tuple[int, ...]:
    """The integers of `f(2, 3)` or of `f((2, 3))`."""
    return integers(given[0] if len(given) == 1 else given)  # type: ignore[arg-type]


def along(axis: int, part: slice) -> tuple[slice, ...]:
    """The slices that take `part` of one axis."""
    return (*[slice(None)] * axis, part)


def _windowed(source: Spec, shape: Shape, params: Params) -> Layout:
    axis = as_axis(params["axis"], len(source.shape))
    stride = source.strides[axis]
    return Layout((*replaced(source.strides, axis, stride * params["step"]), stride * params["dilation"]))


def _windows_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    x, params = call.inputs[0], call.params
    axis = as_axis(params["axis"], x.ndim)
    return error.overlap_add(axis, x.shape[axis], params["step"], params["dilation"])


@primitive("windows(a, 1, 2)", everywhere=View(_windowed), reverse=_windows_reverse)
def windows(x: Tensor, /, axis: int, size: int, step: int = 1, dilation: int = 1) -> Result:
    """Windows that slide along `axis`. That axis counts the windows, and a new last one runs within each."""
    axis = as_axis(axis, x.ndim)
    span = (size - 1) * dilation + 1
    if min(size, step, dilation) < 1 or span > x.shape[axis]:
        raise ShapeError(
            f"no window of size {size}, step {step} and dilation {dilation} fits length {x.shape[axis]}"
        )
    return Result((*replaced(x.shape, axis, (x.shape[axis] - span) // step + 1), size), x.dtype)


@composite("transpose(cube) + transpose(cube, 0, 2)")
def transpose(x: Tensor, /, *axes: int | Sequence[int]) -> Tensor:
    """All axes reversed; or two axes swapped, as in PyTorch; or a whole permutation, as in numpy."""
    if len(axes) == 2:
        return swapaxes(x, *unpacked(axes))
    return permute_dims(x, unpacked(axes) if axes else tuple(reversed(range(x.ndim))))


@composite("swapaxes(cube, 0, -1)")
def swapaxes(x: Tensor, /, axis1: int, axis2: int) -> Tensor:
    """x with two axes swapped."""
    first, second = as_axis(axis1, x.ndim), as_axis(axis2, x.ndim)
    return permute_dims(x, [{first: second, second: first}.get(axis, axis) for axis in range(x.ndim)])


@composite("matrix_transpose(cube)")
def matrix_transpose(x: Tensor, /) -> Tensor:
    """x with its last two axes swapped."""
    return swapaxes(x, -2, -1)


@composite("moveaxis(cube, 0, -1)")
def moveaxis(x: Tensor, source: int | Sequence[int], destination: int | Sequence[int], /) -> Tensor:
    """x with some axes moved to new positions, with the rest in their old order."""
    moved, places = as_axes(source, x.ndim), as_axes(destination, x.ndim)
    if len(moved) != len(places):
        raise AxisError(f"{len(moved)} axes cannot move to {len(places)} positions")
    others, placed = (
        (axis for axis in range(x.ndim) if axis not in moved),
        dict(zip(places, moved, strict=True)),
    )
    return permute_dims(x, [placed[k] if k in placed else next(others) for k in range(x.ndim)])


@composite("[-1, 0, -2, -2]:(a)")
def rearrange_axes(x: Tensor, /, axes: Sequence[int]) -> Tensor:
    """Neureka's permutation `[1,0]:(x)`. An entry -n is a new axis of length n, cut from the axes left out."""
    x, axes = as_device_tensor(x), integers(axes)
    kept = as_axes([axis for axis in axes if axis >= 0], x.ndim)
    left_out = [axis for axis in range(x.ndim) if axis not in kept]
    new_lengths = [-axis for axis in axes if axis < 0]
    if math.prod(new_lengths) != math.prod(x.shape[axis] for axis in left_out):
        raise ShapeError(f"{list(axes)} does not keep the number of elements of shape {x.shape}")
    cut = reshape(permute_dims(x, [*kept, *left_out]), [*(x.shape[axis] for axis in kept), *new_lengths])
    return moveaxis(cut, range(len(kept)), [place for place, axis in enumerate(axes) if axis >= 0])


@composite("expand_dims(a, 1)", aliases=["unsqueeze"])
def expand_dims(x: Tensor, /, axis: int | Sequence[int] = 0) -> Tensor:
    """x with new axes of length 1 at these positions of the result."""
    ndim = x.ndim + len(integers(axis))
    new, lengths = as_axes(axis, ndim), iter(x.shape)
    return reshape(x, [1 if position in new else next(lengths) for position in range(ndim)])


@composite("squeeze(a[:1], 0)")
def squeeze(x: Tensor, /, axis: Axes = None) -> Tensor:
    """x without these axes, which must have length 1. By default, without all that do."""
    dropped = [k for k in as_axes(axis, x.ndim) if axis is not None or x.shape[k] == 1]
    if any(x.shape[k] != 1 for k in dropped):
        raise ShapeError(f"axis {axis} of shape {x.shape} does not have length 1")
    return reshape(x, [length for k, length in enumerate(x.shape) if k not in dropped])


@composite("dimtrim(a[None, :, None, :, None])")
def dimtrim(x: Tensor, /) -> Tensor:
    """x without its leading and trailing axes of length 1."""
    long = [axis for axis, length in enumerate(x.shape) if length != 1]
    return reshape(x, x.shape[long[0] : long[-1] + 1] if long else ())


@composite("flatten(cube, 1)")
def flatten(x: Tensor, /, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """x with the axes from `start_dim` to `end_dim` joined into one."""
    shape = x.shape or (1,)
    start, stop = as_axis(start_dim, len(shape)), as_axis(end_dim, len(shape)) + 1
    if start >= stop:
        raise AxisError(f"start_dim {start_dim} comes after end_dim {end_dim}")
    return reshape(x, (*shape[:start], math.prod(shape[start:stop]), *shape[stop:]))


@composite("flip(cube, axis=(0, 2))")
def flip(x: Tensor, /, axis: Axes = None) -> Tensor:
    """x with the order of the elements reversed along these axes."""
    axes = as_axes(axis, x.ndim)
    return strided_slice(x, [slice(None, None, -1 if k in axes else 1) for k in range(x.ndim)])


@composite("slice(a, shape=(2, 2), offset=(1, 0), stride=(1, 2))")
def slice_(
    x: Tensor,
    /,
    shape: Sequence[int],
    offset: Sequence[int] | None = None,
    stride: Sequence[int] | None = None,
) -> Tensor:
    """Neureka's slice: `shape` elements from `offset` on, `stride` apart."""
    lengths = as_shape(shape)
    starts, steps = as_shape(offset or [0] * x.ndim), as_shape(stride or [1] * x.ndim)
    if not len(lengths) == len(starts) == len(steps) == x.ndim:
        raise ShapeError(f"shape, offset and stride each need {x.ndim} entries")
    part = strided_slice(
        x, [slice(a, a + n * step, step) for n, a, step in zip(lengths, starts, steps, strict=True)]
    )
    if part.shape != lengths:
        raise IndexingError(f"shape {lengths} from {starts} in steps of {steps} reaches beyond {x.shape}")
    return part


@composite("unstack(a, axis=1)", aliases=["unbind"])
def unstack(x: Tensor, /, axis: int = 0) -> tuple[Tensor, ...]:
    """One view for each position along `axis`, without that axis."""
    axis = as_axis(axis, x.ndim)
    return tuple(squeeze(strided_slice(x, along(axis, slice(k, k + 1))), axis) for k in range(x.shape[axis]))


@composite("split(a, (1, 3), axis=1)")
def split(x: Tensor, /, sizes: int | Sequence[int], axis: int = 0) -> tuple[Tensor, ...]:
    """Consecutive views along `axis`, as in PyTorch: of these sizes, or all of one size but the last."""
    axis = as_axis(axis, x.ndim)
    length, lengths = x.shape[axis], as_shape(sizes)
    if isinstance(sizes, int) and sizes:
        lengths = tuple(min(sizes, length - start) for start in range(0, length or 1, sizes))
    if sum(lengths) != length:
        raise ShapeError(f"sizes {sizes} do not add up to the length {length} of axis {axis}")
    stops = itertools.accumulate(lengths)
    return tuple(
        strided_slice(x, along(axis, slice(stop - n, stop))) for n, stop in zip(lengths, stops, strict=True)
    )


@composite("chunk(a, 2, axis=1)")
def chunk(x: Tensor, /, chunks: int, axis: int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` consecutive views along `axis`, all of one size but the last."""
    if chunks < 1:
        raise ArgumentError(f"chunks must be at least 1, not {chunks}")
    return split(x, -(-x.shape[as_axis(axis, x.ndim)] // chunks) or [0] * chunks, axis)


@composite("broadcast_arrays(a, v)")
def broadcast_arrays(*arrays: Tensor) -> list[Tensor]:
    """Read-only views of the tensors, broadcast to their common shape."""
    shape = broadcast_shapes(*(each.shape for each in arrays))
    return [broadcast_to(each, shape) for each in arrays]
