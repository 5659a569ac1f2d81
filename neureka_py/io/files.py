"""`save` and `load`, which pick a format by the file's name.

A format is a module with `read(path, device, **options)` and `write(contents, path, **options)`.
"""

from __future__ import annotations

import errno
import inspect
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, Unpack

from neureka_py.base.errors import ArgumentError, FileFormatError
from neureka_py.io.options import LoadOptions, SaveOptions, check
from neureka_py.runtime import discovery

PathLike = str | os.PathLike[str]

_PACKED = r"(\.(gz|bz2|xz|zip))?"
# Each format's module, and how its files' names end.
_ENDINGS = {
    "safetensors": r"\.safetensors",
    "npy": r"\.npy",
    "npz": r"\.npz",
    "idx": r"(\.idx\d*|[.-]idx\d+-[a-z]+)(\.gz)?",
    "csv": rf"\.[ct]sv{_PACKED}",
    "image": r"\.(png|jpe?g)",
}
_ENDING = re.compile(f"({'|'.join(f'(?P<{name}>{end})' for name, end in _ENDINGS.items())})$", re.IGNORECASE)
# These are tables when they are asked for, but a folder's listing leaves them out: most are notes.
_TEXT_ENDING = re.compile(rf"\.(txt|dat|data|tab|out){_PACKED}$", re.IGNORECASE)


def save(contents: object, path: PathLike, **options: Unpack[SaveOptions]) -> None:
    """Write a tensor, or a dict of them, in the format that `path` ends in. The write is all or nothing.

    `.safetensors` also takes nested dicts, lists and tuples of tensors and plain values: a checkpoint.
    """
    with _using_format(path, "write", options) as write, _replacing(Path(path)) as draft:
        write(contents, draft, **options)


def load(path: PathLike, device: discovery.DeviceLike = None, **options: Unpack[LoadOptions]) -> Any:
    """Read what a file holds onto `device`: a tensor, or the dict or checkpoint that was saved.

    The end of the name picks the format. Nothing in the file is unpickled or run.
    """
    with _using_format(path, "read", options) as read:
        with open(path, "rb") as file:
            if not file.read(1):
                raise FileFormatError("the file is empty")
        return read(Path(path), discovery.device(device), **options)


def load_options(path: PathLike) -> list[str]:
    """The names of the options that `load` takes for this file."""
    with _using_format(path, "read", {}) as read:
        return inspect.getfullargspec(read).kwonlyargs


def split_ending(file_name: str) -> tuple[str, str | None]:
    """The name without its ending, and the format that the ending stands for, if any."""
    found = _ENDING.search(file_name)
    if found is None:
        return file_name, None
    return file_name[: found.start()], next(name for name in _ENDINGS if found[name])


@contextmanager
def _using_format(
    path: PathLike, action: str, options: Mapping[str, object]
) -> Iterator[Callable[..., object]]:
    """The reader or writer for `path`. Errors of the block get the path in front."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(
            f"expected a path, not a {type(path).__name__}: save(contents, path) and load(path)"
        )
    try:
        function = _function(path, action)
        check(options, inspect.getfullargspec(function).kwonlyargs, path)
        yield function
    except FileFormatError as error:
        raise FileFormatError(f"{path}: {error}") from None


def _function(path: PathLike, action: str) -> Callable[..., object]:
    function: Callable[..., object] = getattr(
        import_module(f"{__package__}.formats.{_format_of(Path(path))}"), action
    )
    return function


def _format_of(path: Path) -> str:
    if _TEXT_ENDING.search(path.name):
        return "csv"
    if name := split_ending(path.name)[1]:
        return name
    if path.suffix.lower() in (".pt", ".pth", ".pkl", ".pickle", ".ckpt"):
        raise FileFormatError("such files are pickles, which can run code when loaded; use .safetensors")
    raise FileFormatError(
        "the name must end in .safetensors, .npy, .npz, .idx, .idx.gz, .png, .jpg or .jpeg, or for a table "
        "in .csv, .tsv, .txt or .dat, with or without .gz, .bz2, .xz or .zip; rename or convert the file"
    )


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A scratch file of the same name, which takes the place of `path` once it is whole and on disk."""
    target = path.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(path.parent))
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=target.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch()
        permissions = (target if target.is_file() else draft).stat().st_mode
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.chmod(permissions)
        draft.replace(target)
