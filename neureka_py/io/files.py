"""`save` and `load`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np

from neureka_py.io.errors import FileFormatError
from neureka_py.runtime.discovery import DeviceLike
from neureka_py.tensors.conversion import tensor


def save(contents: Any, path: str | os.PathLike[str]) -> None:
    """Write a tensor."""
    np.save(_npy(path), contents.numpy(), allow_pickle=False)


def load(path: str | os.PathLike[str], device: DeviceLike = None) -> Any:
    """Read a tensor."""
    try:
        array = np.load(_npy(path), allow_pickle=False, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise FileFormatError(f"{path}: {error}") from None
    return tensor(array, device=device)


def _npy(path: str | os.PathLike[str]) -> Path:
    if Path(path).suffix != ".npy":
        raise FileFormatError(f"{path}: the name must end in .npy")
    return Path(path)
