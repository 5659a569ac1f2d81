"""Errors that only a kernel can see, such as an index out of range."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyopencl as cl

from neureka_opencl.runtime.arguments import Buffer, Memory
from neureka_opencl.runtime.capture import FLAG, GUARD, BoundsCheck, current_capture
from neureka_opencl.runtime.context import DeviceContext
from neureka_py import IndexingError
from neureka_py.backend import Replay, current_replay

MAX_OPEN = 1024
"""How many calls may have unread flags before the host waits to read them."""
_MAX_EXPLAINED = 32  # Older calls release their indices, so their error cannot name the bad one.
# Positions in the buffer of flags: a constant 0, a constant 1, and then one for each call.
_CLEAR, _SET, _FIRST = range(3)


@dataclass(eq=False)
class _PendingCheck:
    """A call whose flag has yet to be read."""

    replay: Replay
    flag: Memory
    raisers: Sequence[Callable[[], None]] = ()


class ErrorFlags:
    """Each call that indexes has a flag on the device. Once that is set, its kernels overwrite nothing.

    Most calls read their flag before they return. A compiled function that only updates its state in place
    (`Replay.may_report_later`) does not wait for it: the next read of any value raises its error.
    """

    def __init__(self, device: DeviceContext) -> None:
        self._device = device
        self._open: dict[Replay, _PendingCheck] = {}
        self._explained: list[_PendingCheck] = []
        self._last_checked: cl.Event | None = None
        self._unreported: IndexingError | None = None

    @cached_property
    def _flags(self) -> Buffer:
        flags: Memory = self._device.upload((np.arange(_FIRST + MAX_OPEN) == _SET).astype(np.int32))
        return flags[0]

    def guard(self) -> Memory:
        """The flag that a kernel must test before it overwrites an input. If it is set, the kernel does nothing."""
        if current_capture() is not None:
            return GUARD, 0
        if (replay := current_replay()) is None:
            return self._flags, _CLEAR
        call = self._open.get(replay)
        return call.flag if call else (self._flags, _SET if replay.is_lost else _CLEAR)

    def launch_checked(
        self, launch: Callable[[Memory], None], raise_error: Callable[..., None], indices: Sequence[Memory]
    ) -> None:
        """Call `launch(flag)`. If its kernels set the flag, `raise_error(*indices)` is called to report it."""
        if (capture := current_capture()) is not None:
            launch((FLAG, 0))
            capture.checks.append(BoundsCheck(raise_error, indices))
            return
        with self._device.lock:
            call = self.begin()
            launch(call.flag)
            self.add_checks(call, [partial(raise_error, *indices)])
            self.end(call)

    def begin(self) -> _PendingCheck:
        """Give the running call a flag. The caller holds the device's lock from here to `end`."""
        replay = current_replay() or Replay()
        if replay not in self._open:
            if len(self._open) == MAX_OPEN:
                self.settle()
            place = _SET if replay.is_lost else _FIRST + len(self._open)
            call = self._open[replay] = _PendingCheck(replay, (self._flags, place))
            self._device.is_settled = False
            self._explained.append(call)
            if len(self._explained) > _MAX_EXPLAINED:
                self._explained.pop(0).raisers = ()
        self._last_checked = None
        return self._open[replay]

    def add_checks(self, call: _PendingCheck, raisers: Sequence[Callable[[], None]]) -> None:
        """Call this after the last launch that may set the flag. Reading the flag then waits for no later one."""
        call.raisers = [*call.raisers, *raisers]
        self._last_checked = self._device.latest_launch

    def end(self, call: _PendingCheck) -> None:
        if not call.replay.may_report_later:
            self._read(self._last_checked, call.replay)

    def settle(self) -> None:
        """Read the flags, waiting only for the last launch that may set one, so that the device stays busy."""
        if self._open:
            with self._device.lock:
                self._read(self._last_checked, current_replay())

    def check(self) -> bool:
        """Raise the error that a kernel has reported, if any. Returns whether it had to wait for all work."""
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
        """Undo the calls whose flags are set, and raise if `running` is one.

        An earlier call's error is kept for `check`, since raising it here would abort a good call.
        """
        if not self._open:
            return
        flags = np.empty(_FIRST + len(self._open), np.int32)
        self._device.read(flags, self._flags, 0, after)
        failed = [call for call in self._open.values() if flags[call.flag[1]]]
        if failed:
            del self._flags
        self._open, self._explained, self._device.is_settled = {}, [], True
        for call in reversed(failed):
            call.replay.lose()
        earlier = [call for call in failed if call.replay is not running]
        if earlier and self._unreported is None:
            self._unreported = self._error_of(earlier[0])
            self._unreported.add_note(
                "This was an earlier call of a compiled function, which has been skipped."
            )
        for call in failed:
            if call.replay is running:
                raise self._error_of(call)

    def _error_of(self, call: _PendingCheck) -> IndexingError:
        # Finding the bad index downloads the indices, which would raise the unreported error.
        unreported, self._unreported = self._unreported, None
        try:
            for raise_error in call.raisers:
                raise_error()
        except IndexingError as error:
            return error
        finally:
            self._unreported = unreported
        return IndexingError("an index was out of range in a compiled function")
