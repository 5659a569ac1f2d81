"""Errors that only a kernel can see, such as an index out of range."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyopencl as cl

from neureka_opencl.runtime.capture import FLAG, GUARD, BoundsCheck, current_capture
from neureka_opencl.runtime.context import DeviceContext
from neureka_opencl.runtime.memory import Memory
from neureka_py import IndexingError
from neureka_py.backend import Replay, current_replay

MAX_OPEN = 1024
_MAX_EXPLAINED = 32  # The indices of older calls are let go.
_CLEAR, _SET, _FIRST = range(3)  # Two flags that never change come before those of the calls.


@dataclass(eq=False)
class _PendingCheck:
    """A call whose flag has yet to be read."""

    replay: Replay
    flag: Memory
    explanations: Sequence[Callable[[], None]] = ()


class ErrorFlags:
    """Each call that indexes has a flag on the device. Once that is set, its kernels overwrite nothing.

    Most calls read their flag before they return. A contained replay leaves that to the next read of a value,
    which also raises its error.
    """

    def __init__(self, device: DeviceContext) -> None:
        self._device = device
        self._open: dict[Replay, _PendingCheck] = {}
        self._explained: list[_PendingCheck] = []
        self._last_watched: cl.Event | None = None
        self._unreported: IndexingError | None = None

    @cached_property
    def _flags(self) -> Any:
        return self._device.upload((np.arange(_FIRST + MAX_OPEN) == _SET).astype(np.int32))[0]

    def guard(self) -> Memory:
        """What a kernel that overwrites memory must find to be zero."""
        if current_capture() is not None:
            return GUARD, 0
        if (replay := current_replay()) is None:
            return self._flags, _CLEAR
        call = self._open.get(replay)
        return call.flag if call else (self._flags, _SET if replay.is_lost else _CLEAR)

    def watch(
        self, launch: Callable[[Memory], None], explain: Callable[..., None], evidence: Sequence[Memory]
    ) -> None:
        """Launch kernels that may set a flag. If one does, `explain(*evidence)` is to raise the error."""
        if (capture := current_capture()) is not None:
            launch((FLAG, 0))
            capture.watches.append(BoundsCheck(explain, evidence))
            return
        with self._device.lock:
            call = self.open_call()
            launch(call.flag)
            self.expect(call, [partial(explain, *evidence)])
            self.conclude(call)

    def open_call(self) -> _PendingCheck:
        """Hold the device's lock from here to `conclude`."""
        replay = current_replay() or Replay()
        if replay not in self._open:
            if len(self._open) == MAX_OPEN:
                self.settle()
            place = _SET if replay.is_lost else _FIRST + len(self._open)
            call = self._open[replay] = _PendingCheck(replay, (self._flags, place))
            self._device.is_settled = False
            self._explained.append(call)
            if len(self._explained) > _MAX_EXPLAINED:
                self._explained.pop(0).explanations = ()
        self._last_watched = None
        return self._open[replay]

    def expect(self, call: _PendingCheck, explanations: Sequence[Callable[[], None]]) -> None:
        """Note that the launches so far may set the call's flag, and the next will not."""
        call.explanations = [*call.explanations, *explanations]
        self._last_watched = self._device.latest_launch

    def conclude(self, call: _PendingCheck) -> None:
        if not call.replay.may_report_later:
            self._read(self._last_watched, call.replay)

    def settle(self) -> None:
        """Read the flags while the launches after the last watched one go on, so that the device stays busy."""
        if self._open:
            with self._device.lock:
                self._read(self._last_watched, current_replay())

    def check(self) -> bool:
        """Raise the error that a kernel has reported, if any. Says whether that meant waiting for all work."""
        if not self._open and self._unreported is None:
            return False
        with self._device.lock:
            has_waited = bool(self._open)
            self._read(None, current_replay())
            error, self._unreported = self._unreported, None
        if error is not None:
            raise error
        return has_waited

    def _read(self, after: cl.Event | None, running: Replay | None) -> None:
        """Lose the calls whose flags are set. Only the `running` one raises here, so that no good one is lost too."""
        if not self._open:
            return
        flags = np.empty(_FIRST + len(self._open), np.int32)
        self._device.read(flags, self._flags, 0, after)
        lost = [call for call in self._open.values() if flags[call.flag[1]]]
        if lost:
            del self._flags
        self._open, self._explained, self._device.is_settled = {}, [], True
        for call in reversed(lost):
            call.replay.lose()
        earlier = [call for call in lost if call.replay is not running]
        if earlier and self._unreported is None:
            self._unreported = self._error_of(earlier[0])
            self._unreported.add_note(
                "This was an earlier call of a compiled function, which has been skipped."
            )
        for call in lost:
            if call.replay is running:
                raise self._error_of(call)

    def _error_of(self, call: _PendingCheck) -> IndexingError:
        unreported, self._unreported = (
            self._unreported,
            None,
        )  # Explaining reads values, which would raise it.
        try:
            for explain in call.explanations:
                explain()
        except IndexingError as error:
            return error
        finally:
            self._unreported = unreported
        return IndexingError("an index was out of range in a compiled function")
