"""Values into and out of a tensor: making one, reading it, copying and pickling it."""

# mypy: disable-error-code="misc"

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from neureka_py.base.dtypes import DTypeLike, is_exact, is_integer
from neureka_py.base.errors import ArgumentError, AutogradError, DTypeError, ShapeError, TraceError
from neureka_py.core.engine import conversion
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor, extends_tensor
from neureka_py.ir.graph import Node
from neureka_py.runtime.device import Device, HostArray
from neureka_py.runtime.discovery import DeviceLike

# A copy has memory of its own, and a new place on the tape.
_NOT_PICKLED = frozenset(
    {"_array", "_spec", "_storage", "_steps", "_edge", "_base", "_base_edge", "is_virtual"}
)


@extends_tensor
class ValueMethods:
    def __new__(
        cls,
        data: object,
        dtype: DTypeLike | None = None,
        device: DeviceLike = None,
        *,
        requires_grad: bool = False,
    ) -> Tensor:
        """`nk.tensor`, except that Python integers become floats, as in PyTorch."""
        if (
            isinstance(data, int)
            or isinstance(dtype, int)
            or (type(data) is tuple and dtype is None and {*map(type, data)} == {int})
        ):
            raise ArgumentError(
                "Tensor(3) is ambiguous: write nk.tensor(3) for that value, or nk.zeros(3) for that shape"
            )
        made = conversion.tensor(data, dtype, device)
        if dtype is None and is_exact(made.dtype) and not hasattr(data, "dtype"):
            made = made.astype(float)
        return made.requires_grad_(requires_grad)

    def numpy(self: Tensor) -> HostArray:
        """A read-only copy of the values, which later writes to the tensor leave alone."""
        values = self._values()
        if isinstance(self._array, np.ndarray):
            # The device's pool spares a large copy its page faults.
            is_large = values.nbytes > 1 << 20
            values = (
                self.device.download(self.device.upload(values), self._spec) if is_large else values.copy()
            )
            values.flags.writeable = False
        return values

    def _values(self: Tensor) -> HostArray:
        """The values, read-only and for use at once, since on `cpu` they are the tensor's own memory."""
        if isinstance(self._array, Node) or current_mode().trace is not None:
            raise TraceError(
                "a traced tensor has no value to read or to branch on; use nk.where, or return the tensor"
            )
        array = (
            np.array(self._array) if self.is_number else self.device.download(self._array, self._spec).view()
        )
        array.flags.writeable = False
        return array

    def item(self: Tensor) -> Any:
        if self.size != 1:
            raise ShapeError(f"a tensor of shape {self.shape} is not one value; reduce it or use .tolist()")
        return self._values().item()

    def tolist(self: Tensor) -> Any:
        return self._values().tolist()

    def __bool__(self: Tensor) -> bool:
        return bool(self.item())

    def __int__(self: Tensor) -> int:
        return int(self.item())

    def __float__(self: Tensor) -> float:
        self._refuse_cut("float(), as the math module calls it,")
        return float(self.item())

    def __complex__(self: Tensor) -> complex:
        self._refuse_cut("complex(), as the cmath module calls it,")
        return complex(self.item())

    def __index__(self: Tensor) -> int:
        if not is_integer(self.dtype) or self.ndim:
            raise DTypeError(f"only an integer tensor of shape () is an index, not {self._spec}")
        return int(self)

    def __format__(self: Tensor, format_spec: str) -> str:
        return format(self.item(), format_spec) if format_spec else str(self)

    def __reduce__(self: Tensor) -> tuple[Callable[..., Tensor], tuple[object, ...], dict[str, object]]:
        self._refuse_cut("pickling or copying")
        kept = {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}
        return (
            rebuild_tensor,
            (self._values(), self.device, self.requires_grad, self.is_weak, type(self)),
            kept,
        )

    def __copy__(self: Tensor) -> Tensor:
        if self.is_leaf:
            return copy.deepcopy(self)
        return self.clone()

    def __deepcopy__(self: Tensor, memo: dict[int, object]) -> Tensor:
        if not self.is_leaf:
            raise AutogradError(
                "a deep copy of this computed tensor would cut its gradient; "
                "use .clone() to keep it, or copy its .detach() to do without it"
            )
        rebuild, arguments, state = self.__reduce__()
        memo[id(self)] = twin = rebuild(*arguments)
        vars(twin).update(copy.deepcopy(state, memo))
        return twin


def rebuild_tensor(
    values: HostArray, device: Device, requires_grad: bool, is_weak: bool = False, kind: type[Tensor] = Tensor
) -> Tensor:
    """Pickles name this function."""
    tensor = conversion.tensor(values, device=device)
    tensor.__class__, tensor._spec = kind, tensor._spec.weak if is_weak else tensor._spec
    return tensor.requires_grad_(requires_grad)
