"""A weak input, such as `pixels / 255.0`, acts as a float32 one in every float32 layer and function."""

import numpy as np
import pytest
from nn_forms import FUNCTIONS, IMAGES, LAYERS, ROWS, STEPS, Made

import neureka_py as nk
from neureka_py import nn
from neureka_py.base import trees


def tensors(arguments, device, weak=()):
    """The float arrays are float32, or weak if they are named. Both hold exactly the same values."""

    def convert(name, value):
        if isinstance(value, Made):
            return value.make(nk)
        if not isinstance(value, np.ndarray):
            return value
        if value.dtype.kind != "f":
            return nk.tensor(np.asarray(value), device=device)
        scaled = nk.tensor(np.ceil(np.asarray(value) * 255), nk.int32, device) / 256.0
        assert scaled.is_weak
        return scaled if name in weak else scaled.astype(nk.float32)

    return [convert(name, value) for name, value in arguments.items()]


def check(function, arguments, device, has_parameters=False):
    floats = [name for name, x in arguments.items() if isinstance(x, np.ndarray) and x.dtype.kind == "f"]
    expected, _ = trees.flatten(function(*tensors(arguments, device)))
    for weak in {tuple(floats), *((name,) for name in floats)}:
        found, _ = trees.flatten(function(*tensors(arguments, device, weak)))
        stays_weak = len(weak) == len(floats) and not has_parameters
        for ours, reference in zip(found, expected, strict=True):
            if reference.dtype == nk.float32:
                assert ours.is_weak if stays_weak else (ours.dtype, ours.is_weak) == (nk.float32, False), weak
            np.testing.assert_allclose(
                ours.detach().numpy(), reference.detach().numpy(), rtol=1e-4, atol=1e-5
            )


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name):
    check(getattr(nn.functional, name), FUNCTIONS[name].least, "cpu")


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("name", LAYERS)
def test_layers(name, training):
    settings, inputs = (case.least for case in LAYERS[name])
    layer = getattr(nn, name)(**dict(zip(settings, tensors(settings, "cpu"), strict=True))).train(training)
    check(layer, inputs, "cpu", has_parameters=bool(layer.state_dict()))
    assert {each.dtype for each in layer.state_dict().values()} <= {nk.float32, nk.int64}


WEIGHT = np.abs(ROWS[0])
OTHERS = {
    "TiedLinear": (lambda: nn.TiedLinear(nn.Linear(3, 4)), [ROWS]),
    "SparseLinear": (lambda: nn.SparseLinear(4, 3), [ROWS]),
    "Expression": (lambda: nn.Expression("x * w", w=nk.ones(4)), [ROWS]),
    "PeepholeLSTM": (lambda: nn.PeepholeLSTM(4, 3), [STEPS]),
    "PeepholeLSTMCell": (lambda: nn.PeepholeLSTMCell(4, 3), [ROWS]),
    "GRU with a state": (lambda: nn.GRU(4, 4), [STEPS, STEPS[:1]]),
    "RNNCell with a state": (lambda: nn.RNNCell(4, 4), [ROWS, ROWS]),
    "reflecting Conv2d": (lambda: nn.Conv2d(4, 2, 3, padding=1, padding_mode="reflect"), [IMAGES]),
    "BatchNorm2d of buffers alone": (lambda: nn.BatchNorm2d(4, affine=False).eval(), [IMAGES]),
    "RMSNorm of small values": (lambda: nn.Sequential(nn.Hardtanh(-1e-4, 1e-4), nn.RMSNorm(4)), [ROWS]),
    "masked encoder": (lambda: nn.TransformerEncoderLayer(4, 2, 3, 0.0), [STEPS, ROWS[:3, :3]]),
    "weighted NLLLoss": (lambda: nn.NLLLoss(nk.tensor(WEIGHT, nk.float32)), [ROWS, np.arange(4)]),
    "weighted CrossEntropyLoss": (
        lambda: nn.CrossEntropyLoss(nk.tensor(WEIGHT, nk.float32), label_smoothing=0.1),
        [ROWS, np.arange(4)],
    ),
    "weighted BCEWithLogitsLoss": (lambda: nn.BCEWithLogitsLoss(pos_weight=nk.ones(4)), [ROWS, ROWS]),
}


@pytest.mark.parametrize("name", OTHERS)
def test_further_layers_and_settings(name):
    make, inputs = OTHERS[name]
    check(make(), dict(enumerate(inputs)), "cpu", has_parameters=True)


def test_a_model_trains_in_float32_on_scaled_pixels(device):
    model = nn.Sequential(nn.AvgPool2d(2), nn.Flatten(), nn.Linear(4, 2)).to(device)
    pixels = nk.tensor(np.arange(32, dtype=np.uint8).reshape(2, 1, 4, 4), device=device)
    loss = nn.MSELoss()(model(pixels / 255.0), pixels[:, 0, 0, :2] / 255.0)
    loss.backward()
    assert {loss.dtype, *(each.grad.dtype for each in model.parameters())} == {nk.float32}


def test_moving_a_model_to_a_weak_tensor_keeps_its_dtype(device):
    model = nn.Linear(2, 2).to(nk.tensor([1, 2], device=device) / 255.0)
    assert (model.weight.dtype, model.weight.device) == (nk.float32, nk.device(device))


def test_embedding_with_scaled_gradients():
    def lookup(indices, table):
        return nn.functional.embedding(indices, table, scale_grad_by_freq=True)

    check(lookup, {"input": np.array([0, 2, 2]), "weight": ROWS}, "cpu")
