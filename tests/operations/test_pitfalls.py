"""Faults that users of other tensor libraries have reported, eager and fused."""

import math
import multiprocessing
import sys
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from spare_inputs import read_by

import neureka_py as nk

INF, NAN = math.inf, math.nan


@pytest.fixture(params=["eager", "fused"])
def run(request):
    def eager(text, x, y=None):
        return eval(text, {**vars(nk), "inf": INF, "x": x, "y": y})

    return (
        eager
        if request.param == "eager"
        else lambda text, x, y=0: nk.evaluate(text, **read_by(text, x=x, y=y))
    )


@pytest.mark.parametrize(
    ("text", "x", "value", "gradient"),
    [
        ("sum(softmax(x))", [-1000, 0, 1000], 1, [0, 0, 0]),
        ("softplus(x)", [100, -200, 0], [100, 0, math.log(2)], [1, 0, 0.5]),
        ("sigmoid(x)", [-200, 200], [0, 1], [0, 0]),
        ("relu(x)", [NAN, -1, 2], [NAN, 0, 2], [1, 0, 1]),
        ("x**2 + 10 * x**1 + x**0", [0], [1], [10]),
        ("2 * elu(x)", [1000], [2000], [2]),
        ("sum(x[[0, 0, 2]])", [1, 2, 3], 5, [2, 0, 1]),
        ("where(x > 0, x, -inf)", [1, -1], [1, -INF], [1, 0]),
        ("sqrt(relu(x))", [-1, 4], [0, 2], [0, 0.25]),
        ("max(x)", [1, NAN, 3], NAN, [0, 1, 0]),
        ("sum(x)", [1, INF, 3], INF, [1, 1, 1]),
        ("logsumexp(x)", [1000, 1000], 1000 + math.log(2), [0.5, 0.5]),
        ("log_softmax(x)[0]", [0, 200], -200, [1, -1]),
        ("fast_tanh(x) + gasu(x) + gatu(x)", [1e30, -1e30], [3, -3], [0, 0]),
        ("tanh(x)", [INF, -30], [1, -1], [0, 0]),
        ("norm(x)", [0, 0], 0, [0, 0]),
    ],
)
def test_values_and_gradients_at_the_edges(text, x, value, gradient, run, device):
    x = nk.tensor(x, nk.float32, device, requires_grad=True)
    y = run(text, x)
    y.backward()
    assert_allclose(y.numpy(), value, rtol=1e-6, atol=1e-30)
    assert_allclose(x.grad.numpy(), gradient, rtol=1e-6, atol=1e-30)


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "uint8", "uint64", "float32", "float64"])
def test_binary_operations_on_extreme_values_are_numpys(dtype, device):
    if np.dtype(dtype).kind == "f":
        values, names = [0, -0.0, 1, -1, 2.5, -7, 3, INF, -INF, NAN], ["divide", "copysign"]
    else:
        limits = np.iinfo(dtype)
        values = [each for each in (0, 1, -1, 3, -3, 7, -7, 64, limits.min, limits.max) if each >= limits.min]
        names = ["bitwise_left_shift", "bitwise_right_shift"]
    names += [
        "add",
        "subtract",
        "multiply",
        "floor_divide",
        "remainder",
        "maximum",
        "minimum",
        "less",
        "not_equal",
    ]
    y = np.array(values, dtype)
    found = nk.evaluate(
        ", ".join(f"{name}(x, y)" for name in names),
        x=nk.tensor(y[:, None], device=device),
        y=nk.tensor(y, device=device),
    )
    for name, each in zip(names, found, strict=True):
        with np.errstate(all="ignore"):
            assert_array_equal(each.numpy(), getattr(np, name)(y[:, None], y), err_msg=name, strict=True)


def test_signed_and_unsigned_64_bit_integers_compare_exactly(device):
    signed, unsigned = np.array([-1, 2**62 + 1, 5]), np.array([2**64 - 1, 2**62, 5], np.uint64)
    a, b = nk.tensor(signed, device=device), nk.tensor(unsigned, device=device)
    assert [(a < b).tolist(), (b < a).tolist(), (a == b).tolist()] == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_integer_powers(device):
    base = nk.tensor([2, -1, 1, 3], device=device)
    assert (base ** nk.tensor([-1, -3, -2, 5], device=device)).tolist() == [0, -1, 1, 243]
    assert (base**3).tolist() == [8, -1, 1, 27]
    with pytest.raises(nk.NumberRangeError):
        base**-1
    with pytest.raises(OverflowError):
        base.astype(nk.int8) + 1000


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((20_000_000, 2), 0), ((3, 5_000_001), 1), ((60_000, 5), 0), ((2000, 3, 1000), (0, 2))],
)
def test_sums_stay_accurate_in_any_layout(shape, axis, device):
    for x in (nk.full(shape, 0.1, device=device), nk.tensor(0.1, device=device).broadcast_to(shape)):
        assert_allclose(x.mean(axis).numpy(), 0.1, rtol=1e-6)


