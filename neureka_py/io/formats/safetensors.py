"""safetensors. A flat dict is a plain file; anything else also gets an outline in the metadata."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, deserialize, safe_open
from safetensors.numpy import save_file

from neureka_py.base import dtypes
from neureka_py.base.errors import FileFormatError
from neureka_py.core.engine.conversion import adopt
from neureka_py.io import nesting
from neureka_py.io.arrays import is_flat, one_array
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import Device, HostArray

_OUTLINE_KEY = "neureka_py"
_READABLE = ("BOOL", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64", "BF16", "F16", "F32", "F64", "C64")


def read(path: Path, device: Device) -> object:
    # Opening checks every offset and shape against the file's length.
    with (
        reported_as("the file is truncated, damaged or not safetensors", SafetensorError, ValueError),
        safe_open(path, framework="numpy") as file,
    ):
        outline = (file.metadata() or {}).get(_OUTLINE_KEY)
        kinds = {name: file.get_slice(name).get_dtype() for name in file.offset_keys()}
        for name, kind in kinds.items():
            if kind not in _READABLE:
                raise FileFormatError(
                    f"tensor {name!r} is {kind}; the dtypes that load are {', '.join(_READABLE)}, "
                    "so save it again as one of those"
                )
        # numpy has no bfloat16, so the package can give those only as bytes.
        raw = dict(deserialize(path.read_bytes())) if "BF16" in kinds.values() else {}  # type: ignore[no-untyped-call]
        tensors = {
            name: adopt(_widened(raw.pop(name)) if kind == "BF16" else file.get_tensor(name), device)
            for name, kind in kinds.items()
        }
    return tensors if outline is None else nesting.put_together(tensors, outline)


def write(contents: object, path: Path) -> None:
    if is_flat(contents) and "__metadata__" not in contents:
        tensors, metadata = contents, None
    else:
        tensors, outline = nesting.take_apart(contents)
        metadata = {_OUTLINE_KEY: outline}
    arrays = {name: np.asarray(one_array(value), order="C") for name, value in tensors.items()}
    for name, array in arrays.items():
        if array.dtype in (dtypes.complex128, dtypes.object_):
            raise FileFormatError(f"tensor {name!r} is {array.dtype}, which safetensors lacks; use .npz")
    with reported_as("the write failed", SafetensorError):
        save_file(arrays, path, metadata)


def _widened(bfloat16: dict[str, Any]) -> HostArray:
    """A bfloat16 is the upper half of a float32."""
    bits = np.frombuffer(bfloat16["data"], "<u2").astype(np.uint32)
    bits <<= 16
    return bits.view(np.float32).reshape(bfloat16["shape"])
