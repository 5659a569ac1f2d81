"""Errors that only a kernel can see, such as an index out of range."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from neureka_opencl.recording import FLAG, GUARD, Watch, current_recording
from neureka_py import IndexingError
from neureka_py.backend import is_replaying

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
        self._value = np.zeros(1, np.int32)

    @cached_property
    def flag(self) -> Memory:
        """The flag, with a zero behind it."""
        return self._device.upload(np.zeros(2, np.int32))

    def guard(self, is_watched: bool = False) -> Memory:
        """What a kernel that overwrites memory must find to be zero."""
        if current_recording() is not None:
            return GUARD, 0
        return self.flag[0], 0 if is_watched or is_replaying() else 1

    def watch(
        self, launch: Callable[[Memory], None], explain: Callable[..., None], evidence: Sequence[Memory]
    ) -> None:
        """Launch kernels that may set the flag. If one does, `explain(*evidence)` is to raise the error."""
        if (recording := current_recording()) is not None:
            launch((FLAG, 0))
            recording.watches.append(Watch(explain, evidence))
            return
        with self._device.lock:
            launch(self.flag)
            self.expect([partial(explain, *evidence)])

    def expect(self, explanations: Sequence[Callable[[], None]]) -> None:
        """Note that the kernels just launched may set the flag."""
        self._unchecked += explanations
        if not is_replaying():
            self.check()

    def check(self) -> bool:
        """Raise the error that a kernel has reported, if any. Says whether that meant waiting for the device."""
        if not self._unchecked:
            return False
        with self._device.lock:
            explanations = list(self._unchecked)
            self._unchecked.clear()
            self._device.read(self._value, self.flag[0], 0)
            if self._value[0]:
                del self.flag
                for explain in explanations:
                    explain()
                raise IndexingError(
                    "an index was out of range in a compiled function; it has written nothing since"
                )
        return True
