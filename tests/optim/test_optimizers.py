import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk

START = np.linspace(-1, 2, 7)
METHODS = [
    ("SGD", {}),
    ("SGD", {"momentum": 0.9, "dampening": 0.2, "weight_decay": 0.1}),
    ("SGD", {"momentum": 0.9, "nesterov": True, "maximize": True}),
    ("Adagrad", {"lr_decay": 0.1, "initial_accumulator_value": 0.5}),
    ("RMSprop", {}),
    ("RMSprop", {"momentum": 0.5, "centered": True}),
    ("Adam", {}),
    ("Adam", {"weight_decay": 0.1, "amsgrad": True}),
    ("AdamW", {}),
]
ADAPTIVE = [
    ("Adagrad", {"lr": 2.0}),
    ("Adagrad", {"eps": 0}),
    ("RMSprop", {"eps": 0, "momentum": 0.9}),
    ("RMSprop", {"alpha": 0}),
    ("RMSprop", {"alpha": 0.3, "centered": True, "eps": 0}),
    ("Adam", {"weight_decay": 0.1, "amsgrad": True}),
    ("Adam", {"betas": (0, 0)}),
    ("AdamW", {"eps": 1e-45, "betas": (0.1, 0.9)}),
]


def descend(w, optimizer, steps, schedule=None):
    for _ in range(steps):
        optimizer.zero_grad()
        (w.sin() * w).sum().backward()
        optimizer.step()
        if schedule:
            schedule.step()
    return w.detach().numpy()


@pytest.mark.parametrize(("name", "options"), METHODS)
def test_matches_pytorch_and_takes_over_its_state(name, options, device):
    torch = pytest.importorskip("torch")
    theirs, ours = (
        torch.tensor(START, requires_grad=True),
        nk.tensor(START, device=device, requires_grad=True),
    )
    reference, optimizer = (
        getattr(torch.optim, name)([theirs], **options),
        getattr(nk.optim, name)([ours], **options),
    )
    assert_allclose(descend(ours, optimizer, 10), descend(theirs, reference, 10), rtol=1e-12)
    saved = reference.state_dict()
    saved["state"] = {
        k: {key: value.numpy() for key, value in each.items()} for k, each in saved["state"].items()
    }
    resumed = getattr(nk.optim, name)([ours])
    resumed.load_state_dict(saved)
    assert_allclose(descend(ours, resumed, 5), descend(theirs, reference, 5), rtol=1e-12)


def test_adams_first_step_is_the_rate_against_the_gradients_sign(device):
    w = nk.tensor([1.0, -1.0], device=device, requires_grad=True)
    assert_allclose(descend(w, nk.optim.Adam([w], lr=0.1), 1), [0.9, -0.9], rtol=1e-6)


def stepped(gradients, dtype, name, options, device="cpu", wrap=lambda step: step):
    """Weights of 1, after a step with each gradient."""
    w = nk.ones(len(gradients[0]), dtype=dtype, device=device).requires_grad_()
    step = wrap(getattr(nk.optim, name)([w], **options).step)
    for gradient in gradients:
        w.grad = nk.tensor(gradient, dtype, device)
        step()
    return w.detach().numpy()


@pytest.mark.parametrize("wrap", [lambda step: step, nk.compile], ids=["eager", "compiled"])
def test_adam_in_float16(device, wrap):
    found = stepped([[0, 1e-3, 0.5]], nk.float16, "Adam", {"lr": 0.01}, device, wrap)
    assert found.tolist() == np.float16([1, 0.99, 0.99]).tolist()


