"""The device that the engine sees, which joins the runtime to the code generator and the tuner."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from neureka_opencl.algorithms import tuning
from neureka_opencl.launching import fused, replay
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import Kernel, Launcher, Spec


class OpenCLDevice(DeviceRuntime):
    can_link = True
    min_run = 16

    @cached_property
    def tuned(self) -> dict[str, str]:  # type: ignore[override]
        return tuning.stored(self)

    def compile(self, kernel: Kernel) -> Launcher:
        return fused.compile_kernel(self, kernel)

    def link(self, function: replay.Function, specs: Sequence[Spec], is_replayed: bool) -> replay.Function:
        # A merged program depends on the plan's sizes. Only a compiled function is worth a build for each size.
        merges = is_replayed and self.is_cpu and not self.has_gpu_schedule
        return replay.link(self, function, specs, merges)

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
