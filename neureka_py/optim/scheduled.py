"""Attributes that a schedule's step changes. Tracing defers that step, so they cannot be read after it."""

from __future__ import annotations

from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from neureka_py.base.errors import TraceError
from neureka_py.core.registry.mode import Tracer, current_mode

T = TypeVar("T")

_OUT_OF_DATE: WeakKeyDictionary[Tracer, set[int]] = WeakKeyDictionary()


def mark_out_of_date(*owners: object) -> None:
    """Make reading these objects' `Scheduled` attributes an error for the rest of the current trace, if any."""
    if trace := current_mode().trace:
        _OUT_OF_DATE.setdefault(trace, set()).update(map(id, owners))


class Scheduled(Generic[T]):
    """An ordinary attribute, except that it cannot be read once it is out of date."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> T:
        trace = current_mode().trace
        if trace and id(instance) in _OUT_OF_DATE.get(trace, ()):
            raise TraceError(
                "a compiled function cannot use the rates or the epoch after a schedule's step(); "
                "step the schedule last, or outside the function"
            )
        try:
            value: T = instance.__dict__[self._name]
        except (KeyError, AttributeError):
            raise AttributeError(f"{self._name} is not set; call super().__init__() first") from None
        return value

    def __set__(self, instance: object, value: T) -> None:
        instance.__dict__[self._name] = value
