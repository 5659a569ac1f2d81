"""Memory planning: a plan's temporaries go into results that are not written yet, or into the scratch buffer."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Sequence

import numpy as np

from neureka_opencl.runtime.arguments import Buffer, Memory, Placeholder
from neureka_opencl.runtime.capture import SCRATCH, KernelLaunch
from neureka_py.backend import HostArray

_ALIGNMENT = 128
# A temporary inside a result must be set as an argument on every run, which only pays for large results.
_SMALLEST_PARENT = 1 << 16


def place(
    launches: Sequence[KernelLaunch], kept: Collection[Placeholder]
) -> tuple[dict[Buffer, Memory], int]:
    """For each new buffer that is not `kept`, where in a parent buffer it lies; and the scratch bytes needed."""
    lifetimes: dict[Placeholder, list[int]] = {}
    for time, launch in enumerate(launches):
        for buffer, _ in launch.memories:
            if isinstance(buffer, Placeholder) and buffer.spec is not None:
                lifetimes.setdefault(buffer, [time, time])[1] = time
    temporaries = sorted((each for each in lifetimes if each not in kept), key=lambda each: -each.nbytes)
    if not temporaries or sum(each.nbytes for each in temporaries) >= 2**62:
        return {}, sum(each.nbytes for each in temporaries)
    parents = [*(each for each in kept if each in lifetimes and each.nbytes >= _SMALLEST_PARENT), SCRATCH]
    # The parents lie end to end in one address range. A block is [first use, last use, start, size].
    ends = np.cumsum(
        [each.nbytes // _ALIGNMENT * _ALIGNMENT for each in parents[:-1]], dtype=np.int64
    ).tolist()
    bases, never = [0, *ends], len(launches)
    blocks = [
        # A result occupies its own range from its first use on.
        *(
            [lifetimes[parent][0], never, bases[k], end - bases[k]]
            for k, (parent, end) in enumerate(zip(parents, ends, strict=False))
        ),
        # An empty block after each result keeps a temporary from spanning two parents.
        *([0, never, end, 0] for end in ends),
        *([*lifetimes[each], -1, -(-max(each.nbytes, 1) // _ALIGNMENT) * _ALIGNMENT] for each in temporaries),
    ]
    first_uses, last_uses, starts, sizes = np.array(blocks, np.int64).T
    _fill_lowest_gaps(first_uses, last_uses, starts, sizes)
    places: dict[Buffer, Memory] = {}
    for temporary, start in zip(temporaries, starts[-len(temporaries) :].tolist(), strict=True):
        k = bisect_right(ends, start)
        assert temporary.spec is not None
        places[temporary] = parents[k], (start - bases[k]) // temporary.spec.dtype.itemsize
    return places, int((starts + sizes).max()) - bases[-1]


def _fill_lowest_gaps(
    first_uses: HostArray, last_uses: HostArray, starts: HostArray, sizes: HostArray
) -> None:
    """Give each block without a start, in turn, the lowest gap among those that are alive at the same time."""
    for k in np.flatnonzero(starts < 0):
        overlapping = np.flatnonzero(
            (starts >= 0) & (first_uses <= last_uses[k]) & (last_uses >= first_uses[k])
        )
        overlapping = overlapping[np.argsort(starts[overlapping])]
        floors = np.maximum.accumulate(np.append(0, starts[overlapping] + sizes[overlapping]))
        fits = np.append(starts[overlapping] - floors[:-1] >= sizes[k], True)
        starts[k] = floors[fits.argmax()]
