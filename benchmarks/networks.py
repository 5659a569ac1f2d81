"""Training steps with Adam. Each model is written once, for PyTorch's interface and ours."""

from __future__ import annotations

from functools import cache, partial
from itertools import pairwise

import numpy as np

import neureka_py as nk
from benchmarks import jax_models
from benchmarks.harness import Case, on_torch, peer, torch_device


def _mlp(nn, *widths):
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def _cnn(nn):
    blocks = [(nn.Conv2d(*pair, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)) for pair in ((1, 32), (32, 64))]
    return nn.Sequential(
        *blocks[0], *blocks[1], nn.Flatten(), nn.Linear(64 * 7 * 7, 128), nn.ReLU(), nn.Linear(128, 10)
    )


def _over_tokens(nn, body):
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.embedding, self.body, self.head = nn.Embedding(96, 128), body, nn.Linear(128, 96)

        def forward(self, tokens):
            hidden = self.body(self.embedding(tokens))
            return self.head(hidden[0] if isinstance(hidden, tuple) else hidden).reshape(-1, 96)

    return Model()


def _transformer(nn):
    layers = (nn.TransformerEncoderLayer(128, 4, 512, dropout=0.0, batch_first=True) for _ in range(2))
    return _over_tokens(nn, nn.Sequential(*layers))


# For each model: how to build it, the shape of a batch, and the number of classes.
MODELS = {
    "tiny MLP 16-32-4, batch 32": (lambda nn: _mlp(nn, 16, 32, 4), (32, 16), 4),
    "MLP 784-512-512-10, batch 128": (lambda nn: _mlp(nn, 784, 512, 512, 10), (128, 784), 10),
    "CNN 32-64-128, batch 64": (_cnn, (64, 1, 28, 28), 10),
    "LSTM 128, 32 sequences of 32": (
        lambda nn: _over_tokens(nn, nn.LSTM(128, 128, batch_first=True)),
        (32, 32),
        96,
    ),
    "transformer 2x128, 16 sequences of 64": (_transformer, (16, 64), 96),
}


@cache
def _start(name):
    """The first weights, a batch and its labels."""
    build, shape, classes = MODELS[name]
    nk.manual_seed(0)
    weights = {key: value.numpy() for key, value in build(nk.nn).state_dict().items()}
    random = np.random.default_rng(0)
    if classes == 96:
        return weights, random.integers(classes, size=shape), random.integers(classes, size=shape).ravel()
    return weights, random.standard_normal(shape, np.float32), random.integers(classes, size=shape[0])


def _training(library, name, convert, device, around_step=None, around_model=None):
    weights, batch, labels = _start(name)
    model = MODELS[name][0](library.nn).to(device)
    model.load_state_dict({key: convert(value) for key, value in weights.items()})
    # At this rate the loss stays clear of zero, and so of subnormal gradients, however many steps are timed.
    optimizer = library.optim.Adam(model.parameters(), lr=1e-5)
    forward = around_model(model) if around_model else model

    def step(batch, labels):
        optimizer.zero_grad()
        loss = library.nn.functional.cross_entropy(forward(batch), labels)
        loss.backward()
        optimizer.step()
        return loss

    return partial(around_step(step) if around_step else step, convert(batch), convert(labels))


def _ours(name, device):
    return _training(nk, name, partial(nk.tensor, device=device), device, nk.compile)


def _torch(name, compiled=False):
    torch = peer("torch")
    return _training(torch, name, on_torch, torch_device(), around_model=torch.compile if compiled else None)


def _first_loss(name):
    return _training(nk, name, partial(nk.tensor, device="cpu"), "cpu")()


def cases():
    for name in MODELS:
        peers = {"torch": partial(_torch, name), "torch.compile": partial(_torch, name, compiled=True)}
        peers["jax.jit"] = lambda name=name: jax_models.training(name, *_start(name))
        yield Case("compiled training steps", name, partial(_ours, name), peers, partial(_first_loss, name))
