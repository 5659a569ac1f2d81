"""Kernels for iota, gather and scatter."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

import neureka_py as nk
from neureka_opencl.algorithms.declaring import Run, device_of, kernel_algorithm
from neureka_opencl.codegen.c_types import bits_type, scalar_type
from neureka_opencl.launching.kernels import from_template
from neureka_opencl.runtime.arguments import Memory
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py import ExecutionCall, Tensor
from neureka_py.backend import check_indices, is_complex, is_inexact, is_signed, spec_of, staged


def _iota(device: DeviceRuntime, call: ExecutionCall) -> Run:
    spec = call.output.spec
    kernel = from_template(device, "iota", "iota", {"T": scalar_type(spec.dtype)})
    kernel.bind_flat([spec.size], spec.size)

    def run() -> Memory:
        result = device.allocate(spec)
        kernel([result])
        return result

    return run


class _Addressing:
    """A call's indices as one list of positions along the middle axis of (outer, length, inner)."""

    def __init__(self, device: DeviceRuntime, call: ExecutionCall) -> None:
        self._device, self._name, self._axis = device, call.operation.name, call.params["axis"]
        self._shape, self._specs = call.inputs[0].shape, [each.spec for each in call.params["indices"]]
        end = self._axis + len(self._specs)
        self._lengths = self._shape[self._axis : end]
        self.outer, self.inner = math.prod(self._shape[: self._axis]), math.prod(self._shape[end:])
        self.picks = math.prod(np.broadcast_shapes(*(spec.shape for spec in self._specs)))
        """How many slices the indices select."""
        self.sizes = [math.prod(self._lengths), self.inner, self.picks]
        self._positions = staged(self._flattened, self._specs)

    def checked(self, launch: Callable[[Memory, Memory], None], indices: Sequence[Memory]) -> None:
        """Launch a kernel on the positions and an error flag, and report an index that was out of range."""
        self._device.error_flags.launch_checked(
            partial(launch, self._positions(*indices)), self._raise_error, indices
        )

    def _raise_error(self, *indices: Memory) -> None:
        arrays = list(map(self._device.download, indices, self._specs))
        check_indices(self._name, self._shape, arrays, self._axis)

    def _flattened(self, *indices: Tensor) -> Tensor:
        if len(indices) == 1 and indices[0].dtype != nk.uint64:
            return indices[0].astype(nk.int64, copy=False).contiguous()
        flat, fits = nk.zeros((), dtype=nk.int64), nk.ones((), dtype=nk.bool)
        for index, length in zip(indices, self._lengths, strict=True):
            wide = index.astype(nk.int64)
            fits = fits & (wide >= (-length if is_signed(index.dtype) else 0)) & (wide < length)
            flat = flat * length + nk.where(wide < 0, wide + length, wide)
        positions: Tensor = nk.where(fits, flat, self.sizes[0])
        return positions.contiguous()


def _gather(device: DeviceRuntime, call: ExecutionCall) -> Run:
    addressing, spec = _Addressing(device, call), call.output.spec
    contiguous = staged(nk.contiguous, [call.inputs[0].spec])
    macros = {
        "T": bits_type(spec.dtype),
        "COMBINE(old, new)": "new",
        "VECTORS": int(not is_complex(spec.dtype)),
    }
    kernel = from_template(device, "indexing", "gather", macros)
    kernel.bind_flat([*addressing.sizes, spec.size], spec.size)

    def run(x: Memory, *indices: Memory) -> Memory:
        source, result = contiguous(x), device.allocate(spec)
        addressing.checked(lambda positions, fault: kernel([source, positions, result, fault]), indices)
        return result

    return run


