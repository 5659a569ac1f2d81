"""The Tensor methods that move a tensor, give it other memory, or copy into the memory that it has."""

# mypy: disable-error-code="misc"

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from neureka_py.base.dtypes import DTypeLike, is_float
from neureka_py.base.errors import ArgumentError, AutogradError, DeviceError, DTypeError, TraceError
from neureka_py.core.engine import conversion
from neureka_py.core.engine.trace import active_trace
from neureka_py.core.registry import promotion
from neureka_py.core.registry.mode import current_mode, is_tracing, no_grad, switched
from neureka_py.core.tensors.tensor import Tensor, TensorLike, extends_tensor
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Device
from neureka_py.runtime.discovery import DeviceLike

_MEMORY = ("_array", "_spec", "_storage", "_steps", "_base", "is_virtual")


@extends_tensor
class MemoryMethods:
    def to(self: Tensor, device: DeviceLike | DTypeLike = None, dtype: DTypeLike | None = None) -> Tensor:
        """This tensor on another device or in another dtype, or itself. Gradients find their way back."""
        if isinstance(device, np.dtype | type):
            if dtype is not None:
                raise ArgumentError("to: the dtype is given twice")
            device, dtype = None, device
        target = self.device if device is None else discovery.device(device)
        if dtype is None and self.is_weak:
            dtype = promotion.widest(self.dtype, target)
            return self if target is self.device else self.astype(dtype, device=target)._weakened()
        return self.astype(self.dtype if dtype is None else dtype, copy=False, device=target)

    def materialize(self: Tensor) -> Tensor:
        """Give a constant tensor memory for every element. Writing to it or viewing it does so too."""
        if self.is_virtual:
            with switched(trace=None, grad=False):
                _take_memory(self, self.layout())
        return self

    def move_to(self: Tensor, device: DeviceLike = None, dtype: DTypeLike | None = None) -> Tensor:
        """`to`, for this very tensor and its gradient. Views of it keep the old memory."""
        if not self.is_leaf:
            raise DeviceError("only a leaf can move in place; use .to(device)")
        with no_grad():
            moved = self.to(device, dtype)
            if moved is not self:
                _take_memory(self, moved)
                self._grad = None if self._grad is None else self._grad.to(device, dtype)
        return self

    def reset_like(self: Tensor, other: Tensor) -> Tensor:
        """Become zeros with the shape, dtype and device of `other`, without gradient or labels."""
        if not self.is_leaf:
            raise AutogradError("only a leaf can be reset; use .zeros_like()")
        with no_grad():
            _take_memory(self, other.zeros_like())
        self._grad = self._frame = None
        return self

    @property
    def data(self: Tensor) -> Tensor:
        """The same memory, off the tape. Setting it shares another tensor's memory, and leaves the old as it is."""
        return self.detach()

    @data.setter
    def data(self: Tensor, values: Tensor) -> None:
        if not isinstance(values, Tensor) or values.is_number:
            raise ArgumentError(f"data must be set to a tensor, not {type(values).__name__}")
        steps = values.materialize()._steps
        while steps is not None and steps is not self._steps and steps.operation == "detach":
            steps = steps.previous
        trace = active_trace() if is_tracing() else None
        is_stale = trace is not None and trace.before_replacement(values) is not None
        if values._storage is self._shared_storage() and steps is self._steps and not is_stale:
            return  # As at the end of `p.data -= step`.
        if trace is not None:
            trace.replace(self, values)
            return
        shape = self.shape
        _take_memory(self, values)
        if self.shape != shape:
            self._grad = self._frame = None
        elif self._grad is not None:
            self._grad = self._grad.to(self.device, self.dtype)
        self._storage, self._steps = values._shared_storage(), steps

    def copy_from(
        self: Tensor, source: TensorLike, count: int | None = None, *, offset: int = 0, source_offset: int = 0
    ) -> Tensor:
        """Overwrite `count` elements with those of `source`, on any device. Offsets count row by row."""
        part = (
            conversion.asarray(source, dtype=self.dtype)
            .flat_slice(source_offset, count)
            .to(self.device, self.dtype)
        )
        return self.flat_embed(part, offset, out=self)

    @contextmanager
    def _visiting(self: Tensor, device: Device) -> Iterator[None]:
        """Be on `device` for a block. Then what was written goes back into the memory that views share."""
        home, home_edge = {name: getattr(self, name) for name in _MEMORY}, self._edge
        spec, home_device = self._spec, self.device
        if self.move_to(device)._spec is spec:
            yield
            return
        abroad = self._shared_storage()
        try:
            yield
        finally:
            if self._storage is not abroad:
                self.move_to(home_device)
            else:
                visitor = self._alias(self._edge)
                vars(self).update(home, _edge=self._edge if self.is_leaf else home_edge)
                self._grad = None if self._grad is None else self._grad.to(home_device)
                if abroad.version:
                    with switched(grad=not visitor.is_leaf):
                        self.assign(visitor.to(home_device))


def _take_memory(tensor: Tensor, donor: Tensor) -> None:
    if current_mode().trace is not None:
        raise TraceError("a traced function cannot give a tensor other memory; do that before the call")
    if tensor.requires_grad and not is_float(donor.dtype):
        raise DTypeError(f"this tensor collects gradients, so it cannot become {donor.dtype}; use astype")
    tensor._array, tensor._spec, tensor.is_virtual = donor._array, donor._spec, False
    tensor._storage = tensor._steps = tensor._base = None
