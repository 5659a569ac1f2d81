"""Turning other libraries' errors about a file into FileFormatError."""

from collections.abc import Iterator
from contextlib import contextmanager

from neureka_py.base.errors import FileFormatError, NeurekaError


@contextmanager
def reported_as(problem: str, *library_errors: type[Exception]) -> Iterator[None]:
    """Raise a FileFormatError that starts with `problem` in place of any of `library_errors`."""
    try:
        yield
    except NeurekaError:
        raise
    except library_errors as error:
        raise FileFormatError(f"{problem} ({error})") from None
