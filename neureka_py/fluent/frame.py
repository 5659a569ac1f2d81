"""Labels: a name for a tensor, for each of its axes, and for the positions along them."""

from __future__ import annotations

import numbers
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neureka_py.base.caches import cached_property
from neureka_py.base.dtypes import is_bool
from neureka_py.base.errors import ArgumentError, AxisError, IndexingError, ShapeError, suggest
from neureka_py.base.shapes import Shape, as_axis
from neureka_py.core.methods import indexing
from neureka_py.core.tensors.tensor import Tensor

Labels = Iterable[Hashable] | None
"""Those of the positions along one axis."""


def is_label(value: object) -> bool:
    """Whether `value` can be a label: it is hashable, and means nothing else as an index."""
    is_index = isinstance(value, numbers.Integral | np.bool_ | slice | tuple | range | Tensor)
    return isinstance(value, Hashable) and not is_index and value is not None and value is not ...


@dataclass(frozen=True)
class Axis:
    name: str | None = None
    labels: tuple[Hashable, ...] | None = None

    def position(self, entry: object) -> Any:
        """The position of a label. Anything else is returned as it is."""
        if not is_label(entry):
            return entry
        if entry not in self._positions:
            where = "this axis" if self.name is None else f"axis '{self.name}'"
            hint = suggest(str(entry), map(str, self._positions))
            raise IndexingError(f"{where} has no label {entry!r}{hint}")
        return self._positions[entry]

    def by_position(self, entry: object) -> object:
        """An index entry without labels. A slice that ends at a label includes it."""
        if isinstance(entry, list | tuple):
            return list(map(self.position, entry))
        if not isinstance(entry, slice):
            return self.position(entry)
        stop = self.position(entry.stop)
        if is_label(entry.stop):
            stop = stop + 1 if (entry.step or 1) > 0 else stop - 1 if stop else None
        return slice(self.position(entry.start), stop, entry.step)

    def selected(self, entry: slice | list[int]) -> Axis:
        if self.labels is None:
            return self
        labels = self.labels[entry] if isinstance(entry, slice) else tuple(self.labels[k] for k in entry)
        return replace(self, labels=labels)

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {label: position for position, label in enumerate(self.labels or ())}


@dataclass(frozen=True)
class Frame:
    """The labels of one tensor. `frame["city"]` or `frame[0]` gives those of an axis's positions."""

    axes: tuple[Axis, ...]
    name: str | None = None

    @property
    def axis_names(self) -> tuple[str | None, ...]:
        return tuple(axis.name for axis in self.axes)

    def __getitem__(self, axis: int | str) -> tuple[Hashable, ...] | None:
        return self.axes[self.axis(axis)].labels

    def axis(self, axis: int | str) -> int:
        """The number of an axis, counted from the front."""
        if not isinstance(axis, str):
            return as_axis(axis, len(self.axes))
        if axis not in self.axis_names:
            raise AxisError(f"no axis is named {axis!r}{suggest(axis, filter(None, self.axis_names))}")
        return self.axis_names.index(axis)

    def relabelled(self, shape: Shape, unnamed: Sequence[Labels], named: dict[str, Labels]) -> Frame:
        """With labels for every axis in order, or with new ones for some of the axes that have names."""
        given = [*((None, labels) for labels in unnamed), *named.items()]
        if given and not unnamed and named.keys() <= set(self.axis_names):
            given = [(each.name, named.get(each.name or "", each.labels)) for each in self.axes]
        if len(given) != len(shape):
            raise ShapeError(
                f"shape {shape} needs labels, or None, for {len(shape)} axes, not for {len(given)}"
            )
        axes = [Axis(name, _checked(labels, n)) for (name, labels), n in zip(given, shape, strict=True)]
        return replace(self, axes=tuple(axes))

    def get(self, tensor: Tensor, index: object) -> Tensor:
        """`tensor[index]`, with the labels that remain."""
        pairs = self._paired(index)
        result = indexing.get(tensor, tuple(entry for entry, _ in pairs))
        axes = _remaining(pairs)
        if axes:
            result._frame = replace(self, axes=axes)
        return result

    def by_position(self, index: object) -> tuple[object, ...]:
        return tuple(entry for entry, _ in self._paired(index))

    def _paired(self, index: object) -> list[tuple[object, Axis]]:
        """Each entry of the index without labels, and its axis. Every axis gets an entry."""
        entries = list(index) if type(index) is tuple else [index]
        if not any(entry is ... for entry in entries):
            entries.append(...)
        skipped = len(self.axes) - sum(map(_span, entries))
        if skipped < 0 or sum(entry is ... for entry in entries) > 1:
            raise IndexingError(f"{len(self.axes)} axes take at most {len(self.axes)} indices and one '...'")
        pairs, remaining = [], list(self.axes)
        for entry in entries:
            for part in [slice(None)] * skipped if entry is ... and skipped else [entry]:
                axis = remaining[0] if _span(part) else Axis()
                pairs.append((axis.by_position(part), axis))
                del remaining[: _span(part)]
        return pairs


def _span(entry: object) -> int:
    """How many axes an index entry addresses."""
    if entry is None or entry is ...:
        return 0
    values = entry if isinstance(entry, Tensor) else np.asarray(entry)
    return values.ndim if is_bool(values.dtype) else 1


def _remaining(pairs: Sequence[tuple[object, Axis]]) -> tuple[Axis, ...] | None:
    """The axes of the result, or None where index tensors or several lists mix them."""
    axes, picks = [], []
    for place, (entry, axis) in enumerate(pairs):
        if entry is None or isinstance(entry, slice):
            axes.append(axis if entry is None else axis.selected(entry))
        elif _is_position(entry):
            picks.append(place)
        elif isinstance(entry, list) and all(map(_is_position, entry)):
            picks.append(place)
            axes.append(axis.selected(entry))
        elif entry is not ...:
            return None
    lists = sum(isinstance(entry, list) for entry, _ in pairs)
    is_apart = lists and picks[-1] - picks[0] >= len(picks)
    return None if lists > 1 or is_apart else tuple(axes)


def _is_position(entry: object) -> bool:
    return isinstance(entry, numbers.Integral) and not isinstance(entry, bool)


def _checked(labels: Labels, length: int) -> tuple[Hashable, ...] | None:
    if labels is None:
        return None
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise ArgumentError(f"the labels of an axis are a list or None, not {labels!r}")
    labels = tuple(labels)
    if len(labels) != length:
        raise ShapeError(f"an axis of length {length} cannot take {len(labels)} labels")
    if wrong := [label for label in labels if not is_label(label)]:
        raise ArgumentError(f"{wrong[0]!r} cannot be a label, which is hashable and no index; use a string")
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise ArgumentError(f"the label {repeated[0]!r} names two positions of one axis")
    return labels
