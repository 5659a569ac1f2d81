# Generated from the registry by docs/generate.py.
# mypy: disable-error-code="overload-overlap, overload-cannot-match, misc"
# pyright: reportOverlappingOverload=false, reportIncompatibleMethodOverride=false
# ruff: noqa
import builtins
from collections.abc import Sequence
from typing import Literal, Self, overload
from neureka_py.core.tensors.tensor import Tensor, TensorLike
from neureka_py.base.dtypes import DTypeLike
from neureka_py.base.shapes import Axes
from neureka_py.operations.creation import ShapeLike
from neureka_py.operations.indexing import KeyEntry
from neureka_py.operations.pooling import OutputSize
from neureka_py.operations.recurrence import State
from neureka_py.operations.reductions import ValuesAndIndices
from neureka_py.operations.selection import UniqueAll
from neureka_py.operations.selection import UniqueCounts
from neureka_py.operations.selection import UniqueInverse
from neureka_py.operations.sliding import Pair
from neureka_py.operations.sliding import PerAxis
from neureka_py.runtime.discovery import DeviceLike

__all__ = [
    "abs",
    "absolute",
    "acos",
    "acosh",
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "add",
    "add_column",
    "add_row",
    "addmm",
    "all",
    "allclose",
    "amax",
    "amin",
    "any",
    "arange",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "argmax",
    "argmin",
    "argsort",
    "asin",
    "asinh",
    "astype",
    "atan",
    "atan2",
    "atanh",
    "attention_softmax",
    "attention_weights",
    "average",
    "avg_pool1d",
    "avg_pool2d",
    "axpy",
    "batch_norm",
    "bernoulli",
    "bernoulli_",
    "bernoulli_loss",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "broadcast_arrays",
    "broadcast_to",
    "cast",
    "cat",
    "cbrt",
    "ceil",
    "checked_classes",
    "chunk",
    "clamp",
    "class_scores",
    "clip",
    "clone",
    "concat",
    "concatenate",
    "conj",
    "contiguous",
    "contract",
    "conv",
    "conv1d",
    "conv2d",
    "convDot",
    "conv_dot",
    "conv_transpose1d",
    "conv_transpose2d",
    "convolution",
    "convolution_input_gradient",
    "convolution_weight_gradient",
    "convolve_adjoint",
    "coordinates_of",
    "copy",
    "copy_",
    "copysign",
    "cos",
    "cosh",
    "cosine_similarity",
    "count_nonzero",
    "cross_entropy",
    "cross_entropy_of_probabilities",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "detach",
    "diff",
    "dimtrim",
    "div",
    "div_column",
    "div_row",
    "divide",
    "divide_column",
    "divide_row",
    "dropout",
    "dropout2d",
    "einsum",
    "elu",
    "embed",
    "embedding",
    "empty",
    "empty_like",
    "equal",
    "erf",
    "exp",
    "expand_dims",
    "expm1",
    "eye",
    "fast_gaus",
    "fast_tanh",
    "fill_",
    "flat_embed",
    "flat_slice",
    "flatnonzero",
    "flatten",
    "flip",
    "floor",
    "floor_divide",
    "full",
    "full_like",
    "gasu",
    "gather_at",
    "gatu",
    "gaus",
    "gauss",
    "gaussian",
    "gelu",
    "glu",
    "greater",
    "greater_equal",
    "group_norm",
    "gru",
    "hardtanh",
    "huber_loss",
    "hypot",
    "ident",
    "idy",
    "imag",
    "index_add",
    "insertion_points",
    "iota",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "join",
    "kl_div",
    "l1_loss",
    "l1_norm",
    "l2_norm",
    "layer_norm",
    "layout",
    "leaky_relu",
    "less",
    "less_equal",
    "lig",
    "ligmoid",
    "linear",
    "linspace",
    "ln",
    "log",
    "log10",
    "log1p",
    "log2",
    "log_softmax",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "logsigmoid",
    "logsumexp",
    "lstm",
    "lstm_gates",
    "masked_fill",
    "matMul",
    "matmul",
    "matrix_product",
    "matrix_transpose",
    "max_pool1d",
    "max_pool2d",
    "maximum",
    "mean",
    "meshgrid",
    "minimum",
    "mod",
    "modulo",
    "moveaxis",
    "mse_loss",
    "mul",
    "mul_conv",
    "mult_column",
    "mult_row",
    "multiply",
    "multiply_column",
    "multiply_row",
    "neg",
    "negative",
    "nextafter",
    "nll_loss",
    "nonzero",
    "norm",
    "normal_",
    "normalize",
    "not_equal",
    "one_hot",
    "ones",
    "ones_like",
    "outer",
    "overlap_add",
    "pad",
    "peephole_lstm",
    "permute",
    "permute_dims",
    "positive",
    "pow",
    "power",
    "prelu",
    "prod",
    "quad",
    "quadr",
    "quadratic",
    "quick_gelu",
    "rand",
    "rand_like",
    "randint",
    "randn",
    "randn_like",
    "random",
    "randperm",
    "real",
    "rearrange_axes",
    "reciprocal",
    "reduce_max",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "regroup",
    "relu",
    "relu_backward",
    "remainder",
    "repeat",
    "repeat_interleave",
    "repeat_slices",
    "reshape",
    "rms_norm",
    "rnn",
    "roll",
    "round",
    "round_away",
    "row_order",
    "rsqrt",
    "running_product",
    "running_sum",
    "scaled_dot_product_attention",
    "scatter_add",
    "scatter_at",
    "searchsorted",
    "self",
    "selu",
    "sig",
    "sigmoid",
    "sign",
    "signbit",
    "silu",
    "sin",
    "sinh",
    "slice",
    "smooth_l1_loss",
    "softmax",
    "softmax_backward",
    "softmax_cross_entropy_backward",
    "softplus",
    "softsign",
    "sort",
    "sorted_rows",
    "sparsity_penalty",
    "spls",
    "splus",
    "sqrt",
    "square",
    "squeeze",
    "stack",
    "standardize",
    "std",
    "strided_slice",
    "sub",
    "sub_column",
    "sub_row",
    "subscript",
    "subscript_assign",
    "subtract",
    "subtract_column",
    "subtract_row",
    "sum",
    "sumItems",
    "sum_columns",
    "sum_rows",
    "swapaxes",
    "take",
    "take_along_axis",
    "tan",
    "tanh",
    "tensordot",
    "tile",
    "top_positions",
    "topk",
    "transfer",
    "transpose",
    "tril",
    "triu",
    "true_positions",
    "trunc",
    "unbind",
    "uniform_",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
    "unsqueeze",
    "unstack",
    "var",
    "vecdot",
    "where",
    "window_max",
    "window_sum",
    "windows",
    "zero_",
    "zeros",
    "zeros_like",
]

