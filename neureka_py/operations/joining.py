"""Operations that build a tensor out of parts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import cast

from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.base.shapes import Axes, as_axis, as_shape, broadcast_shapes, integers, replaced
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.registry.implementations import Assembly
from neureka_py.core.registry.operation import Result
from neureka_py.core.registry.promotion import common_dtype
from neureka_py.core.tensors.tensor import Operand, Tensor, as_operand
from neureka_py.operations.creation import filled
from neureka_py.operations.declare import composite, primitive
from neureka_py.operations.views import along, regions_of, strided_slice


def _embed_regions(call: ExecutionCall) -> list[tuple[range, ...]]:
    return [regions_of(slices, call.output.shape) for slices in ((), call.params["slices"])]


def _embed_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    slices = call.params["slices"]
    return strided_slice(error, slices) if index else embed(error, 0, slices)


@primitive("pad(a, 1, value=v[0])", everywhere=Assembly(_embed_regions), reverse=_embed_reverse)
def embed(whole: Tensor, part: Tensor, /, slices: Sequence[slice]) -> Result:
    """A copy of `whole` with `part` in the place that `slices` select."""
    region = tuple(map(len, regions_of(slices, whole.shape)))
    if broadcast_shapes(part.shape, region) != region:
        raise ShapeError(f"shape {part.shape} does not fit into shape {region}")
    return Result(whole.shape, whole.dtype)


def _parts(call: ExecutionCall) -> list[tuple[slice, ...]]:
    axis = call.params["axis"]
    bounds = itertools.accumulate((each.shape[axis] for each in call.inputs), initial=0)
    return [along(axis, slice(start, stop)) for start, stop in itertools.pairwise(bounds)]


def _join_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    axis = call.params["axis"]
    start = sum(each.shape[axis] for each in call.inputs[:index])
    return strided_slice(error, along(axis, slice(start, start + call.inputs[index].shape[axis])))


@primitive(
    "join(a, b, axis=1)",
    everywhere=Assembly(lambda call: [regions_of(slices, call.output.shape) for slices in _parts(call)]),
    reverse=_join_reverse,
)
def join(arrays: Sequence[Tensor], /, *, axis: int) -> Result:
    """The primitive behind concat. `axis` counts from the front."""
    first = arrays[0]
    if axis != as_axis(axis, first.ndim) or any(
        each.ndim != first.ndim or replaced(each.shape, axis) != replaced(first.shape, axis)
        for each in arrays
    ):
        shapes = ", ".join(str(shape) for shape in dict.fromkeys(each.shape for each in arrays))
        raise ShapeError(f"shapes {shapes} must agree on every axis but {axis}")
    return Result(
        replaced(first.shape, axis, sum(each.shape[axis] for each in arrays)), common_dtype(*arrays)
    )


def _listed(arrays: Sequence[Tensor]) -> Sequence[Tensor]:
    if isinstance(arrays, Tensor) or not arrays:
        raise ArgumentError("it takes a list of at least one tensor")
    return arrays


@composite("concat(a, b[:1])", aliases=["cat", "concatenate"])
def concat(arrays: Sequence[Tensor], /, axis: int | None = 0) -> Tensor:
    """The tensors one after another along `axis`, or all flattened if it is None."""
    if axis is None:
        return join([each.flatten() for each in _listed(arrays)], axis=0)
    return join(arrays, axis=as_axis(axis, _listed(arrays)[0].ndim))


@composite("stack(a, b, axis=1)")
def stack(arrays: Sequence[Tensor], /, axis: int = 0) -> Tensor:
    """Tensors of one shape, side by side along a new axis."""
    dtype = common_dtype(*_listed(arrays))
    if len(shapes := {each.shape for each in arrays}) > 1:
        raise ShapeError(f"the tensors must have one shape, not {' and '.join(map(str, shapes))}")
    return concat(
        [(each.astype(dtype) if each.is_number else each).expand_dims(axis) for each in arrays], axis
    )


@composite("pad(a, ((1, 0), (2, 1)), value=0.5)")
def pad(x: Tensor, /, widths: int | Sequence[int | Sequence[int]], value: Operand = 0) -> Tensor:
    """x with a border of `value`. `widths` is one number, one (before, after) pair, or a pair for each axis."""
    if as_operand(value).dtype.hasobject and not x.dtype.hasobject:
        raise ArgumentError("the third argument is the border's value; nn.functional.pad has other modes")
    is_one = isinstance(widths, int) or all(isinstance(each, int) for each in widths)
    given = cast("Sequence[int | Sequence[int]]", [widths] if is_one else widths)
    pairs = [as_shape((each, each) if isinstance(each, int) else each) for each in given]
    pairs = pairs * x.ndim if len(pairs) == 1 else pairs
    if len(pairs) != x.ndim or any(len(pair) != 2 for pair in pairs):
        raise ShapeError(f"widths {widths} must give one pair (before, after) for each of {x.ndim} axes")
    shape = tuple(before + length + after for (before, after), length in zip(pairs, x.shape, strict=True))
    inner = [slice(before, before + length) for (before, _), length in zip(pairs, x.shape, strict=True)]
    return embed(filled(shape, value, x.dtype), x, inner)


def _overlap_add_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    x, params = call.inputs[0], call.params
    axis = as_axis(params["axis"], error.ndim)
    every = error.windows(axis, x.shape[-1], params["step"], params["dilation"])
    return strided_slice(every, along(axis, slice(x.shape[axis])))


@composite("overlap_add(cube, 1, 10, step=2)", reverse=_overlap_add_reverse)
def overlap_add(x: Tensor, /, axis: int, length: int, step: int = 1, dilation: int = 1) -> Tensor:
    """The adjoint of `windows`: the windows put back along an axis of this length, summed where they overlap."""
    axis = as_axis(axis, x.ndim - 1)
    count, size = x.shape[axis], x.shape[-1]
    if min(step, dilation) < 1 or (count - 1) * step + (size - 1) * dilation >= length:
        raise ShapeError(f"{count} windows of size {size} and step {step} do not fit length {length}")
    # Row k holds element k of every window, `step` apart. Read with shorter rows, each slides to its place.
    rows = x.moveaxis((-1, axis), (-2, -1))
    spread = embed(
        filled((*rows.shape[:-1], length + dilation), 0, x.dtype),
        rows,
        along(rows.ndim - 1, slice(0, (count - 1) * step + 1, step)),
    )
    sheared = spread.flatten(-2)[..., : size * length].reshape((*rows.shape[:-1], length))
    return sheared.sum(-2, dtype=x.dtype).moveaxis(-1, axis)


@composite("tile(a, (2, 1, 2))")
def tile(x: Tensor, repetitions: int | Sequence[int], /) -> Tensor:
    """x, repeated whole this many times along each axis."""
    counts = as_shape(repetitions)
    ndim = max(x.ndim, len(counts))
    counts, lengths = (1,) * (ndim - len(counts)) + counts, (1,) * (ndim - x.ndim) + x.shape
    spaced = x.reshape([n for length in lengths for n in (1, length)])
    repeated = spaced.broadcast_to([n for pair in zip(counts, lengths, strict=True) for n in pair])
    return repeated.reshape(list(map(math.prod, zip(counts, lengths, strict=True))), copy=True)


@composite("roll(a, (1, -1), axis=(0, 1))")
def roll(x: Tensor, /, shift: int | Sequence[int], axis: Axes = None) -> Tensor:
    """The elements moved along these axes, those that fall off one end coming back at the other."""
    if axis is None:
        return roll(x.flatten(), shift, 0).reshape(x.shape)
    axes, shifts = [as_axis(each, x.ndim) for each in integers(axis)], integers(shift)
    if len(shifts) not in (1, len(axes)):
        raise ShapeError(f"{len(shifts)} shifts do not go with {len(axes)} axes")
    for each, distance in zip(axes, itertools.cycle(shifts)):
        cut = -distance % (x.shape[each] or 1)
        x = join([strided_slice(x, along(each, part)) for part in (slice(cut, None), slice(cut))], axis=each)
    return x if axes else x.clone()
