"""Whole processes with warm caches, imports included: the command line, and the time to a first gradient."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import neureka_py as nk
from benchmarks import files, inputs, targets
from benchmarks.case import Call, Case
from benchmarks.formulas import Formula
from benchmarks.peers import peer, torch_device

_SUM = "(tanh(x)*x).sum()"
_TAPED = f"x = arange(16, dtype=float32, device={{!r}}).requires_grad_(); {_SUM}.backward(); print(*x.grad.tolist())"
_JITTED = f"import jax; print(*jax.jit(jax.grad(lambda x: {_SUM}))(arange(16, dtype=float32)).tolist())"


def python(*arguments: str | Path, **environment: str) -> str:
    """What a new interpreter prints."""
    command, root = [sys.executable, *arguments], Path(__file__).parents[1]
    # An installed peer comes with its bytecode, so a checkout must be allowed to keep its own.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    finished = subprocess.run(command, capture_output=True, text=True, cwd=root, env=environment)
    if finished.returncode:
        raise RuntimeError(finished.stderr.strip().rpartition("\n")[2])
    return finished.stdout


def _first_gradient() -> Case:
    def script(library: str, body: str) -> Call:
        peer(library)
        text = f"from {library} import arange, float32, tanh; {body}"
        return lambda: np.array(python("-c", text).split(), np.float32)

    peers = {
        "torch": lambda: script("torch", _TAPED.format(torch_device())),
        "jax.jit": partial(script, "jax.numpy", _JITTED),
    }
    x = np.arange(16.0)
    return Case(
        "processes",
        "new process to first gradient",
        lambda device: script("neureka_py", _TAPED.format(device.key)),
        peers,
        lambda: np.tanh(x) + x / np.cosh(x) ** 2,
        checked_call=1,
        targets=(targets.NEW_PROCESS,),
        is_weighed=False,
    )


def _command_line(size: int) -> Case:
    """Beside the script that would do the same. The other peers take longer to import than numpy to finish."""
    formula = Formula("tanh(a*b) + a", (size,))

    def command(*arguments: str) -> Call:
        output, paths = files.scratch("result.npy"), [files.saved(name, (size,), "npy") for name in "ab"]
        output.unlink(missing_ok=True)

        def call() -> Call:
            python(*arguments, *paths, "-o", output)
            return partial(np.load, output)

        return call

    def ours(device: nk.Device) -> Call:
        return command("-m", "neureka_py", "eval", "--device", device.key, "tanh(I[0]*I[1]) + I[0]")

    script = "import sys; from numpy import load, save, tanh; a, b = map(load, sys.argv[1:3])"
    peers = {"numpy": partial(command, "-c", f"{script}; save(sys.argv[-1], {formula.text})")}
    name = f"`{formula.text}`, {inputs.describe(formula.shape)}, command line"
    return Case("processes", name, ours, peers, formula.truth, checked_call=1, is_weighed=False)


def cases() -> Iterator[Case]:
    yield _first_gradient()
    yield _command_line(16)
    yield _command_line(1 << 22)
