"""The cpu's kernels for operations that do not fuse."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from neureka_numpy import memory, workers
from neureka_py import Algorithm, ExecutionCall
from neureka_py.backend import HostArray, Prepared, check_indices

Run = Callable[..., HostArray]
Prepare = Callable[[ExecutionCall], Run]


class AlgorithmList(list[tuple[str, Algorithm]]):
    """Pairs of an operation's name and an algorithm for it."""

    def prepared(
        self,
        operation: str,
        name: str = "numpy",
        suitability: Callable[[ExecutionCall], float | str] = Algorithm.suitability,
    ) -> Callable[[Prepare], Prepare]:
        """A decorator that adds a function as an algorithm's `Prepared` implementation."""

        def declare(prepare: Prepare) -> Prepare:
            algorithm = Algorithm(name, suitability=suitability, implementations={"cpu": Prepared(prepare)})
            self.append((operation, algorithm))
            return prepare

        return declare


ALGORITHMS = AlgorithmList()


def allocator_for(call: ExecutionCall) -> Callable[[], HostArray]:
    return memory.allocator(call.output.spec)


@ALGORITHMS.prepared("matrix_product", "blas")
def _matrix_product(call: ExecutionCall) -> Run:
    allocate, quietly = allocator_for(call), workers.quietly
    if call.output.dtype == np.float16:
        return lambda a, b: quietly().run(np.matmul, a, b, out=allocate(), dtype=np.float32)
    if (
        call.output.ndim == 2
        and call.output.dtype.char in "fd"
        and not memory.is_pooled(call.output.spec)
        and all(each.spec.is_dense and min(each.shape) > 1 for each in call.inputs)
    ):
        return lambda a, b: quietly().run(a.dot, b)  # The same BLAS call, reached in half the time.
    return lambda a, b: quietly().run(np.matmul, a, b, allocate())


@ALGORITHMS.prepared("iota")
def _iota(call: ExecutionCall) -> Run:
    length, dtype = call.output.size, call.output.dtype
    return lambda: np.arange(length, dtype=dtype)


def _indexing(call: ExecutionCall, act: Callable[..., HostArray]) -> Run:
    """`act`, with our own error for an index out of range."""
    name, axis, count = call.operation.name, call.params["axis"], len(call.params["indices"])
    # numpy would read the largest unsigned indices as negative ones.
    may_wrap = any(each.dtype == np.uint64 for each in call.params["indices"])

    def run(*arrays: HostArray) -> HostArray:
        try:
            if may_wrap:
                check_indices(name, arrays[0].shape, arrays[-count:], axis)
            return act(*arrays)
        except IndexError:
            check_indices(name, arrays[0].shape, arrays[-count:], axis)
            raise

    return run


@ALGORITHMS.prepared("gather_at")
def _gather_at(call: ExecutionCall) -> Run:
    axis = call.params["axis"]
    before = (slice(None),) * axis
    if len(call.params["indices"]) == 1 and call.inputs[0].is_contiguous() and call.inputs[1].ndim:
        return _indexing(call, lambda x, index: x.take(index, axis))
    # Indices of shape () alone would give a view or a scalar, so they get an axis.
    shape = call.output.shape
    return _indexing(
        call,
        lambda x, *indices: np.ascontiguousarray(x[(*before, *map(np.atleast_1d, indices))]).reshape(shape),
    )


def _scatter_at(call: ExecutionCall, in_place: bool = False) -> Run:
    allocate, before, adds = allocator_for(call), (slice(None),) * call.params["axis"], call.params["add"]

    def scatter(x: HostArray, values: HostArray, *indices: HostArray) -> HostArray:
        result = x if in_place else allocate()
        if not in_place:
            result[...] = x
        if adds:
            np.add.at(result, (*before, *indices), values)
        else:
            # numpy visits repeated indices in order only if the arrays are in C order; otherwise it may go backwards.
            result[(*before, *(np.asarray(each, order="C") for each in indices))] = np.asarray(
                values, order="C"
            )
        return result

    return _indexing(call, lambda *arrays: workers.quietly().run(scatter, *arrays))


# numpy checks every index before it writes anything.
_SCATTER = Prepared(_scatter_at, in_place=partial(_scatter_at, in_place=True))
ALGORITHMS.append(("scatter_at", Algorithm("numpy", implementations={"cpu": _SCATTER})))


def _has_matching_rows(call: ExecutionCall) -> float | str:
    """Contiguous float32 or float64 operands of one shape, along rows of up to 4,096 elements."""
    a, b = call.inputs
    are_alike = a.spec is b.spec and a.is_contiguous() and a.dtype.char in "fd"
    is_short = call.params["axis"] in (-1, a.ndim - 1) and a.ndim > 1 and a.shape[-1] <= 4096
    return (
        0.6
        if are_alike and is_short
        else "it is for contiguous rows of floats, short enough to sum in one go"
    )


@ALGORITHMS.prepared("vecdot", "blas", suitability=_has_matching_rows)
def _vecdot(call: ExecutionCall) -> Run:
    allocate = allocator_for(call)
    return lambda a, b: workers.quietly().run(np.vecdot, a, b, allocate())
