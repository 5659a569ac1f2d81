"""Errors that only a kernel can see, such as an index out of range."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from neureka_py import IndexingError
from neureka_py.backend import is_replaying, spec_of

if TYPE_CHECKING:
    from neureka_opencl.device import Memory, OpenCLDevice


class Faults:
    """A flag on the device. An eager call reads it at once.

    A compiled function must not wait, so its flag is read with the next value that the host asks for. Until
    then its kernels overwrite nothing, so a bad batch cannot spoil the parameters.
    """

    def __init__(self, device: OpenCLDevice) -> None:
        self._device = device
        self._unchecked: deque[Callable[[], None]] = deque(maxlen=16)

    @cached_property
    def _flags(self) -> Memory:
        """The flag, then a zero."""
        return self._device.upload(np.zeros(2, np.int32))

    def guard(self) -> Memory:
        """What a kernel that overwrites memory must find to be zero."""
        return self._flags[0], 0 if is_replaying() else 1

    @contextmanager
    def watched(self, explain: Callable[[], None]) -> Iterator[Memory]:
        """The flag, for the kernels of a block to set. If one does, `explain` is called to raise the error."""
        with self._device.lock:
            yield self._flags
            self._unchecked.append(explain)
            if not is_replaying():
                self.check()

    def check(self) -> None:
        if not self._unchecked:
            return
        with self._device.lock:
            explanations = list(self._unchecked)
            self._unchecked.clear()
            if explanations and self._device.download(
                self._flags, spec_of((), np.dtype(np.int32), self._device)
            ):
                del self._flags
                for explain in explanations:
                    explain()
                raise IndexingError(
                    "an index was out of range in a compiled function; it has written nothing since"
                )
