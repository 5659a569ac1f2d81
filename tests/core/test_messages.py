"""A mistake raises an error that names what the user wrote."""

import numpy as np
import pytest

import neureka_py as nk
from neureka_py.backend import Elementwise


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("n ** -2", "negative power -2 .* write -2.0"),
        ("nk.evaluate('n ** -2', n=n)", "negative power -2"),
        ("nk.nn.Embedding(3, 2, device=n.device)(n - 2)", "index -1 is out of range"),
        ("nk.nn.functional.cross_entropy(n[:, None] * n * 1.0, n - 2)", " -1 is out of range"),
        ("nk.evaluate('fmod(n, 2)', n=n)", "'fmod'; numpy has a function of this name"),
        ("nk.erfc", "math has a function of this name"),
        ("nk.evaluate('tnah(n)', n=n)", "did you mean 'tanh'"),
        ("nk.evaluate('n * 2', n=n, otu=n)", "no input named 'otu'; did you mean 'out'"),
        ("nk.evaluate('n * 2', n=n, out=n, dtype=nk.int8)", "no input named 'dtype'"),
        ("nk.explain('n * 2', n=n, m=n)", "no input named 'm'"),
        ("nk.evaluate('n / 2', n=n, out=n)", "cannot be written to int64"),
        ("nk.Tensor(3)", r"nk.tensor\(3\) for that value, or nk.zeros\(3\) for that shape"),
        ("nk.Tensor(2, 3)", "for that shape"),
    ],
)
def test_the_message_names_the_mistake(code, message, device):
    n = nk.tensor([1, 2], device=device)
    with pytest.raises((nk.NeurekaError, AttributeError), match=message):
        eval(code, {"nk": nk, "n": n})
    assert n.tolist() == [1, 2]


def test_a_form_that_lacks_a_dtype_declines_it(opencl):
    forms = {"opencl": Elementwise({"f": "2 * {0}"})}
    with nk.registry.scope():
        twice = nk.registry.add(
            nk.Operation("twice", arity=1, algorithms=[nk.Algorithm("mine", implementations=forms)])
        )
        with pytest.raises(nk.DispatchError, match="mine declines: it has no form for int64"):
            twice(nk.arange(2, device=opencl))


def test_a_function_takes_out_and_device(device):
    a, out = nk.tensor([1.0, 2.0], device=device), nk.zeros(2, device=device)
    assert nk.evaluate("a * 2", a=a, out=out) is out and out.tolist() == [2, 4]
    assert nk.evaluate("i0[::-1] + 1", a, out=a).tolist() == [3, 2]
    moved = nk.evaluate("a + b + 1", a=np.ones(2, np.float32), b=nk.ones(2, device="cpu"), device=device)
    assert (moved.device, moved.tolist()) == (device, [3, 3])
    assert nk.evaluate("out + device", out=1, device=2) == 3
