"""Matrix products: square, skinny and odd, batched, and with a transposed side as a layer's weight has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import opencl_peers
from benchmarks.case import Case
from benchmarks.formulas import KERNEL_PEERS, Formula
from benchmarks.inputs import describe


def _product(m: int, k: int, n: int, text: str = "a @ b", dtype: type = np.float32) -> Case:
    right = (n, k) if text.endswith(".T") else (k, n)
    formula = Formula(text, (m, k), dtype, {"b": right}, KERNEL_PEERS, flops=2 * m * k * n)
    case = formula.case("products", name=f"`{text}` with b {describe(right)}")
    if dtype != np.float32:
        return case
    others = {"CLBlast": opencl_peers.clblast, "tinygrad": opencl_peers.tinygrad}
    return replace(case, peers=case.peers | {name: partial(each, formula) for name, each in others.items()})


def cases() -> Iterator[Case]:
    for sizes in ((256, 256, 256), (2048, 2048, 2048), (777, 1001, 523), (20000, 288, 32), (2048, 2048, 1)):
        yield _product(*sizes)
    yield _product(128, 784, 512, "a @ b.T")
    yield _product(1024, 1024, 1024, dtype=np.float64)
    yield Formula("a @ b", (96, 64, 64), peers=KERNEL_PEERS, flops=2 * 96 * 64**3).case("products")
    yield Formula("einsum('ij,ij->i', a, b)", (1000, 1000)).case("products")
