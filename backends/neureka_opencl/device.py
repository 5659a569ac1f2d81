"""An OpenCL device: its limits, its memory, and the one in-order queue for its work."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NoReturn, TypeAlias, TypeVar

import numpy as np
import pyopencl as cl
from numpy.lib.stride_tricks import as_strided

from neureka_opencl import fused, replay, tuning
from neureka_opencl.faults import Faults
from neureka_opencl.memory import Pool
from neureka_opencl.programs import Programs
from neureka_opencl.recording import StandIn, current_recording
from neureka_py import DeviceError
from neureka_py.backend import CORES, Device, DType, HostArray, Kernel, Launcher, SafeLock, Spec, wrap

# A buffer, and the element in it at which the tensor starts.
Memory: TypeAlias = tuple[Any, int]

_VENDOR_IDS = {0x1002: "amd", 0x1022: "amd", 0x8086: "intel", 0x10DE: "nvidia", 0x1027F00: "apple"}
_SPARE_ARGUMENTS = 12  # For the sizes of a schedule, and the fault flag.
_LAUNCHES_AHEAD, _LAUNCHES_UNSENT = 512, 16
# With what older or embedded compilers lack: static functions and 64-bit integers.
_PROBE = "static inline long one(void) { return 1; }\nkernel void probe(global long *x) { x[0] = one(); }"
_Result = TypeVar("_Result")


class OpenCLDevice(Device):
    kind = "opencl"
    can_link = True
    min_run = 16

    def __init__(self, handle: cl.Device, key: str) -> None:
        self.handle, self.key = handle, key
        self.name = f"{handle.name.strip()} ({handle.platform.name.strip()})"
        self.is_cpu = bool(handle.type & cl.device_type.CPU)
        self.is_gpu = bool(handle.type & cl.device_type.GPU) and not self.is_cpu
        self.vendor = _VENDOR_IDS.get(handle.vendor_id, "") if self.is_gpu else ""
        self.has_float64 = bool(handle.double_fp_config)
        self.compute_units: int = handle.max_compute_units
        if self.is_cpu:  # PoCL also counts the cores that this process may not use.
            self.compute_units = min(self.compute_units, CORES)
        self.max_group_size: int = handle.max_work_group_size
        self.local_bytes: int = handle.local_mem_size
        self.max_buffer_bytes: int = handle.max_mem_alloc_size
        self.max_arguments = min(handle.max_parameter_size // 8, 255) - _SPARE_ARGUMENTS
        if os.environ.get("NEUREKA_OPENCL_LIMITS") == "tightest":
            self._take_tightest_limits()
        self.identity = f"{self.name}, {handle.platform.version}, driver {handle.driver_version}"
        self.speed = self._rank()
        schedule = os.environ.get("NEUREKA_OPENCL_SCHEDULE") or ("cpu" if self.is_cpu else "gpu")
        if schedule not in ("cpu", "gpu"):
            raise DeviceError(f"NEUREKA_OPENCL_SCHEDULE is 'cpu' or 'gpu', not {schedule!r}")
        self.has_gpu_schedule = schedule == "gpu"
        self.launches = self.builds = self.transfers = self.waits = 0
        """Counts of kernels launched and built, of copies to or from the host, and of times the host waited."""
        self.lock: Any = SafeLock()
        """Held from setting a kernel's arguments to launching it."""
        self.programs = Programs(self)
        self.pool = Pool(self)
        self.faults = Faults(self)
        self.latest_launch: cl.Event | None = None
        self._marker: cl.Event | None = None
        self._may_batch = self.has_gpu_schedule or not self.is_cpu
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._refuse_use)

    @cached_property
    def context(self) -> cl.Context:
        return cl.Context([self.handle])

    @cached_property
    def queue(self) -> cl.CommandQueue:
        return cl.CommandQueue(self.context)

    @cached_property
    def _side_queue(self) -> cl.CommandQueue:
        return cl.CommandQueue(self.context)

    @cached_property
    def tuned(self) -> dict[str, str]:
        return tuning.stored(self)

    def details(self) -> list[str]:
        return [
            f"{self.identity}, {self.handle.opencl_c_version.strip()}",
            f"{'gpu' if self.has_gpu_schedule else 'cpu'} schedule, {self.compute_units} compute units, "
            f"{self.max_group_size} work-items, {self.local_bytes:,} local bytes, {self.max_arguments} arguments, "
            f"buffers to {self.max_buffer_bytes:,} bytes, {'with' if self.has_float64 else 'no'} float64, "
            f"{'tuned' if self.tuned else 'untuned'}",
        ]

    def tune(self) -> Iterator[str]:
        return tuning.tune(self)

    def fault(self) -> str | None:
        language = self.handle.opencl_c_version.strip()
        if language.startswith(("OpenCL C 1.0", "OpenCL C 1.1")):
            return f"(unusable: it has {language} and we need 1.2; of Mesa's drivers, rusticl has that)"
        try:
            self.programs.get(_PROBE)
        except (cl.Error, DeviceError) as error:
            return f"(unusable: {str(error).strip().splitlines()[0]})"
        return None

    def refusal(self, dtype: DType) -> str | None:
        if dtype.hasobject:
            return f"{self} holds numbers only; keep objects and strings on 'cpu'"
        if dtype.char in "dD" and not self.has_float64:
            narrow = "float32" if dtype.kind == "f" else "complex64"
            return f"{self} ({self.name}) has no {dtype}; use dtype=nk.{narrow} or .astype(nk.{narrow}), or 'cpu'"
        return None

    def allocate(self, spec: Spec) -> Memory:
        if current_recording() is not None:
            return StandIn(spec), 0
        return self.pool.buffer(spec.size * spec.dtype.itemsize), 0

    def upload(self, array: HostArray) -> Memory:
        buffer = self.pool.buffer(array.nbytes)
        if array.size:
            self.transfers, self.waits = self.transfers + 1, self.waits + 1
            self._copy(self.queue, buffer, np.ascontiguousarray(array))
        return buffer, 0

    def download(self, array: Memory, spec: Spec) -> HostArray:
        self.faults.check()
        if not spec.size:
            return np.empty(spec.shape, spec.dtype)
        reaches = [stride * (length - 1) for stride, length in zip(spec.strides, spec.shape, strict=True)]
        before, span = -sum(reach for reach in reaches if reach < 0), sum(map(abs, reaches)) + 1
        if span > 4 * spec.size + 4096:
            return wrap(array, spec).layout().numpy()
        flat, itemsize = np.empty(span, spec.dtype), spec.dtype.itemsize
        self.read(flat, array[0], (array[1] - before) * itemsize)
        if spec.is_contiguous:
            return flat.reshape(spec.shape)
        return as_strided(flat[before:], spec.shape, [stride * itemsize for stride in spec.strides])

    def read(self, target: HostArray, buffer: Any, start: int, after: cl.Event | None = None) -> None:
        """Fill `target` from this byte of a buffer on, once all work is done, or that up to the launch `after`."""
        with self.lock:
            self.transfers, self.waits = self.transfers + 1, self.waits + 1
        if after is None or after is self.latest_launch:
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

    def compile(self, kernel: Kernel) -> Launcher:
        return fused.compile_kernel(self, kernel)

    def link(self, function: replay.Function, specs: Sequence[Spec], is_replayed: bool) -> replay.Function:
        # Which kernels a plan launches depends on its sizes, and only a compiled function may build for each.
        merges = is_replayed and self.is_cpu and not self.has_gpu_schedule
        return replay.link(self, function, specs, merges)

    def launch(self, kernel: cl.Kernel, work: tuple[int, ...], group: tuple[int, ...]) -> None:
        """Enqueue a kernel whose arguments are set. The host may run ahead of the device, but not without end."""
        try:
            self.latest_launch = cl.enqueue_nd_range_kernel(self.queue, kernel, work, group)
        except cl.Error:
            self.latest_launch = self._again(
                partial(cl.enqueue_nd_range_kernel, self.queue, kernel, work, group),
                f"launch {kernel.function_name} on {work}, {group}",
            )
        self.launches += 1
        if self.launches % _LAUNCHES_UNSENT:
            return
        self.flush()
        if not self.launches % _LAUNCHES_AHEAD:
            self.pool.trim()
            earlier, self._marker = self._marker, self.latest_launch
            if earlier is not None:
                earlier.wait()

    def flush(self) -> None:
        """Send off the launches, which a driver may otherwise hold back until the host waits."""
        if self._may_batch:
            self.queue.flush()

    def synchronize(self) -> None:
        if "queue" in vars(self) and not isinstance(self.lock, _Forked) and not self.faults.check():
            self.waits += 1
            self.queue.finish()

    def settle(self) -> None:
        self.faults.settle()

    def release_memory(self) -> None:
        if not isinstance(self.lock, _Forked):
            self.programs.clear()
            self.pool.release()

    def _copy(self, *arguments: Any, **options: Any) -> None:
        try:
            cl.enqueue_copy(*arguments, **options)
        except cl.Error:
            self._again(partial(cl.enqueue_copy, *arguments, **options), "copy to or from the host")

    def _again(self, command: Callable[[], _Result], purpose: str) -> _Result:
        """Repeat a command that failed. A driver may look for a buffer's memory only when a command uses it."""
        try:
            self.pool.reclaim()
            return command()
        except cl.MemoryError as error:
            raise self.pool.shortage(f"to {purpose}", error) from None
        except cl.Error as error:
            raise DeviceError(f"{self} cannot {purpose}: {error}") from None

    def _refuse_use(self) -> None:
        self.lock = _Forked()
        self.pool.forget()

    def _take_tightest_limits(self) -> None:
        """Claim no more than the least capable GPU offers, so that a CPU runtime can stand in for it."""
        self.has_float64 = False
        self.max_group_size, self.local_bytes = min(self.max_group_size, 256), min(self.local_bytes, 32 << 10)
        self.max_arguments = min(self.max_arguments, 1024 // 8 - _SPARE_ARGUMENTS)

    def _rank(self) -> float:
        if self.is_cpu:
            # Ahead of numpy. Intel's runtime launches and computes faster than PoCL.
            return 3.0 if "Intel" in self.handle.platform.name else 2.0
        if not self.is_gpu:
            return 0.5  # Behind numpy: an accelerator is most often an emulated FPGA.
        is_discrete = self.vendor == "nvidia" or not self.handle.host_unified_memory
        return float((1e9 if is_discrete else 1e3) + self.compute_units * self.handle.max_clock_frequency)


class _Forked:
    """Takes the place of the lock in a forked child, where the driver's threads are gone."""

    def __enter__(self) -> NoReturn:
        raise DeviceError(
            "OpenCL cannot be used after a fork; start processes with multiprocessing's 'spawn', or use 'cpu'"
        )

    def __exit__(self, *exception: object) -> None: ...
