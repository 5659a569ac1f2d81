"""Replaying a plan's captured launches. Only the arguments that change between runs are set again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress, repeat, starmap
from operator import itemgetter, ne
from typing import Any

import pyopencl as cl

from neureka_opencl.launching import scratch
from neureka_opencl.launching.kernels import KernelInstance, Packed, as_long, instantiate, packer
from neureka_opencl.launching.merging import merged
from neureka_opencl.runtime.arguments import Argument, Buffer, Memory, Number, Placeholder
from neureka_opencl.runtime.capture import FLAG, GUARD, SCRATCH, KernelLaunch, LaunchCapture, current_capture
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import Spec

Function = Callable[..., Sequence[Memory]]
_offset_of = itemgetter(1)


def link(device: DeviceRuntime, function: Function, specs: Sequence[Spec], merges: bool) -> Function:
    """`function`, captured and then replayed. Capture waits for the first call, as it may only run inside another."""
    replay: Function | None = None

    def run(*arguments: Argument) -> Sequence[Memory]:
        nonlocal replay
        if current_capture() is not None:
            return function(*arguments)
        if replay is None:
            replay = _replay_of(device, function, LaunchCapture(function, specs), merges)
        return replay(*arguments)

    return run


def _replay_of(device: DeviceRuntime, function: Function, capture: LaunchCapture, merges: bool) -> Function:
    outliving = [*capture.results, *(each for check in capture.checks for each in check.indices)]
    kept = [
        *dict.fromkeys(
            buffer for buffer, _ in outliving if isinstance(buffer, Placeholder) and buffer.spec is not None
        )
    ]
    places, scratch_bytes = scratch.place(capture.launches, kept)
    if scratch_bytes > device.pool.max_scratch_bytes:
        return function  # With buffers this large, the time that a replay saves is negligible.

    def placed(buffer: Buffer, offset: int) -> Memory:
        parent, start = places.get(buffer, (buffer, 0))
        return parent, start + offset

    launches = [each._replace(memories=[*starmap(placed, each.memories)]) for each in capture.launches]
    return _LaunchGraph(
        device, capture, [*merged(device, launches)] if merges else launches, kept, scratch_bytes
    ).run


class _LaunchGraph:
    """Kernel objects with their arguments set, ready to launch again.

    A run fills a list of slots, one for each placeholder: the arguments, the new buffers, then FLAG and GUARD.
    """

    def __init__(
        self,
        device: DeviceRuntime,
        capture: LaunchCapture,
        launches: Sequence[KernelLaunch],
        allocated: Sequence[Placeholder],
        scratch_bytes: int,
    ) -> None:
        self._device, self._scratch_bytes = device, scratch_bytes
        self._sizes = [each.nbytes for each in allocated]
        self._constants = launches  # Keeps alive the buffers that are set only once.
        slots: dict[Buffer, int] = {
            each: k for k, each in enumerate([*capture.arguments, *allocated, FLAG, GUARD, SCRATCH])
        }
        self._slots = slots
        self._pointers: dict[int, list[tuple[KernelInstance, int, int]]] = {}
        """For each slot, the kernels that take it: at which argument, and how many elements further on."""
        self._numbers: list[tuple[int, Callable[[Number], Packed], Callable[[int, Packed], None], int]] = []
        device.programs.build(launch.kernel.source for launch in launches)
        bound = [(self._bound(each), each.kernel.work, each.kernel.group) for each in launches]
        checked = max(
            (k + 1 for k, each in enumerate(launches) if any(buffer is FLAG for buffer, _ in each.memories)),
            default=0,
        )
        self._checked, self._launches = bound[:checked], bound[checked:]
        """The launches up to the last that may set the error flag, and the rest."""
        self._scratch_pointers, self._scratch_serial = self._pointers.pop(slots[SCRATCH], []), -1
        self._offsets: list[int] | None = [0] * len(self._pointers)
        self._buffers = [
            (slot, each.set_buffer, k) for slot, uses in self._pointers.items() for each, k, _ in uses
        ]
        self._is_guarded = slots[GUARD] in self._pointers
        self._results = [(slots[buffer], offset) for buffer, offset in capture.results]
        self._checks = [
            (raise_error, [(slots[buffer], offset) for buffer, offset in indices])
            for raise_error, indices in capture.checks
        ]

    def run(self, *arguments: Argument) -> list[Memory]:
        device = self._device
        slots: list[Any] = [*arguments, *zip(map(device.pool.buffer, self._sizes), repeat(0))]
        with device.lock:
            if self._checks:
                call = device.error_flags.begin()
                slots += call.flag, call.flag
            elif self._is_guarded:
                slots += [device.error_flags.guard()] * 2
            for slot, pack, set_value, position in self._numbers:
                set_value(position, pack(slots[slot]))
            for slot, set_buffer, position in self._buffers:
                set_buffer(position, slots[slot][0])
            offsets = [*map(_offset_of, map(slots.__getitem__, self._pointers))]
            if offsets != self._offsets:
                self._set_offsets(offsets)
            buffer, serial = device.pool.scratch(self._scratch_bytes)
            if serial != self._scratch_serial:
                for instance, position, _ in self._scratch_pointers:
                    instance.set_buffer(position, buffer)
                self._scratch_serial = serial
            if self._checks:
                for kernel, work, group in self._checked:
                    device.launch(kernel, work, group)
                device.error_flags.add_checks(
                    call, [partial(raise_error, *_at(slots, places)) for raise_error, places in self._checks]
                )
            for kernel, work, group in self._launches:
                device.launch(kernel, work, group)
            device.flush()
            if self._checks:
                device.error_flags.end(call)
        return _at(slots, self._results)

    def _bound(self, launch: KernelLaunch) -> cl.Kernel:
        """A kernel object with its constant arguments set. Its placeholders are listed for `run` to set."""
        instance = instantiate(self._device, launch.kernel)
        for k, (buffer, offset) in enumerate(launch.memories):
            instance.set_value(2 * k + 1, as_long(offset))
            if isinstance(buffer, Placeholder):
                self._pointers.setdefault(self._slots[buffer], []).append((instance, 2 * k, offset))
            else:
                instance.set_buffer(2 * k, buffer)
        numbers = zip(launch.numbers, map(packer, launch.kernel.number_dtypes), strict=True)
        for position, (number, pack) in enumerate(numbers, 2 * len(launch.memories)):
            if isinstance(number, Placeholder):
                self._numbers.append((self._slots[number], pack, instance.set_value, position))
            else:
                instance.set_value(position, pack(number))
        return instance.kernel

    def _set_offsets(self, offsets: list[int]) -> None:
        bound, self._offsets = self._offsets, None  # If this is interrupted, the next run sets them all.
        has_moved = repeat(True) if bound is None else map(ne, offsets, bound)
        for offset, uses in compress(zip(offsets, self._pointers.values(), strict=True), has_moved):
            for instance, position, further in uses:
                instance.set_value(position + 1, as_long(offset + further))
        self._offsets = offsets


def _at(slots: Sequence[Memory], places: Sequence[tuple[int, int]]) -> list[Memory]:
    memories = []
    for slot, offset in places:
        memories.append((slots[slot][0], slots[slot][1] + offset) if offset else slots[slot])
    return memories
