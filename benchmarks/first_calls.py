"""First calls, each in a new process whose caches on disk are empty.

The clock starts after the imports. It covers opening the device, setting up, compiling and the call itself.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import neureka_py as nk
from benchmarks import expressions, networks, targets
from benchmarks.case import Call, Case
from benchmarks.checking import as_arrays
from benchmarks.peers import SETTINGS, peer
from benchmarks.processes import python

# The last two are for PyTorch's precompiled headers and pyopencl's generated code.
_CACHES = (
    "NEUREKA_CACHE_DIR",
    "POCL_CACHE_DIR",
    "TORCHINDUCTOR_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "TMPDIR",
    "XDG_CACHE_HOME",
)
_OUR_IMPORTS = ("neureka_py.nn", "neureka_py.optim", "neureka_numpy", "neureka_opencl.device")
_PEERS_IMPORTS = {"torch.compile": ("torch", "torch._inductor.compile_fx"), "jax.jit": ("jax",)}

SUBJECTS = {
    "expression": expressions.value(expressions.TANH, 1_000_003).case("", "string"),
    "step": replace(networks.MLP.case("nk.compile"), expected=partial(networks.MLP.true_loss, 1)),
}


def _in_new_process(subject: str, contender: str | nk.Device) -> Call:
    if contender in _PEERS_IMPORTS:
        peer(_PEERS_IMPORTS[contender][0])

    def call() -> tuple[list[np.ndarray], float]:
        with tempfile.TemporaryDirectory() as folder:
            output, caches = Path(folder, "result.npz"), dict.fromkeys(_CACHES, folder)
            place = "gpu" if SETTINGS.on_gpu else "host"
            printed = python("-m", __name__, subject, str(contender), place, output, **caches)
            with np.load(output) as results:
                return list(results.values()), float(printed.split()[-1])

    return call


def _time_first_call(subject: str, contender: str, place: str, output: str) -> None:
    case, SETTINGS.on_gpu = SUBJECTS[subject], place == "gpu"
    for name in _PEERS_IMPORTS.get(contender, _OUR_IMPORTS):
        peer(name)
    start = time.perf_counter()
    function = case.peers[contender]() if contender in case.peers else case.ours(nk.device(contender))
    results = as_arrays(function())
    print(time.perf_counter() - start)
    np.savez(output, *results)


def cases() -> Iterator[Case]:
    for subject, case in SUBJECTS.items():
        yield Case(
            "first calls, cold caches",
            case.name,
            partial(_in_new_process, subject),
            {name: partial(_in_new_process, subject, name) for name in _PEERS_IMPORTS},
            case.expected,
            checked_call=1,
            targets=(targets.FIRST_CALL,),
            is_weighed=False,
            times_itself=True,
        )


if __name__ == "__main__":
    _time_first_call(*sys.argv[1:])
