import numpy as np
import pytest

import neureka_py as nk


@pytest.mark.parametrize("dtype", ["int8", "float32", "complex64"])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((0,), 0), ((1,), 0), ((4, 0), 0), ((3, 50, 2), 1), ((2, 70_001, 2), 1), ((40, 3000), 0)],
)
def test_running_sums_match_numpy(device, shape, axis, dtype):
    # Small whole numbers, so that every order of summing is exact.
    values = np.random.default_rng(0).integers(-9, 10, shape).astype(dtype)
    values = values * (1 + 2j) if dtype == "complex64" else values
    found = nk.flip(nk.tensor(values, device=device), 0).cumulative_sum(axis, include_initial=True)
    expected = np.cumulative_sum(values[::-1], axis=axis, include_initial=True)
    np.testing.assert_array_equal(found, expected, strict=True)


def test_float32_sums_keep_growing_past_2_to_the_24(device):
    values = np.random.default_rng(0).random(300_000, np.float32)
    values[0] = 2**24
    found = nk.tensor(values, device=device).cumsum().numpy()
    np.testing.assert_allclose(found, np.cumsum(values, dtype=np.float64), rtol=1e-7)
    assert (np.diff(found) >= 0).all()


def test_infinity_and_nan_spread_forwards_only(device):
    values = np.ones(70_000, np.float32)
    values[[5, 69_000]] = np.inf, -np.inf
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(nk.tensor(values, device=device).cumsum(), np.cumsum(values))


def test_integers_wrap_in_the_dtype_asked_for(device):
    values = np.arange(1, 400, 2, dtype=np.int16)
    found = nk.tensor(values, device=device).cumprod(dtype=nk.int16)
    np.testing.assert_array_equal(found, np.cumprod(values, dtype=np.int16), strict=True)


def test_a_zero_keeps_a_long_product_from_overflowing(device):
    x = nk.full(70_000, 10.0, device=device)
    x[0] = 0
    assert not x.cumprod().any()


def test_the_product_gradient_is_right_at_zeros():
    x = nk.tensor([[2, 0, 3, 0, 5, 0, 7], [0, 0, 1, 2, 3, 4, 5]], nk.float64, requires_grad=True)
    assert nk.gradcheck(lambda x: x.cumprod(1), [x], order=2)


@pytest.mark.parametrize(
    "options", [{}, {"n": 0}, {"n": 9}, {"axis": 0, "prepend": 1}, {"n": 2, "append": 4}]
)
def test_diff(device, options):
    values = np.random.default_rng(0).integers(0, 9, (3, 5))
    np.testing.assert_array_equal(
        nk.diff(nk.tensor(values, device=device), **options), np.diff(values, **options)
    )


def test_a_matrix_needs_an_axis():
    with pytest.raises(nk.AxisError, match=r"cumulative_sum: shape \(2, 3\) needs an axis"):
        nk.ones(2, 3).cumsum()
