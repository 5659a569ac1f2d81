"""Checking an operation on a device, by running its example beside the cpu in float64."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from neureka_py.base import dtypes, trees
from neureka_py.base.dtypes import DType, is_float, kind_of
from neureka_py.base.errors import ArgumentError
from neureka_py.core.engine import conversion
from neureka_py.core.registry.operation import Operation
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.inspection.samples import samples
from neureka_py.language.function import Function
from neureka_py.operations.random import get_rng_state, manual_seed, set_rng_state
from neureka_py.runtime import discovery
from neureka_py.runtime.device import HostArray
from neureka_py.transforms.gradcheck import gradcheck

Arrays = Mapping[str, HostArray]

TOLERANCES = {dtypes.float32: 2e-5, dtypes.float64: 1e-12}


def check_values(operation: Operation, device: discovery.DeviceLike, dtype: DType) -> None:
    """Raise AssertionError unless the example's results and gradients on `device` match the reference."""
    compare(_example(operation), samples(), device, dtype)


def compare(
    function: Function, arrays: Arrays, device: discovery.DeviceLike, dtype: DType, is_scaled: bool = False
) -> None:
    """Long sums round in proportion to their terms, so `is_scaled` measures against the largest result."""
    found = _results_and_gradients(function, arrays, device, dtype)
    expected = _results_and_gradients(function, arrays, "cpu", dtypes.float64)
    for number, (value, reference) in enumerate(zip(found, expected, strict=True)):
        # An example that fixes its own dtype is only as exact as that dtype.
        tolerance = TOLERANCES.get(dtypes.real_part(value.dtype), 0)
        scale = np.abs(reference).max(initial=0) if is_scaled else 1
        if value.shape != reference.shape:
            raise AssertionError(
                f"result {number} of {function} has shape {value.shape}, not {reference.shape}"
            )
        np.testing.assert_allclose(
            value, reference, tolerance, tolerance * scale, err_msg=f"result {number} of {function}"
        )


def check_gradients(operation: Operation, order: int = 2) -> bool:
    """Compare the example's derivatives with finite differences. False if it has none."""
    function = _example(operation)
    inputs = _inputs(function, samples(), "cpu", dtypes.float64)
    if not any(each.requires_grad for each in _leaves(_call(function)(*inputs))):
        return False
    return gradcheck(_call(function), inputs, order=order)


def _example(operation: Operation) -> Function:
    if operation.example is None:
        raise ArgumentError(f"{operation.name} has no example to check it by")
    return Function(operation.example)


def _call(function: Function) -> Callable[..., object]:
    def call(*inputs: Tensor) -> object:
        state = get_rng_state()
        manual_seed(0)
        try:
            # The unused positional input keeps an example without inputs from being taken for scalar arithmetic.
            return function(conversion.tensor(0), **dict(zip(function.names, inputs, strict=True)))
        finally:
            set_rng_state(state)

    return call


def _inputs(function: Function, named: Arrays, device: discovery.DeviceLike, dtype: DType) -> list[Tensor]:
    narrowed = {"f": dtype, "c": dtypes.promote([dtype, dtypes.complex64])}
    arrays = [named[name] for name in function.names]
    return [
        conversion.tensor(x, narrowed.get(kind_of(x.dtype)), device, requires_grad=is_float(x.dtype))
        for x in arrays
    ]


def _leaves(returned: object) -> Sequence[Tensor]:
    return trees.flatten(returned)[0]


def _results_and_gradients(
    function: Function, arrays: Arrays, device: discovery.DeviceLike, dtype: DType
) -> list[HostArray]:
    inputs = _inputs(function, arrays, device, dtype)
    results = _leaves(discovery.DefaultDevice(discovery.device(device)).call(_call(function), *inputs))
    for result in results:
        if result.requires_grad and is_float(result.dtype):
            result.backward(np.arange(result.size).reshape(result.shape) % 5 / 4 - 0.25, retain_graph=True)
    return [each.numpy() for each in (*results, *(x.grad for x in inputs)) if each is not None]
