"""Between a file's bytes and arrays: the steps that several formats share."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import IO, TypeGuard

import numpy as np

from neureka_py.base.dtypes import DType
from neureka_py.base.errors import FileFormatError
from neureka_py.core.engine.conversion import asarray
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import HostArray

Stream = IO[bytes]


def one_array(contents: object) -> HostArray:
    """The values of a tensor, or of anything that would make one."""
    if isinstance(contents, Mapping):
        raise FileFormatError("this format holds one tensor; save a dict as .safetensors")
    return (contents if isinstance(contents, Tensor) else asarray(contents, device="cpu")).numpy()


def is_flat(contents: object) -> TypeGuard[Mapping[str, object]]:
    """Whether this is a dict from names to tensors and nothing else."""
    return isinstance(contents, Mapping) and all(
        isinstance(name, str) and isinstance(value, Tensor | np.ndarray) for name, value in contents.items()
    )


def read_values(stream: Stream, stream_size: int, shape: tuple[int, ...], dtype: DType) -> HostArray:
    """The rest of `stream`, which must be exactly the array that its header promised."""
    promised, present = math.prod(shape) * dtype.itemsize, stream_size - stream.tell()
    if promised != present:
        cause = (
            "the file is truncated or its header is wrong" if promised > present else "the header is wrong"
        )
        raise FileFormatError(
            f"{cause}: {dtype.name} of shape {shape} takes {promised:,} bytes, and {present:,} follow"
        )
    with reported_as(f"no array has shape {shape} and dtype {dtype}", ValueError, TypeError):
        content = np.empty(promised, np.uint8)
        return np.frombuffer(content[: stream.readinto(content)], dtype).reshape(shape)  # type: ignore[attr-defined]
