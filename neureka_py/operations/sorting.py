"""Sorting and searching. NaN counts as the largest value, and the two zeros as equal."""

from __future__ import annotations

import math

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_complex, is_float, kind_of
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import as_axis, integers
from neureka_py.core.registry.algorithm import ANY_DEVICE, Algorithm, ExecutionCall
from neureka_py.core.registry.implementations import Expansion
from neureka_py.core.registry.operation import Result
from neureka_py.core.registry.promotion import as_device_tensor, common_dtype
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.comparison import where
from neureka_py.operations.creation import iota
from neureka_py.operations.declare import composite, primitive, takes_complex_numbers
from neureka_py.operations.joining import concat
from neureka_py.operations.reductions import ValuesAndIndices

_SMALLEST_GROUP = 8  # Below this, setting groups aside saves topk less than it costs.


def _part_by_part(call: ExecutionCall) -> Tensor:
    # As in numpy: by the real part and then the imaginary one, with all that hold a NaN at the end.
    z, descending = call.inputs[0], call.params["descending"]
    order = row_order(z.imag, descending=descending)
    for key in (z.real, z.isnan()):
        order = order.take_along_axis(row_order(key.take_along_axis(order), descending=descending))
    return order


@primitive(
    "row_order(a), row_order(z, descending=True)",
    algorithms=[
        Algorithm(
            "part by part",
            suitability=takes_complex_numbers,
            implementations={ANY_DEVICE: Expansion(_part_by_part)},
        )
    ],
)
def row_order(x: Tensor, /, *, descending: bool = False, stable: bool = True) -> Result:
    """The primitive behind argsort: it works along the last axis."""
    as_axis(-1, x.ndim)
    return Result(x.shape, dtypes.int64)


@composite("sorted_rows(a)")
def sorted_rows(x: Tensor, /, *, descending: bool = False, stable: bool = True) -> Tensor:
    """The step behind sort, along the last axis. Backends move the values without working out positions."""
    return x.take_along_axis(row_order(x, descending=descending))


@composite("argsort(k, axis=0, descending=True)")
def argsort(x: Tensor, /, axis: int = -1, *, descending: bool = False, stable: bool = True) -> Tensor:
    """The positions that put x in order along `axis`. Equal elements keep their order if `stable`."""
    return row_order(x.swapaxes(axis, -1), descending=descending, stable=stable).swapaxes(axis, -1)


@composite("sort(cube, axis=1), sort(a, descending=True)", pytorch_defaults={"return_indices": True})
def sort(
    x: Tensor,
    /,
    axis: int = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    return_indices: bool = False,
) -> Tensor | ValuesAndIndices:
    """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""
    if return_indices:
        indices = argsort(x, axis, descending=descending, stable=stable)
        return ValuesAndIndices(x.take_along_axis(indices, axis), indices)
    return sorted_rows(x.swapaxes(axis, -1), descending=descending, stable=stable).swapaxes(axis, -1)


def _best_of_each(groups: Tensor, largest: bool) -> Tensor:
    if largest or not is_float(groups.dtype):
        return groups.max(-1) if largest else groups.min(-1)
    is_nan = groups.isnan()
    return where(is_nan.all(-1), math.nan, where(is_nan, math.inf, groups).min(-1))


@composite("top_positions(tile(a, (1, 40)), 2, False)")
def top_positions(rows: Tensor, /, k: int, largest: bool) -> Tensor:
    """The step behind topk: the first k positions of a stable sort of the last axis."""
    *batch, length = rows.shape
    size = math.isqrt(length // k) if k else 0
    if size < _SMALLEST_GROUP or kind_of(rows.dtype) not in "biuf":
        return row_order(rows, descending=largest)[..., :k]
    # The best k are in the k groups whose best elements are best, or in the tail that fills no group.
    count, tail = divmod(length, size)
    leaders = _best_of_each(rows[..., : count * size].reshape(*batch, count, size), largest)
    starts = sorted_rows(top_positions(leaders, k, largest)) * size
    candidates = (starts[..., None] + iota(size)).flatten(-2)
    if tail:
        candidates = concat([candidates, (iota(tail) + count * size).broadcast_to((*batch, tail))], -1)
    return candidates.take_along_axis(top_positions(rows.take_along_axis(candidates), k, largest))


@composite("topk(a, 2)")
def topk(x: Tensor, /, k: int, axis: int = -1, largest: bool = True, sorted: bool = True) -> ValuesAndIndices:
    """The k largest or smallest along `axis`, best first, with their positions. On a tie the first wins."""
    rows, (k,) = x.swapaxes(axis, -1), integers((k,))
    if not 0 <= k <= rows.shape[-1]:
        raise ShapeError(f"k={k} elements cannot be taken from axis {axis} of shape {x.shape}")
    indices = top_positions(rows.detach(), k, largest)
    return ValuesAndIndices(rows.take_along_axis(indices).swapaxes(axis, -1), indices.swapaxes(axis, -1))


@primitive("insertion_points(sort(v), a)")
def insertion_points(x1: Tensor, x2: Tensor, /, *, side: str = "left") -> Result:
    """The primitive behind searchsorted: a sorted vector, and values of the same dtype."""
    if side not in ("left", "right"):
        raise ArgumentError(f"side is 'left' or 'right', not {side!r}")
    if x1.ndim != 1:
        raise ShapeError(f"it searches a vector, not shape {x1.shape}")
    if x1.dtype != x2.dtype or is_complex(x1.dtype):
        raise DTypeError(f"it takes real values of one dtype, not {x1.dtype} and {x2.dtype}")
    return Result(x2.shape, dtypes.int64)


@composite("searchsorted(v, a, side='right', sorter=argsort(v))")
def searchsorted(x1: Tensor, x2: Tensor, /, side: str = "left", sorter: Tensor | None = None) -> Tensor:
    """Where each of x2 belongs in the ascending vector x1: before its equals, or after if "right"."""
    if sorter is not None and sorter.shape != x1.shape:
        raise ShapeError(f"a sorter of shape {sorter.shape} does not go with shape {x1.shape}")
    dtype, ordered = common_dtype(x1, x2), as_device_tensor(x1) if sorter is None else x1.take(sorter)
    return insertion_points(ordered.astype(dtype, copy=False), x2.astype(dtype, copy=False), side=side)