def _gather_rows(device: DeviceRuntime, call: ExecutionCall) -> Run:
    (x, indices), spec = (each.spec for each in call.inputs), call.output.spec
    macros = {"T": bits_type(spec.dtype), "COMBINE(old, new)": "new", "INDEX": scalar_type(indices.dtype)}
    kernel = from_template(device, "indexing", "gather_rows", macros)
    kernel.bind_flat([x.shape[-1], spec.shape[-1], spec.size], spec.size)

    def raise_error(picks: Memory) -> None:
        check_indices("gather_at", x.shape, [device.download(picks, indices)], len(x.shape) - 1)

    def run(rows: Memory, picks: Memory) -> Memory:
        result = device.allocate(spec)
        device.error_flags.launch_checked(
            lambda fault: kernel([rows, picks, result, fault]), raise_error, [picks]
        )
        return result

    return run


def _indexes_within_rows(call: ExecutionCall) -> float | str:
    """Calls along the last axis of a contiguous tensor, with one contiguous row of indices for each row."""
    x, indices = call.inputs
    is_along_rows = call.params["axis"] in (-1, x.ndim - 1) and x.shape[:-1] == indices.shape[:-1]
    applies = is_along_rows and x.is_contiguous() and indices.is_contiguous()
    return 0.6 if applies else "it is for contiguous rows, with a row of indices for each"


def _scatter(device: DeviceRuntime, call: ExecutionCall, sorts: bool = False, in_place: bool = False) -> Run:
    addressing, (x, values, *_) = _Addressing(device, call), call.inputs
    adds, dtype = call.params["add"], x.dtype
    start = staged(nk.contiguous if in_place else nk.layout, [x.spec])
    contiguous = staged(nk.contiguous, [values.spec])
    macros = {
        "T": scalar_type(dtype) if adds and is_inexact(dtype) else bits_type(dtype),
        "COMPENSATES": int(adds and is_inexact(dtype)),
        "COMBINE(old, new)": f"old {'|' if dtype == nk.bool else '+'} new" if adds else "new",
        "VECTORS": int(not is_complex(dtype)),
    }
    columns = addressing.outer * addressing.inner
    kernel = from_template(device, "indexing", "scatter_sorted" if sorts else "scatter", macros)
    count = columns * addressing.picks if sorts else columns
    kernel.bind_flat([*addressing.sizes, count], count, cost=min(addressing.picks, 128) or 1)
    length, listed = addressing.sizes[0], spec_of((addressing.picks,), nk.int64, device)
    check = from_template(device, "indexing", "check", macros).bind_flat(
        [length, listed.size], listed.size or 1
    )
    ordering = (
        [staged(lambda index: nk.where(index < 0, index + length, index).argsort(), [listed])]
        if sorts
        else []
    )

    def run(x: Memory, values: Memory, *indices: Memory) -> Memory:
        result, source = start(x), contiguous(values)

        def launch(positions: Memory, fault: Memory) -> None:
            check([positions, fault])
            kernel([result, positions, source, fault, *(order(positions) for order in ordering)])

        addressing.checked(launch, indices)
        return result  # type: ignore[no-any-return]

    return run


def _has_many_indices(call: ExecutionCall) -> float | str:
    """Calls on a GPU with more than 256 indices."""
    picks = math.prod(np.broadcast_shapes(*(each.shape for each in call.params["indices"])))
    if not device_of(call).has_gpu_schedule or picks <= 256:
        return (
            "it is for GPUs, with over 256 indices, which would leave most work-items idle if taken in turn"
        )
    # Its sums are compensated, so only for float16 is the algorithm that sums in a wider dtype better.
    return 0.6 if call.output.dtype == nk.float16 else 0.75


_scatter_sorted = partial(_scatter, sorts=True)

ALGORITHMS = [
    (
        "scatter_at",
        kernel_algorithm(
            "sorted indices", _scatter_sorted, partial(_scatter_sorted, in_place=True), _has_many_indices
        ),
    ),
    ("take_along_axis", kernel_algorithm("within rows", _gather_rows, suitability=_indexes_within_rows)),
    ("iota", kernel_algorithm("kernel", _iota)),
    ("gather_at", kernel_algorithm("kernel", _gather)),
    ("scatter_at", kernel_algorithm("kernel", _scatter, partial(_scatter, in_place=True))),
]
