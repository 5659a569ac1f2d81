"""`neureka check`: every operation and kernel on one device, as a report fit for a bug tracker."""

from __future__ import annotations

import platform
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from neureka_py.base import dtypes
from neureka_py.core.engine.registration import registry
from neureka_py.runtime.device import Device
from neureka_py.verification.examples import check_values
from neureka_py.verification.kernels import KERNEL_CHECKS, check_kernel


def check_device(
    device: Device, write: Callable[[str], object], show_progress: Callable[[str], object]
) -> bool:
    """Whether every check passed. The report goes to `write`, line by line."""
    packages = ", ".join(f"{name} {version(name)}" for name in ("neureka-py", "numpy", "pyopencl"))
    for line in (
        packages,
        f"Python {platform.python_version()} on {platform.platform()}",
        f"{device}: {device.name}",
        *device.details(),
    ):
        write(line)
    checks = {f"kernels: {name}": partial(check_kernel, name, device) for name in KERNEL_CHECKS}
    checks |= {
        each.name: partial(check_values, each, device, dtypes.float32) for each in registry if each.example
    }
    failures, start = 0, time.monotonic()
    for number, (name, check) in enumerate(checks.items(), 1):
        show_progress(f"{number}/{len(checks)} {name}")
        try:
            check()
        except Exception as error:  # Whatever a driver does wrong belongs in the report.
            failures += 1
            write(f"FAILED {name}: {type(error).__name__}: {str(error).strip()[:1500]}")
    write(f"{len(checks) - failures} passed, {failures} failed in {time.monotonic() - start:.0f} s")
    return not failures
