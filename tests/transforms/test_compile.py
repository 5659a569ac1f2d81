import gc
import random
import re
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import neureka_py as nk

SCALE = 2.0


def train(device, wrap, steps=25):
    nk.manual_seed(3)
    model = nk.nn.Sequential(
        nk.nn.Linear(5, 8), nk.nn.BatchNorm1d(8), nk.nn.Tanh(), nk.nn.Dropout(0.2), nk.nn.Linear(8, 3)
    ).to(device)
    optimizer = nk.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    schedule = nk.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)

    @wrap
    def step(x, labels):
        optimizer.zero_grad()
        loss = nk.nn.functional.cross_entropy(model(x), labels)
        loss.backward()
        nk.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        return loss

    losses = []
    for number in range(steps):
        model.train(number % 5 != 4)
        losses.append(step(nk.randn(16, 5, device=device), nk.randint(3, (16,), device=device)))
    return step, [nk.stack(losses), *model.state_dict().values(), *(each.grad for each in model.parameters())]


def test_a_whole_training_step_equals_eager(device):
    _, eager = train(device, lambda step: step)
    step, compiled = train(device, nk.compile)
    for found, expected in zip(compiled, eager, strict=True):
        assert_allclose(found.numpy(), expected.numpy(), rtol=1e-4, atol=1e-5)
    assert step.traces == 2


def test_the_learning_rate_is_live(device):
    w = nk.tensor([1.0], device=device, requires_grad=True)
    optimizer = nk.optim.SGD([w], lr=1.0)

    @nk.compile
    def step():
        optimizer.zero_grad()
        w.sum().backward()
        optimizer.step()

    for rate in (1.0, 0.5, 0.25):
        optimizer.param_groups[0]["lr"] = rate
        step()
    assert (w.item(), step.traces) == (-0.75, 1)


def test_loading_an_optimizers_state_reaches_the_compiled_step():
    w = nk.tensor([0.0], requires_grad=True)
    optimizer = nk.optim.SGD([w], lr=1.0, momentum=0.5)
    fresh = optimizer.state_dict()
    step = nk.compile(lambda: (optimizer.zero_grad(), w.sum().backward(), optimizer.step()))
    step(), step()
    optimizer.load_state_dict(fresh)
    step()
    assert w.item() == -3.5


def test_plain_values_are_never_stale(monkeypatch):
    offset, settings, table, array = 1.0, SimpleNamespace(power=1), {"shift": [0.0]}, np.zeros(1, np.float32)

    def helper(x):
        return x * SCALE

    f = nk.compile(lambda x, k=1: helper(x) ** settings.power * k + offset + table["shift"][0] + array)
    x = nk.tensor([3.0])
    assert (f(x).item(), f(x).item(), f.traces) == (7, 7, 1)
    offset = 2.0
    assert f(x).item() == 8
    monkeypatch.setitem(globals(), "SCALE", 1.0)
    assert f(x).item() == 5
    settings.power = 2
    assert f(x).item() == 11
    table["shift"][0] = 100.0
    assert f(x).item() == 111
    array[0] = 1000
    assert f(x).item() == 1111
    assert f(x, k=2).item() == 1120
    assert f(x.astype(nk.float64)).dtype == nk.float64
    assert f(nk.ones(2)).shape == (2,)


def test_class_attributes_are_never_stale():
    class Model:
        gain = 2

        def __call__(self, x):
            return x * self.gain

    model = Model()
    f = nk.compile(model)
    found = [f(nk.ones(1)).item()]
    Model.gain = 3
    found.append(f(nk.ones(1)).item())
    model.gain = 4
    assert [*found, f(nk.ones(1)).item()] == [2, 3, 4]


def test_a_rebound_tensor_is_read_without_tracing_again():
    weight = nk.tensor([1.0])
    f = nk.compile(lambda x: x * weight)
    x = nk.tensor([2.0])
    f(x)
    weight = nk.tensor([5.0])
    assert f(x).item() == 10
    weight[0] = 7
    assert (f(x).item(), f.traces) == (14, 1)


def test_an_argument_that_is_also_closed_over():
    weight = nk.tensor([3.0])
    f = nk.compile(lambda x: x - weight)
    assert [f(x).item() for x in (weight, nk.tensor([5.0]), weight)] == [0, 2, 0]


def test_an_argument_that_becomes_the_closed_over_parameter_gets_both_gradients():
    weight = nk.tensor([3.0], requires_grad=True)
    f = nk.compile(lambda x: (x * weight).sum().backward())
    f(nk.tensor([5.0], requires_grad=True))
    weight.grad = None
    f(weight)
    assert weight.grad.item() == 6


