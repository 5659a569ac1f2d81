"""How a tensor shows itself."""

from __future__ import annotations

import numpy as np

from neureka_py import dtypes
from neureka_py.compiler.graph import Node
from neureka_py.dispatch.mode import current_mode
from neureka_py.tensors.tensor import Tensor

_OPENING = "tensor("


def describe(tensor: Tensor) -> str:
    if isinstance(tensor._data, Node) or current_mode().trace is not None:
        return f"{_OPENING}<traced>, shape={tensor.shape}, dtype={tensor.dtype})"
    text = np.array2string(tensor.numpy(), separator=", ", prefix=_OPENING)
    notes = {
        f"shape={tensor.shape}": "..." in text or not tensor.size,
        f"dtype={tensor.dtype}": tensor.dtype not in dtypes.DEFAULTS.values(),
        f"device='{tensor.device}'": tensor.device.key != "cpu",
        "requires_grad=True": tensor.requires_grad,
    }
    return _OPENING + ", ".join([text, *(note for note, applies in notes.items() if applies)]) + ")"
