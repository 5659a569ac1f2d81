"""The interface between the engine and a backend."""

from __future__ import annotations

import importlib
import os
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from neureka_py.base.dtypes import DType
from neureka_py.base.spec import Spec

if TYPE_CHECKING:
    from neureka_py.core.registry.algorithm import Algorithm
    from neureka_py.core.tensors.tensor import Tensor
    from neureka_py.ir.kernel import Kernel

# A device's own handle on some memory. The engine only passes it around, next to its Spec.
Array: TypeAlias = Any
HostArray: TypeAlias = np.ndarray[Any, Any]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
"""How many this process may run on."""


class Replay:
    """One call of a compiled function. An index out of range loses it, and what it did on the host is undone."""

    may_report_later = False
    is_lost = False
    _undos: tuple[Callable[[], None], ...] = ()

    def if_lost(self, undo: Callable[[], None]) -> None:
        self._undos = (undo, *self._undos)

    def lose(self) -> None:
        self.is_lost = True
        undos, self._undos = self._undos, ()
        for undo in undos:
            undo()


class ContainedReplay(Replay):
    """It changes its state in place, where a device can hold the writes back, so its error need not come at once."""

    may_report_later = True


REPLAYING: ContextVar[Replay | None] = ContextVar("neureka_py.replaying", default=None)
current_replay = REPLAYING.get


def is_replaying() -> bool:
    """Whether a compiled function is being replayed for which a device should not make the host wait."""
    replay = current_replay()
    return replay is not None and replay.may_report_later


def argument_slots(dtype: DType) -> int:
    """How many of `max_arguments` a number takes. Each has 8 bytes, and a complex128 may need one to align it."""
    return 3 if dtype.itemsize > 8 else 1


class Launcher(NamedTuple):
    """A compiled Kernel. `run` takes the kernel's arguments and returns its fresh results."""

    run: Callable[..., Sequence[Array]]
    source: str


class Device(ABC):
    """Somewhere that tensors live and operations run."""

    kind: str
    """The key under which algorithms list their implementations for this device."""
    key: str
    """What `nk.device` finds it by."""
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

    def __str__(self) -> str:
        return self.key

    def __repr__(self) -> str:
        return f"<device {self.key}: {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        from neureka_py.runtime.discovery import device

        return device, (self.key,)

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

    def synchronize(self) -> None:  # noqa: B027
        """Wait until all work sent so far is done."""

    def settle(self) -> None:  # noqa: B027
        """Find out which replays so far were lost, and `lose` those. Their error waits for the next read."""

    def release_memory(self) -> None:  # noqa: B027
        """Give back the memory that is pooled for reuse."""

    @contextmanager
    def borrow(self, *tensors: Tensor) -> Iterator[Device]:
        """Keep `tensors` on this device for one block. They go home afterwards, even if it raises."""
        with ExitStack() as visits:
            for tensor in tensors:
                visits.enter_context(tensor._visiting(self))
            yield self


class Backend(ABC):
    """A plug-in, named in the entry-point group `neureka_py.backends` after its kind of device."""

    @abstractmethod
    def devices(self) -> Sequence[Device]:
        """The devices on this machine. Called once."""

    def algorithms(self) -> Iterable[tuple[str, Algorithm]]:
        """Pairs of an operation's name and an algorithm to add to it."""
        return ()

    def advice(self) -> str:
        """What to install when none of this backend's devices will do."""
        return ""


def algorithms_in(package: str) -> list[tuple[str, Algorithm]]:
    """What the modules of a backend's package list in their `ALGORITHMS`. They may share one list."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    modules = [importlib.import_module(each.name) for each in found]
    return [*dict.fromkeys(entry for module in modules for entry in getattr(module, "ALGORITHMS", ()))]
