"""What a plug-in implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from neureka_py.runtime.device import Device


class Backend(ABC):
    """A plug-in, named in the entry-point group `neureka_py.backends` after its kind of device."""

    @abstractmethod
    def devices(self) -> Sequence[Device]:
        """The devices on this machine. Called once."""

    def algorithms(self) -> Iterable[tuple[str, object]]:
        """Pairs of an operation's name and an `nk.Algorithm` to add to it."""
        return ()

    def advice(self) -> str:
        """What to install when none of this backend's devices will do."""
        return ""
