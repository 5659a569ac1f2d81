"""Chains beside the equal expression string, and normalisations written as expression strings."""

from __future__ import annotations

from functools import cache, partial

import numpy as np

import neureka_py as nk
from benchmarks.harness import Case, on_torch, peer

# The steps, the equal expression, and the same in numpy.
CHAINS = {
    "add_i(2.1).multiply_i(b).subtract_i(a)": ("(I[0] + 2.1) * I[1] - I[0]", lambda a, b: (a + 2.1) * b - a),
    "add_i(b, 2).tanh().sum(0)": (
        "sum(tanh(I[0] + 2 * I[1]), axis=0, keepdims=True)",
        lambda a, b: np.tanh(a + 2 * b).sum(0, keepdims=True),
    ),
    "multiply_i(b).divide_i(3).average()": (
        "mean(I[0] * I[1] / 3, keepdims=True)",
        lambda a, b: (a * b / 3).mean(keepdims=True),
    ),
}
SIDES = {"4M": 2048, "16": 4}


@cache
def _matrices(side):
    return list(np.random.default_rng(0).standard_normal((2, side, side), np.float32))


def _tensors(side, device):
    return [nk.tensor(each, device=device) for each in _matrices(side)]


def _built_once(steps, side, device):
    a, b = _tensors(side, device)
    return eval(f"a.chain().{steps}", {"a": a, "b": b}).run


def _built_each_time(steps, side, device):
    return partial(eval(f"lambda a, b: a.chain().{steps}.run()"), *_tensors(side, device))


def _string(text, side, device):
    return partial(nk.Function(text), *_tensors(side, device))


def _in_numpy(function, side, dtype=np.float32):
    return partial(function, *(each.astype(dtype, copy=False) for each in _matrices(side)))


def _chain_cases():
    for label, side in SIDES.items():
        for steps, (text, function) in CHAINS.items():
            ways = {
                f"`{steps}`, run": partial(_built_once, steps, side),
                "the same, built and run": partial(_built_each_time, steps, side),
                "the equal string": partial(_string, text, side),
            }
            peers = {"numpy": partial(_in_numpy, function, side)}
            for name, ours in ways.items():
                expected = partial(_truth, function, side)
                yield Case(f"chains, {label} elements", name, ours, peers, expected)


def _truth(function, side):
    return _in_numpy(function, side, np.float64)()


def _softmax(xp, x, _):
    powers = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _layer_norm(xp, x, rows):
    centred = x - x.mean(axis=1, keepdims=True)
    return centred / xp.sqrt((centred * centred).mean(axis=1, keepdims=True) + 1e-5) * rows[0] + rows[1]


def _variance(xp, x, _):
    centred = x - x.mean(axis=1, keepdims=True)
    return (centred * centred).mean(axis=1)


_CENTRED = "d = I[0] - mean(I[0], axis=1, keepdims=True)"
# Our expression, the same formula for any peer, and PyTorch's own kernel for it.
NORMALISATIONS = {
    "softmax": (
        "e = exp(I[0] - max(I[0], axis=1, keepdims=True)); e / sum(e, axis=1, keepdims=True)",
        _softmax,
        lambda torch, x, _: torch.softmax(x, 1),
    ),
    "layer normalisation": (
        f"{_CENTRED}; d / sqrt(mean(d * d, axis=1, keepdims=True) + 1e-5) * I[1][0] + I[1][1]",
        _layer_norm,
        lambda torch, x, rows: torch.layer_norm(x, x.shape[1:], rows[0], rows[1]),
    ),
    "variance": (
        f"{_CENTRED}; mean(d * d, axis=1)",
        _variance,
        lambda torch, x, _: torch.var(x, 1, correction=0),
    ),
}


def _in_torch(formula, side, compiled):
    torch = peer("torch")
    function = torch.compile(formula, dynamic=False) if compiled else formula
    return partial(function, torch, *map(on_torch, _matrices(side)))


def _in_jax(formula, side):
    jax = peer("jax")
    function, arrays = jax.jit(partial(formula, jax.numpy)), list(map(jax.numpy.asarray, _matrices(side)))
    return lambda: function(*arrays).block_until_ready()


def _normalisation_cases(side=4096):
    for name, (text, formula, built_in) in NORMALISATIONS.items():
        peers = {
            "numpy": partial(_in_numpy, partial(formula, np), side),
            "torch": partial(_in_torch, built_in, side, compiled=False),
            "torch.compile": partial(_in_torch, formula, side, compiled=True),
            "jax.jit": partial(_in_jax, formula, side),
        }
        expected = partial(_truth, partial(formula, np), side)
        yield Case(
            f"normalisations as strings, {side}x{side}", name, partial(_string, text, side), peers, expected
        )


def cases():
    yield from _chain_cases()
    yield from _normalisation_cases()
