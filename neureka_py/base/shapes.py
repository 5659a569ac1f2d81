"""Checks and arithmetic on shapes and axes."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from typing import SupportsIndex

from neureka_py.base.errors import ArgumentError, AxisError, ShapeError

Shape = tuple[int, ...]
Axes = int | Sequence[int] | None
MAX_AXES, MAX_SIZE = 64, 2**59  # What numpy can address, at 16 bytes an element.


def integers(values: SupportsIndex | Iterable[SupportsIndex]) -> tuple[int, ...]:
    """One integer or several, as a tuple."""
    try:
        if isinstance(values, Iterable) and getattr(values, "ndim", None) != 0:
            return tuple(map(operator.index, values))
        return (operator.index(values),)  # type: ignore[arg-type]
    except TypeError:
        raise ArgumentError(f"expected an integer or a sequence of integers, not {values!r}") from None


def as_shape(shape: int | Iterable[int]) -> Shape:
    lengths = integers(shape)
    if any(length < 0 for length in lengths):
        raise ShapeError(f"a shape cannot have a negative length: {lengths}")
    if len(lengths) > MAX_AXES:
        raise ShapeError(f"a shape has at most {MAX_AXES} axes, not {len(lengths)}")
    if math.prod(filter(None, lengths)) >= MAX_SIZE:
        raise ShapeError("the shape has more elements than any memory can address")
    return lengths


def as_axis(axis: int, ndim: int) -> int:
    """`axis` counted from the front."""
    if isinstance(axis, bool):
        raise ArgumentError(f"an axis is an integer, not {axis}")
    (position,) = integers((axis,))
    if not -ndim <= position < ndim:
        raise AxisError(f"axis {position} is out of range for {ndim} dimensions")
    return position % ndim


def as_axes(axes: Axes, ndim: int) -> tuple[int, ...]:
    """Distinct axes counted from the front, in the order given. None means all."""
    if axes is None:
        return tuple(range(ndim))
    positions = tuple(as_axis(axis, ndim) for axis in ([axes] if isinstance(axes, int) else integers(axes)))
    if len(set(positions)) < len(positions):
        raise AxisError(f"axes {axes} name one axis twice")
    return positions


def broadcast_shapes(*shapes: Shape) -> Shape:
    """The shape that all of `shapes` stretch to."""
    result = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, length in enumerate(shape, len(result) - len(shape)):
            if result[axis] == 1:
                result[axis] = length
            elif length not in (1, result[axis]):
                listed = " and ".join(str(tuple(each)) for each in shapes)
                raise ShapeError(
                    f"shapes {listed} do not broadcast: lengths {result[axis]} and {length} meet on axis "
                    f"{axis - len(result)}, where they must be equal or one must be 1"
                )
    return tuple(result)


def within(index: Shape, shape: Shape, axis: int) -> tuple[slice, ...]:
    """The part of `shape` that an index of PyTorch's gather or scatter covers, with all of `axis`."""
    axis = as_axis(axis, len(shape))
    used = replaced(index, axis, shape[axis])
    if len(index) != len(shape) or any(map(operator.gt, used, shape)):
        raise ShapeError(f"an index of shape {index} does not fit within shape {shape}")
    return tuple(map(slice, used))


def replaced(shape: Shape, axis: int, *lengths: int) -> Shape:
    """`shape` with `lengths` in place of one axis."""
    return (*shape[:axis], *lengths, *shape[axis + 1 :])
