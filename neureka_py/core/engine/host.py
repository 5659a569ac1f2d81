"""Arithmetic on Python numbers alone. It runs on the cpu in 64 bits, so literals lose no precision."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import Number
from neureka_py.base.errors import DTypeError
from neureka_py.base.spec import NUMBER_SPECS, spec_of
from neureka_py.core.engine import calls
from neureka_py.core.registry.arguments import Pattern
from neureka_py.core.registry.mode import switched
from neureka_py.core.tensors.tensor import wrap
from neureka_py.runtime import discovery


def evaluate(name: str, pattern: Pattern, numbers: Sequence[Number]) -> Number:
    """The operation's value. Integers give a float where no integer is right, as in `2 ** -1`."""
    with switched(trace=None, grad=False):
        if all(NUMBER_SPECS[type(number)] is NUMBER_SPECS[int] for number in numbers):
            try:
                estimate = _on_cpu(name, pattern, [float(number.real) for number in numbers])
            except DTypeError:
                estimate = 0.0
            if isinstance(estimate, float) and (not estimate.is_integer() or abs(estimate) >= 2.0**63):
                return estimate
        return _on_cpu(name, pattern, numbers)


def _on_cpu(name: str, pattern: Pattern, numbers: Sequence[Number]) -> Number:
    cpu = discovery.device("cpu")
    widest = np.result_type(*(NUMBER_SPECS[type(number)].dtype for number in numbers))
    spec = spec_of((), widest, cpu)
    operands = [wrap(dtypes.convert_number(number, widest), spec) for number in numbers]
    return calls.apply(name, operands, pattern).item()  # type: ignore[no-any-return]
