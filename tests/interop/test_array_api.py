import inspect
import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import neureka_py as nk
from neureka_py.core.engine.writes import Snapshot


def test_a_tensor_names_its_namespace(device):
    x = nk.ones(2, device=device)
    assert x.__array_namespace__() is x.__array_namespace__(api_version=nk.__array_api_version__) is nk
    assert x.to_device("cpu").device is nk.device("cpu")
    with pytest.raises(ValueError, match=r"'1999\.12' is not one of"):
        x.__array_namespace__(api_version="1999.12")


def test_dtype_queries():
    assert nk.finfo(nk.ones(1, dtype=nk.complex64)).eps == 2**-23
    assert nk.iinfo(nk.uint64).max == 2**64 - 1
    assert nk.result_type(nk.int8, nk.ones(1, dtype=nk.uint8), 3) == nk.int16
    assert nk.result_type(nk.float32, 1j) == nk.complex64
    assert nk.can_cast(nk.int8, nk.int16)
    assert not nk.can_cast(nk.complex64, nk.float64)
    assert nk.isdtype(nk.uint8, ("bool", "integral"))
    assert not nk.isdtype(nk.bool, "numeric")
    with pytest.raises(nk.DTypeError, match="finfo does not describe int8"):
        nk.finfo(nk.int8)


def test_inspection_tells_what_a_device_holds(opencl, monkeypatch):
    info = nk.__array_namespace_info__()
    assert info.default_dtypes()["real floating"] == nk.asarray(1.0).dtype
    monkeypatch.setattr(opencl, "has_float64", False)
    assert list(info.dtypes(device=opencl, kind="real floating")) == ["float32"]
    assert list(info.dtypes(device="cpu", kind="real floating")) == ["float32", "float64"]


def test_dlpack_shares_host_memory_both_ways():
    array = np.arange(6.0).reshape(2, 3)
    shared, copied = nk.from_dlpack(array.T), nk.from_dlpack(array, copy=True)
    np.from_dlpack(shared[1])[0] = 9
    assert array[0, 1] == shared[1, 0].item() == 9
    assert copied[0, 1].item() == 1


def test_a_pending_value_never_sees_a_write_through_dlpack():
    x = nk.tensor([1.0, 2.0], device="cpu")
    before = Snapshot(x)
    exported = np.from_dlpack(x)
    after = Snapshot(x)
    exported[:] = 100
    assert before.tensor.tolist() == after.tensor.tolist() == [1, 2]


def test_exporting_an_input_does_not_disturb_backward():
    x, weight = nk.tensor([1.0, 2.0], device="cpu"), nk.ones(2, device="cpu").requires_grad_()
    total = (x * weight).sum()
    np.from_dlpack(x)
    total.backward()
    assert weight.grad.tolist() == [1, 2]


def test_dlpack_copies_from_a_device_only_when_asked(opencl):
    x = nk.arange(4, device=opencl)[::-1]
    assert np.from_dlpack(x, device="cpu").tolist() == [3, 2, 1, 0]
    for options in ({}, {"device": "cpu", "copy": False}):
        with pytest.raises(BufferError, match="host memory only"):
            np.from_dlpack(x, **options)


def test_dlpack_refuses_to_drop_a_gradient():
    with pytest.raises(BufferError, match="detach"):
        np.from_dlpack(nk.ones(2, device="cpu").requires_grad_())


@pytest.mark.parametrize("name", ["sinh", "cosh", "tanh", "asin", "acos", "asinh", "acosh", "atanh", "expm1"])
def test_complex_functions_agree_far_out_and_at_infinity(opencl, name):
    parts = [0.0, -0.0, 0.5, -3.0, np.inf, -np.inf, np.nan, *([2e9, -1e30] if name[0] == "a" else [])]
    z = np.array([complex(*pair) for pair in itertools.product(parts, parts)], np.complex64)
    found, expected = (getattr(nk, name)(nk.tensor(z, device=each)).numpy() for each in (opencl, "cpu"))
    for ours, reference in ((found.real, expected.real), (found.imag, expected.imag)):
        # Next to a NaN, the standard leaves the sign of the other part open.
        ours, reference = (np.where(np.isnan(expected), abs(each), each) for each in (ours, reference))
        np.testing.assert_allclose(ours, reference, rtol=1e-5, atol=1e-6)


def test_einops_and_scikit_learn_work_on_tensors(device, monkeypatch):
    monkeypatch.setenv("NEUREKA_DEVICE", device.key)
    example = Path(__file__).parents[2] / "examples" / "array_api_client.py"
    output = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True).stdout
    assert f"returned a Tensor on {device}" in output
    assert float(output.split()[-1]) > 0.85


@pytest.mark.parametrize("function", [nk.max, nk.min, nk.sum])
def test_a_reduction_shows_the_standards_parameters(function):
    assert {"x", "axis", "keepdims"} <= inspect.signature(function).parameters.keys()