def test_python_side_effects_happen_on_every_call():
    state, history = SimpleNamespace(total=nk.zeros(1), calls=0), []

    @nk.compile
    def accumulate(x):
        state.total = state.total + x

    @nk.compile
    def log(x):
        state.calls += 1
        history.append(x * state.calls)

    for _ in range(3):
        accumulate(nk.ones(1))
        log(nk.ones(1))
    assert (state.total.item(), accumulate.traces) == (3, 1)
    assert [each.item() for each in history] == [1, 2, 3]


def test_other_generators_and_iterators_are_not_frozen():
    generator, numbers = np.random.default_rng(0), iter(range(9))
    for draw in (generator.random, random.random, lambda: next(numbers)):
        f = nk.compile(lambda x, draw=draw: x + draw())
        assert len({f(nk.zeros(1)).item() for _ in range(3)}) == 3


def test_the_registry_is_followed():
    f = nk.compile(lambda x: x.tanh())
    f(nk.zeros(2))
    with nk.registry.scope():
        nk.registry["tanh"].add_algorithm(
            nk.Algorithm("mine", suitability=lambda call: 1, implementations={"cpu": lambda call: nk.ones(2)})
        )
        assert f(nk.zeros(2)).tolist() == [1, 1]
    assert f(nk.zeros(2)).tolist() == [0, 0]


def test_results_are_differentiable_and_never_overwritten(device):
    w = nk.tensor([1.0, 2.0], device=device, requires_grad=True)
    f = nk.compile(lambda x: {"y": (w * x).sin().sum(), "w": w})
    inputs = [nk.tensor([0.5, value], device=device, requires_grad=True) for value in (1.0, 2.0)]
    results = [f(x) for x in inputs]
    for result, x in zip(results, inputs, strict=True):
        result["y"].backward()
        assert_allclose(x.grad.numpy(), np.cos(w.numpy() * x.numpy()) * w.numpy(), rtol=1e-6)
    with nk.no_grad():
        w += 1
    assert results[1]["w"].tolist() == [1, 2]


def test_gradients_add_up_across_calls(device):
    w = nk.tensor([1.0], device=device, requires_grad=True)
    f = nk.compile(lambda x: (w * x).sum().backward())
    for value in (1.0, 2.0, 3.0, 4.0):
        f(nk.tensor([value], device=device))
    assert (w.grad.item(), f.traces) == (10, 2)


def test_nested_derivatives_compile(device):
    f = nk.compile(nk.grad(nk.grad(lambda x: x.sin() * x)))
    for value in (0.5, 2.0):
        assert f(nk.tensor(value, device=device)).item() == pytest.approx(
            2 * np.cos(value) - value * np.sin(value)
        )


def test_writes_through_views_and_aliases(device):
    def shift(a, b):
        a[1:] += 1
        return b * 2

    compiled = nk.compile(shift)
    for make in (
        lambda t: (t[:3], t.clone()[:3]),
        lambda t: (t[:3], t[1:]),
        lambda t: (t, t),
        lambda t: (t, t + 1),
    ) * 2:
        ours, reference = nk.arange(4.0, device=device), nk.arange(4.0, device=device)
        assert_array_equal(compiled(*make(ours)).numpy(), shift(*make(reference)).numpy())
        assert_array_equal(ours.numpy(), reference.numpy())


def test_a_tensor_made_inside_starts_anew_each_call():
    @nk.compile
    def f(x):
        total = nk.tensor([1.0])
        total += x
        return total

    assert [f(nk.ones(1)).item() for _ in range(3)] == [2, 2, 2]


def test_branching_on_a_value_is_refused_and_changes_nothing():
    state = SimpleNamespace(h=nk.ones(1))

    @nk.compile
    def f(x):
        state.h += 1
        state.h = state.h * 2
        return x if x.sum() > 0 else -x

    with pytest.raises(nk.TraceError, match="branch"):
        f(nk.ones(2))
    assert state.h.item() == 1


def test_backward_into_an_outer_computation_is_refused():
    w = nk.tensor([1.0], requires_grad=True)
    with pytest.raises(nk.TraceError, match="outside"):
        nk.compile(lambda h: h.sum().backward())(w * w)


def test_it_keeps_neither_arguments_nor_results():
    f, x = nk.compile(lambda x: x * 2), nk.ones(3)
    references = [weakref.ref(x), weakref.ref(f(x))]
    del x
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_it_can_reach_whole_libraries_and_objects_without_a_dict():
    libraries = dict(vars(np)), dict(vars(nk)), np.dtypes.Float32DType, re.compile("a"), object()
    double = nk.compile(lambda x: x * 2 if libraries[-1].__doc__ else x)
    assert [double(nk.ones(1)).item() for _ in range(2)] == [2, 2]
