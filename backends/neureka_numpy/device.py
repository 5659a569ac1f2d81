"""The cpu device. Its arrays are numpy's."""

from __future__ import annotations

import platform
from collections.abc import Callable, Hashable

import numpy as np

from neureka_numpy import fused, memory, workers
from neureka_py.backend import Device, HostArray, Kernel, Launcher, Spec, spec_of


class NumpyDevice(Device):
    kind = key = "cpu"
    name = f"numpy {np.__version__} on {platform.machine()}, {workers.THREADS} threads"
    speed = 1.0
    min_reused_size = 1 << 13

    def allocate(self, spec: Spec) -> HostArray:
        return memory.allocator(spec)()

    def upload(self, array: HostArray) -> HostArray:
        copy = memory.empty(array.shape, array.dtype)
        np.copyto(copy, array)
        return copy

    def download(self, array: HostArray, spec: Spec) -> HostArray:
        return array

    def share(self, array: HostArray) -> tuple[HostArray, Spec] | None:
        if not array.flags.aligned or any(stride % array.itemsize for stride in array.strides):
            return None
        return array, spec_of(
            array.shape, array.dtype, self, [stride // array.itemsize for stride in array.strides]
        )

    def view(self, source: Spec, spec: Spec, offset: int) -> Callable[[HostArray], HostArray]:
        return memory.viewer(source, spec, offset)

    def sliced(
        self, array: HostArray, source: Spec, spec: Spec, offset: int, slices: tuple[slice, ...]
    ) -> HostArray:
        part = array[slices]
        return part if len(spec.shape) == len(source.shape) else part.reshape(spec.shape)

    def owner(self, array: HostArray) -> Hashable:
        return memory.owner(array)

    def compile(self, kernel: Kernel) -> Launcher:
        return fused.compile_kernel(kernel)

    def release_memory(self) -> None:
        memory.POOL.reset()
