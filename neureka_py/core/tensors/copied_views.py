"""Copies that stand in where numpy or PyTorch gives a view. A write that the two would have shared raises."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import ref

from neureka_py.base.errors import WriteError
from neureka_py.core.tensors.storage import Storage, ViewStep

if TYPE_CHECKING:
    from neureka_py.core.tensors.tensor import Tensor


class CopiedView(Storage):
    """The memory of such a copy. It lives as long as the copy or any view of it."""

    __slots__ = ("__weakref__",)


def read_only(copy: Tensor) -> Tensor:
    copy._storage = CopiedView(copy._array, copy._spec)
    copy._steps = ViewStep(None, "regroup", {"shape": copy.shape}, True)
    return copy


def standing_in(copy: Tensor, source: Tensor) -> Tensor:
    """`copy`, read-only. While it lives `source` is too, since it would otherwise show stale values."""
    storage = source._shared_storage()
    if storage.snapshots is None:
        storage.snapshots = set()
    storage.snapshots.add(ref(read_only(copy)._storage, storage.snapshots.discard))  # type: ignore[arg-type]
    return copy


def check_has_no_stand_in(storage: Storage | None) -> None:
    if storage and storage.snapshots and any(isinstance(each(), CopiedView) for each in [*storage.snapshots]):
        raise WriteError(
            "a view() of this tensor is in use, which its strides made a copy, and would miss this write; "
            "use reshape for a copy, or view a .contiguous() tensor"
        )
