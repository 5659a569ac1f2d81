"""The call of a compiled function that is under way, for devices that learn of a bad index only later."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar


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
