"""Finding OpenCL drivers, including those that are installed but have no working .icd file."""

from __future__ import annotations

import ctypes
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import pyopencl as cl

ADVICE = (
    "A GPU needs its OpenCL driver: NVIDIA's comes with the graphics driver, AMD's is rocm-opencl-runtime or "
    "mesa-opencl-icd, and Intel's is intel-opencl-icd.\nWithout a GPU, use device='cpu', or get a CPU runtime "
    "for device='opencl': install this package's extra [cpu-runtime], or pocl-opencl-icd."
)
_VENDORS = "OCL_ICD_VENDORS"
_PINNED = "POCL_AFFINITY"
_THREAD_COUNTS = (
    "POCL_MAX_PTHREAD_COUNT",
    "POCL_PTHREAD_MIN_THREADS",
    "POCL_CPU_MAX_CU_COUNT",
    "POCL_CPU_MIN_CU_COUNT",
    "POCL_MAX_COMPUTE_UNITS",
)
_SYSTEM_FOLDERS = (Path("/etc/OpenCL/vendors"), Path(sys.prefix, "etc/OpenCL/vendors"))
_NVIDIA = "libnvidia-opencl.so.1"


def find_devices() -> list[cl.Device]:
    devices: list[cl.Device] = []
    with _unregistered_drivers(), _pinned_threads(), suppress(cl.Error):  # "No platform" is an error.
        for platform in cl.get_platforms():
            with suppress(cl.Error):
                devices += platform.get_devices()
    return devices


@contextmanager
def _unregistered_drivers() -> Iterator[None]:
    """Point the ICD loader at a temporary folder that lists every driver, unless the user has set its folder."""
    if sys.platform != "linux" or _VENDORS in os.environ:
        yield
        return
    registered = [*_registered(_SYSTEM_FOLDERS[0])]
    named = " ".join([*registered, os.environ.get("OCL_ICD_FILENAMES", "")])
    missing = [library for library in _installed_libraries() if Path(library).name not in named]
    if not missing:
        yield
        return
    registered += _registered(_SYSTEM_FOLDERS[1])
    with tempfile.TemporaryDirectory() as folder:
        for number, library in enumerate(
            {Path(each).name: each for each in (*registered, *missing)}.values()
        ):
            Path(folder, f"{number:03}.icd").write_text(library)
        with _environment(_VENDORS, folder):
            yield


def _registered(folder: Path) -> Iterator[str]:
    for icd in sorted(folder.glob("*.icd")):
        with suppress(OSError, UnicodeError):  # A driver that was removed can leave a dangling link.
            yield icd.read_text().strip()


def _pinned_threads() -> AbstractContextManager[None]:
    """Have PoCL pin its threads. Left alone they often wake on one core, which doubles a kernel's time."""
    # It pins thread k to core k, and aborts the process if there is no such core.
    has_every_core = sys.platform == "linux" and os.sched_getaffinity(0) == {*range(os.cpu_count() or 0)}
    is_left_to_us = os.environ.keys().isdisjoint({_PINNED, *_THREAD_COUNTS})
    return _environment(_PINNED, "1") if has_every_core and is_left_to_us else nullcontext()


@contextmanager
def _environment(name: str, value: str) -> Iterator[None]:
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]


def _installed_libraries() -> Iterator[str]:
    # Containers get NVIDIA's library without its .icd file, and the .icd file in Intel's wheel has a wrong path.
    with suppress(OSError):
        ctypes.CDLL(_NVIDIA)
        yield _NVIDIA
    intel = Path(sys.prefix, "lib", "libintelocl.so")
    if intel.exists():
        yield str(intel)
