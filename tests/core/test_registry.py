import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk
from neureka_py.backend import Elementwise
from neureka_py.core.engine.program import PROGRAMS
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.scope import CACHE_SIZE


@pytest.fixture(autouse=True)
def scope():
    with nk.registry.scope():
        yield


def marking(name="marking", **options):
    """An algorithm that shows where it ran, by giving 7 everywhere."""
    options = {"suitability": lambda call: 1.0, **options}
    implementation = lambda call: nk.full(call.output.shape, 7.0, device=call.device)  # noqa: E731
    return nk.Algorithm(name, implementations={"any": implementation}, **options)


@pytest.mark.parametrize(
    ("name", "count"), [("matmul", 2), ("multiply", 2), ("tanh", 1), ("softmax", 1), ("transpose", 1)]
)
def test_a_users_algorithm_wins_at_every_front_door(name, count, device):
    x = nk.ones(2, 2, device=device)
    others = [x] * (count - 1)
    function, compiled = (
        nk.Function(f"{name}({', '.join(['i0'] * count)}) + 1"),
        nk.compile(lambda x: getattr(nk, name)(x, *others) + 1),
    )
    doors = [
        lambda: getattr(x, name)(*others) + 1,
        lambda: function(x),
        lambda: compiled(x),
        lambda: getattr(x.chain(), name)(*others).add_i(1).run(),
    ]
    usual = [door().tolist() for door in doors]
    with nk.registry.scope():
        nk.registry[name].add_algorithm(marking())
        assert [door().tolist() for door in doors] == [[[8, 8], [8, 8]]] * 4
    assert [door().tolist() for door in doors] == usual != [[[8, 8], [8, 8]]] * 4


def test_an_algorithm_without_an_agent_uses_the_operations_own():
    def numpy_product(call):
        return nk.tensor(call.inputs[0].numpy() @ call.inputs[1].numpy())

    suitability = lambda call: 1.0 if call.inputs[0].shape[-1] == 3 else 0.0  # noqa: E731
    nk.registry["matmul"].add_algorithm(
        nk.Algorithm("mine", suitability=suitability, implementations={"cpu": numpy_product})
    )
    a, b = nk.randn(2, 3), nk.randn(3, 4)
    assert "cpu: mine" in nk.explain("i0 @ i1", a, b)
    assert "mine declines" in nk.explain("i0 @ i1", b.T[:, :2], a)
    assert nk.gradcheck(nk.Function("tanh(i0 @ i1)"), (a, b), order=2)


def test_the_choice_is_cached_by_signature():
    asked = []
    nk.registry["exp"].add_algorithm(
        marking(suitability=lambda call: asked.append(call.inputs[0].shape) or 0.9)
    )
    for shape in (2, 2, 3, 2):
        nk.ones(shape).exp()
    assert asked == [(2,), (3,)]


def test_define(device):
    nk.define("mish", "I[0] * tanh(softplus(I[0]))")
    x = nk.tensor([-1.0, 2.0], nk.float64, device)
    expected = x.numpy() * np.tanh(np.logaddexp(0, x.numpy()))
    for found in (nk.evaluate("mish(i0)", x), nk.mish(x), x.mish()):
        assert_allclose(found.numpy(), expected)
    assert nk.gradcheck(nk.mish, x)


def test_a_definition_ends_with_its_scope_and_can_be_replaced():
    with nk.registry.scope():
        nk.define("affine", "x * w + 1")
        f = nk.Function("affine(i0, w=2)")
        assert f(3) == 7
        nk.define("affine", "x * w - 1")
        assert f(3) == 5
    assert "affine" not in nk.registry and not hasattr(nk.ones(1), "affine") and not hasattr(nk, "affine")
    with pytest.raises(nk.UnknownNameError):
        f(3)


@pytest.mark.parametrize("name", ["tanh", "sig", "i0", "sumJs", "two words", "f(x);", "", "_hidden"])
def test_names_that_are_taken_or_malformed(name):
    with pytest.raises(nk.RegistryError):
        nk.define(name, "I[0]")


def test_a_definition_that_comes_to_refer_to_itself():
    nk.define("f", "i0")
    nk.define("f", "f(i0) + 1")
    with pytest.raises(nk.ArgumentError, match="refer to itself"):
        nk.f(nk.ones(1))


def cube(**options):
    forms = {
        "cpu": Elementwise(lambda x, out: np.power(x, 3, out=out)),
        "opencl": Elementwise({"f": "{0} * {0} * {0}"}),
    }
    return nk.registry.add(
        nk.Operation("cube", arity=1, algorithms=[nk.Algorithm("fused", implementations=forms, **options)])
    )


def slope(call, factor, index):
    return 3 * call.inputs[0] ** 2 * factor


def test_a_new_primitive_fuses_and_differentiates(device):
    cube(ad_agent=nk.ADAgent(slope))
    f, x = nk.Function("cube(i0 + 1) * 2"), nk.tensor([1.0, 2.0], device=device)
    assert f(x).tolist() == [16, 54]
    assert "Forward kernels: 1" in nk.explain(f, x)
    assert nk.gradcheck(f, x, order=2)


def test_ad_modes_are_honoured():
    operation, x = cube(ad_agent=nk.ADAgent(forward=slope), ad_modes=nk.ADMode.FORWARD), nk.tensor(2.0)
    assert nk.jvp(operation, x, 1.0)[1].item() == 12
    with pytest.raises(nk.AutogradError, match="does not support reverse"):
        nk.grad(operation)(x)


def test_a_missing_agent_is_an_error_and_not_a_zero():
    with pytest.raises(nk.AutogradError, match="cube has no reverse-mode rule"):
        nk.grad(cube())(nk.tensor(2.0))


def test_a_failed_dispatch_lists_every_candidate():
    algorithms = [
        marking("picky", suitability=lambda call: "it wants a cube"),
        nk.Algorithm("remote", implementations={"tpu": print}),
    ]
    with pytest.raises(
        nk.DispatchError, match=r"picky declines: it wants a cube\n.*remote declines: .* for cpu"
    ):
        nk.registry.add(nk.Operation("fussy", arity=1, algorithms=algorithms))(nk.ones(2))


def test_an_implementation_that_breaks_its_contract():
    nk.registry["exp"].add_algorithm(nk.Algorithm("short", implementations={"cpu": lambda call: nk.ones(1)}))
    with pytest.raises(nk.DispatchError, match=r"returned float32\[1\]"):
        nk.ones(3).exp()


def test_scopes_and_no_grad_belong_to_their_thread():
    nk.define("private", "i0")
    seen = []
    with nk.no_grad():
        thread = threading.Thread(
            target=lambda: seen.extend(["private" in nk.registry, nk.is_grad_enabled()])
        )
        thread.start()
        thread.join()
    assert seen == [False, True]


def test_the_cache_is_bounded():
    for number in range(CACHE_SIZE + 50):
        nk.Function(f"i0 + {number}")
    assert len(PROGRAMS.entries(current_mode().scope)) <= CACHE_SIZE


def test_the_cpu_device_never_imports_pyopencl():
    script = "import sys, neureka_py as nk; nk.evaluate('i0 @ i0', nk.ones(2, 2)); assert 'pyopencl' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
