"""Finding OpenCL drivers, including those that are installed but not announced to the loader."""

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
_SYSTEM_FOLDERS = (Path("/etc/OpenCL/vendors"), Path(sys.prefix, "etc/OpenCL/vendors"))
_NVIDIA = "libnvidia-opencl.so.1"


def find_devices() -> list[cl.Device]:
    devices: list[cl.Device] = []
    with _unannounced_drivers(), _pinned_threads(), suppress(cl.Error):  # "No platform" is an error.
        for platform in cl.get_platforms():
            with suppress(cl.Error):
                devices += platform.get_devices()
    return devices


@contextmanager
def _unannounced_drivers() -> Iterator[None]:
    """Show the loader a folder of drivers that adds those it would miss, unless the user has chosen one."""
    if sys.platform != "linux" or _VENDORS in os.environ:
        yield
        return
    announced = [icd.read_text().strip() for icd in sorted(_SYSTEM_FOLDERS[0].glob("*.icd"))]
    named = " ".join([*announced, os.environ.get("OCL_ICD_FILENAMES", "")])
    missing = [library for library in _installed_libraries() if Path(library).name not in named]
    if not missing:
        yield
        return
    announced += [icd.read_text().strip() for icd in sorted(_SYSTEM_FOLDERS[1].glob("*.icd"))]
    with tempfile.TemporaryDirectory() as folder:
        for number, library in enumerate({Path(each).name: each for each in (*announced, *missing)}.values()):
            Path(folder, f"{number:03}.icd").write_text(library)
        with _environment(_VENDORS, folder):
            yield


def _pinned_threads() -> AbstractContextManager[None]:
    """Have PoCL pin its threads. Left alone they often wake on one core, which doubles a kernel's time."""
    has_every_core = sys.platform == "linux" and len(os.sched_getaffinity(0)) == os.cpu_count()
    return _environment(_PINNED, "1") if has_every_core and _PINNED not in os.environ else nullcontext()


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
