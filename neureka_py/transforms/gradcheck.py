"""Checking derivatives against finite differences."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from neureka_py.base import dtypes, trees
from neureka_py.base.dtypes import is_float
from neureka_py.base.errors import ArgumentError, AutogradError
from neureka_py.core.engine import conversion
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.transforms.derivatives import jvp, vjp


def gradcheck(
    fn: Callable[..., Any],
    inputs: object,
    *,
    order: int = 1,
    modes: Sequence[str] = ("reverse", "forward"),
    eps: float = 1e-6,
    rtol: float = 1e-5,
    atol: float = 1e-7,
) -> bool:
    """Return True if `fn`'s derivatives at `inputs` match central differences, or raise AutogradError.

    Float inputs are converted to float64, and each is checked along a random direction, up to `order`.
    """
    if not modes or not set(modes) <= {"reverse", "forward"} or order < 1:
        raise ArgumentError("gradcheck takes an order of 1 or more, and the modes 'reverse' and 'forward'")
    given = inputs if isinstance(inputs, tuple | list) else (inputs,)
    tensors = [conversion.asarray(each).detach() for each in given]
    tensors = [each.astype(dtypes.float64) if is_float(each.dtype) else each for each in tensors]
    varying = [position for position, each in enumerate(tensors) if is_float(each.dtype)]
    if not varying:
        raise ArgumentError("gradcheck needs at least one floating-point input")
    random = np.random.default_rng(0)

    def noise(like: Tensor) -> Tensor:
        return conversion.tensor(random.standard_normal(like.shape), like.dtype, like.device)

    weights = [noise(each) for each in _float_results(fn(*tensors))]

    def scalar(*floats: Tensor) -> Tensor:
        replaced = dict(zip(varying, floats, strict=True))
        results = _float_results(fn(*(replaced.get(k, each) for k, each in enumerate(tensors))))
        return _inner(results, weights)

    point = [tensors[position] for position in varying]
    function: Callable[..., Tensor] = scalar
    for level in range(1, order + 1):
        directions = [noise(each) for each in point]
        for position, mode, found, expected in _slopes(function, point, directions, modes, eps):
            if not abs(found - expected) <= atol + rtol * abs(expected):
                raise AutogradError(
                    f"the {mode}-mode derivative of order {level} by input {varying[position]} is "
                    f"{found:.9g} along a random direction, but finite differences give {expected:.9g}"
                )
        function = _slope_along(function, directions, modes[0])
    return True


def _slopes(
    function: Callable[..., Tensor],
    point: list[Tensor],
    directions: list[Tensor],
    modes: Sequence[str],
    eps: float,
) -> Iterator[tuple[int, str, float, float]]:
    for position, direction in enumerate(directions):
        along = [direction if k == position else each.zeros_like() for k, each in enumerate(point)]
        ahead, behind = (
            function(*(each + step * way for each, way in zip(point, along, strict=True))).item()
            for step in (eps, -eps)
        )
        for mode in modes:
            yield (
                position,
                mode,
                _slope_along(function, along, mode)(*point).item(),
                (ahead - behind) / (2 * eps),
            )


def _slope_along(
    function: Callable[..., Tensor], directions: list[Tensor], mode: str
) -> Callable[..., Tensor]:
    if mode == "forward":
        return lambda *point: jvp(function, point, directions)[1]
    return lambda *point: _inner(vjp(function, *point)[1](1.0), directions)


def _inner(left: Sequence[Tensor], right: Sequence[Tensor]) -> Tensor:
    first, *rest = ((a * b).sum() for a, b in zip(left, right, strict=True))
    return sum(rest, first)


def _float_results(returned: object) -> list[Tensor]:
    results = [
        each for each in trees.flatten(returned)[0] if isinstance(each, Tensor) and is_float(each.dtype)
    ]
    if not results:
        raise ArgumentError("gradcheck needs a function that returns a floating-point tensor")
    return results
