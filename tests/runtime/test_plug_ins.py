"""Backends are plug-ins: found through their entry points, and written against public names alone."""

import ast
import multiprocessing
import re
import shutil
import tomllib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from site import addsitedir

import numpy as np
import pytest

import neureka_py as nk
from neureka_py import backend

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "tests" / "list_backend"
BUILT_IN = [ROOT / "backends" / "neureka_numpy", ROOT / "backends" / "neureka_opencl"]


@pytest.fixture(scope="module")
def where_installed(tmp_path_factory):
    """Calls a function in a new interpreter, which finds the package as an installer would leave it."""
    site = tmp_path_factory.mktemp("site")
    project = tomllib.loads((PACKAGE / "pyproject.toml").read_text("utf-8"))["project"]
    shutil.copy(PACKAGE / "list_backend.py", site)
    metadata = site / "list_backend-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n")
    ((group, entries),) = project["entry-points"].items()
    (metadata / "entry_points.txt").write_text(f"[{group}]\nlists = {entries['lists']}\n")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), addsitedir, (str(site),)) as process:
        yield lambda function, *arguments: process.submit(function, *arguments).result()


def samples(device, *shapes):
    rng = np.random.default_rng(0)
    return [nk.tensor(rng.standard_normal(shape), nk.float32, device, requires_grad=True) for shape in shapes]


def expression(device):
    x, w = samples(device, (4, 3), (3, 5))
    y = nk.evaluate("softmax(tanh(x[::-1] @ w) * 2, axis=1) - mean(square(w.T), axis=1)", x=x, w=w)
    y[1:].square().sum().backward()
    return [y, x.grad, w.grad]


def views_and_writes(device):
    a, b = (each.detach() for each in samples(device, (2, 3), (3,)))
    a[:, ::2] += a.T[1:].T
    return [a, nk.concat([a, b[None]]), a.chain().add_i(b).sum(0).run(), a.double()]


def training(device):
    x, *weights = samples(device, (8, 3), (3, 4), (4, 1))
    model = nk.nn.Expression("tanh(x @ w) @ v", w=weights[0], v=weights[1])
    optimizer = nk.optim.SGD(model.parameters(), lr=0.05, momentum=0.5)

    @nk.compile
    def step(x):
        optimizer.zero_grad()
        loss = nk.nn.functional.mse_loss(model(x), x[:, :1])
        loss.backward()
        optimizer.step()
        return loss

    losses = [step(x.detach()) for _ in range(10)]
    assert losses[-1].item() < losses[0].item() / 2
    return [*losses, *model.parameters()]


def values_of(program, device):
    results = program(device)
    assert {each.device.key for each in results} == {device}
    return [each.numpy() for each in results]


@pytest.mark.parametrize("program", [expression, views_and_writes, training])
def test_a_third_party_backend_agrees_with_the_cpu(where_installed, program):
    found, expected = where_installed(values_of, program, "lists"), values_of(program, "cpu")
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6, strict=True)


def sine(device):
    return [nk.ones(2, device=device).sin()]


def test_a_primitive_that_a_backend_lacks_is_named(where_installed):
    with pytest.raises(nk.DispatchError, match=r"(?s)sin.*no implementation for lists devices"):
        where_installed(values_of, sine, "lists")


def nodes_in(folder):
    return [node for file in folder.rglob("*.py") for node in ast.walk(ast.parse(file.read_text("utf-8")))]


def outside_names_in(node):
    """The full names that a syntax node imports, or reads from `nk`."""
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{each.name}" for each in node.names]
    if isinstance(node, ast.Import):
        return [each.name for each in node.names]
    if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "nk":
        return [f"neureka_py.{node.attr}"]
    return []


@pytest.mark.parametrize("package", [PACKAGE, *BUILT_IN], ids=lambda path: path.name)
def test_a_backend_uses_public_names_only(package):
    nodes = nodes_in(package)
    exported = [name for name, value in vars(nk).items() if not isinstance(value, type(nk))]
    public = {"neureka_py", *(f"neureka_py.{name}" for name in exported if not name.startswith("_"))}
    public |= {f"neureka_py.backend.{name}" for name in backend.__all__}
    used = {name for node in nodes for name in outside_names_in(node) if name.startswith("neureka_py")}
    assert "neureka_py.backend.Device" in used
    assert used - public == set()
    private = {
        name for name in (*dir(nk.Tensor), *nk.Tensor.__annotations__) if re.fullmatch("_[a-z_]*[a-z]", name)
    }
    reached = {
        node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self"
    }
    assert "_array" in private and not reached & private
