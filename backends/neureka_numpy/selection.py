"""Finding and counting elements, where one numpy call beats the operation's definition."""

from __future__ import annotations

import numpy as np

from neureka_numpy.algorithms import AlgorithmList, Run
from neureka_py import Algorithm, ExecutionCall, ShapeError, Tensor
from neureka_py.backend import HostArray, spec_of, unwrap, wrap

ALGORITHMS = AlgorithmList()


def _beats_definition(call: ExecutionCall) -> float:
    """Every call, ahead of the operation's definition."""
    return 0.6


@ALGORITHMS.prepared("true_positions")
def _true_positions(call: ExecutionCall) -> Run:
    count = call.output.size

    def run(mask: HostArray) -> HostArray:
        (found,) = mask.ravel().nonzero()
        return found if found.size == count else np.pad(found[:count], (0, max(count - found.size, 0)))

    return run


@ALGORITHMS.prepared("repeat_slices", suitability=_beats_definition)
def _repeat_slices(call: ExecutionCall) -> Run:
    axis, shape = call.params["axis"], call.output.shape

    def run(x: HostArray, counts: HostArray) -> HostArray:
        # numpy writes out of bounds if the counts overflow their sum.
        if (
            int(counts.max(initial=0)) * counts.size < 2**63
            and (result := x.repeat(counts, axis)).shape == shape
        ):
            return result
        raise ShapeError(f"repeat_slices: the counts do not make shape {shape}")

    return run


def _needs_no_large_copy(call: ExecutionCall) -> float | str:
    """Contiguous tensors: along the last axis or all elements, or along any axis up to 2 ** 21 elements."""
    x, axis = call.inputs[0], call.params["axis"]
    is_streaming = x.is_contiguous() and (axis is None or x.stride(axis) == 1)
    return (
        0.6
        if is_streaming or (x.is_contiguous() and x.size <= 1 << 21)
        else "numpy would first copy these elements into rows"
    )


def _is_all_of_a_mask(call: ExecutionCall) -> float | str:
    """Calls over all elements of a bool tensor."""
    applies = call.inputs[0].dtype == bool and call.params["axis"] is None
    return 0.6 if applies else "it is for all elements of a bool tensor"


def _declare_position(name: str) -> None:
    @ALGORITHMS.prepared(name, suitability=_needs_no_large_copy)
    def _(call: ExecutionCall) -> Run:
        find, axis, shape = getattr(np.ndarray, name), call.params["axis"], call.output.shape
        return lambda x: np.asarray(find(x, axis), np.int64).reshape(shape)


def _declare_count(name: str) -> None:
    @ALGORITHMS.prepared(name, suitability=_is_all_of_a_mask)
    def _(call: ExecutionCall) -> Run:
        count, dtype, ndim = getattr(np, name), call.output.dtype, call.output.ndim
        return lambda mask: np.array(count(mask), dtype, ndmin=ndim)


for _name in ("argmax", "argmin"):
    _declare_position(_name)
for _name in ("any", "all", "count_nonzero"):
    _declare_count(_name)


def _flatnonzero(call: ExecutionCall) -> Tensor:
    found = np.flatnonzero(unwrap(call.inputs[0])).astype(np.int64, copy=False)
    return wrap(found, spec_of(found.shape, found.dtype, call.device))


ALGORITHMS.append(
    ("flatnonzero", Algorithm("numpy", suitability=_beats_definition, implementations={"cpu": _flatnonzero}))
)
