"""Sorting and searching, with numpy's fast unstable sort wherever that gives the same result as a stable one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from neureka_numpy import memory, workers
from neureka_numpy.algorithms import AlgorithmList, Run, allocator_for
from neureka_numpy.fused import BLOCK
from neureka_py import ExecutionCall
from neureka_py.backend import HostArray, is_complex, is_float

ALGORITHMS = AlgorithmList()
_SHORTEST_PACKED = (
    2048  # For fewer elements, packing keys with their positions takes longer than a stable sort.
)
_MOST_ROUNDS = 12


def _is_not_complex(call: ExecutionCall) -> float | str:
    """Rows of any dtype that is not complex."""
    return "complex numbers are sorted part by part" if is_complex(call.inputs[0].dtype) else 0.6


def _by_rows(call: ExecutionCall, fill: Callable[[HostArray, HostArray], object], size: int = BLOCK) -> Run:
    """Runs `fill(rows, out)` on cache-sized blocks of rows, which threads share."""
    allocate, (*batch, length) = allocator_for(call), call.inputs[0].shape
    count, step = math.prod(batch), max(size // max(length, 1), 1)
    blocks = [slice(start, start + step) for start in range(0, count, step)]

    def run(x: HostArray) -> HostArray:
        result = allocate()
        rows, out = x.reshape(count, length), result.reshape(count, result.shape[-1])

        def work(pending: Iterator[slice]) -> None:
            for block in pending:
                fill(rows[block], out[block])

        workers.share(work, blocks)
        return result

    return run


@ALGORITHMS.prepared("sorted_rows", suitability=_is_not_complex)
def _sorted_rows(call: ExecutionCall) -> Run:
    descending, dtype = call.params["descending"], call.output.dtype
    stable = dtype.itemsize == 1 or dtype.hasobject  # For bytes that is a radix sort.
    has_two_zeros = is_float(dtype) and call.params["stable"]

    def fill(rows: HostArray, out: HostArray) -> None:
        ascending = memory.empty(out.shape, dtype) if descending else out
        ascending[...] = rows[:, ::-1] if descending and dtype.hasobject else rows
        ascending.sort(stable=stable)
        if descending:
            out[...] = ascending[:, ::-1]
        # The order of equal elements shows only in the signs of zeros.
        if has_two_zeros and (is_zero := out == 0).any():
            out[is_zero] = rows[rows == 0]

    return _by_rows(call, fill)


def _integer_keys(rows: HostArray) -> HostArray:
    """Integers within the range of int32 that are ordered as the elements are."""
    if not is_float(rows.dtype):
        return (rows ^ np.uint32(1 << 31)).view(np.int32) if rows.dtype == np.uint32 else rows
    bits, infinity = rows.view(f"i{rows.itemsize}"), np.array(np.inf, rows.dtype).view(f"i{rows.itemsize}")
    size = np.minimum(bits & np.iinfo(bits.dtype).max, infinity + 1)
    sign = (bits >> (8 * rows.itemsize - 1)) * (size <= infinity)
    return (size ^ sign) - sign  # type: ignore[no-any-return]


def _order(rows: HostArray, descending: bool, stable: bool) -> HostArray:
    order: HostArray = (rows[:, ::-1] if descending else rows).argsort(stable=stable)
    return rows.shape[1] - 1 - order[:, ::-1] if descending else order


@ALGORITHMS.prepared("row_order", suitability=_is_not_complex)
def _row_order(call: ExecutionCall) -> Run:
    x, descending = call.inputs[0], call.params["descending"]
    length, stable = x.shape[-1], call.params["stable"]

    def packed(rows: HostArray, out: HostArray) -> None:
        # With its position in the low half, each key is distinct, so any sort is stable.
        np.multiply(_integer_keys(rows), 1 << 32, out=out, dtype=np.int64)
        if descending:
            out ^= -1 << 32
        out |= np.arange(length, dtype=np.uint32)
        out.sort()
        out &= (1 << 32) - 1

    def plain(rows: HostArray, out: HostArray) -> None:
        out[...] = _order(rows, descending, stable)

    is_narrow = x.dtype.itemsize == 4 or x.dtype == np.float16  # numpy radix-sorts the shorter integers.
    return _by_rows(call, packed if is_narrow and x.size >= _SHORTEST_PACKED and length < 2**32 else plain)


def _takes_few_floats(call: ExecutionCall) -> float | str:
    """Calls for up to 12 elements of each row of float32 or float64."""
    applies = call.inputs[0].dtype.char in "fd" and call.params["k"] <= _MOST_ROUNDS
    return 0.6 if applies else f"it is for up to {_MOST_ROUNDS} of a row of floats"


@ALGORITHMS.prepared("top_positions", "one by one", suitability=_takes_few_floats)
def _top_positions(call: ExecutionCall) -> Run:
    largest = call.params["largest"]
    find, worst = (np.argmax, -np.inf) if largest else (np.argmin, np.inf)

    def fill(rows: HostArray, out: HostArray) -> None:
        left, every = rows.copy(), np.arange(len(rows))
        picked = np.empty(out.shape, rows.dtype)
        for place in range(out.shape[1]):
            out[:, place] = found = find(left, 1)
            picked[:, place], left[every, found] = left[every, found], worst
        # An infinity looks like an element that was already taken, and argmin picks NaN first: sort those rows.
        if (unsure := ~np.isfinite(picked).all(1)).any():
            out[unsure] = _order(rows[unsure], largest, True)[:, : out.shape[1]]

    return _by_rows(call, fill, 4 * BLOCK)


@ALGORITHMS.prepared("insertion_points")
def _insertion_points(call: ExecutionCall) -> Run:
    side = call.params["side"]
    return lambda ordered, values: np.asarray(ordered.searchsorted(values, side), np.int64)
