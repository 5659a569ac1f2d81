"""What tensors that share memory have in common."""

from __future__ import annotations

import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import ref

from neureka_py.base.spec import Spec
from neureka_py.ir.kernel import Array


class Dependent(ABC):
    """Something that relies on the present values of a storage."""

    __slots__ = ("__weakref__",)

    @abstractmethod
    def before_write(self) -> None:
        """Save what is needed, or refuse the write."""


class Storage:
    """The array that views were taken from, and how often it has been written."""

    __slots__ = ("checksum", "data", "dependents", "is_borrowed", "is_saved", "spec", "version")

    def __init__(self, data: Array, spec: Spec) -> None:
        self.data, self.spec, self.version = data, spec, 0
        self.is_borrowed = False
        """The memory is someone else's, so it can change without notice."""
        self.is_saved = False
        """A backward pass may come to read it."""
        self.dependents: set[ref[Dependent]] | None = None

    def add_dependent(self, dependent: Dependent) -> None:
        if self.dependents is None:
            self.dependents = set()
        # Unlike a WeakSet, this runs no Python code to add or to forget one.
        self.dependents.add(ref(dependent, self.dependents.discard))

    def living_dependents(self) -> list[Dependent]:
        return [*filter(None, [each() for each in [*(self.dependents or ())]])]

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
    params: Mapping[str, Any]
    read_only: bool


def steps_between(first: ViewStep | None, last: ViewStep | None) -> list[ViewStep]:
    """The steps that lead from the view `first` to the view `last`."""
    steps = []
    while last is not first and last is not None:
        steps.append(last)
        last = last.previous
    return steps[::-1]
