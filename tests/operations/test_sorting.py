import numpy as np
import pytest

import neureka_py as nk

DTYPES = ["bool", "int8", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64"]


def awkward(shape, dtype, seed=0):
    """Values with many ties, and with the extremes of their dtype."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "c":
        values = np.empty(shape, dtype)
        values.real, values.imag = awkward(shape, "float32", 1), awkward(shape, "float32", 2)
        return values
    if dtype.kind == "f":
        special = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, np.finfo(dtype).max, np.finfo(dtype).min]
        pool = np.concatenate([special * 3, random.standard_normal(60) * 100]).astype(dtype)
    elif dtype.kind == "b":
        pool = np.array([False, True])
    else:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        pool = np.concatenate([np.array([low, high, 0, 1], dtype), random.integers(low, high, 60, dtype)])
    return random.choice(pool, shape)


def stable_order(values, axis=-1, descending=False):
    if not descending:
        return np.argsort(values, axis, stable=True)
    return values.shape[axis] - 1 - np.flip(np.argsort(np.flip(values, axis), axis, stable=True), axis)


def assert_sorts_as_numpy(values, device, axis, descending):
    x, order = nk.tensor(values, device=device), stable_order(values, axis, descending)
    np.testing.assert_array_equal(x.argsort(axis, descending=descending), order, strict=True)
    found, expected = nk.sort(x, axis, descending=descending).numpy(), np.take_along_axis(values, order, axis)
    np.testing.assert_array_equal(found, expected, strict=True)
    if values.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(found[found == 0]), np.signbit(expected[expected == 0]))


@pytest.mark.parametrize("dtype", [*DTYPES, "complex64"])
def test_every_dtype_sorts_stably_with_nan_largest(device, dtype):
    descending = dtype in ("bool", "int32", "uint64", "float32", "complex64")
    assert_sorts_as_numpy(awkward((3, 700), dtype), device, -1, descending)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(
    ("shape", "axis"), [((0,), 0), ((1,), 0), ((3, 0), 0), ((9, 5, 4), 1), ((300, 3), 0), ((2, 70_001), 1)]
)
def test_every_length_and_axis_sorts(device, shape, axis, descending):
    assert_sorts_as_numpy(awkward(shape, "float32"), device, axis, descending)


def test_strings_sort_on_the_cpu():
    assert nk.sort(nk.tensor(["pear", "fig", "kiwi"], device="cpu")).tolist() == ["fig", "kiwi", "pear"]


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize(("length", "k"), [(7, 0), (7, 7), (1003, 5), (1500, 13), (20_000, 2)])
def test_topk_is_the_start_of_a_stable_sort(device, length, k, largest):
    values = awkward((3, length), "float32")
    values[1, :-1], values[1, -1] = np.nan, np.inf
    values[2] = np.random.default_rng(0).standard_normal(length)
    found = nk.tensor(values.T, device=device).topk(k, axis=0, largest=largest)
    order = stable_order(values, descending=largest)[:, :k]
    np.testing.assert_array_equal(found.indices.T, order)
    np.testing.assert_array_equal(found.values.T, np.take_along_axis(values, order, 1))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32"])
def test_argmax_and_argmin_find_the_first_extreme_of_a_long_row(device, dtype):
    values = awkward((4, 9001), dtype)
    values[1], values[2, :-1], values[3, :5000] = np.nan_to_num(values[1]), 0, 1
    x = nk.tensor(values, device=device)
    np.testing.assert_array_equal(x.argmax(1), values.argmax(1), strict=True)
    np.testing.assert_array_equal(x.argmin(1, keepdims=True), values.argmin(1, keepdims=True), strict=True)
    assert x[2:].argmax().item() == values[2:].argmax()


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_searchsorted(device, dtype, side):
    wanted = np.concatenate([awkward(200, dtype, 1), np.sort(awkward(400, dtype))])
    for length in (0, 1, 2, 9, 150):
        ordered = np.sort(awkward(length, dtype))
        found = nk.searchsorted(nk.tensor(ordered, device=device), wanted, side=side)
        np.testing.assert_array_equal(found, np.searchsorted(ordered, wanted, side), strict=True)


def test_searchsorted_promotes_a_number(device):
    assert nk.tensor([1, 2, 3], nk.int8, device).searchsorted(2.5).item() == 2


@pytest.mark.parametrize("dtype", ["float32", "int64", "complex64"])
@pytest.mark.parametrize("shape", [(), (0, 2), (6, 30)])
def test_unique(device, shape, dtype):
    values = awkward(shape, dtype)
    x = nk.tensor(values, device=device)
    _, *expected = np.unique(values, True, True, True, equal_nan=False)
    found = x.unique_all()
    for part, reference in zip(found, [values.ravel()[expected[0]], *expected], strict=True):
        np.testing.assert_array_equal(part, reference, strict=True)
    np.testing.assert_array_equal(x.unique_values(), found.values)
    np.testing.assert_array_equal(x.unique_counts().counts, found.counts)
    np.testing.assert_array_equal(x.unique_inverse().inverse_indices, found.inverse_indices)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: nk.sort(x, 2), nk.AxisError, "sort: axis 2"),
        (lambda x: x.topk(4), nk.ShapeError, "topk: k=4"),
        (lambda x: x.searchsorted(1), nk.ShapeError, "searchsorted: it searches a vector"),
        (lambda x: x[0].searchsorted(1, side="up"), nk.ArgumentError, "'up'"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(nk.ones(2, 3))
