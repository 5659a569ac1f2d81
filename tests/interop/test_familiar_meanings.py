"""The spellings that numpy, PyTorch and Neureka read differently, on each device and through each front door."""

import operator
import pickle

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


def test_size_is_a_number_and_a_method(x):
    assert (x.size, x.size(), x.size(0), x.size(dim=-1)) == (6, (2, 3), 2, 3)
    assert x.view(x.size(0), -1).shape == (2, 3)
    with pytest.raises(nk.AxisError):
        x.size(2)


@pytest.mark.parametrize(
    "use",
    [
        lambda x, n: x / n,
        lambda x, n: n - x.astype(nk.int8),
        lambda x, n: x.clone().mul_(n),
        lambda x, n: x.reshape(n),
        lambda x, n: x.chain().add_i(n).run(),
        lambda x, n: nk.arange(9)[n],
        lambda x, n: nk.arange(9)[:n],
        lambda x, n: nk.tensor([n, 0.5]),
        lambda x, n: nk.full(n, n),
        lambda x, n: nk.evaluate("n ** 2 * a", n=n, a=x),
        lambda x, n: nk.compile(lambda x, n: x * n)(x, n),
        lambda x, n: VALUES / n,
        lambda x, n: np.float32(3) / n,
    ],
)
def test_size_counts_as_any_python_integer(x, use):
    found, expected = use(x, x.size), use(x, 6)
    assert (found.dtype, found.tolist()) == (expected.dtype, expected.tolist())
    assert type(pickle.loads(pickle.dumps(x.size))) is int


@pytest.mark.parametrize("wrap", [lambda function: function, nk.compile], ids=["eager", "compiled"])
def test_a_convolutions_result_can_be_viewed(device, wrap):
    weight = nk.arange(18.0, device=device).reshape(2, 1, 3, 3).requires_grad_()
    images, scale = nk.arange(16.0, device=device).reshape(1, 1, 4, 4), nk.arange(8.0, device=device)
    features = nk.conv2d(images, weight)
    assert not features.is_contiguous()
    (expected,) = nk.grad(lambda w: (nk.conv2d(images, w).reshape(1, -1) * scale).sum(), argnums=(0,))(weight)

    flat = wrap(lambda images: nk.conv2d(images, weight).view(1, -1))(images)
    (flat * scale).sum().backward()
    assert flat.tolist() == features.numpy().reshape(1, -1).tolist()
    assert weight.grad.tolist() == expected.tolist()


WRITES = [
    lambda t: t.add_(1),
    lambda t: operator.iadd(t, 1),
    lambda t: operator.setitem(t, 0, 7),
    lambda t: t[1:].zero_(),
    lambda t: t.detach().assign(7),
    lambda t: nk.evaluate("a <- a + 1", a=t),
]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("to_base", [False, True])
@pytest.mark.parametrize("wrap", [lambda function: function, nk.compile], ids=["eager", "compiled"])
def test_a_view_that_is_a_copy_never_drifts_from_its_base(x, write, to_base, wrap):
    def write_beside_a_view(x):
        part = x.T.view(-1)[1:]
        write(x if to_base else part)
        return part

    for warm in (x.clone(), x.clone()) if to_base else (x.flatten().clone()[1:], x.flatten().clone()[1:]):
        write(warm)  # The shortcuts only take calls that they have seen.
    with pytest.raises(nk.WriteError, match=r"\.contiguous\(\)"):
        wrap(write_beside_a_view)(x)
    assert x.tolist() == VALUES.tolist()


def test_a_compiled_write_is_refused_until_the_copied_view_is_gone(x):
    step = nk.compile(lambda: x.add_(1).sum())
    step(), step()
    flat = x.T.view(-1)
    with pytest.raises(nk.WriteError, match="in use"):
        step()
    del flat
    step()
    assert x.tolist() == (VALUES + 3).tolist()


def test_borrowed_memory_is_viewed_only_where_strides_allow():
    with pytest.raises(nk.ArgumentError, match="no view"):
        nk.asarray(VALUES.copy(), device="cpu").T.view(-1)


def test_a_write_to_a_complex_part_is_not_lost(device):
    z = nk.tensor([1 + 2j], device=device)
    assert (z.real.tolist(), z.imag.tolist()) == ([1], [2])
    with pytest.raises(nk.WriteError, match="copy"):
        z.imag[0] = 0


def test_scatter_add_covers_only_its_index(x):
    index = nk.tensor([[2, 2]], device=x.device)
    assert x.scatter_add(1, index, x + 1).tolist() == [[0, 4, 8], [5, 1, 3]]


@pytest.mark.parametrize("use", [operator.getitem, lambda x, key: operator.setitem(x, key, 1)])
def test_an_index_into_an_empty_tensor_is_checked(x, use):
    use(x[:0], (slice(None), [2]))
    nk.synchronize(x.device)
    with pytest.raises(IndexError, match="index 3"):
        use(x[:0], (slice(None), [3]))
        nk.synchronize(x.device)
