import re
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from spare_inputs import read_by

import neureka_py as nk
from neureka_numpy.memory import POOL

LAYER_NORM = (
    "d = a - mean(a, axis=1, keepdims=True); d / sqrt(mean(d*d, axis=1, keepdims=True) + 1e-5) * v + v"
)


@pytest.mark.parametrize(
    ("text", "forward", "backward"),
    [
        ("sin(a) * cos(b) + exp(a * b)", 1, 1),
        ("tanh(a + 2 * v)", 1, 1),
        ("exp(a).T + b", 1, 2),
        ("sum(tanh(a * b)[1:, ::2])", 1, None),
        ("h = tanh(a); h * h, h + 1", 1, 1),
        ("softmax(a * 2)", 1, 1),
        ("e = exp(a); e / sum(e, axis=1, keepdims=True)", 1, 1),
        (LAYER_NORM, 1, None),
        ("sin(a) + tanh(a @ b + v)", 2, None),
    ],
)
def test_how_many_kernels(text, forward, backward, device):
    inputs = {
        "a": nk.ones(8, 8, device=device),
        "b": nk.ones(8, 8, device=device),
        "v": nk.ones(8, device=device),
    }

    def kernels(direction):
        return int(re.search(rf"{direction} kernels: (\d+)", nk.explain(text, **read_by(text, **inputs)))[1])

    assert kernels("Forward") <= forward
    if backward is not None:
        inputs["a"].requires_grad = inputs["b"].requires_grad = True
        assert kernels("Backward") <= backward


@pytest.mark.parametrize(
    "text", ["tanh(a * b) + 1", "mean(a * b)", "sum(a + b[0], axis=0)", "softmax(a)", "a @ b.T"]
)
def test_a_new_size_builds_no_new_kernel(text, opencl):
    def run(*shape):
        a, b = (nk.tensor(np.ones(shape, np.float32), device=opencl, requires_grad=True) for _ in range(2))
        nk.evaluate(text, **read_by(text, a=a, b=b)).backward()

    run(5, 7)
    builds = opencl.builds
    for shape in ((3, 16), (100, 33), (700, 1001)):
        run(*shape)
    assert opencl.builds == builds


def test_a_float32_kernel_has_no_double(opencl):
    assert "double" not in nk.explain("softplus(i0 * 0.5) ** 0.3 + pi", nk.ones(3, device=opencl))


def test_a_fused_expression_needs_only_its_inputs_and_outputs():
    a, b = (nk.ones(1 << 24).requires_grad_() for _ in range(2))
    nk.empty_cache()
    tracemalloc.start()
    y = nk.evaluate("tanh(a * b) + exp(-a * a) / (1 + b * b)", a=a, b=b)
    y.mean().backward()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 3 * a.nbytes <= peak <= 3 * a.nbytes * 1.1


def test_the_pool_reuses_dead_arrays_and_is_bounded(monkeypatch):
    first = nk.ones(1 << 18)
    address, view = np.from_dlpack(first).ctypes.data, np.from_dlpack(first[5:])
    del first
    assert np.from_dlpack(nk.zeros(1 << 18)).ctypes.data != address and view.all()
    del view
    assert np.from_dlpack(nk.zeros(1 << 18)).ctypes.data == address
    monkeypatch.setattr(POOL, "max_bytes", 4 << 20)
    for size in range(100_000, 500_000, 20_000):
        nk.ones(size)
    assert 0 < POOL.held_bytes <= 4 << 20


@pytest.mark.parametrize("shape", [(3, 70_001), (1031, 517), (70_001, 3), (2, 300_007)])
def test_large_kernels_in_every_orientation(shape, device):
    a, b = np.random.default_rng(0).standard_normal((2, *shape), np.float32)
    text = "softmax(a, axis=1), softmax(a, axis=0), var(a, axis=0), max(a + b, axis=0), "
    text += "sum(a * b[:, :1]), a * c.T, argmin(a, axis=1)"
    found = nk.evaluate(
        text, **{k: nk.tensor(x, device=device) for k, x in {"a": a, "b": b, "c": b.T}.items()}
    )
    a, b, powers = a.astype(float), b.astype(float), np.exp(a.astype(float))
    expected = [
        *(powers / powers.sum(k, keepdims=True) for k in (1, 0)),
        a.var(0),
        (a + b).max(0),
        (a * b[:, :1]).sum(),
        a * b,
        a.argmin(1),
    ]
    for each, reference in zip(found, expected, strict=True):
        assert_allclose(each.numpy(), reference, rtol=1e-5, atol=1e-6 * np.abs(reference).max())


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "int32", "complex64"])
@pytest.mark.parametrize(
    "shapes", [((70, 300), (300, 131)), ((2, 1, 7, 5), (3, 5, 65)), ((1, 9), (9, 4)), ((33,), (33,))]
)
def test_matrix_products(shapes, dtype, device):
    a, b = (np.random.default_rng(0).integers(-2, 3, shape).astype(dtype) for shape in shapes)
    for layout in "CF":
        found = nk.tensor(a, device=device).layout(layout) @ nk.tensor(b, device=device).layout(layout)
        assert_allclose(found.numpy(), a @ b, rtol=0, strict=True)


