"""Gradient clipping."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import reduce

from neureka_py.base import dtypes
from neureka_py.base.errors import ArgumentError, AutogradError
from neureka_py.core.engine import calls, conversion
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.comparison import maximum, minimum


@no_grad()
def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Scale the gradients so that their total norm is at most `max_norm`. Returns the norm before clipping.

    `foreach` is accepted for PyTorch's sake, and has no effect.
    """
    if not max_norm >= 0:
        raise ArgumentError(f"max_norm must be at least 0, not {max_norm}")
    if not float(norm_type) > 0:
        raise ArgumentError(f"norm_type must be above 0, not {norm_type}")
    gradients = _gradients(parameters)
    if not gradients:
        return conversion.tensor(0.0)
    total: Tensor = calls.run(_joint_norm, float(norm_type), gradients)
    if error_if_nonfinite and not math.isfinite(total):
        raise AutogradError(f"the gradients' norm is {total.item()}, so they cannot be clipped")
    calls.run(_scale_down, None, [total, float(max_norm), *gradients])
    return total


@no_grad()
def clip_grad_value_(
    parameters: Tensor | Iterable[Tensor], clip_value: float, foreach: bool | None = None
) -> None:
    """Keep each element of every gradient within `clip_value` of zero."""
    if not clip_value >= 0:
        raise ArgumentError(f"clip_value must be at least 0, not {clip_value}")
    for gradient in _gradients(parameters):
        gradient.clip(-clip_value, clip_value, out=gradient)


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    distinct = dict.fromkeys([parameters] if isinstance(parameters, Tensor) else parameters)
    return [each.grad for each in distinct if each.grad is not None and each.size]


def _joint_norm(p: float, *gradients: Tensor) -> Tensor:
    first, *others = (
        x.astype(dtypes.promote([x.dtype, dtypes.float32]), copy=False).norm(p) for x in gradients
    )
    if p == math.inf:
        return reduce(maximum, others, first)
    return sum((norm**p for norm in others), first**p) ** (1 / p)


def _scale_down(_: None, total: Tensor, max_norm: Tensor, *gradients: Tensor) -> tuple[()]:
    factor = minimum(max_norm / (total + 1e-6), 1)
    for gradient in gradients:
        gradient.assign(gradient * factor)
    return ()
