"""nk.explain, nk.draw and nk.profile."""

import json
import os
import shutil

import numpy as np
import pytest

import neureka_py as nk


def laid_out(picture):
    """The texts that Graphviz draws: by box for nodes in a kernel, and all of them."""
    if not shutil.which("dot"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Graphviz is not installed")
    graph = json.loads(picture.pipe("json"))

    def text(item):
        return [each["text"] for each in item.get("_ldraw_", ()) if each["op"] == "T"]

    items = graph["objects"]
    boxes = [
        (text(item)[0], [text(items[node])[0] for node in item["nodes"]])
        for item in items
        if "nodes" in item and text(item)[0][0].isdigit()
    ]
    return boxes, [line for item in (graph, *items) for line in text(item)]


def training_step():
    model = nk.nn.Sequential(nk.nn.Linear(3, 4), nk.nn.BatchNorm1d(4), nk.nn.Dropout())
    optimizer = nk.optim.Adam(model.parameters(), lr=0.1)

    @nk.compile
    def step(x):
        optimizer.zero_grad()
        loss = model(x).square().mean()
        loss.backward()
        optimizer.step()
        return loss

    return model, step


def test_a_function_alone_is_drawn_with_a_box_around_each_kernel():
    boxes, texts = laid_out(nk.draw(nk.Function("tanh(1 - x @ w) * I[0]")))
    assert boxes == [("1. blas", ["matrix_product"]), ("2. fused", ["subtract(1, _)", "tanh", "multiply"])]
    assert {"x", "w", "I[0]", "result 0"} <= set(texts)


def test_a_function_alone_gets_samples_that_fit():
    assert "Inputs: float32[8, 8, 8, 8]" in nk.explain("conv2d(x, w)")
    assert "in place" in nk.explain("I[0] <- I[0] - Ig[0]")
    with pytest.raises(nk.ArgumentError, match="pass its inputs"):
        nk.draw("reshape(x, 7)")


def test_a_numpy_scalar_is_explained_as_the_number_that_it_runs_as():
    assert "Inputs: float32[2], Python float" in nk.explain(nk.multiply, nk.ones(2), np.float64(2))


def test_backward_is_drawn_beside_forward(device):
    boxes, texts = laid_out(nk.draw(nk.sin, nk.ones(3, device=device, requires_grad=True)))
    assert boxes == [("1. fused", ["sin"]), ("1. fused", ["cos", "multiply"])]
    assert {"Forward", "Backward"} <= set(texts)


@pytest.mark.parametrize("name", ['a"]; b [label="', "<b>&amp;</b>", "\\N\\", '\\"', "größe"])
def test_labels_are_shown_as_they_are(name):
    def function(x):
        return x.exp()

    function.__name__ = name
    with nk.registry.scope():
        nk.exp.add_algorithm(nk.Algorithm(name, suitability=lambda call: 1, implementations={"cpu": id}))
        boxes, texts = laid_out(nk.draw(function, nk.ones(2)))
    assert (texts[0], boxes) == (name, [(f"1. {name}", ["exp"])])


def test_a_notebook_gets_svg():
    picture = nk.draw(nk.ones(2).chain().add_i(2).exp())
    assert laid_out(picture)[0] == [("1. fused", ["add", "exp"])]
    assert "<svg" in picture._repr_mimebundle_()["image/svg+xml"]


def test_explaining_a_training_step_changes_nothing():
    outcomes = []
    for explains in (False, True):
        nk.manual_seed(0)
        (model, step), x = training_step(), nk.randn(8, 3)
        for _ in range(2):
            if explains:
                text = nk.explain(step, x)
                assert "matrix_product" in text and "in place" in text and "Backward" not in text
                assert "store into input" in nk.draw(step, x).source
            step(x)
        outcomes.append(({name: each.tolist() for name, each in model.state_dict().items()}, step.traces))
    assert outcomes[0] == outcomes[1]


def test_a_module_is_explained_with_its_backward():
    text = nk.explain(nk.nn.Linear(3, 2), nk.ones(4, 3))
    assert text.startswith("Linear\n") and "Backward kernels" in text


def test_what_cannot_be_shown_is_refused():
    with pytest.raises(nk.ArgumentError, match="not a Tensor"):
        nk.explain(nk.ones(2))
    with pytest.raises(nk.ArgumentError, match="holds its own inputs"):
        nk.draw(nk.ones(2).chain(), nk.ones(2))
    with pytest.raises(nk.TraceError, match="no graph to draw"):
        nk.draw(nk.unique_values, nk.ones(2))


def test_a_profile_has_time_by_operation_and_by_kernel(device):
    x = nk.ones(8, 8, device=device)
    with nk.profile() as profile:
        x.cos()
        profile.clear()
        for _ in range(3):
            nk.evaluate("exp(sin(x)) @ x", x=x)
        x.sin()
    assert profile.operations.calls == {"sin": 4, "exp": 3, "matrix_product": 3}
    assert profile.kernels.calls["sin, exp -> float32[8, 8]"] == 3
    assert sum(profile.operations.seconds.values()) == pytest.approx(sum(profile.kernels.seconds.values()))
    assert [line.split()[-1] for line in str(profile).splitlines() if "share" in line] == [
        "operation",
        "kernel",
    ]
