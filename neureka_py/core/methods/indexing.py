"""From what Python passes for `x[...]` to a call of the `subscript` operations."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_exact, is_integer
from neureka_py.base.errors import IndexingError
from neureka_py.base.size import Size
from neureka_py.core.engine import calls, conversion, fast_path, resolution, writes
from neureka_py.core.methods import slices
from neureka_py.core.registry.arguments import OPERAND
from neureka_py.core.registry.promotion import as_device_tensor
from neureka_py.core.tensors.tensor import Tensor

TENSOR = "<tensor>"
_BY_ONE_TENSOR = ("subscript", (("x", OPERAND), ("tensors", (OPERAND, 1)), ("key", (tuple, TENSOR))))
_picked = fast_path.for_operator(
    resolution.resolve,
    _BY_ONE_TENSOR,
    2,
    lambda *operands: calls.run_in_full(resolution.resolve, _BY_ONE_TENSOR, operands),
)
_BASIC = frozenset({int, slice, type(None), type(...)})


def get(x: Tensor, index: object) -> Tensor:
    if isinstance(index, Tensor):
        if is_integer(index._spec.dtype) and index._spec.device is not None:
            return _picked(x, index)  # type: ignore[no-any-return]
    elif (view := slices.cut(x, index)) is not None:
        return view
    x, tensors, key = _prepared(x, _entries(x, index))
    return calls.apply_named("subscript", x, tensors, key=key)  # type: ignore[no-any-return]


def put(x: Tensor, index: object, value: Any) -> None:
    writes.check_not_a_parameter(x)
    if isinstance(value, (list, tuple, range)):
        value = conversion.asarray(value, dtype=x.dtype, device=x.device)
    if (view := slices.cut(x, index)) is not None:
        view.assign(value)
        return
    entries = _entries(x, index)
    if len(entries) == 1 and _is_mask(mask := entries[0]) and not np.shape(value):
        # One value needs no count of the positions, so this neither waits for the device nor stops a trace.
        _check_mask(mask, x.shape[: mask.ndim])
        x.assign(x.masked_fill(mask.reshape(mask.shape + (1,) * (x.ndim - mask.ndim)), value))
        return
    x, tensors, key = _prepared(x, entries)
    if x.is_weak and isinstance(value, Tensor):
        value = value.astype(x.dtype)  # Or else all of x would take the precision of this part.
    calls.apply_named("subscript_assign", x, value, tensors, key=key)


def _entries(x: Tensor, index: Any) -> list[Any]:
    return [
        each if type(each) in _BASIC else _entry(x, each)
        for each in (index if type(index) is tuple else (index,))
    ]


def _entry(x: Tensor, entry: object) -> object:
    if isinstance(entry, np.integer | Size):
        return operator.index(entry)
    if isinstance(entry, Tensor):
        tensor = as_device_tensor(entry)
    elif isinstance(entry, list | tuple | range | np.ndarray | bool | np.bool_):
        is_empty = isinstance(entry, list | tuple | range) and not entry
        tensor = conversion.tensor(entry, dtypes.int64 if is_empty else None, x.device)
    else:
        raise IndexingError(
            f"{entry!r} is not an index: use integers, slices, ..., None, or integer or bool tensors"
        )
    if not is_exact(tensor.dtype):
        raise IndexingError(f"an index tensor holds integers or bools, not {tensor.dtype}")
    return tensor


def _prepared(x: Tensor, entries: list[Any]) -> tuple[Tensor, list[Tensor], tuple[Any, ...]]:
    """The tensor to index, the index tensors, and the key with placeholders. Masks become positions."""
    if not any(isinstance(each, Tensor) for each in entries):
        return x, [], tuple(entries)
    spans = [each.ndim if _is_mask(each) else int(each is not None and each is not ...) for each in entries]
    if sum(spans) > x.ndim:
        raise IndexingError(f"{sum(spans)} indices are too many for shape {x.shape}")
    key: list[Any] = []
    axis, skipped = 0, x.ndim - sum(spans)
    for entry, span in zip(entries, spans, strict=True):
        if _is_mask(entry):
            if not span:
                x, entry, span = x.expand_dims(axis), entry.expand_dims(0), 1
            else:
                _check_mask(entry, x.shape[axis : axis + span])
            key += entry.nonzero()
        else:
            key.append(entry)
        axis += skipped if entry is ... else span
    tensors = [each for each in key if isinstance(each, Tensor)]
    return x, tensors, tuple(TENSOR if isinstance(each, Tensor) else each for each in key)


def _is_mask(entry: object) -> bool:
    return isinstance(entry, Tensor) and entry.dtype == dtypes.bool


def _check_mask(mask: Tensor, shape: tuple[int, ...]) -> None:
    if mask.ndim != len(shape) or any(m not in (n, 0) for m, n in zip(mask.shape, shape, strict=True)):
        raise IndexingError(f"a mask of shape {mask.shape} does not fit axes of shape {shape}")
