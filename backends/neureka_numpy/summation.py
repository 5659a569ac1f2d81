"""Reducing a block. Single-precision sums are taken as trees: numpy sums pairwise only along the innermost axis."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from neureka_py.backend import DType, HostArray, Reduction

_RUN = 32  # How many terms are added one after another.


def reducer(reduction: Reduction, axes: tuple[int, ...], dtype: DType, terms: int) -> Callable[..., object]:
    """A function `(block, out=)` that reduces at most `terms` elements into each of `out`."""
    if reduction.is_sum and dtype.char in "fF" and terms > _RUN:
        return partial(_tree_sum, axes=axes)
    reduce = reduction.form.reduce
    return lambda block, out: reduce(block, axes, dtype, out, True)


def _tree_sum(block: HostArray, axes: tuple[int, ...], out: HostArray) -> None:
    if block.flags.c_contiguous and axes[0] + len(axes) == block.ndim:  # numpy sums these pairwise itself.
        np.add.reduce(block, axes, None, out, keepdims=True)
        return
    steps = [
        abs(stride) if length > 1 else np.inf
        for stride, length in zip(block.strides, block.shape, strict=True)
    ]
    *inner, outermost = sorted(axes, key=steps.__getitem__)
    for axis in inner:
        block = np.add.reduce(_shortened(block, axis), axis, keepdims=True)
    np.add.reduce(_shortened(block, outermost), outermost, keepdims=True, out=out)


def _shortened(block: HostArray, axis: int) -> HostArray:
    """A block with the same sums along `axis`, which numpy can now add up accurately."""
    before = (slice(None),) * axis
    while block.shape[axis] > _RUN and not _is_summed_pairwise(block, axis):
        width, rest = divmod(block.shape[axis], _RUN)
        folded = block[(*before, slice(rest, None))].reshape(
            *block.shape[:axis], _RUN, width, *block.shape[axis + 1 :]
        )
        shorter: HostArray = np.add.reduce(folded, axis)
        if rest:
            shorter[(*before, slice(1))] += np.add.reduce(block[(*before, slice(rest))], axis, keepdims=True)
        block = shorter
    return block


def _is_summed_pairwise(block: HostArray, axis: int) -> bool:
    step = abs(block.strides[axis])
    others = (abs(stride) for k, stride in enumerate(block.strides) if k != axis and block.shape[k] > 1)
    return all(0 < step < other for other in others)
