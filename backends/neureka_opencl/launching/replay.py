"""A plan as a bare list of launches. Only what changes from run to run is bound again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress, repeat, starmap
from operator import itemgetter, ne
from typing import Any

from neureka_opencl.launching import scratch
from neureka_opencl.launching.kernels import Instance, as_long, instantiate, packer
from neureka_opencl.launching.merging import merged
from neureka_opencl.runtime.capture import FLAG, GUARD, SCRATCH, KernelLaunch, LaunchCapture, current_capture
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_opencl.runtime.memory import Memory, Placeholder
from neureka_py.backend import Spec

Function = Callable[..., Sequence[Memory]]
_offset_of = itemgetter(1)


def link(device: DeviceRuntime, function: Function, specs: Sequence[Spec], merges: bool) -> Function:
    """`function`, recorded when it is first called, since it may only ever run as a part of another."""
    replay: Function | None = None

    def run(*arguments: Any) -> Sequence[Memory]:
        nonlocal replay
        if current_capture() is not None:
            return function(*arguments)
        if replay is None:
            replay = _replay_of(device, function, LaunchCapture(function, specs), merges)
        return replay(*arguments)

    return run


def _replay_of(device: DeviceRuntime, function: Function, capture: LaunchCapture, merges: bool) -> Function:
    outliving = [*capture.results, *(each for watch in capture.watches for each in watch.evidence)]
    kept = [*dict.fromkeys(buffer for buffer, _ in outliving if buffer.spec is not None)]
    places, scratch_bytes = scratch.place(capture.launches, kept)
    if scratch_bytes > device.pool.max_scratch_bytes:
        return function  # With buffers this large, binding them takes no time to speak of.

    def placed(buffer: Any, offset: int) -> Memory:
        host, start = places.get(buffer, (buffer, 0))
        return host, start + offset

    launches = [each._replace(memories=[*starmap(placed, each.memories)]) for each in capture.launches]
    return _LaunchGraph(
        device, capture, [*merged(device, launches)] if merges else launches, kept, scratch_bytes
    ).run


class _LaunchGraph:
    """A run has a slot for each argument, then each buffer that it allocates, then the fault flag and guard."""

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
        self._constants = launches  # They hold the buffers that are bound for good.
        self._slots = slots = {
            each: k for k, each in enumerate([*capture.arguments, *allocated, FLAG, GUARD, SCRATCH])
        }
        self._pointers: dict[int, list[tuple[Instance, int, int]]] = {}
        """For each slot, the kernels that take it: at which argument, and how many elements further on."""
        self._numbers: list[tuple[int, Callable[[Any], Any], Callable[[int, Any], None], int]] = []
        device.programs.build(launch.kernel.source for launch in launches)
        bound = [(self._bound(each), each.kernel.work, each.kernel.group) for each in launches]
        watched = max(
            (k + 1 for k, each in enumerate(launches) if any(buffer is FLAG for buffer, _ in each.memories)),
            default=0,
        )
        self._watched, self._launches = bound[:watched], bound[watched:]
        """Those up to the last that may report a fault, and the rest."""
        self._scratch_pointers, self._scratch_serial = self._pointers.pop(slots[SCRATCH], []), -1
        self._offsets: list[int] | None = [0] * len(self._pointers)
        self._buffers = [
            (slot, each.set_buffer, k) for slot, uses in self._pointers.items() for each, k, _ in uses
        ]
        self._is_guarded = slots[GUARD] in self._pointers
        self._results = [(slots[buffer], offset) for buffer, offset in capture.results]
        self._watches = [
            (explain, [(slots[buffer], offset) for buffer, offset in evidence])
            for explain, evidence in capture.watches
        ]

    def run(self, *arguments: Any) -> list[Memory]:
        device = self._device
        slots = [*arguments, *zip(map(device.pool.buffer, self._sizes), repeat(0))]
        with device.lock:
            if self._watches:
                call = device.error_flags.open_call()
                slots += call.flag, call.flag
            elif self._is_guarded:
                slots += [device.error_flags.guard()] * 2
            for slot, pack, set_value, position in self._numbers:
                set_value(position, pack(slots[slot]))
            for slot, set_buffer, position in self._buffers:
                set_buffer(position, slots[slot][0])
            offsets = [*map(_offset_of, map(slots.__getitem__, self._pointers))]
            if offsets != self._offsets:
                self._move(offsets)
            buffer, serial = device.pool.scratch(self._scratch_bytes)
            if serial != self._scratch_serial:
                for instance, position, _ in self._scratch_pointers:
                    instance.set_buffer(position, buffer)
                self._scratch_serial = serial
            if self._watches:
                for kernel, work, group in self._watched:
                    device.launch(kernel, work, group)
                device.error_flags.expect(
                    call, [partial(explain, *_at(slots, places)) for explain, places in self._watches]
                )
            for kernel, work, group in self._launches:
                device.launch(kernel, work, group)
            device.flush()
            if self._watches:
                device.error_flags.conclude(call)
        return _at(slots, self._results)

    def _bound(self, launch: KernelLaunch) -> Any:
        """A kernel object with all that is known set, and the rest noted."""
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

    def _move(self, offsets: list[int]) -> None:
        bound, self._offsets = self._offsets, None  # After an interrupt, none is taken as known.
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
