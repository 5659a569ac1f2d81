"""OpenCL devices: any GPU, or a CPU runtime."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from neureka_opencl import drivers
from neureka_opencl.device import OpenCLDevice
from neureka_py import Algorithm
from neureka_py.backend import Backend, Device, algorithms_in


class OpenCLBackend(Backend):
    def devices(self) -> Sequence[Device]:
        return [
            OpenCLDevice(handle, f"opencl:{number}") for number, handle in enumerate(drivers.find_devices())
        ]

    def algorithms(self) -> Iterable[tuple[str, Algorithm]]:
        return algorithms_in(__name__)

    def advice(self) -> str:
        return drivers.ADVICE


backend = OpenCLBackend()
