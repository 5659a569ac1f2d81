"""MNIST's format: two zero bytes, a dtype code, a count of axes, the shape, then big-endian values."""

from __future__ import annotations

import struct
from pathlib import Path

import numpy as np

from neureka_py.base.errors import FileFormatError
from neureka_py.core.engine.conversion import tensor
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.io import compression
from neureka_py.io.arrays import one_array, read_values
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import Device

# The last two are Neureka's additions to the format.
_CODES = {
    "uint8": 8,
    "int8": 9,
    "int16": 11,
    "int32": 12,
    "float32": 13,
    "float64": 14,
    "uint16": 10,
    "int64": 15,
}
_DTYPES = {code: np.dtype(name).newbyteorder(">") for name, code in _CODES.items()}


def read(path: Path, device: Device, *, max_bytes: int = compression.MAX_UNPACKED_BYTES) -> Tensor:
    with (
        compression.reading(path, max_bytes) as (stream, size),
        reported_as("the file ends inside its header", struct.error),
    ):
        zeros, code, ndim = struct.unpack(">HBB", stream.read(4))
        if zeros or code not in _DTYPES:
            raise FileFormatError("it does not start as IDX does; if it is gzipped, its name must end in .gz")
        shape = struct.unpack(f">{ndim}I", stream.read(4 * ndim))
        return tensor(read_values(stream, size, shape, _DTYPES[code]), device=device)


def write(contents: object, path: Path) -> None:
    array = one_array(contents)
    if array.dtype.name not in _CODES:
        raise FileFormatError(f"IDX holds {', '.join(_CODES)}, not {array.dtype}; convert with astype")
    code = _CODES[array.dtype.name]
    with reported_as(f"shape {array.shape} does not fit IDX", struct.error):
        header = struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape)
    with compression.writing(path) as stream:
        stream.write(header)
        stream.write(array.astype(_DTYPES[code]).tobytes())
