"""Finding devices. A backend is imported only when a key may name one of its devices."""

from __future__ import annotations

import copyreg
import os
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import ParamSpec, TypeVar

from neureka_py.base.caches import clear_caches
from neureka_py.base.errors import DeviceError, suggest
from neureka_py.base.locks import SafeLock
from neureka_py.runtime.backend import Backend
from neureka_py.runtime.device import Device

P = ParamSpec("P")
T = TypeVar("T")
DeviceLike = Device | str | None

_VENDORS = ("amd", "intel", "nvidia", "apple")
_PYTORCH_GPUS = ("cuda", "mps", "xpu", "rocm", "hip")
_loaded: dict[str, tuple[Backend, Sequence[Device]]] = {}
_loading = SafeLock()
_default: ContextVar[DefaultDevice | None] = ContextVar("neureka_py.default_device", default=None)
on_load: list[Callable[[Backend], None]] = []
"""These are called with each backend before its devices are handed out."""


class DefaultDevice:
    """Where tensors are made that name no device, for the length of one call. None leaves that as it is."""

    def __init__(self, device: Device | None) -> None:
        outer = _default.get()
        self.device: Device | None = device or (outer.device if outer else None)
        self.was_read = False

    def call(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        outer = _default.get()
        try:
            _default.set(self)
            return function(*args, **kwargs)
        finally:
            _default.set(outer)


def devices() -> list[Device]:
    """Every device of every installed backend."""
    return [found for kind in _plug_ins() for found in _load(kind)[1]]


def device(key: DeviceLike = None) -> Device:
    """The device for a key such as "cpu", "gpu", "opencl:1", "nvidia" or "auto". None gives the default."""
    if isinstance(key, Device):
        return key
    if key is None:
        if (default := _default.get()) is not None:
            default.was_read = True
            if default.device is not None:
                return default.device
        return _find(os.environ.get("NEUREKA_DEVICE") or "cpu")
    if not isinstance(key, str):
        raise DeviceError(f"a device is named by a string such as 'cpu' or 'gpu', not by {key!r}")
    return _find(key.strip().lower())


def opened_devices() -> list[Device]:
    """The devices of the backends that are already in use."""
    return [found for _, listed in list(_loaded.values()) for found in listed]


def synchronize(key: DeviceLike = None) -> None:
    """Wait for one device, or for all that are in use, to finish their work."""
    for each in opened_devices() if key is None else [device(key)]:
        each.synchronize()


def empty_cache() -> None:
    """Drop every cached plan, and give back the memory that devices hold for reuse."""
    clear_caches()
    for each in opened_devices():
        each.release_memory()


@cache
def _plug_ins() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="neureka_py.backends")}


def _load(kind: str) -> tuple[Backend, Sequence[Device]]:
    with _loading:
        if kind not in _loaded:
            backend: Backend = _plug_ins()[kind].load()
            listed = backend.devices()
            for kind_of_device in set(map(type, listed)):
                copyreg.pickle(kind_of_device, lambda each: (device, (each.key,)))
            for listener in on_load:
                listener(backend)
            _loaded[kind] = backend, listed
        return _loaded[kind]


@cache  # Only keys that name a device are kept, and those are few.
def _find(key: str) -> Device:
    kind = key.partition(":")[0]
    if kind in _plug_ins():
        candidates = [found for found in _load(kind)[1] if key in (kind, found.key)]
    elif key in ("auto", "gpu", *_VENDORS):
        wanted = {"auto": lambda _: True, "gpu": lambda found: found.is_gpu}
        candidates = list(filter(wanted.get(key, lambda found: found.vendor == key), devices()))
    else:
        keys = [*_plug_ins(), "auto", "gpu", *_VENDORS]
        hint = suggest("gpu" if kind in _PYTORCH_GPUS else key, keys)
        raise DeviceError(f"unknown device {key!r:.60}: the keys are {', '.join(keys)}{hint}")
    for candidate in sorted(candidates, key=lambda found: -found.speed):
        if candidate.fault() is None:
            return candidate
    found = [f"  {each}: {each.name} {each.fault() or ''}".rstrip() for each in devices()]
    advice = filter(None, (backend.advice() for backend, _ in _loaded.values()))
    raise DeviceError("\n".join([f"no working device matches {key!r}. Found:", *found, *advice]))
