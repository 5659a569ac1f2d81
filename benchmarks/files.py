"""Saving and loading, within the system's file cache. Our saves are atomic, and the peers' are not."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

import neureka_py as nk
from benchmarks import inputs
from benchmarks.case import Call, Case, SetUp, Work
from benchmarks.checking import widened
from benchmarks.inputs import Shape
from benchmarks.peers import on_torch, peer, torch_device


class Format(NamedTuple):
    """How numpy's users save and load one array."""

    save: Callable[[Path, np.ndarray], None]
    load: Callable[[Path], np.ndarray]


FORMATS = {
    "npy": Format(np.save, np.load),
    "safetensors": Format(
        lambda path, array: safetensors.numpy.save_file({"a": array}, path),
        lambda path: safetensors.numpy.load_file(path)["a"],
    ),
    "csv": Format(
        partial(np.savetxt, fmt="%.9g", delimiter=","),
        partial(np.loadtxt, dtype=np.float32, delimiter=","),
    ),
}


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def scratch(name: str) -> Path:
    """A path in a folder that goes when the process ends."""
    return Path(_folder().name, name)


@cache
def saved(name: str, shape: Shape, ending: str) -> Path:
    """A file that holds the input of this name."""
    path = scratch(f"{name}-{inputs.describe(shape)}.{ending}")
    FORMATS[ending].save(path, inputs.array(name, shape))
    return path


def _case(
    verb: str, ending: str, shape: Shape, ours: Callable[[nk.Device], Call], peers: dict[str, SetUp]
) -> Case:
    array = partial(inputs.array, "a", shape)
    name = f"{verb} {ending}, {inputs.describe(shape)}"
    return Case(
        "files",
        name,
        ours,
        peers,
        lambda: widened(array()),
        work=lambda: Work(array().nbytes),
        is_weighed=False,
    )


def _loading(ending: str, shape: Shape) -> Case:
    path = partial(saved, "a", shape, ending)

    def ours(device: nk.Device) -> Call:
        load = partial(nk.load, path(), device=device)
        return (lambda: load()["a"]) if ending == "safetensors" else load

    def in_torch() -> Call:
        load = partial(peer("safetensors.torch").load_file, path(), torch_device())
        return lambda: load()["a"].clone()  # Without the copy, the file is mapped and not read.

    peers = {"numpy": lambda: partial(FORMATS[ending].load, path())}
    if ending == "safetensors":
        peers["torch"] = in_torch
    return _case("load", ending, shape, ours, peers)


def _saving(ending: str, shape: Shape) -> Case:
    def saving(save: Callable[[Path, Any], None], convert: Callable[[np.ndarray], Any], writer: str) -> Call:
        array, path = convert(inputs.array("a", shape)), scratch(f"by-{writer}.{ending}")

        def call() -> Call:
            save(path, array)
            return partial(FORMATS[ending].load, path)

        return call

    def save_ours(path: Path, tensor: nk.Tensor) -> None:
        nk.save({"a": tensor} if ending == "safetensors" else tensor, path)

    def save_torch(path: Path, tensor: Any) -> None:
        peer("safetensors.torch").save_file({"a": tensor}, path)

    def ours(device: nk.Device) -> Call:
        return saving(save_ours, partial(nk.tensor, device=device), device.key.replace(":", ""))

    peers = {"numpy": partial(saving, FORMATS[ending].save, np.array, "numpy")}
    if ending == "safetensors":
        peers["torch"] = partial(saving, save_torch, on_torch, "torch")
    return _case("save", ending, shape, ours, peers)


def cases() -> Iterator[Case]:
    for ending, shape in (("npy", (2048, 2048)), ("safetensors", (2048, 2048)), ("csv", (5000, 20))):
        yield _loading(ending, shape)
        yield _saving(ending, shape)
