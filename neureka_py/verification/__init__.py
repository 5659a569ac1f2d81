"""Checking a device against numpy in float64. `neureka check` and the tests both run this."""

from neureka_py.inspection.samples import samples
from neureka_py.verification.examples import check_gradients, check_values
from neureka_py.verification.kernels import KERNEL_CHECKS, check_kernel
from neureka_py.verification.report import check_device

__all__ = ["KERNEL_CHECKS", "check_device", "check_gradients", "check_kernel", "check_values", "samples"]
