"""Kernels that sort rows and search them. They compare bit patterns, so they need no arithmetic in the dtype."""

from __future__ import annotations

import numpy as np

import neureka_py as nk
from neureka_opencl.algorithms.declaring import Run, device_of, kernel_algorithm
from neureka_opencl.codegen.c_types import bits_type, scalar_type
from neureka_opencl.codegen.templates import program, template, with_macros
from neureka_opencl.launching.kernels import BoundKernel
from neureka_opencl.runtime.arguments import Memory
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py import ExecutionCall
from neureka_py.backend import DType, is_complex, is_float, kind_of, spec_of, staged

_LONGEST_RANKED = 256
_ARGMAX_CHUNK = 1024


def _ordering_kernel(
    device: DeviceRuntime, file: str, name: str, dtype: DType, descending: bool, **macros: object
) -> BoundKernel:
    infinity = int(np.array(np.inf, dtype).view(f"u{dtype.itemsize}")) if is_float(dtype) else 0
    macros |= {
        "T": bits_type(dtype),
        "KIND": ord(kind_of(dtype)),
        "INFINITE_BITS": infinity,
        "DESCENDING": int(descending),
    }
    numbers = [nk.int64] if name.endswith("digits") else []  # Which pass of a radix sort it is.
    return BoundKernel(
        device, program(with_macros(macros, template("order") + template(file))), name, numbers
    )


def _sort_kernel(device: DeviceRuntime, call: ExecutionCall, name: str, digit_bits: int) -> BoundKernel:
    return _ordering_kernel(
        device,
        "sort",
        name,
        call.inputs[0].dtype,
        call.params["descending"],
        ORDER=int(call.operation.name == "row_order"),
        RESULT=bits_type(call.output.dtype),
        PLACE=scalar_type(_place_dtype(call)),
        DIGIT_BITS=digit_bits,
    )


def _place_dtype(call: ExecutionCall) -> DType:
    return nk.uint32 if call.output.size < 2**32 else nk.uint64


def _digits(device: DeviceRuntime, call: ExecutionCall) -> tuple[int, int]:
    """The bits that one pass sorts by, and the elements in a chunk. Each chunk counts digits in private memory."""
    if device.has_gpu_schedule:
        return 4, 64
    x = call.inputs[0]
    return (11 if x.shape[-1] >= 1 << 15 and x.dtype.itemsize > 2 else 8), 1 << 16


def _rank(device: DeviceRuntime, call: ExecutionCall) -> Run:
    spec, contiguous = call.output.spec, staged(nk.contiguous, [call.inputs[0].spec])
    kernel = _sort_kernel(device, call, "rank", _digits(device, call)[0])
    kernel.bind_flat([spec.shape[-1], spec.size], spec.size, cost=spec.shape[-1] // 16 + 1)

    def run(x: Memory) -> Memory:
        result = device.allocate(spec)
        kernel([contiguous(x), result])
        return result

    return run


def _radix(device: DeviceRuntime, call: ExecutionCall) -> Run:
    x, gives_order = call.inputs[0], call.operation.name == "row_order"
    (digit_bits, chunk), length, spec = _digits(device, call), x.shape[-1], call.output.spec
    chunks = -(-length // chunk)
    count = x.size // length * chunks
    count_digits, move_digits = (
        _sort_kernel(device, call, name, digit_bits).bind_flat(
            [length, chunk, chunks, count], count, min(chunk, length)
        )
        for name in ("count_digits", "move_digits")
    )
    values_spec = spec_of(x.shape, x.dtype, device)
    counts_spec = spec_of((count << digit_bits,), _place_dtype(call), device)
    contiguous, summed = staged(nk.contiguous, [x.spec]), staged(lambda n: n.running_sum(0), [counts_spec])
    passes = range(-(-(1 if x.dtype == nk.bool else 8 * x.dtype.itemsize) // digit_bits))

    def run(x: Memory) -> Memory:
        values: Memory = contiguous(x)
        origins = values  # Any buffer will do: the first pass does not read it.
        counts = device.allocate(counts_spec)
        for number in passes:
            count_digits([values, counts], [number])
            moved = device.allocate(values_spec)
            moved_origins = device.allocate(spec) if gives_order else moved
            move_digits([values, origins, summed(counts), moved, moved_origins], [number])
            values, origins = moved, moved_origins
        return origins if gives_order else values

    return run


def _search(device: DeviceRuntime, call: ExecutionCall) -> Run:
    spec, is_right = call.output.spec, call.params["side"] == "right"
    dtype, lanes = call.inputs[0].dtype, 1 if device.has_gpu_schedule else 16
    kernel = _ordering_kernel(device, "search", "search", dtype, False, RIGHT=int(is_right), LANES=lanes)
    kernel.bind_flat([call.inputs[0].size, spec.size], spec.size, cost=8)
    first, second = (staged(nk.contiguous, [each.spec]) for each in call.inputs)

    def run(ordered: Memory, values: Memory) -> Memory:
        result = device.allocate(spec)
        kernel([first(ordered), second(values), result])
        return result

    return run


def _extreme_position(device: DeviceRuntime, call: ExecutionCall) -> Run:
    x, spec, is_least = call.inputs[0], call.output.spec, call.operation.name == "argmin"
    length = x.size // spec.size
    chunks = -(-length // _ARGMAX_CHUNK)
    sizes, count = [length, _ARGMAX_CHUNK, chunks], spec.size * chunks
    maxima_spec = spec_of((count,), x.dtype, device)
    find_maxima, locate = (
        _ordering_kernel(device, "extreme", name, x.dtype, is_least) for name in ("chunk_maxima", "locate")
    )
    find_maxima.bind_flat([*sizes, count], count, cost=_ARGMAX_CHUNK // 8)
    locate.bind_flat([*sizes, spec.size], spec.size, cost=_ARGMAX_CHUNK)

    def run(values: Memory) -> Memory:
        maxima, result = device.allocate(maxima_spec), device.allocate(spec)
        find_maxima([values, maxima])
        locate([values, maxima, result])
        return result

    return run


def _has_long_rows(call: ExecutionCall) -> float | str:
    """Calls along long, contiguous rows, on a CPU runtime."""
    x, axis = call.inputs[0], call.params["axis"]
    is_long_row = x.size >= 8 * _ARGMAX_CHUNK * call.output.size and (axis is None or x.stride(axis) == 1)
    applies = is_long_row and x.is_contiguous() and not device_of(call).has_gpu_schedule
    return 0.6 if applies else "it is for long contiguous rows on a CPU runtime"


def _is_real(call: ExecutionCall) -> float | str:
    """Rows of any length that are not complex."""
    return "complex numbers are sorted part by part" if is_complex(call.inputs[0].dtype) else 0.6


def _has_short_real_rows(call: ExecutionCall) -> float | str:
    """Rows of up to 256 elements that are not complex."""
    x = call.inputs[0]
    applies = not is_complex(x.dtype) and x.shape[-1] <= _LONGEST_RANKED
    return 0.7 if applies else f"it is for real rows of up to {_LONGEST_RANKED} elements"


ALGORITHMS = [
    *(
        (name, kernel_algorithm("chunked search", _extreme_position, suitability=_has_long_rows))
        for name in ("argmax", "argmin")
    ),
    ("insertion_points", kernel_algorithm("binary search", _search)),
    *(
        (operation, kernel_algorithm(name, prepare, suitability=suitability))
        for operation in ("row_order", "sorted_rows")
        for name, prepare, suitability in (("radix", _radix, _is_real), ("rank", _rank, _has_short_real_rows))
    ),
]
