"""Kernels with their sizes bound once, so that a launch only has to give buffers and numbers."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl

from neureka_opencl.codegen.c_types import as_argument
from neureka_opencl.codegen.templates import MAX_GROUP, program, template, with_macros
from neureka_opencl.runtime.arguments import Buffer, Memory, Number, Scalar
from neureka_opencl.runtime.capture import KernelConfig, KernelLaunch, current_capture
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import DType, HostArray

CPU_ITEM = 1 << 14
"""How many elements one work-item of a CPU runtime takes."""
MAX_ITEMS = 1 << 30
"""The most work-items in one launch. ROCm refuses 2 ** 32, and other drivers count them in an int."""

Packed: TypeAlias = "bytes | array[float] | np.generic | HostArray"
"""The bytes of a scalar argument."""
as_long = struct.Struct("q").pack


class KernelInstance(NamedTuple):
    """A kernel object, which keeps the arguments that have been set."""

    kernel: cl.Kernel
    set_buffer: Callable[[int, Buffer | None], None]
    set_value: Callable[[int, Packed], None]


class BoundKernel(KernelConfig):
    """A kernel on one device. Bind its sizes once, and then call it to launch it."""

    def __init__(
        self, device: DeviceRuntime, source: str, name: str, number_dtypes: Sequence[DType] = ()
    ) -> None:
        super().__init__(source, name, number_dtypes)
        self.device = device
        self._extra_launches: Sequence[BoundKernel] = ()

    def group_size(self, wanted: int) -> int:
        """The largest power of two up to `wanted` that both the device and this kernel allow."""
        own = instantiate(self.device, self).kernel.get_work_group_info(
            cl.kernel_work_group_info.WORK_GROUP_SIZE, self.device.handle
        )
        return 1 << min(wanted, own, self.device.max_group_size).bit_length() - 1

    def bind(self, fixed: Sequence[Scalar], work: Sequence[int], group: Sequence[int]) -> BoundKernel:
        """Set the trailing arguments, a Python int as a long. `work` is rounded up to whole groups."""
        self.fixed, self.group = fixed, tuple(group)
        self.work = tuple(-(-items // size) * size for items, size in zip(work, group, strict=True))
        self.is_small = not self.device.has_gpu_schedule and set(self.work) == {1}
        return self

    def bind_flat(self, fixed: Sequence[Scalar], count: int, cost: int = 1) -> BoundKernel:
        """Bind a kernel whose last argument says how many of `count` tasks each work-item does in a row."""
        is_gpu = self.device.has_gpu_schedule
        share = max(-(-count // MAX_ITEMS) if is_gpu else CPU_ITEM // cost, 1)
        return self.bind([*fixed, share], [-(-count // share)], [self.group_size(MAX_GROUP) if is_gpu else 1])

    def bind_groups(self, fixed: Sequence[Scalar], groups: int, size: int, pieces: int = 1) -> None:
        """Bind a kernel whose last argument is its first group's number, so that it can be split into launches."""
        most = max(MAX_ITEMS // (size * pieces), 1)

        def bound(kernel: BoundKernel, first: int) -> BoundKernel:
            return kernel.bind([*fixed, first], (min(groups - first, most) * size, pieces), (size, 1))

        self._extra_launches = [bound(copy(self), first) for first in range(most, groups, most)]
        bound(self, 0)

    def __call__(self, memories: Sequence[Memory], numbers: Sequence[Number] = ()) -> None:
        for extra in self._extra_launches:
            extra(memories, numbers)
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
    def _own_instance(self) -> KernelInstance:
        return instantiate(self.device, self)


def instantiate(device: DeviceRuntime, config: KernelConfig) -> KernelInstance:
    """A new kernel object, with its `fixed` arguments set."""
    built = device.programs.get(config.source)
    with device.lock:
        kernel = cl.Kernel(built, config.name)
    # For a scalar, the public set_arg tries other types first and catches exceptions: a hundred times as slow.
    instance = KernelInstance(kernel, kernel.set_arg, kernel._set_arg_buf)  # type: ignore[attr-defined, arg-type]
    for position, value in enumerate(config.fixed, kernel.num_args - len(config.fixed)):
        instance.set_value(position, as_long(value) if isinstance(value, int) else value)
    return instance


@cache
def packer(dtype: DType) -> Callable[[Number], Packed]:
    """`as_argument` for one dtype, with a fast path for Python floats."""
    code = dtype.char if dtype.char in "fd" else None
    return lambda number: (
        array(code, (number,)) if code and type(number) is float else as_argument(number, dtype)  # type: ignore[arg-type]
    )


def from_template(device: DeviceRuntime, file: str, kernel: str, macros: Mapping[str, object]) -> BoundKernel:
    """A kernel from `kernels/`, specialised by macros."""
    return BoundKernel(device, program(with_macros(macros, template(file))), kernel)
