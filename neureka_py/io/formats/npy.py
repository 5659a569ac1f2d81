"""numpy's file of one array."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from neureka_py.base import dtypes
from neureka_py.base.dtypes import kind_of
from neureka_py.base.errors import FileFormatError
from neureka_py.core.engine.conversion import adopt
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.io.arrays import Stream, one_array, read_values
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import Device, HostArray

MAX_HEADER_BYTES = 10_000


def read(path: Path, device: Device) -> Tensor:
    with path.open("rb") as stream:
        return adopt(read_array(stream, path.stat().st_size), device)


def write(contents: object, path: Path) -> None:
    with path.open("wb") as stream:
        write_array(contents, stream)


def read_array(stream: Stream, stream_size: int) -> HostArray:
    """numpy's own reader would allocate whatever the header asks for."""
    head = BytesIO(stream.read(MAX_HEADER_BYTES))
    problem = f"it does not start with a valid npy header of at most {MAX_HEADER_BYTES:,} bytes"
    with reported_as(problem, ValueError, TypeError, SyntaxError, TokenError, RecursionError):
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(head) == (1, 0) else npy.read_array_header_2_0
        )
        shape, is_column_major, dtype = read_header(head)
    if dtype.hasobject:
        raise FileFormatError(
            "it holds pickled objects, which can run code when loaded; "
            "save the array again after astype(float) or astype(str)"
        )
    if dtype.name not in dtypes.NUMERIC and kind_of(dtype) not in "US":
        fix = "save its fields apart, as with np.savez" if dtype.names else "save it again after astype"
        raise FileFormatError(
            f"it holds {dtype}, and a tensor holds {', '.join(dtypes.NUMERIC)} or strings; {fix}"
        )
    stream.seek(head.tell())
    if is_column_major:
        return read_values(stream, stream_size, shape[::-1], dtype).T
    return read_values(stream, stream_size, shape, dtype)


def write_array(contents: object, stream: Stream) -> None:
    array = one_array(contents)
    if array.dtype.hasobject:
        if not all(isinstance(item, str) for item in array.flat):
            raise FileFormatError(
                "objects other than strings would have to be pickled; convert them with astype"
            )
        array = array.astype(str)
    np.save(stream, array, allow_pickle=False)
