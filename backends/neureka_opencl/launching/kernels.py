"""Kernels with their sizes bound once, so that a launch only has to give buffers and numbers."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from typing import Any, NamedTuple

import pyopencl as cl

from neureka_opencl.codegen.c_types import as_argument
from neureka_opencl.codegen.templates import MAX_GROUP, defined, template, with_extensions
from neureka_opencl.runtime.capture import KernelConfig, KernelLaunch, current_capture
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_opencl.runtime.memory import Memory
from neureka_py.backend import DType

CPU_ITEM = 1 << 14
"""Elements for one work-item of a CPU runtime."""
MAX_ITEMS = 1 << 30
"""Work-items in one launch. ROCm refuses 2 ** 32, and other drivers count them in an int."""

as_long = struct.Struct("q").pack


class Instance(NamedTuple):
    """A kernel object, which keeps the arguments that have been set."""

    kernel: cl.Kernel
    set_buffer: Callable[[int, Any], None]
    set_value: Callable[[int, Any], None]


class BoundKernel(KernelConfig):
    """A kernel on one device. Bind its sizes once, and then call it to launch it."""

    def __init__(
        self, device: DeviceRuntime, source: str, name: str, number_dtypes: Sequence[DType] = ()
    ) -> None:
        super().__init__(source, name, number_dtypes)
        self.device = device
        self._further: Sequence[BoundKernel] = ()

    def group_size(self, wanted: int) -> int:
        """The largest power of two up to `wanted` that both the device and this kernel allow."""
        own = instantiate(self.device, self).kernel.get_work_group_info(
            cl.kernel_work_group_info.WORK_GROUP_SIZE, self.device.handle
        )
        return 1 << min(wanted, own, self.device.max_group_size).bit_length() - 1

    def bind(self, fixed: Sequence[Any], work: Sequence[int], group: Sequence[int]) -> BoundKernel:
        """Set the trailing arguments, a Python int as a long. `work` is rounded up to whole groups."""
        self.fixed, self.group = fixed, tuple(group)
        self.work = tuple(-(-items // size) * size for items, size in zip(work, group, strict=True))
        self.is_small = not self.device.has_gpu_schedule and set(self.work) == {1}
        return self

    def bind_flat(self, fixed: Sequence[Any], count: int, cost: int = 1) -> BoundKernel:
        """Bind a kernel whose last argument says how many of `count` tasks each work-item does in a row."""
        is_gpu = self.device.has_gpu_schedule
        share = max(-(-count // MAX_ITEMS) if is_gpu else CPU_ITEM // cost, 1)
        return self.bind([*fixed, share], [-(-count // share)], [self.group_size(MAX_GROUP) if is_gpu else 1])

    def bind_groups(self, fixed: Sequence[Any], groups: int, size: int, pieces: int = 1) -> None:
        """Bind a kernel whose last argument is the number of its first group, so that it can take several launches."""
        most = max(MAX_ITEMS // (size * pieces), 1)

        def bound(kernel: BoundKernel, first: int) -> BoundKernel:
            return kernel.bind([*fixed, first], (min(groups - first, most) * size, pieces), (size, 1))

        self._further = [bound(copy(self), first) for first in range(most, groups, most)]
        bound(self, 0)

    def __call__(self, memories: Sequence[Memory], numbers: Sequence[Any] = ()) -> None:
        for further in self._further:
            further(memories, numbers)
        if (capture := current_capture()) is not None:
            capture.launches.append(KernelLaunch(self, memories, numbers))
            return
        kernel, set_buffer, set_value = self._own_instance
        with self.device.lock:
            for k, (buffer, offset) in enumerate(memories):
                set_buffer(2 * k, buffer)
                set_value(2 * k + 1, as_long(offset))
            for k, (number, dtype) in enumerate(zip(numbers, self.number_dtypes, strict=True)):
                set_value(2 * len(memories) + k, packer(dtype)(number))
            self.device.launch(kernel, self.work, self.group)
            self.device.flush()

    @cached_property
    def _own_instance(self) -> Instance:
        return instantiate(self.device, self)


def instantiate(device: DeviceRuntime, config: KernelConfig) -> Instance:
    program = device.programs.get(config.source)
    with device.lock:
        kernel = cl.Kernel(program, config.name)
    # The public set_arg finds that a value is no buffer by catching exceptions, a hundred times as slowly.
    instance = Instance(kernel, kernel.set_arg, kernel._set_arg_buf)  # type: ignore[attr-defined]
    for position, value in enumerate(config.fixed, kernel.num_args - len(config.fixed)):
        instance.set_value(position, as_long(value) if isinstance(value, int) else value)
    return instance


@cache
def packer(dtype: DType) -> Callable[[Any], Any]:
    """`as_argument` for one dtype, by a quicker way for the usual case."""
    code = dtype.char if dtype.char in "fd" else None
    return lambda number: (
        array(code, (number,)) if code and type(number) is float else as_argument(number, dtype)
    )


def from_template(device: DeviceRuntime, file: str, kernel: str, macros: Mapping[str, object]) -> BoundKernel:
    """A kernel from `kernels/`, specialised by macros."""
    return BoundKernel(device, with_extensions(defined(macros) + template(file)), kernel)
