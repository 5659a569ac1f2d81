"""Tensors in files. A format's module, and the library behind it, is imported on first use."""

from neureka_py.base.errors import FileFormatError
from neureka_py.io import old_pickles  # noqa: F401
from neureka_py.io.file_device import FileDevice
from neureka_py.io.files import load, save

__all__ = ["FileDevice", "FileFormatError", "load", "save"]
