"""`x[i]` and `x[i:i + 32]` in a loop. The registry is asked once for all slices that differ only in their start."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from neureka_py.base.spec import Spec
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
    """What the registry makes of such an index at the first position, if that holds for every position.

    `cuts` has a length and a step for each slice, and None for each integer.
    """
    if not spec.size:
        return False
    key = tuple(0 if each is None else _at_the_start(*each) for each in cuts)
    pattern = (("x", OPERAND), ("tensors", (OPERAND, 0)), ("key", freeze(key)))
    program = calls.program_for(resolution.resolve, ("subscript", pattern), [spec])
    if not isinstance(program, Program) or not program.view_steps:
        return False
    operations = [*(each.operation for each in choices_of(program.graph)), registry["subscript_assign"]]
    if not all(
        each.ignores_offsets and each.algorithms == [*each.declared_algorithms] for each in operations
    ):
        return False
    part = program.graph.outputs[0].spec
    return _Cut(part.weak if spec.is_weak else part, None in cuts)


def _at_the_start(length: int, step: int) -> slice:
    reach = (length - 1) * abs(step)
    return slice(0, reach + 1, step) if step > 0 else slice(reach, None, step)
