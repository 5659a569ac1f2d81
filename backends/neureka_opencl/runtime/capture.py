"""Listing the launches that a function makes, by running it on stand-ins for its buffers and numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

from neureka_opencl.runtime.memory import Memory, Placeholder
from neureka_py.backend import DType, Spec


class KernelConfig:
    """A kernel and its work sizes. Its parameters are (pointer, long offset) pairs, then numbers, then `fixed`."""

    def __init__(self, source: str, name: str, number_dtypes: Sequence[DType]) -> None:
        self.source, self.name, self.number_dtypes = source, name, number_dtypes
        self.fixed: Sequence[Any] = ()
        self.work: tuple[int, ...] = ()
        self.group: tuple[int, ...] = ()
        self.is_small = False
        """It is for a CPU runtime, and so little work that one thread may as well do it all."""


class KernelLaunch(NamedTuple):
    kernel: KernelConfig
    memories: Sequence[Memory]
    numbers: Sequence[Any]


class BoundsCheck(NamedTuple):
    """What raises the error, should a kernel report a fault, and the memories that it reads to do so."""

    explain: Callable[..., None]
    evidence: Sequence[Memory]


SCRATCH = Placeholder()
FLAG, GUARD = Placeholder(), Placeholder()
"""Stand for what `ErrorFlags` hands out."""


class LaunchCapture:
    def __init__(self, function: Callable[..., Sequence[Memory]], specs: Sequence[Spec]) -> None:
        self.arguments = [Placeholder() for _ in specs]
        self.launches: list[KernelLaunch] = []
        self.watches: list[BoundsCheck] = []
        given = [(each, 0) if spec.device else each for each, spec in zip(self.arguments, specs, strict=True)]
        outside = current_capture()
        try:
            _CAPTURE.set(self)
            self.results = function(*given)
        finally:
            _CAPTURE.set(outside)


_CAPTURE: ContextVar[LaunchCapture | None] = ContextVar("neureka_opencl.capture", default=None)
current_capture = _CAPTURE.get
