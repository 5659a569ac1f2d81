"""Matrix products, contractions, and Neureka's convolution."""

from __future__ import annotations

import math
from collections.abc import Sequence

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_complex
from neureka_py.base.errors import ShapeError
from neureka_py.base.shapes import Shape, as_axes, as_axis, broadcast_shapes
from neureka_py.core.registry.algorithm import ANY_DEVICE, Algorithm, ExecutionCall
from neureka_py.core.registry.implementations import Expansion
from neureka_py.core.registry.operation import Result
from neureka_py.core.registry.promotion import common_dtype
from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.declare import composite, primitive
from neureka_py.operations.joining import pad
from neureka_py.operations.views import flip


def _matrix_product_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    left, right = call.inputs
    # The gradient is laid out like its operand, so that a transposed weight's update reads both in order.
    if call.inputs[index].mT.is_contiguous() and not call.inputs[index].is_contiguous():
        return (error.mT @ left if index else right @ error.mT).mT
    return left.mT @ error if index else error @ right.mT


_PIECE = 2048


def _is_long(call: ExecutionCall) -> float | str:
    """It takes sums of more than 131,072 terms in float16, float32 or complex64."""
    dtype = call.output.dtype
    applies = (
        call.inputs[0].shape[-1] > 64 * _PIECE
        and dtypes.is_inexact(dtype)
        and dtypes.real_part(dtype).itemsize <= 4
    )
    return 0.9 if applies else "it is for sums so long that one running total in float32 would drift"


def _in_pieces(call: ExecutionCall) -> Tensor:
    left, right = (each.astype(dtypes.above_half(each.dtype), copy=False) for each in call.inputs)
    count = left.shape[-1] // _PIECE
    end = count * _PIECE
    pieces = matrix_product(
        left[..., :end].reshape(*left.shape[:-1], count, _PIECE).swapaxes(-2, -3),
        right[..., :end, :].reshape(*right.shape[:-2], count, _PIECE, right.shape[-1]),
    )
    total = pieces.sum(-3) + matrix_product(left[..., end:], right[..., end:, :])
    return total.astype(call.output.dtype, copy=False)


@primitive(
    "matrix_product(a, b.T)",
    reverse=_matrix_product_reverse,
    algorithms=[
        Algorithm("in pieces", suitability=_is_long, implementations={ANY_DEVICE: Expansion(_in_pieces)})
    ],
)
def matrix_product(x1: Tensor, x2: Tensor, /) -> Result:
    """The primitive behind matmul: matrices of one dtype, in batches of one shape."""
    if min(x1.ndim, x2.ndim) < 2 or x1.shape[:-2] + x1.shape[-1:] != x2.shape[:-1] or x1.dtype != x2.dtype:
        raise ShapeError(f"{x1._spec} and {x2._spec} are not matching batches of matrices; use matmul")
    return Result((*x1.shape[:-1], x2.shape[-1]), x1.dtype)


def _matmul_rule(x1: Tensor, x2: Tensor, /) -> Result:
    if not (x1.ndim and x2.ndim):
        raise ShapeError(f"shapes {x1.shape} and {x2.shape} must each have an axis; use * to scale")
    inner = x2.shape[-2:][0]
    if x1.shape[-1] != inner:
        raise ShapeError(
            f"shapes {x1.shape} and {x2.shape} do not fit: the first has {x1.shape[-1]} columns and the second "
            f"{inner} rows; transpose or reshape one"
        )
    columns = x2.shape[-1:] if x2.ndim > 1 else ()
    return Result(
        (*broadcast_shapes(x1.shape[:-2], x2.shape[:-2]), *x1.shape[-2:-1], *columns), common_dtype(x1, x2)
    )


@composite(
    "a @ b.T, cube @ v, v @ a.T, cube @ cube[:1].T[:, :, 0]",
    rule=_matmul_rule,
    symbol="@",
    aliases=["matMul"],
)
def matmul(x1: Tensor, x2: Tensor, /) -> Tensor:
    """The matrix product, with numpy's rules for vectors and batches."""
    shape, dtype, *_ = _matmul_rule(x1, x2)
    left = (x1 if x1.ndim > 1 else x1[None]).astype(dtype, copy=False)
    right = (x2 if x2.ndim > 1 else x2[:, None]).astype(dtype, copy=False)
    if left.ndim == right.ndim == 2 and len(shape) == 2:
        return matrix_product(left, right)
    if right.ndim == 2:
        # One tall product is faster than a batch, and sums the right side's gradient as it goes.
        left = left.flatten(0, -2)
    batch = broadcast_shapes(left.shape[:-2], right.shape[:-2])
    left, right = (each.broadcast_to(batch + each.shape[-2:]) for each in (left, right))
    return matrix_product(left, right).reshape(shape)


@composite("addmm(v[:3], a, b.T, beta=0.5, alpha=2)")
def addmm(c: Tensor, a: Tensor, b: Tensor, /, *, beta: float = 1, alpha: Operand = 1) -> Tensor:
    """alpha * (a @ b) + beta * c. With beta=0, c is not read, so its NaNs do not spread."""
    product = alpha * (a @ b)
    return product + (beta * c if beta else c.zeros_like())


@composite("dot(v, a[:1]), dot(a, b.T)")
def dot(x1: Tensor, x2: Tensor, /) -> Tensor:
    """The inner product of two vectors, whatever axes of length 1 they have; for others, numpy's dot."""
    if x1.size == x2.size and all(x.size == max(x.shape, default=1) for x in (x1, x2)):
        return matmul(x1.flatten(), x2.flatten())
    return tensordot(x1, x2, axes=([-1], [max(x2.ndim - 2, 0)])) if x1.ndim and x2.ndim else x1 * x2


