"""Declaring an algorithm whose implementation launches OpenCL kernels."""

from __future__ import annotations

from collections.abc import Callable

from neureka_opencl.runtime.arguments import Memory
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py import Algorithm, ExecutionCall
from neureka_py.backend import Prepared

Run = Callable[..., Memory]
Prepare = Callable[[DeviceRuntime, ExecutionCall], Run]


def device_of(call: ExecutionCall) -> DeviceRuntime:
    assert isinstance(call.device, DeviceRuntime)
    return call.device


def kernel_algorithm(
    name: str,
    prepare: Prepare,
    in_place: Prepare | None = None,
    suitability: Callable[[ExecutionCall], float | str] = Algorithm.suitability,
) -> Algorithm:
    """An algorithm whose `prepare` gives a function that only allocates and launches, so it can be captured."""

    def on_its_device(prepare: Prepare) -> Callable[[ExecutionCall], Run]:
        return lambda call: prepare(device_of(call), call)

    prepared = Prepared(
        on_its_device(prepare), in_place=in_place and on_its_device(in_place), only_launches=True
    )
    return Algorithm(name, suitability=suitability, implementations={"opencl": prepared})
