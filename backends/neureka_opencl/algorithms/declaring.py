"""Declaring an algorithm whose implementation launches OpenCL kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from neureka_opencl.runtime.device import DeviceRuntime
from neureka_opencl.runtime.memory import Memory
from neureka_py import Algorithm, ExecutionCall
from neureka_py.backend import Prepared

Run = Callable[..., Memory]
Prepare = Callable[[DeviceRuntime, ExecutionCall], Run]


def kernel_algorithm(
    name: str, prepare: Prepare, in_place: Prepare | None = None, only_launches: bool = True, **options: Any
) -> Algorithm:
    def on_its_device(prepare: Prepare) -> Callable[[ExecutionCall], Run]:
        return lambda call: prepare(call.device, call)  # type: ignore[arg-type]

    prepared = Prepared(
        on_its_device(prepare), in_place=in_place and on_its_device(in_place), only_launches=only_launches
    )
    return Algorithm(name, implementations={"opencl": prepared}, **options)
