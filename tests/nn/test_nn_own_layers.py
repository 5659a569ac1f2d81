"""The layers that PyTorch lacks, against their formulas in numpy and against finite differences."""

import numpy as np
import pytest

import neureka_py as nk
from neureka_py import nn


@pytest.fixture(autouse=True)
def seeded():
    nk.manual_seed(0)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def arrays_of(layer):
    return {name.removesuffix("_l0"): each.numpy() for name, each in layer.named_parameters()}


def test_peephole_lstm_follows_its_formula(device):
    layer, xs = nn.PeepholeLSTM(3, 2, device=device), nk.randn(4, 5, 3, device=device)
    w = arrays_of(layer)
    bias, (peep_i, peep_f, peep_o) = w["bias_ih"] + w["bias_hh"], np.split(w["weight_ch"], 3)
    assert bias[2:4].tolist() == [1, 1]
    outputs, (_, last_c) = layer(xs)
    h = c = np.zeros((5, 2))
    for x, output in zip(xs.numpy(), outputs.numpy(), strict=True):
        i, f, g, o = np.split(x @ w["weight_ih"].T + h @ w["weight_hh"].T + bias, 4, axis=1)
        c = sigmoid(f + c @ peep_f.T) * c + sigmoid(i + c @ peep_i.T) * np.tanh(g)
        h = sigmoid(o + c @ peep_o.T) * np.tanh(c)
        np.testing.assert_allclose(output, h, atol=1e-6)
    np.testing.assert_allclose(last_c[0].numpy(), c, atol=1e-6)


def test_the_original_gru_follows_its_formula(device):
    cell = nn.GRUCell(3, 2, device=device, original=True)
    x, h, w = nk.randn(5, 3).numpy(), nk.randn(5, 2).numpy(), arrays_of(cell)
    x_r, x_z, x_g = np.split(x @ w["weight_ih"].T + w["bias_ih"] + w["bias_hh"], 3, axis=1)
    w_r, w_z, w_g = np.split(w["weight_hh"], 3)
    r, z = sigmoid(x_r + h @ w_r.T), sigmoid(x_z + h @ w_z.T)
    found = cell(nk.tensor(x, device=device), nk.tensor(h, device=device))
    np.testing.assert_allclose(found.numpy(), (1 - z) * h + z * np.tanh(x_g + (r * h) @ w_g.T), atol=1e-6)


def tied_autoencoder():
    encoder = nn.Linear(2, 3)
    return nn.Sequential(encoder, nn.Tanh(), nn.TiedLinear(encoder))


class Penalised(nn.SparseLinear):
    def forward(self, x):
        return self.penalty(super().forward(0.5 * x))


@pytest.mark.parametrize(
    "build",
    [
        lambda: nn.PeepholeLSTM(2, 2),
        lambda: nn.GRU(2, 2, original=True, bidirectional=True),
        tied_autoencoder,
        lambda: Penalised(2, 3, momentum=1.0),
        lambda: nn.PReLU((4, 2)),
        lambda: nn.Expression("tanh(x @ w) * gain", w=nk.randn(2, 2), gain=3),
    ],
    ids=["peephole", "original gru", "tied", "sparse", "prelu", "expression"],
)
def test_gradients_match_finite_differences(build):
    layer = build().double()
    x = nk.randn(3, 4, 2, dtype=nk.float64).requires_grad_()

    def loss():
        output = layer(x)
        return (output[0] if isinstance(output, tuple) else output).sin().sum()

    loss().backward()
    with nk.no_grad():
        for tensor in (x, *layer.parameters()):
            step = 1e-6 * nk.randn_like(tensor)
            tensor += step
            above = loss().item()
            tensor -= 2 * step
            below = loss().item()
            tensor += step
            assert (tensor.grad * step).sum().item() == pytest.approx((above - below) / 2, rel=1e-6)


def test_sparse_linear_adds_the_penalty_slope_at_its_running_mean(device):
    layer, x = nn.SparseLinear(3, 4, device=device), nk.randn(8, 3, device=device)
    first, second = layer(x), layer(2 * x)
    running = 0.9 * 0.1 * first.numpy().mean(0) + 0.1 * second.numpy().mean(0)
    np.testing.assert_allclose(layer.mean_activation, running, rtol=1e-5)
    layer.penalty(second).backward()
    slope = 0.1 * (0.95 / (1 - running) - 0.05 / running)
    np.testing.assert_allclose(layer.bias.grad, slope * (second.numpy() > 0).mean(0), rtol=1e-4)
    layer.eval()(x)
    np.testing.assert_allclose(layer.mean_activation, running, rtol=1e-5)


def test_the_sparsity_penalty_is_finite_for_dead_and_saturated_units():
    means = nk.tensor([0.0, 0.05, 3.0], requires_grad=True)
    penalty = nk.sparsity_penalty(means, 0.05)
    penalty.backward()
    assert penalty.isfinite() and means.grad.isfinite().all()
    assert means.grad[0] < -1 and abs(means.grad[1]) < 1e-5 and means.grad[2] > 1


@pytest.mark.parametrize("kind", ["RNN", "GRU", "LSTM", "PeepholeLSTM"])
def test_stepping_with_state_equals_one_run_over_the_sequence(kind):
    layer, cell = getattr(nn, kind)(3, 2, stateful=True), getattr(nn, f"{kind}Cell")(3, 2, stateful=True)
    cell.load_state_dict(arrays_of(layer))
    xs = nk.randn(4, 5, 3)
    whole = layer(xs)[0]
    nn.Sequential(layer).reset_state()
    np.testing.assert_allclose(
        nk.concat([layer(part)[0] for part in xs.split(2)]).numpy(), whole.numpy(), atol=1e-6
    )
    steps = nk.stack([state[0] if isinstance(state, tuple) else state for state in map(cell, xs)])
    np.testing.assert_allclose(steps.numpy(), whole.numpy(), atol=1e-6)
    steps[-1].sum().backward()
    whole[-1].sum().backward()
    np.testing.assert_allclose(cell.weight_hh.grad, layer.weight_hh_l0.grad, atol=1e-5)
    with pytest.raises(nk.ShapeError, match="reset_state"):
        cell(nk.randn(1, 3))


def test_detach_state_keeps_the_values_and_cuts_the_history():
    cell, early = nn.GRUCell(3, 2, stateful=True), nk.randn(5, 3).requires_grad_()
    h = cell(early)
    cell.detach_state()
    assert cell.state[0].tolist() == h.tolist()
    cell(nk.randn(5, 3)).sum().backward()
    assert early.grad is None


def test_an_expression_layer_takes_inputs_by_position_or_name():
    layer = nn.Expression("I[0] * w + y - x * k", w=[2.0], k=3)
    one, two, three = (nk.tensor([value]) for value in (1.0, 2.0, 3.0))
    assert list(layer.state_dict()) == ["w"]
    assert layer(one, two, three).item() == layer(one, x=three, y=two).item() == -5
