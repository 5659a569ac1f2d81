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


def test_an_update_is_one_kernel(opencl):
    w = nk.tensor(START, device=opencl, requires_grad=True)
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


@pytest.mark.parametrize("options", [{"lr": -1}, {"lr": math.nan}, {"betas": (0.9, 1.0)}, {"params": []}])
def test_bad_settings_are_refused(options):
    with pytest.raises(nk.ArgumentError):
        nk.optim.Adam(**{"params": [nk.zeros(1)], **options})
