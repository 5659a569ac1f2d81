"""A float64 program never passes through float32, and integers never widen a float tensor."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from spare_inputs import read_by

import neureka_py as nk

R = np.array([1.496e11, 0.7, -3.0])
K = np.array([3, 0, 1])


@pytest.fixture(params=["eager", "string", "compiled"])
def run(request):
    def eager(text, **inputs):
        return eval(text, {**vars(nk), **inputs})

    def replayed(text, **inputs):
        function = nk.compile(eval(f"lambda {', '.join(inputs)}: {text}", dict(vars(nk))))
        function(**inputs)
        return function(**inputs)

    def string(text, **inputs):
        return nk.evaluate(text, **read_by(text, **inputs))

    return {"eager": eager, "string": string, "compiled": replayed}[request.param]


@pytest.fixture
def default_float64():
    nk.set_default_dtype(nk.float64)
    yield
    nk.set_default_dtype(nk.float32)


@pytest.mark.parametrize(
    "text",
    [
        "where(r > 0, 0.1, 0) * r",
        "(r > 0) * 6.674e-11 * 1.989e30 * 5.972e24 / r",
        "r * [0.1]",
        "r * sqrt(2.0)",
        "r + sin(k) / 3",
        "r * mean(r > 0)",
        "r * sum(exp(-0.1 * (r > 0)))",
        "r * (k / 7)[::-1]",
        "r * stack([r[1], 0.2, 0.3])",
        "r[:1] * concat([k * 0.1, r])",
        "(k * 0.1) @ r",
        "clip(r, 0.1 * (k > 0), 0.9)",
    ],
)
def test_a_float64_program_keeps_every_digit(text, run, device):
    found = run(text, r=nk.tensor(R, device=device), k=nk.tensor(K, nk.uint8, device))
    assert (found.dtype, found.is_weak) == (nk.float64, False)
    assert_allclose(found.numpy(), eval(text, {**vars(np), "r": R, "k": K}), rtol=1e-15)


FLOAT32_PROGRAMS = [
    "x + (1.0 - k) * -1e4",
    "x * k",
    "x / sum(k)",
    "x - mean(k)",
    "x + sin(k * 0.1)[::-1]",
    "x * (k / 4) ** 2",
    "x * sqrt(2.0)",
    "x * where(k > 0.5, 0.1, 0)",
    "x @ (k / 2)",
    "concat([x, k])",
    "where(k > 0, x, k)",
]


@pytest.mark.parametrize("text", FLOAT32_PROGRAMS)
def test_integers_leave_float32_as_it_is(text, run, device):
    x = np.array([0.5, -2, 3], np.float32)
    found = run(text, x=nk.tensor(x, device=device), k=nk.tensor(K, device=device))
    assert (found.dtype, found.is_weak) == (nk.float32, False)
    assert_allclose(found.numpy(), eval(text, {**vars(np), "x": x, "k": K}), rtol=1e-6)


@pytest.mark.parametrize("text", FLOAT32_PROGRAMS)
def test_fused_float32_code_has_no_doubles(text, opencl):
    x, k = nk.ones(3, device=opencl, requires_grad=True), nk.tensor(K, device=opencl)
    explanation = nk.explain(text, **read_by(text, x=x, k=k))
    assert "Backward kernels" in explanation and "double" not in explanation


@pytest.mark.parametrize(
    "text", ["x * (t * 1e-9 - 1.7e9)", "x * (t * 1e-9 + -1.7e9)", "x * (t - mean(t))", "x * (t / 1e9 % 60)"]
)
def test_fusion_keeps_the_digits_that_a_difference_of_large_integers_needs(text, run, device):
    if device.refusal(nk.float64):
        pytest.skip("weak floats are float32 on this device")
    t = 1_700_000_000 * 10**9 + np.array([0, 1, 5]) * 10**9
    found = run(text, x=nk.ones(3, device=device), t=nk.tensor(t, device=device))
    assert found.dtype == nk.float32
    assert_allclose(found.numpy(), eval(text, {**vars(np), "x": 1, "t": t}), rtol=1e-6, atol=1e-6)


def test_a_count_beyond_float16_is_no_infinity(run, device):
    x, k = nk.tensor([500], nk.float16, device), nk.tensor([100_000], device=device)
    assert_array_equal(run("x / k", x=x, k=k).numpy(), np.float16([0.005]), strict=True)
    assert run("x < k", x=x * 200, k=k).tolist() == [False]


def test_every_operation_takes_weak_operands_as_it_takes_the_strong_ones_beside_them():
    from neureka_py.inspection.samples import samples

    checked = 0
    for operation in nk.registry:
        function = nk.Function(operation.example or "0")
        arrays = {name: samples()[name] for name in function.names}
        floats = [name for name, each in arrays.items() if each.dtype.kind == "f"]
        if len(floats) < 2 or any(mark in operation.example for mark in ",;" if operation.is_elementwise):
            continue
        results = []
        for weak in ([], floats[:1]):
            inputs = {x: nk.tensor(each, nk.float32 if x in floats else None) for x, each in arrays.items()}
            inputs.update({x: nk.add(arrays[x].tolist(), 0) for x in weak})
            nk.manual_seed(0)
            result = function(**inputs)
            results.append(result if isinstance(result, tuple) else [result])
        for strong, mixed in zip(*results, strict=True):
            assert mixed.dtype == strong.dtype or mixed.is_weak, operation.name
            assert_allclose(mixed.numpy(), strong.numpy(), rtol=1e-4, atol=1e-5, err_msg=operation.name)
        checked += 1
    assert checked > 30


def test_what_stays_weak(device):
    weak = nk.tensor(K, device=device) / 4
    kept = [weak[1:], weak.T, weak.clone(), weak.sum(), weak.softmax(), weak.to("cpu"), weak.zeros_like()]
    kept += [weak[weak > 0], nk.sort(weak), copy.deepcopy(weak), pickle.loads(pickle.dumps(weak))]
    kept += [weak.new_zeros(1), nk.arange(2).type_as(weak)]
    assert all(each.is_weak for each in kept)
    assert not any(
        each.is_weak for each in (weak.float(), weak.to(weak.dtype), nk.full(2, 0.1, device=device))
    )
    assert "weak=True" in repr(weak)


def test_writes_to_a_weak_tensor_arrive_and_spare_the_rest(device):
    weak, x = nk.tensor(K, device=device) / 10, nk.ones(1, device=device)
    before = weak.tolist()
    weak[nk.tensor([1], device=device)] = x
    assert weak.tolist() == [before[0], 1, before[2]]
    weak.uniform_(5 * x, 6 * x)
    assert weak.is_weak and weak.min().item() >= 5


def test_pixels_go_through_a_float32_network(device):
    images = nk.randint(256, (2, 1, 4, 4), dtype=nk.uint8, device=device) / 255.0
    layers = [nk.nn.Conv2d(1, 2, 3), nk.nn.BatchNorm2d(1), nk.nn.LayerNorm(4), nk.nn.Linear(4, 2)]
    assert {layer.to(device)(images).dtype for layer in layers} == {nk.float32}
    assert nk.nn.LSTM(4, 2, device=device)(images[:, 0])[0].dtype == nk.float32


def test_a_number_is_differentiated_with_all_its_digits(device):
    assert nk.grad(lambda t: t * t)(1e8 + 1).item() == 2e8 + 2
    assert nk.jvp(nk.square, 1e8 + 1, 1.0)[1].item() == 2e8 + 2
    w = nk.ones(2, device=device)
    slope = nk.grad(lambda t, w: (t * w).sum(), (0, 1))(0.5, w)[0]
    assert (w - slope).dtype == nk.float32 and slope.item() == 2


def test_lists_beside_float64_values_keep_their_digits(device):
    r = nk.tensor(R, device=device)
    assert nk.tensor([[0.1, 0.2], [0.3, r[1]]]).tolist() == [[0.1, 0.2], [0.3, 0.7]]
    assert nk.tensor([0, np.float64(0.1)], device=device).tolist() == [0, 0.1]
    assert nk.tensor(K, device=device).map(lambda item: item / 10).tolist() == [0.3, 0, 0.1]
    assert (nk.linspace(r[1], r[0], 2) == r[:2][::-1]).all() and nk.arange(r[1], 1).tolist() == [0.7]
    assert r.clone().copy_from([0.1, 0.2, 0.3]).tolist() == [0.1, 0.2, 0.3]


def test_the_default_dtype_reaches_all_that_makes_floats(default_float64):
    made = [nk.tensor(0.1), nk.zeros(2), nk.full(2, 0.1), nk.randn(2), nk.rand(2), nk.eye(2), nk.Tensor([1])]
    made += [nk.arange(0, 1, 0.1), nk.linspace(0, 1, 3), nk.nn.Linear(1, 1).weight, nk.ones(1, dtype=float)]
    assert {each.dtype for each in made} == {nk.get_default_dtype()} == {nk.float64}
    assert nk.tensor(1j).dtype == nk.complex128 and repr(nk.tensor(0.1)) == "tensor(0.1)"
    assert (nk.ones(1, dtype=nk.float32) * 0.1 * nk.arange(1)).dtype == nk.float32
    with pytest.raises(nk.DTypeError, match="real float"):
        nk.set_default_dtype(nk.int32)


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [("float16", 1, 2), ("float16", -6e4, 6e4), ("float32", 2**23, 2**23 + 2), ("float64", 1, 1 + 2**-51)],
)
def test_uniform_never_gives_its_upper_bound(dtype, low, high, device):
    values = nk.tensor(np.zeros(50_000, dtype), device=device).uniform_(low, high).numpy().astype(float)
    assert low <= values.min() < values.max() < high
