"""Pairs of cases without peers, the second with ten times the work of the first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

import neureka_py as nk
from benchmarks import inputs
from benchmarks.case import Call, Case
from benchmarks.checking import widened
from benchmarks.formulas import Formula

GROUP = "growth"
_SHAPE, _NODES_PER_LINK = (16,), 4


def _operands(convert: Callable[[np.ndarray], Any]) -> list[Any]:
    return [convert(inputs.array(name, _SHAPE)) for name in "ab"]


def _linked(tanh: Callable[[Any], Any], nodes: int, a: Any, b: Any) -> Any:
    x = a
    for _ in range(nodes // _NODES_PER_LINK):
        x = tanh(x * b) * 0.25 + a
    return x


def _true_links(nodes: int) -> np.ndarray:
    return _linked(np.tanh, nodes, *_operands(widened))


def _true_gradient(nodes: int) -> np.ndarray:
    """By a complex step, which is exact to rounding."""
    a, b = _operands(widened)
    return _linked(np.tanh, nodes, a + 1e-30j, b).imag * 1e30


def _tape(nodes: int, device: nk.Device) -> Call:
    a, b = _operands(partial(nk.tensor, device=device))
    a.requires_grad_()

    def call() -> Any:
        a.grad = None
        _linked(nk.tanh, nodes, a, b).sum().backward()
        return a.grad

    return call


def _replay(nodes: int, device: nk.Device) -> Call:
    compiled = nk.compile(lambda a, b: _linked(nk.tanh, nodes, a, b))
    return partial(compiled, *_operands(partial(nk.tensor, device=device)))


def _text(terms: int) -> str:
    return " + ".join(f"tanh(I[0]*{term / terms} + I[1])" for term in range(terms))


def _true_terms(terms: int) -> np.ndarray:
    a, b = _operands(widened)
    return sum(np.tanh(a * term / terms + b) for term in range(terms))


def _later_calls(terms: int, device: nk.Device) -> Call:
    return partial(nk.Function(_text(terms)), *_operands(partial(nk.tensor, device=device)))


_SERIAL_NUMBERS = count()


def _parse(terms: int, device: nk.Device) -> Call:
    """Each text is new, so that no cache knows it."""
    text, operands = _text(terms), _operands(partial(nk.tensor, device=device))
    return lambda: partial(nk.Function(f"{text} + 0*{next(_SERIAL_NUMBERS)}"), *operands)


def _first_call(set_up: Callable[[int, nk.Device], Call], size: int, device: nk.Device) -> Call:
    """Nothing is left in memory of the plan or its kernels. The caches on disk are warm."""

    def call() -> Any:
        nk.empty_cache()
        return set_up(size, device)()

    return call


def cases() -> Iterator[Case]:
    """Names end in the size, after a last colon."""
    for size in (4_000_000, 40_000_000):  # Neither fits a processor's cache.
        case = Formula("tanh(a)*b + a", (size,), peers=["numpy"]).case(GROUP, "string", work=None)
        yield replace(case, name=f"elements of an expression: {size:,}", peers={}, is_weighed=False)
    for name, size, ours, truth in (
        ("graph nodes, eager with backward", 100, _tape, _true_gradient),
        ("graph nodes, first call of `nk.compile`", 100, partial(_first_call, _replay), _true_links),
        ("graph nodes, replay of `nk.compile`", 100, _replay, _true_links),
        ("terms of an expression, parsing", 20, _parse, _true_terms),
        ("terms of an expression, first call", 20, partial(_first_call, _later_calls), _true_terms),
        ("terms of an expression, later calls", 20, _later_calls, _true_terms),
    ):
        for each in (size, 10 * size):
            yield Case(
                GROUP, f"{name}: {each:,}", partial(ours, each), {}, partial(truth, each), is_weighed=False
            )
