"""Copies that stand in where numpy or PyTorch gives a view. A write that the two would have shared raises."""

from __future__ import annotations

from neureka_py.base.errors import WriteError
from neureka_py.core.tensors.storage import Dependent, Storage, ViewStep
from neureka_py.core.tensors.tensor import Tensor


class _WriteBarrier(Dependent):
    def before_write(self) -> None:
        raise WriteError(
            "a view() of this tensor is in use, which its strides made a copy, and would miss this write; "
            "use reshape for a copy, or view a .contiguous() tensor"
        )


class CopiedView(Storage):
    """The memory of such a copy. It lives as long as the copy or any view of it, and so does its barrier."""

    __slots__ = ("barrier",)
    barrier: _WriteBarrier


def read_only(copy: Tensor) -> Tensor:
    copy._storage = CopiedView(copy._array, copy._spec)
    copy._steps = ViewStep(None, "reshape", {"shape": copy.shape}, True)
    return copy


def standing_in(copy: Tensor, source: Tensor) -> Tensor:
    """`copy`, read-only. While it lives `source` is too, since it would otherwise show stale values."""
    storage = read_only(copy)._storage
    assert isinstance(storage, CopiedView)
    storage.barrier = _WriteBarrier()
    source._shared_storage().add_dependent(storage.barrier)
    return copy


def check_has_no_stand_in(storage: Storage | None) -> None:
    for dependent in storage.living_dependents() if storage and storage.dependents else ():
        if isinstance(dependent, _WriteBarrier):
            dependent.before_write()
