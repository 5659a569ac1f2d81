"""An OpenCL device: allocating and copying tensors, and sending work to its in-order queue."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, NoReturn, TypeVar

import numpy as np
import pyopencl as cl
from numpy.lib.stride_tricks import as_strided

from neureka_opencl.runtime.arguments import Buffer, Memory, Placeholder
from neureka_opencl.runtime.capture import current_capture
from neureka_opencl.runtime.context import DeviceContext
from neureka_opencl.runtime.error_flags import ErrorFlags
from neureka_opencl.runtime.memory import BufferPool
from neureka_opencl.runtime.programs import ProgramCache
from neureka_py import DeviceError
from neureka_py.backend import HostArray, Spec, wrap

_FLUSH_EVERY = 16
_WAIT_EVERY = 512  # Bounds how many launches the host can be ahead of the device.
# A test program that uses what older or embedded compilers lack: static functions and 64-bit integers.
_PROBE = "static inline long one(void) { return 1; }\nkernel void probe(global long *x) { x[0] = one(); }"
_Result = TypeVar("_Result")


class DeviceRuntime(DeviceContext):
    """A device that can hold tensors, copy them and launch kernels."""

    def __init__(self, handle: cl.Device, key: str) -> None:
        super().__init__(handle, key)
        self.programs = ProgramCache(self)
        self.pool = BufferPool(self)
        self.error_flags = ErrorFlags(self)
        self._marker: cl.Event | None = None
        self._may_batch = self.has_gpu_schedule or not self.is_cpu
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._refuse_use)

    @cached_property
    def _side_queue(self) -> cl.CommandQueue:
        return cl.CommandQueue(self.context)

    def fault(self) -> str | None:
        language = self.handle.opencl_c_version.strip()
        if language.startswith(("OpenCL C 1.0", "OpenCL C 1.1")):
            return f"(unusable: it has {language} and we need 1.2; of Mesa's drivers, rusticl has that)"
        try:
            self.programs.get(_PROBE)
        except (cl.Error, DeviceError) as error:
            return f"(unusable: {str(error).strip().splitlines()[0]})"
        return None

    def allocate(self, spec: Spec) -> Memory:
        if current_capture() is not None:
            return Placeholder(spec), 0
        return self.pool.buffer(spec.size * spec.dtype.itemsize), 0

    def upload(self, array: HostArray) -> Memory:
        buffer = self.pool.buffer(array.nbytes)
        if array.size:
            self.transfers, self.waits = self.transfers + 1, self.waits + 1
            self._copy(self.queue, buffer, np.ascontiguousarray(array))
        return buffer, 0

    def download(self, array: Memory, spec: Spec) -> HostArray:
        self.error_flags.check()
        if not spec.size:
            return np.empty(spec.shape, spec.dtype)
        extents = [stride * (length - 1) for stride, length in zip(spec.strides, spec.shape, strict=True)]
        before, span = -sum(extent for extent in extents if extent < 0), sum(map(abs, extents)) + 1
        if span > 4 * spec.size + 4096:
            return wrap(array, spec).layout().numpy()
        flat, itemsize = np.empty(span, spec.dtype), spec.dtype.itemsize
        self.read(flat, array[0], (array[1] - before) * itemsize)
        if spec.is_contiguous:
            return flat.reshape(spec.shape)
        return as_strided(flat[before:], spec.shape, [stride * itemsize for stride in spec.strides])

    def read(self, target: HostArray, buffer: Buffer, start: int, after: cl.Event | None = None) -> None:
        with self.lock:
            self.transfers, self.waits = self.transfers + 1, self.waits + 1
        # On a CPU runtime a second queue competes for the cores, which costs more than the wait that it saves.
        if after is None or after is self.latest_launch or not self.has_gpu_schedule:
            self._copy(self.queue, target, buffer, src_offset=start)
        else:
            self.queue.flush()
            self._copy(self._side_queue, target, buffer, src_offset=start, wait_for=[after])

    def view(self, source: Spec, spec: Spec, offset: int) -> Callable[[Memory], Memory]:
        return lambda memory: (memory[0], memory[1] + offset)

    def sliced(
        self, array: Memory, source: Spec, spec: Spec, offset: int, slices: tuple[slice, ...]
    ) -> Memory:
        return array[0], array[1] + offset

    def owner(self, array: Memory) -> Hashable:
        return id(array[0])

    def launch(self, kernel: cl.Kernel, work: tuple[int, ...], group: tuple[int, ...] | None) -> None:
        """Enqueue a kernel whose arguments are set."""
        try:
            self.latest_launch = cl.enqueue_nd_range_kernel(self.queue, kernel, work, group)
        except cl.Error:
            self.latest_launch = self._retry(
                partial(cl.enqueue_nd_range_kernel, self.queue, kernel, work, group),
                f"launch {kernel.function_name} on {work}, {group}",
            )
        self.launches += 1
        if self.launches % _FLUSH_EVERY:
            return
        self.flush()
        if not self.launches % _WAIT_EVERY:
            self.pool.trim()
            earlier, self._marker = self._marker, self.latest_launch
            if earlier is not None:
                earlier.wait()

    def flush(self) -> None:
        """Submit the queued launches, which a driver may otherwise hold back until the host waits."""
        if self._may_batch:
            self.queue.flush()

    def synchronize(self) -> None:
        if "queue" in vars(self) and not isinstance(self.lock, _ForkedLock) and not self.error_flags.check():
            self.waits += 1
            self.queue.finish()

    def settle(self) -> None:
        self.error_flags.settle()

    def release_memory(self) -> None:
        if not isinstance(self.lock, _ForkedLock):
            self.programs.clear()
            self.pool.release()

    def _copy(self, *arguments: Any, **options: Any) -> None:
        try:
            cl.enqueue_copy(*arguments, **options)
        except cl.Error:
            self._retry(partial(cl.enqueue_copy, *arguments, **options), "copy to or from the host")

    def _retry(self, command: Callable[[], _Result], purpose: str) -> _Result:
        """Free pooled memory and repeat a failed command. A driver may allocate a buffer only at its first use."""
        try:
            self.pool.reclaim()
            return command()
        except cl.MemoryError as error:
            raise self.pool.shortage(f"to {purpose}", error) from None
        except cl.Error as error:
            raise DeviceError(f"{self} cannot {purpose}: {error}") from None

    def _refuse_use(self) -> None:
        self.lock = _ForkedLock()
        self.pool.forget()


class _ForkedLock:
    """Takes the place of the lock in a forked child, where the driver's threads are gone."""

    def __enter__(self) -> NoReturn:
        raise DeviceError(
            "OpenCL cannot be used after a fork; start processes with multiprocessing's 'spawn', or use 'cpu'"
        )

    def __exit__(self, *exception: object) -> None: ...
