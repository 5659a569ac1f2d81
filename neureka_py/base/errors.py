"""Every error of ours is a NeurekaError, and also the built-in exception that Python code would expect."""

import math
from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np


class NeurekaError(Exception):
    """The base of all errors that this library raises."""


class ExpressionError(NeurekaError, ValueError):
    """The text of an expression is malformed."""


class UnknownNameError(ExpressionError):
    """No operation has this name."""


class ArgumentError(NeurekaError, TypeError, ValueError):
    """An input or argument is missing, unknown, or has a value that makes no sense."""


class ShapeError(NeurekaError, ValueError):
    """Shapes do not fit the operation or each other."""


class AxisError(ShapeError, IndexError):
    """An axis does not exist, or is named twice."""


class IndexingError(NeurekaError, IndexError):
    """An index is out of range, or is not an index."""


class DTypeError(NeurekaError, TypeError):
    """The operation or the device does not take this dtype."""


class NumberRangeError(NeurekaError, OverflowError):
    """A Python number does not fit the dtype that it has to take."""


class WriteError(NeurekaError, ValueError):
    """This tensor cannot be written."""


class DeviceError(NeurekaError, RuntimeError):
    """A device is absent or has failed, or tensors lie on different devices."""


class DeviceMemoryError(DeviceError, MemoryError):
    """The device has no room for a tensor."""


class DispatchError(NeurekaError, RuntimeError):
    """No algorithm takes the call, or the chosen one broke its contract."""


class RegistryError(NeurekaError, ValueError):
    """A change to the registry is refused."""


class AutogradError(NeurekaError, RuntimeError):
    """A gradient cannot be computed, or failed its check."""


class TraceError(NeurekaError, RuntimeError):
    """A tensor's value was needed while its computation was only being recorded."""


class FileFormatError(NeurekaError, ValueError):
    """A file is damaged or ambiguous, or its format cannot hold what was given."""


class NotStoredError(NeurekaError, KeyError):
    """A FileDevice holds nothing of this name."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes.


class StateDictError(NeurekaError, RuntimeError, ValueError):
    """A state_dict does not fit the module that is to load it."""


class ExportError(NeurekaError, BufferError):
    """A tensor cannot be handed to another library in the way that it asks for."""


def suggest_operation(name: str, known: Iterable[str], likeness: float = 0.5) -> str:
    """`suggest`, unless `name` is no misspelling but another function, as `fmod` is no `mod`."""
    for library in (np, math):
        if callable(vars(library).get(name)) and not name.startswith("_"):
            return f"; {library.__name__} has a function of this name, and this library has none"
    return suggest(name, known, likeness)


def suggest(name: str, known: Iterable[str], likeness: float = 0.5) -> str:
    """A hint at the known name nearest to `name`, to end a message with, or nothing."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(name[:100].lower(), by_lower_case, n=1, cutoff=likeness)
    return f"; did you mean '{by_lower_case[matches[0]]}'?" if matches else ""
