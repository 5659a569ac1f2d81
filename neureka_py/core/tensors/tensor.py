"""The Tensor. Every registered operation is also a method of it: `a.matmul(b).tanh().sum()`."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np

from neureka_py.base.dtypes import DType, is_inexact
from neureka_py.base.errors import ArgumentError, AutogradError, DTypeError, ShapeError, TraceError
from neureka_py.base.size import Size
from neureka_py.base.spec import Shape, Spec
from neureka_py.core.methods.interchange import Interchange
from neureka_py.core.methods.memory import MemoryMethods
from neureka_py.core.methods.numpy_protocols import NumpyProtocols
from neureka_py.core.registry.mode import current_mode, is_differentiating, no_grad
from neureka_py.core.tensors.storage import Storage, ViewStep
from neureka_py.fluent.items import ItemMethods
from neureka_py.fluent.methods import FluentMethods
from neureka_py.interop.pytorch_methods import PyTorchMethods
from neureka_py.ir.graph import Node
from neureka_py.runtime import discovery
from neureka_py.runtime.device import Array, Device, HostArray

_new = object.__new__
OPERAND = "<operand>"
# A copy has memory of its own, and a new place on the tape.
_NOT_PICKLED = frozenset(
    {"_array", "_spec", "_storage", "_steps", "_edge", "_base", "_base_edge", "is_virtual"}
)
_TRANSPOSE = ("transpose", (("x", OPERAND),))


def wrap(data: Array, spec: Spec) -> Tensor:
    """A tensor around a device's array, which it takes as its own."""
    tensor = _new(Tensor)
    tensor._array, tensor._spec = data, spec
    return tensor


def unwrap(tensor: Tensor) -> Array:
    """A tensor's array on its device. Whoever writes to it calls `announce` first."""
    return tensor._array


