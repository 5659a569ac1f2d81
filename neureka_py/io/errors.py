"""The error for a file that cannot be read or written."""

from collections.abc import Iterator
from contextlib import contextmanager

from neureka_py.errors import NeurekaError


class FileFormatError(NeurekaError, ValueError):
    """A file is damaged or ambiguous, or its format cannot hold what was given."""


@contextmanager
def reported_as(problem: str, *library_errors: type[Exception]) -> Iterator[None]:
    """Turn a library's complaints about a file into ours."""
    try:
        yield
    except NeurekaError:
        raise
    except library_errors as error:
        raise FileFormatError(f"{problem} ({error})") from None
