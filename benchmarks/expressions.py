"""Expression strings: the value alone, and the value with the gradient of every input."""

from __future__ import annotations

import re
from functools import cache, partial

import numpy as np

import neureka_py as nk
from benchmarks.harness import Case, on_cupy, on_torch, peer

# Each is written once, in syntax that Python, numexpr and our language share, with its derivatives for numpy.
EXPRESSIONS = {
    "a*b + c": ("b", "a", "1"),
    "2*a*a - 3*b*c + a/(b*b + 1)": ("4*a + 1/(b*b + 1)", "-3*c - 2*a*b/(b*b + 1)**2", "-3*b"),
    "tanh(a*b) + exp(-c*c)": ("(1 - tanh(a*b)**2)*b", "(1 - tanh(a*b)**2)*a", "-2*c*exp(-c*c)"),
    "sin(a)*cos(b) + log(c*c + 1)": ("cos(a)*cos(b)", "-sin(a)*sin(b)", "2*c/(c*c + 1)"),
    "a/(1 + exp(-b)) + sqrt(c*c + 1)": ("1/(1 + exp(-b))", "a*exp(-b)/(1 + exp(-b))**2", "c/sqrt(c*c + 1)"),
    "where(a > 0, a*b, c*0.5)": ("where(a > 0, b, 0)", "where(a > 0, a, 0)", "where(a > 0, 0, 0*c + 0.5)"),
}
SIZES = {"16M": 1 << 24, "1M": 1_000_003, "16": 16}


@cache
def _inputs(size):
    return list(np.random.default_rng(0).standard_normal((4, size), np.float32))


def _in(module, text):
    functions = {
        name: getattr(module, name) for name in ("tanh", "exp", "sin", "cos", "log", "sqrt", "where")
    }
    return eval(f"lambda a, b, c, error=None: ({text})", functions)


def _formulas(text, with_gradients):
    return [text, *(f"error*({each})" for each in EXPRESSIONS[text])] if with_gradients else [text]


def _numpy(text, size, with_gradients, dtype=np.float32):
    function = _in(np, ", ".join(_formulas(text, with_gradients)))
    return partial(function, *(each.astype(dtype, copy=False) for each in _inputs(size)))


def _cupy(text, size, with_gradients):
    arrays, cupy = list(map(on_cupy, _inputs(size))), peer("cupy")
    return partial(cupy.fuse(_in(cupy, ", ".join(_formulas(text, with_gradients)))), *arrays)


def _numexpr(text, size, with_gradients):
    numexpr, arrays = peer("numexpr"), dict(zip(("a", "b", "c", "error"), _inputs(size), strict=True))
    # A fractional literal would make numexpr compute in float64.
    arrays["half"] = np.float32(0.5)
    formulas = [each.replace("0.5", "half") for each in _formulas(text, with_gradients)]
    return lambda: [numexpr.evaluate(each, arrays) for each in formulas]


def _jax(text, size, with_gradients):
    jax = peer("jax")
    function = _in(jax.numpy, text)

    def both(a, b, c, error):
        value, pull_back = jax.vjp(function, a, b, c)
        return value, *pull_back(error)

    compiled, arrays = (
        jax.jit(both if with_gradients else function),
        list(map(jax.numpy.asarray, _inputs(size))),
    )
    if with_gradients:
        return lambda: jax.block_until_ready(compiled(*arrays))
    return lambda: compiled(*arrays[:3]).block_until_ready()


def _differentiated(function, tensors, with_gradients):
    """For PyTorch and for us, whose autograd interfaces agree."""
    *inputs, error = tensors
    if not with_gradients:
        return partial(function, *inputs)
    for each in inputs:
        each.requires_grad_()

    def both():
        for each in inputs:
            each.grad = None
        value = function(*inputs)
        value.backward(error)
        return value, *(each.grad for each in inputs)

    return both


def _torch(text, size, with_gradients, compiled):
    torch = peer("torch")
    function = torch.compile(_in(torch, text), dynamic=False) if compiled else _in(torch, text)
    return _differentiated(function, list(map(on_torch, _inputs(size))), with_gradients)


def _ours(text, size, with_gradients, device):
    positional = re.sub(r"\b[abc]\b", lambda name: f"I[{'abc'.index(name[0])}]", text)
    tensors = [nk.tensor(each, device=device) for each in _inputs(size)]
    return _differentiated(nk.Function(positional), tensors, with_gradients)


def cases():
    for label, size in SIZES.items():
        for with_gradients in (False, True):
            group = f"expressions, {label} elements, {'value and gradients' if with_gradients else 'value'}"
            for text in EXPRESSIONS:
                given = (text, size, with_gradients)
                peers = {
                    "numpy": partial(_numpy, *given),
                    "numexpr": partial(_numexpr, *given),
                    "cupy": partial(_cupy, *given),
                    "jax.jit": partial(_jax, *given),
                    "torch": partial(_torch, *given, compiled=False),
                    "torch.compile": partial(_torch, *given, compiled=True),
                }
                yield Case(
                    group,
                    f"`{text}`",
                    partial(_ours, *given),
                    peers,
                    lambda g=given: _numpy(*g, np.float64)(),
                )
