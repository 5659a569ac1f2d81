"""Placing the buffers that live only between two launches: in results that are yet to be written, or in scratch."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Sequence

import numpy as np

from neureka_opencl.runtime.capture import SCRATCH, KernelLaunch
from neureka_opencl.runtime.memory import Placeholder
from neureka_py.backend import HostArray

_ALIGNMENT = 128
_SMALLEST_HOST = 1 << 16  # What lies in a result is bound anew on every run, which smaller ones do not repay.


def place(
    launches: Sequence[KernelLaunch], kept: Collection[Placeholder]
) -> tuple[dict[Placeholder, tuple[Placeholder, int]], int]:
    """For each allocated buffer that is not `kept`, its host and its first element there; then the scratch bytes."""
    lives: dict[Placeholder, list[int]] = {}
    for time, launch in enumerate(launches):
        for buffer, _ in launch.memories:
            if isinstance(buffer, Placeholder) and buffer.spec is not None:
                lives.setdefault(buffer, [time, time])[1] = time
    guests = sorted((each for each in lives if each not in kept), key=lambda each: -each.nbytes)
    if not guests or sum(each.nbytes for each in guests) >= 2**62:
        return {}, sum(each.nbytes for each in guests)
    hosts = [*(each for each in kept if each in lives and each.nbytes >= _SMALLEST_HOST), SCRATCH]
    # The hosts lie end to end in one range of addresses. Each is taken from its first use on, and a wall follows it.
    ends = np.cumsum([each.nbytes // _ALIGNMENT * _ALIGNMENT for each in hosts[:-1]], dtype=np.int64).tolist()
    fronts, never = [0, *ends], len(launches)
    blocks = [
        *(
            [lives[host][0], never, fronts[k], end - fronts[k]]
            for k, (host, end) in enumerate(zip(hosts, ends, strict=False))
        ),
        *([0, never, end, 0] for end in ends),
        *([*lives[each], -1, -(-max(each.nbytes, 1) // _ALIGNMENT) * _ALIGNMENT] for each in guests),
    ]
    births, deaths, starts, sizes = np.array(blocks, np.int64).T
    _fill_lowest_gaps(births, deaths, starts, sizes)
    places = {}
    for guest, start in zip(guests, starts[-len(guests) :].tolist(), strict=True):
        k = bisect_right(ends, start)
        assert guest.spec is not None
        places[guest] = hosts[k], (start - fronts[k]) // guest.spec.dtype.itemsize
    return places, int((starts + sizes).max()) - fronts[-1]


def _fill_lowest_gaps(births: HostArray, deaths: HostArray, starts: HostArray, sizes: HostArray) -> None:
    """Give each block without a start, in turn, the lowest gap among those that are alive at the same time."""
    for k in np.flatnonzero(starts < 0):
        rivals = np.flatnonzero((starts >= 0) & (births <= deaths[k]) & (deaths >= births[k]))
        rivals = rivals[np.argsort(starts[rivals])]
        floors = np.maximum.accumulate(np.append(0, starts[rivals] + sizes[rivals]))
        fits = np.append(starts[rivals] - floors[:-1] >= sizes[k], True)
        starts[k] = floors[fits.argmax()]
