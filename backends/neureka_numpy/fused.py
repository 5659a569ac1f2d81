"""Fused kernels on numpy. A large one runs block by block, so that its intermediates stay in the cache."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import getitem
from typing import Any

import numpy as np

from neureka_numpy import memory, workers
from neureka_numpy.body import KernelBody, shape_along
from neureka_numpy.summation import reducer
from neureka_numpy.whole import WholeArrayKernel, viewer
from neureka_py import registry
from neureka_py.backend import (
    Access,
    Action,
    FunctionWriter,
    HostArray,
    Instruction,
    Kernel,
    Launcher,
    Shape,
    cached_property,
    convert_number,
    spec_of,
)

BLOCK = 1 << 16
"""Elements in the smallest block. Smaller ones leave threads waiting for the GIL."""
_LARGEST_QUICK = 3 << 19  # Up to here, one cheap call is faster without blocks and threads.
_SMALLEST_SHARED = 1 << 18  # Elements times calls, from which threads pay.
_REDUCED_PER_BLOCK = 32  # Keeps partial results to a few percent of the input.

# A block's extents, and the index that cuts it out of each array.
_BlockSlices = tuple[Shape, list[tuple[slice, ...]]]


def compile_kernel(kernel: Kernel) -> Launcher:
    if kernel.size <= BLOCK or _is_quick(kernel) or any(spec.dtype.hasobject for spec in kernel.buffers):
        return WholeArrayKernel(kernel).launcher()
    blocked = _BlockedKernel(kernel.collapsed())
    return Launcher(blocked, blocked.source)


def _is_quick(kernel: Kernel) -> bool:
    """Whether it is a copy or one cheap call, which takes less time than waking threads."""
    computed = [each for each in kernel.instructions if each.operands]
    is_cheap = all(each.action is not Action.APPLY or _is_cheap(each) for each in computed)
    return (
        kernel.size <= _LARGEST_QUICK
        and len(computed) <= 1
        and is_cheap
        and _has_unit_strides(kernel.collapsed())
    )


def _is_cheap(instruction: Instruction) -> bool:
    return isinstance(instruction.detail, np.ufunc) and registry[instruction.name].is_cheap


def _has_unit_strides(kernel: Kernel) -> bool:
    return all(abs(access.strides[-1]) <= 1 for access in kernel.accesses)


class _BlockedKernel:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._extents = extents = _block_extents(kernel)
        writer = FunctionWriter()
        self._body = body = KernelBody(kernel, writer, extents)
        for function, arguments, target, _ in body.calls:
            writer.add(writer.call(function, [*arguments, f"out={target}"]))
        counts = {
            "x": len(body.loads),
            "y": len(kernel.stores),
            "s": len(body.scratch),
            "n": len(body.numbers),
        }
        self._run_block = writer.finish(
            ["extents", *(f"{c}{k}" for c, count in counts.items() for k in range(count))]
        )
        self.source = f"for each block of {' x '.join(map(str, extents))}:\n  " + body.source.replace(
            "\n", "\n  "
        )

        accesses = [*body.loads, *(store.access for store in kernel.stores)]
        self._views = [(access.buffer, viewer(kernel, access)) for access in accesses]
        self._allocate_results = list(map(memory.allocator, kernel.results))
        self._allocate_scratch = [
            memory.allocator(spec_of(shape_along(extents, axes), dtype, None)) for dtype, axes in body.scratch
        ]
        self._counts = [-(-length // extent) for length, extent in zip(kernel.shape, extents, strict=True)]
        self._partials = self._partial_results()
        self._accesses = accesses
        self._threads = workers.THREADS if kernel.size * len(body.calls) >= _SMALLEST_SHARED else 1

    def __call__(self, *arguments: Any) -> list[HostArray]:
        results = [allocate() for allocate in self._allocate_results]
        buffers = [*arguments, *results]
        arrays = [view(buffers[position]) if view else buffers[position] for position, view in self._views]
        numbers = [convert_number(arguments[position], dtype) for position, dtype in self._body.numbers]
        finishing = []
        for position, (allocate, reduce) in self._partials.items():
            target, arrays[position] = arrays[position], allocate()
            finishing.append(partial(reduce, arrays[position], out=target))

        def work(blocks: Iterator[_BlockSlices]) -> None:
            operands: list[Any] = [*arrays, *[allocate() for allocate in self._allocate_scratch]]
            for extents, indices in blocks:
                self._run_block(extents, *map(getitem, operands, indices), *numbers)

        workers.share(work, self._blocks, self._threads)
        for finish in finishing:
            workers.quietly().run(finish)
        return results

    @cached_property
    def _blocks(self) -> list[_BlockSlices]:
        """Listed only once the results have been allocated, so that an impossible size fails at once."""
        return [self._block(place, self._accesses) for place in itertools.product(*map(range, self._counts))]

    def _partial_results(self) -> dict[int, tuple[Callable[[], HostArray], Callable[..., object]]]:
        """For each reduction that spans blocks: an allocator for the blocks' partial results, and their reducer."""
        kernel, found = self._kernel, {}
        pieces = math.prod(self._counts[axis] for axis in kernel.reduced)
        shape = tuple(
            self._counts[k] if k in kernel.reduced else length for k, length in enumerate(kernel.shape)
        )
        for position, store in enumerate(kernel.stores, len(self._body.loads)):
            action, dtype, _, reduction, _ = kernel.instructions[store.value]
            if action is Action.REDUCE and pieces > 1:
                allocate = memory.allocator(spec_of(shape, dtype, None))
                found[position] = allocate, reducer(reduction, kernel.reduced, dtype, pieces)
        return found

    def _block(self, place: Sequence[int], accesses: Sequence[Access]) -> _BlockSlices:
        kernel, whole = self._kernel, slice(None)
        starts = [count * extent for count, extent in zip(place, self._extents, strict=True)]
        extents = tuple(
            min(e, n - start) for e, n, start in zip(self._extents, kernel.shape, starts, strict=True)
        )
        parts = [slice(start, start + extent) for start, extent in zip(starts, extents, strict=True)]
        indices = [
            tuple(part if step else whole for part, step in zip(parts, a.strides, strict=True))
            for a in accesses
        ]
        for position in self._partials:
            indices[position] = tuple(
                slice(k, k + 1) if axis in kernel.reduced else parts[axis] for axis, k in enumerate(place)
            )
        return extents, [*indices, *[tuple(map(slice, extents))] * len(self._body.scratch)]


