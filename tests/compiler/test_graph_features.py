"""Primitives with several results, steps with effects, and loops."""

import ml_dtypes
import numpy as np
import pytest

import neureka_py as nk
from neureka_py.backend import Prepared, Reduction, spec_of, unwrap
from neureka_py.base import dtypes
from neureka_py.ir.graph import Graph, Node, Role


@pytest.fixture(autouse=True)
def scope():
    with nk.registry.scope():
        yield


def plain(function):
    return [nk.Algorithm("plain", implementations={"any": function})]


def register_polar(runs=None, **agent):
    """The length and the angle of each point, and whether it lies on the right."""

    def compute(call):
        x, y = call.inputs
        if runs is not None:
            runs.append(1)
        return nk.hypot(x, y), nk.atan2(y, x), x > 0

    def reverse(call, errors, index):
        (x, y), (length, _, _) = call.inputs, call.outputs
        assert errors[2] is None
        return errors[0] * (x, y)[index] / length + errors[1] * (-y, x)[index] / length**2

    def rule(x, y):
        return [(x.shape, x.dtype), (x.shape, x.dtype), (x.shape, nk.bool)]

    operation = nk.Operation(
        "polar", rule=rule, algorithms=plain(compute), ad_agent=nk.ADAgent(reverse, **agent)
    )
    return nk.registry.add(operation)


def test_several_results_come_from_one_run(device):
    runs = []
    polar = register_polar(runs)
    x, y = nk.tensor([3.0, -1.0], device=device), nk.tensor([4.0, 0.0], device=device)
    compiled = nk.compile(lambda x, y: [each * 1 for each in polar(x, y)])
    for call in (
        polar,
        compiled,
        compiled,
        nk.Function("polar(i0, i1)"),
        lambda x, y: x.chain().polar(y).run(),
    ):
        runs.clear()
        length, angle, is_right = call(x, y)
        assert (length.tolist(), is_right.tolist(), len(runs)) == ([5, 1], [True, False], 1)
        np.testing.assert_allclose(angle.numpy(), np.arctan2([4, 0], [3, -1]), rtol=1e-6)


@pytest.mark.parametrize("used", [lambda r, a: r, lambda r, a: a, lambda r, a: (r * a).sin()])
@pytest.mark.parametrize("wrap", [lambda function: function, nk.compile], ids=["eager", "compiled"])
def test_gradients_through_some_or_all_results(used, wrap):
    polar = register_polar()
    nk.manual_seed(0)
    points = [nk.randn(3, dtype=nk.float64) + 3 for _ in range(2)]
    assert nk.gradcheck(wrap(lambda x, y: used(*polar(x, y)[:2])), points, order=2)


def test_a_forward_rule_gives_a_tangent_for_each_result():
    polar = register_polar(forward=lambda call, tangent, index: (2 * tangent, None, None))
    _, (of_length, of_angle) = nk.jvp(lambda x: polar(x, nk.ones(1))[:2], nk.ones(1), nk.ones(1))
    assert (of_length.item(), of_angle.item()) == (2, 0)


def test_an_algorithm_may_compute_all_results_of_a_definition(device):
    nk.registry.add(nk.Operation("both", definition=lambda x: (x * x, 3 * x)))
    nk.registry["both"].add_algorithm(plain(lambda call: (call.inputs[0] ** 2, call.inputs[0] * 3))[0])
    x = nk.tensor(2.0, device=device)
    assert f"on {device}: plain" in nk.explain(nk.both, x)
    assert nk.grad(lambda x: sum(nk.both(x)))(x).item() == 7


def test_a_definition_with_several_results_may_have_an_agent(device):
    agent = nk.ADAgent(lambda call, errors, index: 10 * errors[0] + 100 * errors[1])
    both = nk.registry.add(nk.Operation("both", definition=lambda x: (x + 1, x + 2), ad_agent=agent))
    value, slope = nk.value_and_grad(nk.compile(lambda x: sum(both(x))))(nk.tensor(1.0, device=device))
    assert (value.item(), slope.item()) == (5, 110)


