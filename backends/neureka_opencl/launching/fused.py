"""Launching fused kernels: how the work is divided among work-items, and the second stage of a long reduction."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from neureka_opencl.codegen.loops import STRIPS, Loops
from neureka_opencl.codegen.templates import MAX_GROUP
from neureka_opencl.codegen.transposed_loops import ShortRowLoops, TransposedLoops
from neureka_opencl.launching import transpose
from neureka_opencl.launching.kernels import CPU_ITEM, BoundKernel
from neureka_opencl.runtime.arguments import Argument, Memory
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import Access, Action, Instruction, Kernel, Launcher, Store, dense_strides, spec_of

_GPU_ITEMS_PER_UNIT = 2048


def compile_kernel(device: DeviceRuntime, kernel: Kernel) -> Launcher:
    kernel = kernel.collapsed()
    if launcher := transpose.tiled(device, kernel):
        return launcher
    if not device.has_gpu_schedule and (transposing := TransposedLoops.of(kernel)):
        return Launcher(_FusedKernel(device, transposing), transposing.text)
    launcher, short_rows = (
        _along_last_axis(device, kernel),
        not device.has_gpu_schedule and ShortRowLoops.of(kernel),
    )
    if not short_rows:
        return launcher
    # Both are built, so that no later size waits for a build.
    device.programs.build_later([launcher.source, short_rows.text])
    return (
        Launcher(_FusedKernel(device, short_rows), short_rows.text) if short_rows.has_short_rows else launcher
    )


def _along_last_axis(device: DeviceRuntime, kernel: Kernel) -> Launcher:
    source = Loops(kernel, device.has_gpu_schedule)
    if not _has_two_stages(kernel):
        return Launcher(_FusedKernel(device, source), source.text)
    pieces = _pieces(device, source)
    first, second_stages, partial_stride = _in_two_stages(source, max(pieces, 2))
    stages = [(result, Loops(second, device.has_gpu_schedule)) for result, second in second_stages]
    if pieces == 1:
        device.programs.build_later(stage.text for _, stage in stages)  # A larger size will need them.
        return Launcher(_FusedKernel(device, source), source.text)
    finishers = [(result, _FusedKernel(device, stage)) for result, stage in stages]
    start = _FusedKernel(device, Loops(first, device.has_gpu_schedule), pieces, partial_stride)

    def run(*arguments: Argument) -> list[Memory]:
        results = start(*arguments)
        for position, finish in finishers:
            (results[position],) = finish(results[position])
        return results

    return Launcher(run, source.text)


class _FusedKernel:
    def __init__(
        self, device: DeviceRuntime, source: Loops, pieces: int = 1, partial_stride: int = 0
    ) -> None:
        kernel = source.kernel
        self._device, self._source = device, source
        self._kernel = BoundKernel(device, source.text, "fused", source.number_dtypes)
        kept, reduced = source.steps(source.kept), source.steps(kernel.reduced)
        share = -(-reduced // pieces)
        if not device.has_gpu_schedule:
            cost = share * source.width * source.rows_of_step * max(len(kernel.instructions) // 8, 1)
            group, kept_share = 1, STRIPS if source.goes_down_columns else _even_share(kept, cost)
            items = -(-kept // kept_share)
        elif source.shares_rows:
            group, kept_share = self._kernel.group_size(64 if share <= 1024 else MAX_GROUP), 1
        else:
            group = self._kernel.group_size(MAX_GROUP)
            items = kept_share = (
                -(-min(kept, 8 * _GPU_ITEMS_PER_UNIT * device.compute_units) // group) * group
            )
        fixed = [
            *source.fixed,
            *np.array([kept, kept_share, reduced, share, partial_stride], source.index_type),
        ]
        if source.shares_rows:
            self._kernel.bind_groups(fixed, kept, group, pieces)
        else:
            self._kernel.bind(fixed, (items, pieces), (group, 1))

    def __call__(self, *arguments: Argument) -> list[Memory]:
        results = list(map(self._device.allocate, self._source.kernel.results))
        pointers, numbers = self._source.operands([*arguments, *results])
        if self._source.overwrites:
            pointers.append(self._device.error_flags.guard())
        self._kernel(pointers, numbers)
        return results


def _even_share(steps: int, cost: int) -> int:
    """How many of these steps a CPU's work-item takes, so that all get about the same."""
    items = -(-steps // max(CPU_ITEM // cost, 1))
    return -(-steps // items)


def _is_reduction(kernel: Kernel, store: Store) -> bool:
    return kernel.instructions[store.value].action is Action.REDUCE


def _has_two_stages(kernel: Kernel) -> bool:
    """Whether the reduced axes can be split: each reduction is stored as a new result, and nothing else uses it."""
    return bool(kernel.reduced and not kernel.reuses_reductions) and all(
        store.access.buffer >= len(kernel.arguments) and not kernel.runs_along_reduced(store)
        if _is_reduction(kernel, store)
        else kernel.runs_along_reduced(store)
        for store in kernel.stores
    )


def _pieces(device: DeviceRuntime, source: Loops) -> int:
    """Into how many pieces to split the reduced axes, so that the device is busy and sums stay short."""
    kept, reduced = source.steps(source.kept), source.steps(source.kernel.reduced)
    if not device.has_gpu_schedule:
        share = 4096 if source.reduces_lanes else max(4096 // min(kept, STRIPS), 128)
    else:
        together = MAX_GROUP if source.reduces_lanes else 1
        wanted = min(-(-_GPU_ITEMS_PER_UNIT * device.compute_units // (kept * together)), 1024)
        share = min(max(-(-reduced // wanted), 16 * together), together << 16)
    return -(-reduced // share)


def _in_two_stages(source: Loops, pieces: int) -> tuple[Kernel, list[tuple[int, Kernel]], int]:
    """The first stage, which stores partial results; the second stage of each result; and the pieces' stride."""
    kernel = source.kernel
    lengths = [kernel.shape[axis] for axis in source.kept]
    # The pieces go where the reduced axes were, so that both stages run along the same lanes.
    place = len(lengths) if source.reduces_lanes else 0
    shape = (*lengths[:place], pieces, *lengths[place:])
    strides = tuple(stride or 1 for stride in dense_strides(shape))
    kept_strides = dict(zip(source.kept, strides[:place] + strides[place + 1 :], strict=True))
    results, stores, second_stages = list(kernel.results), [], []
    for store in kernel.stores:
        if not _is_reduction(kernel, store):
            stores.append(store)
            continue
        position, reduction = store.access.buffer - len(kernel.arguments), kernel.instructions[store.value]
        final, partials = results[position], spec_of((math.prod(shape),), reduction.dtype, None)
        results[position] = partials
        along_kernel = tuple(kept_strides.get(axis, 0) for axis in range(len(kernel.shape)))
        stores.append(Store(store.value, Access(store.access.buffer, along_kernel, 0)))
        final_strides = [store.access.strides[axis] for axis in source.kept]
        final_strides.insert(place, 0)
        load = Instruction(Action.LOAD, reduction.dtype, (), Access(0, strides, 0))
        finish = Store(1, Access(1, tuple(final_strides), 0))
        second = Kernel(
            shape, (place,), (partials,), (final,), (load, reduction._replace(operands=(0,))), (finish,)
        )
        second_stages.append((position, second))
    return replace(kernel, results=tuple(results), stores=tuple(stores)), second_stages, strides[place]
