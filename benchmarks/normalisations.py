"""Expressions that reduce, and those that then use what they reduced. Peers use their own kernel if they have one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.case import Case
from benchmarks.formulas import Formula

_POWERS = "e = exp(a - max(a, axis=1, keepdims=True))"
_CENTRED = "d = a - mean(a, axis=1, keepdims=True)"

softmax = partial(Formula, f"{_POWERS}; e / sum(e, axis=1, keepdims=True)", torch="softmax(a, 1)")
layer_norm = partial(
    Formula,
    f"{_CENTRED}; d / sqrt(mean(d*d, axis=1, keepdims=True) + 1e-5) * row + bias",
    torch="layer_norm(a, row.shape, row, bias)",
)
variance = partial(Formula, f"{_CENTRED}; mean(d*d, axis=1)", torch="var(a, 1, correction=0)")
standardised_columns = partial(
    Formula,
    "d = a - mean(a, axis=0); d / sqrt(mean(d*d, axis=0) + 1e-5)",
    torch="F.batch_norm(a, None, None, training=True)",
)
squared_distance = partial(
    Formula, "d = a - b; sum(d*d)", numpy="d = a - b; d @ d", torch="F.mse_loss(a, b, reduction='sum')"
)
column_sums = partial(
    Formula, "sum(tanh(a + 2*b), axis=0, keepdims=True)", ours="a.chain().add_i(b, 2).tanh().sum(0).run()"
)
SOFTMAX_BY_HAND = (
    f"{_POWERS}; e /= sum(e, axis=1, keepdims=True); e, e * (error - einsum('ij,ij->i', e, error)[:, None])"
)


def cases() -> Iterator[Case]:
    for name, formula, interface in (
        ("softmax", softmax((4096, 4096)), "string"),
        ("layer normalisation", layer_norm((4096, 4096)), "string"),
        ("variance of rows", variance((4096, 4096)), "string"),
        ("softmax", softmax((100_003, 10)), "string"),
        ("softmax", softmax((999, 1001), has_gradients=True, numpy=SOFTMAX_BY_HAND), "string"),
        ("layer normalisation", layer_norm((999, 1001), np.float64), "nk.compile"),
        ("standardised columns", standardised_columns((20_011, 100)), "nk.compile"),
        ("squared distance", squared_distance((1_000_003,)), "string"),
        ("", column_sums((2048, 2048)), "chain"),
    ):
        yield formula.case("normalisations and reductions", interface, name)
