"""The interface between the engine and a backend."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Protocol, TypeAlias

import numpy as np

from neureka_py.base.dtypes import DType
from neureka_py.base.spec import Place, Spec
from neureka_py.ir.kernel import Array, Kernel, Launcher

HostArray: TypeAlias = np.ndarray[Any, Any]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
"""How many this process may run on."""


def argument_slots(dtype: DType) -> int:
    """How many of `max_arguments` a number takes. Each has 8 bytes, and a complex128 may need one to align it."""
    return 3 if dtype.itemsize > 8 else 1


class Movable(Protocol):
    """A tensor, to a device that borrows it."""

    def _visiting(self, device: Device) -> AbstractContextManager[None]: ...


class Device(Place, ABC):
    """Somewhere that tensors live and operations run."""

    kind: str
    """The key under which algorithms list their implementations for this device."""
    name: str
    vendor = ""
    is_gpu = False
    speed = 0.0
    """A rough rank among devices, for "auto", "gpu" and the name of a kind."""
    max_arguments = 512
    """How many pointers, numbers and strides one fused kernel may take; see `argument_slots`."""
    min_reused_size = 0
    """From how many elements on it pays to write a result over an argument that is no longer needed."""
    min_run = 4096
    """From what length of the innermost axis on a kernel runs as fast as one with a single axis."""
    can_link = False
    """Whether it has a `link` of its own."""
    is_settled = True
    """False while it is not known whether a replay was lost; see `settle`."""

    def __repr__(self) -> str:
        return f"<device {self.key}: {self.name}>"

    @abstractmethod
    def allocate(self, spec: Spec) -> Array:
        """Uninitialised memory for a dense spec."""

    @abstractmethod
    def upload(self, array: HostArray) -> Array:
        """A contiguous copy of a numpy array."""

    @abstractmethod
    def download(self, array: Array, spec: Spec) -> HostArray:
        """The values as a numpy array, which may share memory."""

    @abstractmethod
    def view(self, source: Spec, spec: Spec, offset: int) -> Callable[[Array], Array]:
        """A function from an array laid out as `source` to the view that starts `offset` elements on."""

    def sliced(self, array: Array, source: Spec, spec: Spec, offset: int, slices: tuple[slice, ...]) -> Array:
        """One `view`, which takes these slices and then drops some axes of length 1."""
        return self.view(source, spec, offset)(array)

    @abstractmethod
    def owner(self, array: Array) -> Hashable:
        """A value that is equal for any two arrays that may share memory."""

    def share(self, array: HostArray) -> tuple[Array, Spec] | None:
        """The numpy array's own memory, if this device can compute on it."""
        return None

    def compile(self, kernel: Kernel) -> Launcher:
        """Build a fused kernel. Only a device whose algorithms are fused forms needs this."""
        raise NotImplementedError(f"device {self} does not compile fused kernels")

    def link(
        self, function: Callable[..., Sequence[Array]], specs: Sequence[Spec], is_replayed: bool
    ) -> Callable[..., Sequence[Array]]:
        """A quicker equal of `function`, which only allocates, views and launches, the same on every call.

        It takes arrays and numbers of these specs. `is_replayed` says that it belongs to a compiled function.
        """
        return function

    def refusal(self, dtype: DType) -> str | None:
        """Why this device cannot hold `dtype`, with the fix, or None."""
        return None

    def fault(self) -> str | None:
        """Why this device, though listed, cannot be used, or None."""
        return None

    def details(self) -> list[str]:
        """Lines about the driver and its limits, for a bug report."""
        return []

    def tune(self) -> Iterator[str]:
        """Measure this device's competing algorithms and remember the winners, yielding lines of progress."""
        yield f"{self} has nothing to tune"

    def synchronize(self) -> None:
        """Wait until all work sent so far is done."""

    def settle(self) -> None:
        """Find out which replays so far were lost, and `lose` those. Their error waits for the next read."""

    def release_memory(self) -> None:
        """Give back the memory that is pooled for reuse."""

    @contextmanager
    def borrow(self, *tensors: Movable) -> Iterator[Device]:
        """Keep `tensors` on this device for one block. They go home afterwards, even if it raises."""
        with ExitStack() as visits:
            for tensor in tensors:
                visits.enter_context(tensor._visiting(self))
            yield self


def device_of(spec: Spec) -> Device:
    """The device of a spec that is not a Python number's."""
    assert spec.device is not None
    return spec.device  # type: ignore[return-value]
