"""Reading and writing at positions: numpy's indexing, and the gathers and scatters behind it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from types import EllipsisType
from typing import NamedTuple

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType, is_inexact, is_integer, kind_of
from neureka_py.base.errors import IndexingError, ShapeError
from neureka_py.base.shapes import Shape, as_axis, broadcast_shapes, within
from neureka_py.core.engine.trace import active_trace
from neureka_py.core.engine.writes import fitted
from neureka_py.core.methods.indexing import TENSOR
from neureka_py.core.registry.algorithm import ANY_DEVICE, Algorithm, ExecutionCall
from neureka_py.core.registry.implementations import Expansion
from neureka_py.core.registry.operation import Result
from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.comparison import where
from neureka_py.operations.creation import filled, iota, positions
from neureka_py.operations.declare import composite, primitive
from neureka_py.operations.views import strided_slice
from neureka_py.runtime.device import HostArray

KeyEntry = int | slice | EllipsisType | str | None
"""One entry of an index. The only string is the placeholder for a tensor."""


def check_indices(operation: str, shape: Shape, indices: Sequence[HostArray], axis: int) -> None:
    """Raise the error for an index that is out of range, if there is one."""
    for position, index in enumerate(indices, axis):
        for extreme in (int(index.max()), int(index.min())) if index.size else ():
            if not -shape[position] <= extreme < shape[position]:
                # Class numbers and tokens are gathered as unsigned, so that -1 is refused and does not wrap.
                given = extreme - 2**64 if extreme >= 2**63 else extreme
                raise IndexingError(
                    f"{operation}: index {given} is out of range for axis {position} of length {shape[position]}"
                    + ("; here a negative index does not count from the end" if given != extreme else "")
                )


def _gathered_shape(x: Tensor, indices: Sequence[Tensor], axis: int) -> Shape:
    if not indices or not 0 <= axis <= x.ndim - len(indices):
        raise IndexingError(f"{len(indices)} indices from axis {axis} on do not fit shape {x.shape}")
    if wrong := [each.dtype for each in indices if not is_integer(each.dtype)]:
        raise IndexingError(f"indices are integers, not {wrong[0]}")
    try:
        picked = broadcast_shapes(*(each.shape for each in indices))
    except ShapeError as error:
        raise IndexingError(f"the indices' {error}") from None
    if 0 in x.shape[axis : axis + len(indices)] and 0 not in picked:
        raise IndexingError(f"an empty axis of shape {x.shape} has no positions")
    return (*x.shape[:axis], *picked, *x.shape[axis + len(indices) :])


def _gather_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    x, *indices = call.inputs
    return scatter_at(filled(x.shape, 0, x.dtype), error, indices, axis=call.params["axis"], add=True)


@primitive("cube[:, [0, 2, 0], [[1], [-1]]]", reverse=_gather_reverse)
def gather_at(x: Tensor, indices: Sequence[Tensor], /, *, axis: int) -> Result:
    """The primitive behind integer indexing: the indices address consecutive axes, from `axis` on."""
    return Result(_gathered_shape(x, indices, axis), x.dtype)


def _scatter_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    (x, values, *indices), axis = call.inputs, call.params["axis"]
    if call.params["add"]:
        return gather_at(error, indices, axis=axis) if index else error
    if not index:
        return scatter_at(error, filled(values.shape, 0, error.dtype), indices, axis=axis)
    # Of several values for one position, only the last was kept.
    tickets = iota(values.size).reshape(values.shape)
    winners = scatter_at(filled(x.shape, 0, tickets.dtype), tickets, indices, axis=axis)
    return where(gather_at(winners, indices, axis=axis) == tickets, gather_at(error, indices, axis=axis), 0)


_MOST_PLAIN_ADDS = 4096  # One after another in float32, more could be off by over 1 in 10,000.


def _accumulator(call: ExecutionCall) -> DType:
    x, _, *indices = call.inputs
    if not call.params["add"] or not is_inexact(x.dtype):
        return x.dtype
    picks = math.prod(broadcast_shapes(*(each.shape for each in indices)))
    is_long = picks > _MOST_PLAIN_ADDS and not call.device.refusal(dtypes.float64)
    return dtypes.promote([x.dtype, dtypes.float64 if is_long else dtypes.float32])


def _scattered_wider(call: ExecutionCall) -> Tensor:
    x, values, *indices = call.inputs
    wide = _accumulator(call)
    total = scatter_at(x.astype(wide), values.astype(wide), indices, axis=call.params["axis"], add=True)
    return total.astype(x.dtype)


def _needs_wider_floats(call: ExecutionCall) -> float | str:
    """It takes sums in float16, and float32 sums of more than 4,096 terms where the device has float64."""
    applies = _accumulator(call) != call.inputs[0].dtype
    return 0.7 if applies else "it is for sums that their dtype would round away"


_IN_WIDER_FLOATS = Algorithm(
    "in wider floats",
    suitability=_needs_wider_floats,
    implementations={ANY_DEVICE: Expansion(_scattered_wider)},
)


@primitive(
    "scatter_at(a, b, (index,), axis=1), scatter_at(a, b, (index,), axis=1, add=True)",
    reverse=_scatter_reverse,
    algorithms=[_IN_WIDER_FLOATS],
)
def scatter_at(
    x: Tensor, values: Tensor, indices: Sequence[Tensor], /, *, axis: int, add: bool = False
) -> Result:
    """A copy of x with `values` where `gather_at` would read. Repeats add up, or else the last one wins."""
    shape = _gathered_shape(x, indices, axis)
    if (values.shape, values.dtype) != (shape, x.dtype):
        raise ShapeError(f"the values must be {x.dtype}{list(shape)}, not {values._spec}")
    return Result(x.shape, x.dtype)


class _Selection(NamedTuple):
    """An index, as a view and then a gather from that view."""

    view: Tensor
    indices: list[Tensor]
    axis: int


def _select(x: Tensor, tensors: Sequence[Tensor], key: Sequence[KeyEntry]) -> _Selection:
    used = sum(each is not None and each is not ... for each in key)
    if used > x.ndim or key.count(...) > 1:
        raise IndexingError(
            f"shape {x.shape} takes at most {x.ndim} indices and one '...', not {used} indices"
        )
    slices: list[slice] = []
    shape: list[int] = []  # The axis of x that each axis of the view comes from, or -1 for a new one.
    advanced, remaining = [], iter(tensors)
    for entry in key if ... in key else (*key, ...):
        if entry is None:
            shape.append(-1)
        elif entry is ... or isinstance(entry, slice):
            parts = [slice(None)] * (x.ndim - used) if entry is ... else [entry]
            shape += [len(slices) + k for k in range(len(parts))]
            slices += parts
        elif isinstance(entry, str):
            advanced.append((len(shape), next(remaining)))
            shape.append(len(slices))
            slices.append(slice(None))
        else:
            length = x.shape[len(slices)]
            if not -length <= entry < length:
                raise IndexingError(
                    f"index {entry} is out of range for axis {len(slices)} of length {length}"
                )
            slices.append(slice(entry % length, entry % length + 1))
    part = strided_slice(x, slices)
    view = part.reshape([1 if axis == -1 else part.shape[axis] for axis in shape])
    if not advanced:
        return _Selection(view, [], 0)
    axes, indices = (list(each) for each in zip(*advanced, strict=True))
    # As in numpy, index tensors with something between them put their axes first. Integers count among them.
    places = [k for k, entry in enumerate(key) if entry == TENSOR or isinstance(entry, int)]
    if places[-1] - places[0] >= len(places):
        return _Selection(view.moveaxis(axes, range(len(axes))), indices, 0)
    return _Selection(view, indices, axes[0])


def _check_if_empty(x: Tensor, indices: Sequence[Tensor], axis: int) -> None:
    """Indexing an empty tensor runs no kernel, so the indices are checked on one that has elements."""
    if indices and not x.size:
        probe = gather_at(filled(x.shape[axis : axis + len(indices)], False, dtypes.bool), indices, axis=0)
        trace = active_trace()
        trace.effects.append(trace.read(probe))


@composite("cube[0, ..., None, ::2], cube[[0, 1], :, 1]", ignores_bounds=True)
def subscript(x: Tensor, tensors: Sequence[Tensor], /, *, key: Sequence[KeyEntry]) -> Tensor:
    """What `x[...]` calls. Each placeholder in `key` stands for the next of `tensors`."""
    view, indices, axis = _select(x, tensors, key)
    _check_if_empty(view, indices, axis)
    return gather_at(view, indices, axis=axis) if indices else view


@composite("subscript_assign(clone(a), v, (), key=(1,))", ignores_bounds=True)
def subscript_assign(
    x: Tensor, value: Operand, tensors: Sequence[Tensor], /, *, key: Sequence[KeyEntry]
) -> Tensor:
    """What `x[...] = value` calls. It writes to x, and returns it."""
    view, indices, axis = _select(x, tensors, key)
    _check_if_empty(view, indices, axis)
    if indices:
        values = fitted(value, _gathered_shape(view, indices, axis), view)
        value = scatter_at(view, values, indices, axis=axis)
    view.assign(value)
    return x


@composite("take(a, index, axis=1)")
def take(x: Tensor, indices: Tensor, /, axis: int | None = None) -> Tensor:
    """The slices at these positions along `axis`, or the elements of the flattened tensor."""
    source = x.flatten() if axis is None else x
    return gather_at(source, [_as_index(indices)], axis=as_axis(axis or 0, source.ndim))


def _as_index(index: Tensor) -> Tensor:
    return index.astype(dtypes.DEFAULTS[kind_of(index.dtype)]) if index.is_number else index


def _along_axis(x: Tensor, indices: Tensor, axis: int) -> list[Tensor]:
    if indices.ndim != x.ndim:
        raise ShapeError(f"indices of shape {indices.shape} need as many axes as shape {x.shape}")
    axis = as_axis(axis, x.ndim)
    return [indices if k == axis else positions(x.shape, k).astype(dtypes.int64) for k in range(x.ndim)]


@composite("take_along_axis(a, index[None], axis=1)")
def take_along_axis(x: Tensor, indices: Tensor, /, axis: int = -1) -> Tensor:
    """For each position on the other axes, the elements that `indices` pick along `axis`."""
    return gather_at(x, _along_axis(x, indices, axis), axis=0)


@composite("scatter_add(a, 1, broadcast_to(index, (3, 4)), b)")
def scatter_add(x: Tensor, /, axis: int, index: Tensor, src: Operand) -> Tensor:
    """x, with the elements of `src` that `index` covers added where `gather` would read. Repeats add up."""
    indices = _along_axis(x[within(index.shape, x.shape, axis)], index, axis)
    if isinstance(src, Tensor) and src.ndim == index.ndim:
        src = src[tuple(map(slice, index.shape))]
    return scatter_at(x, fitted(src, index.shape, x), indices, axis=0, add=True)


@composite("index_add(a, 1, index, b)")
def index_add(x: Tensor, /, axis: int, index: Tensor, source: Operand) -> Tensor:
    """x, with the slices of `source` added where `take` would read. Repeats add up."""
    axis, indices = as_axis(axis, x.ndim), [_as_index(index)]
    return scatter_at(x, fitted(source, _gathered_shape(x, indices, axis), x), indices, axis=axis, add=True)


@composite("masked_fill(a, mask, 2)")
def masked_fill(x: Tensor, /, mask: Tensor, value: Operand) -> Tensor:
    """x, with `value` where `mask` holds."""
    return where(mask, fitted(value, x.shape, x), x)