def test_a_prepared_kernel_may_have_several_results():
    split = Prepared(lambda call: lambda x: np.modf(x))
    algorithm = nk.Algorithm("modf", implementations={"cpu": split})
    nk.registry.add(nk.Operation("parts", rule=lambda x: [(x.shape, x.dtype)] * 2, algorithms=[algorithm]))
    assert [each.item() for each in nk.parts(nk.tensor([2.5], device="cpu"))] == [0.5, 2]


def test_a_wrong_number_of_results_is_named():
    nk.registry.add(
        nk.Operation(
            "two", rule=lambda x: [(x.shape, x.dtype)] * 2, algorithms=plain(lambda call: call.inputs[0])
        )
    )
    with pytest.raises(nk.DispatchError, match="must return 2 tensors"):
        nk.two(nk.ones(2))


@pytest.fixture
def log():
    """`note(x)` logs the first value of x and has no result. `passing(x)` also gives x."""
    values = []

    def note(call):
        values.append(call.inputs[0].numpy().flat[0])

    def prepare(call):
        spec = call.inputs[0].spec
        return lambda x: (
            values.append(call.device.download(x, spec).flat[0]),
            unwrap(nk.ones(spec.shape, device=call.device)),
        )[1]

    nk.registry.add(nk.Operation("note", rule=lambda x: [], algorithms=plain(note), has_effects=True))
    counted = nk.Algorithm("prepared", implementations={"any": Prepared(prepare)})
    agent = nk.ADAgent(lambda call, error, index: (error.note(), error)[1])
    nk.registry.add(nk.Operation("counted", arity=1, algorithms=[counted], ad_agent=agent, has_effects=True))
    return values


def test_effects_are_never_dropped_merged_or_reordered(log, device):
    def function(x):
        late = (x @ x).sum(0).exp().log()  # It takes several kernels, and its note still comes first.
        late.note()
        x.counted()
        needed = x.counted()
        x[:0].sum().note()
        (x + 5).note()
        return needed + x

    x, compiled = nk.full((2, 2), 2.0, device=device), nk.compile(function)
    for call in (function, compiled, compiled):
        log.clear()
        assert call(x).tolist() == [[3, 3], [3, 3]]
        np.testing.assert_allclose(log, [16, 2, 2, 0, 7], rtol=1e-6)


def test_an_effect_sees_the_values_from_before_a_write(log, device):
    @nk.compile
    def step(x):
        (x.sum() + x).note()
        x.note()
        x += 1

    x = nk.zeros(2, device=device)
    step(x), step(x)
    assert log == [0, 0, 3, 1]


def test_an_effect_runs_once_with_gradients_and_inside_a_composite(log, device):
    agent = nk.ADAgent(lambda call, error, index: error * call.output)
    nk.registry.add(nk.Operation("noted", definition=lambda x: x.counted() * x, ad_agent=agent))
    x = nk.tensor([2.0], device=device, requires_grad=True)
    nk.evaluate("sum(noted(x) * counted(x + 1))", x=x).backward()
    assert log == [2, 3, 2] and x.grad.tolist() == [4]


def test_launches_are_linked_on_both_sides_of_an_effect(log, opencl, monkeypatch):
    linked, link = [], opencl.link
    monkeypatch.setattr(
        opencl, "link", lambda *arguments: (linked.append(arguments[-1]), link(*arguments))[1]
    )

    @nk.compile
    def function(x):
        h = (x @ x).tanh()
        h.note()
        return (h @ x).sum(0)

    x = nk.eye(4, device=opencl)
    for _ in range(2):
        np.testing.assert_allclose(function(x).numpy(), np.full(4, np.tanh(1)), rtol=1e-6)
    assert linked.count(True) == 2 and len(log) == 2


