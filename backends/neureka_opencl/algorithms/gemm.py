"""Launching the matrix product kernels, on operands of any strides."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from neureka_opencl.algorithms import tiles
from neureka_opencl.algorithms.tiles import LocalTile, RegisterTile, Tile
from neureka_opencl.codegen.c_types import scalar_type
from neureka_opencl.codegen.epilogue import Epilogue
from neureka_opencl.codegen.templates import ONE_ITEM_GROUPS, defined, template, with_extensions
from neureka_opencl.launching.kernels import BoundKernel
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_opencl.runtime.memory import Memory
from neureka_py.backend import HostArray, Spec, contiguous_runs, spec_of

_SCATTERED, _ALONG_DEPTH, _ALONG_COLUMNS = range(3)
_SMALL_PRODUCT = 1 << 19  # Multiplications that one core does in about the time it takes to wake another.
_LONGEST_SUM = 1 << 14  # Terms that a GPU's work-item adds one after another, which bounds the rounding.


class Axes:
    """Several axes of an operand, counted through as one."""

    def __init__(self, spec: Spec, start: int, stop: int) -> None:
        self._runs = contiguous_runs(spec.shape[start:stop], spec.strides[start:stop])
        self.length = math.prod(spec.shape[start:stop])
        self.innermost = self._runs[-1][1] if self._runs else 0
        self.is_linear = len(self._runs) < 2
        self.reach = sum(abs(stride) * length for length, stride in self._runs)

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
    def kind(self) -> str:
        """The class of shapes that share a tuning result."""

        def scale(length: int) -> str:
            return "narrow" if length <= 48 else "medium" if length <= 640 else "wide"

        return f"{self.dtype}, {scale(self.m)} by {scale(self.n)}"


def prepare(
    device: DeviceRuntime, problem: Problem, tile: Tile, epilogue: Epilogue | None = None
) -> Callable[..., Any]:
    """A function of a and b that gives the product. With an epilogue: of its arguments too, giving its results."""
    pieces = _pieces(device, problem, tile)
    share = -(-problem.depth // pieces)
    pieces = -(-problem.depth // share)
    reach = max(sum(each.reach for each in problem.axes.values()), pieces * problem.size)
    index = np.dtype(np.int32 if reach < 2**30 else np.int64)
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
        *map(index.type, (problem.batches, problem.m, problem.n, problem.depth, share, *strides)),
    ]
    if isinstance(tile, LocalTile):
        _bind_local(kernel, sizes, problem, tile, pieces)
    else:
        _bind_registers(kernel, sizes, problem, tile, pieces, index.type)
    adding = None
    if pieces > 1:
        adding = BoundKernel(device, source, "add_pieces", number_dtypes)
        adding.bind_flat([*finishing, pieces, problem.n, problem.size], problem.size, cost=pieces)
    product, partials = (spec_of((count * problem.size,), problem.dtype, device) for count in (1, pieces))

    def run(a: Memory, b: Memory, *arguments: Any) -> Any:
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
    kernel: BoundKernel, sizes: Sequence[Any], problem: Problem, tile: LocalTile, pieces: int
) -> None:
    runs = [
        np.int32(_ALONG_DEPTH if problem.axes[name].innermost == 1 else _SCATTERED)
        for name in ("a_depth", "b_depth")
    ]
    groups = pieces * problem.batches * -(-problem.m // tile.rows) * -(-problem.n // tile.columns)
    kernel.bind_groups([*sizes, *runs], groups, tile.items)


def _bind_registers(
    kernel: BoundKernel, sizes: Sequence[Any], problem: Problem, tile: RegisterTile, pieces: int, index: Any
) -> None:
    device, layers = kernel.device, pieces * problem.batches
    panels, units = -(-problem.n // tile.panel(device, problem.dtype)), device.compute_units
    # Each work-item packs its panel anew, so rows are cut only as far as it takes to keep every core busy.
    items = layers * panels
    cuts = max(-(-problem.m // 768), 1 if items % units == 0 or items > 4 * units else -(-2 * units // items))
    is_small = problem.size * problem.depth <= _SMALL_PRODUCT
    cuts = 1 if is_small else cuts
    rows = -(-max(-(-problem.m // cuts), 24) // tile.rows) * tile.rows
    is_unit = {name: each.is_linear and each.innermost == 1 for name, each in problem.axes.items()}
    runs = _ALONG_COLUMNS if is_unit["b_column"] else _ALONG_DEPTH if is_unit["b_depth"] else _SCATTERED
    kernel.bind([*sizes, index(rows), np.int32(runs)], (panels, -(-problem.m // rows), layers), (1, 1, 1))
    kernel.is_small |= is_small


def _source(
    device: DeviceRuntime, problem: Problem, bundle: Sequence[Tile], index: Any, epilogue: Epilogue | None
) -> str:
    kind, width = scalar_type(problem.dtype), tiles.vector_bytes(device) // problem.dtype.itemsize
    shared: dict[str, object] = {"T": kind, "ALONG_DEPTH": _ALONG_DEPTH, "ALONG_COLUMNS": _ALONG_COLUMNS}
    for name, axes in problem.axes.items():
        shared[f"{name.upper()}(k)"] = f"((k) * {name})" if axes.is_linear else f"tables[{name} + (k)]"
    if device.has_gpu_schedule:
        shared["T4"] = f"{kind}4"
    else:
        shared |= {
            "VECTOR": f"{kind}{width}",
            "WIDTH": width,
            "LOAD": f"vload{width}",
            "STORE": f"vstore{width}",
        }
        shared["ONE_ITEM_GROUPS"] = ONE_ITEM_GROUPS.strip()
    plain = {
        "FINISH_PARAMETERS": "",
        "FINISH(value, row, column)": "c[c_offset + (row) * (long)n + (column)] = value",
    }
    parts = [
        f"typedef {scalar_type(index)} index;\n",
        defined(shared),
        epilogue.text if epilogue else defined(plain),
    ]
    parts.append(template("matmul"))
    for number, tile in enumerate(bundle):
        macros = {
            "NAME": f"matmul{number}",
            **{field.upper(): value for field, value in tile._asdict().items()},
        }
        body = template("matmul_tiles" if isinstance(tile, LocalTile) else "matmul_registers")
        parts += [defined(macros), body, *(f"#undef {name}\n" for name in macros)]
    return with_extensions("".join(parts))
