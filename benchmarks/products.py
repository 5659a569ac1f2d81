"""float32 matrix products: square, skinny and odd, with a transposed side as a layer's weight has."""

from __future__ import annotations

from functools import cache, partial

import numpy as np

import neureka_py as nk
from benchmarks.harness import Case, on_cupy, on_torch

SHAPES = [
    (256, 256, 256),
    (1024, 1024, 1024),
    (2048, 2048, 2048),
    (777, 1001, 523),
    (4096, 64, 4096),
    (64, 4096, 64),
    (20000, 288, 32),
    (2048, 2048, 1),
]
TRANSPOSED = [(128, 784, 512), (1024, 1024, 1024)]


@cache
def _operands(m, k, n, transposed):
    random = np.random.default_rng(0)
    a, b = (
        random.standard_normal((m, k), np.float32),
        random.standard_normal((n, k) if transposed else (k, n), np.float32),
    )
    return a, b


def _product(shape, transposed, convert):
    a, b = map(convert, _operands(*shape, transposed))
    return (lambda: a @ b.T) if transposed else (lambda: a @ b)


def cases():
    for transposed, shapes in ((False, SHAPES), (True, TRANSPOSED)):
        for shape in shapes:
            product = partial(_product, shape, transposed)
            yield Case(
                "matrix products",
                "{}x{} @ {}x{}{}".format(*shape[:2], *shape[1:], ", transposed" * transposed),
                lambda device, product=product: product(partial(nk.tensor, device=device)),
                {
                    "numpy": partial(product, np.asarray),
                    "torch": partial(product, on_torch),
                    "cupy": partial(product, on_cupy),
                },
                lambda product=product: product(lambda array: array.astype(np.float64))(),
            )
