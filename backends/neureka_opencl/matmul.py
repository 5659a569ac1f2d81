"""The competing algorithms for matrix products."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from neureka_opencl.c_types import scalar_type
from neureka_opencl.launch import BoundKernel, Run, from_template, kernel_algorithm
from neureka_py import Algorithm, ExecutionCall, Tensor
from neureka_py.backend import Expansion

if TYPE_CHECKING:
    from neureka_opencl.device import Memory, OpenCLDevice


class _Problem(NamedTuple):
    """In the order of the kernels' arguments."""

    m: int
    n: int
    depth: int
    a_batch: int
    a_row: int
    a_column: int
    b_batch: int
    b_row: int
    b_column: int


def _problem(call: ExecutionCall) -> _Problem:
    a, b = call.inputs
    return _Problem._make(
        (*call.output.shape[-2:], a.shape[-1], *(0, *a.strides)[-3:], *(0, *b.strides)[-3:])
    )


def _suits(schedule_is_gpu: bool) -> Callable[[ExecutionCall], float | str]:
    def suitability(call: ExecutionCall) -> float | str:
        device: Any = call.device
        if device.has_gpu_schedule != schedule_is_gpu:
            return f"it is for {'GPUs' if schedule_is_gpu else 'CPU runtimes'}"
        if call.output.dtype.char not in "fd" or call.output.ndim > 3 or not call.inputs[0].shape[-1]:
            return "it is for float32 and float64, with at most one batch axis and something to sum"
        return 0.7

    return suitability


def _running(device: OpenCLDevice, call: ExecutionCall, kernel: BoundKernel) -> Run:
    spec = call.output.spec

    def run(a: Memory, b: Memory) -> Memory:
        result = device.allocate(spec)
        kernel((a, b, result))
        return result

    return run


def _register_tiles(device: OpenCLDevice, call: ExecutionCall) -> Run:
    problem, dtype = _problem(call), call.output.dtype
    is_wide = device.handle.native_vector_width_float >= 16
    width = (64 if is_wide else 32) // dtype.itemsize
    vectors = 4 if is_wide else 2
    kind = scalar_type(dtype)
    macros = {"T": kind, "VECTOR": f"{kind}{width}", "WIDTH": width, "TILE_ROWS": 6, "TILE_VECTORS": vectors}
    macros |= {"DEPTH": 256, "LOAD": f"vload{width}", "STORE": f"vstore{width}"}
    batches, panels = math.prod(call.output.shape[:-2]), -(-problem.n // (width * vectors))
    # Each work-item packs its panel anew, so rows are cut only as far as it takes to occupy every core.
    cuts = max(-(-problem.m // 1024), -(-2 * device.compute_units // (batches * panels)))
    rows = -(-max(-(-problem.m // cuts), 24) // 6) * 6
    kernel = from_template(device, "matmul_registers", "matmul", macros)
    return _running(
        device, call, kernel.bind([*problem, rows], (panels, -(-problem.m // rows), batches), (1, 1, 1))
    )


def _local_tiles(device: OpenCLDevice, call: ExecutionCall) -> Run:
    problem, each = _problem(call), 4
    for side in (16, 8, 4, 2, 1):
        macros = {"T": scalar_type(call.output.dtype), "SIDE": side, "EACH": each, "DEPTH": 16}
        kernel = from_template(device, "matmul_tiles", "matmul", macros)
        if kernel.group_size(side * side) == side * side:
            break
    work = (-(-problem.n // each), -(-problem.m // each), math.prod(call.output.shape[:-2]))
    return _running(device, call, kernel.bind(problem, work, (side, side, 1)))


def _is_skinny(call: ExecutionCall) -> float:
    return 0.8 if min(call.output.shape[-2:]) == 1 else 0.1


def _as_reduction(call: ExecutionCall) -> Tensor:
    a, b = call.inputs
    wide = np.float32 if a.dtype == np.float16 else a.dtype
    terms = a[..., None].astype(wide, copy=False) * b[..., None, :, :].astype(wide, copy=False)
    return terms.sum(-2, dtype=wide).astype(a.dtype, copy=False)


def _needs_adapting(call: ExecutionCall) -> float | str:
    dtype = call.output.dtype
    if dtype == np.float16 or (dtype.kind == "f" and call.output.ndim > 3):
        return 0.6
    return "it is for float16, or for floats with several batch axes"


def _adapted(call: ExecutionCall) -> Tensor:
    dtype = np.result_type(call.output.dtype, np.float32)
    a, b = (each.astype(dtype, copy=False) for each in call.inputs)
    product = a.flatten(0, -3).matrix_product(b.flatten(0, -3)) if a.ndim > 3 else a.matrix_product(b)
    return product.reshape(call.output.shape).astype(call.output.dtype, copy=False)


ALGORITHMS = [
    ("matrix_product", algorithm)
    for algorithm in (
        kernel_algorithm("register tiles", _register_tiles, suitability=_suits(schedule_is_gpu=False)),
        kernel_algorithm("local tiles", _local_tiles, suitability=_suits(schedule_is_gpu=True)),
        Algorithm(
            "fused reduction", suitability=_is_skinny, implementations={"opencl": Expansion(_as_reduction)}
        ),
        Algorithm(
            "one float batch", suitability=_needs_adapting, implementations={"opencl": Expansion(_adapted)}
        ),
    )
]
