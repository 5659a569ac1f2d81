import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk

P = np.array([[0.5, 0.25, 0.25], [0.1, 0.9, 0.0]], np.float32)
BOTH = pytest.mark.parametrize("name", ["cross_entropy_of_probabilities", "softmax_cross_entropy_backward"])


@pytest.fixture
def p(device):
    return nk.tensor(P, device=device)


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ([1, 0], -np.log([0.25, 0.1])),
        ([[1], [0]], -np.log([0.25, 0.1])),
        ([0, 2], -np.log([0.5, 2.0**-126])),
        ([[1, 3, 0], [0, 2, 0]], [-(np.log(0.5) + 3 * np.log(0.25)) / 4, -np.log(0.9)]),
    ],
)
def test_one_finite_loss_per_sample(p, target, expected):
    assert_allclose(p.cross_entropy_of_probabilities(target).numpy(), expected, 1e-6)


@pytest.mark.parametrize("target", [[2, 0], [[1, 3, 0], [2, 2, 1]]])
def test_backward_is_the_gradient_by_the_logits(p, target):
    probabilities = p.requires_grad_().softmax()
    probabilities.cross_entropy_of_probabilities(target).sum().backward()
    assert_allclose(probabilities.softmax_cross_entropy_backward(target).numpy(), p.grad.numpy(), atol=1e-6)


@BOTH
def test_an_empty_batch(p, name):
    assert nk.registry[name](p[:0], nk.zeros(0, dtype=nk.int64, device=p.device)).tolist() == []


@BOTH
@pytest.mark.parametrize("index", [3, -1, 2**40])
def test_a_class_out_of_range_is_refused(p, name, index):
    with pytest.raises(IndexError, match=f"{name}: class index {index} is out of range for 3 classes"):
        nk.registry[name](p, [0, index])


@BOTH
@pytest.mark.parametrize("target", [[0, 1, 2], [0.0, 1.0]])
def test_a_target_that_is_neither_kind_is_refused(p, name, target):
    with pytest.raises(nk.ShapeError, match="integer class indices of shape"):
        nk.registry[name](p, target)
