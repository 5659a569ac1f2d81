"""Checking, timing and reporting one case at a time."""

from __future__ import annotations

import gc
import importlib
import math
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from types import SimpleNamespace

import numpy as np

import neureka_py as nk

SETTINGS = SimpleNamespace(on_gpu=False, only_peers=None)
ROUNDS = 3
SETTLE_SECONDS = (
    0.12  # Idle worker threads of BLAS and OpenMP spin about this long, at the next one's expense.
)


@dataclass
class Case:
    """`ours(device)` and each of `peers` set up and return the function to time. `expected` gives the truth."""

    group: str
    name: str
    ours: Callable
    peers: dict[str, Callable]
    expected: Callable
    tolerance: float = 1e-4


@dataclass
class Row:
    case: Case
    seconds: dict[str, float] = field(default_factory=dict)
    first_call: dict[str, float] = field(default_factory=dict)

    @property
    def fastest_peer(self):
        return min(
            (name for name in self.seconds if name in self.case.peers), key=self.seconds.get, default=None
        )

    def speedup(self, device_key):
        return self.seconds.get(self.fastest_peer, math.nan) / self.seconds[device_key]


@cache
def peer(name):
    """The peer's module. A case that asks for one that is not installed goes without it."""
    module = importlib.import_module(name)
    if name == "torch":
        module._dynamo.config.recompile_limit = 1000
    if name == "jax":
        module.config.update("jax_enable_x64", True)
    return module


def torch_device():
    """PyTorch computes on the GPU when we are timed on one, and then without TF32."""
    torch = peer("torch")
    if not SETTINGS.on_gpu:
        return "cpu"
    if not torch.accelerator.is_available():
        raise ImportError("this PyTorch has no GPU")
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    return torch.accelerator.current_accelerator()


def on_torch(array):
    return peer("torch").tensor(array, device=torch_device())


def on_cupy(array):
    if not SETTINGS.on_gpu:
        raise ImportError("CuPy is a peer only on a GPU")
    return peer("cupy").asarray(array)


def as_arrays(result):
    parts = result if isinstance(result, tuple | list) else [result]
    parts = [part.detach().cpu() if hasattr(part, "detach") else part for part in parts]
    return [np.asarray(part.get() if hasattr(part, "get") else part) for part in parts]


def synchronised(function, wait):
    def call():
        result = function()
        wait()
        return result

    return call


def _contenders(case, devices):
    """For each name, what sets up a function that returns only when its work is done."""
    ours = {d.key: partial(_ours, case, d) for d in devices}
    if not SETTINGS.on_gpu:
        return ours | case.peers

    def on_card(name, setup):
        function = setup()
        is_cupy = name == "cupy"
        return synchronised(
            function,
            peer("cupy").cuda.runtime.deviceSynchronize if is_cupy else peer("torch").accelerator.synchronize,
        )

    return ours | {
        name: partial(on_card, name, setup)
        for name, setup in case.peers.items()
        if name.startswith(("torch", "cupy"))
    }


def _ours(case, device):
    return case.ours(device) if device.kind == "cpu" else synchronised(case.ours(device), device.synchronize)


def measure(case, devices, seconds):
    """Check every contender's result, then time them in turns, so that noise falls on all alike."""
    row, functions = Row(case), {}
    try:
        expected = as_arrays(case.expected())
    except (ImportError, OSError) as error:
        print(f"  note: {case.name} is left out: {str(error).splitlines()[0]}", flush=True)
        return None
    for name, setup in _contenders(case, devices).items():
        if name in case.peers and SETTINGS.only_peers and name not in SETTINGS.only_peers:
            continue
        try:
            functions[name] = setup()
        except ImportError:
            continue
        start = time.perf_counter()
        result = functions[name]()
        row.first_call[name] = time.perf_counter() - start
        _check(case, name, as_arrays(result), expected)
        del result
    del expected
    medians = {name: [] for name in functions}
    for _ in range(ROUNDS):
        for name, function in functions.items():
            time.sleep(SETTLE_SECONDS)
            medians[name].append(_median_seconds(function, seconds / ROUNDS))
    row.seconds = {name: statistics.median(times) for name, times in medians.items()}
    nk.empty_cache()
    gc.collect()
    return row


def _check(case, name, found, expected):
    for value, truth in zip(found, expected, strict=True):
        scale = np.abs(truth).max(initial=0)
        close = value.shape == truth.shape and np.allclose(
            value, truth, case.tolerance, case.tolerance * scale
        )
        if not close and name in case.peers:
            print(f"  note: {name} misses the tolerance on {case.name}", flush=True)
        elif not close:
            raise AssertionError(f"{name} gives a wrong result for {case.group}: {case.name}")


def _median_seconds(function, budget):
    function()
    start = time.perf_counter()
    function()
    batch = max(1, int(1e-3 / (time.perf_counter() - start)))
    times, end = [], time.perf_counter() + budget
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        for _ in range(batch):
            function()
        times.append((time.perf_counter() - start) / batch)
    return statistics.median(times)


def duration(seconds):
    scale, unit = (1e6, "us") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def report(group, rows: Iterable[Row], devices, verbose):
    """Print a Markdown table as its rows arrive, then the geometric means."""
    keys = [device.key for device in devices]
    print(f"\n### {group}\n\n| case | fastest peer | {' | '.join(keys)} |\n|{'---|' * (2 + len(keys))}")
    done = []
    for row in filter(None, rows):
        done.append(row)
        ours = [f"{duration(row.seconds[key])}, **{row.speedup(key):.2f}x**" for key in keys]
        best = (
            f"{row.fastest_peer} {duration(row.seconds[row.fastest_peer])}"
            if row.fastest_peer
            else "none installed"
        )
        print(f"| {row.case.name} | {best} | {' | '.join(ours)} |", flush=True)
        if verbose:
            print("|", ", ".join(f"{name} {duration(each)}" for name, each in row.seconds.items()), "|")
    if not done:
        return
    means = [math.exp(statistics.fmean(math.log(row.speedup(key)) for row in done)) for key in keys]
    print(f"| geometric mean | | {' | '.join(f'**{mean:.2f}x**' for mean in means)} |")
    names = dict.fromkeys(name for row in done for name in row.first_call)
    firsts = {
        name: statistics.median(r.first_call[name] for r in done if name in r.first_call) for name in names
    }
    print(
        "\nFirst call, compiling included (median):",
        ", ".join(f"{n} {duration(t)}" for n, t in firsts.items()),
    )