@pytest.mark.parametrize(
    ("name", "options"),
    [*METHODS, ("Custom", {"rule": "v <- v + g * g; w - lr * g / (sqrt(v) + 1e-8)"})],
)
def test_float16_follows_float64_over_its_whole_range(name, options, device):
    gradients = [np.float16([0, 6e-8, -1e-4, 0.5, -300, 65504])] * 3
    options = {**options, "lr": 0.0625}
    expected = stepped(gradients, nk.float64, name, options)
    assert_allclose(stepped(gradients, nk.float16, name, options, device), expected, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize(("name", "options"), ADAPTIVE)
def test_finite_gradients_of_any_size_leave_the_weights_finite(name, options, device):
    for dtype in [nk.float32, *[nk.float64] * (device.kind == "cpu")]:
        limits = np.finfo(dtype)
        sizes = np.array(
            [0, limits.smallest_subnormal, *np.geomspace(limits.tiny, limits.max / 2, 77), limits.max]
        )
        # Steady gradients let the variance of centered RMSprop round to below zero.
        gradients = [*[sizes] * 40, -sizes, sizes, 0 * sizes]
        assert np.isfinite(stepped(gradients, dtype, name, options, device)).all()


def test_a_variance_that_is_lost_to_rounding_makes_no_huge_step(device):
    gradients, options = [np.linspace(1, 2, 50)] * 40, {"lr": 1e-6, "alpha": 0.3, "centered": True}
    assert abs(stepped(gradients, nk.float32, "RMSprop", options, device) - 1).max() < 0.2


def test_adam_steps_where_the_gradients_square_alone_would_overflow(device):
    assert_allclose(stepped([[1e20, -1e20]], nk.float32, "Adam", {"lr": 0.01}, device), [0.99, 1.01], 1e-6)


def test_the_state_follows_a_parameter_to_another_dtype():
    model = nk.nn.Linear(1, 1)
    optimizer = nk.optim.Adam(model.parameters())
    for dtype, state_dtype in [(nk.float32,) * 2, (nk.float64,) * 2, (nk.float16, nk.float32)]:
        descend(model.to(dtype).weight, optimizer, 1)
        assert optimizer.state[model.weight]["exp_avg"].dtype == state_dtype


def test_a_state_dict_that_is_kept_stays_as_it_was(device):
    w = nk.tensor([1.0, -1.0], device=device, requires_grad=True)
    optimizer = nk.optim.Adam([w])
    descend(w, optimizer, 1)
    kept = optimizer.state_dict()
    before = repr(kept)
    descend(w, optimizer, 2)
    assert repr(kept) == before


@pytest.mark.parametrize("dtype", [nk.float16, nk.float64])
def test_an_update_is_one_kernel(opencl, dtype):
    w = nk.tensor(START, dtype, device=opencl, requires_grad=True)
    optimizer = nk.optim.AdamW([w], amsgrad=True)
    descend(w, optimizer, 1)
    before = opencl.launches
    optimizer.step()
    assert opencl.launches - before == 1


def test_a_rule_written_as_an_expression(device):
    w, reference = (nk.tensor(START, device=device, requires_grad=True) for _ in range(2))
    custom = nk.optim.Custom([w], "m <- beta * m + g; w - lr * m", lr=0.1, beta=0.9)
    assert_allclose(
        descend(w, custom, 8), descend(reference, nk.optim.SGD([reference], 0.1, 0.9), 8), rtol=1e-12
    )
    with pytest.raises(nk.ArgumentError, match="bta"):
        nk.optim.Custom([w], "w - bta * g", beta=0.9)


def test_an_optimizer_attached_to_a_tensor():
    w = nk.tensor([1.0], requires_grad=True).set_optimizer(nk.optim.SGD, lr=0.25)
    (w * 2).sum().backward()
    w.apply_gradient()
    assert (w.item(), w.grad) == (0.5, None)


def test_schedules():
    def rates(schedule_type, *arguments):
        schedule = schedule_type(nk.optim.SGD([nk.zeros(1)], lr=1.0), *arguments)
        return [(schedule.get_last_lr()[0], schedule.step())[0] for _ in range(5)]

    assert rates(nk.optim.lr_scheduler.StepLR, 2, 0.5) == [1, 1, 0.5, 0.5, 0.25]
    half = math.sqrt(0.125)
    assert rates(nk.optim.lr_scheduler.CosineAnnealingLR, 4) == pytest.approx(
        [1, 0.5 + half, 0.5, 0.5 - half, 0]
    )
    assert rates(nk.optim.lr_scheduler.LambdaLR, lambda epoch: epoch / 4) == [0, 0.25, 0.5, 0.75, 1]


def test_a_rate_set_inside_a_compiled_step(device):
    w = nk.zeros(1, device=device).requires_grad_()
    optimizer = nk.optim.SGD([w], 1.0)

    @nk.compile
    def step(rate):
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        w.sum().backward()
        optimizer.step()

    for rate in (1.0, 10.0) * 3:
        step(rate)
    assert w.item() == -33


def test_chained_schedules_multiply():
    optimizer = nk.optim.SGD([nk.zeros(1)], lr=1.0)
    schedules = [
        nk.optim.lr_scheduler.StepLR(optimizer, 2, 0.1),
        nk.optim.lr_scheduler.CosineAnnealingLR(optimizer, 10),
    ]
    for schedule in schedules * 4:
        schedule.step()
    assert optimizer.param_groups[0]["lr"] == pytest.approx(0.006545085)


@pytest.mark.parametrize(
    "read",
    [lambda s: s.get_last_lr(), lambda s: s.last_epoch, lambda s: s.optimizer.param_groups[0]["lr"]],
    ids=["get_last_lr", "last_epoch", "param_groups"],
)
def test_a_compiled_function_never_reads_a_schedule_that_is_out_of_date(read):
    def schedule():
        return nk.optim.lr_scheduler.StepLR(nk.optim.SGD([nk.zeros(1)], lr=1.0), 2, 0.5)

    plain, compiled = schedule(), schedule()
    step = nk.compile(lambda: (read(compiled), compiled.step()))
    assert [step() for _ in range(6)] == [(read(plain), plain.step()) for _ in range(6)]
    with pytest.raises(nk.TraceError, match="step the schedule last"):
        nk.compile(lambda: (compiled.step(), read(compiled)))()


@pytest.mark.parametrize("options", [{"lr": -1}, {"lr": math.nan}, {"betas": (0.9, 1.0)}, {"params": []}])
def test_bad_settings_are_refused(options):
    with pytest.raises(nk.ArgumentError):
        nk.optim.Adam(**{"params": [nk.zeros(1)], **options})
