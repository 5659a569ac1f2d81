"""Single eager operations of each family."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import targets
from benchmarks.case import Case
from benchmarks.formulas import EAGER_PEERS, KERNEL_PEERS, Formula

fusable = partial(Formula, shape=(1000, 1000))
kernel = partial(fusable, peers=KERNEL_PEERS)
# No compiler takes a result whose shape depends on values, and JAX has no generator to write in place.
eager_only = partial(fusable, peers=EAGER_PEERS)

FAMILIES = {
    "elementwise": [
        ADD := fusable("a + b"),
        ADD_TRANSPOSED := fusable("a.T + b"),
        fusable("exp(v[::2])"),
        SCALE := fusable("a * 2.5", dtype=np.float64),
        fusable("where(mask, v, 0)"),
        fusable("k.astype(float32)", torch="k.float()"),
    ],
    "reductions": [
        SUM := fusable("v.sum()"),
        fusable("v.sum()", shape=(1 << 26,)),
        fusable("max(a, axis=0)"),
        fusable("var(a.T, axis=0)", torch="a.T.var(0, correction=0)"),
        ARGMAX := fusable("v.argmax()"),
        fusable("count_nonzero(mask)"),
    ],
    "copies": [
        fusable("a.T.contiguous()", numpy="ascontiguousarray(a.T)", jax="a.T"),
        CONCAT := kernel("concat([a, b], axis=1)", numpy="concatenate([a, b], 1)"),
        kernel("repeat(v, 2)", torch="v.repeat_interleave(2)"),
    ],
    "indexing": [
        GATHER := fusable("v[index]", numpy="v.take(index)", torch="v.index_select(0, index)"),
        kernel("take_along_axis(a, columns, axis=1)", torch="a.gather(1, columns)"),
        kernel(
            "v.index_add(0, index, v)", numpy="x = v.copy(); add.at(x, index, v); x", jax="v.at[index].add(v)"
        ),
        eager_only("v[mask]", numpy="v.compress(mask)"),
    ],
    "sorting": [
        kernel("sort(v)", torch="v.sort().values"),
        kernel("argsort(v, stable=True)", shape=(300_007,)),
        kernel(
            "a.topk(3).values", numpy="sort(partition(a, -3)[:, -3:])[:, ::-1]", jax="jax.lax.top_k(a, 3)[0]"
        ),
        kernel("searchsorted(ordered, v)", shape=(100_003,)),
        eager_only("unique_counts(k)", torch="k.unique(return_counts=True)"),
    ],
    "scans": [kernel("cumulative_sum(v)", numpy="v.cumsum()", torch="v.cumsum(0)")],
}
SMALL = [ADD, ADD_TRANSPOSED, SCALE, fusable("tanh(a)"), SUM, ARGMAX, CONCAT, GATHER, kernel("a @ b")]
RANDOM = [
    eager_only("v.uniform_(0, 1)", numpy="generator.random(dtype=v.dtype, out=v)"),
    eager_only("v.normal_(0, 1)", numpy="generator.standard_normal(dtype=v.dtype, out=v)"),
]


def _deciles(values: np.ndarray) -> np.ndarray:
    return np.quantile(values, np.linspace(0.1, 0.9, 9))


def cases() -> Iterator[Case]:
    for family, formulas in FAMILIES.items():
        yield from (formula.case(f"arrays, {family}") for formula in formulas)
    # Two generators agree only in their distribution.
    yield from (each.case("arrays, random", summary=_deciles, tolerance=1e-2, work=None) for each in RANDOM)
    for formula in SMALL:
        yield replace(formula, shape=(4, 4), peers=KERNEL_PEERS).case(
            "arrays, small", targets=(targets.EAGER,)
        )
