"""What an argument means follows from its declared type, however that is spelt."""

from __future__ import annotations

from collections.abc import Sequence

import pytest

import neureka_py as nk
from neureka_py import Tensor as Matrix

TensorShape = tuple[int, ...]


def by_alias(x: Matrix, shape: TensorShape, bias: Matrix | None = None):
    return x.reshape(shape) + (0 if bias is None else bias)


def of_several(parts: Sequence[Matrix], times: int):
    return nk.concat([*parts] * times)


def untyped(x, times, bias=None):
    return nk.concat([x] * times) + bias


def test_types_are_evaluated():
    with nk.registry.scope():
        x = nk.ones(2, requires_grad=True)
        nk.registry.add(nk.Operation("by_alias", definition=by_alias))(x, (1, 2), bias=x).sum().backward()
        assert x.grad.tolist() == [2, 2]
        assert nk.registry.add(nk.Operation("of_several", definition=of_several))([x, x], 2).shape == (8,)


def test_operands_may_be_named():
    with nk.registry.scope():
        operation = nk.registry.add(nk.Operation("untyped", definition=untyped, operands=["x", "bias"]))
        assert operation(nk.ones(1), 2, bias=nk.ones(2)).tolist() == [2, 2]
    with pytest.raises(nk.RegistryError, match="'y' is declared as an operand"):
        nk.Operation("wrong", definition=untyped, operands=["y"])