def test_a_write_to_a_part_touches_only_that_part(device):
    def update(x, row):
        x[..., 1, :] = row + x[0]
        x[1:3, 0] = x[:2, 0]

    x, row = nk.arange(12.0, device=device).reshape(4, 3).clone(), nk.ones(3, device=device)
    expected = x.numpy().copy()
    assert "[4, 3] in place" not in nk.explain(nk.Function("I[0][1] <- I[1] + I[0][0]"), x, row)
    for step in (update, *[nk.compile(update)] * 2):
        step(x, row)
        update(expected, 1)
        assert x.tolist() == expected.tolist()


@pytest.mark.parametrize("size", [3, 300_000])
def test_a_swap_within_one_kernel(size, device):
    a, b = nk.zeros(size, device=device), nk.ones(size, device=device)
    old = nk.evaluate("t = copy(a); a <- b; b <- t; t", a=a, b=b)
    assert [each.sum().item() for each in (a, b, old)] == [size, 0, 0]


@pytest.mark.parametrize("picks", [2, 300])
def test_a_scatter_into_a_tensor_makes_no_copy_and_is_all_or_nothing(picks, device):
    x, index = nk.zeros(1000, 3, device=device), nk.arange(picks, device=device)
    assert "kernels: 1" in nk.explain(nk.Function("I[0][I[1]] <- I[2]; I[2]"), x, index, x[:picks] + 1)
    x[index] = 1
    x[index] += x[0]
    x[index + 1] = x[:picks]
    with pytest.raises(nk.IndexingError, match="index 1000"):
        x[index + 1001 - picks] = 7
    assert x[:, 0].tolist() == [2] * (picks + 1) + [0] * (999 - picks)


@pytest.mark.parametrize("dtype", ["float16", "float32", "int8", "int64"])
@pytest.mark.parametrize("shape", [(37, 2), (16, 15), (3, 35, 10), (15, 16), (33, 17)])
def test_short_rows_and_transposed_operands(shape, dtype, device):
    a = np.random.default_rng(0).integers(-3, 4, shape).astype(dtype)
    inputs = {"a": nk.tensor(a, device=device), "t": nk.tensor(a.mT.copy(), device=device).mT}
    text = "d = a - max(a, axis=-1, keepdims=True) + a[..., :1, :]; d, sum(d * t, axis=-1)"
    difference = a - a.max(-1, keepdims=True) + a[..., :1, :]
    found = [*nk.evaluate(text, **inputs), nk.evaluate("a * t", **inputs)]
    for result, expected in zip(found, [difference, (difference * a).sum(-1), a * a], strict=True):
        np.testing.assert_array_equal(result.numpy(), expected, strict=True)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
@pytest.mark.parametrize(
    "text",
    [
        "x * tanh(c)",
        "h = where(c > 0, x, v); h, sum(h, axis=0)",
        "sum(x, axis=0), max(x, axis=1), sum(x, axis=2), sum(x, axis=(0, 1))",
        "pad(x + c[::-1], 1)",
        "concat(x, c * x, axis=1)",
        "c <- c + x; c",
    ],
)
def test_fusing_through_a_reshape_that_joins_axes(text, order, device, monkeypatch):
    monkeypatch.setattr(device, "min_run", 16)
    random = np.random.default_rng(0)
    a, b, c = (random.standard_normal(s, np.float32) for s in ((3, 1, 5, 1, 17), (2, 1, 4, 1), (6, 20, 17)))
    inputs = {"a": a, "b": b, "c": c.transpose(order), "v": c[:1, :1].transpose(order)}
    reshaped = f"permute_dims(reshape(a * b, (6, 20, 17)), {order})"

    def run(text, **more):
        tensors = {name: nk.tensor(x, device=device) for name, x in inputs.items()}
        with nk.registry.scope():
            results = nk.evaluate(text, **read_by(text, **tensors, **more))
        return results if isinstance(results, tuple) else [results]

    for fused, apart in zip(run(f"x = {reshaped}; {text}"), run(text, x=run(reshaped)[0]), strict=True):
        assert_allclose(fused.numpy(), apart.numpy(), atol=1e-5)


def test_the_gradients_of_pooling_and_of_the_activation_before_it_are_one_kernel(opencl):
    x = nk.randn(2, 4, 4, 16, device=opencl, requires_grad=True)
    with nk.profile() as profile:
        nk.evaluate("max_pool2d(relu(permute_dims(x, (0, 3, 1, 2))), 2)", x=x).backward()
    assert any("equal, where" in name and "less_equal" in name for name in profile.kernels.calls)


@pytest.mark.parametrize("length", [3, 16, 100, 4096, 4097, 9000])
def test_rows_longer_and_shorter_than_what_a_pass_keeps(length, device):
    a = np.random.default_rng(0).standard_normal((20, length), np.float32)
    text = "e = exp(a); t = tanh(e / sum(e, axis=1, keepdims=True)); e * t / max(t, axis=1, keepdims=True)"
    assert_allclose(
        nk.evaluate(text, a=nk.tensor(a, device=device)), nk.evaluate(text, a=a.astype(float)), 1e-5
    )
