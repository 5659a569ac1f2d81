"""An index out of range in a compiled function loses that call alone, and is reported."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neureka_py as nk
from neureka_opencl.device import OpenCLDevice

GOOD, BAD = [0, 2, 1], [0, 7, 1]


def batches_with(bad, count, device):
    return [nk.tensor(BAD if k in bad else np.roll(GOOD, k), device=device) for k in range(count)]


def errors_of(step, batches, device):
    """Go on past errors, as a loop that skips bad batches does, and read nothing until the end."""
    errors = []
    for action in [*(lambda batch=batch: step(batch) for batch in batches), device.synchronize]:
        try:
            action()
        except nk.IndexingError as error:
            errors.append(str(error))
    return errors


class Training:
    def __init__(self, device, optimizer=nk.optim.SGD):
        nk.manual_seed(0)
        self.model = nk.nn.Sequential(nk.nn.Embedding(9, 4), nk.nn.Linear(4, 3)).to(device)
        self.optimizer = optimizer(self.model.parameters(), lr=0.1)
        self.tokens = nk.tensor([1, 8, 1], device=device)

    def backward(self, labels):
        loss = nk.nn.functional.cross_entropy(self.model(self.tokens), labels)
        loss.backward()
        return loss

    def step(self, labels):
        self.optimizer.zero_grad()
        loss = self.backward(labels)
        self.optimizer.step()
        return loss

    def weights(self):
        return np.concatenate([each.numpy().ravel() for each in self.model.parameters()])


@pytest.mark.parametrize("bad", [{0}, {3}, {3, 4, 19}], ids=str)
def test_only_the_bad_steps_are_lost(bad, device):
    training, expected = Training(device), Training("cpu")
    errors = errors_of(nk.compile(training.step), batches_with(bad, 20, device), device)
    errors_of(expected.step, batches_with(bad, 20, "cpu"), nk.device("cpu"))
    assert errors and all("index 7" in each for each in errors)
    assert_allclose(training.weights(), expected.weights(), atol=1e-5)


@pytest.mark.parametrize(
    "loss",
    [
        nk.nn.functional.cross_entropy,
        nk.nn.functional.nll_loss,
        lambda x, labels: x.take_along_axis(labels[:, None], axis=1).sum(),
    ],
)
def test_a_loss_that_is_not_returned_still_checks_its_labels(loss, device):
    x = nk.zeros(3, 3, device=device, requires_grad=True)
    optimizer = nk.optim.SGD([x], lr=1)

    @nk.compile
    def step(labels):
        optimizer.zero_grad()
        loss(x, labels).backward()
        optimizer.step()

    good, bad = batches_with({1}, 2, device)
    step(good)
    before = x.tolist()
    assert errors_of(step, [bad], device) and x.tolist() == before


@pytest.mark.parametrize("bad", [{0}, {3}, {3, 4, 19}], ids=str)
@pytest.mark.parametrize(
    ("optimizer", "is_scheduled"), [(nk.optim.Adam, False), (nk.optim.SGD, False), (nk.optim.SGD, True)]
)
def test_optimizers_and_schedules_do_not_count_a_lost_step(optimizer, is_scheduled, bad, device):
    def trained(device, wrap):
        training = Training(device, optimizer)
        schedule = nk.optim.lr_scheduler.StepLR(training.optimizer, 2, 0.8)

        def step(labels):
            training.step(labels)
            if is_scheduled:
                schedule.step()

        assert errors_of(wrap(step), batches_with(bad, 20, device), device)
        assert {each["step"] for each in training.optimizer.state.values()} == {20 - len(bad)}
        assert schedule.last_epoch == (20 - len(bad)) * is_scheduled
        return [*training.weights(), training.optimizer.param_groups[0]["lr"]]

    assert_allclose(trained(device, nk.compile), trained(nk.device("cpu"), lambda f: f), atol=1e-4)


def test_a_checkpoint_does_not_count_a_lost_step(opencl):
    training = Training(opencl, nk.optim.Adam)
    step = nk.compile(training.step)
    for batch in batches_with({2}, 3, opencl):
        step(batch)
    assert training.optimizer.state_dict()["state"][0]["step"].item() == 2
    with pytest.raises(nk.IndexingError, match="index 7"):
        opencl.synchronize()


@pytest.mark.parametrize("can_link", [True, False])
def test_more_steps_than_there_are_flags(can_link, opencl, monkeypatch):
    monkeypatch.setattr("neureka_opencl.runtime.error_flags.MAX_OPEN", 4)
    monkeypatch.setattr("neureka_opencl.runtime.error_flags._MAX_EXPLAINED", 1)
    device = OpenCLDevice(opencl.handle, "opencl:few-flags")
    device.can_link = can_link
    total, table = nk.zeros((), device=device), nk.ones(3, device=device)
    step = nk.compile(lambda picks: total.add_(table[picks].sum()))
    assert errors_of(step, batches_with({2, 4, 5, 9}, 15, device), device)
    assert total.item() == 3 * 11


def test_good_indexing_between_steps_does_not_take_the_blame(device):
    training, expected = Training(device), Training("cpu")
    step, order = nk.compile(training.step), nk.arange(3, device=device)
    assert errors_of(lambda labels: step(labels[order]), batches_with({3}, 8, device), device)
    errors_of(expected.step, batches_with({3}, 8, "cpu"), nk.device("cpu"))
    assert_allclose(training.weights(), expected.weights(), atol=1e-5)


def test_gradients_that_add_up_over_calls_keep_the_good_batches(device):
    def gradients(device, wrap):
        training = Training(device)
        assert len(errors_of(wrap(training.backward), batches_with({3}, 6, device), device)) == 1
        return np.concatenate([each.grad.numpy().ravel() for each in training.model.parameters()])

    assert_allclose(gradients(device, nk.compile), gradients(nk.device("cpu"), lambda f: f), atol=1e-5)


@pytest.mark.parametrize("writes", [False, True])
def test_state_that_is_handed_back_is_never_spoilt(writes, device):
    state, calls = [nk.ones(3, device=device)], nk.zeros((), device=device)

    @nk.compile
    def advanced(x, picks):
        picked = x[picks]
        if writes:
            calls.add_(1)
        return x + picked

    errors = errors_of(
        lambda picks: state.append(advanced(state[-1], picks)), batches_with({3}, 6, device), device
    )
    assert len(errors) == 1 and state[-1].tolist() == [32] * 3


def test_a_bad_label_is_reported_by_the_next_read_and_spoils_nothing(device):
    training = Training(device, nk.optim.Adam)
    step, (good, bad) = nk.compile(training.step), batches_with({1}, 2, device)
    step(good)
    before = training.weights()
    with pytest.raises(IndexError, match="index 7"):
        step(bad).item()
    assert (training.weights() == before).all()
    step(good)
    assert (training.weights() != before).any()


def test_steady_steps_neither_transfer_nor_wait(opencl):
    step, batches = nk.compile(Training(opencl).step), batches_with((), 10, opencl)
    for batch in batches[:3]:
        step(batch)
    before = opencl.transfers, opencl.waits, opencl.builds, opencl.launches
    for batch in batches:
        step(batch)
    assert (opencl.transfers, opencl.waits, opencl.builds) == before[:3]
    assert 0 < opencl.launches - before[3] < 40 * len(batches)
    opencl.synchronize()
