"""Reductions over any axes. Sums stay accurate in every layout."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import (
    DType,
    DTypeLike,
    Number,
    float_info,
    is_bool,
    is_complex,
    is_float,
    is_inexact,
    is_integer,
)
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import Axes, as_axes
from neureka_py.core.engine.calls import apply_named
from neureka_py.core.registry.algorithm import Algorithm, ExecutionCall
from neureka_py.core.registry.operation import Operation, Result
from neureka_py.core.registry.promotion import as_device_tensor
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.forms import Elementwise, Reduction
from neureka_py.operations.arithmetic import add, multiply
from neureka_py.operations.comparison import maximum, minimum, where
from neureka_py.operations.creation import iota
from neureka_py.operations.declare import Reverse, composite, error_unchanged, in_floats, primitive
from neureka_py.operations.views import flip


def _reduction(
    name: str, combine: Operation, identity: Callable[[DType], Number], reverse: Reverse
) -> Operation:
    def rule(x: Tensor, /, axis: Axes = None) -> Result:
        axes = as_axes(axis, x.ndim)
        if combine in (maximum, minimum):
            if is_complex(x.dtype):
                raise DTypeError("complex numbers have no order")
            if any(x.shape[k] == 0 for k in axes):
                raise ShapeError(f"shape {x.shape} has no elements to choose from along axes {axes}")
        return Result(tuple(1 if k in axes else length for k, length in enumerate(x.shape)), x.dtype)

    rule.__name__ = name
    forms = combine.declared_algorithms[0].implementations.items()
    reducing = {
        kind: Reduction(each.form, identity, combine is add)
        for kind, each in forms
        if isinstance(each, Elementwise)
    }
    doc = f"The primitive that combines elements with {combine.name}, and keeps the axes."
    return primitive(
        f"{name}(cube, (0, 2))",
        algorithms=[Algorithm("fused", implementations=reducing)],
        reverse=reverse,
        doc=doc,
    )(rule)


def extreme_of(dtype: DType, sign: int) -> Number:
    """The dtype's largest value, or with a negative sign its least."""
    if is_integer(dtype):
        return int(np.iinfo(dtype).max if sign > 0 else np.iinfo(dtype).min)
    return sign > 0 if is_bool(dtype) else sign * math.inf


def _first_position(x: Tensor, axis: Axes, extreme: Operation) -> tuple[Tensor, Tensor]:
    """Each element's position among those it is reduced with, and that of the first extreme one."""
    axes = as_axes(axis, x.ndim)
    shape = [length if k in axes else 1 for k, length in enumerate(x.shape)]
    count = math.prod(shape)
    positions = iota(count, dtypes.int32 if count < 2**31 else dtypes.int64).reshape(shape)
    x = x.detach()
    return positions, reduce_min(where((x == extreme(x, axes)) | (x != x), positions, count), axes)


def _extreme_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    positions, first = _first_position(call.inputs[0], call.params["axis"], call.operation)
    return where(positions == first, error, 0)


def _product_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    # What comes before each element times what comes after. Dividing it out fails at 0, inf and underflow.
    x = call.inputs[0]
    axes = as_axes(call.params["axis"], x.ndim)
    last = range(x.ndim - len(axes), x.ndim)
    moved = x.moveaxis(axes, last)
    rows = moved.reshape(*moved.shape[: last.start], _count(x, axes))
    before, after = (
        each.cumulative_prod(-1, include_initial=True)[..., :-1] for each in (rows, flip(rows, -1))
    )
    return error * (before * flip(after, -1)).reshape(moved.shape).moveaxis(last, axes)


reduce_sum = _reduction("reduce_sum", add, lambda dtype: 0, error_unchanged)
reduce_prod = _reduction("reduce_prod", multiply, lambda dtype: 1, _product_reverse)
reduce_max = _reduction("reduce_max", maximum, lambda dtype: extreme_of(dtype, -1), _extreme_reverse)
reduce_min = _reduction("reduce_min", minimum, lambda dtype: extreme_of(dtype, 1), _extreme_reverse)


def _reduced(
    x: Tensor, axis: Axes, keepdims: bool, reduce: Callable[[Tensor, tuple[int, ...]], Tensor]
) -> Tensor:
    axes = as_axes(axis, x.ndim)
    result = reduce(as_device_tensor(x), axes)
    return result if keepdims else result.squeeze(axes)


