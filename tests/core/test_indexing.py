import random

import numpy as np
import pytest

import neureka_py as nk

SHAPE = (4, 3, 5)


def random_key(seed):
    """An index into SHAPE that mixes every kind of entry. Some are out of range, or do not broadcast."""
    draw, arrays = random.Random(seed), np.random.default_rng(seed)
    key, axis = [], 0
    while axis < len(SHAPE) and draw.random() < 0.9:
        kind, length = (
            draw.choice(["int", "slice", "slice", "array", "array", "mask", "new", "..."]),
            SHAPE[axis],
        )
        reach = length + (draw.random() < 0.1)
        if kind == "int":
            key.append(draw.randrange(-reach, reach))
        elif kind == "slice":
            ends = (draw.choice([None, None, draw.randint(-6, 6)]) for _ in range(2))
            key.append(slice(*ends, draw.choice([None, 2, -1, -2])))
        elif kind == "array":
            key.append(arrays.integers(-reach, reach, draw.choice([(2,), (2,), (3, 1), (1,), ()])))
        elif kind == "mask":
            key.append(np.asarray(arrays.random(SHAPE[axis : axis + draw.randint(0, 2)]) < 0.5))
        elif kind == "new":
            key.append(None)
        elif not any(each is ... for each in key):
            key.append(...)
            axis = draw.randint(axis, len(SHAPE))
        axis += key[-1].ndim if kind == "mask" else kind not in ("new", "...")
    return tuple(key)


def test_reads_writes_and_refusals_match_numpy(device):
    values, refused = np.arange(60, dtype=np.int32).reshape(SHAPE), 0
    for seed in range(1500 if device.kind == "cpu" else 60):
        key, x, expected = random_key(seed), nk.tensor(values, device=device), values.copy()
        ours = tuple(nk.tensor(each, device=device) if isinstance(each, np.ndarray) else each for each in key)
        try:
            part = values[key]
        except IndexError:
            refused += 1
            with pytest.raises(nk.IndexingError):
                x[ours]
            with pytest.raises(nk.IndexingError):
                x[ours] = 1
        else:
            np.testing.assert_array_equal(x[ours], part, strict=True, err_msg=f"seed {seed}: {key}")
            expected[key] = x[ours] = -part if seed % 2 else -1
        np.testing.assert_array_equal(x, expected, err_msg=f"seed {seed}: {key}")
    assert refused


@pytest.mark.parametrize("index", [3, -4, 2**40, np.uint64(2**63 - 1)])
def test_an_index_tensor_out_of_range_is_named(device, index):
    x, indices = nk.ones(3, device=device), nk.tensor(np.array([index]), device=device)
    for call in (lambda: x[indices], lambda: x.index_add(0, indices, 1.0)):
        with pytest.raises(IndexError, match=f"index {index} is out of range for axis 0 of length 3"):
            call()


def test_repeated_and_masked_positions_collect_their_gradients(device):
    x = nk.tensor([1.0, -2.0, 3.0], device=device, requires_grad=True)
    (x[[0, 0, 2]].sum() + 10 * x[x < 0].sum()).backward()
    assert x.grad.tolist() == [2, 10, 1]


@pytest.mark.parametrize("density", [0, 0.3, 1])
@pytest.mark.parametrize("shape", [(0,), (1,), (2, 0, 3), (7, 3, 2001)])
def test_nonzero_and_masks(device, shape, density):
    values = (np.random.default_rng(0).random(shape) < density) * np.float32(2)
    x = nk.tensor(values, device=device).T
    for found, expected in zip(x.nonzero(), values.T.nonzero(), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)
    assert (x.T > 1).count_nonzero().item() == np.count_nonzero(values)
    np.testing.assert_array_equal(x[x > 1], values[values > 1], strict=True)


@pytest.mark.parametrize(
    ("repeats", "axis"), [(0, 0), (1, None), (3, 1), (9, None), ([2], 0), ([0, 3, 1], -1), ([0, 0], 0)]
)
def test_repeat(device, repeats, axis):
    values = np.arange(6).reshape(2, 3)
    found = nk.repeat(nk.tensor(values, device=device), repeats, axis=axis)
    np.testing.assert_array_equal(found, values.repeat(repeats, axis), strict=True)


@pytest.mark.parametrize(
    ("repeats", "message"),
    [
        (-1, "negative"),
        ([1, -1], "negative"),
        ([1, 2, 3], "do not fit"),
        (1.5, "integers"),
        ([2**62, 2**62], "more elements"),
    ],
)
def test_bad_counts_are_refused(repeats, message):
    with pytest.raises(nk.NeurekaError, match=f"repeat: .*{message}"):
        nk.ones(2).repeat(repeats)


@pytest.mark.parametrize(
    ("dtype", "count"), [(nk.float16, 4000), (nk.float32, 300_000), (nk.complex64, 5000)]
)
def test_many_additions_to_one_cell(dtype, count, device):
    term = nk.tensor(0.1, dtype, device)
    total = nk.zeros(2, dtype=dtype, device=device).index_add(
        0, nk.zeros(count, dtype=nk.int32, device=device), term
    )
    assert total.tolist() == pytest.approx([term.item() * count, 0], rel=float(np.finfo(dtype).eps))
