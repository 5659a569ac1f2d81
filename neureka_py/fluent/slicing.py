"""The slicing builder: `t.slice().axis(0).from_(1).to(2).axis("month").at("Jan").get()`."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from neureka_py.base.errors import ArgumentError, IndexingError
from neureka_py.base.shapes import integers
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Tensor


@dataclass(frozen=True)
class _Range:
    first: int | None = None
    last: int | None = None
    step: int = 1

    def as_slice(self, axis: int) -> slice:
        if self.first is not None and self.last is not None and (self.last - self.first) * self.step < 0:
            raise IndexingError(
                f"slice: steps of {self.step} do not lead from {self.first} to {self.last} on axis {axis}"
            )
        stop = None if self.last is None else self.last + (1 if self.step > 0 else -1)
        return slice(self.first, None if stop == -1 else stop, self.step)


@dataclass(frozen=True, eq=False)
class SliceBuilder:
    """Selects a view axis by axis, by position or by label. Both ends are included, and every axis stays."""

    _tensor: Tensor
    _ranges: dict[int, _Range] = field(default_factory=dict)
    _chosen: int | None = None

    def axis(self, axis: int | str) -> SliceBuilder:
        """Choose the axis, by number or by name, that the next calls are about."""
        return replace(self, _chosen=self._tensor.frame.axis(axis))

    def from_(self, first: Hashable) -> SliceBuilder:
        """Start at this position or label."""
        return self._with(first=self._position(first))

    def to(self, last: Hashable) -> SliceBuilder:
        """End at this position or label, which is included."""
        return self._with(last=self._position(last))

    def step(self, step: int) -> SliceBuilder:
        """Take every `step`-th position."""
        if integers([step]) == (0,):
            raise ArgumentError("slice: the step cannot be 0")
        return self._with(step=step)

    def at(self, position: Hashable) -> SliceBuilder:
        """Take this one position or label."""
        return self.from_(position).to(position)

    def all(self) -> SliceBuilder:
        """Take the whole axis."""
        return self._with(first=None, last=None, step=1)

    def get(self) -> Tensor:
        """The view. Gradients pass through it."""
        axes = range(self._tensor.ndim)
        return self._tensor[tuple(self._ranges.get(axis, _Range()).as_slice(axis) for axis in axes)]

    @no_grad()
    def detached(self) -> Tensor:
        """The view. Gradients do not pass through it."""
        return self.get()

    @property
    def _axis(self) -> int:
        if self._chosen is None:
            raise ArgumentError("slice: choose an axis first, as in .slice().axis(0).at(1)")
        return self._chosen

    def _with(self, **changes: int | None) -> SliceBuilder:
        changed = replace(self._ranges.get(self._axis, _Range()), **changes)  # type: ignore[arg-type]
        return replace(self, _ranges={**self._ranges, self._axis: changed})

    def _position(self, entry: Hashable) -> int:
        (position,) = integers([self._tensor.frame.axes[self._axis].position(entry)])
        length = self._tensor.shape[self._axis]
        if not -length <= position < length:
            raise IndexingError(
                f"slice: position {position} is out of range for axis {self._axis} of length {length}"
            )
        return position % length
