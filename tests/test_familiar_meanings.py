"""The spellings that numpy, PyTorch and Neureka read differently, on each device and through each front door."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk

VALUES = np.float32([[0, 4, 2], [5, 1, 3]])


@pytest.fixture
def x(device):
    return nk.tensor(VALUES, device=device)


def through(door, name, x, **keywords):
    written = ", ".join(f"{key}={value}" for key, value in keywords.items())
    return {
        "method": lambda: getattr(x, name)(**keywords),
        "function": lambda: getattr(nk, name)(x, **keywords),
        "expression": lambda: nk.evaluate(f"{name}(a, {written})", a=x),
        "chain": lambda: getattr(x.chain(), name)(**keywords).run(),
        "compiled": lambda: nk.compile(lambda x: getattr(x, name)(**keywords))(x),
    }[door]()


@pytest.mark.parametrize("door", ["method", "function", "expression", "chain", "compiled"])
def test_dim_chooses_pytorchs_meaning(x, door):
    for name, keywords, expected in [
        ("max", {"keepdim": True}, [[[4], [5]], [[1], [0]]]),
        ("min", {"keepdim": False}, [[0, 1], [0, 1]]),
        ("sort", {"descending": True}, [[[4, 2, 0], [5, 3, 1]], [[1, 2, 0], [0, 2, 1]]]),
    ]:
        assert [each.tolist() for each in through(door, name, x, dim=1, **keywords)] == expected
    assert through(door, "amax", x, dim=1, keepdim=False).tolist() == [4, 5]
    assert through(door, "var", x, dim=1, keepdim=False).tolist() == [4, 4]
    assert_allclose(through(door, "std", x, dim=1, keepdim=False).numpy(), [2, 2], 1e-6)
    assert_allclose(through(door, "var", x, dim=1, correction=0).numpy(), 8 / 3, 1e-6)
    assert_allclose(through(door, "var", x, axis=1).numpy(), 8 / 3, 1e-6)
    assert through(door, "max", x, axis=1).flatten().tolist() == [4, 5]


def test_the_values_of_a_pair_pass_gradients(x):
    x.requires_grad_()
    (x.max(dim=1).values.sum() + 10 * x.sort(dim=0).values[0].sum()).backward()
    assert x.grad.tolist() == [[10, 1, 10], [1, 10, 0]]


def test_a_second_tensor_is_an_operand(x):
    one = nk.tensor(1, device=x.device)
    for found in (nk.max(x, one), x.max(one), x.chain().max(one).run()):
        assert found.tolist() == [[1, 4, 2], [5, 1, 3]]
    assert x.min(x[0]).tolist() == [[0, 4, 2], [0, 1, 2]]


def test_where_as_a_method_keeps_its_own_values(x):
    assert (
        x.where(x > 1, 0.0).tolist() == x.chain().where(x > 1, 0.0).run().tolist() == [[0, 4, 2], [5, 0, 3]]
    )


def test_python_has_numpys_meaning_and_expressions_neurekas(x):
    a, v, column = x[0], x[1, :2], x[:, :1]
    assert nk.identity(2, device=x.device).tolist() == [[1, 0], [0, 1]]
    assert nk.evaluate("identity(a)", a=a).tolist() == [0, 4, 2]
    assert nk.dot(column, v[None]).tolist() == [[0, 0], [25, 5]]
    assert nk.evaluate("dot(a, b)", a=column, b=v[None]).item() == 5
    assert nk.convolve(a, v).tolist() == a.convolve([5, 1]).tolist() == [0, 20, 14, 2]
    assert nk.evaluate("convolve(a, v)", a=a, v=v).tolist() == nk.conv(a, v).tolist() == [4, 22]
    assert (
        nk.evaluate("inverse(a)", a=a[1:]).tolist() == nk.registry["inverse"](a[1:]).tolist() == [0.25, 0.5]
    )
    assert [each.shape[1] for each in (*nk.split(x, 3, axis=1), *nk.split(x, 2, dim=1))] == [1, 1, 1, 2, 1]


def test_convolve_and_dot_pass_gradients(device):
    a, v = (nk.tensor(each, device=device, requires_grad=True) for each in ([1.0, 2.0, 3.0], [4.0, 5.0]))
    nk.dot(nk.convolve(a, v, "same"), [1.0, 0.0, 10.0]).backward()
    assert (a.grad.tolist(), v.grad.tolist()) == ([4, 50, 40], [31, 20])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: nk.max(x, 1), r"axis= .* dim= .*maximum\(x, 1\)"),
        (lambda x: nk.min(x, 0.5), r"minimum\(x, 0.5\)"),
        (lambda x: nk.evaluate("max(a, 1)", a=x), "axis="),
        (lambda x: x.max(dim=(0, 1)), "amax"),
        (lambda x: x.sum(dim=()), "axis=None"),
        (lambda x: x.sort(), r"nk.sort\(x\).*x.sort\(dim=-1\)"),
        (lambda x: x.sort(0, dim=1), "twice"),
        (lambda x: nk.split(x, 2), "axis=0.*dim=0"),
        (lambda x: nk.split(x, 2, axis=1), "equal parts"),
        (lambda x: x.inverse(), "inverse matrix.*reciprocal"),
        (lambda x: x.chain().inverse(), "inverse matrix.*reciprocal"),
        (lambda x: nk.identity(x), "clone"),
        (lambda x: nk.convolve(x, x), r"nk\.conv\("),
        (lambda x: (x > 1).where(x, 0), r"nk.where\(condition, x, y\)"),
        (lambda x: x.equal(2), "x == y"),
    ],
)
def test_a_refusal_says_what_to_write(call, message):
    with pytest.raises(nk.NeurekaError, match=message):
        call(nk.tensor(VALUES))
