"""Launching the matrix product kernels, on operands of any strides."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from neureka_opencl.algorithms import tiles
from neureka_opencl.algorithms.tiles import LocalTile, RegisterTile, Tile
from neureka_opencl.codegen.c_types import index_typedef, scalar_type
from neureka_opencl.codegen.epilogue import Epilogue
from neureka_opencl.codegen.templates import program, template, with_macros
from neureka_opencl.launching.kernels import BoundKernel
from neureka_opencl.runtime.arguments import Argument, Memory, Scalar
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import DType, HostArray, Spec, contiguous_runs, spec_of

_SCATTERED, _ALONG_DEPTH, _ALONG_COLUMNS = range(3)  # The axis along which an operand is contiguous, if any.
_SMALL_PRODUCT = 1 << 19  # Multiplications that one core does in about the time it takes to wake another.
_LONGEST_SUM = 1 << 14  # Terms that a GPU's work-item adds one after another, which bounds the rounding.
_NO_EPILOGUE = {
    "FINISH_PARAMETERS": "",
    "FINISH(value, row, column)": "c[c_offset + (row) * (long)n + (column)] = value",
}


class Axes:
    """Several axes of an operand, flattened into one. It is linear if a single stride steps through it."""

    def __init__(self, spec: Spec, start: int, stop: int) -> None:
        self._runs = contiguous_runs(spec.shape[start:stop], spec.strides[start:stop])
        self.length = math.prod(spec.shape[start:stop])
        self.innermost = self._runs[-1][1] if self._runs else 0
        self.is_linear = len(self._runs) < 2
        self.span = sum(abs(stride) * length for length, stride in self._runs)

    def offsets(self) -> HostArray:
        offsets = np.zeros(1, np.int64)
        for length, stride in self._runs:
            offsets = np.add.outer(offsets, np.arange(length) * stride).ravel()
        return offsets


class Problem:
    """a is (batch axes, row axes, summed axes), and b is (batch axes, summed axes, column axes)."""

    def __init__(self, a: Spec, b: Spec, batch_rank: int, depth_rank: int) -> None:
        rows_end, depth_end = len(a.shape) - depth_rank, batch_rank + depth_rank
        self.dtype = a.dtype
        self.axes = {
            "a_batch": Axes(a, 0, batch_rank),
            "a_row": Axes(a, batch_rank, rows_end),
            "a_depth": Axes(a, rows_end, len(a.shape)),
            "b_batch": Axes(b, 0, batch_rank),
            "b_depth": Axes(b, batch_rank, depth_end),
            "b_column": Axes(b, depth_end, len(b.shape)),
        }
        self.batches, self.m, self.depth, _, _, self.n = (each.length for each in self.axes.values())
        self.size = self.batches * self.m * self.n

    @property
    def shape_class(self) -> str:
        """The class of shapes that share a tuning result."""

        def scale(length: int) -> str:
            return "narrow" if length <= 48 else "medium" if length <= 640 else "wide"

        return f"{self.dtype}, {scale(self.m)} by {scale(self.n)}"


def prepare(
    device: DeviceRuntime, problem: Problem, tile: Tile, epilogue: Epilogue | None = None
) -> Callable[..., Memory | list[Memory]]:
    """A function from a and b to their product. With an epilogue, it takes its arguments and gives its results."""
    pieces = _pieces(device, problem, tile)
    share = -(-problem.depth // pieces)
    pieces = -(-problem.depth // share)
    span = max(sum(each.span for each in problem.axes.values()), pieces * problem.size)
    index = np.dtype(np.int32 if span < 2**30 else np.int64)
    # The default tiles share one program.
    bundle = tiles.defaults(device, problem.dtype)
    bundle = bundle if tile in bundle else [tile]
    source = _source(device, problem, bundle, index, epilogue)
    number_dtypes = epilogue.number_dtypes if epilogue else ()
    kernel = BoundKernel(device, source, f"matmul{bundle.index(tile)}", number_dtypes)
    if isinstance(tile, LocalTile) and kernel.group_size(tile.items) < tile.items:
        # A built kernel can allow fewer work-items than its device.
        smaller = next(
            (each for each in bundle if isinstance(each, LocalTile) and each.items < tile.items), None
        )
        return prepare(
            device, problem, smaller or LocalTile(tile.rows // 2, tile.columns // 2, 8, 4, 4), epilogue
        )

    lookups: list[HostArray] = [np.zeros(1, np.int64)]
    strides = []
    for axes in problem.axes.values():
        strides.append(axes.innermost if axes.is_linear else sum(map(len, lookups)))
        lookups += [] if axes.is_linear else [axes.offsets()]
    tables = device.upload(np.concatenate(lookups).astype(index)) if len(lookups) > 1 else None
    finishing = epilogue.fixed if epilogue else []
    sizes = [
        *finishing,
        *np.array([problem.batches, problem.m, problem.n, problem.depth, share, *strides], index),
    ]
    if isinstance(tile, LocalTile):
        _bind_local(kernel, sizes, problem, tile, pieces)
    else:
        _bind_registers(kernel, sizes, problem, tile, pieces, index)
    adding = None
    if pieces > 1:
        adding = BoundKernel(device, source, "add_pieces", number_dtypes)
        adding.bind_flat([*finishing, pieces, problem.n, problem.size], problem.size, cost=pieces)
    product, partials = (spec_of((count * problem.size,), problem.dtype, device) for count in (1, pieces))

    def run(a: Memory, b: Memory, *arguments: Argument) -> Memory | list[Memory]:
        results = list(map(device.allocate, epilogue.kernel.results if epilogue else [product]))
        pointers, numbers = epilogue.operands_after(results, arguments) if epilogue else ([], [])
        c = results[0]
        parts = c if adding is None else device.allocate(partials)
        kernel((a, b, tables or a, parts, *pointers), numbers)
        if adding is not None:
            adding((parts, c, *pointers), numbers)
        return results if epilogue else c

    return run


def _pieces(device: DeviceRuntime, problem: Problem, tile: Tile) -> int:
    """Into how many pieces to cut the sum, where the result alone is too small to occupy the device."""
    if isinstance(tile, RegisterTile):
        items = problem.batches * -(-problem.n // tile.panel(device, problem.dtype))
        is_long = problem.depth > 4 * problem.m
        return max(min(-(-2 * device.compute_units // items) if is_long else 1, problem.depth // 1024), 1)
    groups = problem.batches * -(-problem.m // tile.rows) * -(-problem.n // tile.columns)
    return max(
        min(2 * device.compute_units // groups, problem.depth // 256), -(-problem.depth // _LONGEST_SUM)
    )


def _bind_local(
    kernel: BoundKernel, sizes: Sequence[Scalar], problem: Problem, tile: LocalTile, pieces: int
) -> None:
    runs = [
        np.int32(_ALONG_DEPTH if problem.axes[name].innermost == 1 else _SCATTERED)
        for name in ("a_depth", "b_depth")
    ]
    groups = pieces * problem.batches * -(-problem.m // tile.rows) * -(-problem.n // tile.columns)
    kernel.bind_groups([*sizes, *runs], groups, tile.items)


def _bind_registers(
    kernel: BoundKernel,
    sizes: Sequence[Scalar],
    problem: Problem,
    tile: RegisterTile,
    pieces: int,
    index: DType,
) -> None:
    device, layers = kernel.device, pieces * problem.batches
    panels, units = -(-problem.n // tile.panel(device, problem.dtype)), device.compute_units
    # Each work-item packs its own panel of b, so the rows are split only as far as it takes to keep every core busy.
    items = layers * panels
    cuts = max(-(-problem.m // 768), 1 if items % units == 0 or items > 4 * units else -(-2 * units // items))
    is_small = problem.size * problem.depth <= _SMALL_PRODUCT
    cuts = 1 if is_small else cuts
    rows = -(-max(-(-problem.m // cuts), 24) // tile.rows) * tile.rows
    is_unit = {name: each.is_linear and each.innermost == 1 for name, each in problem.axes.items()}
    runs = _ALONG_COLUMNS if is_unit["b_column"] else _ALONG_DEPTH if is_unit["b_depth"] else _SCATTERED
    kernel.bind(
        [*sizes, index.type(rows), np.int32(runs)], (panels, -(-problem.m // rows), layers), (1, 1, 1)
    )
    kernel.is_small |= is_small


def _source(
    device: DeviceRuntime, problem: Problem, bundle: Sequence[Tile], index: DType, epilogue: Epilogue | None
) -> str:
    """A program with the kernel `matmul{k}` for each tile of `bundle`."""
    element, width = scalar_type(problem.dtype), tiles.vector_width(device, problem.dtype)
    macros: dict[str, object] = {"T": element, "ALONG_DEPTH": _ALONG_DEPTH, "ALONG_COLUMNS": _ALONG_COLUMNS}
    for name, axes in problem.axes.items():
        macros[f"{name.upper()}(k)"] = f"((k) * {name})" if axes.is_linear else f"tables[{name} + (k)]"
    if device.has_gpu_schedule:
        macros["T4"] = f"{element}4"
    else:
        macros |= {
            "VECTOR": f"{element}{width}",
            "WIDTH": width,
            "LOAD": f"vload{width}",
            "STORE": f"vstore{width}",
        }
    macros |= epilogue.macros if epilogue else _NO_EPILOGUE
    parts = [index_typedef(index), epilogue.text if epilogue else "", template("matmul")]
    for number, tile in enumerate(bundle):
        shape = {field.upper(): value for field, value in tile._asdict().items()}
        body = template("matmul_tiles" if isinstance(tile, LocalTile) else "matmul_registers")
        parts.append(with_macros({"NAME": f"matmul{number}", **shape}, body))
    return program(with_macros(macros, "".join(parts)))