def _accumulated(
    reduction: Operation, x: Tensor, axis: Axes, dtype: DTypeLike | None, keepdims: bool
) -> Tensor:
    if x.is_number and dtype is None and not as_axes(axis, 0):
        return x
    dtype = dtypes.accumulator(x.dtype) if dtype is None else dtypes.as_dtype(dtype)
    wide = dtypes.above_half(dtype)
    terms = x.astype(dtype, copy=False).astype(wide, copy=False)
    return _reduced(terms, axis, keepdims, lambda x, axes: reduction(x, axes).astype(dtype, copy=False))


def _count(x: Tensor, axes: tuple[int, ...]) -> int:
    return math.prod(x.shape[axis] for axis in axes)


@composite("sum(cube, axis=1), sum(a)", aliases=["sumItems"])
def sum_(
    x: Tensor, /, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Tensor:
    """The sum along `axis`, by default of all elements. Integers are summed in 64 bits."""
    return _accumulated(reduce_sum, x, axis, dtype, keepdims)


@composite("prod(a, axis=0)")
def prod(
    x: Tensor, /, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Tensor:
    """The product along `axis`, by default of all elements. Integers are multiplied in 64 bits."""
    return _accumulated(reduce_prod, x, axis, dtype, keepdims)


class ValuesAndIndices(NamedTuple):
    values: Tensor
    indices: Tensor


def _declare_extreme(name: str, word: str, reduction: Operation) -> None:
    @composite(
        f"{name}(a, axis=1), {name}(a)",
        name=name,
        doc=f"""The {word} element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices).""",
        pytorch_defaults={"return_indices": True},
        pairwise=f"{name}imum",
    )
    def extreme(
        x: Tensor, /, axis: Axes = None, *, keepdims: bool = False, return_indices: bool = False
    ) -> Tensor | ValuesAndIndices:
        values = _reduced(x, axis, keepdims, reduction)
        if not return_indices:
            return values
        if not isinstance(axis, int):
            raise ArgumentError(f"indices count along one axis, not {axis}; a{name} gives the values alone")
        return ValuesAndIndices(values, apply_named(f"arg{name}", x, axis, keepdims=keepdims))

    @composite(
        f"a{name}(cube, (0, 2))",
        name=f"a{name}",
        doc=f"`{name}` that always gives the values alone, also with `dim=`.",
    )
    def _(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        return cast(Tensor, extreme(x, axis=axis, keepdims=keepdims))


_declare_extreme("max", "largest", reduce_max)
_declare_extreme("min", "smallest", reduce_min)


@composite("argmax(a, axis=1)")
def argmax(x: Tensor, /, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    """The position of the first largest element along `axis`, or in the flattened tensor."""
    return _reduced(
        x, axis, keepdims, lambda x, axes: _first_position(x, axes, reduce_max)[1].astype(dtypes.int64)
    )


@composite("argmin(a)")
def argmin(x: Tensor, /, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    """The position of the first smallest element along `axis`, or in the flattened tensor."""
    return _reduced(
        x, axis, keepdims, lambda x, axes: _first_position(x, axes, reduce_min)[1].astype(dtypes.int64)
    )


@composite("any(mask, axis=0)")
def any_(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """Whether any element is not zero."""
    return _reduced(x.astype(dtypes.bool, copy=False), axis, keepdims, reduce_sum)


@composite("all(mask, axis=0)")
def all_(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """Whether no element is zero."""
    return _reduced(x.astype(dtypes.bool, copy=False), axis, keepdims, reduce_prod)


@composite("count_nonzero(k, axis=1)")
def count_nonzero(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """How many elements are not zero."""
    narrowest = dtypes.int32 if x.size < 2**31 else dtypes.int64
    counts = sum_(x.astype(dtypes.bool, copy=False), axis, dtype=narrowest, keepdims=keepdims)
    return counts.astype(dtypes.int64, copy=False)


def _of_floats(
    x: Tensor,
    axis: Axes,
    keepdims: bool,
    reduce: Callable[[Tensor, tuple[int, ...]], Tensor],
    dtype: DTypeLike | None = None,
) -> Tensor:
    if dtype is not None:
        if not is_inexact(dtypes.as_dtype(dtype)):
            raise DTypeError(f"it computes in floats, not in {dtypes.as_dtype(dtype)}")
        x = x.astype(dtype, copy=False)
    return _reduced(x, axis, keepdims, lambda x, axes: in_floats(lambda floats: reduce(floats, axes), x))


def _mean(x: Tensor, axes: tuple[int, ...]) -> Tensor:
    return reduce_sum(x, axes) / _count(x, axes)


@composite("mean(cube, axis=(0, 1))", aliases=["average"])
def mean(
    x: Tensor, /, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Tensor:
    """The arithmetic mean along `axis`, by default of all elements."""
    return _of_floats(x, axis, keepdims, _mean, dtype)


def _squared_size(x: Tensor) -> Tensor:
    return (abs(x) if is_complex(x.dtype) else x).square()


def _variance(deviations: Tensor, axes: tuple[int, ...], correction: float) -> Tensor:
    count, total = _count(deviations, axes), reduce_sum(_squared_size(deviations), axes)
    if count and is_float(total.dtype):
        # The mean was rounded, so the deviations have a mean of their own, which matters far from zero.
        excess = _squared_size(_mean(deviations.detach(), axes)) * count
        total = total - where(total.isfinite(), minimum(excess, total.detach()), 0)
    return total / max(count - correction, 0)


def _root_of(powers: Callable[[Tensor], Tensor], x: Tensor, axes: tuple[int, ...], p: float) -> Tensor:
    """powers(x) ** (1 / p), with x scaled where its p-th powers would leave the range. Its slope at 0 is 0."""
    scale: Tensor | int = 1
    if p > 1 and x.size and is_inexact(x.dtype):
        largest, limits = reduce_max(abs(x.detach()), axes), float_info(x.dtype)
        limit = float(limits.max) ** (0.5 / p)
        is_far = ((largest > limit) | (largest < 1 / limit)) & largest.isfinite()
        scale = where(is_far, maximum(largest, float(limits.tiny)), 1)
    total = powers(x / scale)
    return where(total == 0, 0, where(total == 0, 1, total) ** (1 / p)) * scale


@composite("var(a, axis=1, correction=1)", pytorch_defaults={"correction": 1})
def var(
    x: Tensor,
    /,
    axis: Axes = None,
    *,
    correction: float = 0,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The variance, with `correction` taken off the count: 0 as in numpy, or with `dim=` 1 as in PyTorch."""
    return _of_floats(
        x, axis, keepdims, lambda x, axes: _variance(x - _mean(x, axes), axes, correction), dtype
    )


@composite("std(a, axis=0)", pytorch_defaults={"correction": 1})
def std(
    x: Tensor,
    /,
    axis: Axes = None,
    *,
    correction: float = 0,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The standard deviation: the root of `var`. Where it is zero, so is its gradient."""

    def of_floats(x: Tensor, axes: tuple[int, ...]) -> Tensor:
        return _root_of(
            lambda deviations: _variance(deviations, axes, correction), x - _mean(x, axes), axes, 2
        )

    return _of_floats(x, axis, keepdims, of_floats, dtype)


@composite("norm(a, axis=1), norm(a, 1), norm(a, 3), norm(a, inf)")
def norm(x: Tensor, /, p: float = 2, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The p-norm of the elements, for p above 0 or infinite, without overflow. Its gradient at zero is zero."""
    if not p > 0:
        raise ArgumentError(f"p must be above 0, not {p}")

    def of_floats(x: Tensor, axes: tuple[int, ...]) -> Tensor:
        sizes = where(x == 0, 0, abs(x)) if p <= 1 or p == math.inf else abs(x)
        if p == 1 or p == math.inf:
            return (reduce_max if p > 1 and x.size else reduce_sum)(sizes, axes)
        return _root_of(lambda sizes: reduce_sum(sizes**p, axes), sizes, axes, p)

    return _of_floats(x, axis, keepdims, of_floats)


@composite("l1_norm(a)")
def l1_norm(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The sum of the absolute values."""
    return norm(x, 1, axis, keepdims=keepdims)


@composite("l2_norm(a, axis=1)")
def l2_norm(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The root of the sum of the squares."""
    return norm(x, 2, axis, keepdims=keepdims)


@composite("logsumexp(a, axis=1)")
def logsumexp(x: Tensor, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """log(sum(exp(x))), without overflow."""

    def of_floats(x: Tensor, axes: tuple[int, ...]) -> Tensor:
        largest = reduce_max(x.detach(), axes) if x.size else reduce_sum(x, axes)
        shift = where(largest.isfinite(), largest, 0)
        return reduce_sum((x - shift).exp(), axes).log() + shift

    return _of_floats(x, axis, keepdims, of_floats)