def _block_extents(kernel: Kernel) -> Shape:
    """A block's length along each axis. Inner axes are filled first."""
    computed = [each for each in kernel.instructions if each.operands]
    is_one_call = (
        len(computed) + sum(not kernel.instructions[store.value].operands for store in kernel.stores) == 1
    )
    is_streaming = _has_unit_strides(kernel)
    # With no intermediates to keep in the cache, a block can be much larger.
    largest = 16 * BLOCK if is_one_call and is_streaming else 4 * BLOCK if is_streaming else BLOCK
    if not is_one_call and any(each.dtype.itemsize > 4 for each in computed):
        largest //= 2
    room = max(BLOCK, min(-(-kernel.size // (2 * workers.THREADS)), largest))
    extents = [1] * len(kernel.shape)
    is_cut_across = not kernel.reuses_reductions and len(kernel.shape) - 1 not in kernel.reduced
    for axis in reversed(range(len(kernel.shape))):
        outer_terms = math.prod(kernel.shape[k] for k in kernel.reduced if k < axis)
        reserved = min(outer_terms, _REDUCED_PER_BLOCK) if is_cut_across and axis not in kernel.reduced else 1
        if not is_streaming and axis == len(kernel.shape) - 1 and axis and not kernel.reuses_reductions:
            # A transposed operand is read faster in square tiles than in long rows.
            reserved = max(reserved, min(kernel.size // kernel.shape[-1], 256))
        extents[axis] = min(kernel.shape[axis], max(room // reserved, 1))
        room //= extents[axis]
    return tuple(extents)
