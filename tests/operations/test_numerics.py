"""Values at the ends of the range, where a plain formula overflows, cancels or differs between processors."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk

INF, NAN = math.inf, math.nan
ACCURACY = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "measure_accuracy.py"))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_errors_in_ulps(dtype, device):
    if np.finfo(np.longdouble).eps >= np.finfo(dtype).eps:
        pytest.skip("this machine has no wider float to compare with")
    # A GPU's library is held only to what OpenCL asks of it.
    bound = 16 if getattr(device, "is_gpu", False) else 6
    errors = ACCURACY["largest_errors"](list(ACCURACY["REFERENCES"]), dtype, device, 800)
    assert {text: error for text, error in errors.items() if error > bound} == {}


@pytest.mark.parametrize(
    ("text", "x", "value", "gradient"),
    [
        ("norm(x)", [3e20, 4e20], 5e20, [0.6, 0.8]),
        ("norm(x)", [3e-25, 4e-25], 5e-25, [0.6, 0.8]),
        ("norm(x, 40)", [1, 40], 40, [0, 1]),
        ("norm(x, inf)", [], 0, []),
        ("normalize(x, axis=0)[0]", [3e20, 4e20], 0.6, [1.28e-21, -0.96e-21]),
        ("std(x)", [1e30, -1e30], 1e30, [0.5, -0.5]),
        ("std(x)", [0.1] * 7, 0, [0] * 7),
        ("var(x)", [1e7, 1e7 + 1, 1e7 + 3], 14 / 9, [-8 / 9, -2 / 9, 10 / 9]),
        ("prod(x)", [1e-25, 1e-25], 0, [1e-25, 1e-25]),
        ("prod(x)", [INF, 2], INF, [2, INF]),
        ("x ** 0", [1e-45, NAN, INF], 1, 0),
        ("atan2(x[0], x[1])", [0, 0], 0, [0, 0]),
        ("logaddexp(x[0], x[1])", [-INF, -INF], -INF, [0.5, 0.5]),
        ("quick_gelu(x)", [3e38, -3e38], [3e38, 0], [1, 0]),
    ],
)
def test_values_and_gradients(text, x, value, gradient, device):
    x = nk.tensor(x, nk.float32, device, requires_grad=True)
    y = nk.evaluate(text, x=x)
    y.sum().backward()
    assert_allclose(y.detach().numpy(), value, rtol=1e-6)
    assert_allclose(x.grad.numpy(), gradient, rtol=1e-5, atol=1e-36)


@pytest.mark.parametrize("source", ["float16", "float32", "float64"])
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "int64", "uint64"])
def test_floats_out_of_range_become_the_nearest_integer(source, dtype, device):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = nk.tensor([NAN, INF, -INF, 1e30, -1e30, 2.9, -2.9, high + 1.0] * 5, source, device)
    expected = [0, high, low, high, low, 2, max(low, -2), high] * 5
    assert x.astype(dtype).tolist() == nk.tensor(x.numpy(), dtype, device).tolist() == expected
    assert nk.evaluate(f"astype(x * 1, {dtype}) + 0", x=x).tolist() == expected


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "uint32"])
def test_integers_compare_with_numbers_that_do_not_fit(dtype, device):
    x = nk.tensor([0, 127], dtype, device)
    assert ((x > -(2**40)) & (x > -1) & (x != 256) & (x < 2**40)).tolist() == [True, True]


def test_closeness_of_integers_does_not_wrap(device):
    x = nk.tensor([1, 255], nk.uint8, device)
    assert nk.isclose(x, nk.tensor([2, 0], nk.uint8, device), atol=1).tolist() == [True, False]
    assert nk.allclose(x, x) and not nk.allclose(x, x.flip())


def test_gradients_of_float32_stay_in_float32():
    plan = str(nk.explain("derivative(x ** 2 + x ** 5 + 2 ** x, x)", x=nk.ones(3)))
    assert "float32" in plan and "float64" not in plan


def test_numpy_takes_the_mean_of_a_tensor():
    assert np.mean(nk.arange(4), dtype=np.float32).item() == 1.5


@pytest.mark.parametrize(
    "text",
    [
        "argmin(x, True)",
        "running_sum(x, True)",
        "arange(0, 1e300)",
        "eye(10**20)",
        "rand(10**20)",
        "zeros((1,) * 65)",
        "zeros((2, 3), int32)",
        "tensordot(x, x, axes=10**20)",
        "adaptive_avg_pool1d(x, 10**20)",
        "checked_classes(arange(2), None)",
        "mean(x, dtype=int32)",
        "astype(x, ',,')",
        "tensor(['1', 'x']).astype(float32)",
        "tensor(tensor([1j]).numpy(), float32)",
        "tensor(['300']).astype(int8)",
    ],
)
def test_mistakes_raise_our_errors(text):
    with pytest.raises(nk.NeurekaError):
        eval(text, {**vars(nk), "x": nk.ones(2, 3)})


@pytest.mark.parametrize("share", [nk.asarray, nk.from_dlpack])
def test_backward_is_not_misled_by_a_write_through_numpy(share):
    array, w = np.ones(3, np.float32), nk.ones(3).requires_grad_()
    y = (share(array) * w).sum()
    array += 1
    y.backward()
    assert w.grad.tolist() == [1, 1, 1]


@pytest.mark.parametrize("text", ["x[:, 0] @ y[:, 0]", "x.T @ y[:, 0]", "x.T @ y"])
def test_long_inner_products_do_not_drift(text, device):
    x, y = nk.full((3_000_001, 2), 0.1, device=device), nk.ones(3_000_001, 2, device=device)
    assert_allclose(nk.evaluate(text, x=x, y=y).numpy(), 300_000.1, rtol=5e-5)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("a", "b"), [(NAN, 1), (1, 0), (INF, 1), (5e-324, 1), (0, 1)])
def test_remainders_and_powers_do_not_depend_on_their_neighbours(a, b, dtype, device):
    x, y = nk.tensor([a, 7] * 8, dtype, device), nk.tensor([b, 3] * 8, dtype, device)
    assert (x % y)[1::2].tolist() == [1] * 8
    assert (x // y)[1::2].tolist() == [2] * 8
    assert_allclose((x**y)[1::2].numpy(), 343, rtol=1e-6)


def test_complex_log1p_near_zero(device):
    assert_allclose(nk.log1p(nk.tensor([1e-6 + 1e-20j], device=device)).numpy(), 9.999995e-7, rtol=1e-6)


def test_the_maximum_of_inverted_bits(device):
    x = nk.arange(4, 13, dtype=nk.int32, device=device)
    assert nk.evaluate("maximum(~x, y)", x=x, y=x * 3 - 20).tolist() == [-5, -5, -2, 1, 4, 7, 10, 13, 16]


@pytest.mark.parametrize(
    "text",
    ["layer_norm(x, 2)", "rms_norm(x, 2)", "group_norm(x, 1)", "batch_norm(x.T, training=True).T"],
)
def test_a_norm_whose_squares_overflow_gives_nan_and_not_zeros(text, device):
    x = nk.tensor([[1e20, -1e20], [1e18, -1e18]], device=device)
    assert_allclose(nk.evaluate(text, x=x).numpy(), [[NAN, NAN], [1, -1]], rtol=1e-6)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_sines_and_cosines_of_each_other(dtype, device):
    x = np.linspace(0, 1, 40, dtype=dtype)
    slope = nk.Function("cos(cos(I[0]))").derive([nk.tensor(x, device=device)], 0)
    assert_allclose(slope.numpy(), np.sin(np.cos(x)) * np.sin(x), rtol=1e-6)


def test_l1_loss_of_complex_numbers_is_their_mean_distance(device):
    loss = nk.l1_loss(nk.tensor([1 + 1j, 2 - 3j], device=device), 0)
    assert loss.dtype == nk.float32
    assert_allclose(loss.item(), (math.sqrt(2) + math.sqrt(13)) / 2, rtol=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "layer_norm(z, 2)",
        "layer_norm(real(z), 2, z[0])",
        "group_norm(z, 1)",
        "batch_norm(z, training=True)",
        "batch_norm(z, real(z[0]), real(z[1]))",
    ],
)
def test_norm_layers_refuse_complex_numbers(text):
    with pytest.raises(nk.DTypeError, match="real numbers, not complex64"):
        nk.evaluate(text, z=nk.tensor([[1 + 1j, 2], [3, 4 - 1j]]))
