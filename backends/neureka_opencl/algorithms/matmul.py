"""The competing algorithms for matrix products and contractions: one for each tile, and a fused reduction."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import neureka_py as nk
from neureka_opencl.algorithms import gemm, tiles
from neureka_opencl.algorithms.declaring import device_of
from neureka_opencl.algorithms.tiles import Tile
from neureka_opencl.codegen.epilogue import Epilogue
from neureka_py import Algorithm, ExecutionCall, Tensor
from neureka_py.backend import Expansion, Kernel, Launcher, Prepared

_DEFAULT, _SKINNY, _TUNED = 0.7, 0.75, 0.8  # Suitability scores.


def problem_of(call: ExecutionCall) -> gemm.Problem:
    a, b = call.inputs
    return gemm.Problem(a.spec, b.spec, call.params.get("batch", a.ndim - 2), call.params.get("depth", 1))


def _fits_tile(tile: Tile, call: ExecutionCall) -> float | str:
    """Products of float32 or float64 matrices; the tuned tile for their size scores best, then the default."""
    device = device_of(call)
    dtype = call.output.dtype
    if reason := tiles.refusal(tile, device, dtype):
        return reason
    problem = problem_of(call)
    if dtype.char not in "fd" or not problem.depth:
        return "it is for float32 and float64, with something to sum"
    if min(problem.m, problem.n) == 1:
        return "one side is a vector"
    if device.tuned.get(problem.shape_class) == str(tile):
        return _TUNED
    return (
        _DEFAULT if tile == tiles.default_for(device, dtype, problem.batches, problem.m, problem.n) else 0.3
    )


def _prepare(tile: Tile, call: ExecutionCall) -> Callable[..., object]:
    return gemm.prepare(device_of(call), problem_of(call), tile)


def _followed_by(tile: Tile, call: ExecutionCall, kernel: Kernel, product: int) -> Launcher | None:
    device = device_of(call)
    problem = problem_of(call)
    epilogue = Epilogue.of(kernel, product, problem.n, device.max_arguments)
    return (
        None if epilogue is None else Launcher(gemm.prepare(device, problem, tile, epilogue), epilogue.text)
    )


def tiled(tile: Tile) -> Algorithm:
    # On a CPU the result is still in the cache, so a separate kernel costs less than building an epilogue.
    followed_by = partial(_followed_by, tile) if isinstance(tile, tiles.LocalTile) else None
    prepared = Prepared(partial(_prepare, tile), followed_by, only_launches=True)
    return Algorithm(str(tile), suitability=partial(_fits_tile, tile), implementations={"opencl": prepared})


def _prefers_vectors(call: ExecutionCall) -> float:
    """Products in which one side is a vector, and any other as a last resort."""
    return _SKINNY if min(call.output.shape[-2:]) == 1 else 0.1


def _as_reduction(call: ExecutionCall) -> Tensor:
    a, b = call.inputs
    wide = nk.float32 if a.dtype == nk.float16 else a.dtype
    terms = a[..., None].astype(wide, copy=False) * b[..., None, :, :].astype(wide, copy=False)
    return terms.sum(-2, dtype=wide).astype(a.dtype, copy=False)


def _is_float16(call: ExecutionCall) -> float | str:
    """Products of float16 matrices."""
    return 0.6 if call.output.dtype == nk.float16 else "it is for float16"


def _in_float32(call: ExecutionCall) -> Tensor:
    a, b = (each.astype(nk.float32) for each in call.inputs)
    return a.matrix_product(b).astype(nk.float16)


ALGORITHMS = [
    *((operation, tiled(tile)) for operation in ("matrix_product", "contract") for tile in tiles.CANDIDATES),
    (
        "matrix_product",
        Algorithm(
            "fused reduction",
            suitability=_prefers_vectors,
            implementations={"opencl": Expansion(_as_reduction)},
        ),
    ),
    (
        "matrix_product",
        Algorithm(
            "in float32",
            suitability=_is_float16,
            implementations={"opencl": Expansion(_in_float32)},
        ),
    ),
]
