"""A user's program, for type checkers. Each `type: ignore` marks a mistake that they must find."""

from typing import assert_type

import numpy as np

import neureka_py as nk
from neureka_py import Tensor


def results(x: Tensor) -> None:
    assert_type(x + 1, Tensor)
    assert_type(2 * x, Tensor)
    assert_type(x[0], Tensor)
    assert_type(x.shape, tuple[int, ...])
    assert_type(x.tanh().sum(axis=1, dtype=nk.float64), Tensor)
    assert_type(nk.matmul([[1.0]], np.ones((1, 1))), Tensor)
    assert_type(nk.rand(2, 3, dtype="float32").pad(((1, 0), (0, 1))), Tensor)
    assert_type(x.max(1), Tensor)
    assert_type(x.max(dim=1).indices, Tensor)
    assert_type(nk.max(x, axis=1), Tensor)
    assert_type(nk.min(x, dim=1).values, Tensor)
    assert_type(x.split(2), tuple[Tensor, ...])
    assert_type(x.float().eq(1).new_zeros(2, 3, dtype=nk.int32), Tensor)
    assert_type(x.any(axis=0), Tensor)
    assert_type(x.any("I[0] > 1"), bool)
    assert_type(x.chain().add_i(1).relu().sum(0).run(), Tensor)
    assert_type(x.slice().axis(0).at(1).get(), Tensor)
    assert_type(Tensor.of(nk.float32).with_shape(2, 3).and_fill(1, 2, 3), Tensor)
    assert_type(x.to_string(precision=2), str)


def mistakes(x: Tensor) -> None:
    x.tanhh()  # type: ignore
    nk.summ(x)  # type: ignore
    x.sum(axsi=1)  # type: ignore
    x.sum(dtype=3)  # type: ignore
    nk.max(x, axsi=1)  # type: ignore
    x.any(axsi=1)  # type: ignore
    x.double(1)  # type: ignore
    x.mm(x, ot=x)  # type: ignore
    x.new_ones(2, dtyp=nk.int32)  # type: ignore
    x.chain().tanhh()  # type: ignore
    x.chain().sum(axsi=1)  # type: ignore
    Tensor.of(nk.float32).with_shap(2)  # type: ignore
    nk.load("table.csv", heder=True)  # type: ignore
    nk.save(x, "image.jpg", qualty=90)  # type: ignore
    nk.set_print_settings(precison=2)  # type: ignore
