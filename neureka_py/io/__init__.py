"""Tensors in files."""

from neureka_py.io.errors import FileFormatError
from neureka_py.io.files import load, save

__all__ = ["FileFormatError", "load", "save"]
