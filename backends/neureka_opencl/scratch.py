"""Placing the buffers that live only between two launches, side by side in one block of scratch memory."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from neureka_opencl.recording import Launch, StandIn
from neureka_py.backend import HostArray

_ALIGNMENT = 128


def place(launches: Sequence[Launch], kept: Collection[StandIn]) -> tuple[dict[StandIn, int], int]:
    """The element at which each allocated buffer that is not `kept` starts, and the bytes that all need."""
    lives: dict[StandIn, list[int]] = {}
    for time, launch in enumerate(launches):
        for buffer, _ in launch.memories:
            if isinstance(buffer, StandIn) and buffer.spec is not None and buffer not in kept:
                lives.setdefault(buffer, [time, time, buffer.spec.size, buffer.spec.dtype.itemsize])[1] = time
    if not lives:
        return {}, 0
    births, deaths, counts, itemsizes = np.array([*lives.values()], object).T
    sizes = -(-np.maximum(counts * itemsizes, 1) // _ALIGNMENT) * _ALIGNMENT
    if sizes.sum() >= 2**62:
        return {}, sizes.sum()
    starts = _first_fits(births.astype(int), deaths.astype(int), sizes.astype(np.int64))
    return dict(zip(lives, (starts // itemsizes).tolist(), strict=True)), int((starts + sizes).max())


def _first_fits(births: HostArray, deaths: HostArray, sizes: HostArray) -> HostArray:
    """The largest first, each in the lowest gap among those that are alive at the same time."""
    starts = np.full(len(sizes), -1, np.int64)
    for k in np.argsort(-sizes, kind="stable"):
        rivals = np.flatnonzero((starts >= 0) & (births <= deaths[k]) & (deaths >= births[k]))
        rivals = rivals[np.argsort(starts[rivals])]
        floors = np.maximum.accumulate(np.append(0, starts[rivals] + sizes[rivals]))
        fits = np.append(starts[rivals] - floors[:-1] >= sizes[k], True)
        starts[k] = floors[fits.argmax()]
    return starts
