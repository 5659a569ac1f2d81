"""Cross-entropy of probabilities along the last axis, and the error that it sends to the logits."""

from __future__ import annotations

from collections.abc import Callable

from neureka_py.base.dtypes import float_info, is_float, is_integer
from neureka_py.base.errors import DTypeError, IndexingError, ShapeError
from neureka_py.base.shapes import integers
from neureka_py.base.spec import spec_of
from neureka_py.core.engine.program import staged
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.registry.implementations import Prepared
from neureka_py.core.registry.operation import Result
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.kernel import Array
from neureka_py.operations.creation import positions
from neureka_py.operations.declare import composite, in_floats, primitive
from neureka_py.operations.joining import stack


def _checking_range(call: ExecutionCall) -> Callable[[Array], Array]:
    spec, device, count, caller = (
        call.inputs[0].spec,
        call.device,
        call.params["count"],
        call.params["caller"],
    )
    copy = staged(lambda classes: classes.layout(), [spec])
    if not spec.size:
        return copy
    extremes = staged(lambda classes: stack([classes.min(), classes.max()]), [spec])

    def run(classes: Array) -> Array:
        for index in device.download(extremes(classes), spec_of((2,), spec.dtype, device)).tolist():
            if not 0 <= index < count:
                raise IndexingError(f"{caller}: class index {index} is out of range for {count} classes")
        return copy(classes)

    return run


@primitive("checked_classes(index, 3)", everywhere=Prepared(_checking_range))
def checked_classes(classes: Tensor, /, count: int, caller: str = "checked_classes") -> Result:
    """A copy of class indices, or an error in the name of `caller` if one is not in range(count)."""
    if not is_integer(classes.dtype):
        raise DTypeError(f"class indices are integers, not {classes.dtype}")
    integers((count,))
    return Result(classes.shape, classes.dtype)


def _wanted(p: Tensor, target: Tensor, caller: str) -> Tensor:
    """The distribution that `target` asks for, in the shape and dtype of p."""
    if not is_float(p.dtype):
        raise DTypeError(f"probabilities are real floats, not {p.dtype}")
    if p.ndim and is_integer(target.dtype) and target.shape in (p.shape[:-1], (*p.shape[:-1], 1)):
        classes = checked_classes(target.reshape(*p.shape[:-1], 1), p.shape[-1], caller)
        return (classes == positions(p.shape, -1)).astype(p.dtype)
    if not p.ndim or target.shape != p.shape:
        raise ShapeError(
            f"probabilities of shape {p.shape} need integer class indices of shape {p.shape[:-1]}, "
            f"or weights of their own shape, not {target._spec}"
        )
    weights = target.astype(p.dtype, copy=False)
    return weights / weights.sum(-1, keepdims=True)


@composite("cross_entropy_of_probabilities(p, index[:3]), cross_entropy_of_probabilities(p, 1 + u)")
def cross_entropy_of_probabilities(p: Tensor, target: Tensor, /) -> Tensor:
    """One loss per sample, for class indices or weights, which are scaled to sum to 1. It stays finite."""

    def losses(p: Tensor) -> Tensor:
        wanted = _wanted(p, target, "cross_entropy_of_probabilities")
        return -(wanted * p.maximum(float(float_info(p.dtype).tiny)).log()).sum(-1)

    return in_floats(losses, p)


@composite("softmax_cross_entropy_backward(p, index[:3]), softmax_cross_entropy_backward(p, 1 + u)")
def softmax_cross_entropy_backward(p: Tensor, target: Tensor, /) -> Tensor:
    """The gradient of each sample's cross-entropy by the logits whose softmax is p."""
    return in_floats(lambda p: p - _wanted(p, target, "softmax_cross_entropy_backward"), p)
