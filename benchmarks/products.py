"""float32 matrix products: square, skinny and odd, with a transposed side as a layer's weight has."""

from __future__ import annotations

import ctypes.util
from functools import cache, partial
from types import SimpleNamespace

import numpy as np

import neureka_py as nk
from benchmarks.harness import Case, on_cupy, on_torch, peer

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


def _clblast(shape, transposed):
    """CLBlast's sgemm on our best OpenCL device, untuned as Debian ships it."""
    path = ctypes.util.find_library("clblast")
    if path is None:
        raise ImportError("CLBlast is not installed")
    device, (m, k, n) = nk.device("opencl"), shape
    tensors = [
        *(nk.tensor(each, device=device) for each in _operands(*shape, transposed)),
        nk.zeros(m, n, device=device),
    ]
    size, row_major, as_is = ctypes.c_size_t, 101, 111
    a, b, c = ((ctypes.c_void_p(x._data[0].int_ptr), size(0), size(x.shape[1])) for x in tensors)
    queue, sgemm = ctypes.c_void_p(device.queue.int_ptr), ctypes.CDLL(path).CLBlastSgemm
    arguments = (
        row_major,
        as_is,
        as_is + transposed,
        size(m),
        size(n),
        size(k),
        ctypes.c_float(1),
        *a,
        *b,
        ctypes.c_float(0),
        *c,
    )

    def run():
        if status := sgemm(*arguments, ctypes.byref(queue), None):
            raise RuntimeError(f"CLBlast failed with status {status}")
        device.synchronize()
        return tensors[2]

    return run


def _tinygrad(shape, transposed):
    """tinygrad's OpenCL backend, under its JIT and without a kernel search."""
    tinygrad = peer("tinygrad")
    a, b = (tinygrad.Tensor(each, device="CL").realize() for each in _operands(*shape, transposed))
    product = tinygrad.TinyJit(lambda a, b: (a @ (b.T if transposed else b)).realize())

    def run():
        result = product(a, b)
        tinygrad.Device["CL"].synchronize()
        return SimpleNamespace(get=result.numpy)

    return run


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
                    "CLBlast": partial(_clblast, shape, transposed),
                    "tinygrad": partial(_tinygrad, shape, transposed),
                },
                lambda product=product: product(lambda array: array.astype(np.float64))(),
            )
