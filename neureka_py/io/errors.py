"""The error for a file that cannot be read or written."""

from neureka_py.errors import NeurekaError


class FileFormatError(NeurekaError, ValueError):
    """A file is damaged or ambiguous, or its format cannot hold what was given."""
