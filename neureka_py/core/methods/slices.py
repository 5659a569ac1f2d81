"""`x[i]` and `x[i:i + 32]` in a loop. The registry is asked once for all such slices on a device."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from neureka_py.base.spec import Place, Spec, spec_of
from neureka_py.core.engine import calls, resolution, writes
from neureka_py.core.engine.choice import choices_of
from neureka_py.core.engine.program import Program
from neureka_py.core.engine.registration import registry
from neureka_py.core.registry.arguments import OPERAND, freeze
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.scope import ScopedCache
from neureka_py.core.tensors.storage import ViewStep
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.graph import Node

_INTEGERS = frozenset({int, np.int64, np.int32})
_BOUNDS = _INTEGERS | {type(None)}
_ARE_VIEWS: ScopedCache[Place | None, bool] = ScopedCache()
_CUTS: ScopedCache[tuple[Hashable, ...], _Cut | Literal[False]] = ScopedCache()
_new, _new_tuple = object.__new__, tuple.__new__


class _Cut(NamedTuple):
    spec: Spec
    drops_axes: bool


def cut(x: Tensor, index: Any) -> Tensor | None:
    """`x[index]`, if that is a plain view of some elements which no gradient or trace follows."""
    mode, spec = current_mode(), x._spec
    base = x if x._base is None else x._base
    if (
        mode.trace is not None
        or type(x._array) is Node
        or x.is_virtual
        or (mode.grad and (x._edge or base._edge))
    ):
        return None
    key: tuple[Hashable, ...] = (spec,)
    slices: tuple[slice, ...] = ()
    offset = axis = 0
    try:
        for entry in _without_ellipsis(index, spec) if type(index) is tuple else (index,):
            if type(entry) in _INTEGERS:
                start = range(spec.shape[axis])[entry]
                key, slices = (*key, None), (*slices, slice(start, start + 1))
            elif type(entry) is slice and {type(entry.start), type(entry.stop), type(entry.step)} <= _BOUNDS:
                positions = range(spec.shape[axis])[entry]
                start = positions[0]
                key, slices = (*key, (len(positions), positions.step)), (*slices, entry)
            else:
                return None
            offset, axis = offset + start * spec.strides[axis], axis + 1
    except (IndexError, ValueError):
        return None
    known = mode.scope.caches[_CUTS].get(key) or _CUTS.get(mode.scope, key, _resolved, spec, key[1:])
    if not known:
        return None
    view, part = _new(Tensor), known.spec
    view._array, view._spec = spec.device.sliced(x._array, spec, part, offset, slices), part  # type: ignore[union-attr]
    steps = [_new_tuple(ViewStep, (None, "strided_slice", {"slices": slices}, part.overlaps))]
    if known.drops_axes:
        steps.append(_new_tuple(ViewStep, (steps[0], "reshape", {"shape": part.shape}, part.overlaps)))
    writes.link_view(view, x, steps, mode.grad)
    return view


def _without_ellipsis(index: tuple[Any, ...], spec: Spec) -> tuple[Any, ...]:
    for k, entry in enumerate(index):
        if entry is ...:
            return (*index[:k], *[slice(None)] * (len(spec.shape) + 1 - len(index)), *index[k + 1 :])
    return index


def _resolved(spec: Spec, cuts: Sequence[tuple[int, int] | None]) -> _Cut | Literal[False]:
    """`cuts` has a length and a step for each slice, and None for each integer."""
    if not (cuts and spec.size and _ARE_VIEWS.get(current_mode().scope, spec.device, _are_views, spec)):
        return False
    padded = [*cuts, *((length, 1) for length in spec.shape[len(cuts) :])]
    kept = [(each[0], each[1] * stride) for each, stride in zip(padded, spec.strides, strict=True) if each]
    shape, strides = zip(*kept, strict=True) if kept else ((), ())
    return _Cut(spec_of(shape, spec.dtype, spec.device, strides, spec.is_weak), None in cuts)


def _are_views(spec: Spec) -> bool:
    """Whether the registry makes a view of one index on this device, by a choice that holds for any bounds."""
    pattern = (("x", OPERAND), ("tensors", (OPERAND, 0)), ("key", freeze((0,))))
    program = calls.program_for(resolution.resolve, ("subscript", pattern), [spec])
    if not isinstance(program, Program) or not program.view_steps:
        return False
    operations = [*(each.operation for each in choices_of(program.graph)), registry["subscript_assign"]]
    return all(each.ignores_bounds and each.algorithms == [*each.declared_algorithms] for each in operations)
