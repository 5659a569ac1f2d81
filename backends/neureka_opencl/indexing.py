"""Kernels that make positions, and that read and write at them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neureka_opencl.c_types import scalar_type
from neureka_opencl.launch import Run, from_template, kernel_algorithm
from neureka_py import ExecutionCall

if TYPE_CHECKING:
    from neureka_opencl.device import Memory, OpenCLDevice


def _iota(device: OpenCLDevice, call: ExecutionCall) -> Run:
    spec = call.output.spec
    kernel = from_template(device, "iota", "iota", {"T": scalar_type(spec.dtype)})
    kernel.bind_flat([spec.size], spec.size)

    def run() -> Memory:
        result = device.allocate(spec)
        kernel([result])
        return result

    return run


ALGORITHMS = [("iota", kernel_algorithm("kernel", _iota))]
