"""OpenCL devices: any GPU, or a CPU runtime."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

import pyopencl as cl

from neureka_opencl.algorithms import indexing, matmul, scans, sorting
from neureka_opencl.device import OpenCLDevice
from neureka_opencl.runtime import drivers
from neureka_py import Algorithm
from neureka_py.backend import Backend, Device


class OpenCLBackend(Backend):
    def devices(self) -> Sequence[Device]:
        found: list[Device] = []
        for handle in drivers.find_devices():
            with suppress(cl.Error):  # A driver that cannot describe its device must not hide the others.
                found.append(OpenCLDevice(handle, f"opencl:{len(found)}"))
        return found

    def algorithms(self) -> Iterable[tuple[str, Algorithm]]:
        return [entry for module in (indexing, matmul, scans, sorting) for entry in module.ALGORITHMS]

    def advice(self) -> str:
        return drivers.ADVICE


backend = OpenCLBackend()
