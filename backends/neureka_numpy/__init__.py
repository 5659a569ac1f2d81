"""The "cpu" device: numpy in cache-sized blocks, on threads."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Iterable, Sequence

from neureka_numpy.device import NumpyDevice
from neureka_py import Algorithm
from neureka_py.backend import Backend, Device


class NumpyBackend(Backend):
    def devices(self) -> Sequence[Device]:
        return [NumpyDevice()]

    def algorithms(self) -> Iterable[tuple[str, Algorithm]]:
        modules = [
            importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)
        ]
        # Modules may share a list, so each algorithm is taken once.
        return dict.fromkeys(entry for module in modules for entry in getattr(module, "ALGORITHMS", ()))


backend = NumpyBackend()