def test_float16(run, device):
    x = nk.tensor([1, 2], nk.float16, device)
    assert run("x + x", x).tolist() == [2, 4]
    assert run("mean(x)", nk.full(100_000, 8, dtype=nk.float16, device=device)).item() == 8
    assert run("astype(astype(x, float16), float32)", nk.tensor([2049.0], device=device)).item() == 2048


def test_empty_tensors(run, device):
    x = nk.zeros((0, 3), device=device)
    assert run("sum(x + 1, axis=0)", x).tolist() == [0, 0, 0]
    assert run("prod(x)", x).item() == 1
    assert run("x.T @ x", x).tolist() == [[0] * 3] * 3
    with pytest.raises(ValueError, match="no elements"):
        run("max(x)", x)
    with pytest.raises(ValueError, match="negative"):
        nk.zeros((-1, -1))


def test_an_impossible_size_is_refused(device):
    with pytest.raises(nk.DeviceMemoryError):
        nk.zeros(10**8, 10**8, device=device)


def test_a_broadcast_view_refuses_writes(device):
    source = nk.ones(1, device=device)
    view = nk.broadcast_to(source, (3,))
    for write in (lambda: view.__iadd__(1), lambda: view[:1].assign(0), lambda: nk.exp(view, out=view)):
        with pytest.raises(ValueError, match="broadcast"):
            write()
    assert source.item() == 1


def test_results_and_copies_do_not_see_later_writes(device):
    array = np.zeros(100_000, np.float32)
    x = nk.tensor(array, device=device)
    results = [x + 10, nk.evaluate("i0 * 1", x), *nk.evaluate("i0 + 1, i0 + 1", x)]
    array += 1
    x[0], results[3][0] = 9, 9
    assert [x[1].item(), *(each[0].item() for each in results)] == [0, 10, 0, 1, 9]


@pytest.mark.parametrize("size", [9, 300_001])
def test_overlapping_writes_read_the_old_values(size, device):
    expected, x = np.arange(size), nk.arange(size, device=device)
    for each in (expected, x):
        each[1:] += each[:-1]
        each[...] = each[::-1]
    assert_array_equal(x.numpy(), expected)


@pytest.mark.slow
def test_more_elements_than_32_bits_can_index(device):
    if getattr(device, "max_buffer_bytes", 1 << 32) < 2**31 + 8:
        pytest.skip("the device cannot hold so large a tensor")
    x = nk.zeros(2**31 + 8, dtype=nk.int8, device=device)
    x[-1] = 1
    x += 1
    assert (x[-1].item(), x[-2].item(), x.max().item()) == (2, 1, 2)
    del x
    nk.empty_cache()


def test_more_inputs_than_a_kernel_has_arguments(device):
    inputs = [nk.ones(4, device=device) for _ in range(1000)]
    assert nk.evaluate("sumJs(I[j])", *inputs).tolist() == [1000] * 4


def test_threads_share_functions_and_devices(device):
    f = nk.Function("I[0] * I[1]")

    def work(k):
        sizes = [64] * 200 + [300_000] * 3
        return all((f(nk.full(n, k, device=device), k) + 1).sum().item() == (k * k + 1) * n for n in sizes)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))


def in_child(key):
    assert nk.ones(1_000_000).exp().log().sum().item() == pytest.approx(1e6)
    with pytest.raises(nk.DeviceError, match="spawn"):
        nk.ones(3, device=key)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_computes_on_the_cpu_and_is_refused_opencl(opencl):
    nk.ones(1_000_000).exp(), nk.ones(3, device=opencl)
    child = multiprocessing.get_context("fork").Process(target=in_child, args=(opencl.key,), daemon=True)
    with warnings.catch_warnings(action="ignore"):
        child.start()
    child.join(60)
    assert child.exitcode == 0


def test_caches_keep_no_tensors(device):
    x = nk.ones(5, device=device)
    y = nk.evaluate("tanh(i0) @ i0", x)
    references = [weakref.ref(each) for each in (x, y, x._array, y._array) if not isinstance(each, tuple)]
    del x, y
    assert not any(reference() is not None for reference in references)


def test_a_masked_score_costs_nothing_where_its_class_has_no_probability(device):
    functional, target = nk.nn.functional, nk.tensor([[1.0, 0.0]], device=device)
    for loss, scores, expected in (
        (functional.cross_entropy, [2.0, -np.inf], 0),
        (functional.kl_div, [-1.0, -np.inf], 0.5),
        (functional.binary_cross_entropy_with_logits, [np.inf, -np.inf], 0),
    ):
        x = nk.tensor([scores], device=device, requires_grad=True)
        value = loss(x, target)
        value.backward()
        assert value.item() == expected and x.grad.isfinite().all()


def test_gelu_by_tanh_has_a_slope_far_from_zero(device):
    x = nk.tensor([-1e20, 1e20], device=device)
    assert nk.grad(lambda x: nk.gelu(x, "tanh").sum())(x).tolist() == [0, 1]
