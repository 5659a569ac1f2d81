"""What an OpenCL device offers, and the driver objects that all work on it goes through."""

from __future__ import annotations

import os
from abc import abstractmethod
from contextlib import AbstractContextManager
from functools import cached_property

import pyopencl as cl

from neureka_opencl.runtime.arguments import Buffer
from neureka_py import DeviceError
from neureka_py.backend import CORES, Device, DType, HostArray, SafeLock, is_float

_VENDOR_IDS = {0x1002: "amd", 0x1022: "amd", 0x8086: "intel", 0x10DE: "nvidia", 0x1027F00: "apple"}
_SPARE_ARGUMENTS = 12  # Reserved for a fused kernel's work sizes and error flag.


class DeviceContext(Device):
    """A device's limits, context, queue and lock: what its pool, programs and error flags are built on."""

    kind = "opencl"
    tuned: dict[str, str]
    """The name of the fastest tile for each class of matrix product, as `neureka tune` found it."""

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
        """Whether it gets the kernels written for GPUs, and not those for CPU runtimes."""
        self.launches = self.builds = self.transfers = self.waits = 0
        """Counts of kernels launched and built, of copies to or from the host, and of times the host waited."""
        self.lock: AbstractContextManager[object] = SafeLock()
        """Held from setting a kernel's arguments to launching it."""
        self.latest_launch: cl.Event | None = None

    @cached_property
    def context(self) -> cl.Context:
        return cl.Context([self.handle])

    @cached_property
    def queue(self) -> cl.CommandQueue:
        return cl.CommandQueue(self.context)

    @abstractmethod
    def read(self, target: HostArray, buffer: Buffer, start: int, after: cl.Event | None = None) -> None:
        """Copy to `target` from byte `start` of a buffer. It waits for the launch `after`, or else for all work."""

    def refusal(self, dtype: DType) -> str | None:
        if dtype.hasobject:
            return f"{self} holds numbers only; keep objects and strings on 'cpu'"
        if dtype.char in "dD" and not self.has_float64:
            narrow = "float32" if is_float(dtype) else "complex64"
            return f"{self} ({self.name}) has no {dtype}; use dtype=nk.{narrow} or .astype(nk.{narrow}), or 'cpu'"
        return None

    def _take_tightest_limits(self) -> None:
        """Claim no more than the least capable GPU offers, so that tests on a CPU runtime meet those limits."""
        self.has_float64 = False
        self.max_group_size, self.local_bytes = min(self.max_group_size, 256), min(self.local_bytes, 32 << 10)
        self.max_arguments = min(self.max_arguments, 1024 // 8 - _SPARE_ARGUMENTS)

    def _rank(self) -> float:
        """The `speed` by which "auto" orders devices. numpy's is 1."""
        if self.is_cpu:
            # Ahead of numpy. Intel's runtime launches and computes faster than PoCL.
            return 3.0 if "Intel" in self.handle.platform.name else 2.0
        if not self.is_gpu:
            return 0.5  # Behind numpy: an accelerator is most often an emulated FPGA.
        is_discrete = self.vendor == "nvidia" or not self.handle.host_unified_memory
        return float((1e9 if is_discrete else 1e3) + self.compute_units * self.handle.max_clock_frequency)
