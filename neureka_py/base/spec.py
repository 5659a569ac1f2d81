"""A Spec is all there is to know about a tensor but its values. Calls are dispatched and cached by it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from weakref import WeakValueDictionary

from neureka_py.base import dtypes
from neureka_py.base.caches import cached_property
from neureka_py.base.dtypes import DType
from neureka_py.base.shapes import Shape
from neureka_py.base.size import Size

Strides = tuple[int, ...]


class Place:
    """Where memory lies. Every place is a `Device`, whose interface needs specs and kernels, and so comes later."""

    key: str
    """What `nk.device` finds it by."""

    def __str__(self) -> str:
        return self.key


class Spec:
    """Shape, dtype, strides in elements, and device. A Python number has no device.

    `spec_of` hands out one object per value, so that cache keys hash and compare by identity.
    """

    def __init__(
        self, shape: Shape, dtype: DType, device: Place | None, strides: Strides, is_weak: bool = False
    ) -> None:
        self.shape, self.dtype, self.device, self.strides = shape, dtype, device, strides
        self.size = math.prod(shape)
        self.is_weak = is_weak
        """It is a float that takes the dtype of any other float tensor. Nodes, and so plans, know nothing of that."""

    def __reduce__(self) -> tuple[object, ...]:
        return spec_of, (self.shape, self.dtype, self.device, self.strides, self.is_weak)

    def __repr__(self) -> str:
        if self.device is None:
            return f"Python {type(self.dtype.type(0).item()).__name__}"
        return f"{'weak ' * self.is_weak}{self.dtype}{list(self.shape)}"

    @property
    def weak(self) -> Spec:
        return spec_of(self.shape, self.dtype, self.device, self.strides, is_weak=True)

    @property
    def strong(self) -> Spec:
        return spec_of(self.shape, self.dtype, self.device, self.strides) if self.is_weak else self

    @cached_property
    def callable_size(self) -> Size:
        return Size.of(self.shape)

    @cached_property
    def order(self) -> tuple[int, ...]:
        """The axes from outermost to innermost in memory. Axes that take no room keep their place."""
        moving = [axis for axis, stride in enumerate(self.strides) if stride]
        by_stride = iter(sorted(moving, key=lambda axis: -abs(self.strides[axis])))
        return tuple(next(by_stride) if stride else axis for axis, stride in enumerate(self.strides))

    @cached_property
    def is_contiguous(self) -> bool:
        return self.strides == dense_strides(self.shape)

    @cached_property
    def is_dense(self) -> bool:
        """Contiguous in some order of the axes."""
        return self.strides == dense_strides(self.shape, self.order)

    @cached_property
    def overlaps(self) -> bool:
        """Whether several positions may share one element, as in a broadcast view."""
        extent = 1
        for axis in reversed(self.order):
            length, stride = self.shape[axis], abs(self.strides[axis])
            if length > 1 and self.size:
                if stride < extent:
                    return True
                extent += stride * (length - 1)
        return False

    @cached_property
    def is_writable(self) -> bool:
        return self.device is not None and not self.overlaps

    def dense(self) -> Spec:
        """The spec of a copy that keeps the order of the axes in memory."""
        return spec_of(self.shape, self.dtype, self.device, dense_strides(self.shape, self.order))


_interned: WeakValueDictionary[tuple[object, ...], Spec] = WeakValueDictionary()


def spec_of(
    shape: Shape,
    dtype: DType,
    device: Place | None,
    strides: Sequence[int] | None = None,
    is_weak: bool = False,
) -> Spec:
    """The Spec with these values, contiguous by default. Strides that address nothing are set to 0."""
    if strides is None or 0 in shape:
        strides = dense_strides(shape)
    elif 1 in shape:
        strides = [0 if length == 1 else stride for length, stride in zip(shape, strides, strict=True)]
    key = (shape, dtype, device, tuple(strides), is_weak)
    spec = _interned.get(key)
    return spec if spec is not None else _interned.setdefault(key, Spec(*key))


def dense_strides(shape: Shape, order: Sequence[int] | None = None) -> Strides:
    """Gapless strides, with the axes laid out in `order` from outermost to innermost."""
    strides, step = [0] * len(shape), 0 if 0 in shape else 1
    for axis in reversed(range(len(shape)) if order is None else order):
        if shape[axis] != 1:
            strides[axis] = step
            step *= shape[axis]
    return tuple(strides)


def contiguous_runs(shape: Shape, strides: Strides) -> list[tuple[int, int]]:
    """The length and stride of each stretch of neighbouring axes that steps through memory as one."""
    runs: list[tuple[int, int]] = []
    for length, stride in zip(shape, strides, strict=True):
        if length > 1:
            joins = runs and runs[-1][1] == stride * length
            runs.append((runs.pop()[0] * length if joins else length, stride))
    return runs


def broadcast_strides(spec: Spec, shape: Shape) -> Strides:
    return (0,) * (len(shape) - len(spec.shape)) + spec.strides


def elementwise_spec(shape: Shape, dtype: DType, device: Place | None, operands: Iterable[Spec]) -> Spec:
    """A result laid out like its operands where they agree, so that transposed data streams too."""
    orders = {spec.order for spec in operands if spec.shape == shape and not spec.overlaps}
    return spec_of(shape, dtype, device, dense_strides(shape, orders.pop() if len(orders) == 1 else None))


NUMBER_SPECS: dict[type, Spec] = {
    bool: spec_of((), dtypes.bool, None),
    int: spec_of((), dtypes.int64, None),
    Size: spec_of((), dtypes.int64, None),
    float: spec_of((), dtypes.float64, None),
    complex: spec_of((), dtypes.complex128, None),
}