@composite("vecdot(cube, v)")
def vecdot(x1: Tensor, x2: Tensor, /, *, axis: int = -1) -> Tensor:
    """Inner products along `axis`, with the other axes broadcast. x1 is conjugated."""
    ndim = max(x1.ndim, x2.ndim)
    axis = as_axis(axis, ndim) - ndim
    if x1.shape[as_axis(axis, x1.ndim)] != x2.shape[as_axis(axis, x2.ndim)]:
        raise ShapeError(f"shapes {x1.shape} and {x2.shape} differ along axis {axis}")
    return sum_of_products(x1.conj() if is_complex(x1.dtype) else x1, x2, [axis])


@composite("outer(v, a[:, 0])")
def outer(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Every element of the first times every element of the second, as a matrix."""
    return x1.flatten()[:, None] * x2.flatten()


@composite("tensordot(cube, a, axes=2)")
def tensordot(x1: Tensor, x2: Tensor, /, axes: int | Sequence[Sequence[int]] = 2) -> Tensor:
    """Sums of products over pairs of axes: the last `axes` of x1 with the first of x2, or two lists."""
    if isinstance(axes, int):
        if not 0 <= axes <= min(x1.ndim, x2.ndim):
            raise ShapeError(f"shapes {x1.shape} and {x2.shape} do not have {axes} axes to sum over")
        axes = (range(-axes, 0), range(axes))
    first, second = as_axes(axes[0], x1.ndim), as_axes(axes[1], x2.ndim)
    summed = [x1.shape[axis] for axis in first]
    if summed != [x2.shape[axis] for axis in second]:
        raise ShapeError(f"axes {first} of shape {x1.shape} do not match axes {second} of shape {x2.shape}")
    left, right = x1.moveaxis(first, range(-len(first), 0)), x2.moveaxis(second, range(len(second)))
    rows, columns, inner = left.shape[: x1.ndim - len(first)], right.shape[len(second) :], math.prod(summed)
    return (left.reshape(math.prod(rows), inner) @ right.reshape(inner, math.prod(columns))).reshape(
        rows + columns
    )


@composite("conv_dot(cube, b.T)", aliases=["convDot"])
def conv_dot(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Neureka's convDot: the last axis of x1 contracted with the first of x2."""
    return tensordot(x1, x2, axes=1)


def sum_of_products(x1: Tensor, x2: Tensor, axes: Sequence[int]) -> Tensor:
    dtype = common_dtype(x1, x2)
    wide = dtypes.above_half(dtype)
    terms = x1.astype(wide, copy=False) * x2.astype(wide, copy=False)
    return terms.sum(axes, dtype=wide).astype(dtype, copy=False)


def _with_rank(x: Tensor, ndim: int) -> Tensor:
    return x.reshape((1,) * (ndim - x.ndim) + x.shape)


def _convolved_shape(first: Shape, second: Shape) -> Shape:
    ndim = max(len(first), len(second))
    if 0 in first + second:
        raise ShapeError(f"shapes {first} and {second} must not be empty")
    padded = ((1,) * (ndim - len(shape)) + shape for shape in (first, second))
    return tuple(abs(m - n) + 1 for m, n in zip(*padded, strict=True))


def _convolve_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    return convolve_adjoint(call.inputs[index], call.inputs[1 - index], error)


@composite(
    "cube x a[:2, :3], a[:, :2] x b[:2]", reverse=_convolve_reverse, symbol="x", aliases=["conv", "mul_conv"]
)
def convolve(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Neureka's `x`: a valid cross-correlation in which, on each axis, the shorter operand slides."""
    shape = _convolved_shape(x1.shape, x2.shape)
    if not shape:
        return x1 * x2
    dtype = common_dtype(x1, x2)
    operands = [_with_rank(x.astype(dtype, copy=False), len(shape)) for x in (x1, x2)]
    for axis, size in enumerate(map(min, operands[0].shape, operands[1].shape)):
        operands = [each.windows(axis, size) for each in operands]
    return sum_of_products(operands[0], operands[1], range(len(shape), 2 * len(shape)))


@composite("a <<x b[:2, :2] <<x u[:2, :3]", symbol="<<x")
def convolve_adjoint(target: Tensor, other: Tensor, error: Tensor, /) -> Tensor:
    """The gradient of `target x other` by `target`, for an error on the result. Only its shape is read."""
    shape = _convolved_shape(target.shape, other.shape)
    dtype = common_dtype(other, error)
    other, error = (x.astype(dtype, copy=False) for x in (other, error))
    if error.shape != shape and error.size != 1:
        raise ShapeError(f"the error has shape {error.shape}, but the convolution has shape {shape}")
    error = error if error.shape == shape else error.reshape(()).broadcast_to(shape)
    other, lengths = _with_rank(other, len(shape)), (1,) * (len(shape) - target.ndim) + target.shape
    # Where the target was slid over, the flipped other slides over the padded error; elsewhere the error slides.
    longer = [axis for axis, length in enumerate(lengths) if length > other.shape[axis]]
    widths = [(length - 1,) * 2 if axis in longer else (0, 0) for axis, length in enumerate(other.shape)]
    padded = pad(error, widths) if any(map(any, widths)) else error
    return convolve(padded, flip(other, longer)).reshape(target.shape)
