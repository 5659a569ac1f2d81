"""Generated from the registry, so that no operation can go untested."""

import pytest

import neureka_py as nk
from neureka_py import verification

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


@every_operation
def test_matches_the_float64_reference(operation, device):
    verification.check_values(operation, device, nk.float32)


@every_operation
def test_gradients_match_finite_differences(operation):
    verification.check_gradients(operation)
