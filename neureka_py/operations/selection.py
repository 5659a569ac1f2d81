"""Operations whose result's size depends on values. They wait for the device to count."""

from __future__ import annotations

import math
from typing import NamedTuple

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_integer
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import as_axis, as_shape, replaced
from neureka_py.core.registry.operation import Result
from neureka_py.core.registry.promotion import as_device_tensor
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.creation import filled, iota
from neureka_py.operations.declare import composite, primitive
from neureka_py.operations.joining import concat, stack

_SHORT_RUN = 8  # A copy whose innermost loop is shorter than this spends its time on the loop.


@primitive("true_positions(mask, 3), true_positions(mask, 12)")
def true_positions(mask: Tensor, /, count: int) -> Result:
    """The primitive behind nonzero: the first `count` flat positions where `mask` holds, padded with 0."""
    if mask.dtype != dtypes.bool:
        raise DTypeError(f"it takes bools, not {mask.dtype}")
    return Result(as_shape((count,)), dtypes.int64)


@composite("flatnonzero(k)")
def flatnonzero(x: Tensor, /) -> Tensor:
    """The positions in the flattened tensor of the elements that are not zero."""
    mask = x.astype(dtypes.bool, copy=False)
    return true_positions(mask, mask.count_nonzero().item())


@composite("coordinates_of(index, (2, 2))")
def coordinates_of(indices: Tensor, /, shape: tuple[int, ...]) -> tuple[Tensor, ...]:
    """The step behind nonzero: flat positions within `shape`, as one position for each of its axes."""
    coordinates = []
    for length in reversed(as_shape(shape)[1:]):
        quotient = indices // length
        coordinates.append(indices - quotient * length)
        indices = quotient
    return (indices, *reversed(coordinates))


@composite("nonzero(mask)")
def nonzero(x: Tensor, /, *, as_tuple: bool = True) -> tuple[Tensor, ...] | Tensor:
    """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""
    if not x.ndim:
        raise ShapeError("a tensor of shape () has no positions; reshape it to (1,)")
    positions = (flatnonzero(x),) if x.ndim == 1 else coordinates_of(flatnonzero(x), x.shape)
    return positions if as_tuple else stack(positions, 1)


class UniqueAll(NamedTuple):
    values: Tensor
    indices: Tensor
    inverse_indices: Tensor
    counts: Tensor


class UniqueCounts(NamedTuple):
    values: Tensor
    counts: Tensor


class UniqueInverse(NamedTuple):
    values: Tensor
    inverse_indices: Tensor


def _begins_run(ordered: Tensor) -> Tensor:
    first = filled(min(ordered.size, 1), True, dtypes.bool, ordered.device)
    return concat([first, ordered[1:] != ordered[:-1]])


def _flat(x: Tensor) -> Tensor:
    return as_device_tensor(x).flatten()


def _sorted(x: Tensor) -> Tensor:
    return _flat(x).sorted_rows()


@composite("unique_values(a), unique_values(k)", aliases=["unique"])
def unique_values(x: Tensor, /) -> Tensor:
    """The distinct elements, ascending. Each NaN is distinct, and a gradient goes to the first of equals."""
    ordered = _sorted(x)
    return ordered.take(flatnonzero(_begins_run(ordered)))


@composite("unique_counts(k)")
def unique_counts(x: Tensor, /) -> UniqueCounts:
    """The distinct elements, and how often each occurs."""
    ordered = _sorted(x)
    starts = flatnonzero(_begins_run(ordered))
    return UniqueCounts(ordered.take(starts), starts.diff(append=x.size))


@composite("unique_all(k)")
def unique_all(x: Tensor, /) -> UniqueAll:
    """The distinct elements, where each first occurs, which of them each element is, and their counts."""
    flat = _flat(x)
    order = flat.argsort()
    ordered = flat.take(order)
    begins = _begins_run(ordered)
    starts, ranks = flatnonzero(begins), begins.cumulative_sum() - 1
    inverse = ranks.scatter_at(ranks, [order], axis=0).reshape(x.shape)
    return UniqueAll(ordered.take(starts), order.take(starts), inverse, starts.diff(append=x.size))


@composite("unique_inverse(k)")
def unique_inverse(x: Tensor, /) -> UniqueInverse:
    """The distinct elements, and which of them each element of x is."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


@composite("repeat_slices(a, index, 1, 5)")
def repeat_slices(x: Tensor, counts: Tensor, /, axis: int, length: int) -> Tensor:
    """The step behind repeat, for int64 `counts` known to be at least 0 and to add up to `length`."""
    return x.take(counts.cumulative_sum().searchsorted(iota(length), side="right"), axis)


def _repeat_evenly(x: Tensor, count: int, axis: int) -> Tensor:
    if 1 < count < _SHORT_RUN and math.prod(x.shape[axis + 1 :]) < _SHORT_RUN:
        repeated = stack([x] * count, axis + 1)
    else:
        repeated = (
            x.expand_dims(axis + 1).broadcast_to(replaced(x.shape, axis, x.shape[axis], count)).layout()
        )
    return repeated.reshape(replaced(x.shape, axis, x.shape[axis] * count))


@composite("repeat(a, 2), repeat(a, 9, axis=0), repeat(a, index, axis=1)", aliases=["repeat_interleave"])
def repeat(x: Tensor, repeats: int | Tensor, /, axis: int | None = None) -> Tensor:
    """Each slice along `axis`, or each element, repeated: by one count for all, or by one count for each."""
    x = _flat(x) if axis is None else x
    axis = as_axis(axis or 0, x.ndim)
    if isinstance(repeats, Tensor):
        if not is_integer(repeats.dtype) and repeats.size:
            raise DTypeError(f"counts are integers, not {repeats.dtype}")
        if repeats.shape not in ((), (1,), (x.shape[axis],)):
            raise ShapeError(f"counts of shape {repeats.shape} do not fit axis {axis} of shape {x.shape}")
        if repeats.size != 1:
            counts = repeats.astype(dtypes.int64, copy=False)
            for extreme in (counts.min(), counts.max()) if counts.size else ():
                _check_count(extreme.item(), counts.size)
            return repeat_slices(x, counts, axis, counts.sum().item())
    count = repeats.item() if isinstance(repeats, Tensor) else repeats
    _check_count(count, x.size)
    return _repeat_evenly(x, count, axis)


def _check_count(count: int, times: int) -> None:
    if count < 0:
        raise ArgumentError(f"a count cannot be negative, and one is {count}")
    if count * times >= 2**63:
        raise ShapeError(f"a count of {count} makes more elements than a tensor can have")
