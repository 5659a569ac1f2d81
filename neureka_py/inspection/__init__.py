"""Looking at operations, and at a call's algorithms and kernels."""

from neureka_py.inspection import operations  # noqa: F401
