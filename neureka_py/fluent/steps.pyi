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

class Steps:
    def abs(self, /) -> Self:
        """The absolute value. Its derivative at 0 is 1."""
    absolute = abs

    def acos(self, /) -> Self:
        """The inverse cosine."""

    def acosh(self, /) -> Self:
        """The inverse hyperbolic cosine."""

    def adaptive_avg_pool1d(self, /, output_size: OutputSize) -> Self:
        """The mean of each window, with windows that give `output_size`."""

    def adaptive_avg_pool2d(self, /, output_size: OutputSize) -> Self:
        """The mean of each window, with windows that give `output_size`."""

    def adaptive_max_pool1d(self, /, output_size: OutputSize) -> Self:
        """The maximum of each window, with windows that give `output_size`."""

    def adaptive_max_pool2d(self, /, output_size: OutputSize) -> Self:
        """The maximum of each window, with windows that give `output_size`."""

    def add(self, x2: TensorLike, /) -> Self:
        """The elementwise sum, x1 + x2."""

    def add_column(self, v: TensorLike, /, *, alpha: TensorLike = 1, beta: TensorLike = 1) -> Self:
        """alpha * v + beta * m, for every column of m."""

    def add_row(self, v: TensorLike, /, *, alpha: TensorLike = 1, beta: TensorLike = 1) -> Self:
        """alpha * v + beta * m, for every row of m."""

    def addmm(
        self, a: TensorLike, b: TensorLike, /, *, beta: builtins.float = 1, alpha: TensorLike = 1
    ) -> Self:
        """alpha * (a @ b) + beta * c. With beta=0, c is not read, so its NaNs do not spread."""
    @overload
    def all(self, /, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """Whether no element is zero."""
    @overload
    def all(self, /, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """Whether no element is zero."""

    def allclose(self, x2: TensorLike, /, rtol: builtins.float = 1e-05, atol: builtins.float = 1e-08) -> Self:
        """Whether `isclose` holds everywhere."""
    @overload
    def amax(self, /, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """`max` that always gives the values alone, also with `dim=`."""
    @overload
    def amax(self, /, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """`max` that always gives the values alone, also with `dim=`."""
    @overload
    def amin(self, /, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """`min` that always gives the values alone, also with `dim=`."""
    @overload
    def amin(self, /, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """`min` that always gives the values alone, also with `dim=`."""
    @overload
    def any(self, /, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """Whether any element is not zero."""
    @overload
    def any(self, /, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """Whether any element is not zero."""
    @overload
    def argmax(self, /, axis: builtins.int | None = None, *, keepdims: builtins.bool = False) -> Self:
        """The position of the first largest element along `axis`, or in the flattened tensor."""
    @overload
    def argmax(self, /, dim: builtins.int | None = None, *, keepdim: builtins.bool = False) -> Self:
        """The position of the first largest element along `axis`, or in the flattened tensor."""
    @overload
    def argmin(self, /, axis: builtins.int | None = None, *, keepdims: builtins.bool = False) -> Self:
        """The position of the first smallest element along `axis`, or in the flattened tensor."""
    @overload
    def argmin(self, /, dim: builtins.int | None = None, *, keepdim: builtins.bool = False) -> Self:
        """The position of the first smallest element along `axis`, or in the flattened tensor."""
    @overload
    def argsort(
        self, /, axis: builtins.int = -1, *, descending: builtins.bool = False, stable: builtins.bool = True
    ) -> Self:
        """The positions that put x in order along `axis`. Equal elements keep their order if `stable`."""
    @overload
    def argsort(
        self, /, dim: builtins.int = -1, *, descending: builtins.bool = False, stable: builtins.bool = True
    ) -> Self:
        """The positions that put x in order along `axis`. Equal elements keep their order if `stable`."""

    def asin(self, /) -> Self:
        """The inverse sine."""

    def asinh(self, /) -> Self:
        """The inverse hyperbolic sine."""

    def astype(
        self, dtype: DTypeLike, /, *, copy: builtins.bool = True, device: DeviceLike = None, order: str = "K"
    ) -> Self:
        """x in another dtype, and on `device` if one is given.

        Floats become integers by dropping the fraction. Those out of range give the nearest integer, and NaN gives 0."""

    def atan(self, /) -> Self:
        """The inverse tangent."""

    def atan2(self, x2: TensorLike, /) -> Self:
        """The angle of the point (x2, x1)."""

    def atanh(self, /) -> Self:
        """The inverse hyperbolic tangent."""

    def attention_softmax(self, /) -> Self:
        """softmax over the last axis, except that a row that is -inf throughout gives zeros."""

    def attention_weights(
        self,
        /,
        key: TensorLike,
        attn_mask: TensorLike | None = None,
        dropout_p: builtins.float = 0.0,
        is_causal: builtins.bool = False,
        *,
        scale: builtins.float | None = None,
    ) -> Self:
        """How much each query (..., L, E) attends to each key (..., S, E), as (..., L, S)."""

    def avg_pool1d(
        self,
        /,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        ceil_mode: builtins.bool = False,
        count_include_pad: builtins.bool = True,
        divisor_override: builtins.int | None = None,
    ) -> Self:
        """The mean of each window."""

    def avg_pool2d(
        self,
        /,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        ceil_mode: builtins.bool = False,
        count_include_pad: builtins.bool = True,
        divisor_override: builtins.int | None = None,
    ) -> Self:
        """The mean of each window."""

    def axpy(self, x: TensorLike, y: TensorLike, /) -> Self:
        """alpha * x + y. With `out=y` it updates y in one pass."""

    def batch_norm(
        self,
        /,
        running_mean: TensorLike | None = None,
        running_var: TensorLike | None = None,
        weight: TensorLike | None = None,
        bias: TensorLike | None = None,
        training: builtins.bool = False,
        momentum: TensorLike = 0.1,
        eps: builtins.float = 1e-05,
    ) -> Self:
        """Each channel, axis 1, standardised, scaled and shifted.

        Training uses the batch's statistics, and moves the running ones towards them in place."""

    def bernoulli(self, /) -> Self:
        """1 with probability p, else 0."""

    def bernoulli_(self, /, p: TensorLike = 0.5) -> Self:
        """Overwrite x with 1 with probability p, else 0."""

    def bernoulli_loss(self, target: TensorLike, /) -> Self:
        """The step behind binary_cross_entropy. It and its gradient stay finite at 0 and 1."""

    def binary_cross_entropy(
        self, /, target: TensorLike, weight: TensorLike | None = None, *, reduction: str = "mean"
    ) -> Self:
        """The cross-entropy of probabilities. An input or a target outside 0 to 1 gives NaN."""

    def binary_cross_entropy_with_logits(
        self,
        /,
        target: TensorLike,
        weight: TensorLike | None = None,
        *,
        reduction: str = "mean",
        pos_weight: TensorLike | None = None,
    ) -> Self:
        """The cross-entropy of sigmoid(input), without overflow."""

    def bitwise_and(self, x2: TensorLike, /) -> Self:
        """x1 & x2."""

    def bitwise_invert(self, /) -> Self:
        """~x."""

    def bitwise_left_shift(self, x2: TensorLike, /) -> Self:
        """x1 << x2."""

    def bitwise_or(self, x2: TensorLike, /) -> Self:
        """x1 | x2."""

    def bitwise_right_shift(self, x2: TensorLike, /) -> Self:
        """x1 >> x2."""

    def bitwise_xor(self, x2: TensorLike, /) -> Self:
        """Exclusive or."""

    def broadcast_arrays(self, /, *arrays: TensorLike) -> Self:
        """Read-only views of the tensors, broadcast to their common shape."""

    def broadcast_to(self, /, shape: builtins.int | Sequence[builtins.int]) -> Self:
        """x, repeated along new leading axes and along those of length 1. The view is read-only."""

    def cast(self, /, dtype: DTypeLike, order: str = "K", device: DeviceLike = None) -> Self:
        """The primitive behind astype. `device` is where a Python number goes."""

    def cbrt(self, /) -> Self:
        """The real cube root."""

    def ceil(self, /) -> Self:
        """Rounded up."""

    def checked_classes(self, /, count: builtins.int, caller: str = "checked_classes") -> Self:
        """A copy of class indices, or an error in the name of `caller` if one is not in range(count)."""
    @overload
    def chunk(self, /, chunks: builtins.int, axis: builtins.int = 0) -> Self:
        """At most `chunks` consecutive views along `axis`, all of one size but the last."""
    @overload
    def chunk(self, /, chunks: builtins.int, dim: builtins.int = 0) -> Self:
        """At most `chunks` consecutive views along `axis`, all of one size but the last."""

    def class_scores(self, classes: TensorLike, /) -> Self:
        """From scores (N, C, ...), those of the classes (N, ...). Its gradient needs no scatter, so it fuses."""

    def clip(self, /, min: TensorLike | None = None, max: TensorLike | None = None) -> Self:
        """x, kept between the bounds that are given. At a bound, x gets the gradient."""

    def clone(self, /) -> Self:
        """A copy with memory of its own. Gradients pass through it."""
    @overload
    def concat(self, /, *others: TensorLike, axis: builtins.int | None = 0) -> Self:
        """The tensors one after another along `axis`, or all flattened if it is None."""
    @overload
    def concat(self, /, *others: TensorLike, dim: builtins.int | None = 0) -> Self:
        """The tensors one after another along `axis`, or all flattened if it is None."""
    concatenate = concat

    def conj(self, /) -> Self:
        """The complex conjugate."""

    def contiguous(self, /) -> Self:
        """x if it is stored in row-major order without gaps, else a copy that is."""

    def contract(self, x2: TensorLike, /, batch: builtins.int = 0, depth: builtins.int = 1) -> Self:
        """(batch, rows, summed) times (batch, summed, columns). OpenCL reads any strides without a copy."""

    def conv1d(
        self,
        /,
        weight: TensorLike,
        bias: TensorLike | None = None,
        stride: PerAxis = 1,
        padding: PerAxis | str = 0,
        dilation: PerAxis = 1,
        groups: builtins.int = 1,
    ) -> Self:
        """PyTorch's 1-D convolution, a cross-correlation. `padding` may be 'same' or 'valid'."""

    def conv2d(
        self,
        /,
        weight: TensorLike,
        bias: TensorLike | None = None,
        stride: PerAxis = 1,
        padding: PerAxis | str = 0,
        dilation: PerAxis = 1,
        groups: builtins.int = 1,
    ) -> Self:
        """PyTorch's 2-D convolution, a cross-correlation. `padding` may be 'same' or 'valid'."""

    def conv_dot(self, x2: TensorLike, /) -> Self:
        """Neureka's convDot: the last axis of x1 contracted with the first of x2."""

    def conv_transpose1d(
        self,
        /,
        weight: TensorLike,
        bias: TensorLike | None = None,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        output_padding: PerAxis = 0,
        groups: builtins.int = 1,
        dilation: PerAxis = 1,
    ) -> Self:
        """The adjoint of conv1d, which enlarges. The weight's first axis is the input's."""

    def conv_transpose2d(
        self,
        /,
        weight: TensorLike,
        bias: TensorLike | None = None,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        output_padding: PerAxis = 0,
        groups: builtins.int = 1,
        dilation: PerAxis = 1,
    ) -> Self:
        """The adjoint of conv2d, which enlarges. The weight's first axis is the input's."""

    def convolution(
        self,
        weight: TensorLike,
        /,
        stride: Pair = ...,
        padding: Pair = ...,
        dilation: Pair = ...,
        groups: builtins.int = 1,
    ) -> Self:
        """The primitive behind conv2d: images (N, C, H, W) and a weight (O, C / groups, KH, KW) of one dtype."""

    def convolution_input_gradient(
        self,
        weight: TensorLike,
        /,
        size: Pair,
        stride: Pair = ...,
        padding: Pair = ...,
        dilation: Pair = ...,
        groups: builtins.int = 1,
    ) -> Self:
        """The gradient of `convolution` by images whose height and width are `size`."""

    def convolution_weight_gradient(
        self,
        error: TensorLike,
        /,
        size: Pair,
        stride: Pair = ...,
        padding: Pair = ...,
        dilation: Pair = ...,
        groups: builtins.int = 1,
    ) -> Self:
        """The gradient of `convolution` by a weight whose height and width are `size`."""

    def convolve(self, x2: TensorLike, /) -> Self:
        """Neureka's `x`: a valid cross-correlation in which, on each axis, the shorter operand slides."""

    def convolve_adjoint(self, other: TensorLike, error: TensorLike, /) -> Self:
        """The gradient of `target x other` by `target`, for an error on the result. Only its shape is read."""

    def coordinates_of(self, /, shape: tuple[builtins.int, ...]) -> Self:
        """The step behind nonzero: flat positions within `shape`, as one position for each of its axes."""

    def copy_(self, value: TensorLike, /) -> Self:
        """Overwrite x with `value`, broadcast and converted to fit."""

    def copysign(self, x2: TensorLike, /) -> Self:
        """The magnitude of x1 with the sign of x2."""

    def cos(self, /) -> Self:
        """The cosine."""

    def cosh(self, /) -> Self:
        """The hyperbolic cosine."""
    @overload
    def cosine_similarity(
        self, /, x2: TensorLike, axis: builtins.int = 1, eps: builtins.float = 1e-08
    ) -> Self:
        """The cosine of the angle between vectors along `axis`."""
    @overload
    def cosine_similarity(
        self, /, x2: TensorLike, dim: builtins.int = 1, eps: builtins.float = 1e-08
    ) -> Self:
        """The cosine of the angle between vectors along `axis`."""
    @overload
    def count_nonzero(self, /, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """How many elements are not zero."""
    @overload
    def count_nonzero(self, /, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """How many elements are not zero."""

    def cross_entropy(
        self,
        /,
        target: TensorLike,
        weight: TensorLike | None = None,
        *,
        ignore_index: builtins.int = -100,
        reduction: str = "mean",
        label_smoothing: builtins.float = 0.0,
    ) -> Self:
        """The cross-entropy of softmax(input) along axis 1, against class numbers or probabilities."""

    def cross_entropy_of_probabilities(self, target: TensorLike, /) -> Self:
        """One loss per sample, for class indices or weights, which are scaled to sum to 1. It stays finite."""
    @overload
    def cumulative_prod(
        self,
        /,
        axis: builtins.int | None = None,
        *,
        dtype: DTypeLike | None = None,
        include_initial: builtins.bool = False,
    ) -> Self:
        """Running products along `axis`. Integers are multiplied in 64 bits."""
    @overload
    def cumulative_prod(
        self,
        /,
        dim: builtins.int | None = None,
        *,
        dtype: DTypeLike | None = None,
        include_initial: builtins.bool = False,
    ) -> Self:
        """Running products along `axis`. Integers are multiplied in 64 bits."""
    @overload
    def cumulative_sum(
        self,
        /,
        axis: builtins.int | None = None,
        *,
        dtype: DTypeLike | None = None,
        include_initial: builtins.bool = False,
    ) -> Self:
        """Running sums along `axis`, which stay accurate at any length. Integers are summed in 64 bits."""
    @overload
    def cumulative_sum(
        self,
        /,
        dim: builtins.int | None = None,
        *,
        dtype: DTypeLike | None = None,
        include_initial: builtins.bool = False,
    ) -> Self:
        """Running sums along `axis`, which stay accurate at any length. Integers are summed in 64 bits."""

    def detach(self, /) -> Self:
        """A view that gradients do not pass through."""
    @overload
    def diff(
        self,
        /,
        n: builtins.int = 1,
        axis: builtins.int = -1,
        prepend: TensorLike | None = None,
        append: TensorLike | None = None,
    ) -> Self:
        """Each element minus the one before it along `axis`, taken n times. For bools, whether they differ."""
    @overload
    def diff(
        self,
        /,
        n: builtins.int = 1,
        dim: builtins.int = -1,
        prepend: TensorLike | None = None,
        append: TensorLike | None = None,
    ) -> Self:
        """Each element minus the one before it along `axis`, taken n times. For bools, whether they differ."""

    def dimtrim(self, /) -> Self:
        """x without its leading and trailing axes of length 1."""

    def divide(self, x2: TensorLike, /) -> Self:
        """The elementwise quotient, x1 / x2. Integers give floats."""

    def divide_column(self, v: TensorLike, /) -> Self:
        """m / v, for every column of m."""

    def divide_row(self, v: TensorLike, /) -> Self:
        """m / v, for every row of m."""

    def dropout(self, /, p: builtins.float = 0.5, training: builtins.bool = True) -> Self:
        """In training, each element is 0 with probability p, and the others are divided by 1 - p."""

    def dropout2d(self, /, p: builtins.float = 0.5, training: builtins.bool = True) -> Self:
        """Dropout of whole channels, from a batch (N, C, ...)."""

    def elu(self, /, alpha: builtins.float = 1.0) -> Self:
        """x above 0, else alpha * (exp(x) - 1)."""

    def embed(self, part: TensorLike, /, slices: Sequence[builtins.slice]) -> Self:
        """A copy of `whole` with `part` in the place that `slices` select."""

    def embedding(self, /, weight: TensorLike, padding_idx: builtins.int | None = None) -> Self:
        """The rows of `weight` at the indices in `input`. Row `padding_idx` gets no gradient."""

    def empty_like(self, /, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Self:
        """A tensor like x, whose values are meant to be overwritten. It holds zeros, never old memory."""

    def equal(self, x2: TensorLike, /) -> Self:
        """x1 == x2."""

    def erf(self, /) -> Self:
        """The error function."""

    def exp(self, /) -> Self:
        """e to the power of x."""
    @overload
    def expand_dims(self, /, axis: builtins.int | Sequence[builtins.int] = 0) -> Self:
        """x with new axes of length 1 at these positions of the result."""
    @overload
    def expand_dims(self, /, dim: builtins.int | Sequence[builtins.int] = 0) -> Self:
        """x with new axes of length 1 at these positions of the result."""

    def expm1(self, /) -> Self:
        """exp(x) - 1, accurate near 0."""

    def fast_gaus(self, /) -> Self:
        """A cheaper bell curve than gaus: 1 / (1 + x ** 2)."""

    def fast_tanh(self, /) -> Self:
        """A cheaper S-curve than tanh: x / sqrt(1 + x ** 2)."""

    def flat_embed(self, part: TensorLike, /, offset: builtins.int = 0) -> Self:
        """A copy of x with the elements of `part` from `offset` on."""

    def flat_slice(self, /, offset: builtins.int = 0, count: builtins.int | None = None) -> Self:
        """`count` elements from `offset` on, or all the rest, as a vector."""

    def flatnonzero(self, /) -> Self:
        """The positions in the flattened tensor of the elements that are not zero."""

    def flatten(self, /, start_dim: builtins.int = 0, end_dim: builtins.int = -1) -> Self:
        """x with the axes from `start_dim` to `end_dim` joined into one."""
    @overload
    def flip(self, /, axis: Axes = None) -> Self:
        """x with the order of the elements reversed along these axes."""
    @overload
    def flip(self, /, dim: Axes = None) -> Self:
        """x with the order of the elements reversed along these axes."""

    def floor(self, /) -> Self:
        """Rounded down."""

    def floor_divide(self, x2: TensorLike, /) -> Self:
        """Division rounded down. An integer divided by 0 gives 0."""

    def full_like(
        self, /, fill_value: TensorLike, *, dtype: DTypeLike | None = None, device: DeviceLike = None
    ) -> Self:
        """A tensor filled with `fill_value`, with the shape of x and by default its dtype and device."""

    def gasu(self, /) -> Self:
        """x ** 3 / (1 + abs(x ** 3))."""
    @overload
    def gather_at(self, indices: Sequence[TensorLike], /, *, axis: builtins.int) -> Self:
        """The primitive behind integer indexing: the indices address consecutive axes, from `axis` on."""
    @overload
    def gather_at(self, indices: Sequence[TensorLike], /, *, dim: builtins.int) -> Self:
        """The primitive behind integer indexing: the indices address consecutive axes, from `axis` on."""

    def gatu(self, /) -> Self:
        """tanh(x ** 3)."""

    def gaus(self, /) -> Self:
        """The Gaussian bell, exp(-x ** 2)."""
    gauss = gaus
    gaussian = gaus

    def gelu(self, /, approximate: str = "none") -> Self:
        """x times the normal distribution function at x, exact or with approximate="tanh"."""
    @overload
    def glu(self, /, axis: builtins.int = -1) -> Self:
        """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""
    @overload
    def glu(self, /, dim: builtins.int = -1) -> Self:
        """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""

    def greater(self, x2: TensorLike, /) -> Self:
        """x1 > x2."""

    def greater_equal(self, x2: TensorLike, /) -> Self:
        """x1 >= x2."""

    def group_norm(
        self,
        /,
        num_groups: builtins.int,
        weight: TensorLike | None = None,
        bias: TensorLike | None = None,
        eps: builtins.float = 1e-05,
    ) -> Self:
        """Mean 0 and variance 1 within each sample's groups of channels, then scaled and shifted by channel."""

    def gru(
        self,
        /,
        h: TensorLike,
        weight_ih: TensorLike,
        weight_hh: TensorLike,
        bias_ih: TensorLike | None = None,
        bias_hh: TensorLike | None = None,
        *,
        reverse: builtins.bool = False,
        original: builtins.bool = False,
    ) -> Self:
        """One GRU layer, with gates r, z and n: every step's h, and the last.

        In the `original` form r resets h before its product with the weight, and z weights the candidate."""

    def hardtanh(self, /, min_val: builtins.float = -1.0, max_val: builtins.float = 1.0) -> Self:
        """x, kept between the bounds. Unlike with clip, it gets no gradient at a bound."""

    def huber_loss(self, /, target: TensorLike, reduction: str = "mean", delta: builtins.float = 1.0) -> Self:
        """Half the squared difference up to `delta`, and a straight line from there on."""

    def hypot(self, x2: TensorLike, /) -> Self:
        """sqrt(x1 ** 2 + x2 ** 2), without overflow."""

    def imag(self, /) -> Self:
        """The imaginary part."""
    @overload
    def index_add(self, /, axis: builtins.int, index: TensorLike, source: TensorLike) -> Self:
        """x, with the slices of `source` added where `take` would read. Repeats add up."""
    @overload
    def index_add(self, /, dim: builtins.int, index: TensorLike, source: TensorLike) -> Self:
        """x, with the slices of `source` added where `take` would read. Repeats add up."""

    def insertion_points(self, x2: TensorLike, /, *, side: str = "left") -> Self:
        """The primitive behind searchsorted: a sorted vector, and values of the same dtype."""

    def isclose(self, x2: TensorLike, /, rtol: builtins.float = 1e-05, atol: builtins.float = 1e-08) -> Self:
        """Whether they differ by at most atol + rtol * abs(x2)."""

    def isfinite(self, /) -> Self:
        """Whether each element is neither infinite nor NaN."""

    def isinf(self, /) -> Self:
        """Whether each element is infinite."""

    def isnan(self, /) -> Self:
        """Whether each element is NaN."""
    @overload
    def join(self, /, *others: TensorLike, axis: builtins.int) -> Self:
        """The primitive behind concat. `axis` counts from the front."""
    @overload
    def join(self, /, *others: TensorLike, dim: builtins.int) -> Self:
        """The primitive behind concat. `axis` counts from the front."""

    def kl_div(
        self, /, target: TensorLike, *, reduction: str = "mean", log_target: builtins.bool = False
    ) -> Self:
        """target * (log(target) - input), for log-probabilities. "batchmean" gives the KL divergence."""

    def l1_loss(self, /, target: TensorLike, *, reduction: str = "mean") -> Self:
        """The absolute difference, reduced by "mean", "sum" or "none"."""
    @overload
    def l1_norm(self, /, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """The sum of the absolute values."""
    @overload
    def l1_norm(self, /, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """The sum of the absolute values."""
    @overload
    def l2_norm(self, /, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """The root of the sum of the squares."""
    @overload
    def l2_norm(self, /, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """The root of the sum of the squares."""

    def layer_norm(
        self,
        /,
        normalized_shape: builtins.int | Sequence[builtins.int],
        weight: TensorLike | None = None,
        bias: TensorLike | None = None,
        eps: builtins.float = 1e-05,
    ) -> Self:
        """Mean 0 and variance 1 over the last axes, then scaled by `weight` and shifted by `bias`."""

    def layout(self, /, order: str = "C") -> Self:
        """A copy in row-major ("C") or column-major ("F") order."""

    def leaky_relu(self, /, negative_slope: TensorLike = 0.01) -> Self:
        """x above 0, else negative_slope * x. This is what Neureka calls relu."""

    def less(self, x2: TensorLike, /) -> Self:
        """x1 < x2."""

    def less_equal(self, x2: TensorLike, /) -> Self:
        """x1 <= x2."""

    def linear(self, /, weight: TensorLike, bias: TensorLike | None = None) -> Self:
        """A fully connected layer: input @ weight.T + bias."""

    def log(self, /) -> Self:
        """The natural logarithm."""

    def log10(self, /) -> Self:
        """The decimal logarithm."""

    def log1p(self, /) -> Self:
        """log(1 + x), accurate near 0."""

    def log2(self, /) -> Self:
        """The binary logarithm."""
    @overload
    def log_softmax(self, /, axis: Axes = -1) -> Self:
        """log(softmax(x)), without underflow."""
    @overload
    def log_softmax(self, /, dim: Axes = -1) -> Self:
        """log(softmax(x)), without underflow."""

    def logaddexp(self, x2: TensorLike, /) -> Self:
        """log(exp(x1) + exp(x2)), without overflow."""

    def logical_and(self, x2: TensorLike, /) -> Self:
        """Logical and."""

    def logical_not(self, /) -> Self:
        """Logical not."""

    def logical_or(self, x2: TensorLike, /) -> Self:
        """Logical or."""

    def logical_xor(self, x2: TensorLike, /) -> Self:
        """Logical xor."""

    def logsigmoid(self, /) -> Self:
        """log(sigmoid(x))."""
    @overload
    def logsumexp(self, /, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """log(sum(exp(x))), without overflow."""
    @overload
    def logsumexp(self, /, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """log(sum(exp(x))), without overflow."""

    def lstm(
        self,
        /,
        h: TensorLike,
        c: TensorLike,
        weight_ih: TensorLike,
        weight_hh: TensorLike,
        bias_ih: TensorLike | None = None,
        bias_hh: TensorLike | None = None,
        weight_hr: TensorLike | None = None,
        *,
        reverse: builtins.bool = False,
    ) -> Self:
        """One LSTM layer: every step's h, the last h and the last c. `weight_hr` projects h."""

    def lstm_gates(self, /, c: TensorLike) -> Self:
        """An LSTM's next (h, c), from the four gates i, f, g and o, side by side and not yet activated."""

    def masked_fill(self, /, mask: TensorLike, value: TensorLike) -> Self:
        """x, with `value` where `mask` holds."""

    def matmul(self, x2: TensorLike, /) -> Self:
        """The matrix product, with numpy's rules for vectors and batches."""

    def matrix_product(self, x2: TensorLike, /) -> Self:
        """The primitive behind matmul: matrices of one dtype, in batches of one shape."""

    def matrix_transpose(self, /) -> Self:
        """x with its last two axes swapped."""
    @overload
    def max(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: Literal[False] = False
    ) -> Self:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: Literal[True]
    ) -> Self:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: builtins.bool = False
    ) -> Self:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: Literal[True] = True
    ) -> Self:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: Literal[False]
    ) -> Self:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: builtins.bool = True
    ) -> Self:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max_pool1d(
        self,
        /,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        ceil_mode: builtins.bool = False,
        return_indices: Literal[False] = False,
    ) -> Self:
        """The maximum of each window. The first one gets the gradient."""
    @overload
    def max_pool1d(
        self,
        /,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        ceil_mode: builtins.bool = False,
        *,
        return_indices: Literal[True],
    ) -> Self:
        """The maximum of each window. The first one gets the gradient."""
    @overload
    def max_pool1d(
        self,
        /,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        ceil_mode: builtins.bool = False,
        return_indices: builtins.bool = False,
    ) -> Self:
        """The maximum of each window. The first one gets the gradient."""
    @overload
    def max_pool2d(
        self,
        /,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        ceil_mode: builtins.bool = False,
        return_indices: Literal[False] = False,
    ) -> Self:
        """The maximum of each window. The first one gets the gradient."""
    @overload
    def max_pool2d(
        self,
        /,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        ceil_mode: builtins.bool = False,
        *,
        return_indices: Literal[True],
    ) -> Self:
        """The maximum of each window. The first one gets the gradient."""
    @overload
    def max_pool2d(
        self,
        /,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        ceil_mode: builtins.bool = False,
        return_indices: builtins.bool = False,
    ) -> Self:
        """The maximum of each window. The first one gets the gradient."""

    def maximum(self, x2: TensorLike, /) -> Self:
        """The larger of x1 and x2, element by element. NaN propagates, and equal values share the gradient."""
    @overload
    def mean(
        self, /, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: builtins.bool = False
    ) -> Self:
        """The arithmetic mean along `axis`, by default of all elements."""
    @overload
    def mean(
        self, /, dim: Axes = None, *, dtype: DTypeLike | None = None, keepdim: builtins.bool = False
    ) -> Self:
        """The arithmetic mean along `axis`, by default of all elements."""

    def meshgrid(self, /, *arrays: TensorLike, indexing: str = "xy") -> Self:
        """Coordinate grids from vectors. With "xy" the first two axes are swapped; with "ij" they are not."""
    @overload
    def min(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: Literal[False] = False
    ) -> Self:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: Literal[True]
    ) -> Self:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: builtins.bool = False
    ) -> Self:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: Literal[True] = True
    ) -> Self:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: Literal[False]
    ) -> Self:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: builtins.bool = True
    ) -> Self:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""

    def minimum(self, x2: TensorLike, /) -> Self:
        """The smaller of x1 and x2, element by element. NaN propagates, and equal values share the gradient."""

    def moveaxis(
        self,
        source: builtins.int | Sequence[builtins.int],
        destination: builtins.int | Sequence[builtins.int],
        /,
    ) -> Self:
        """x with some axes moved to new positions, with the rest in their old order."""

    def mse_loss(self, /, target: TensorLike, *, reduction: str = "mean") -> Self:
        """The squared difference, reduced by "mean", "sum" or "none"."""

    def multiply(self, x2: TensorLike, /) -> Self:
        """The elementwise product, x1 * x2."""

    def multiply_column(self, v: TensorLike, /) -> Self:
        """m * v, for every column of m."""

    def multiply_row(self, v: TensorLike, /) -> Self:
        """m * v, for every row of m."""

    def negative(self, /) -> Self:
        """The negation, -x."""

    def nextafter(self, x2: TensorLike, /) -> Self:
        """The next float after x1 in the direction of x2."""

    def nll_loss(
        self,
        /,
        target: TensorLike,
        weight: TensorLike | None = None,
        *,
        ignore_index: builtins.int = -100,
        reduction: str = "mean",
    ) -> Self:
        """Minus the log-probability that `input` gives each target class."""
    @overload
    def nonzero(self, /, *, as_tuple: Literal[True] = True) -> Self:
        """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""
    @overload
    def nonzero(self, /, *, as_tuple: Literal[False]) -> Self:
        """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""
    @overload
    def nonzero(self, /, *, as_tuple: builtins.bool = True) -> Self:
        """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""
    @overload
    def norm(self, /, p: builtins.float = 2, axis: Axes = None, *, keepdims: builtins.bool = False) -> Self:
        """The p-norm of the elements, for p above 0 or infinite, without overflow. Its gradient at zero is zero."""
    @overload
    def norm(self, /, p: builtins.float = 2, dim: Axes = None, *, keepdim: builtins.bool = False) -> Self:
        """The p-norm of the elements, for p above 0 or infinite, without overflow. Its gradient at zero is zero."""

    def normal_(self, /, mean: TensorLike = 0.0, std: TensorLike = 1.0) -> Self:
        """Overwrite x with random numbers from a normal distribution."""
    @overload
    def normalize(self, /, p: builtins.float = 2.0, axis: Axes = 1, eps: builtins.float = 1e-12) -> Self:
        """Divided by its p-norm along `axis`, or by `eps` if that is larger."""
    @overload
    def normalize(self, /, p: builtins.float = 2.0, dim: Axes = 1, eps: builtins.float = 1e-12) -> Self:
        """Divided by its p-norm along `axis`, or by `eps` if that is larger."""

    def not_equal(self, x2: TensorLike, /) -> Self:
        """x1 != x2."""

    def one_hot(self, /, num_classes: builtins.int = -1) -> Self:
        """A new last axis with 1 at each class number. Without `num_classes`, the largest is read to find it."""

    def ones_like(self, /, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Self:
        """A tensor like x, of ones."""

    def outer(self, x2: TensorLike, /) -> Self:
        """Every element of the first times every element of the second, as a matrix."""
    @overload
    def overlap_add(
        self, /, axis: builtins.int, length: builtins.int, step: builtins.int = 1, dilation: builtins.int = 1
    ) -> Self:
        """The adjoint of `windows`: the windows put back along an axis of this length, summed where they overlap."""
    @overload
    def overlap_add(
        self, /, dim: builtins.int, length: builtins.int, step: builtins.int = 1, dilation: builtins.int = 1
    ) -> Self:
        """The adjoint of `windows`: the windows put back along an axis of this length, summed where they overlap."""

    def pad(
        self, /, widths: builtins.int | Sequence[builtins.int | Sequence[builtins.int]], value: TensorLike = 0
    ) -> Self:
        """x with a border of `value`. `widths` is one number, one (before, after) pair, or a pair for each axis."""

    def peephole_lstm(
        self,
        /,
        h: TensorLike,
        c: TensorLike,
        weight_ih: TensorLike,
        weight_hh: TensorLike,
        weight_ch: TensorLike,
        bias_ih: TensorLike | None = None,
        bias_hh: TensorLike | None = None,
        *,
        reverse: builtins.bool = False,
    ) -> Self:
        """An LSTM layer whose gates see the cell through `weight_ch`: i and f the old one, and o the new one."""

    def permute_dims(self, /, axes: Sequence[builtins.int]) -> Self:
        """Axis k of the result is axis `axes[k]` of x."""

    def positive(self, /) -> Self:
        """+x, which has the values of x."""

    def pow(self, x2: TensorLike, /) -> Self:
        """x1 to the power of x2. An integer tensor to a negative tensor's power is rounded towards zero."""
    power = pow

    def prelu(self, /, weight: TensorLike) -> Self:
        """x above 0, else weight * x. A vector has one slope for each channel; other shapes broadcast."""
    @overload
    def prod(
        self, /, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: builtins.bool = False
    ) -> Self:
        """The product along `axis`, by default of all elements. Integers are multiplied in 64 bits."""
    @overload
    def prod(
        self, /, dim: Axes = None, *, dtype: DTypeLike | None = None, keepdim: builtins.bool = False
    ) -> Self:
        """The product along `axis`, by default of all elements. Integers are multiplied in 64 bits."""

    def quick_gelu(self, /) -> Self:
        """x * sigmoid(1.702 * x), which Neureka calls gelu."""

    def rand_like(self, /, *, dtype: DTypeLike | None = None, seed: builtins.int | None = None) -> Self:
        """Random numbers, uniform on [0, 1), with the shape of x."""

    def randn_like(self, /, *, dtype: DTypeLike | None = None, seed: builtins.int | None = None) -> Self:
        """Random numbers from the standard normal distribution, with the shape of x."""

    def real(self, /) -> Self:
        """The real part."""

    def rearrange_axes(self, /, axes: Sequence[builtins.int]) -> Self:
        """Neureka's permutation `[1,0]:(x)`. An entry -n is a new axis of length n, cut from the axes left out."""

    def reciprocal(self, /) -> Self:
        """1 / x."""
    @overload
    def reduce_max(self, /, axis: Axes = None) -> Self:
        """The primitive that combines elements with maximum, and keeps the axes."""
    @overload
    def reduce_max(self, /, dim: Axes = None) -> Self:
        """The primitive that combines elements with maximum, and keeps the axes."""
    @overload
    def reduce_min(self, /, axis: Axes = None) -> Self:
        """The primitive that combines elements with minimum, and keeps the axes."""
    @overload
    def reduce_min(self, /, dim: Axes = None) -> Self:
        """The primitive that combines elements with minimum, and keeps the axes."""
    @overload
    def reduce_prod(self, /, axis: Axes = None) -> Self:
        """The primitive that combines elements with multiply, and keeps the axes."""
    @overload
    def reduce_prod(self, /, dim: Axes = None) -> Self:
        """The primitive that combines elements with multiply, and keeps the axes."""
    @overload
    def reduce_sum(self, /, axis: Axes = None) -> Self:
        """The primitive that combines elements with add, and keeps the axes."""
    @overload
    def reduce_sum(self, /, dim: Axes = None) -> Self:
        """The primitive that combines elements with add, and keeps the axes."""

    def relu(self, /) -> Self:
        """The rectified linear unit, max(x, 0). NaN stays NaN."""

    def relu_backward(self, x: TensorLike, /) -> Self:
        """The gradient of relu's input, from that of its result (`error`) and either its input or its result."""

    def remainder(self, x2: TensorLike, /) -> Self:
        """The remainder, with the sign of the divisor. An integer modulo 0 gives 0."""
    @overload
    def repeat(self, repeats: TensorLike, /, axis: builtins.int | None = None) -> Self:
        """Each slice along `axis`, or each element, repeated: by one count for all, or by one count for each."""
    @overload
    def repeat(self, repeats: TensorLike, /, dim: builtins.int | None = None) -> Self:
        """Each slice along `axis`, or each element, repeated: by one count for all, or by one count for each."""
    repeat_interleave = repeat
    @overload
    def repeat_slices(self, counts: TensorLike, /, axis: builtins.int, length: builtins.int) -> Self:
        """The step behind repeat, for int64 `counts` known to be at least 0 and to add up to `length`."""
    @overload
    def repeat_slices(self, counts: TensorLike, /, dim: builtins.int, length: builtins.int) -> Self:
        """The step behind repeat, for int64 `counts` known to be at least 0 and to add up to `length`."""

    def reshape(
        self, /, shape: builtins.int | Sequence[builtins.int], *, copy: builtins.bool | None = None
    ) -> Self:
        """The same elements, row by row, in another shape. One length may be -1. A view where strides allow."""

    def rms_norm(
        self,
        /,
        normalized_shape: builtins.int | Sequence[builtins.int],
        weight: TensorLike | None = None,
        eps: builtins.float | None = None,
    ) -> Self:
        """Divided by the root mean square over the last axes, then scaled by `weight`."""

    def rnn(
        self,
        /,
        h: TensorLike,
        weight_ih: TensorLike,
        weight_hh: TensorLike,
        bias_ih: TensorLike | None = None,
        bias_hh: TensorLike | None = None,
        *,
        reverse: builtins.bool = False,
        nonlinearity: str = "tanh",
    ) -> Self:
        """One Elman layer, with tanh or relu: every step's h, and the last."""
    @overload
    def roll(self, /, shift: builtins.int | Sequence[builtins.int], axis: Axes = None) -> Self:
        """The elements moved along these axes, those that fall off one end coming back at the other."""
    @overload
    def roll(self, /, shift: builtins.int | Sequence[builtins.int], dim: Axes = None) -> Self:
        """The elements moved along these axes, those that fall off one end coming back at the other."""

    def round(self, /) -> Self:
        """Rounded to the nearest integer, halves to even."""

    def round_away(self, /) -> Self:
        """Rounded to the nearest integer, halves away from zero."""

    def row_order(self, /, *, descending: builtins.bool = False, stable: builtins.bool = True) -> Self:
        """The primitive behind argsort: it works along the last axis."""

    def rsqrt(self, /) -> Self:
        """1 / sqrt(x)."""
    @overload
    def running_product(self, /, axis: builtins.int) -> Self:
        """The primitive behind cumulative_prod. `axis` counts from the front."""
    @overload
    def running_product(self, /, dim: builtins.int) -> Self:
        """The primitive behind cumulative_prod. `axis` counts from the front."""
    @overload
    def running_sum(self, /, axis: builtins.int) -> Self:
        """The primitive behind cumulative_sum. `axis` counts from the front."""
    @overload
    def running_sum(self, /, dim: builtins.int) -> Self:
        """The primitive behind cumulative_sum. `axis` counts from the front."""

    def scaled_dot_product_attention(
        self,
        /,
        key: TensorLike,
        value: TensorLike,
        attn_mask: TensorLike | None = None,
        dropout_p: builtins.float = 0.0,
        is_causal: builtins.bool = False,
        *,
        scale: builtins.float | None = None,
        enable_gqa: builtins.bool = False,
    ) -> Self:
        """softmax(query @ key.mT * scale) @ value. A bool mask is true where to attend; a float one is added.

        With `enable_gqa`, each head of the keys and values serves several heads of the queries."""
    @overload
    def scatter_add(self, /, axis: builtins.int, index: TensorLike, src: TensorLike) -> Self:
        """x, with the elements of `src` that `index` covers added where `gather` would read. Repeats add up."""
    @overload
    def scatter_add(self, /, dim: builtins.int, index: TensorLike, src: TensorLike) -> Self:
        """x, with the elements of `src` that `index` covers added where `gather` would read. Repeats add up."""
    @overload
    def scatter_at(
        self,
        values: TensorLike,
        indices: Sequence[TensorLike],
        /,
        *,
        axis: builtins.int,
        add: builtins.bool = False,
    ) -> Self:
        """A copy of x with `values` where `gather_at` would read. Repeats add up, or else the last one wins."""
    @overload
    def scatter_at(
        self,
        values: TensorLike,
        indices: Sequence[TensorLike],
        /,
        *,
        dim: builtins.int,
        add: builtins.bool = False,
    ) -> Self:
        """A copy of x with `values` where `gather_at` would read. Repeats add up, or else the last one wins."""

    def searchsorted(self, x2: TensorLike, /, side: str = "left", sorter: TensorLike | None = None) -> Self:
        """Where each of x2 belongs in the ascending vector x1: before its equals, or after if "right"."""

    def selu(self, /) -> Self:
        """The self-normalising, scaled elu."""

    def sigmoid(self, /) -> Self:
        """The logistic function, 1 / (1 + exp(-x))."""

    def sign(self, /) -> Self:
        """The sign of each element: -1, 0 or 1. NaN stays NaN."""

    def signbit(self, /) -> Self:
        """Whether each element's sign is negative."""

    def silu(self, /) -> Self:
        """The sigmoid linear unit, or swish: x * sigmoid(x)."""

    def sin(self, /) -> Self:
        """The sine."""

    def sinh(self, /) -> Self:
        """The hyperbolic sine."""

    def slice(
        self,
        /,
        shape: Sequence[builtins.int],
        offset: Sequence[builtins.int] | None = None,
        stride: Sequence[builtins.int] | None = None,
    ) -> Self:
        """Neureka's slice: `shape` elements from `offset` on, `stride` apart."""

    def smooth_l1_loss(
        self, /, target: TensorLike, *, reduction: str = "mean", beta: builtins.float = 1.0
    ) -> Self:
        """The absolute difference, made quadratic within `beta` of zero."""
    @overload
    def softmax(self, /, axis: Axes = -1) -> Self:
        """exp(x), scaled to sum to 1 along `axis`."""
    @overload
    def softmax(self, /, dim: Axes = -1) -> Self:
        """exp(x), scaled to sum to 1 along `axis`."""
    @overload
    def softmax_backward(self, y: TensorLike, /, axis: Axes = -1) -> Self:
        """The gradient of softmax's input, from that of its result (`error`) and the result y."""
    @overload
    def softmax_backward(self, y: TensorLike, /, dim: Axes = -1) -> Self:
        """The gradient of softmax's input, from that of its result (`error`) and the result y."""

    def softmax_cross_entropy_backward(self, target: TensorLike, /) -> Self:
        """The gradient of each sample's cross-entropy by the logits whose softmax is p."""

    def softplus(self, /) -> Self:
        """log(1 + exp(x)), without overflow."""

    def softsign(self, /) -> Self:
        """x / (1 + abs(x))."""
    @overload
    def sort(
        self,
        /,
        axis: builtins.int = -1,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        return_indices: Literal[False] = False,
    ) -> Self:
        """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""
    @overload
    def sort(
        self,
        /,
        axis: builtins.int = -1,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        return_indices: Literal[True],
    ) -> Self:
        """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""
    @overload
    def sort(
        self,
        /,
        axis: builtins.int = -1,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        return_indices: builtins.bool = False,
    ) -> Self:
        """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""
    @overload
    def sort(
        self,
        /,
        dim: builtins.int = -1,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        return_indices: Literal[True] = True,
    ) -> Self:
        """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""
    @overload
    def sort(
        self,
        /,
        dim: builtins.int = -1,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        return_indices: Literal[False],
    ) -> Self:
        """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""
    @overload
    def sort(
        self,
        /,
        dim: builtins.int = -1,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        return_indices: builtins.bool = True,
    ) -> Self:
        """x in order along `axis`, with NaN as the largest. `dim=` turns on `return_indices`: (values, indices)."""

    def sorted_rows(self, /, *, descending: builtins.bool = False, stable: builtins.bool = True) -> Self:
        """The step behind sort, along the last axis. Backends move the values without working out positions."""

    def sparsity_penalty(self, /, target: builtins.float = 0.05) -> Self:
        """The sum of KL(target || activation) over units' mean activations.

        Within 0.001 of 0 and 1, and beyond them, it goes on as a straight line, so that it stays finite."""
    @overload
    def split(self, /, sizes: builtins.int | Sequence[builtins.int], axis: builtins.int = 0) -> Self:
        """Consecutive views along `axis`, as in PyTorch: of these sizes, or all of one size but the last."""
    @overload
    def split(self, /, sizes: builtins.int | Sequence[builtins.int], dim: builtins.int = 0) -> Self:
        """Consecutive views along `axis`, as in PyTorch: of these sizes, or all of one size but the last."""

    def sqrt(self, /) -> Self:
        """The square root."""

    def square(self, /) -> Self:
        """x * x."""
    @overload
    def squeeze(self, /, axis: Axes = None) -> Self:
        """x without these axes, which must have length 1. By default, without all that do."""
    @overload
    def squeeze(self, /, dim: Axes = None) -> Self:
        """x without these axes, which must have length 1. By default, without all that do."""
    @overload
    def stack(self, /, *others: TensorLike, axis: builtins.int = 0) -> Self:
        """Tensors of one shape, side by side along a new axis."""
    @overload
    def stack(self, /, *others: TensorLike, dim: builtins.int = 0) -> Self:
        """Tensors of one shape, side by side along a new axis."""
    @overload
    def standardize(self, mean: TensorLike, scale: TensorLike, gain: TensorLike, /, axis: Axes) -> Self:
        """The step behind the norms: (x - mean) * scale * gain.

        `mean` and `scale` must be the mean and rsqrt(variance + eps) of x along `axis`. The gradient that would
        pass through them goes to x directly, in two passes."""
    @overload
    def standardize(self, mean: TensorLike, scale: TensorLike, gain: TensorLike, /, dim: Axes) -> Self:
        """The step behind the norms: (x - mean) * scale * gain.

        `mean` and `scale` must be the mean and rsqrt(variance + eps) of x along `axis`. The gradient that would
        pass through them goes to x directly, in two passes."""
    @overload
    def std(
        self,
        /,
        axis: Axes = None,
        *,
        correction: builtins.float = 0,
        dtype: DTypeLike | None = None,
        keepdims: builtins.bool = False,
        ddof: builtins.float = ...,
    ) -> Self:
        """The standard deviation: the root of `var`. Where it is zero, so is its gradient."""
    @overload
    def std(
        self,
        /,
        dim: Axes = None,
        *,
        unbiased: builtins.float = 1,
        dtype: DTypeLike | None = None,
        keepdim: builtins.bool = False,
        correction: builtins.float = ...,
    ) -> Self:
        """The standard deviation: the root of `var`. Where it is zero, so is its gradient."""

    def strided_slice(self, /, slices: Sequence[builtins.slice]) -> Self:
        """The primitive behind basic indexing: one slice for each axis."""

    def subscript(self, tensors: Sequence[TensorLike], /, *, key: Sequence[KeyEntry]) -> Self:
        """What `x[...]` calls. Each placeholder in `key` stands for the next of `tensors`."""

    def subscript_assign(
        self, value: TensorLike, tensors: Sequence[TensorLike], /, *, key: Sequence[KeyEntry]
    ) -> Self:
        """What `x[...] = value` calls. It writes to x, and returns it."""

    def subtract(self, x2: TensorLike, /) -> Self:
        """The elementwise difference, x1 - x2."""

    def subtract_column(self, v: TensorLike, /) -> Self:
        """m - v, for every column of m."""

    def subtract_row(self, v: TensorLike, /) -> Self:
        """m - v, for every row of m."""
    @overload
    def sum(
        self, /, axis: Axes = None, *, dtype: DTypeLike | None = None, keepdims: builtins.bool = False
    ) -> Self:
        """The sum along `axis`, by default of all elements. Integers are summed in 64 bits."""
    @overload
    def sum(
        self, /, dim: Axes = None, *, dtype: DTypeLike | None = None, keepdim: builtins.bool = False
    ) -> Self:
        """The sum along `axis`, by default of all elements. Integers are summed in 64 bits."""
    sumItems = sum

    def sum_columns(self, /) -> Self:
        """The columns added together, over axis 1."""

    def sum_rows(self, /) -> Self:
        """The rows added together, over axis 0."""

    def swapaxes(self, /, axis1: builtins.int, axis2: builtins.int) -> Self:
        """x with two axes swapped."""
    @overload
    def take(self, indices: TensorLike, /, axis: builtins.int | None = None) -> Self:
        """The slices at these positions along `axis`, or the elements of the flattened tensor."""
    @overload
    def take(self, indices: TensorLike, /, dim: builtins.int | None = None) -> Self:
        """The slices at these positions along `axis`, or the elements of the flattened tensor."""
    @overload
    def take_along_axis(self, indices: TensorLike, /, axis: builtins.int = -1) -> Self:
        """For each position on the other axes, the elements that `indices` pick along `axis`."""
    @overload
    def take_along_axis(self, indices: TensorLike, /, dim: builtins.int = -1) -> Self:
        """For each position on the other axes, the elements that `indices` pick along `axis`."""

    def tan(self, /) -> Self:
        """The tangent."""

    def tanh(self, /) -> Self:
        """The hyperbolic tangent."""

    def tensordot(self, x2: TensorLike, /, axes: builtins.int | Sequence[Sequence[builtins.int]] = 2) -> Self:
        """Sums of products over pairs of axes: the last `axes` of x1 with the first of x2, or two lists."""

    def tile(self, repetitions: builtins.int | Sequence[builtins.int], /) -> Self:
        """x, repeated whole this many times along each axis."""

    def top_positions(self, /, k: builtins.int, largest: builtins.bool) -> Self:
        """The step behind topk: the first k positions of a stable sort of the last axis."""
    @overload
    def topk(
        self,
        /,
        k: builtins.int,
        axis: builtins.int = -1,
        largest: builtins.bool = True,
        sorted: builtins.bool = True,
    ) -> Self:
        """The k largest or smallest along `axis`, best first, with their positions. On a tie the first wins."""
    @overload
    def topk(
        self,
        /,
        k: builtins.int,
        dim: builtins.int = -1,
        largest: builtins.bool = True,
        sorted: builtins.bool = True,
    ) -> Self:
        """The k largest or smallest along `axis`, best first, with their positions. On a tie the first wins."""

    def transfer(self, /, device: DeviceLike) -> Self:
        """A copy on `device`. The gradient returns to the device that x is on."""

    def tril(self, /, k: builtins.int = 0) -> Self:
        """Each matrix with zeros above diagonal `k`."""

    def triu(self, /, k: builtins.int = 0) -> Self:
        """Each matrix with zeros below diagonal `k`."""

    def true_positions(self, /, count: builtins.int) -> Self:
        """The primitive behind nonzero: the first `count` flat positions where `mask` holds, padded with 0."""

    def trunc(self, /) -> Self:
        """Rounded towards zero."""

    def uniform_(self, /, low: TensorLike = 0.0, high: TensorLike = 1.0) -> Self:
        """Overwrite x with values that are uniform from `low` up to `high`, which is left out."""

    def unique_all(self, /) -> Self:
        """The distinct elements, where each first occurs, which of them each element is, and their counts."""

    def unique_counts(self, /) -> Self:
        """The distinct elements, and how often each occurs."""

    def unique_inverse(self, /) -> Self:
        """The distinct elements, and which of them each element of x is."""

    def unique_values(self, /) -> Self:
        """The distinct elements, ascending. Each NaN is distinct, and a gradient goes to the first of equals."""
    @overload
    def unstack(self, /, axis: builtins.int = 0) -> Self:
        """One view for each position along `axis`, without that axis."""
    @overload
    def unstack(self, /, dim: builtins.int = 0) -> Self:
        """One view for each position along `axis`, without that axis."""
    @overload
    def var(
        self,
        /,
        axis: Axes = None,
        *,
        correction: builtins.float = 0,
        dtype: DTypeLike | None = None,
        keepdims: builtins.bool = False,
        ddof: builtins.float = ...,
    ) -> Self:
        """The variance, with `correction` taken off the count: 0 as in numpy, or with `dim=` 1 as in PyTorch."""
    @overload
    def var(
        self,
        /,
        dim: Axes = None,
        *,
        unbiased: builtins.float = 1,
        dtype: DTypeLike | None = None,
        keepdim: builtins.bool = False,
        correction: builtins.float = ...,
    ) -> Self:
        """The variance, with `correction` taken off the count: 0 as in numpy, or with `dim=` 1 as in PyTorch."""
    @overload
    def vecdot(self, x2: TensorLike, /, *, axis: builtins.int = -1) -> Self:
        """Inner products along `axis`, with the other axes broadcast. x1 is conjugated."""
    @overload
    def vecdot(self, x2: TensorLike, /, *, dim: builtins.int = -1) -> Self:
        """Inner products along `axis`, with the other axes broadcast. x1 is conjugated."""

    def window_max(self, /, kernel: Pair, stride: Pair, dilation: Pair = ..., border: Pair = ...) -> Self:
        """The step behind max pooling, on images (N, H, W, C). A window's first maximum gets the gradient.

        The first `border` rows and columns are padding of the lowest value, which gets none."""

    def window_sum(self, /, kernel: Pair, stride: Pair) -> Self:
        """The step behind average pooling, on images (N, H, W, C)."""
    @overload
    def windows(
        self, /, axis: builtins.int, size: builtins.int, step: builtins.int = 1, dilation: builtins.int = 1
    ) -> Self:
        """Windows that slide along `axis`. That axis counts the windows, and a new last one runs within each."""
    @overload
    def windows(
        self, /, dim: builtins.int, size: builtins.int, step: builtins.int = 1, dilation: builtins.int = 1
    ) -> Self:
        """Windows that slide along `axis`. That axis counts the windows, and a new last one runs within each."""

    def zero_(self, /) -> Self:
        """Overwrite x with zeros."""

    def zeros_like(self, /, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Self:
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
    conv = convolve
    convDot = conv_dot
    copy = clone
    cumprod = cumulative_prod
    cumsum = cumulative_sum
    div = divide
    div_column = divide_column
    div_row = divide_row
    fill_ = copy_
    ident = clone
    identity = clone
    idy = clone
    lig = softplus
    ligmoid = softplus
    ln = log
    matMul = matmul
    mod = remainder
    modulo = remainder
    mul = multiply
    mul_conv = convolve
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
    unique = unique_values
    unsqueeze = expand_dims
