"""`x[i]` and `x[i:i + 32]` in a loop. Slices that differ only in where they start are resolved once."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from neureka_py.compiler.graph import Node
from neureka_py.dispatch import calls
from neureka_py.dispatch.mode import current_mode, switched
from neureka_py.tensors import writes
from neureka_py.tensors.spec import Spec
from neureka_py.tensors.storage import ViewStep
from neureka_py.tensors.tensor import Tensor

if TYPE_CHECKING:
    from neureka_py.dispatch.operation import Operation

_INTEGERS = frozenset({int, np.int64, np.int32})
_BOUNDS = _INTEGERS | {type(None)}
_OPERATIONS = ("subscript", "subscript_assign", "strided_slice", "reshape", "regroup")
_new, _new_tuple = object.__new__, tuple.__new__


class _Cut(NamedTuple):
    spec: Spec | None
    """None where a user's operation or algorithm has a say, since it may care where a slice starts."""
    later_steps: list[ViewStep]


def cut(x: Tensor, index: Any) -> Tensor | None:
    """`x[index]`, if that is a plain view of some elements which no gradient or trace follows."""
    mode, spec = current_mode(), x._spec
    entries = index if type(index) is tuple else (index,)
    if (
        mode.trace is not None
        or type(x._data) is Node
        or x.is_virtual
        or not 0 < len(entries) <= len(spec.shape)
    ):
        return None
    if mode.grad and (x._edge is not None or (x._base is not None and x._base._edge is not None)):
        return None
    key: tuple[Any, ...] = (_Cut, spec)
    slices: tuple[slice, ...] = ()
    offset = 0
    for entry in entries:
        length = spec.shape[len(slices)]
        if type(entry) in _INTEGERS and -length <= entry < length:
            start = int(entry) % length
            key, entry = (*key, None), slice(start, start + 1)
        elif type(entry) is slice and {type(entry.start), type(entry.stop), type(entry.step)} <= _BOUNDS:
            positions = range(length)[entry] if entry.step != 0 else None
            if not positions:
                return None
            key, start = (*key, len(positions), positions.step), positions.start
        else:
            return None
        offset += start * spec.strides[len(slices)]
        slices += (entry,)
    known = mode.scope.cache.get(key) or mode.scope.cached(key, partial(_resolved, x, index))
    if known.spec is None:
        return None
    view = _new(Tensor)
    view._data, view._spec = spec.device.sliced(x._data, spec, known.spec, offset, slices), known.spec  # type: ignore[union-attr]
    first = _new_tuple(ViewStep, (None, "strided_slice", {"slices": slices}, known.spec.overlaps))
    writes.link_view(view, x, [first, *known.later_steps], mode.grad)
    return view


def _resolved(x: Tensor, index: Any) -> _Cut:
    scope = current_mode().scope
    if not all(_is_built_in(scope.operation(name)) for name in _OPERATIONS):
        return _Cut(None, [])
    with switched(grad=False):
        view = calls.apply_named("subscript", x, (), key=index if type(index) is tuple else (index,))
    drops_axes = ViewStep(None, "regroup", {"shape": view.shape}, False)
    return _Cut(view._spec, [drops_axes] if view.ndim < x.ndim else [])


def _is_built_in(operation: Operation) -> bool:
    declaration = operation.definition or operation.rule
    is_ours = getattr(declaration, "__module__", "").startswith("neureka_py.operations.")
    return is_ours and operation.algorithms == [*operation.declared_algorithms]
