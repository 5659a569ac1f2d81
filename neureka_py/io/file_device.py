"""Neureka's FileDevice: a folder of named tensors."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any, Self, Unpack

from neureka_py.base.errors import ArgumentError, NotStoredError, ShapeError, suggest
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.io import files
from neureka_py.io.options import LoadOptions, SaveOptions
from neureka_py.runtime.discovery import DeviceLike


class FileDevice(MutableMapping[str, Any]):
    """A folder that stores tensors by name, and computes nothing. It also works as a dict of them.

    A name may carry an ending, which picks the format. A new name without one gets `.safetensors`.
    """

    def __init__(self, folder: files.PathLike) -> None:
        self.folder = Path(folder).absolute()

    @classmethod
    def at(cls, folder: files.PathLike) -> Self:
        """The same as `FileDevice(folder)`."""
        return cls(folder)

    def store(self, contents: object, name: str, **options: Unpack[SaveOptions]) -> Self:
        """Write a copy, in the place of whatever has this name. The folder is made if it is missing."""
        new_file = name if files.split_ending(name)[1] else f"{name}.safetensors"
        if not name or name.startswith(".") or any(character in name for character in "/\\:\0"):
            raise ArgumentError(
                f"{name!r} is not a plain file name: it is empty or hidden, or has a path in it"
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        files.save(contents, self.path_of(name) if name in self else self.folder / new_file, **options)
        return self

    def load(self, name: str, device: DeviceLike = None, **options: Unpack[LoadOptions]) -> Any:
        """Read what is stored as `name`, as `nk.load` does."""
        return files.load(self.path_of(name), device, **options)

    def restore(self, tensor: Tensor, name: str) -> Self:
        """Overwrite `tensor`, on its own device, with the values stored as `name`."""
        stored = self.load(name, tensor.device)
        if not isinstance(stored, Tensor) or stored.shape != tensor.shape:
            found = f"has shape {stored.shape}" if isinstance(stored, Tensor) else "is not one tensor"
            raise ShapeError(f"cannot restore a tensor of shape {tensor.shape} from {name!r}, which {found}")
        with no_grad():
            tensor.assign(stored)
        return self

    def free(self, name: str) -> Self:
        """Delete the file."""
        self.path_of(name).unlink()
        return self

    def loadable(self) -> list[str]:
        """The names of the folder's files that are in a known format, with their endings."""
        visible = (path for path in self.folder.glob("[!.]*") if path.is_file())
        return sorted(path.name for path in visible if files.split_ending(path.name)[1])

    def path_of(self, name: str) -> Path:
        """The file that `name` stands for."""
        matches = self._files_called(name)
        if not matches:
            raise NotStoredError(f"{self.folder} holds nothing called {name!r}{suggest(str(name), self)}")
        if len(matches) > 1:
            raise ArgumentError(f"{name!r} could be {' or '.join(matches)}; give the ending too")
        return self.folder / matches[0]

    def __getitem__(self, name: str) -> Any:
        return self.load(name)

    def __setitem__(self, name: str, contents: object) -> None:
        self.store(contents, name)

    def __delitem__(self, name: str) -> None:
        self.free(name)

    def __contains__(self, name: object) -> bool:
        return bool(self._files_called(name))

    def __iter__(self) -> Iterator[str]:
        """The names, with an ending only where one is needed to tell files apart."""
        for stem, group in self._by_stem().items():
            yield from [stem] if len(group) == 1 else group

    def __len__(self) -> int:
        return len(self.loadable())

    def __repr__(self) -> str:
        return f"FileDevice({str(self.folder)!r})"

    def _by_stem(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for file in self.loadable():
            groups.setdefault(files.split_ending(file)[0], []).append(file)
        return groups

    def _files_called(self, name: object) -> list[str]:
        return [file for file in self.loadable() if name in (file, files.split_ending(file)[0])]
