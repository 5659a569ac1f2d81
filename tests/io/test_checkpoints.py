import json
import math
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import neureka_py as nk
from neureka_py import nn

FIXTURE = Path(__file__).parents[1] / "data" / "checkpoint_v1.safetensors"


class Run:
    """Training that depends on every kind of state: weights, statistics, moments, a schedule and chance."""

    def __init__(self, device, seed, compiled=False):
        nk.manual_seed(seed)
        self.device = device
        self.model = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Dropout(0.25), nn.Linear(4, 1)).to(
            device
        )
        self.optimizer = nk.optim.Adam(self.model.parameters(), lr=0.05)
        self.schedule = nk.optim.lr_scheduler.StepLR(self.optimizer, 2, 0.5)
        self.step = nk.compile(self._step) if compiled else self._step

    def _step(self):
        x = nk.randn(8, 3, device=self.device)
        self.optimizer.zero_grad()
        loss = ((self.model(x) - x[:, :1]) ** 2).mean()
        loss.backward()
        self.optimizer.step()
        return loss.detach()

    def train(self, steps):
        losses = []
        for _ in range(steps):
            losses.append(self.step().item())
            self.schedule.step()
        return losses

    def state(self):
        parts = {name: getattr(self, name).state_dict() for name in ("model", "optimizer", "schedule")}
        return {**parts, "random": nk.get_rng_state()}

    def resume(self, state):
        for name in ("model", "optimizer", "schedule"):
            getattr(self, name).load_state_dict(state[name])
        nk.set_rng_state(state["random"])


@pytest.mark.parametrize("compiled", [False, True])
def test_resuming_equals_never_having_stopped(tmp_path, device, compiled):
    unbroken = Run(device, 0, compiled)
    unbroken.train(3)
    nk.save(unbroken.state(), tmp_path / "run.safetensors")
    expected = unbroken.train(5)
    for steps_before in (0, 2):
        resumed = Run(device, 1, compiled)
        resumed.train(steps_before)
        resumed.resume(nk.load(tmp_path / "run.safetensors", device))
        assert resumed.train(5) == expected
        for name, value in resumed.model.state_dict().items():
            assert value.tolist() == unbroken.model.state_dict()[name].tolist()


def test_a_checkpoint_of_version_1_still_resumes(device):
    state, run = nk.load(FIXTURE), Run(device, 1)
    run.resume(state)
    np.testing.assert_allclose(run.train(3), state["next_losses"], rtol=1e-4)


OPTIMIZERS = {
    "SGD": lambda groups: nk.optim.SGD(groups, 0.1),
    "momentum": lambda groups: nk.optim.SGD(groups, 0.1, 0.9, 0.3, 0.01),
    "Adagrad": lambda groups: nk.optim.Adagrad(groups, 0.1, 0.2, initial_accumulator_value=0.1),
    "RMSprop": lambda groups: nk.optim.RMSprop(groups, momentum=0.5, centered=True),
    "Adam": lambda groups: nk.optim.Adam(groups, 0.1, weight_decay=0.1, amsgrad=True),
    "AdamW": lambda groups: nk.optim.AdamW(groups, 0.1),
    "Custom": lambda groups: nk.optim.Custom(groups, "m <- beta * m + g; w - lr * m / t", 0.1, beta=0.5),
}
SCHEDULES = {
    "StepLR": lambda optimizer: nk.optim.lr_scheduler.StepLR(optimizer, 2, 0.5),
    "CosineAnnealingLR": lambda optimizer: nk.optim.lr_scheduler.CosineAnnealingLR(optimizer, 5, 0.001),
    "LambdaLR": lambda optimizer: nk.optim.lr_scheduler.LambdaLR(optimizer, lambda epoch: 1 / (1 + epoch)),
}


def two_groups(weights):
    return [{"params": weights[:1]}, {"params": weights[1:], "lr": 0.03}]


def descend(weights, optimizer, schedule, steps):
    for _ in range(steps):
        optimizer.zero_grad()
        (weights[0].sin() * weights[1]).sum().backward()
        optimizer.step()
        schedule.step()
    return [each.tolist() for each in weights]


