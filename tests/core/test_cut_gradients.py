"""A gradient is dropped only where the program says so."""

import cmath
import copy
import math

import numpy as np
import pytest
import scipy.special

import neureka_py as nk

CUTS = {
    "np.exp(t)": "nk.exp",
    "np.roll(t, 1)": "nk.roll",
    "np.linalg.solve(np.eye(2), t)": "numpy.linalg.solve",
    "np.array([t[0], t[1]])": "nk.stack",
    "np.asarray(t)": "nk.asarray",
    "np.concatenate([t, t])[:2]": "nk.concat",
    "np.add.reduce(t)": "nk.add",
    "np.multiply(t, 2)": "nk.multiply",
    "np.copyto(np.zeros(2), t)": "copyto",
    "np.zeros(2).__iadd__(t)": "nk.add",
    "np.zeros(2).__setitem__(slice(None), t)": "numpy array",
    "scipy.special.erf(t)": "nk.erf",
    "scipy.special.logsumexp(t)": "numpy",
    "copy.deepcopy(t * 2)": "clone",
    "t.map(math.exp)": "expression",
    "nk.linspace(t[0], t[1], 2)": "setting",
    "nk.norm(t, t[1])": "setting",
}
NAMES = {"np": np, "nk": nk, "scipy": scipy, "math": math, "cmath": cmath, "copy": copy}


@pytest.mark.parametrize(("code", "named"), CUTS.items())
def test_work_outside_the_library_is_refused(code, named, device):
    t = nk.tensor([1.0, 2.0], device=device, requires_grad=True)
    with pytest.raises(nk.AutogradError, match=f"{named}.*detach"):
        eval(code, {**NAMES, "t": t})
    eval(code, {**NAMES, "t": t.detach()})


@pytest.mark.parametrize(
    "code", ["math.exp(t)", "cmath.exp(t).real", "float(t)", "nk.tensor(t)", "np.exp(t)"]
)
def test_a_differentiated_function_cannot_leave_the_library(code, device):
    t = nk.tensor(1.0, device=device)
    with pytest.raises(nk.AutogradError, match="detach"):
        nk.grad(lambda t: t * eval(code, {**NAMES, "t": t}))(t)
    assert float(t.requires_grad_()) == 1


def test_deliberate_reads_stay(device):
    def function(t):
        assert t.item() == t.numpy() == t.tolist() == float(t.detach()) == 2 and f"{t:.1f}" == "2.0"
        assert np.allclose(t, 2) and np.array_equal(t, 2) and not np.isnan(t) and np.shape(t) == ()
        with nk.no_grad():
            assert np.square(t) == math.pow(t, 2) == 4
        return t * t

    assert nk.grad(function)(nk.tensor(2.0, device=device)).item() == 4


@pytest.mark.parametrize(
    "code",
    ["np.sum(t * t)", "np.ones(2, 'f') @ (t * t)", "np.float64(1) * t * t", "nk.tensor([[0.0], [t @ t]])"],
)
def test_what_numpy_hands_back_keeps_its_gradient(code, device):
    t = nk.tensor([1.0, 2.0], device=device, requires_grad=True)
    result = eval(code, {**NAMES, "t": t})
    result.sum().backward()
    assert result.dtype == nk.float32 and t.grad.tolist() == [2, 4]
