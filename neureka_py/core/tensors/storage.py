"""What tensors that share memory have in common."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING, Any, NamedTuple

from neureka_py.base.spec import Spec

if TYPE_CHECKING:
    from weakref import ref

    from neureka_py.core.engine.writes import Snapshot


class Storage:
    """The array that views were taken from, and how often it has been written."""

    __slots__ = ("checksum", "data", "is_borrowed", "is_saved", "snapshots", "spec", "version")

    def __init__(self, data: Any, spec: Spec) -> None:
        self.data, self.spec, self.version = data, spec, 0
        self.is_borrowed = False
        """The memory is someone else's, so it can change without notice."""
        self.is_saved = False
        """A backward pass may come to read it."""
        self.snapshots: set[ref[Snapshot]] | None = None

    def lend(self) -> None:
        """Note that others can write to this host memory from now on."""
        if self.is_saved and not self.is_borrowed:
            self.checksum = zlib.crc32(self.data.tobytes())
        self.is_borrowed = True

    def is_as_lent(self) -> bool:
        """For memory that was saved before it was lent, whether it still holds what it held then."""
        return self.checksum == zlib.crc32(self.data.tobytes())


class ViewStep(NamedTuple):
    """The view operation that made a tensor, linked to the steps before it. Writes retrace them."""

    previous: ViewStep | None
    operation: str
    params: dict[str, Any]
    read_only: bool


def steps_between(first: ViewStep | None, last: ViewStep | None) -> list[ViewStep]:
    """The steps that lead from the view `first` to the view `last`."""
    steps = []
    while last is not first and last is not None:
        steps.append(last)
        last = last.previous
    return steps[::-1]