class Tensor(FluentMethods, Interchange, ItemMethods, MemoryMethods, NumpyProtocols, PyTorchMethods):
    """An n-dimensional array on a device, which can collect gradients."""

    _array: Array
    _spec: Spec
    # The rest is set on an instance only when it is needed, which keeps a plain result cheap to make.
    _storage: Storage | None = None
    _steps: ViewStep | None = None
    _edge: tape.Edge | None = None
    _base: Tensor | None = None
    """The tensor that this view follows for gradients..."""
    _base_edge: tape.Edge | None = None
    """...and its edge when this view's own was worked out."""
    _grad: Tensor | None = None
    _apply_gradient: Callable[[list[Tensor]], None] | None = None
    """The step of the optimizer that is attached."""

    def __new__(
        cls, data: Any, dtype: Any = None, device: Any = None, *, requires_grad: bool = False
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
        if dtype is None and made.dtype.kind in "biu" and not hasattr(data, "dtype"):
            made = made.astype(float)
        return made.requires_grad_(requires_grad)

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
        return self._spec.device or discovery.device()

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

    @property
    def T(self) -> Tensor:
        """A view with all axes reversed."""
        return calls.run(resolution.resolve, _TRANSPOSE, (self,))  # type: ignore[no-any-return]

    @property
    def mT(self) -> Tensor:
        return self.matrix_transpose()

    # Gradients

    @property
    def requires_grad(self) -> bool:
        return tape.edge_of(self) is not None

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        if wanted == self.requires_grad:
            return
        if not self.is_leaf:
            raise AutogradError("this tensor was computed from one that needs a gradient; use .detach()")
        if self.dtype.kind != "f":
            raise DTypeError(f"gradients are for real floats, and this tensor is {self.dtype}")
        self.materialize()
        self._edge, self._base = (tape.Leaf(self), 0) if wanted else None, None

    def requires_grad_(self, wanted: bool = True) -> Self:
        self.requires_grad = wanted
        return self

    @property
    def is_leaf(self) -> bool:
        """Whether no recorded operation made it. Only a leaf collects a gradient in `grad`."""
        edge = tape.edge_of(self)
        return edge is None or isinstance(edge[0], tape.Leaf)

    @property
    def grad(self) -> Tensor | None:
        """The sum of the gradients that have arrived since it was last set to None."""
        trace = current_mode().trace
        return self._grad if trace is None else trace.gradient(self)

    @grad.setter
    def grad(self, gradient: Tensor | None) -> None:
        if gradient is not None and getattr(gradient, "_spec", None) is not self._spec:
            wanted = (self.shape, self.dtype, self.device)
            if (
                not isinstance(gradient, Tensor)
                or (gradient.shape, gradient.dtype, gradient.device) != wanted
            ):
                raise ArgumentError(f"this gradient must be None or a {self._spec} tensor on {self.device}")
        trace = current_mode().trace
        if trace is None:
            self._grad = gradient
        else:
            trace.gradients[self] = gradient

    def backward(self, error: Any = None, *, retain_graph: bool = False, create_graph: bool = False) -> None:
        """Add the gradient of `(self * error).sum()` to every leaf that needs one. `error` defaults to 1."""
        tape.backward(self, error, retain_graph or create_graph, create_graph)

    def set_optimizer(self, kind: Callable[..., Any], /, *args: Any, **options: Any) -> Self:
        """Attach an optimizer for `apply_gradient`: `w.set_optimizer(nk.optim.Adam, lr=0.01)`."""
        kind([self], *args, **options).attach()
        return self

    def apply_gradient(self) -> Self:
        """Take one step of the attached optimizer, if a gradient has arrived, and clear the gradient."""
        if self.grad is not None:
            if self._apply_gradient is None:
                raise ArgumentError("apply_gradient needs an optimizer; attach one with set_optimizer")
            self._apply_gradient([self])
            self.grad = None
        return self

    # Values out

    def numpy(self) -> HostArray:
        """A read-only copy of the values, which later writes to the tensor leave alone."""
        values = self._values()
        if isinstance(self._array, np.ndarray):
            values = self.device.download(self.device.upload(values), self._spec)
            values.flags.writeable = False
        return values

    def _values(self) -> HostArray:
        """The values, read-only and for use at once, since on `cpu` they are the tensor's own memory."""
        if isinstance(self._array, Node) or current_mode().trace is not None:
            raise TraceError(
                "a traced tensor has no value to read or to branch on; use nk.where, or return the tensor"
            )
        device = self._spec.device
        array = np.array(self._array) if device is None else device.download(self._array, self._spec).view()
        array.flags.writeable = False
        return array

    def item(self) -> Any:
        if self.size != 1:
            raise ShapeError(f"a tensor of shape {self.shape} is not one value; reduce it or use .tolist()")
        return self._values().item()

    def tolist(self) -> Any:
        return self._values().tolist()

    def _refuse_cut(self, cause: str) -> None:
        """In a function that `nk.grad` or its like differentiates, only `detach` and `item` may drop a gradient."""
        if is_differentiating() and self.requires_grad:
            raise AutogradError(
                f"{cause} would cut the gradient that is being computed; use the operations of nk, such as "
                "nk.exp or nk.clone, to keep it, or take the tensor's .detach() or .item() to do without it"
            )

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        self._refuse_cut("float(), as the math module calls it,")
        return float(self.item())

    def __complex__(self) -> complex:
        self._refuse_cut("complex(), as the cmath module calls it,")
        return complex(self.item())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu" or self.ndim:
            raise DTypeError(f"only an integer tensor of shape () is an index, not {self._spec}")
        return int(self)

    def __repr__(self) -> str:
        return printing.describe(self)

    def __format__(self, format_spec: str) -> str:
        return format(self.item(), format_spec) if format_spec else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        self._refuse_cut("pickling or copying")
        kept = {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}
        return _rebuild, (self._values(), self.device, self.requires_grad, self.is_weak, type(self)), kept

    def __copy__(self) -> Tensor:
        if self.is_leaf:
            return copy.deepcopy(self)
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        if not self.is_leaf:
            raise AutogradError(
                "a deep copy of this computed tensor would cut its gradient; "
                "use .clone() to keep it, or copy its .detach() to do without it"
            )
        rebuild, arguments, state = self.__reduce__()
        memo[id(self)] = twin = rebuild(*arguments)
        vars(twin).update(copy.deepcopy(state, memo))
        return twin  # type: ignore[no-any-return]

    # Moving and viewing

    def to(self, device: Any = None, dtype: Any = None) -> Tensor:
        """This tensor on another device or in another dtype, or itself. Gradients find their way back."""
        if dtype is None and isinstance(device, np.dtype | type):
            device, dtype = None, device
        target = self.device if device is None else discovery.device(device)
        if dtype is None and self.is_weak:
            dtype = promotion.widest(self.dtype, target)
            return self if target is self.device else self.astype(dtype, device=target)._weakened()
        return self.astype(self.dtype if dtype is None else dtype, copy=False, device=target)

    def reshape(self, *shape: Any, **options: Any) -> Tensor:
        """A view with another shape where the strides allow one, else a copy. One length may be -1."""
        return _with_integers("reshape", "shape", self, shape, options)

    def permute(self, *axes: Any, **options: Any) -> Tensor:
        return _with_integers("permute_dims", "axes", self, axes, options)

    def __len__(self) -> int:
        if not self.shape:
            raise DTypeError("a tensor of shape () has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self, index: Any) -> Tensor:
        return indexing.get(self, index) if self._frame is None else self._frame.get(self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        indexing.put(self, index if self._frame is None else self._frame.by_position(index), value)

    def assign(self, value: Any) -> Self:
        """Overwrite this tensor with `value`, broadcast and converted to fit."""
        operators.assign(self, value)
        return self

    if TYPE_CHECKING:

        def __getattr__(self, operation: str) -> Callable[..., Tensor]: ...
        def __neg__(self) -> Tensor: ...
        def __add__(self, other: Any) -> Tensor: ...

        # `operators` supplies these.
        __pos__ = __abs__ = __invert__ = __neg__
        __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = __matmul__ = __add__
        __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = __add__
        __and__ = __or__ = __xor__ = __lshift__ = __rshift__ = __rmatmul__ = __add__
        __rand__ = __ror__ = __rxor__ = __rlshift__ = __rrshift__ = __add__
        __lt__ = __le__ = __gt__ = __ge__ = __add__
        __eq__ = __ne__ = __add__  # type: ignore[assignment]

    def _shared_storage(self) -> Storage:
        if self._storage is None:
            storage = Storage(self._array, self._spec)
            # No call lies between this test and the store, so no other thread can come between them.
            self._storage = self._storage or storage
        return self._storage

    def _alias(self, edge: tape.Edge | None) -> Tensor:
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

    def _copy_keeping_history(self, edge: tape.Edge | None) -> Tensor:
        with no_grad():
            return self.clone()._alias(edge)


def _with_integers(
    name: str, setting: str, x: Tensor, integers: tuple[Any, ...], options: dict[str, Any]
) -> Tensor:
    """Call an operation whose one sequence may also be given item by item."""
    if len(integers) > 1 or not (integers or options):
        integers = (integers,)
    if options or x._spec.device is None:
        return current_mode().scope.operation(name)(x, *integers, **options)
    subject = (name, (("x", OPERAND), (setting, arguments.freeze(integers[0]))))
    return calls.run(resolution.resolve, subject, (x,))  # type: ignore[no-any-return]


def _rebuild(
    values: HostArray, device: Device, requires_grad: bool, is_weak: bool = False, kind: type[Tensor] = Tensor
) -> Tensor:
    tensor = conversion.tensor(values, device=device)
    tensor.__class__, tensor._spec = kind, tensor._spec.weak if is_weak else tensor._spec
    return tensor.requires_grad_(requires_grad)


# The engine behind the methods works on tensors in turn, so it can only be imported once the class exists.
from neureka_py.core.engine import (
    calls,
    conversion,
    resolution,  # noqa: E402
    tape,  # noqa: E402
)
from neureka_py.core.methods import indexing, operators
from neureka_py.core.registry import arguments, promotion
from neureka_py.fluent import printing  # noqa: E402

for _name, _method in operators.methods():
    setattr(Tensor, _name, _method)

# isort: split
from neureka_py import fluent  # noqa: E402, F401