@pytest.mark.parametrize("schedule_first", [True, False])
@pytest.mark.parametrize("schedule_name", SCHEDULES)
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_every_optimizer_and_schedule_of_release_0_1_resumes(name, schedule_name, schedule_first):
    saved = nk.load(FIXTURE.with_name("optimizers_v1.safetensors"))[name][schedule_name]
    weights = [nk.tensor(each, nk.float64, requires_grad=True) for each in saved["weights"]]
    optimizer = OPTIMIZERS[name](two_groups(weights))
    schedule = SCHEDULES[schedule_name](optimizer) if schedule_first else None
    optimizer.load_state_dict(saved["optimizer"])
    schedule = schedule or SCHEDULES[schedule_name](optimizer)
    schedule.load_state_dict(saved["schedule"])
    assert schedule.get_last_lr() == [group["lr"] for group in saved["optimizer"]["param_groups"]]
    np.testing.assert_allclose(descend(weights, optimizer, schedule, 5), saved["next_weights"], rtol=1e-13)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_the_float32_state_of_float16_weights_survives(name, tmp_path):
    def start(values):
        weights = [nk.tensor(each, nk.float16, requires_grad=True) for each in values]
        optimizer = OPTIMIZERS[name](two_groups(weights))
        return weights, optimizer, SCHEDULES["StepLR"](optimizer)

    def buffers(optimizer):
        return [x for kept in optimizer.state.values() for key, x in sorted(kept.items()) if key != "step"]

    unbroken = start([[1, 2, 3], [1e-4, 1e-2, 900]])
    resumed = start(descend(*unbroken, 3))
    for old, new in zip(unbroken[1:], resumed[1:], strict=True):
        nk.save(old.state_dict(), tmp_path / "a.safetensors")
        new.load_state_dict(nk.load(tmp_path / "a.safetensors"))
    assert [(x.dtype, x.tolist()) for x in buffers(resumed[1])] == [
        (nk.float32, x.tolist()) for x in buffers(unbroken[1])
    ]
    assert descend(*resumed, 3) == descend(*unbroken, 3)


def test_nested_values_keep_their_types(tmp_path):
    plain = {0: (0.9, 0.999), "0": [None, True, 2**80, 1.0, -math.inf, "é"], (1, "a"): {}, "tensor": [(), []]}
    for contents in (plain, [plain], 3, {}, {"tensor": "x"}):
        nk.save(contents, tmp_path / "a.safetensors")
        assert repr(nk.load(tmp_path / "a.safetensors")) == repr(contents)


def test_places_that_spell_the_same_name_stay_apart(tmp_path):
    one, two, three, four = (nk.tensor(k) for k in range(1, 5))
    for contents in ({"a.0": one, "a": {0: two, "0": three}, "__metadata__": four}, {"__metadata__": one}):
        nk.save(contents, tmp_path / "a.safetensors")
        assert repr(nk.load(tmp_path / "a.safetensors")) == repr(contents)


def test_other_libraries_see_a_checkpoints_tensors_by_place(tmp_path):
    nk.save(
        {"model": {"w": nk.ones(2)}, "state": [np.zeros(1)], "loss": np.float32(2)},
        tmp_path / "a.safetensors",
    )
    assert set(safetensors.numpy.load_file(tmp_path / "a.safetensors")) == {"model.w", "state.0"}
    assert nk.load(tmp_path / "a.safetensors")["loss"] == 2


def test_what_cannot_be_saved_is_named(tmp_path):
    loop = []
    loop.append(loop)
    with pytest.raises(nk.FileFormatError, match="contain themselves"):
        nk.save(loop, tmp_path / "a.safetensors")
    with pytest.raises(nk.FileFormatError, match=r"Linear at 'model'; save its state_dict\(\)"):
        nk.save({"model": nn.Linear(1, 1)}, tmp_path / "a.safetensors")


@pytest.mark.parametrize(
    ("outline", "message"),
    [
        (json.dumps({"version": 2}), "version 2.*upgrade"),
        (json.dumps({"version": 1, "contents": {"tensor": "w"}}), "'w' that the file lacks"),
        (json.dumps({"version": 1, "contents": {"class": "Path"}}), "no known kind"),
        (json.dumps({"version": 1, "contents": {"dict": [[{"list": []}, 1]]}}), "damaged"),
        ('{"version": 1, "contents": ' + '{"list": [' * 70 + "]}" * 70 + "}", "more than 64 deep"),
        ("[" * 100_000, "damaged"),
        ("{", "damaged"),
    ],
    ids=["newer", "absent", "unknown", "unhashable", "deep", "bottomless", "cut"],
)
def test_a_wrong_outline_is_refused(tmp_path, outline, message):
    safetensors.numpy.save_file({"x": np.zeros(1)}, tmp_path / "a.safetensors", {"neureka_py": outline})
    with pytest.raises(nk.FileFormatError, match=message):
        nk.load(tmp_path / "a.safetensors")
