"""What a plug-in implements."""

from __future__ import annotations

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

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


def algorithms_in(package: str) -> list[tuple[str, Any]]:
    """What the modules of a backend's package list in their `ALGORITHMS`. They may share one list."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    modules = [importlib.import_module(each.name) for each in found]
    return [*dict.fromkeys(entry for module in modules for entry in getattr(module, "ALGORITHMS", ()))]
