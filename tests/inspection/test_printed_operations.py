"""An operation prints the algorithms that compete for it."""

import re

import pytest

import neureka_py as nk


def algorithms_in(operation):
    return re.findall(r"algorithm '(.*)'", str(operation))


def test_reshape_is_a_view_or_a_copy():
    assert algorithms_in(nk.registry["reshape"]) == ["view", "copy"]
    x = nk.ones(2, 3)
    assert ": view" in nk.explain(nk.reshape, x, 6)
    assert "view declines: strides (1, 3) allow no view" in nk.explain(nk.reshape, x.T, 6)


def test_a_composite_shows_the_rivals_for_its_kernels(opencl):
    rivals = [each.name for each in nk.registry["matrix_product"].algorithms]
    assert {"blas", "fused reduction"} < set(rivals)
    for name in ("matmul", "linear"):
        assert algorithms_in(nk.registry[name]) == ["definition", *rivals]


@pytest.mark.parametrize("operation", nk.registry, ids=lambda each: each.name)
def test_every_algorithm_shows_its_checker_modes_agent_and_devices(operation):
    text, count = str(operation), len(algorithms_in(operation))
    assert count >= len(operation.algorithms) >= 1 and "<lambda>" not in "".join(
        re.findall("checker.*", text)
    )
    assert [text.count(f"    {field}:") for field in ("checker", "AD modes", "AD agent", "devices")] == [
        count
    ] * 4


def test_a_users_operation_and_algorithm_show():
    def for_squares(call):
        """It takes square matrices."""
        return 1.0

    with nk.registry.scope():
        gram = nk.define("gram", "I[0] @ I[0].T")
        gram.add_algorithm(
            nk.Algorithm(
                "mine", suitability=for_squares, implementations={"cpu": print}, ad_modes=nk.ADMode.NONE
            )
        )
        text = str(gram)
    assert "for_squares: It takes square matrices.\n    AD modes: none" in text and "cpu (function)" in text
    assert "algorithm 'blas'" in text


@pytest.mark.parametrize("name", ["strided_slice", "subscript", "reshape"])
def test_a_slice_asks_a_users_algorithm_at_every_position(name):
    asked = []
    x = nk.arange(6.0).reshape(3, 2)
    assert [x[k].tolist() for k in range(2)] == [[0, 1], [2, 3]]
    with nk.registry.scope():
        declining = nk.Algorithm(
            "mine", suitability=lambda call: asked.append(call) or 0, implementations={"any": print}
        )
        nk.registry[name].add_algorithm(declining)
        assert x[2].tolist() == [4, 5] and asked
