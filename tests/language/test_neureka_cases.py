"""Expected values from Neureka's own tests: see data/README.md."""

import json
from pathlib import Path

import numpy as np
import pytest

import neureka_py as nk

CASES = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "data/neureka_cases.jsonl").read_text("utf-8").splitlines()
]


def cases(*kinds):
    return pytest.mark.parametrize("case", [c for c in CASES if c["kind"] in kinds], ids=lambda c: c["id"])


def assert_close(found, expected, case):
    expected = np.array(expected, dtype=np.float64)
    assert found.shape == expected.shape or (found.shape, expected.shape) == ((), (1,))
    np.testing.assert_allclose(found.numpy(), expected, rtol=0, atol=case["tol"])


@cases("string")
def test_prints_canonically(case):
    function = nk.Function(case["expr"])
    assert str(function) == case["expected"]
    assert nk.Function(str(function)) == function


@cases("scalar", "scalar_derive")
def test_numbers_give_a_float(case):
    function = nk.Function(case["expr"])
    found = function.derive(case["inputs"], case["index"]) if "index" in case else function(*case["inputs"])
    assert type(found) is float
    assert found == pytest.approx(case["expected"], abs=case["tol"], rel=0)


@cases("tensor", "tensor_derive")
def test_tensors(case, device):
    function = nk.Function(case["expr"])
    inputs = [nk.tensor(each, nk.float64, device) for each in case["inputs"]]
    found = function.derive(inputs, case["index"]) if "index" in case else function(*inputs)
    assert found.device is device
    assert_close(found, case["expected"], case)


@cases("scalar_derive", "tensor_derive")
def test_the_printed_derivative_has_the_same_values(case):
    printed = nk.Function(str(nk.Function(case["expr"]).derivative(case["index"])))
    found = printed(*(nk.tensor(each, nk.float64) for each in case["inputs"]))
    np.testing.assert_allclose(found.numpy(), case["expected"], rtol=0, atol=case["tol"])


@cases("backward")
def test_backward(case, device):
    pairs = list(zip(case["inputs"], case["expected"], strict=True))
    inputs = [nk.tensor(x, nk.float64, device, requires_grad=gradient is not None) for x, gradient in pairs]
    nk.Function(case["expr"])(*inputs).backward(case["error"])
    for tensor, expected in zip(inputs, case["expected"], strict=True):
        if expected is None:
            assert tensor.grad is None
        else:
            assert_close(tensor.grad, expected, case)
