"""An optimizer's step alone, with fixed gradients. Parameters start at zero, so the check sees only the updates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

import neureka_py as nk
from benchmarks import inputs, jax_models
from benchmarks.case import Call, Case, Work, result_of
from benchmarks.checking import widened_tensor
from benchmarks.formulas import Convert
from benchmarks.inputs import Shape
from benchmarks.peers import on_torch, peer

RATE = 1e-3
# Each optimizer's settings, and how many buffers it keeps for a parameter.
OPTIMIZERS = {"Adam": ({}, 2), "SGD": ({"momentum": 0.9}, 1)}


def _stepping(
    library: ModuleType,
    name: str,
    shape: Shape,
    convert: Convert,
    wrap: Callable[[Call], Call],
    **settings: Any,
) -> Call:
    gradients = inputs.array("a", shape)
    parameters = [convert(np.zeros_like(each)).requires_grad_() for each in gradients]
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter.grad = convert(gradient)
    step = wrap(getattr(library.optim, name)(parameters, lr=RATE, **OPTIMIZERS[name][0], **settings).step)

    def call() -> list[Any]:
        step()
        return parameters

    return call


def _case(name: str, shape: Shape, interface: str) -> Case:
    def ours(device: nk.Device) -> Call:
        wrap = nk.compile if interface == "nk.compile" else partial
        return _stepping(nk, name, shape, partial(nk.tensor, device=device), wrap)

    peers = {
        "torch": lambda: _stepping(peer("torch"), name, shape, on_torch, partial, fused=True),
        "jax.jit": lambda: jax_models.stepping(name, list(inputs.array("a", shape)), RATE),
    }
    return Case(
        "optimizers",
        f"{name}, {shape[0]} tensors of {inputs.describe(shape[1:])}, {interface}",
        ours,
        peers,
        lambda: result_of(_stepping(nk, name, shape, widened_tensor, partial), 3),
        checked_call=3,
        work=lambda: Work(inputs.array("a", shape).nbytes * (2 + 2 * OPTIMIZERS[name][1])),
    )


def cases() -> Iterator[Case]:
    for shape in ((8, 512, 512), (50, 64)):
        for interface in ("eager", "nk.compile"):
            yield _case("Adam", shape, interface)
    yield _case("SGD", (8, 512, 512), "eager")
