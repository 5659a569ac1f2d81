"""Running sums and products. Single-precision sums are carried in double precision, block by block."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import numpy as np

from neureka_numpy import workers
from neureka_numpy.algorithms import AlgorithmList, Run, allocator_for
from neureka_numpy.fused import BLOCK
from neureka_py import ExecutionCall
from neureka_py.backend import HostArray

ALGORITHMS = AlgorithmList()
_SHORT = 32  # Up to this many terms, single precision is accurate enough.


def _accumulating(call: ExecutionCall, ufunc: np.ufunc) -> Run:
    allocate, axis, dtype = allocator_for(call), call.params["axis"], call.output.dtype
    return lambda x: workers.quietly().run(ufunc.accumulate, x, axis, dtype, allocate())


@ALGORITHMS.prepared("running_product")
def _running_product(call: ExecutionCall) -> Run:
    return _accumulating(call, np.multiply)


@ALGORITHMS.prepared("running_sum")
def _running_sum(call: ExecutionCall) -> Run:
    shape, axis, dtype = call.output.shape, call.params["axis"], call.output.dtype
    if dtype.char not in "fF" or shape[axis] <= _SHORT or not call.output.size:
        return _accumulating(call, np.add)
    allocate, wide = allocator_for(call), np.promote_types(dtype, np.float64)
    outer, length, inner = math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])
    piece = min(max(BLOCK // inner, _SHORT), length)
    lines = max(BLOCK // (piece * inner), 1)
    pieces = -(-length // piece)
    blocks = list(itertools.product((slice(k, k + lines) for k in range(0, outer, lines)), range(pieces)))

    def run(x: HostArray) -> HostArray:
        result, totals = allocate(), np.zeros((outer, pieces, inner), wide)
        terms, out = x.reshape(outer, length, inner), result.reshape(outer, length, inner)

        def total(pending: Iterator[tuple[slice, int]]) -> None:
            for rows, k in pending:
                if k:
                    np.add.reduce(
                        terms[rows, (k - 1) * piece : k * piece], 1, dtype=wide, out=totals[rows, k]
                    )

        def scan(pending: Iterator[tuple[slice, int]]) -> None:
            for rows, k in pending:
                part = rows, slice(k * piece, (k + 1) * piece)
                block = terms[part].astype(wide)
                if k:
                    block[:, 0] += totals[rows, k]
                if block.size == block.shape[1]:  # numpy releases the GIL only for a flat array.
                    out[part] = np.add.accumulate(block.ravel())[:, None]
                else:
                    out[part] = np.add.accumulate(block, 1)

        if pieces > 1:
            workers.share(total, blocks)
            totals = workers.quietly().run(np.add.accumulate, totals, 1)
        workers.share(scan, blocks)
        return result

    return run
