import numpy as np
import pytest

import neureka_py as nk


@pytest.fixture
def floats(device):
    return nk.Tensor.of(nk.float32).on(device)


@pytest.mark.parametrize(
    ("finish", "expected"),
    [
        (lambda b: b.with_shape(2, 3).and_fill(1, 2, 3), [[1, 2, 3], [1, 2, 3]]),
        (lambda b: b.with_shape((2, 2)).and_fill([1, 2, 3]), [[1, 2], [3, 1]]),
        (lambda b: b.with_shape(2, 2).and_fill(np.arange(4).reshape(2, 2).T), [[0, 2], [1, 3]]),
        (lambda b: b.with_shape(3).and_fill(5), [5, 5, 5]),
        (lambda b: b.with_shape(2, 2).and_where(lambda i, index: 10 * i + index[0]), [[0, 10], [21, 31]]),
        (lambda b: b.with_shape(5).and_fill_from(1).to(5).step(2), [1, 3, 5, 1, 3]),
        (lambda b: b.with_shape(3).and_fill_from(0).to(-(10**15)).step(-1), [0, -1, -2]),
        (lambda b: b.with_shape(5).and_fill_from(0).to(0.3).step(0.1), [0, 0.1, 0.2, 0.3, 0]),
        (lambda b: b.with_shape(1).all(4), [4]),
        (lambda b: b.with_shape(0, 2).all(4), np.empty((0, 2))),
        (lambda b: b.with_shape(0).and_fill(), []),
        (lambda b: b.vector(1, 2), [1, 2]),
        (lambda b: b.vector(range(3)), [0, 1, 2]),
        (lambda b: b.scalar(3), 3),
    ],
)
def test_it_builds_a_writable_tensor(floats, finish, expected):
    built = finish(floats)
    np.testing.assert_array_equal(built.numpy(), np.array(expected, np.float32), strict=True)
    assert built.device is floats.device
    assert built.add_(1).is_contiguous()


def test_like_takes_dtype_device_and_shape(device):
    built = nk.Tensor.like(nk.zeros(2, 1, dtype=nk.int8, device=device)).all(3)
    assert (built.dtype, built.device, built.tolist()) == (nk.int8, device, [[3], [3]])


def test_a_seed_gives_the_same_noise_everywhere_and_leaves_the_generator_alone(floats):
    state, builder = nk.get_rng_state().item(), floats.with_shape(4000)
    noise = builder.and_seed("hello").numpy()
    np.testing.assert_allclose(noise, builder.on("cpu").and_seed("hello").numpy(), atol=1e-5)
    assert abs(noise.mean()) < 0.06
    assert abs(noise.std() - 1) < 0.06
    assert not np.allclose(noise, builder.and_seed(1).numpy())
    assert nk.get_rng_state().item() == state


@pytest.mark.parametrize(
    ("finish", "error", "message"),
    [
        (lambda b: b.all(1), nk.ArgumentError, "no shape yet"),
        (lambda b: b.with_shape(2, -1), nk.ShapeError, "negative"),
        (lambda b: b.on("gpuu"), nk.DeviceError, "did you mean 'gpu'"),
        (lambda b: b.with_shape(2).and_fill(1, 2, 3), nk.ShapeError, "1 to 2 values, not 3"),
        (lambda b: b.with_shape(2).and_fill(), nk.ShapeError, "not 0"),
        (lambda b: b.with_shape(2, 2).and_fill([1, 2], [3, 4]), nk.ShapeError, "nested"),
        (lambda b: b.with_shape(2).and_fill("one"), nk.ArgumentError, "one"),
        (lambda b: b.with_shape(2).all(300), nk.NumberRangeError, "300"),
        (lambda b: b.with_shape(9).and_fill_from(125).to(130).step(1), nk.NumberRangeError, "130"),
        (lambda b: b.with_shape(2).and_fill_from(1).to(3).step(0), nk.ArgumentError, "do not lead"),
        (lambda b: b.with_shape(2).and_fill_from(3).to(1).step(1), nk.ArgumentError, "do not lead"),
        (lambda b: b.with_shape(2).and_fill_from(1).step(1), nk.ArgumentError, r"\.to\(last\)"),
        (lambda b: b.with_shape(2).and_seed(1), nk.DTypeError, "floats"),
        (lambda b: b.with_shape(2).and_seed(1.5), nk.ArgumentError, "seed"),
        (lambda b: nk.Tensor.of("float33"), nk.DTypeError, "not a dtype"),
        (lambda b: nk.Tensor.like([1]), nk.ArgumentError, "list"),
    ],
)
def test_mistakes_are_named(finish, error, message):
    with pytest.raises(error, match=message):
        finish(nk.Tensor.of(nk.int8))


def test_a_range_reaches_the_largest_unsigned_integers():
    built = nk.Tensor.of(nk.uint64).with_shape(3).and_fill_from(2**63 - 1).to(2**64 - 1).step(2**62)
    assert built.tolist() == [2**63 - 1, 2**63 + 2**62 - 1, 2**64 - 1]
