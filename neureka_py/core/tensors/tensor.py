"""The Tensor, as data. The layers above give it the methods that compute; see `methods`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NoReturn, TypeAlias, TypeVar

import numpy as np

from neureka_py.base.dtypes import DType, Number, is_inexact
from neureka_py.base.shapes import Shape
from neureka_py.base.size import Size
from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.core.tensors.methods import Methods
from neureka_py.core.tensors.storage import Storage, ViewStep
from neureka_py.ir.graph import Node
from neureka_py.ir.kernel import Array
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Device, HostArray

C = TypeVar("C", bound=type)
EXTENSIONS: list[type] = []
"""The classes that have given Tensor methods."""
_new = object.__new__


class TapeEntry:
    """A leaf or a recorded call. Its serial number is higher than those of the entries that its edges lead to."""

    __slots__ = ("edges", "serial")
    edges: Sequence[Edge | None]
    serial: int


Edge: TypeAlias = tuple[TapeEntry, int]
"""A place on the tape: an entry, and which of its results."""


def wrap(data: Array, spec: Spec) -> Tensor:
    """A tensor around a device's array, which it takes as its own."""
    tensor = _new(Tensor)
    tensor._array, tensor._spec = data, spec
    return tensor


def symbolic(node: Node) -> Tensor:
    """A tensor that stands for a node. While calls are traced, a node lies where the array would."""
    return wrap(node, node.spec)


def as_operand(value: Tensor | Number) -> Tensor:
    """A tensor as it is, and a Python number as a tensor that `is_number`."""
    return value if isinstance(value, Tensor) else wrap(value, NUMBER_SPECS[type(value)])


def unwrap(tensor: Tensor) -> Array:
    """A tensor's array on its device. Whoever writes to it calls `announce` first."""
    return tensor._array


class Tensor(Methods):
    """An n-dimensional array on a device, which can collect gradients.

    Every registered operation is also a method of it: `a.matmul(b).tanh().sum()`.
    """

    _array: Array
    _spec: Spec
    # The rest is set on an instance only when it is needed, which keeps a plain result cheap to make.
    _storage: Storage | None = None
    _steps: ViewStep | None = None
    _edge: Edge | None = None
    _base: Tensor | None = None
    """The tensor that this view follows for gradients..."""
    _base_edge: Edge | None = None
    """...and its edge when this view's own was worked out."""
    _grad: Tensor | None = None
    _apply_gradient: Callable[[list[Tensor]], None] | None = None
    """The step of the optimizer that is attached."""
    is_virtual = False
    """Whether it is a constant that stores its one value once."""

    @property
    def spec(self) -> Spec:
        """Shape, dtype, strides and device as one value."""
        return self._spec

    @property
    def shape(self) -> Shape:
        return self._spec.shape

    @property
    def dtype(self) -> DType:
        return self._spec.dtype

    @property
    def device(self) -> Device:
        return self._spec.device or discovery.device()  # type: ignore[return-value]

    @property
    def ndim(self) -> int:
        return len(self._spec.shape)

    @property
    def size(self) -> Size:
        """The number of elements, as in numpy. Called, it gives the shape or one length, as in PyTorch."""
        return self._spec.callable_size

    @property
    def nbytes(self) -> int:
        return self._spec.size * self._spec.dtype.itemsize

    @property
    def strides(self) -> NoReturn:
        raise AttributeError(
            "numpy's strides count bytes: write x.numpy().strides, or x.stride() for elements"
        )

    def is_contiguous(self) -> bool:
        return self._spec.is_contiguous

    @property
    def is_number(self) -> bool:
        """Whether this stands for a Python number, as an operand of a definition or an AD agent may."""
        return self._spec.device is None

    @property
    def is_weak(self) -> bool:
        """Whether it was made of integers and numbers alone, and takes the dtype of any float tensor that it meets."""
        return self._spec.is_weak

    def _shared_storage(self) -> Storage:
        if self._storage is None:
            storage = Storage(self._array, self._spec)
            # No call lies between this test and the store, so no other thread can come between them.
            self._storage = self._storage or storage
        return self._storage

    def _alias(self, edge: Edge | None) -> Tensor:
        """The same memory, at another place on the tape."""
        alias = wrap(self._array, self._spec)
        alias._storage, alias._steps, alias._edge = self._storage or self._shared_storage(), self._steps, edge
        return alias

    def _with_spec(self, spec: Spec) -> Tensor:
        """This tensor under the weak or the strong twin of its spec."""
        self._shared_storage()
        twin = wrap(self._array, spec)
        vars(twin).update(vars(self), _spec=spec)
        return twin

    def _weakened(self) -> Tensor:
        is_changed = is_inexact(self.dtype) and not self.is_weak
        return self._with_spec(self._spec.weak) if is_changed else self

    def _as_weak_as(self, other: Tensor) -> Tensor:
        return self._weakened() if other._spec.is_weak else self


Operand: TypeAlias = Tensor | Number
"""What a definition may pass where a tensor is expected. It arrives as a tensor that `is_number`."""
TensorLike: TypeAlias = Tensor | Number | HostArray | np.generic | Sequence[object]
"""What a caller may pass for an operand."""


def extends_tensor(methods: C) -> C:
    """Give Tensor all that this class defines. It hides an operation of the same name."""
    EXTENSIONS.append(methods)
    for name, member in vars(methods).items():
        if callable(member) or not name.startswith("__"):
            setattr(Tensor, name, member)
    return methods
