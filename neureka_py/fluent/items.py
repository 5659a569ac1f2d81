"""The Tensor methods that apply a function to each item.

An expression, a Function or an operation runs on the tensor's device. Any other function runs in Python.
"""

# mypy: disable-error-code="misc"

from __future__ import annotations

from collections.abc import Callable
from typing import Any, overload

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike, is_complex, kind_of
from neureka_py.base.errors import ArgumentError, AutogradError, ShapeError
from neureka_py.base.shapes import Axes
from neureka_py.core.engine import conversion
from neureka_py.core.engine.registration import registry
from neureka_py.core.registry.mode import is_grad_enabled
from neureka_py.core.registry.operation import Operation
from neureka_py.core.tensors.tensor import Tensor, extends_tensor
from neureka_py.language.function import Function

ItemFunction = Callable[[Any], object] | str
SortKey = Callable[[Any], object]


@extends_tensor
class ItemMethods:
    def map(self: Tensor, function: ItemFunction, dtype: DTypeLike | None = None) -> Tensor:
        """`function` of each item. By default the dtype stays, unless the results are of another kind."""
        if isinstance(function, str | Function | Operation):
            result = (Function(function) if isinstance(function, str) else function)(self)
            if getattr(result, "shape", None) != self.shape:
                name = getattr(function, "name", function)
                raise ShapeError(f"{name} does not give one result for each item of shape {self.shape}")
            return result.to(dtype=dtype)
        if not callable(function):
            raise ArgumentError(f"expected a function of one item or an expression, not {function!r}")
        results: list[Any] = [function(item) for item in _items(self)]
        chosen = _dtype_for(results, self.dtype) if dtype is None else dtypes.as_dtype(dtype)
        if self.requires_grad and is_grad_enabled() and dtypes.is_inexact(chosen):
            raise AutogradError(
                "a Python function of the items would cut this tensor's gradient; "
                "map an expression to keep it, or map the tensor's .detach() to do without it"
            )
        if dtype is None and dtypes.is_inexact(chosen) and not dtypes.is_inexact(self.dtype):
            return conversion.operand(
                [*map(complex if is_complex(chosen) else float, results)], self.device
            ).reshape(self.shape)
        builder = self.of(chosen)
        return builder.on(self.device).with_shape(self.shape).and_fill(results)

    def filter(self: Tensor, predicate: ItemFunction) -> Tensor:
        """The items that `predicate` holds for, row by row. Gradients reach them."""
        return self.flatten()[_truths(self, predicate).flatten()]

    def count(self: Tensor, predicate: ItemFunction) -> int:
        """How many items `predicate` holds for."""
        return int(_truths(self, predicate).count_nonzero())

    def every(self: Tensor, predicate: ItemFunction) -> bool:
        """Whether `predicate` holds for every item."""
        return self.count(predicate) == self.size

    def none(self: Tensor, predicate: ItemFunction) -> bool:
        """Whether `predicate` holds for no item."""
        return not self.count(predicate)

    @overload
    def any(self: Tensor, predicate: ItemFunction, /) -> bool: ...
    @overload
    def any(
        self: Tensor, axis: Axes = None, *, keepdims: bool = False, out: Tensor | None = None
    ) -> Tensor: ...
    @overload
    def any(
        self: Tensor, dim: Axes = None, *, keepdim: bool = False, out: Tensor | None = None
    ) -> Tensor: ...
    def any(self: Tensor, *args: object, **kwargs: object) -> Tensor | bool:
        """Given a predicate, whether it holds for any item. Else whether any element is not zero."""
        if len(args) == 1 and not kwargs and (callable(args[0]) or isinstance(args[0], str)):
            return not self.none(args[0])
        return registry["any"](self, *args, **kwargs)

    def min_item(self: Tensor, key: SortKey | None = None) -> Any:
        """The smallest item as a Python value, or the first whose `key` is smallest."""
        return _extreme_item(self, min, key)

    def max_item(self: Tensor, key: SortKey | None = None) -> Any:
        """The largest item as a Python value, or the first whose `key` is largest."""
        return _extreme_item(self, max, key)


def _items(tensor: Tensor) -> list[object]:
    return list(tensor.numpy().ravel().tolist())


def _truths(tensor: Tensor, predicate: ItemFunction) -> Tensor:
    if not callable(predicate) or isinstance(predicate, Function | Operation):
        return tensor.map(predicate, dtypes.bool)
    return tensor.map(lambda item: bool(predicate(item)), dtypes.bool)


def _dtype_for(results: list[object], original: dtypes.DType) -> dtypes.DType:
    kinds = [kind_of(np.dtype(each)).replace("u", "i") for each in set(map(type, results))]
    if not kinds:
        return original
    if not set(kinds) <= dtypes.DEFAULTS.keys():
        return dtypes.object_
    kind = max(kinds, key="bifc".index)
    return original if kind == kind_of(original).replace("u", "i") else dtypes.DEFAULTS[kind]


def _extreme_item(tensor: Tensor, choose: Callable[..., object], key: SortKey | None) -> object:
    if not tensor.size:
        raise ShapeError(f"{choose.__name__}_item: shape {tensor.shape} has no items")
    if key is None and not tensor.dtype.hasobject:
        return registry[choose.__name__](tensor).item()
    return choose(_items(tensor), key=key)
