"""The "cpu" device: numpy in cache-sized blocks, on threads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from neureka_numpy.device import NumpyDevice
from neureka_py import Algorithm
from neureka_py.backend import Backend, Device, algorithms_in


class NumpyBackend(Backend):
    def devices(self) -> Sequence[Device]:
        return [NumpyDevice()]

    def algorithms(self) -> Iterable[tuple[str, Algorithm]]:
        return algorithms_in(__name__)


backend = NumpyBackend()
