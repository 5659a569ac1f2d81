"""Single operations of each family, beside the same call in numpy and PyTorch."""

from __future__ import annotations

from functools import cache, partial

import numpy as np

import neureka_py as nk
from benchmarks.harness import Case, on_torch, peer

SIDES = {"1M": 1000, "16": 4}

# Each case is Python text that we and numpy share, unless numpy's differs, then PyTorch's where it has one.
# a and b are square matrices, and v is a flattened.
FAMILIES = {
    "elementwise": [
        ("a + b", None, "a + b"),
        ("a.T + b", None, "a.T + b"),
        ("xp.exp(v[::2])", None, "xp.exp(v[::2])"),
        ("xp.where(mask, v, 0)", None, "xp.where(mask, v, 0)"),
        ("xp.astype(k, xp.float32)", None, "k.float()"),
    ],
    "reductions": [
        ("xp.sum(v)", None, "v.sum()"),
        ("xp.max(a, axis=0)", None, "a.amax(0)"),
        ("xp.var(a.T, axis=0)", None, "a.T.var(0, correction=0)"),
        ("xp.argmax(v)", None, "v.argmax()"),
        ("xp.argmin(a, axis=0)", None, "a.argmin(0)"),
        ("xp.count_nonzero(mask)", None, "mask.count_nonzero()"),
    ],
    "copies": [
        ("a.T.contiguous()", "xp.ascontiguousarray(a.T)", "a.T.contiguous()"),
        ("xp.concat([a, b], axis=1)", None, "xp.concat([a, b], 1)"),
        ("xp.repeat(v, 2)", None, "v.repeat_interleave(2)"),
        ("xp.repeat(v, counts)", None, "v.repeat_interleave(counts)"),
    ],
    "indexing": [
        ("v[index]", None, "v[index]"),
        ("xp.take_along_axis(a, columns, axis=1)", None, "a.gather(1, columns)"),
        ("v.index_add(0, index, v)", "added_at(v, index, v)", "v.index_add(0, index, v)"),
        ("v[mask]", None, "v[mask]"),
        ("xp.nonzero(mask)", None, "mask.nonzero(as_tuple=True)"),
    ],
    "sorting": [
        ("xp.sort(v)", None, "v.sort().values"),
        ("xp.sort(a, axis=0)", None, "a.sort(0).values"),
        ("xp.argsort(v, stable=True)", None, "v.argsort(stable=True)"),
        ("a.topk(3).values", "xp.sort(xp.partition(a, -3)[:, -3:])[:, ::-1]", "a.topk(3).values"),
        ("xp.searchsorted(ordered, v)", None, "xp.searchsorted(ordered, v)"),
        ("xp.unique_counts(k)", None, "k.unique(return_counts=True)"),
    ],
    "scans": [
        ("xp.cumulative_sum(v)", None, "v.cumsum(0)"),
        ("xp.cumulative_sum(a, axis=0)", None, "a.cumsum(0)"),
    ],
    "products": [
        ("a @ b.T", None, "a @ b.T"),
        ("xp.einsum('ij,ij->i', a, b)", None, "xp.einsum('ij,ij->i', a, b)"),
    ],
    # Two generators give different values, so these return an empty slice: only the time is compared.
    "random": [
        ("v.uniform_(0, 1)[:0]", "random.random(dtype=v.dtype, out=v)[:0]", "v.uniform_(0, 1)[:0]"),
        ("v.normal_(0, 1)[:0]", "random.standard_normal(dtype=v.dtype, out=v)[:0]", "v.normal_(0, 1)[:0]"),
    ],
}
SMALL = {
    *("a + b", "a.T + b", "xp.sum(v)", "xp.argmax(v)", "xp.concat([a, b], axis=1)", "v[index]", "v[mask]"),
    *("xp.sort(v)", "xp.cumulative_sum(v)", "a @ b.T", "v.uniform_(0, 1)[:0]"),
}
VIEW = ("a.T[::2]", None, "a.T[::2]")


@cache
def _inputs(side):
    random, size = np.random.default_rng(0), side * side
    a, b = random.standard_normal((2, side, side), np.float32)
    return {
        "a": a,
        "b": b,
        "v": a.ravel(),
        "ordered": np.sort(b.ravel()),
        "mask": b.ravel() > 0,
        "k": random.integers(0, side, size, np.int32),
        "counts": random.integers(0, 4, size),
        "index": random.integers(0, size, size),
        "columns": random.integers(0, side, (side, side)),
    }


def _added_at(x, index, values):
    result = x.copy()
    np.add.at(result, index, values)
    return result


def _bound(text, side, module, convert):
    used = compile(text, text, "eval").co_names
    names = {name: convert(array) for name, array in _inputs(side).items() if name in used}
    return eval(
        f"lambda: {text}", {**names, "xp": module, "added_at": _added_at, "random": np.random.default_rng(0)}
    )


def _ours(text, side, device):
    return _bound(text, side, nk, partial(nk.tensor, device=device))


def _torch(text, side):
    return _bound(text, side, peer("torch"), on_torch)


def _case(label, family, text, in_numpy, in_torch):
    side = SIDES[label]
    numpy = partial(_bound, in_numpy or text, side, np, np.array)
    peers = {"numpy": numpy, "torch": partial(_torch, in_torch, side)}
    name = f"{family}: `{text}`"
    return Case(f"arrays, {label} elements", name, partial(_ours, text, side), peers, lambda: numpy()())


def cases():
    every = [(family, *texts) for family, members in FAMILIES.items() for texts in members]
    yield from (_case("1M", *each) for each in every)
    yield from (_case("16", *each) for each in every if each[1] in SMALL)
    yield _case("16", "views", *VIEW)
