"""Kernels with their sizes bound once, so that a launch only has to give buffers and numbers."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyopencl as cl

from neureka_opencl.recording import Launch, current_recording
from neureka_py import Algorithm, ExecutionCall
from neureka_py.backend import DType, HostArray, Prepared, convert_number

if TYPE_CHECKING:
    from neureka_opencl.device import Memory, OpenCLDevice

CPU_ITEM = 1 << 14
"""Elements for one work-item of a CPU runtime."""
MAX_GROUP = 256
MAX_ITEMS = 1 << 30
"""Work-items in one launch. ROCm refuses 2 ** 32, and other drivers count them in an int."""
ONE_ITEM_GROUPS = "__attribute__((vec_type_hint(float16), reqd_work_group_size(1, 1, 1)))\n"
"""Tells a CPU runtime not to vectorise across work-items, which only makes its build slower."""

as_long = struct.Struct("q").pack

Run = Callable[..., "Memory"]
Prepare = Callable[["OpenCLDevice", ExecutionCall], Run]


class Instance(NamedTuple):
    """A kernel object, which keeps the arguments that have been set."""

    kernel: cl.Kernel
    set_buffer: Callable[[int, Any], None]
    set_value: Callable[[int, Any], None]


class BoundKernel:
    """A kernel and its sizes. Its parameters are (pointer, long offset) pairs, then numbers, then `fixed`."""

    def __init__(
        self, device: OpenCLDevice, source: str, name: str, number_dtypes: Sequence[DType] = ()
    ) -> None:
        self.device, self.source, self.name, self.number_dtypes = device, source, name, number_dtypes
        self.fixed: Sequence[Any] = ()
        self.work: tuple[int, ...] = ()
        self.group: tuple[int, ...] = ()
        self.is_small = False
        """It is for a CPU runtime, and so little work that one thread may as well do it all."""
        self._further: Sequence[BoundKernel] = ()

    def group_size(self, wanted: int) -> int:
        """The largest power of two up to `wanted` that both the device and this kernel allow."""
        own = self.instance().kernel.get_work_group_info(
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

    def instance(self) -> Instance:
        program = self.device.programs.get(self.source)
        with self.device.lock:
            kernel = cl.Kernel(program, self.name)
        # The public set_arg finds that a value is no buffer by catching exceptions, a hundred times as slowly.
        instance = Instance(kernel, kernel.set_arg, kernel._set_arg_buf)  # type: ignore[attr-defined]
        for position, value in enumerate(self.fixed, kernel.num_args - len(self.fixed)):
            instance.set_value(position, as_long(value) if isinstance(value, int) else value)
        return instance

    def __call__(self, memories: Sequence[Memory], numbers: Sequence[Any] = ()) -> None:
        for further in self._further:
            further(memories, numbers)
        if (recording := current_recording()) is not None:
            recording.launches.append(Launch(self, memories, numbers))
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
        return self.instance()


def as_argument(number: Any, dtype: DType) -> HostArray:
    return convert_number(number, dtype).astype(np.float32 if dtype == np.float16 else dtype, copy=False)


@cache
def packer(dtype: DType) -> Callable[[Any], Any]:
    """`as_argument` for one dtype, by a quicker way for the usual case."""
    code = dtype.char if dtype.char in "fd" else None
    return lambda number: (
        array(code, (number,)) if code and type(number) is float else as_argument(number, dtype)
    )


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


def kernel_algorithm(
    name: str, prepare: Prepare, in_place: Prepare | None = None, only_launches: bool = True, **options: Any
) -> Algorithm:
    def on_its_device(prepare: Prepare) -> Callable[[ExecutionCall], Run]:
        return lambda call: prepare(call.device, call)  # type: ignore[arg-type]

    prepared = Prepared(
        on_its_device(prepare), in_place=in_place and on_its_device(in_place), only_launches=only_launches
    )
    return Algorithm(name, implementations={"opencl": prepared}, **options)
