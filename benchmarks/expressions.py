"""Elementwise expressions through every interface: the value alone, and with the gradient of every input."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks import targets
from benchmarks.case import Case
from benchmarks.formulas import COMPILING_PEERS, ELEMENTWISE_PEERS, Formula

# Each expression, then its value and gradients as one would work them out for numpy.
BY_HAND = {
    "a*b + c": "a*b + c, error*b, error*a, error*1",
    "2*a*a - 3*b*c + a/(b*b + 1)": (
        "r = 1/(b*b + 1); 2*a*a - 3*b*c + a*r, error*(4*a + r), error*(-3*c - 2*a*b*r*r), -3*b*error"
    ),
    "tanh(a*b) + exp(-c*c)": "t = tanh(a*b); e = exp(-c*c); s = error*(1 - t*t); t + e, s*b, s*a, -2*c*e*error",
    "sin(a)*cos(b) + log(c*c + 1)": (
        "s = sin(a); t = cos(b); q = c*c + 1; s*t + log(q), error*cos(a)*t, -error*s*sin(b), 2*error*c/q"
    ),
    "a/(1 + exp(-b)) + sqrt(c*c + 1)": (
        "s = 1/(1 + exp(-b)); r = sqrt(c*c + 1); a*s + r, error*s, error*a*s*(1 - s), error*c/r"
    ),
    "where(a > 0, a*b, c*0.5)": "g = error*(a > 0); where(a > 0, a*b, c*0.5), g*b, g*a, (error - g)*0.5",
}
PRODUCT, RATIONAL, TANH, WAVES, GATE, CHOICE = BY_HAND
BROADCAST = "tanh(a*row + column)"
BROADCAST_BY_HAND = (
    f"t = {BROADCAST}; s = error*(1 - t*t); t, s*row, einsum('ij,ij->j', s, a), s.sum(1)[:, None]"
)


def value(text: str, *shape: int, **options: Any) -> Formula:
    return Formula(text, shape, peers=ELEMENTWISE_PEERS, **options)


def gradients(text: str, *shape: int, **options: Any) -> Formula:
    return value(text, *shape, has_gradients=True, numpy=BY_HAND[text], **options)


def _chain(*shape: int) -> Formula:
    return value("(a + 2.1)*b - a", *shape, ours="a.chain().add_i(2.1).multiply_i(b).subtract_i(a).run()")


def _large() -> Iterator[Case]:
    case = partial(
        Formula.case, group="large expressions", targets=(targets.LARGE_ON_OPENCL, targets.LARGE_ON_CPU)
    )
    strings = [
        value("a*a + 3*b", 1 << 26),
        *(value(text, 1 << 24) for text in BY_HAND),
        gradients(TANH, 1 << 24),
        *(gradients(text, 10_000_019) for text in (PRODUCT, RATIONAL, WAVES, CHOICE)),
        value(GATE, 10_000_019, dtype=np.float64),
        value(BROADCAST, 3001, 4099),
        value("a.T*b + c", 3500, 3500),
    ]
    yield from (case(formula, interface="string") for formula in strings)
    yield case(gradients(GATE, 10_000_019), interface="nk.compile")
    yield case(_chain(10_000_019), interface="chain")


def _medium() -> Iterator[Case]:
    case = partial(Formula.case, group="medium expressions", targets=(targets.MEDIUM,))
    broadcast = replace(value(BROADCAST, 999, 1001), peers=COMPILING_PEERS)
    strings = [
        *(value(text, 1_000_003) for text in (PRODUCT, RATIONAL, TANH, WAVES, CHOICE)),
        *(gradients(text, 1_000_003) for text in (RATIONAL, GATE)),
        *(make(text, 100_003) for text in (PRODUCT, TANH) for make in (value, gradients)),
        value(GATE, 1 << 21),
        gradients(TANH, 500_009, dtype=np.float64),
        value("exp(a[::2])*b[1::2]", 2_000_006),
        replace(broadcast, has_gradients=True, numpy=BROADCAST_BY_HAND),
    ]
    yield from (case(formula, interface="string") for formula in strings)
    yield case(gradients(WAVES, 1_000_003), interface="nk.compile")
    yield case(_chain(1_000_003), interface="chain")
    # One operation at a time cannot fuse, so the target is not for these.
    yield case(value(TANH, 1_000_003), targets=())
    yield case(gradients(RATIONAL, 1_000_003), targets=())


def _small() -> Iterator[Case]:
    case = partial(Formula.case, group="small expressions")
    for text in (PRODUCT, RATIONAL, TANH):
        yield case(value(text, 16), interface="string", targets=(targets.CACHED,))
    yield case(value(GATE, 16), interface="nk.compile", targets=(targets.CACHED,))
    yield case(_chain(16), interface="chain")
    yield case(gradients(TANH, 16), interface="string")
    for text in (PRODUCT, TANH):
        yield case(gradients(text, 16), targets=(targets.EAGER_BACKWARD,))


def cases() -> Iterator[Case]:
    yield from _large()
    yield from _medium()
    yield from _small()
