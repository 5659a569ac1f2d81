import gc
import math
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk


def leaf(values, device=None):
    return nk.tensor(values, device=device, requires_grad=True)


def test_gradients_add_up_and_are_each_their_own(device):
    a, b, error = leaf([1.0, 2.0], device), leaf([3.0, 4.0], device), nk.ones(2, device=device)
    (a + b).backward(error)
    a.grad += 5
    assert (a.grad.tolist(), b.grad.tolist(), error.tolist()) == ([6, 6], [1, 1], [1, 1])
    (a * b).sum().backward()
    assert a.grad.tolist() == [9, 10]


def test_any_order_in_any_mix_of_modes(device):
    def forward(f):
        return lambda x: nk.jvp(f, x, 1.0)[1]

    x = nk.tensor(0.7, nk.float64, device)
    for a, b, c in [(nk.grad, nk.grad, nk.grad), (forward, nk.grad, forward), (nk.grad, forward, forward)]:
        for f in (nk.sin, nk.Function("sin(sum(i0[None] @ ones_like(i0[None])))")):
            assert a(b(c(f)))(x).item() == pytest.approx(-math.cos(0.7))


def test_nested_gradients_do_not_confuse_their_variables():
    def outer(x):
        return x * nk.grad(lambda y: x + y)(x)

    assert nk.grad(outer)(1.0).item() == 1
    assert nk.grad(lambda x: nk.grad(lambda y: x * y * y)(3.0))(1.0).item() == 6


def test_value_and_grad_over_trees_touches_no_grad():
    w, unused = leaf([2.0]), nk.ones(2)
    value, (by_dict, by_unused) = nk.value_and_grad(lambda p, _: (p["w"] ** 2).sum(), argnums=(0, 1))(
        {"w": w}, unused
    )
    assert (value.item(), by_dict["w"].tolist(), by_unused.tolist(), w.grad) == (4, [4], [0, 0], None)


def test_create_graph():
    x = leaf(2.0)
    (x**3).backward(create_graph=True)
    slope, x.grad = x.grad, None
    slope.backward()
    assert x.grad.item() == 12


def test_no_grad_and_detach():
    x = leaf([3.0])
    with nk.no_grad():
        assert not (x * x).requires_grad
    (x * x.detach()).backward()
    assert x.grad.item() == 3
    with pytest.raises(nk.AutogradError, match="requires_grad"):
        nk.ones(1).backward()


def test_a_second_backward_needs_retain_graph():
    x = leaf([3.0])
    y = x * x
    y.backward(retain_graph=True)
    y.backward()
    with pytest.raises(nk.AutogradError, match="retain_graph"):
        y.backward()
    assert x.grad.item() == 12


@pytest.mark.parametrize(
    "compute",
    [lambda x, w: (x @ w).sum(), nk.Function("sum(i0 @ i1)"), nk.compile(lambda x, w: (x @ w).sum())],
)
def test_an_overwritten_value_is_an_error(compute, device):
    x, w = nk.ones(2, 2, device=device), leaf([1.0, 2.0], device)
    y = compute(x, w)
    x[0] += 1
    with pytest.raises(nk.AutogradError, match="overwritten"):
        y.backward()


def test_only_values_that_backward_needs_are_guarded():
    x, shift, array = leaf([1.0]), nk.ones(1), np.array([2.0], np.float32)
    y = (x + shift) * array
    shift += 1
    array += 1
    y.backward()
    assert x.grad.item() == 2


def test_gradients_flow_through_writes_and_views(device):
    def f(x, w):
        buffer = nk.zeros(3, 2, dtype=x.dtype, device=device)
        early = buffer.T[0]
        buffer[1:] = x * w
        buffer[0, ::-1] += w
        buffer.T[0] *= buffer[:, 1]
        return early * buffer.sum()

    inputs = nk.randn(2, 2, device=device), nk.randn(2, device=device)
    assert nk.gradcheck(f, inputs, order=2)
    assert nk.gradcheck(nk.compile(f), inputs)


def test_a_leaf_is_written_only_without_recording():
    x = leaf([1.0])
    with pytest.raises(nk.AutogradError, match="no_grad"):
        x += 1
    with nk.no_grad():
        x += 1
    assert (x.item(), x.is_leaf) == (2, True)


def test_the_first_extreme_gets_the_gradient(device):
    x = leaf([[1.0, 3.0], [3.0, 3.0]], device)
    x.max().backward()
    assert x.grad.tolist() == [[0, 1], [0, 0]]


def test_products_with_zeros(device):
    assert nk.gradcheck(
        lambda x: x.prod(1), nk.tensor([[0, 2, 3], [0, 0, 3], [1, 2, 3.0]], device=device), order=2
    )


def test_the_gradient_returns_to_its_device(opencl):
    x = leaf([2.0])
    (x.to(opencl) ** 2).sum().backward()
    assert (x.grad.device, x.grad.item()) == (x.device, 4)


def test_complex_steps_are_refused():
    with pytest.raises(nk.AutogradError, match="real floats"):
        abs(leaf([1.0]) * 1j).backward()


def test_a_deep_graph():
    y = x = leaf([0.0])
    for _ in range(10_000):
        y = y + 1
    y.backward()
    assert (y.item(), x.grad.item()) == (10_000, 1)


def test_memory_goes_as_backward_passes_without_the_collector():
    gc.disable()
    try:
        hidden = (leaf([1.0, 2.0]) * 2).tanh()
        reference, loss = weakref.ref(hidden._array), (hidden * hidden).sum()
        del hidden
        assert reference() is not None
        loss.backward()
        assert reference() is None
    finally:
        gc.enable()


def test_gradcheck_catches_a_wrong_rule():
    with pytest.raises(nk.AutogradError, match="finite differences"):
        nk.gradcheck(lambda x: x * x.detach(), nk.ones(3))


def test_jvp_of_several_results():
    values, tangents = nk.jvp(
        nk.Function("i0 * i1, exp(i0)"), (nk.zeros(2), nk.full(2, 3.0)), (nk.ones(2), nk.ones(2))
    )
    assert_allclose([each.numpy() for each in (*values, *tangents)], [[0, 0], [1, 1], [3, 3], [1, 1]])


def test_backward_notices_a_write_through_memory_that_was_exported_after_forward():
    x, w = nk.tensor([1.0, 2.0]), nk.ones(2, requires_grad=True)
    y = (w * x).sum()
    exported = np.from_dlpack(x)
    y.backward(retain_graph=True)
    assert w.grad.tolist() == [1, 2]
    exported[:] = 9
    with pytest.raises(nk.AutogradError, match="overwritten"):
        y.backward()
