"""The "cpu" device: numpy in cache-sized blocks, on threads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from neureka_numpy import algorithms, scans, selection, sorting
from neureka_numpy.device import NumpyDevice
from neureka_py import Algorithm
from neureka_py.backend import Backend, Device


class NumpyBackend(Backend):
    def devices(self) -> Sequence[Device]:
        return [NumpyDevice()]

    def algorithms(self) -> Iterable[tuple[str, Algorithm]]:
        return [entry for module in (algorithms, scans, selection, sorting) for entry in module.ALGORITHMS]


backend = NumpyBackend()
