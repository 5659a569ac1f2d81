"""What numpy's and scipy's functions do with a tensor: they compute on the host, but never cut a gradient."""

# mypy: disable-error-code="misc"

from __future__ import annotations

from collections.abc import Callable, Collection
from contextvars import ContextVar
from typing import Any

import numpy as np

from neureka_py.base import trees
from neureka_py.base.dtypes import DType, kind_of
from neureka_py.base.errors import ArgumentError, AutogradError
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor, extends_tensor
from neureka_py.runtime.device import HostArray

# The ufuncs that an array's operators call, with the method that then takes over from a tensor on the right.
_REFLECTED = {
    np.add: "radd",
    np.subtract: "rsub",
    np.multiply: "rmul",
    np.divide: "rtruediv",
    np.power: "rpow",
    np.floor_divide: "rfloordiv",
    np.remainder: "rmod",
    np.matmul: "rmatmul",
    np.bitwise_and: "rand",
    np.bitwise_or: "ror",
    np.bitwise_xor: "rxor",
    np.left_shift: "rlshift",
    np.right_shift: "rrshift",
    np.equal: "eq",
    np.not_equal: "ne",
    np.less: "gt",
    np.less_equal: "ge",
    np.greater: "lt",
    np.greater_equal: "le",
}
_tracked_reads: ContextVar[list[Tensor] | None] = ContextVar("neureka_py.tracked_reads", default=None)
"""While a numpy function runs, the tensors it has read that need a gradient."""


@extends_tensor
class NumpyProtocols:
    def __array__(self: Tensor, dtype: DType | None = None, copy: bool | None = None) -> HostArray:
        if _is_recorded(self):
            reads = _tracked_reads.get()
            if reads is None:
                raise _cut_by("converting it to a numpy array", "nk.asarray or nk.stack")
            reads.append(self)
        if copy is False and not isinstance(self._array, np.ndarray):
            raise ArgumentError(f"a tensor on {self.device} becomes a numpy array only as a copy")
        if copy is None:
            return np.asarray(self.numpy(), dtype)
        return np.array(self._values(), dtype, copy=copy)

    def __array_ufunc__(self: Tensor, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        is_operator = ufunc in _REFLECTED and method == "__call__" and not options
        if is_operator and isinstance(inputs[0], np.ndarray | np.generic):
            return getattr(inputs[1], f"__{_REFLECTED[ufunc]}__")(inputs[0])
        targets = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(each, Tensor) for each in targets):
            raise ArgumentError(f"{ufunc.__name__} of numpy cannot write to a tensor; use {_ours(ufunc)}")
        is_cut = any(map(_is_recorded, inputs))
        if is_cut and _hold_floats(targets):
            raise _cut_by(f"writing {ufunc.__name__} of it to a numpy array", _ours(ufunc))
        options = {name: _on_host(value) for name, value in options.items()}
        result = getattr(ufunc, method)(*map(_on_host, inputs), **options)
        if is_cut and _hold_floats(result):
            raise _cut_by(f"numpy's or scipy's {ufunc.__name__}", _ours(ufunc))
        return result

    def __array_function__(
        self: Tensor, function: Callable[..., Any], types: Collection[type], args: Any, kwargs: Any
    ) -> object:
        reads: list[Tensor] = []
        outside = _tracked_reads.set(reads)
        try:
            result = np.empty(0).__array_function__(function, (np.ndarray,), args, kwargs)
        finally:
            _tracked_reads.reset(outside)
        # One that returns nothing has written to an array, unless it wrote to a file.
        has_written = result is None and not function.__name__.startswith("save")
        if reads and (has_written or _hold_floats(result)) and not function.__name__.endswith("_like"):
            raise _cut_by(f"{function.__module__}.{function.__name__}", _ours(function))
        return result


def _is_recorded(value: object) -> bool:
    return isinstance(value, Tensor) and current_mode().grad and value.requires_grad


def _on_host(value: object) -> object:
    return value._values() if isinstance(value, Tensor) else value


def _hold_floats(results: object) -> bool:
    """Truths and positions, as from `np.allclose` or `np.argmax`, have no gradient to lose."""
    return any(
        isinstance(each, float | complex)
        or (isinstance(each, np.ndarray | np.generic) and kind_of(each.dtype) in "fcO")
        for each in trees.flatten(results)[0]
    )


def _ours(function: Callable[..., object]) -> str:
    name = function.__name__
    return f"nk.{name}" if current_mode().scope.find(name) else "the operations of nk"


def _cut_by(cause: str, ours: str) -> AutogradError:
    return AutogradError(
        f"this tensor needs a gradient, which {cause} would cut; "
        f"use {ours} to keep the gradient, or pass the tensor's .detach() to do without it"
    )
