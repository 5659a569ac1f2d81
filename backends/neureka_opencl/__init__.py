"""OpenCL devices: any GPU, or a CPU runtime."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Iterable, Sequence

from neureka_opencl import drivers
from neureka_opencl.device import OpenCLDevice
from neureka_py import Algorithm
from neureka_py.backend import Backend, Device


class OpenCLBackend(Backend):
    def devices(self) -> Sequence[Device]:
        return [
            OpenCLDevice(handle, f"opencl:{number}") for number, handle in enumerate(drivers.find_devices())
        ]

    def algorithms(self) -> Iterable[tuple[str, Algorithm]]:
        for each in pkgutil.iter_modules(__path__):
            yield from getattr(importlib.import_module(f"{__name__}.{each.name}"), "ALGORITHMS", ())

    def advice(self) -> str:
        return drivers.ADVICE


backend = OpenCLBackend()
