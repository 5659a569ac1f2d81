"""Capturing the launches that a function makes, as a CUDA graph does, by running it on placeholders."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import NamedTuple

from neureka_opencl.runtime.arguments import Memory, Number, Placeholder, Scalar
from neureka_py.backend import DType, Spec


class KernelConfig:
    """A kernel and its work sizes. Its parameters are (pointer, long offset) pairs, then numbers, then `fixed`."""

    def __init__(self, source: str, name: str, number_dtypes: Sequence[DType]) -> None:
        self.source, self.name, self.number_dtypes = source, name, number_dtypes
        self.fixed: Sequence[Scalar] = ()
        self.work: tuple[int, ...] = ()
        self.group: tuple[int, ...] = ()
        self.is_small = False
        """Whether it runs on a CPU runtime, and is too little work to share among threads."""


class KernelLaunch(NamedTuple):
    kernel: KernelConfig
    memories: Sequence[Memory]
    numbers: Sequence[Number]


class BoundsCheck(NamedTuple):
    """If a kernel sets its error flag, `raise_error(*indices)` finds the bad index and raises IndexingError."""

    raise_error: Callable[..., None]
    indices: Sequence[Memory]


SCRATCH = Placeholder()
"""The pool's scratch buffer."""
FLAG, GUARD = Placeholder(), Placeholder()
"""The call's error flag: as set by the kernels that index, and as tested by those that overwrite an input."""


class LaunchCapture:
    """Runs `function` without launching anything, and lists the launches and bounds checks that it asks for."""

    def __init__(self, function: Callable[..., Sequence[Memory]], specs: Sequence[Spec]) -> None:
        self.arguments = [Placeholder() for _ in specs]
        self.launches: list[KernelLaunch] = []
        self.checks: list[BoundsCheck] = []
        given = [(each, 0) if spec.device else each for each, spec in zip(self.arguments, specs, strict=True)]
        outside = current_capture()
        try:
            _CAPTURE.set(self)
            self.results = function(*given)
        finally:
            _CAPTURE.set(outside)


_CAPTURE: ContextVar[LaunchCapture | None] = ContextVar("neureka_opencl.capture", default=None)
current_capture = _CAPTURE.get
