"""Kernels with their sizes bound once, so that a launch only has to set the buffers."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import pyopencl as cl

from neureka_py import Algorithm, ExecutionCall
from neureka_py.backend import Prepared

if TYPE_CHECKING:
    from neureka_opencl.device import Memory, OpenCLDevice

CPU_ITEM = 1 << 14
"""Elements for one work-item of a CPU runtime."""
MAX_GROUP = 256
ONE_ITEM_GROUPS = "__attribute__((vec_type_hint(float16), reqd_work_group_size(1, 1, 1)))\n"
"""Tells a CPU runtime not to vectorise across work-items, which only makes its build slower."""

_as_long = struct.Struct("q").pack

Run = Callable[..., "Memory"]
Prepare = Callable[["OpenCLDevice", ExecutionCall], Run]


class BoundKernel:
    """One kernel's own instance. Its parameters are (pointer, long offset) pairs, then numbers, then `fixed`."""

    def __init__(self, device: OpenCLDevice, source: str, name: str) -> None:
        self.device = device
        program = device.build(source)
        with device.lock:
            self._kernel = cl.Kernel(program, name)
        # The public set_arg finds that a value is no buffer by catching exceptions, a hundred times as slowly.
        self._set_value: Callable[[int, Any], None] = self._kernel._set_arg_buf  # type: ignore[attr-defined]
        self._set_buffer = self._kernel.set_arg
        self._offsets: list[int | None] = []
        self._work: tuple[int, ...] = ()
        self._group: tuple[int, ...] = ()

    def group_size(self, wanted: int) -> int:
        """The largest power of two up to `wanted` that both the device and this kernel allow."""
        own = self._kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self.device.handle)
        return 1 << min(wanted, own, self.device.max_group_size).bit_length() - 1

    def bind(self, fixed: Sequence[Any], work: Sequence[int], group: Sequence[int]) -> BoundKernel:
        """Set the trailing arguments, a Python int as a long. `work` is rounded up to whole groups."""
        first = self._kernel.num_args - len(fixed)
        for position, value in enumerate(fixed, first):
            self._set_value(position, _as_long(value) if isinstance(value, int) else value)
        self._offsets = [None] * first
        self._work = tuple(-(-items // size) * size for items, size in zip(work, group, strict=True))
        self._group = tuple(group)
        return self

    def bind_flat(self, fixed: Sequence[Any], count: int, cost: int = 1) -> BoundKernel:
        """Bind a kernel whose last argument says how many of `count` tasks each work-item does in a row."""
        is_gpu = self.device.has_gpu_schedule
        share = 1 if is_gpu else max(CPU_ITEM // cost, 1)
        return self.bind([*fixed, share], [-(-count // share)], [self.group_size(MAX_GROUP) if is_gpu else 1])

    def __call__(self, memories: Sequence[Memory], numbers: Sequence[Any] = ()) -> None:
        set_buffer, offsets, position = self._set_buffer, self._offsets, 0
        with self.device.lock:
            for buffer, offset in memories:
                set_buffer(position, buffer)
                if offset != offsets[position]:
                    self._set_value(position + 1, _as_long(offset))
                    offsets[position] = offset
                position += 2
            for number in numbers:
                self._set_value(position, number)
                position += 1
            self.device.launch(self._kernel, self._work, self._group)


@cache
def template(name: str) -> str:
    return files(__package__).joinpath("kernels", f"{name}.cl").read_text()


def from_template(device: OpenCLDevice, file: str, kernel: str, macros: Mapping[str, object]) -> BoundKernel:
    """A kernel from `kernels/`, specialised by macros."""
    return BoundKernel(device, with_extensions(defined(macros) + template(file)), kernel)


def defined(macros: Mapping[str, object]) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in macros.items())


def with_extensions(source: str) -> str:
    return f"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n{source}" if "double" in source else source


def kernel_algorithm(name: str, prepare: Prepare, **options: Any) -> Algorithm:
    prepared = Prepared(lambda call: prepare(call.device, call))  # type: ignore[arg-type]
    return Algorithm(name, implementations={"opencl": prepared}, **options)
