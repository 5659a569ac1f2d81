"""The names that programs written for numpy, PyTorch or the array API standard expect."""

from neureka_py.interop import in_place, pytorch_methods  # noqa: F401

in_place.add_methods()
