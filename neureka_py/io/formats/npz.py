"""numpy's zip archive of named arrays."""

from __future__ import annotations

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from neureka_py.base.errors import FileFormatError
from neureka_py.core.engine.conversion import tensor
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.io.arrays import is_flat
from neureka_py.io.compression import MAX_UNPACKED_BYTES, UNPACKING_ERRORS, open_member, unpacked_size
from neureka_py.io.formats import npy
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import Device

_ZIP_ERRORS = (*UNPACKING_ERRORS, ValueError)


def read(path: Path, device: Device, *, max_bytes: int = MAX_UNPACKED_BYTES) -> dict[str, Tensor]:
    tensors, room = {}, max(max_bytes, path.stat().st_size)
    with reported_as("the file is truncated, damaged or not npz", *_ZIP_ERRORS), ZipFile(path) as archive:
        for member in archive.infolist():
            with open_member(archive, member) as stream:
                size = unpacked_size(stream, room)
                room -= size
                try:
                    array = npy.read_array(stream, size)
                except FileFormatError as error:
                    raise FileFormatError(f"{member.filename}: {error}") from None
            tensors[member.filename.removesuffix(".npy")] = tensor(array, device=device)
    return tensors


def write(contents: object, path: Path, *, compress: bool = False) -> None:
    if not is_flat(contents):
        raise FileFormatError("npz holds a dict from names to tensors; save anything else as .safetensors")
    # np.savez would take tensors called "file" or "allow_pickle" for its own arguments.
    with ZipFile(path, "w", ZIP_DEFLATED if compress else ZIP_STORED) as archive:
        for name, value in contents.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                npy.write_array(value, stream)
