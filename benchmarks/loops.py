"""The bodies of everyday loops, in which the position or the shape differs from one call to the next."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.case import Case
from benchmarks.formulas import EAGER_PEERS, KERNEL_PEERS, Formula

_ROWS = 50_000
# More shapes than any cache holds, in an order that gives every contender the same mix of sizes.
_HEIGHTS, _WIDTHS = (
    np.random.default_rng(0).permutation(np.mgrid[2:130, 2:130].reshape(2, -1), axis=1).tolist()
)
_BATCH = "jax.lax.dynamic_slice_in_dim(a, i, 32)"
_RESHAPED = "x = v[:m*n].reshape(m, n)"

at_each_row = partial(Formula, shape=(_ROWS + 32, 16), changing={"i": range(_ROWS)}, peers=KERNEL_PEERS)
# The compiling peers would compile on every call.
in_each_shape = partial(Formula, shape=(130, 130), changing={"m": _HEIGHTS, "n": _WIDTHS}, peers=EAGER_PEERS)


def cases() -> Iterator[Case]:
    case = partial(Formula.case, group="loops", work=None)
    yield case(at_each_row("a[i] * row"))
    yield case(at_each_row("a[i] = row; a", peers=EAGER_PEERS))
    yield case(at_each_row("a[i:i+32] @ row", jax=f"{_BATCH} @ row"))
    yield case(
        at_each_row(
            "tanh(a[i:i+32]*row + bias)",
            ours="evaluate('tanh(I[0]*I[1] + I[2])', a[i:i+32], row, bias)",
            jax=f"tanh({_BATCH}*row + bias)",
        ),
        interface="evaluate",
        name="`tanh(a[i:i+32]*row + bias)`",
    )
    new_shape = partial(in_each_shape, f"{_RESHAPED}; sum(tanh(x)*x, axis=1)")
    name = "`sum(tanh(x)*x, axis=1)` of a new shape within"
    yield case(new_shape(), name=name)
    yield case(
        new_shape(ours=f"{_RESHAPED}; evaluate('sum(tanh(x)*x, axis=1)', x=x)"),
        interface="evaluate",
        name=name,
    )
