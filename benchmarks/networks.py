"""Training steps with Adam. Each model is written once, for PyTorch's interface and ours."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import cycle, pairwise
from types import ModuleType
from typing import Any

import numpy as np

import neureka_py as nk
from benchmarks import jax_models, targets
from benchmarks.case import Call, Case, Work, result_of
from benchmarks.checking import widened_tensor
from benchmarks.formulas import Convert
from benchmarks.inputs import Shape
from benchmarks.peers import on_torch, peer, torch_compile, torch_device

# At this rate the loss stays clear of zero, and so of subnormal gradients, however many steps are timed.
RATE = 1e-5
# By then the loss has fallen by many times the tolerance, so the check sees the gradients and the updates too.
CHECKED_STEP = 4
TOKENS, WIDTH = 96, 128


def _mlp(*widths: int, nn: ModuleType) -> Any:
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def _cnn(nn: ModuleType) -> Any:
    blocks = [(nn.Conv2d(*pair, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)) for pair in ((1, 32), (32, 64))]
    return nn.Sequential(
        *blocks[0], *blocks[1], nn.Flatten(), nn.Linear(64 * 7 * 7, 128), nn.ReLU(), nn.Linear(128, 10)
    )


def _over_tokens(nn: ModuleType, body: Any) -> Any:
    class OverTokens(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.embedding, self.body, self.head = nn.Embedding(TOKENS, WIDTH), body, nn.Linear(WIDTH, TOKENS)

        def forward(self, tokens: Any) -> Any:
            hidden = self.body(self.embedding(tokens))
            return self.head(hidden[0] if isinstance(hidden, tuple) else hidden).reshape(-1, TOKENS)

    return OverTokens()


def _lstm(nn: ModuleType) -> Any:
    return _over_tokens(nn, nn.LSTM(WIDTH, WIDTH, batch_first=True))


def _transformer(nn: ModuleType) -> Any:
    layers = (
        nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, dropout=0.0, batch_first=True) for _ in range(2)
    )
    return _over_tokens(nn, nn.Sequential(*layers))


@dataclass(frozen=True)
class Model:
    name: str
    build: Callable[..., Any]
    in_jax: Callable[..., Any]
    batch_shape: Shape
    classes: int
    products: int
    """Multiplications for one label, forward and backward. Each weight has 3, or 2 if its input needs no gradient."""
    batches: int = 1
    """With several, each step slices the next from one tensor."""

    def case(self, interface: str, *aims: targets.Target) -> Case:
        peers = {
            "torch": partial(self._in_torch, partial),
            "torch.compile": partial(self._in_torch, torch_compile),
            "jax.jit": self._in_jax,
        }
        ours, truth = partial(self._on_device, interface), partial(self.true_loss, CHECKED_STEP)
        name = f"{self.name}, {interface}"
        return Case("training steps", name, ours, peers, truth, CHECKED_STEP, targets=aims, work=self._work)

    def true_loss(self, step: int) -> nk.Tensor:
        """From our eager operations in float64, which the peers confirm."""
        model = self.build(nn=nk.nn).to("cpu").to(nk.float64)
        return result_of(self._fed(self._step(nk, model, widened_tensor), widened_tensor), step)

    @cached_property
    def _weights(self) -> dict[str, np.ndarray]:
        nk.manual_seed(0)
        return {key: value.numpy() for key, value in self.build(nn=nk.nn).state_dict().items()}

    @cached_property
    def _data(self) -> tuple[np.ndarray, np.ndarray]:
        random, shape = np.random.default_rng(0), (self.batches * self.batch_shape[0], *self.batch_shape[1:])
        if self.classes == TOKENS:
            return random.integers(TOKENS, size=shape), random.integers(TOKENS, size=math.prod(shape))
        return random.standard_normal(shape, np.float32), random.integers(self.classes, size=shape[0])

    def _work(self) -> Work:
        """Adam reads and writes each weight and its two moments."""
        state_bytes = 3 * sum(each.nbytes for each in self._weights.values())
        return Work(2 * state_bytes, 2 * self.products * len(self._data[1]) // self.batches)

    def _on_device(self, interface: str, device: nk.Device) -> Call:
        convert = partial(nk.tensor, device=device)
        step = self._step(nk, self.build(nn=nk.nn).to(device), convert)
        return self._fed(nk.compile(step) if interface == "nk.compile" else step, convert)

    def _in_torch(self, wrap: Callable[..., Any]) -> Call:
        torch = peer("torch")
        model = self.build(nn=torch.nn).to(torch_device(), memory_format=torch.channels_last)
        return self._fed(self._step(torch, model, on_torch, wrap, fused=True), on_torch)

    def _in_jax(self) -> Call:
        # Slicing a JAX array is slower than handing over a slice of numpy's.
        convert = peer("jax").numpy.asarray if self.batches == 1 else np.asarray
        return self._fed(jax_models.training(self.in_jax, self._weights, RATE), convert)

    def _step(
        self,
        library: ModuleType,
        model: Any,
        convert: Convert,
        wrap: Callable[..., Any] = partial,
        **adam: Any,
    ) -> Callable[[Any, Any], Any]:
        model.load_state_dict({key: convert(value) for key, value in self._weights.items()})
        optimizer = library.optim.Adam(model.parameters(), lr=RATE, **adam)
        cross_entropy = library.nn.functional.cross_entropy
        loss_of = wrap(lambda batch, labels: cross_entropy(model(batch), labels))

        def step(batch: Any, labels: Any) -> Any:
            optimizer.zero_grad()
            loss = loss_of(batch, labels)
            loss.backward()
            optimizer.step()
            return loss

        return step

    def _fed(self, step: Callable[[Any, Any], Any], convert: Convert) -> Call:
        samples, labels = map(convert, self._data)
        if self.batches == 1:
            return partial(step, samples, labels)
        size = self.batch_shape[0]
        parts = cycle(slice(start, start + size) for start in range(0, size * self.batches, size))
        return lambda: step(samples[(part := next(parts))], labels[part])


TINY_MLP = Model(
    "tiny MLP 16-32-4, batch 32",
    partial(_mlp, 16, 32, 4),
    jax_models.mlp,
    (32, 16),
    4,
    2 * 16 * 32 + 3 * 32 * 4,
)
MLP = Model(
    "MLP 784-512-512-10, batch 128",
    partial(_mlp, 784, 512, 512, 10),
    jax_models.mlp,
    (128, 784),
    10,
    2 * 784 * 512 + 3 * 512 * (512 + 10),
)
CNN = Model(
    "CNN 32-64-128, batch 64",
    _cnn,
    jax_models.cnn,
    (64, 1, 28, 28),
    10,
    2 * 28 * 28 * 9 * 32 + 3 * (14 * 14 * 9 * 32 * 64 + 128 * (64 * 7 * 7 + 10)),
)
LSTM = Model(
    "LSTM 128, 32 sequences of 32", _lstm, jax_models.lstm, (32, 32), TOKENS, 3 * WIDTH * (8 * WIDTH + TOKENS)
)
TRANSFORMER = Model(
    "transformer 2x128, 16 sequences of 64",
    _transformer,
    jax_models.transformer,
    (16, 64),
    TOKENS,
    3 * WIDTH * (2 * (12 * WIDTH + 2 * 64) + TOKENS),
)


def cases() -> Iterator[Case]:
    for model in (TINY_MLP, MLP, CNN):
        yield model.case("nk.compile", targets.STEP, targets.STEP_BESIDE_COMPILERS, targets.STEP_MEMORY)
    for model in (LSTM, TRANSFORMER):
        yield model.case("nk.compile", targets.SEQUENCE_STEP, targets.STEP_MEMORY)
    for model in (TINY_MLP, MLP):
        yield model.case("eager")
    yield replace(TINY_MLP, name="tiny MLP 16-32-4, batches `x[i:i+32]`", batches=2000).case("nk.compile")
