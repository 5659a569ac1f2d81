"""Memory that another library can write leaves no mark on a version, so backward keeps its own copy."""

import numpy as np
import pytest

import neureka_py as nk


def from_numpy(wrap):
    array = np.array([1, 2], np.float32)
    return wrap(array), array


def to_numpy(export):
    tensor = nk.tensor([1.0, 2.0])
    return tensor, export(tensor)


SHARING = {
    "asarray": lambda: from_numpy(nk.asarray),
    "a view of asarray": lambda: from_numpy(lambda array: nk.asarray(array)[:]),
    "an array as operand": lambda: from_numpy(lambda array: array),
    "from_dlpack": lambda: from_numpy(nk.from_dlpack),
    "to dlpack": lambda: to_numpy(np.from_dlpack),
}
PRODUCTS = {"eager": nk.multiply, "function": nk.Function("i0 * i1"), "compiled": nk.compile(nk.multiply)}


@pytest.mark.parametrize("product", PRODUCTS)
@pytest.mark.parametrize("sharing", SHARING)
def test_a_write_through_numpy_before_backward_does_not_change_the_gradient(sharing, product):
    for _ in range(3):  # Later calls take shortcuts.
        w, (x, array) = nk.ones(2, requires_grad=True), SHARING[sharing]()
        y = PRODUCTS[product](w, x)
        array[:] = 9
        y.sum().backward()
        assert w.grad.tolist() == [1, 2]
