"""The matrix products of other OpenCL libraries. They run only when `--peer` names them."""

from __future__ import annotations

import ctypes.util
from functools import partial

import neureka_py as nk
from benchmarks.case import Call
from benchmarks.formulas import Formula
from benchmarks.peers import peer

_ROW_MAJOR, _AS_IS, _TRANSPOSED = 101, 111, 112


def clblast(product: Formula) -> Call:
    """CLBlast's sgemm on our best OpenCL device, untuned as Debian ships it."""
    path = ctypes.util.find_library("clblast")
    if path is None:
        raise ImportError("CLBlast is not installed")
    device, size, is_transposed = nk.device("opencl"), ctypes.c_size_t, product.text.endswith(".T")
    a, b = product.arrays(partial(nk.tensor, device=device)).values()
    (m, k), n = a.shape, b.shape[0 if is_transposed else 1]
    tensors = a, b, nk.zeros(m, n, device=device)
    left, right, result = ((ctypes.c_void_p(x._array[0].int_ptr), size(0), size(x.shape[1])) for x in tensors)
    layouts = _ROW_MAJOR, _AS_IS, _TRANSPOSED if is_transposed else _AS_IS
    operands = ctypes.c_float(1), *left, *right, ctypes.c_float(0), *result
    queue = ctypes.byref(ctypes.c_void_p(device.queue.int_ptr))
    sgemm = partial(
        ctypes.CDLL(path).CLBlastSgemm, *layouts, size(m), size(n), size(k), *operands, queue, None
    )

    def run() -> nk.Tensor:
        if status := sgemm():
            raise RuntimeError(f"CLBlast failed with status {status}")
        device.synchronize()
        return tensors[2]

    return run


def tinygrad(product: Formula) -> Call:
    """tinygrad's OpenCL backend, under its JIT and without a kernel search."""
    library, is_transposed = peer("tinygrad"), product.text.endswith(".T")
    a, b = product.arrays(lambda array: library.Tensor(array, device="CL").realize()).values()
    multiply = library.TinyJit(lambda a, b: (a @ (b.T if is_transposed else b)).realize())

    def run() -> Call:
        result = multiply(a, b)
        library.Device["CL"].synchronize()
        return result.numpy

    return run