def test_a_fused_form_cannot_have_effects():
    fused = nk.registry["negative"].declared_algorithms
    nk.registry.add(nk.Operation("loud", arity=1, algorithms=fused, has_effects=True))
    with pytest.raises(nk.DispatchError, match="must be a function or Prepared"):
        nk.loud(nk.ones(1))


def newton(target):
    def step(state):
        return {"root": (state["root"] + target / state["root"]) / 2, "steps": state["steps"] + 1}

    def goes_on(state):
        return abs(state["root"] ** 2 / target - 1).max() > 1e-6

    return nk.while_loop(goes_on, step, {"root": target.T.T, "steps": 0})


def test_a_compiled_loop_takes_as_many_steps_as_its_values_need(device):
    compiled, counts = nk.compile(newton), []
    for values in ([4.0, 9.0], [1e6, 2.0], [1.0, 1.0]):
        target = nk.tensor(values, device=device)
        found, eager = compiled(target), newton(target)
        np.testing.assert_allclose(found["root"].numpy(), np.sqrt(values), rtol=1e-6)
        assert found["steps"].item() == eager["steps"].item()
        found["root"] += 1
        assert target.tolist() == values
        counts.append(found["steps"].item())
    assert compiled.traces == 1 and counts[1] > counts[0] > counts[2] == 0
    assert ". loop" in nk.explain(newton, target)


def test_loops_nest_read_outer_tensors_and_keep_their_effects(log, device):
    step = nk.tensor(1.0, device=device)

    def function(x):
        def outer(total):
            total.note()
            return nk.while_loop(
                lambda y: y < total + 2, lambda y: y + step + 0 * nk.rand((), device=device), total
            )

        nk.while_loop(lambda total: total < 5, outer, x)
        return nk.rand((), device=device)

    draws, compiled = [], nk.compile(function)
    for call in (function, compiled, compiled):
        log.clear()
        nk.manual_seed(0)
        draws.append(call(nk.zeros((), device=device)).item())
        assert log == [0, 2, 4]
    assert len(set(draws)) == 1


@pytest.mark.parametrize(
    ("body", "error"),
    [
        (lambda x, w: nk.concat([x, x]), nk.ArgumentError),
        (lambda x, w: x + w.detach().add_(1), nk.TraceError),
        (lambda x, w: x + w, nk.AutogradError),
    ],
)
def test_what_a_traced_loop_cannot_do_is_an_error(body, error):
    w = nk.ones(1, requires_grad=True)
    with pytest.raises(error, match="while_loop"):
        nk.compile(lambda x: nk.while_loop(lambda x: x.sum() < 3, lambda x: body(x, w), x))(nk.ones(1))
    assert w.tolist() == [1]


def test_a_reduction_carries_its_axes():
    algorithm = nk.Algorithm("mine", implementations={"cpu": Reduction(np.add, lambda dtype: 0)})
    nk.registry.add(
        nk.Operation("total", rule=lambda x, axis=0: ((1, x.shape[1]), x.dtype), algorithms=[algorithm])
    )
    x = nk.ones(2, 3, device="cpu")
    assert nk.total(x).tolist() == [[2, 2, 2]]
    with pytest.raises(nk.DispatchError, match="axes that `axis` names"):
        nk.total(x, axis=1)


def test_a_float_that_numpy_calls_void_is_a_float():
    from neureka_py.core.engine.chain_rule import influenced

    bfloat16 = np.dtype(ml_dtypes.bfloat16)
    assert dtypes.is_float(bfloat16) and dtypes.above_half(bfloat16) == nk.float32
    assert dtypes.promote([bfloat16, nk.int64], [nk.float64]) == bfloat16
    source = Node(Role.INPUT, spec_of((2,), nk.float32, nk.device("cpu")))
    narrowed = Node(Role.MAP, spec_of((2,), bfloat16, nk.device("cpu")), (source,))
    assert narrowed in influenced(Graph((source,), (narrowed,)), [source])
