"""Generated from the registry, so that no operation can go untested."""

import inspect

import numpy as np
import pytest
from operation_references import DISTRIBUTIONS, REFERENCES

import neureka_py as nk
from neureka_py import verification
from neureka_py.base import trees

every_operation = pytest.mark.parametrize(
    "operation", list(nk.registry), ids=lambda operation: operation.name
)


@every_operation
def test_is_documented_and_its_example_uses_it(operation):
    assert operation.__doc__
    function = nk.Function(operation.example)
    explanation = nk.explain(
        function, nk.tensor(0), **{name: verification.samples()[name] for name in function.names}
    )
    assert f"{operation.name}(" in explanation


def converted(call, convert):
    leaves, structure = trees.flatten(call)
    return trees.unflatten(structure, [convert(x) if isinstance(x, np.ndarray) else x for x in leaves])


def assert_matches(name, reference, call, device="cpu"):
    """The results agree in shape, dtype and value, and so do the arguments afterwards."""
    ours, theirs = converted(call, lambda x: nk.tensor(x, device=device)), converted(call, np.copy)
    found = trees.flatten((nk.registry[name](*ours[0], **ours[1]), ours))[0]
    expected = trees.flatten((reference(*theirs[0], **theirs[1]), theirs))[0]
    for value, wanted in zip(found, expected, strict=True):
        if isinstance(wanted, np.ndarray | np.generic) or isinstance(value, nk.Tensor):
            value, wanted = value.numpy(), np.asarray(wanted)
            is_exact = wanted.dtype.kind not in "fc" or name == "nextafter"
            tolerance = 0 if is_exact else 200 * np.finfo(wanted.dtype).eps
            np.testing.assert_allclose(value, wanted, tolerance, tolerance, strict=True)


def every_call(table):
    calls = [
        pytest.param(name, reference, call, id=f"{name}-{number}")
        for name, (reference, *calls) in table.items()
        for number, call in enumerate(calls)
    ]
    return pytest.mark.parametrize(("name", "reference", "call"), calls)


@every_operation
def test_has_an_outside_reference_that_varies_every_setting(operation):
    _, *calls = (REFERENCES | DISTRIBUTIONS).get(operation.name, [None])
    assert calls, "add a row to operation_references.py"
    signature = inspect.signature(operation)
    unvaried = {name for name, each in signature.parameters.items() if each.default is not each.empty}
    for args, kwargs in calls:
        given = signature.bind(*args, **kwargs).arguments
        unvaried -= {name for name in given if repr(given[name]) != repr(signature.parameters[name].default)}
    assert unvaried <= {"device"}


@every_call(REFERENCES)
def test_matches_its_outside_reference(name, reference, call):
    assert_matches(name, reference, call)


@pytest.mark.slow
@every_call(REFERENCES)
def test_matches_its_outside_reference_on_opencl(name, reference, call, opencl):
    assert_matches(name, reference, call, opencl)


@every_call(DISTRIBUTIONS)
def test_draws_from_its_distribution(name, reference, call):
    nk.manual_seed(0)
    args, kwargs = converted(call, nk.tensor)
    drawn = nk.registry[name](*args, **kwargs).numpy().ravel()
    assert drawn.size == 10_000 and drawn.dtype == kwargs.get("dtype", drawn.dtype)
    values, counts = np.unique(drawn.astype(np.float64), return_counts=True)
    # Just below each value too, which shows values that never come.
    found = np.array([counts.cumsum(), counts.cumsum() - counts]) / drawn.size
    expected = reference(*call[0], **call[1]).cdf([values, values - 1e-9])
    # By the Dvoretzky-Kiefer-Wolfowitz inequality, fewer than 1 in 100,000 right samples are further off.
    assert abs(found - expected).max() < 0.025


def test_dropout2d_drops_whole_channels():
    nk.manual_seed(0)
    channels = nk.registry["dropout2d"](nk.ones(5, 6, 2, 3)).numpy().reshape(30, 6)
    assert set(map(tuple, channels)) == {(0,) * 6, (2,) * 6}


def test_only_the_outside_reference_catches_a_wrong_composite(monkeypatch):
    operation, (reference, *calls) = nk.registry["group_norm"], REFERENCES["group_norm"]
    right = operation.definition
    with nk.registry.scope():
        monkeypatch.setattr(operation, "definition", lambda *args, **kwargs: right(*args, **kwargs) * 1.001)
        verification.check_values(operation, "cpu", nk.float32)
        with pytest.raises(AssertionError, match="Not equal to tolerance"):
            assert_matches("group_norm", reference, calls[0])


@every_operation
def test_matches_the_cpu_in_float64(operation, device):
    verification.check_values(operation, device, nk.float32)


@every_operation
def test_gradients_match_finite_differences(operation):
    verification.check_gradients(operation)
