"""Building OpenCL programs, several at a time, and keeping them in memory and on disk."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pyopencl as cl

from neureka_opencl.runtime.context import DeviceContext
from neureka_py import DeviceError
from neureka_py.backend import CORES, disk_cache

MAX_HELD = 1024
_THREADS = min(CORES, 8)
# These drivers cache binaries themselves, and PoCL would compile a second time to give us one.
_SELF_CACHING = ("Portable Computing Language", "NVIDIA", "Oclgrind")


class ProgramCache:
    def __init__(self, device: DeviceContext) -> None:
        self._device = device
        self._held: dict[str, cl.Program] = {}
        self._queued: set[str] = set()
        self._options = ["-w"]
        if device.handle.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT:
            self._options.append("-cl-fp32-correctly-rounded-divide-sqrt")

    def get(self, source: str) -> cl.Program:
        with self._device.lock:
            if source not in self._held:
                self.build([source])
            return self._held[source]

    def build_later(self, sources: Iterable[str]) -> None:
        """Add these to the next parallel build, so that a later call need not wait for them."""
        with self._device.lock:
            self._queued.update(sources)

    def build(self, sources: Iterable[str]) -> None:
        with self._device.lock:
            wanted, self._queued = self._queued.union(sources), set()
            # The longest first, so that the threads finish together.
            missing = sorted((each for each in wanted if each not in self._held), key=len, reverse=True)
            if not missing:
                return
            for oldest in [*self._held][:-MAX_HELD]:
                del self._held[oldest]
            self._device.builds += len(missing)
            build_one = partial(self._build, self._device.context)
            with (
                warnings.catch_warnings(action="ignore", category=cl.CompilerWarning),
                ThreadPoolExecutor(_THREADS) as threads,
            ):
                built = threads.map(build_one, missing) if len(missing) > 1 else map(build_one, missing)
                self._held.update(zip(missing, built, strict=True))

    def clear(self) -> None:
        with self._device.lock:
            self._held = {}

    def _build(self, context: cl.Context, source: str) -> cl.Program:
        device = self._device
        key = "\n".join([device.identity, *self._options, source])
        is_cached = not any(name in device.name for name in _SELF_CACHING)
        if is_cached and (binary := disk_cache.read("programs", key)):
            with suppress(cl.Error):
                return self._built(cl.Program(context, [device.handle], [binary]))
        try:
            program = self._built(cl.Program(context, source))
        except cl.Error as error:
            raise DeviceError(
                f"{device} ({device.name}) failed to build a kernel: {error}\n{source}"
            ) from None
        if is_cached:
            disk_cache.write("programs", key, bytes(program.binaries[0]))
        return program

    def _built(self, program: cl.Program) -> cl.Program:
        program.build(self._options, cache_dir=False)  # type: ignore[arg-type]
        return program