def abs(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The absolute value. Its derivative at 0 is 1."""

absolute = abs

def acos(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The inverse cosine."""

def acosh(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The inverse hyperbolic cosine."""

def adaptive_avg_pool1d(
    input: TensorLike,
    output_size: OutputSize,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The mean of each window, with windows that give `output_size`."""

def adaptive_avg_pool2d(
    input: TensorLike,
    output_size: OutputSize,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The mean of each window, with windows that give `output_size`."""

def adaptive_max_pool1d(
    input: TensorLike,
    output_size: OutputSize,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The maximum of each window, with windows that give `output_size`."""

def adaptive_max_pool2d(
    input: TensorLike,
    output_size: OutputSize,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The maximum of each window, with windows that give `output_size`."""

def add(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The elementwise sum, x1 + x2."""

def add_column(
    m: TensorLike,
    v: TensorLike,
    /,
    *,
    alpha: TensorLike = 1,
    beta: TensorLike = 1,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """alpha * v + beta * m, for every column of m."""

def add_row(
    m: TensorLike,
    v: TensorLike,
    /,
    *,
    alpha: TensorLike = 1,
    beta: TensorLike = 1,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """alpha * v + beta * m, for every row of m."""

def addmm(
    c: TensorLike,
    a: TensorLike,
    b: TensorLike,
    /,
    *,
    beta: builtins.float = 1,
    alpha: TensorLike = 1,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """alpha * (a @ b) + beta * c. With beta=0, c is not read, so its NaNs do not spread."""

@overload
def all(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Whether no element is zero."""

@overload
def all(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Whether no element is zero."""

def allclose(
    x1: TensorLike,
    x2: TensorLike,
    /,
    rtol: builtins.float = 1e-05,
    atol: builtins.float = 1e-08,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Whether `isclose` holds everywhere."""

@overload
def amax(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """`max` that always gives the values alone, also with `dim=`."""

@overload
def amax(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """`max` that always gives the values alone, also with `dim=`."""

@overload
def amin(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """`min` that always gives the values alone, also with `dim=`."""

@overload
def amin(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """`min` that always gives the values alone, also with `dim=`."""

@overload
def any(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Whether any element is not zero."""

@overload
def any(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Whether any element is not zero."""

def arange(
    start: builtins.float,
    /,
    stop: builtins.float | None = None,
    step: builtins.float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Numbers from `start` up to `stop`, which is left out, `step` apart."""

@overload
def argmax(
    x: TensorLike,
    /,
    axis: builtins.int | None = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The position of the first largest element along `axis`, or in the flattened tensor."""

@overload
def argmax(
    x: TensorLike,
    /,
    dim: builtins.int | None = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The position of the first largest element along `axis`, or in the flattened tensor."""

@overload
def argmin(
    x: TensorLike,
    /,
    axis: builtins.int | None = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The position of the first smallest element along `axis`, or in the flattened tensor."""

@overload
def argmin(
    x: TensorLike,
    /,
    dim: builtins.int | None = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The position of the first smallest element along `axis`, or in the flattened tensor."""

@overload
def argsort(
    x: TensorLike,
    /,
    axis: builtins.int = -1,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The positions that put x in order along `axis`. Equal elements keep their order if `stable`."""

@overload
def argsort(
    x: TensorLike,
    /,
    dim: builtins.int = -1,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The positions that put x in order along `axis`. Equal elements keep their order if `stable`."""

def asin(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The inverse sine."""

def asinh(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The inverse hyperbolic sine."""

def astype(
    x: TensorLike,
    dtype: DTypeLike,
    /,
    *,
    copy: builtins.bool = True,
    device: DeviceLike = None,
    order: str = "K",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x in another dtype, and on `device` if one is given.

    Floats become integers by dropping the fraction. Those out of range give the nearest integer, and NaN gives 0."""

def atan(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The inverse tangent."""

def atan2(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The angle of the point (x2, x1)."""

def atanh(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The inverse hyperbolic tangent."""

def attention_softmax(
    scores: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """softmax over the last axis, except that a row that is -inf throughout gives zeros."""

def attention_weights(
    query: TensorLike,
    key: TensorLike,
    attn_mask: TensorLike | None = None,
    dropout_p: builtins.float = 0.0,
    is_causal: builtins.bool = False,
    *,
    scale: builtins.float | None = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """How much each query (..., L, E) attends to each key (..., S, E), as (..., L, S)."""

def avg_pool1d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    ceil_mode: builtins.bool = False,
    count_include_pad: builtins.bool = True,
    divisor_override: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The mean of each window."""

def avg_pool2d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    ceil_mode: builtins.bool = False,
    count_include_pad: builtins.bool = True,
    divisor_override: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The mean of each window."""

def axpy(
    alpha: TensorLike,
    x: TensorLike,
    y: TensorLike,
    /,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """alpha * x + y. With `out=y` it updates y in one pass."""

def batch_norm(
    input: TensorLike,
    running_mean: TensorLike | None = None,
    running_var: TensorLike | None = None,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    training: builtins.bool = False,
    momentum: TensorLike = 0.1,
    eps: builtins.float = 1e-05,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Each channel, axis 1, standardised, scaled and shifted.

    Training uses the batch's statistics, and moves the running ones towards them in place."""

def bernoulli(p: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """1 with probability p, else 0."""

def bernoulli_(
    x: TensorLike, /, p: TensorLike = 0.5, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Overwrite x with 1 with probability p, else 0."""

def bernoulli_loss(
    x: TensorLike, target: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The step behind binary_cross_entropy. It and its gradient stay finite at 0 and 1."""

def binary_cross_entropy(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    reduction: str = "mean",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cross-entropy of probabilities. An input or a target outside 0 to 1 gives NaN."""

def binary_cross_entropy_with_logits(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    reduction: str = "mean",
    pos_weight: TensorLike | None = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cross-entropy of sigmoid(input), without overflow."""

def bitwise_and(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 & x2."""

def bitwise_invert(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """~x."""

def bitwise_left_shift(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 << x2."""

def bitwise_or(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 | x2."""

def bitwise_right_shift(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 >> x2."""

def bitwise_xor(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Exclusive or."""

def broadcast_arrays(*arrays: TensorLike) -> list[Tensor]:
    """Read-only views of the tensors, broadcast to their common shape."""

def broadcast_to(
    x: TensorLike,
    /,
    shape: builtins.int | Sequence[builtins.int],
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, repeated along new leading axes and along those of length 1. The view is read-only."""

def cast(
    x: TensorLike,
    /,
    dtype: DTypeLike,
    order: str = "K",
    device: DeviceLike = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind astype. `device` is where a Python number goes."""

def cbrt(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The real cube root."""

def ceil(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Rounded up."""

def checked_classes(
    classes: TensorLike,
    /,
    count: builtins.int,
    caller: str = "checked_classes",
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A copy of class indices, or an error in the name of `caller` if one is not in range(count)."""

@overload
def chunk(x: TensorLike, /, chunks: builtins.int, axis: builtins.int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` consecutive views along `axis`, all of one size but the last."""

@overload
def chunk(x: TensorLike, /, chunks: builtins.int, dim: builtins.int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` consecutive views along `axis`, all of one size but the last."""

def class_scores(
    scores: TensorLike,
    classes: TensorLike,
    /,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """From scores (N, C, ...), those of the classes (N, ...). Its gradient needs no scatter, so it fuses."""

def clip(
    x: TensorLike,
    /,
    min: TensorLike | None = None,
    max: TensorLike | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, kept between the bounds that are given. At a bound, x gets the gradient."""

def clone(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """A copy with memory of its own. Gradients pass through it."""

@overload
def concat(
    arrays: Sequence[TensorLike],
    /,
    axis: builtins.int | None = 0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The tensors one after another along `axis`, or all flattened if it is None."""

@overload
def concat(
    arrays: Sequence[TensorLike],
    /,
    dim: builtins.int | None = 0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The tensors one after another along `axis`, or all flattened if it is None."""

concatenate = concat

def conj(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The complex conjugate."""

def contiguous(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x if it is stored in row-major order without gaps, else a copy that is."""

def contract(
    x1: TensorLike,
    x2: TensorLike,
    /,
    batch: builtins.int = 0,
    depth: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """(batch, rows, summed) times (batch, summed, columns). OpenCL reads any strides without a copy."""

def conv1d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis | str = 0,
    dilation: PerAxis = 1,
    groups: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """PyTorch's 1-D convolution, a cross-correlation. `padding` may be 'same' or 'valid'."""

def conv2d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis | str = 0,
    dilation: PerAxis = 1,
    groups: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """PyTorch's 2-D convolution, a cross-correlation. `padding` may be 'same' or 'valid'."""

def conv_dot(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Neureka's convDot: the last axis of x1 contracted with the first of x2."""

def conv_transpose1d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    output_padding: PerAxis = 0,
    groups: builtins.int = 1,
    dilation: PerAxis = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The adjoint of conv1d, which enlarges. The weight's first axis is the input's."""

def conv_transpose2d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    output_padding: PerAxis = 0,
    groups: builtins.int = 1,
    dilation: PerAxis = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The adjoint of conv2d, which enlarges. The weight's first axis is the input's."""

def convolution(
    x: TensorLike,
    weight: TensorLike,
    /,
    stride: Pair = ...,
    padding: Pair = ...,
    dilation: Pair = ...,
    groups: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind conv2d: images (N, C, H, W) and a weight (O, C / groups, KH, KW) of one dtype."""

def convolution_input_gradient(
    error: TensorLike,
    weight: TensorLike,
    /,
    size: Pair,
    stride: Pair = ...,
    padding: Pair = ...,
    dilation: Pair = ...,
    groups: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gradient of `convolution` by images whose height and width are `size`."""

def convolution_weight_gradient(
    x: TensorLike,
    error: TensorLike,
    /,
    size: Pair,
    stride: Pair = ...,
    padding: Pair = ...,
    dilation: Pair = ...,
    groups: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gradient of `convolution` by a weight whose height and width are `size`."""

def convolve_adjoint(
    target: TensorLike,
    other: TensorLike,
    error: TensorLike,
    /,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gradient of `target x other` by `target`, for an error on the result. Only its shape is read."""

def coordinates_of(indices: TensorLike, /, shape: tuple[builtins.int, ...]) -> tuple[Tensor, ...]:
    """The step behind nonzero: flat positions within `shape`, as one position for each of its axes."""

def copy_(
    x: TensorLike, value: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Overwrite x with `value`, broadcast and converted to fit."""

def copysign(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The magnitude of x1 with the sign of x2."""

def cos(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The cosine."""

def cosh(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The hyperbolic cosine."""

@overload
def cosine_similarity(
    x1: TensorLike,
    x2: TensorLike,
    axis: builtins.int = 1,
    eps: builtins.float = 1e-08,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cosine of the angle between vectors along `axis`."""

@overload
def cosine_similarity(
    x1: TensorLike,
    x2: TensorLike,
    dim: builtins.int = 1,
    eps: builtins.float = 1e-08,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cosine of the angle between vectors along `axis`."""

@overload
def count_nonzero(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """How many elements are not zero."""

@overload
def count_nonzero(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """How many elements are not zero."""

def cross_entropy(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    ignore_index: builtins.int = -100,
    reduction: str = "mean",
    label_smoothing: builtins.float = 0.0,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The cross-entropy of softmax(input) along axis 1, against class numbers or probabilities."""

def cross_entropy_of_probabilities(
    p: TensorLike, target: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """One loss per sample, for class indices or weights, which are scaled to sum to 1. It stays finite."""

@overload
def cumulative_prod(
    x: TensorLike,
    /,
    axis: builtins.int | None = None,
    *,
    dtype: DTypeLike | None = None,
    include_initial: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Running products along `axis`. Integers are multiplied in 64 bits."""

@overload
def cumulative_prod(
    x: TensorLike,
    /,
    dim: builtins.int | None = None,
    *,
    dtype: DTypeLike | None = None,
    include_initial: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Running products along `axis`. Integers are multiplied in 64 bits."""

@overload
def cumulative_sum(
    x: TensorLike,
    /,
    axis: builtins.int | None = None,
    *,
    dtype: DTypeLike | None = None,
    include_initial: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Running sums along `axis`, which stay accurate at any length. Integers are summed in 64 bits."""

@overload
def cumulative_sum(
    x: TensorLike,
    /,
    dim: builtins.int | None = None,
    *,
    dtype: DTypeLike | None = None,
    include_initial: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Running sums along `axis`, which stay accurate at any length. Integers are summed in 64 bits."""

def detach(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """A view that gradients do not pass through."""

@overload
def diff(
    x: TensorLike,
    /,
    n: builtins.int = 1,
    axis: builtins.int = -1,
    prepend: TensorLike | None = None,
    append: TensorLike | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Each element minus the one before it along `axis`, taken n times. For bools, whether they differ."""

@overload
def diff(
    x: TensorLike,
    /,
    n: builtins.int = 1,
    dim: builtins.int = -1,
    prepend: TensorLike | None = None,
    append: TensorLike | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Each element minus the one before it along `axis`, taken n times. For bools, whether they differ."""

def dimtrim(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """x without its leading and trailing axes of length 1."""

def divide(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The elementwise quotient, x1 / x2. Integers give floats."""

def divide_column(
    m: TensorLike, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """m / v, for every column of m."""

def divide_row(
    m: TensorLike, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """m / v, for every row of m."""

def dropout(
    input: TensorLike,
    p: builtins.float = 0.5,
    training: builtins.bool = True,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """In training, each element is 0 with probability p, and the others are divided by 1 - p."""

def dropout2d(
    input: TensorLike,
    p: builtins.float = 0.5,
    training: builtins.bool = True,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Dropout of whole channels, from a batch (N, C, ...)."""

def einsum(
    subscripts: str, /, *operands: TensorLike, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Sums of products in numpy's notation, such as "bij,bjk->bik". opt_einsum chooses their order."""

def elu(
    x: TensorLike,
    /,
    alpha: builtins.float = 1.0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x above 0, else alpha * (exp(x) - 1)."""

def embed(
    whole: TensorLike,
    part: TensorLike,
    /,
    slices: Sequence[builtins.slice],
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A copy of `whole` with `part` in the place that `slices` select."""

def embedding(
    input: TensorLike,
    weight: TensorLike,
    padding_idx: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The rows of `weight` at the indices in `input`. Row `padding_idx` gets no gradient."""

def empty(
    shape: ShapeLike,
    *lengths: builtins.int,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A tensor whose values are meant to be overwritten. It holds zeros, never old memory."""

def empty_like(
    x: TensorLike,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A tensor like x, whose values are meant to be overwritten. It holds zeros, never old memory."""

def equal(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 == x2."""

def erf(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The error function."""

def exp(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """e to the power of x."""

@overload
def expand_dims(
    x: TensorLike,
    /,
    axis: builtins.int | Sequence[builtins.int] = 0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x with new axes of length 1 at these positions of the result."""

@overload
def expand_dims(
    x: TensorLike,
    /,
    dim: builtins.int | Sequence[builtins.int] = 0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x with new axes of length 1 at these positions of the result."""

def expm1(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """exp(x) - 1, accurate near 0."""

def eye(
    n_rows: builtins.int,
    n_cols: builtins.int | None = None,
    /,
    *,
    k: builtins.int = 0,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A matrix with ones on diagonal `k` and zeros elsewhere."""

def fast_gaus(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """A cheaper bell curve than gaus: 1 / (1 + x ** 2)."""

def fast_tanh(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """A cheaper S-curve than tanh: x / sqrt(1 + x ** 2)."""

def flat_embed(
    x: TensorLike,
    part: TensorLike,
    /,
    offset: builtins.int = 0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A copy of x with the elements of `part` from `offset` on."""

def flat_slice(
    x: TensorLike,
    /,
    offset: builtins.int = 0,
    count: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """`count` elements from `offset` on, or all the rest, as a vector."""

def flatnonzero(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The positions in the flattened tensor of the elements that are not zero."""

def flatten(
    x: TensorLike,
    /,
    start_dim: builtins.int = 0,
    end_dim: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x with the axes from `start_dim` to `end_dim` joined into one."""

@overload
def flip(
    x: TensorLike, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x with the order of the elements reversed along these axes."""

@overload
def flip(
    x: TensorLike, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x with the order of the elements reversed along these axes."""

def floor(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Rounded down."""

def floor_divide(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Division rounded down. An integer divided by 0 gives 0."""

def full(
    shape: ShapeLike,
    fill_value: TensorLike,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A tensor filled with `fill_value`."""

def full_like(
    x: TensorLike,
    /,
    fill_value: TensorLike,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A tensor filled with `fill_value`, with the shape of x and by default its dtype and device."""

def gasu(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """x ** 3 / (1 + abs(x ** 3))."""

@overload
def gather_at(
    x: TensorLike,
    indices: Sequence[TensorLike],
    /,
    *,
    axis: builtins.int,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind integer indexing: the indices address consecutive axes, from `axis` on."""

@overload
def gather_at(
    x: TensorLike,
    indices: Sequence[TensorLike],
    /,
    *,
    dim: builtins.int,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind integer indexing: the indices address consecutive axes, from `axis` on."""

def gatu(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """tanh(x ** 3)."""

def gaus(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The Gaussian bell, exp(-x ** 2)."""

gauss = gaus
gaussian = gaus

def gelu(
    x: TensorLike,
    /,
    approximate: str = "none",
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x times the normal distribution function at x, exact or with approximate="tanh"."""

@overload
def glu(
    input: TensorLike,
    axis: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""

@overload
def glu(
    input: TensorLike,
    dim: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""

def greater(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 > x2."""

def greater_equal(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 >= x2."""

def group_norm(
    input: TensorLike,
    num_groups: builtins.int,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: builtins.float = 1e-05,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Mean 0 and variance 1 within each sample's groups of channels, then scaled and shifted by channel."""

def gru(
    input: TensorLike,
    h: TensorLike,
    weight_ih: TensorLike,
    weight_hh: TensorLike,
    bias_ih: TensorLike | None = None,
    bias_hh: TensorLike | None = None,
    *,
    reverse: builtins.bool = False,
    original: builtins.bool = False,
) -> State:
    """One GRU layer, with gates r, z and n: every step's h, and the last.

    In the `original` form r resets h before its product with the weight, and z weights the candidate."""

def hardtanh(
    input: TensorLike,
    min_val: builtins.float = -1.0,
    max_val: builtins.float = 1.0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, kept between the bounds. Unlike with clip, it gets no gradient at a bound."""

def huber_loss(
    input: TensorLike,
    target: TensorLike,
    reduction: str = "mean",
    delta: builtins.float = 1.0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Half the squared difference up to `delta`, and a straight line from there on."""

def hypot(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """sqrt(x1 ** 2 + x2 ** 2), without overflow."""

def imag(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The imaginary part."""

@overload
def index_add(
    x: TensorLike,
    /,
    axis: builtins.int,
    index: TensorLike,
    source: TensorLike,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, with the slices of `source` added where `take` would read. Repeats add up."""

@overload
def index_add(
    x: TensorLike,
    /,
    dim: builtins.int,
    index: TensorLike,
    source: TensorLike,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, with the slices of `source` added where `take` would read. Repeats add up."""

def insertion_points(
    x1: TensorLike,
    x2: TensorLike,
    /,
    *,
    side: str = "left",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind searchsorted: a sorted vector, and values of the same dtype."""

def iota(
    length: builtins.int,
    dtype: DTypeLike = ...,
    device: DeviceLike = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind arange: 0, 1, 2... as int32 or int64."""

def isclose(
    x1: TensorLike,
    x2: TensorLike,
    /,
    rtol: builtins.float = 1e-05,
    atol: builtins.float = 1e-08,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Whether they differ by at most atol + rtol * abs(x2)."""

def isfinite(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Whether each element is neither infinite nor NaN."""

def isinf(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Whether each element is infinite."""

def isnan(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Whether each element is NaN."""

@overload
def join(
    arrays: Sequence[TensorLike],
    /,
    *,
    axis: builtins.int,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind concat. `axis` counts from the front."""

@overload
def join(
    arrays: Sequence[TensorLike],
    /,
    *,
    dim: builtins.int,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind concat. `axis` counts from the front."""

def kl_div(
    input: TensorLike,
    target: TensorLike,
    *,
    reduction: str = "mean",
    log_target: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """target * (log(target) - input), for log-probabilities. "batchmean" gives the KL divergence."""

def l1_loss(
    input: TensorLike,
    target: TensorLike,
    *,
    reduction: str = "mean",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The absolute difference, reduced by "mean", "sum" or "none"."""

@overload
def l1_norm(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The sum of the absolute values."""

@overload
def l1_norm(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The sum of the absolute values."""

@overload
def l2_norm(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The root of the sum of the squares."""

@overload
def l2_norm(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The root of the sum of the squares."""

def layer_norm(
    input: TensorLike,
    normalized_shape: builtins.int | Sequence[builtins.int],
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: builtins.float = 1e-05,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Mean 0 and variance 1 over the last axes, then scaled by `weight` and shifted by `bias`."""

def layout(
    x: TensorLike, /, order: str = "C", *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """A copy in row-major ("C") or column-major ("F") order."""

def leaky_relu(
    x: TensorLike,
    /,
    negative_slope: TensorLike = 0.01,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x above 0, else negative_slope * x. This is what Neureka calls relu."""

def less(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 < x2."""

def less_equal(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 <= x2."""

def linear(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A fully connected layer: input @ weight.T + bias."""

def linspace(
    start: builtins.complex,
    stop: builtins.complex,
    /,
    num: builtins.int,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    endpoint: builtins.bool = True,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """`num` evenly spaced numbers from `start` to `stop`."""

def log(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The natural logarithm."""

def log10(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The decimal logarithm."""

def log1p(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """log(1 + x), accurate near 0."""

def log2(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The binary logarithm."""

@overload
def log_softmax(
    x: TensorLike, /, axis: Axes = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """log(softmax(x)), without underflow."""

@overload
def log_softmax(
    x: TensorLike, /, dim: Axes = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """log(softmax(x)), without underflow."""

def logaddexp(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """log(exp(x1) + exp(x2)), without overflow."""

def logical_and(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Logical and."""

def logical_not(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Logical not."""

def logical_or(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Logical or."""

def logical_xor(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Logical xor."""

def logsigmoid(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """log(sigmoid(x))."""

@overload
def logsumexp(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """log(sum(exp(x))), without overflow."""

@overload
def logsumexp(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """log(sum(exp(x))), without overflow."""

def lstm(
    input: TensorLike,
    h: TensorLike,
    c: TensorLike,
    weight_ih: TensorLike,
    weight_hh: TensorLike,
    bias_ih: TensorLike | None = None,
    bias_hh: TensorLike | None = None,
    weight_hr: TensorLike | None = None,
    *,
    reverse: builtins.bool = False,
) -> State:
    """One LSTM layer: every step's h, the last h and the last c. `weight_hr` projects h."""

def lstm_gates(gates: TensorLike, c: TensorLike) -> tuple[Tensor, Tensor]:
    """An LSTM's next (h, c), from the four gates i, f, g and o, side by side and not yet activated."""

def masked_fill(
    x: TensorLike,
    /,
    mask: TensorLike,
    value: TensorLike,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, with `value` where `mask` holds."""

def matmul(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The matrix product, with numpy's rules for vectors and batches."""

def matrix_product(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive behind matmul: matrices of one dtype, in batches of one shape."""

def matrix_transpose(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x with its last two axes swapped."""

@overload
def max_pool1d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    return_indices: Literal[False] = False,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool1d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    *,
    return_indices: Literal[True],
) -> tuple[Tensor, Tensor]:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool1d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    return_indices: builtins.bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool2d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    return_indices: Literal[False] = False,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool2d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    *,
    return_indices: Literal[True],
) -> tuple[Tensor, Tensor]:
    """The maximum of each window. The first one gets the gradient."""

@overload
def max_pool2d(
    input: TensorLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: builtins.bool = False,
    return_indices: builtins.bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    """The maximum of each window. The first one gets the gradient."""

def maximum(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The larger of x1 and x2, element by element. NaN propagates, and equal values share the gradient."""

@overload
def mean(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The arithmetic mean along `axis`, by default of all elements."""

@overload
def mean(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The arithmetic mean along `axis`, by default of all elements."""

def meshgrid(*arrays: TensorLike, indexing: str = "xy") -> list[Tensor]:
    """Coordinate grids from vectors. With "xy" the first two axes are swapped; with "ij" they are not."""

def minimum(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The smaller of x1 and x2, element by element. NaN propagates, and equal values share the gradient."""

def moveaxis(
    x: TensorLike,
    source: builtins.int | Sequence[builtins.int],
    destination: builtins.int | Sequence[builtins.int],
    /,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x with some axes moved to new positions, with the rest in their old order."""

def mse_loss(
    input: TensorLike,
    target: TensorLike,
    *,
    reduction: str = "mean",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The squared difference, reduced by "mean", "sum" or "none"."""

def multiply(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The elementwise product, x1 * x2."""

def multiply_column(
    m: TensorLike, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """m * v, for every column of m."""

def multiply_row(
    m: TensorLike, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """m * v, for every row of m."""

def negative(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The negation, -x."""

def nextafter(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The next float after x1 in the direction of x2."""

def nll_loss(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    *,
    ignore_index: builtins.int = -100,
    reduction: str = "mean",
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Minus the log-probability that `input` gives each target class."""

@overload
def nonzero(x: TensorLike, /, *, as_tuple: Literal[True] = True) -> tuple[Tensor, ...]:
    """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""

@overload
def nonzero(
    x: TensorLike,
    /,
    *,
    as_tuple: Literal[False],
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""

@overload
def nonzero(x: TensorLike, /, *, as_tuple: builtins.bool = True) -> tuple[Tensor, ...] | Tensor:
    """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""

@overload
def norm(
    x: TensorLike,
    /,
    p: builtins.float = 2,
    axis: Axes = None,
    *,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The p-norm of the elements, for p above 0 or infinite, without overflow. Its gradient at zero is zero."""

@overload
def norm(
    x: TensorLike,
    /,
    p: builtins.float = 2,
    dim: Axes = None,
    *,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The p-norm of the elements, for p above 0 or infinite, without overflow. Its gradient at zero is zero."""

def normal_(
    x: TensorLike,
    /,
    mean: TensorLike = 0.0,
    std: TensorLike = 1.0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Overwrite x with random numbers from a normal distribution."""

@overload
def normalize(
    input: TensorLike,
    p: builtins.float = 2.0,
    axis: Axes = 1,
    eps: builtins.float = 1e-12,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Divided by its p-norm along `axis`, or by `eps` if that is larger."""

@overload
def normalize(
    input: TensorLike,
    p: builtins.float = 2.0,
    dim: Axes = 1,
    eps: builtins.float = 1e-12,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Divided by its p-norm along `axis`, or by `eps` if that is larger."""

def not_equal(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 != x2."""

def one_hot(
    input: TensorLike,
    num_classes: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A new last axis with 1 at each class number. Without `num_classes`, the largest is read to find it."""

def ones(
    shape: ShapeLike,
    *lengths: builtins.int,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A tensor of ones."""

def ones_like(
    x: TensorLike,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A tensor like x, of ones."""

def outer(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Every element of the first times every element of the second, as a matrix."""

@overload
def overlap_add(
    x: TensorLike,
    /,
    axis: builtins.int,
    length: builtins.int,
    step: builtins.int = 1,
    dilation: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The adjoint of `windows`: the windows put back along an axis of this length, summed where they overlap."""

@overload
def overlap_add(
    x: TensorLike,
    /,
    dim: builtins.int,
    length: builtins.int,
    step: builtins.int = 1,
    dilation: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The adjoint of `windows`: the windows put back along an axis of this length, summed where they overlap."""

def pad(
    x: TensorLike,
    /,
    widths: builtins.int | Sequence[builtins.int | Sequence[builtins.int]],
    value: TensorLike = 0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x with a border of `value`. `widths` is one number, one (before, after) pair, or a pair for each axis."""

def peephole_lstm(
    input: TensorLike,
    h: TensorLike,
    c: TensorLike,
    weight_ih: TensorLike,
    weight_hh: TensorLike,
    weight_ch: TensorLike,
    bias_ih: TensorLike | None = None,
    bias_hh: TensorLike | None = None,
    *,
    reverse: builtins.bool = False,
) -> State:
    """An LSTM layer whose gates see the cell through `weight_ch`: i and f the old one, and o the new one."""

def permute_dims(
    x: TensorLike,
    /,
    axes: Sequence[builtins.int],
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Axis k of the result is axis `axes[k]` of x."""

def positive(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """+x, which has the values of x."""

def pow(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x1 to the power of x2. An integer tensor to a negative tensor's power is rounded towards zero."""

power = pow

def prelu(
    input: TensorLike, weight: TensorLike, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x above 0, else weight * x. A vector has one slope for each channel; other shapes broadcast."""

@overload
def prod(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The product along `axis`, by default of all elements. Integers are multiplied in 64 bits."""

@overload
def prod(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The product along `axis`, by default of all elements. Integers are multiplied in 64 bits."""

def quick_gelu(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x * sigmoid(1.702 * x), which Neureka calls gelu."""

def rand(
    *lengths: ShapeLike,
    shape: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    seed: builtins.int | None = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Random numbers, uniform on [0, 1)."""

def rand_like(
    x: TensorLike,
    /,
    *,
    dtype: DTypeLike | None = None,
    seed: builtins.int | None = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Random numbers, uniform on [0, 1), with the shape of x."""

def randint(
    low: builtins.int,
    high: ShapeLike | None = None,
    size: ShapeLike | None = None,
    *,
    dtype: DTypeLike = ...,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Random integers, uniform from `low`, by default 0, up to `high`, which is left out."""

def randn(
    *lengths: ShapeLike,
    shape: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    seed: builtins.int | None = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Random numbers from the standard normal distribution, by the Box-Muller transform."""

def randn_like(
    x: TensorLike,
    /,
    *,
    dtype: DTypeLike | None = None,
    seed: builtins.int | None = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Random numbers from the standard normal distribution, with the shape of x."""

def randperm(
    n: builtins.int,
    *,
    dtype: DTypeLike = ...,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The integers below n, in random order."""

def real(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The real part."""

def rearrange_axes(
    x: TensorLike,
    /,
    axes: Sequence[builtins.int],
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Neureka's permutation `[1,0]:(x)`. An entry -n is a new axis of length n, cut from the axes left out."""

def reciprocal(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """1 / x."""

@overload
def reduce_max(
    x: TensorLike, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive that combines elements with maximum, and keeps the axes."""

@overload
def reduce_max(
    x: TensorLike, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive that combines elements with maximum, and keeps the axes."""

@overload
def reduce_min(
    x: TensorLike, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive that combines elements with minimum, and keeps the axes."""

@overload
def reduce_min(
    x: TensorLike, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive that combines elements with minimum, and keeps the axes."""

@overload
def reduce_prod(
    x: TensorLike, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive that combines elements with multiply, and keeps the axes."""

@overload
def reduce_prod(
    x: TensorLike, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive that combines elements with multiply, and keeps the axes."""

@overload
def reduce_sum(
    x: TensorLike, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive that combines elements with add, and keeps the axes."""

@overload
def reduce_sum(
    x: TensorLike, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive that combines elements with add, and keeps the axes."""

def relu(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The rectified linear unit, max(x, 0). NaN stays NaN."""

def relu_backward(
    error: TensorLike, x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The gradient of relu's input, from that of its result (`error`) and either its input or its result."""

def remainder(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The remainder, with the sign of the divisor. An integer modulo 0 gives 0."""

@overload
def repeat(
    x: TensorLike,
    repeats: TensorLike,
    /,
    axis: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Each slice along `axis`, or each element, repeated: by one count for all, or by one count for each."""

@overload
def repeat(
    x: TensorLike,
    repeats: TensorLike,
    /,
    dim: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Each slice along `axis`, or each element, repeated: by one count for all, or by one count for each."""

repeat_interleave = repeat

@overload
def repeat_slices(
    x: TensorLike,
    counts: TensorLike,
    /,
    axis: builtins.int,
    length: builtins.int,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The step behind repeat, for int64 `counts` known to be at least 0 and to add up to `length`."""

@overload
def repeat_slices(
    x: TensorLike,
    counts: TensorLike,
    /,
    dim: builtins.int,
    length: builtins.int,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The step behind repeat, for int64 `counts` known to be at least 0 and to add up to `length`."""

def reshape(
    x: TensorLike,
    /,
    shape: builtins.int | Sequence[builtins.int],
    *,
    copy: builtins.bool | None = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The same elements, row by row, in another shape. One length may be -1. A view where strides allow."""

def rms_norm(
    input: TensorLike,
    normalized_shape: builtins.int | Sequence[builtins.int],
    weight: TensorLike | None = None,
    eps: builtins.float | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Divided by the root mean square over the last axes, then scaled by `weight`."""

def rnn(
    input: TensorLike,
    h: TensorLike,
    weight_ih: TensorLike,
    weight_hh: TensorLike,
    bias_ih: TensorLike | None = None,
    bias_hh: TensorLike | None = None,
    *,
    reverse: builtins.bool = False,
    nonlinearity: str = "tanh",
) -> State:
    """One Elman layer, with tanh or relu: every step's h, and the last."""

@overload
def roll(
    x: TensorLike,
    /,
    shift: builtins.int | Sequence[builtins.int],
    axis: Axes = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The elements moved along these axes, those that fall off one end coming back at the other."""

@overload
def roll(
    x: TensorLike,
    /,
    shift: builtins.int | Sequence[builtins.int],
    dim: Axes = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The elements moved along these axes, those that fall off one end coming back at the other."""

def round(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Rounded to the nearest integer, halves to even."""

def round_away(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Rounded to the nearest integer, halves away from zero."""

def row_order(
    x: TensorLike,
    /,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind argsort: it works along the last axis."""

def rsqrt(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """1 / sqrt(x)."""

@overload
def running_product(
    x: TensorLike, /, axis: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive behind cumulative_prod. `axis` counts from the front."""

@overload
def running_product(
    x: TensorLike, /, dim: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive behind cumulative_prod. `axis` counts from the front."""

@overload
def running_sum(
    x: TensorLike, /, axis: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive behind cumulative_sum. `axis` counts from the front."""

@overload
def running_sum(
    x: TensorLike, /, dim: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The primitive behind cumulative_sum. `axis` counts from the front."""

def scaled_dot_product_attention(
    query: TensorLike,
    key: TensorLike,
    value: TensorLike,
    attn_mask: TensorLike | None = None,
    dropout_p: builtins.float = 0.0,
    is_causal: builtins.bool = False,
    *,
    scale: builtins.float | None = None,
    enable_gqa: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """softmax(query @ key.mT * scale) @ value. A bool mask is true where to attend; a float one is added.

    With `enable_gqa`, each head of the keys and values serves several heads of the queries."""

@overload
def scatter_add(
    x: TensorLike,
    /,
    axis: builtins.int,
    index: TensorLike,
    src: TensorLike,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, with the elements of `src` that `index` covers added where `gather` would read. Repeats add up."""

@overload
def scatter_add(
    x: TensorLike,
    /,
    dim: builtins.int,
    index: TensorLike,
    src: TensorLike,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, with the elements of `src` that `index` covers added where `gather` would read. Repeats add up."""

@overload
def scatter_at(
    x: TensorLike,
    values: TensorLike,
    indices: Sequence[TensorLike],
    /,
    *,
    axis: builtins.int,
    add: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A copy of x with `values` where `gather_at` would read. Repeats add up, or else the last one wins."""

@overload
def scatter_at(
    x: TensorLike,
    values: TensorLike,
    indices: Sequence[TensorLike],
    /,
    *,
    dim: builtins.int,
    add: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A copy of x with `values` where `gather_at` would read. Repeats add up, or else the last one wins."""

def searchsorted(
    x1: TensorLike,
    x2: TensorLike,
    /,
    side: str = "left",
    sorter: TensorLike | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Where each of x2 belongs in the ascending vector x1: before its equals, or after if "right"."""

def selu(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The self-normalising, scaled elu."""

def sigmoid(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The logistic function, 1 / (1 + exp(-x))."""

def sign(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The sign of each element: -1, 0 or 1. NaN stays NaN."""

def signbit(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Whether each element's sign is negative."""

def silu(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The sigmoid linear unit, or swish: x * sigmoid(x)."""

def sin(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The sine."""

def sinh(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The hyperbolic sine."""

def slice(
    x: TensorLike,
    /,
    shape: Sequence[builtins.int],
    offset: Sequence[builtins.int] | None = None,
    stride: Sequence[builtins.int] | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Neureka's slice: `shape` elements from `offset` on, `stride` apart."""

def smooth_l1_loss(
    input: TensorLike,
    target: TensorLike,
    *,
    reduction: str = "mean",
    beta: builtins.float = 1.0,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The absolute difference, made quadratic within `beta` of zero."""

@overload
def softmax(
    x: TensorLike, /, axis: Axes = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """exp(x), scaled to sum to 1 along `axis`."""

@overload
def softmax(
    x: TensorLike, /, dim: Axes = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """exp(x), scaled to sum to 1 along `axis`."""

@overload
def softmax_backward(
    error: TensorLike,
    y: TensorLike,
    /,
    axis: Axes = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gradient of softmax's input, from that of its result (`error`) and the result y."""

@overload
def softmax_backward(
    error: TensorLike,
    y: TensorLike,
    /,
    dim: Axes = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The gradient of softmax's input, from that of its result (`error`) and the result y."""

def softmax_cross_entropy_backward(
    p: TensorLike, target: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The gradient of each sample's cross-entropy by the logits whose softmax is p."""

def softplus(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """log(1 + exp(x)), without overflow."""

def softsign(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """x / (1 + abs(x))."""

@overload
def sort(
    x: TensorLike,
    /,
    axis: builtins.int = -1,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    return_indices: Literal[False] = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""

@overload
def sort(
    x: TensorLike,
    /,
    axis: builtins.int = -1,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    return_indices: Literal[True],
) -> ValuesAndIndices:
    """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""

@overload
def sort(
    x: TensorLike,
    /,
    axis: builtins.int = -1,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    return_indices: builtins.bool = False,
) -> Tensor | ValuesAndIndices:
    """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""

@overload
def sort(
    x: TensorLike,
    /,
    dim: builtins.int = -1,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    return_indices: Literal[True] = True,
) -> ValuesAndIndices:
    """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""

@overload
def sort(
    x: TensorLike,
    /,
    dim: builtins.int = -1,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    return_indices: Literal[False],
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""

@overload
def sort(
    x: TensorLike,
    /,
    dim: builtins.int = -1,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    return_indices: builtins.bool = True,
) -> Tensor | ValuesAndIndices:
    """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""

def sorted_rows(
    x: TensorLike,
    /,
    *,
    descending: builtins.bool = False,
    stable: builtins.bool = True,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The step behind sort, along the last axis. Backends move the values without working out positions."""

def sparsity_penalty(
    activation: TensorLike,
    target: builtins.float = 0.05,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The sum of KL(target || activation) over units' mean activations.

    Within 0.001 of 0 and 1, and beyond them, it goes on as a straight line, so that it stays finite."""

def sqrt(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The square root."""

def square(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """x * x."""

@overload
def squeeze(
    x: TensorLike, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x without these axes, which must have length 1. By default, without all that do."""

@overload
def squeeze(
    x: TensorLike, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """x without these axes, which must have length 1. By default, without all that do."""

@overload
def stack(
    arrays: Sequence[TensorLike],
    /,
    axis: builtins.int = 0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Tensors of one shape, side by side along a new axis."""

@overload
def stack(
    arrays: Sequence[TensorLike],
    /,
    dim: builtins.int = 0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Tensors of one shape, side by side along a new axis."""

@overload
def standardize(
    x: TensorLike,
    mean: TensorLike,
    scale: TensorLike,
    gain: TensorLike,
    /,
    axis: Axes,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The step behind the norms: (x - mean) * scale * gain.

    `mean` and `scale` must be the mean and rsqrt(variance + eps) of x along `axis`. The gradient that would
    pass through them goes to x directly, in two passes."""

@overload
def standardize(
    x: TensorLike,
    mean: TensorLike,
    scale: TensorLike,
    gain: TensorLike,
    /,
    dim: Axes,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The step behind the norms: (x - mean) * scale * gain.

    `mean` and `scale` must be the mean and rsqrt(variance + eps) of x along `axis`. The gradient that would
    pass through them goes to x directly, in two passes."""

@overload
def std(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    correction: builtins.float = 0,
    dtype: DTypeLike | None = None,
    keepdims: builtins.bool = False,
    ddof: builtins.float = ...,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The standard deviation: the root of `var`. Where it is zero, so is its gradient."""

@overload
def std(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    unbiased: builtins.float = 1,
    dtype: DTypeLike | None = None,
    keepdim: builtins.bool = False,
    correction: builtins.float = ...,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The standard deviation: the root of `var`. Where it is zero, so is its gradient."""

def strided_slice(
    x: TensorLike,
    /,
    slices: Sequence[builtins.slice],
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind basic indexing: one slice for each axis."""

def subscript(
    x: TensorLike,
    tensors: Sequence[TensorLike],
    /,
    *,
    key: Sequence[KeyEntry],
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """What `x[...]` calls. Each placeholder in `key` stands for the next of `tensors`."""

def subscript_assign(
    x: TensorLike,
    value: TensorLike,
    tensors: Sequence[TensorLike],
    /,
    *,
    key: Sequence[KeyEntry],
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """What `x[...] = value` calls. It writes to x, and returns it."""

def subtract(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The elementwise difference, x1 - x2."""

def subtract_column(
    m: TensorLike, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """m - v, for every column of m."""

def subtract_row(
    m: TensorLike, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """m - v, for every row of m."""

@overload
def sum(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    keepdims: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The sum along `axis`, by default of all elements. Integers are summed in 64 bits."""

@overload
def sum(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    keepdim: builtins.bool = False,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The sum along `axis`, by default of all elements. Integers are summed in 64 bits."""

sumItems = sum

def sum_columns(
    m: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The columns added together, over axis 1."""

def sum_rows(m: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The rows added together, over axis 0."""

def swapaxes(
    x: TensorLike,
    /,
    axis1: builtins.int,
    axis2: builtins.int,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x with two axes swapped."""

@overload
def take(
    x: TensorLike,
    indices: TensorLike,
    /,
    axis: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The slices at these positions along `axis`, or the elements of the flattened tensor."""

@overload
def take(
    x: TensorLike,
    indices: TensorLike,
    /,
    dim: builtins.int | None = None,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The slices at these positions along `axis`, or the elements of the flattened tensor."""

@overload
def take_along_axis(
    x: TensorLike,
    indices: TensorLike,
    /,
    axis: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """For each position on the other axes, the elements that `indices` pick along `axis`."""

@overload
def take_along_axis(
    x: TensorLike,
    indices: TensorLike,
    /,
    dim: builtins.int = -1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """For each position on the other axes, the elements that `indices` pick along `axis`."""

def tan(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The tangent."""

def tanh(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """The hyperbolic tangent."""

def tensordot(
    x1: TensorLike,
    x2: TensorLike,
    /,
    axes: builtins.int | Sequence[Sequence[builtins.int]] = 2,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Sums of products over pairs of axes: the last `axes` of x1 with the first of x2, or two lists."""

def tile(
    x: TensorLike,
    repetitions: builtins.int | Sequence[builtins.int],
    /,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x, repeated whole this many times along each axis."""

def top_positions(
    rows: TensorLike,
    /,
    k: builtins.int,
    largest: builtins.bool,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The step behind topk: the first k positions of a stable sort of the last axis."""

@overload
def topk(
    x: TensorLike,
    /,
    k: builtins.int,
    axis: builtins.int = -1,
    largest: builtins.bool = True,
    sorted: builtins.bool = True,
) -> ValuesAndIndices:
    """The k largest or smallest along `axis`, best first, with their positions. On a tie the first wins."""

@overload
def topk(
    x: TensorLike,
    /,
    k: builtins.int,
    dim: builtins.int = -1,
    largest: builtins.bool = True,
    sorted: builtins.bool = True,
) -> ValuesAndIndices:
    """The k largest or smallest along `axis`, best first, with their positions. On a tie the first wins."""

def transfer(
    x: TensorLike, /, device: DeviceLike, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """A copy on `device`. The gradient returns to the device that x is on."""

def transpose(
    x: TensorLike,
    /,
    *axes: builtins.int | Sequence[builtins.int],
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """All axes reversed; or two axes swapped, as in PyTorch; or a whole permutation, as in numpy."""

def tril(
    x: TensorLike, /, k: builtins.int = 0, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Each matrix with zeros above diagonal `k`."""

def triu(
    x: TensorLike, /, k: builtins.int = 0, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Each matrix with zeros below diagonal `k`."""

def true_positions(
    mask: TensorLike,
    /,
    count: builtins.int,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The primitive behind nonzero: the first `count` flat positions where `mask` holds, padded with 0."""

def trunc(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Rounded towards zero."""

def uniform_(
    x: TensorLike,
    /,
    low: TensorLike = 0.0,
    high: TensorLike = 1.0,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Overwrite x with values that are uniform from `low` up to `high`, which is left out."""

def unique_all(x: TensorLike, /) -> UniqueAll:
    """The distinct elements, where each first occurs, which of them each element is, and their counts."""

def unique_counts(x: TensorLike, /) -> UniqueCounts:
    """The distinct elements, and how often each occurs."""

def unique_inverse(x: TensorLike, /) -> UniqueInverse:
    """The distinct elements, and which of them each element of x is."""

def unique_values(
    x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """The distinct elements, ascending. Each NaN is distinct, and a gradient goes to the first of equals."""

@overload
def unstack(x: TensorLike, /, axis: builtins.int = 0) -> tuple[Tensor, ...]:
    """One view for each position along `axis`, without that axis."""

@overload
def unstack(x: TensorLike, /, dim: builtins.int = 0) -> tuple[Tensor, ...]:
    """One view for each position along `axis`, without that axis."""

@overload
def var(
    x: TensorLike,
    /,
    axis: Axes = None,
    *,
    correction: builtins.float = 0,
    dtype: DTypeLike | None = None,
    keepdims: builtins.bool = False,
    ddof: builtins.float = ...,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The variance, with `correction` taken off the count: 0 as in numpy, or with `dim=` 1 as in PyTorch."""

@overload
def var(
    x: TensorLike,
    /,
    dim: Axes = None,
    *,
    unbiased: builtins.float = 1,
    dtype: DTypeLike | None = None,
    keepdim: builtins.bool = False,
    correction: builtins.float = ...,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The variance, with `correction` taken off the count: 0 as in numpy, or with `dim=` 1 as in PyTorch."""

@overload
def vecdot(
    x1: TensorLike,
    x2: TensorLike,
    /,
    *,
    axis: builtins.int = -1,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Inner products along `axis`, with the other axes broadcast. x1 is conjugated."""

@overload
def vecdot(
    x1: TensorLike,
    x2: TensorLike,
    /,
    *,
    dim: builtins.int = -1,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Inner products along `axis`, with the other axes broadcast. x1 is conjugated."""

def where(
    x1: TensorLike,
    x2: TensorLike,
    x3: TensorLike,
    /,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """x2 where x1 is true, else x3. Both are computed, so an infinite slope in the unused one gives NaN gradients."""

def window_max(
    x: TensorLike,
    /,
    kernel: Pair,
    stride: Pair,
    dilation: Pair = ...,
    border: Pair = ...,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The step behind max pooling, on images (N, H, W, C). A window's first maximum gets the gradient.

    The first `border` rows and columns are padding of the lowest value, which gets none."""

def window_sum(
    x: TensorLike,
    /,
    kernel: Pair,
    stride: Pair,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """The step behind average pooling, on images (N, H, W, C)."""

@overload
def windows(
    x: TensorLike,
    /,
    axis: builtins.int,
    size: builtins.int,
    step: builtins.int = 1,
    dilation: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Windows that slide along `axis`. That axis counts the windows, and a new last one runs within each."""

@overload
def windows(
    x: TensorLike,
    /,
    dim: builtins.int,
    size: builtins.int,
    step: builtins.int = 1,
    dilation: builtins.int = 1,
    *,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """Windows that slide along `axis`. That axis counts the windows, and a new last one runs within each."""

def zero_(x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
    """Overwrite x with zeros."""

def zeros(
    shape: ShapeLike,
    *lengths: builtins.int,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A tensor of zeros."""

def zeros_like(
    x: TensorLike,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    out: Tensor | None = None,
    requires_grad: builtins.bool = False,
) -> Tensor:
    """A tensor like x, of zeros."""

arccos = acos
arccosh = acosh
arcsin = asin
arcsinh = asinh
arctan = atan
arctan2 = atan2
arctanh = atanh
average = mean
cat = concat
clamp = clip

def conv(
    x1: TensorLike, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
) -> Tensor:
    """Neureka's `x`: a valid cross-correlation in which, on each axis, the shorter operand slides."""

convDot = conv_dot
copy = clone
cumprod = cumulative_prod
cumsum = cumulative_sum
div = divide
div_column = divide_column
div_row = divide_row
fill_ = copy_
ident = clone
idy = clone
lig = softplus
ligmoid = softplus
ln = log
matMul = matmul
mod = remainder
modulo = remainder
mul = multiply
mul_conv = conv
mult_column = multiply_column
mult_row = multiply_row
neg = negative
permute = permute_dims
quad = square
quadr = square
quadratic = square
random = randn_like
regroup = reshape
self = clone
sig = sigmoid
spls = softplus
splus = softplus
sub = subtract
sub_column = subtract_column
sub_row = subtract_row
unbind = unstack
unsqueeze = expand_dims
