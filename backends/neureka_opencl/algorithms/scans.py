"""Kernels for running sums and products, and for the positions at which a mask is true."""

from __future__ import annotations

import math

import neureka_py as nk
from neureka_opencl.algorithms.declaring import Run, kernel_algorithm
from neureka_opencl.codegen.c_types import bits_type, scalar_type
from neureka_opencl.launching.kernels import CPU_ITEM, from_template
from neureka_opencl.runtime.arguments import Memory
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py import ExecutionCall
from neureka_py.backend import Spec, is_inexact, kind_of, spec_of, staged

_GPU_CHUNK = 64
_COMPLEX_PRODUCT = "(T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)"


def _chunk(device: DeviceRuntime) -> int:
    return _GPU_CHUNK if device.has_gpu_schedule else CPU_ITEM


def _scan(device: DeviceRuntime, call: ExecutionCall) -> Run:
    spec, axis, is_sum = call.output.spec, call.params["axis"], call.operation.name == "running_sum"
    length, inner, dtype = spec.shape[axis], math.prod(spec.shape[axis + 1 :]), spec.dtype
    # Each chunk adds up the totals before it, so there should be no more chunks than terms in a chunk.
    # Products are not split, since one chunk's product may overflow where the running product does not.
    chunk = min(max(_chunk(device), math.isqrt(length)), length) if is_sum else length
    chunks = -(-length // chunk)
    count = spec.size // length * chunks
    integer_product = "(T)((ulong)a * b)"  # Narrow operands would be multiplied as signed ints.
    product = {"f": "a * b", "c": _COMPLEX_PRODUCT}.get(kind_of(dtype), integer_product)
    macros = {
        "T": scalar_type(dtype) if is_inexact(dtype) else bits_type(dtype),
        "COMPENSATED": int(is_sum and is_inexact(dtype)),
        "COMBINE(a, b)": "a + b" if is_sum else product,
    }
    total, scan = (
        from_template(device, "scan", name, macros).bind_flat(
            [length, inner, chunk, chunks, count], count, chunk
        )
        for name in ("total", "scan")
    )
    contiguous = staged(nk.contiguous, [call.inputs[0].spec])

    def run(x: Memory) -> Memory:
        terms, result = contiguous(x), device.allocate(spec)
        totals = device.allocate(spec_of((2, count), dtype, device)) if chunks > 1 else terms
        if chunks > 1:
            total([terms, totals])
        scan([terms, totals, result])
        return result

    return run


def _tallying(device: DeviceRuntime, mask: Spec) -> tuple[Run, Spec]:
    """A function from a contiguous mask to the count in each of its chunks, and the spec of those."""
    chunk = _chunk(device)
    spec = spec_of((max(-(-mask.size // chunk), 1),), nk.int64, device)
    kernel = from_template(device, "compact", "tally", {})
    kernel.bind_flat([mask.size, chunk, spec.size], spec.size, chunk // 8)

    def run(mask: Memory) -> Memory:
        counts = device.allocate(spec)
        kernel([mask, counts])
        return counts

    return run, spec


def _count(device: DeviceRuntime, call: ExecutionCall) -> Run:
    tally, counts = _tallying(device, call.inputs[0].spec)
    summed = staged(nk.sum, [counts])
    return lambda mask: summed(tally(mask))


def _true_positions(device: DeviceRuntime, call: ExecutionCall) -> Run:
    spec, chunk, given = call.output.spec, _chunk(device), call.inputs[0].spec
    tally, counts = _tallying(device, given)
    compact = from_template(device, "compact", "compact", {})
    compact.bind_flat([spec.size, chunk, counts.size], counts.size, chunk)
    contiguous, summed = staged(nk.contiguous, [given]), staged(nk.cumulative_sum, [counts])

    def run(x: Memory) -> Memory:
        mask, result = contiguous(x), device.allocate(spec)
        compact([mask, summed(tally(mask)), result])
        return result

    return run


def _is_all_of_a_long_mask(call: ExecutionCall) -> float | str:
    """Counts over all elements of a long, contiguous bool tensor."""
    x = call.inputs[0]
    applies = x.dtype == nk.bool and x.is_contiguous() and x.size > CPU_ITEM and call.params["axis"] is None
    return 0.6 if applies else "it is for all elements of a long, contiguous bool tensor"


ALGORITHMS = [
    ("running_sum", kernel_algorithm("chunked scan", _scan)),
    ("running_product", kernel_algorithm("scan", _scan)),
    ("true_positions", kernel_algorithm("count, then compact", _true_positions)),
    ("count_nonzero", kernel_algorithm("tally", _count, suitability=_is_all_of_a_long_mask)),
]
