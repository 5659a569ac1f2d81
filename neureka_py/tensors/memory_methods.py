"""The Tensor methods that give a tensor other memory, or copy into the memory that it has."""

# mypy: disable-error-code="misc"

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from neureka_py import dtypes
from neureka_py.dispatch.mode import current_mode, no_grad, switched
from neureka_py.errors import AutogradError, DeviceError, DTypeError, TraceError
from neureka_py.runtime import discovery

if TYPE_CHECKING:
    from neureka_py.tensors.tensor import Tensor


class MemoryMethods:
    is_virtual = False
    """Whether it is a constant that stores its one value once."""

    def materialize(self: Tensor) -> Tensor:
        """Give a constant tensor memory for every element. Writing to it or viewing it does so too."""
        if self.is_virtual:
            with switched(trace=None, grad=False):
                _take_memory(self, self.layout())
        return self

    def move_to(self: Tensor, device: discovery.DeviceLike) -> Tensor:
        """Move this very tensor, with its gradient. Views of it keep the old memory."""
        if not self.is_leaf:
            raise DeviceError("only a leaf can move in place; use .to(device)")
        return _convert(self, discovery.device(device), self.dtype)

    def to_type(self: Tensor, dtype: Any) -> Tensor:
        """Convert this very tensor, with its gradient. Views of it keep the old memory."""
        _check_may_become(self, dtypes.as_dtype(dtype), "astype(dtype)")
        return _convert(self, self.device, dtypes.as_dtype(dtype))

    def reset_like(self: Tensor, other: Tensor) -> Tensor:
        """Become zeros with the shape, dtype and device of `other`, without gradient or labels."""
        _check_may_become(self, other.dtype, "zeros_like()")
        with no_grad():
            _take_memory(self, other.zeros_like())
        self._grad = self._frame = None
        return self

    def copy_from(
        self: Tensor, source: Tensor, count: int | None = None, *, offset: int = 0, source_offset: int = 0
    ) -> Tensor:
        """Overwrite `count` elements with those of `source`, on any device. Offsets count row by row."""
        part = source.flat_slice(source_offset, count).to(self.device, self.dtype)
        return self.flat_embed(part, offset, out=self)


def _check_may_become(tensor: Tensor, dtype: dtypes.DType, instead: str) -> None:
    if not tensor.is_leaf:
        raise AutogradError(f"only a leaf can be replaced in place; use .{instead}")
    if tensor.requires_grad and dtype.kind != "f":
        raise DTypeError(f"this tensor collects gradients, so it cannot become {dtype}; use .{instead}")


def _convert(tensor: Tensor, device: discovery.DeviceLike, dtype: dtypes.DType) -> Tensor:
    if (device, dtype) != (tensor.device, tensor.dtype):
        with no_grad():
            gradient = None if tensor._grad is None else tensor._grad.to(device, dtype)
            _take_memory(tensor, tensor.to(device, dtype))
        tensor._grad = gradient
    return tensor


def _take_memory(tensor: Tensor, donor: Tensor) -> None:
    if current_mode().trace is not None:
        raise TraceError("a traced function cannot give a tensor other memory; do that before the call")
    tensor._data, tensor._spec, tensor.is_virtual = donor._data, donor._spec, False
    tensor._storage = tensor._steps = tensor._base = None
