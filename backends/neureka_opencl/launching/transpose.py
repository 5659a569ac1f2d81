"""A kernel that only changes the order of a tensor in memory, as a tiled transpose on GPUs."""

from __future__ import annotations

from neureka_opencl.codegen.c_types import bits_type
from neureka_opencl.codegen.templates import MAX_GROUP, template
from neureka_opencl.launching.kernels import from_template
from neureka_opencl.runtime.arguments import Memory
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import Action, Kernel, Launcher

_SIDE = 32


def tiled(device: DeviceRuntime, kernel: Kernel) -> Launcher | None:
    """The launcher for a collapsed kernel, if it copies a batch of transposed matrices into its result."""
    is_copy = [each.action for each in kernel.instructions] == [Action.LOAD] and len(kernel.stores) == len(
        kernel.results
    ) == 1
    if not (device.has_gpu_schedule and is_copy and len(kernel.shape) in (2, 3)):
        return None
    source, target = kernel.accesses
    batches, rows, columns = (1, *kernel.shape)[-3:]
    (source_batch, source_row, source_column), (target_batch, target_row, target_column) = (
        (0, *access.strides)[-3:] for access in (source, target)
    )
    if (source_row, target_column) != (1, 1) or source_column in (0, 1):
        return None
    (spec,) = kernel.results
    bound = from_template(device, "transpose", "transpose", {"T": bits_type(spec.dtype), "SIDE": _SIDE})
    group, tiles = bound.group_size(MAX_GROUP), batches * -(-rows // _SIDE) * -(-columns // _SIDE)
    bound.bind_groups([rows, columns, source_batch, source_column, target_batch, target_row], tiles, group)

    def run(memory: Memory) -> list[Memory]:
        result = device.allocate(spec)
        bound([(memory[0], memory[1] + source.offset), result])
        return [result]

    return Launcher(run, template("transpose"))
