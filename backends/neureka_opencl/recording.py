"""Listing the launches that a function makes, by running it on stand-ins for its buffers and numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from neureka_py.backend import Spec

if TYPE_CHECKING:
    from neureka_opencl.device import Memory
    from neureka_opencl.launch import BoundKernel


@dataclass(eq=False)
class StandIn:
    """An argument, or a buffer of this spec that the function allocates."""

    spec: Spec | None = None

    @property
    def nbytes(self) -> int:
        return self.spec.size * self.spec.dtype.itemsize if self.spec else 0


class Launch(NamedTuple):
    kernel: BoundKernel
    memories: Sequence[Memory]
    numbers: Sequence[Any]


class Watch(NamedTuple):
    """What raises the error, should a kernel report a fault, and the memories that it reads to do so."""

    explain: Callable[..., None]
    evidence: Sequence[Memory]


SCRATCH = StandIn()
FLAG, GUARD = StandIn(), StandIn()
"""Stand for what `Faults` hands out."""


class Recording:
    def __init__(self, function: Callable[..., Sequence[Memory]], specs: Sequence[Spec]) -> None:
        self.arguments = [StandIn() for _ in specs]
        self.launches: list[Launch] = []
        self.watches: list[Watch] = []
        given = [(each, 0) if spec.device else each for each, spec in zip(self.arguments, specs, strict=True)]
        outside = current_recording()
        try:
            _RECORDING.set(self)
            self.results = function(*given)
        finally:
            _RECORDING.set(outside)


_RECORDING: ContextVar[Recording | None] = ContextVar("neureka_opencl.recording", default=None)
current_recording = _RECORDING.get
