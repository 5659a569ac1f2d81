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
from neureka_py.core.methods.gradients import GradientMethods
from neureka_py.core.methods.interchange import Interchange
from neureka_py.core.methods.memory import MemoryMethods
from neureka_py.core.methods.numpy_protocols import NumpyProtocols
from neureka_py.core.methods.operators import Operators
from neureka_py.core.methods.values import ValueMethods
from neureka_py.core.methods.views import ViewMethods
from neureka_py.fluent.items import ItemMethods
from neureka_py.fluent.methods import FluentMethods
from neureka_py.interop.pytorch_methods import PyTorchMethods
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

class Methods(
    FluentMethods,
    GradientMethods,
    Interchange,
    ItemMethods,
    MemoryMethods,
    NumpyProtocols,
    Operators,
    PyTorchMethods,
    ValueMethods,
    ViewMethods,
):
    def abs(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The absolute value. Its derivative at 0 is 1."""
    absolute = abs

    def acos(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The inverse cosine."""

    def acosh(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The inverse hyperbolic cosine."""

    def adaptive_avg_pool1d(
        self, /, output_size: OutputSize, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The mean of each window, with windows that give `output_size`."""

    def adaptive_avg_pool2d(
        self, /, output_size: OutputSize, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The mean of each window, with windows that give `output_size`."""

    def adaptive_max_pool1d(
        self, /, output_size: OutputSize, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The maximum of each window, with windows that give `output_size`."""

    def adaptive_max_pool2d(
        self, /, output_size: OutputSize, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The maximum of each window, with windows that give `output_size`."""

    def add(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The elementwise sum, x1 + x2."""

    def add_column(
        self,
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
        self,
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
        self,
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
        self,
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
        self,
        /,
        dim: Axes = None,
        *,
        keepdim: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Whether no element is zero."""

    def allclose(
        self,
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
        self,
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
        self,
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
        self,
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
        self,
        /,
        dim: Axes = None,
        *,
        keepdim: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """`min` that always gives the values alone, also with `dim=`."""
    @overload
    def argmax(
        self,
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
        self,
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
        self,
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
        self,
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
        self,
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
        self,
        /,
        dim: builtins.int = -1,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The positions that put x in order along `axis`. Equal elements keep their order if `stable`."""

    def asin(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The inverse sine."""

    def asinh(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The inverse hyperbolic sine."""

    def astype(
        self,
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

    def atan(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The inverse tangent."""

    def atan2(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The angle of the point (x2, x1)."""

    def atanh(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The inverse hyperbolic tangent."""

    def attention_softmax(
        self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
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
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The mean of each window."""

    def axpy(
        self,
        x: TensorLike,
        y: TensorLike,
        /,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Each channel, axis 1, standardised, scaled and shifted.

        Training uses the batch's statistics, and moves the running ones towards them in place."""

    def bernoulli(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """1 with probability p, else 0."""

    def bernoulli_(
        self, /, p: TensorLike = 0.5, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Overwrite x with 1 with probability p, else 0."""

    def bernoulli_loss(
        self, target: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The step behind binary_cross_entropy. It and its gradient stay finite at 0 and 1."""

    def binary_cross_entropy(
        self,
        /,
        target: TensorLike,
        weight: TensorLike | None = None,
        *,
        reduction: str = "mean",
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The cross-entropy of probabilities. An input or a target outside 0 to 1 gives NaN."""

    def binary_cross_entropy_with_logits(
        self,
        /,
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
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 & x2."""

    def bitwise_invert(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """~x."""

    def bitwise_left_shift(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 << x2."""

    def bitwise_or(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 | x2."""

    def bitwise_right_shift(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 >> x2."""

    def bitwise_xor(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Exclusive or."""

    def broadcast_arrays(self, /, *arrays: TensorLike) -> list[Tensor]:
        """Read-only views of the tensors, broadcast to their common shape."""

    def broadcast_to(
        self,
        /,
        shape: builtins.int | Sequence[builtins.int],
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x, repeated along new leading axes and along those of length 1. The view is read-only."""

    def cast(
        self,
        /,
        dtype: DTypeLike,
        order: str = "K",
        device: DeviceLike = None,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The primitive behind astype. `device` is where a Python number goes."""

    def cbrt(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The real cube root."""

    def ceil(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Rounded up."""

    def checked_classes(
        self,
        /,
        count: builtins.int,
        caller: str = "checked_classes",
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """A copy of class indices, or an error in the name of `caller` if one is not in range(count)."""
    @overload
    def chunk(self, /, chunks: builtins.int, axis: builtins.int = 0) -> tuple[Tensor, ...]:
        """At most `chunks` consecutive views along `axis`, all of one size but the last."""
    @overload
    def chunk(self, /, chunks: builtins.int, dim: builtins.int = 0) -> tuple[Tensor, ...]:
        """At most `chunks` consecutive views along `axis`, all of one size but the last."""

    def class_scores(
        self, classes: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """From scores (N, C, ...), those of the classes (N, ...). Its gradient needs no scatter, so it fuses."""

    def clip(
        self,
        /,
        min: TensorLike | None = None,
        max: TensorLike | None = None,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x, kept between the bounds that are given. At a bound, x gets the gradient."""

    def clone(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """A copy with memory of its own. Gradients pass through it."""

    def conj(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The complex conjugate."""

    def contiguous(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """x if it is stored in row-major order without gaps, else a copy that is."""

    def contract(
        self,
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
        self,
        /,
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
        self,
        /,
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
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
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
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The adjoint of conv2d, which enlarges. The weight's first axis is the input's."""

    def convolution(
        self,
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
        self,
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
        self,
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
        self,
        other: TensorLike,
        error: TensorLike,
        /,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The gradient of `target x other` by `target`, for an error on the result. Only its shape is read."""

    def coordinates_of(self, /, shape: tuple[builtins.int, ...]) -> tuple[Tensor, ...]:
        """The step behind nonzero: flat positions within `shape`, as one position for each of its axes."""

    def copy_(
        self, value: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Overwrite x with `value`, broadcast and converted to fit."""

    def copysign(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The magnitude of x1 with the sign of x2."""

    def cos(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The cosine."""

    def cosh(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The hyperbolic cosine."""
    @overload
    def cosine_similarity(
        self,
        /,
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
        self,
        /,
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
        self,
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
        self,
        /,
        dim: Axes = None,
        *,
        keepdim: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The cross-entropy of softmax(input) along axis 1, against class numbers or probabilities."""

    def cross_entropy_of_probabilities(
        self, target: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """One loss per sample, for class indices or weights, which are scaled to sum to 1. It stays finite."""
    @overload
    def cumulative_prod(
        self,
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
        self,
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
        self,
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
        self,
        /,
        dim: builtins.int | None = None,
        *,
        dtype: DTypeLike | None = None,
        include_initial: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Running sums along `axis`, which stay accurate at any length. Integers are summed in 64 bits."""

    def detach(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """A view that gradients do not pass through."""
    @overload
    def diff(
        self,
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
        self,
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

    def dimtrim(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """x without its leading and trailing axes of length 1."""

    def divide(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The elementwise quotient, x1 / x2. Integers give floats."""

    def divide_column(
        self, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """m / v, for every column of m."""

    def divide_row(
        self, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """m / v, for every row of m."""

    def dropout(
        self,
        /,
        p: builtins.float = 0.5,
        training: builtins.bool = True,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """In training, each element is 0 with probability p, and the others are divided by 1 - p."""

    def dropout2d(
        self,
        /,
        p: builtins.float = 0.5,
        training: builtins.bool = True,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Dropout of whole channels, from a batch (N, C, ...)."""

    def elu(
        self,
        /,
        alpha: builtins.float = 1.0,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x above 0, else alpha * (exp(x) - 1)."""

    def embed(
        self,
        part: TensorLike,
        /,
        slices: Sequence[builtins.slice],
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """A copy of `whole` with `part` in the place that `slices` select."""

    def embedding(
        self,
        /,
        weight: TensorLike,
        padding_idx: builtins.int | None = None,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The rows of `weight` at the indices in `input`. Row `padding_idx` gets no gradient."""

    def empty_like(
        self,
        /,
        *,
        dtype: DTypeLike | None = None,
        device: DeviceLike = None,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """A tensor like x, whose values are meant to be overwritten. It holds zeros, never old memory."""

    def erf(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The error function."""

    def exp(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """e to the power of x."""
    @overload
    def expand_dims(
        self,
        /,
        axis: builtins.int | Sequence[builtins.int] = 0,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x with new axes of length 1 at these positions of the result."""
    @overload
    def expand_dims(
        self,
        /,
        dim: builtins.int | Sequence[builtins.int] = 0,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x with new axes of length 1 at these positions of the result."""

    def expm1(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """exp(x) - 1, accurate near 0."""

    def fast_gaus(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """A cheaper bell curve than gaus: 1 / (1 + x ** 2)."""

    def fast_tanh(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """A cheaper S-curve than tanh: x / sqrt(1 + x ** 2)."""

    def flat_embed(
        self,
        part: TensorLike,
        /,
        offset: builtins.int = 0,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """A copy of x with the elements of `part` from `offset` on."""

    def flat_slice(
        self,
        /,
        offset: builtins.int = 0,
        count: builtins.int | None = None,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """`count` elements from `offset` on, or all the rest, as a vector."""

    def flatnonzero(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The positions in the flattened tensor of the elements that are not zero."""

    def flatten(
        self,
        /,
        start_dim: builtins.int = 0,
        end_dim: builtins.int = -1,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x with the axes from `start_dim` to `end_dim` joined into one."""

    def floor(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Rounded down."""

    def floor_divide(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Division rounded down. An integer divided by 0 gives 0."""

    def full_like(
        self,
        /,
        fill_value: TensorLike,
        *,
        dtype: DTypeLike | None = None,
        device: DeviceLike = None,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """A tensor filled with `fill_value`, with the shape of x and by default its dtype and device."""

    def gasu(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """x ** 3 / (1 + abs(x ** 3))."""
    @overload
    def gather_at(
        self,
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
        self,
        indices: Sequence[TensorLike],
        /,
        *,
        dim: builtins.int,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The primitive behind integer indexing: the indices address consecutive axes, from `axis` on."""

    def gatu(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """tanh(x ** 3)."""

    def gaus(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The Gaussian bell, exp(-x ** 2)."""
    gauss = gaus
    gaussian = gaus

    def gelu(
        self, /, approximate: str = "none", *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x times the normal distribution function at x, exact or with approximate="tanh"."""
    @overload
    def glu(
        self, /, axis: builtins.int = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""
    @overload
    def glu(
        self, /, dim: builtins.int = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The gated linear unit: the first half along `axis`, times the sigmoid of the second."""

    def greater(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 > x2."""

    def greater_equal(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 >= x2."""

    def group_norm(
        self,
        /,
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
    ) -> State:
        """One GRU layer, with gates r, z and n: every step's h, and the last.

        In the `original` form r resets h before its product with the weight, and z weights the candidate."""

    def hardtanh(
        self,
        /,
        min_val: builtins.float = -1.0,
        max_val: builtins.float = 1.0,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x, kept between the bounds. Unlike with clip, it gets no gradient at a bound."""

    def huber_loss(
        self,
        /,
        target: TensorLike,
        reduction: str = "mean",
        delta: builtins.float = 1.0,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Half the squared difference up to `delta`, and a straight line from there on."""

    def hypot(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """sqrt(x1 ** 2 + x2 ** 2), without overflow."""
    @overload
    def index_add(
        self,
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
        self,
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
        self,
        x2: TensorLike,
        /,
        *,
        side: str = "left",
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The primitive behind searchsorted: a sorted vector, and values of the same dtype."""

    def isclose(
        self,
        x2: TensorLike,
        /,
        rtol: builtins.float = 1e-05,
        atol: builtins.float = 1e-08,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Whether they differ by at most atol + rtol * abs(x2)."""

    def isfinite(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Whether each element is neither infinite nor NaN."""

    def isinf(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Whether each element is infinite."""

    def isnan(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Whether each element is NaN."""

    def kl_div(
        self,
        /,
        target: TensorLike,
        *,
        reduction: str = "mean",
        log_target: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """target * (log(target) - input), for log-probabilities. "batchmean" gives the KL divergence."""

    def l1_loss(
        self,
        /,
        target: TensorLike,
        *,
        reduction: str = "mean",
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The absolute difference, reduced by "mean", "sum" or "none"."""
    @overload
    def l1_norm(
        self,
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
        self,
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
        self,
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
        self,
        /,
        dim: Axes = None,
        *,
        keepdim: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The root of the sum of the squares."""

    def layer_norm(
        self,
        /,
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
        self, /, order: str = "C", *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """A copy in row-major ("C") or column-major ("F") order."""

    def leaky_relu(
        self,
        /,
        negative_slope: TensorLike = 0.01,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x above 0, else negative_slope * x. This is what Neureka calls relu."""

    def less(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 < x2."""

    def less_equal(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 <= x2."""

    def linear(
        self,
        /,
        weight: TensorLike,
        bias: TensorLike | None = None,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """A fully connected layer: input @ weight.T + bias."""

    def log(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The natural logarithm."""

    def log10(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The decimal logarithm."""

    def log1p(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """log(1 + x), accurate near 0."""

    def log2(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The binary logarithm."""
    @overload
    def log_softmax(
        self, /, axis: Axes = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """log(softmax(x)), without underflow."""
    @overload
    def log_softmax(
        self, /, dim: Axes = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """log(softmax(x)), without underflow."""

    def logaddexp(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """log(exp(x1) + exp(x2)), without overflow."""

    def logical_and(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Logical and."""

    def logical_not(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Logical not."""

    def logical_or(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Logical or."""

    def logical_xor(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Logical xor."""

    def logsigmoid(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """log(sigmoid(x))."""
    @overload
    def logsumexp(
        self,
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
        self,
        /,
        dim: Axes = None,
        *,
        keepdim: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
    ) -> State:
        """One LSTM layer: every step's h, the last h and the last c. `weight_hr` projects h."""

    def lstm_gates(self, /, c: TensorLike) -> tuple[Tensor, Tensor]:
        """An LSTM's next (h, c), from the four gates i, f, g and o, side by side and not yet activated."""

    def masked_fill(
        self,
        /,
        mask: TensorLike,
        value: TensorLike,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x, with `value` where `mask` holds."""

    def matmul(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The matrix product, with numpy's rules for vectors and batches."""

    def matrix_product(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive behind matmul: matrices of one dtype, in batches of one shape."""

    def matrix_transpose(
        self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x with its last two axes swapped."""
    @overload
    def max(
        self,
        /,
        axis: Axes = None,
        *,
        keepdims: builtins.bool = False,
        return_indices: Literal[False] = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: Literal[True]
    ) -> ValuesAndIndices:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: builtins.bool = False
    ) -> Tensor | ValuesAndIndices:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: Literal[True] = True
    ) -> ValuesAndIndices:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self,
        /,
        dim: Axes = None,
        *,
        keepdim: builtins.bool = False,
        return_indices: Literal[False],
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The largest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def max(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: builtins.bool = True
    ) -> Tensor | ValuesAndIndices:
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
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
    ) -> tuple[Tensor, Tensor]:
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
    ) -> Tensor | tuple[Tensor, Tensor]:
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
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
    ) -> tuple[Tensor, Tensor]:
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
    ) -> Tensor | tuple[Tensor, Tensor]:
        """The maximum of each window. The first one gets the gradient."""

    def maximum(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The larger of x1 and x2, element by element. NaN propagates, and equal values share the gradient."""
    @overload
    def mean(
        self,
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
        self,
        /,
        dim: Axes = None,
        *,
        dtype: DTypeLike | None = None,
        keepdim: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The arithmetic mean along `axis`, by default of all elements."""

    def meshgrid(self, /, *arrays: TensorLike, indexing: str = "xy") -> list[Tensor]:
        """Coordinate grids from vectors. With "xy" the first two axes are swapped; with "ij" they are not."""
    @overload
    def min(
        self,
        /,
        axis: Axes = None,
        *,
        keepdims: builtins.bool = False,
        return_indices: Literal[False] = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: Literal[True]
    ) -> ValuesAndIndices:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, axis: Axes = None, *, keepdims: builtins.bool = False, return_indices: builtins.bool = False
    ) -> Tensor | ValuesAndIndices:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: Literal[True] = True
    ) -> ValuesAndIndices:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self,
        /,
        dim: Axes = None,
        *,
        keepdim: builtins.bool = False,
        return_indices: Literal[False],
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""
    @overload
    def min(
        self, /, dim: Axes = None, *, keepdim: builtins.bool = False, return_indices: builtins.bool = True
    ) -> Tensor | ValuesAndIndices:
        """The smallest element along `axis`. NaN propagates, and on a tie the first gets the whole gradient.
        `dim=` and `keepdim=` turn on `return_indices`, which gives (values, indices)."""

    def minimum(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The smaller of x1 and x2, element by element. NaN propagates, and equal values share the gradient."""

    def moveaxis(
        self,
        source: builtins.int | Sequence[builtins.int],
        destination: builtins.int | Sequence[builtins.int],
        /,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x with some axes moved to new positions, with the rest in their old order."""

    def mse_loss(
        self,
        /,
        target: TensorLike,
        *,
        reduction: str = "mean",
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The squared difference, reduced by "mean", "sum" or "none"."""

    def multiply(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The elementwise product, x1 * x2."""

    def multiply_column(
        self, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """m * v, for every column of m."""

    def multiply_row(
        self, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """m * v, for every row of m."""

    def negative(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The negation, -x."""

    def nextafter(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The next float after x1 in the direction of x2."""

    def nll_loss(
        self,
        /,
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
    def nonzero(self, /, *, as_tuple: Literal[True] = True) -> tuple[Tensor, ...]:
        """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""
    @overload
    def nonzero(
        self, /, *, as_tuple: Literal[False], out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""
    @overload
    def nonzero(self, /, *, as_tuple: builtins.bool = True) -> tuple[Tensor, ...] | Tensor:
        """For each axis, the positions of the elements that are not zero, row by row; or as a matrix's columns."""
    @overload
    def norm(
        self,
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
        self,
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
        self,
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
        self,
        /,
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
        self,
        /,
        p: builtins.float = 2.0,
        dim: Axes = 1,
        eps: builtins.float = 1e-12,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Divided by its p-norm along `axis`, or by `eps` if that is larger."""

    def not_equal(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 != x2."""

    def one_hot(
        self,
        /,
        num_classes: builtins.int = -1,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """A new last axis with 1 at each class number. Without `num_classes`, the largest is read to find it."""

    def ones_like(
        self,
        /,
        *,
        dtype: DTypeLike | None = None,
        device: DeviceLike = None,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """A tensor like x, of ones."""

    def outer(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Every element of the first times every element of the second, as a matrix."""
    @overload
    def overlap_add(
        self,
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
        self,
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
        self,
        /,
        widths: builtins.int | Sequence[builtins.int | Sequence[builtins.int]],
        value: TensorLike = 0,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
    ) -> State:
        """An LSTM layer whose gates see the cell through `weight_ch`: i and f the old one, and o the new one."""

    def permute_dims(
        self,
        /,
        axes: Sequence[builtins.int],
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Axis k of the result is axis `axes[k]` of x."""

    def positive(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """+x, which has the values of x."""

    def pow(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x1 to the power of x2. An integer tensor to a negative tensor's power is rounded towards zero."""
    power = pow

    def prelu(
        self, /, weight: TensorLike, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x above 0, else weight * x. A vector has one slope for each channel; other shapes broadcast."""
    @overload
    def prod(
        self,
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
        self,
        /,
        dim: Axes = None,
        *,
        dtype: DTypeLike | None = None,
        keepdim: builtins.bool = False,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The product along `axis`, by default of all elements. Integers are multiplied in 64 bits."""

    def quick_gelu(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """x * sigmoid(1.702 * x), which Neureka calls gelu."""

    def rand_like(
        self,
        /,
        *,
        dtype: DTypeLike | None = None,
        seed: builtins.int | None = None,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Random numbers, uniform on [0, 1), with the shape of x."""

    def randn_like(
        self,
        /,
        *,
        dtype: DTypeLike | None = None,
        seed: builtins.int | None = None,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Random numbers from the standard normal distribution, with the shape of x."""

    def rearrange_axes(
        self,
        /,
        axes: Sequence[builtins.int],
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Neureka's permutation `[1,0]:(x)`. An entry -n is a new axis of length n, cut from the axes left out."""

    def reciprocal(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """1 / x."""
    @overload
    def reduce_max(
        self, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive that combines elements with maximum, and keeps the axes."""
    @overload
    def reduce_max(
        self, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive that combines elements with maximum, and keeps the axes."""
    @overload
    def reduce_min(
        self, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive that combines elements with minimum, and keeps the axes."""
    @overload
    def reduce_min(
        self, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive that combines elements with minimum, and keeps the axes."""
    @overload
    def reduce_prod(
        self, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive that combines elements with multiply, and keeps the axes."""
    @overload
    def reduce_prod(
        self, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive that combines elements with multiply, and keeps the axes."""
    @overload
    def reduce_sum(
        self, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive that combines elements with add, and keeps the axes."""
    @overload
    def reduce_sum(
        self, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive that combines elements with add, and keeps the axes."""

    def relu(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The rectified linear unit, max(x, 0). NaN stays NaN."""

    def relu_backward(
        self, x: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The gradient of relu's input, from that of its result (`error`) and either its input or its result."""

    def remainder(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The remainder, with the sign of the divisor. An integer modulo 0 gives 0."""
    @overload
    def repeat(
        self,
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
        self,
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
        self,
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
        self,
        counts: TensorLike,
        /,
        dim: builtins.int,
        length: builtins.int,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The step behind repeat, for int64 `counts` known to be at least 0 and to add up to `length`."""

    def rms_norm(
        self,
        /,
        normalized_shape: builtins.int | Sequence[builtins.int],
        weight: TensorLike | None = None,
        eps: builtins.float | None = None,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
    ) -> State:
        """One Elman layer, with tanh or relu: every step's h, and the last."""
    @overload
    def roll(
        self,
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
        self,
        /,
        shift: builtins.int | Sequence[builtins.int],
        dim: Axes = None,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The elements moved along these axes, those that fall off one end coming back at the other."""

    def round(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Rounded to the nearest integer, halves to even."""

    def round_away(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Rounded to the nearest integer, halves away from zero."""

    def row_order(
        self,
        /,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The primitive behind argsort: it works along the last axis."""

    def rsqrt(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """1 / sqrt(x)."""
    @overload
    def running_product(
        self, /, axis: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive behind cumulative_prod. `axis` counts from the front."""
    @overload
    def running_product(
        self, /, dim: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive behind cumulative_prod. `axis` counts from the front."""
    @overload
    def running_sum(
        self, /, axis: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive behind cumulative_sum. `axis` counts from the front."""
    @overload
    def running_sum(
        self, /, dim: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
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
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """softmax(query @ key.mT * scale) @ value. A bool mask is true where to attend; a float one is added.

        With `enable_gqa`, each head of the keys and values serves several heads of the queries."""
    @overload
    def scatter_add(
        self,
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
        self,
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
        self,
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
        self,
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
        self,
        x2: TensorLike,
        /,
        side: str = "left",
        sorter: TensorLike | None = None,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Where each of x2 belongs in the ascending vector x1: before its equals, or after if "right"."""

    def selu(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The self-normalising, scaled elu."""

    def sigmoid(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The logistic function, 1 / (1 + exp(-x))."""

    def sign(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The sign of each element: -1, 0 or 1. NaN stays NaN."""

    def signbit(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Whether each element's sign is negative."""

    def silu(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The sigmoid linear unit, or swish: x * sigmoid(x)."""

    def sin(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The sine."""

    def sinh(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The hyperbolic sine."""

    def smooth_l1_loss(
        self,
        /,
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
        self, /, axis: Axes = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """exp(x), scaled to sum to 1 along `axis`."""
    @overload
    def softmax(
        self, /, dim: Axes = -1, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """exp(x), scaled to sum to 1 along `axis`."""
    @overload
    def softmax_backward(
        self,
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
        self,
        y: TensorLike,
        /,
        dim: Axes = -1,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The gradient of softmax's input, from that of its result (`error`) and the result y."""

    def softmax_cross_entropy_backward(
        self, target: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The gradient of each sample's cross-entropy by the logits whose softmax is p."""

    def softplus(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """log(1 + exp(x)), without overflow."""

    def softsign(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """x / (1 + abs(x))."""

    def sorted_rows(
        self,
        /,
        *,
        descending: builtins.bool = False,
        stable: builtins.bool = True,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The step behind sort, along the last axis. Backends move the values without working out positions."""

    def sparsity_penalty(
        self,
        /,
        target: builtins.float = 0.05,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The sum of KL(target || activation) over units' mean activations.

        Within 0.001 of 0 and 1, and beyond them, it goes on as a straight line, so that it stays finite."""
    @overload
    def split(
        self, /, sizes: builtins.int | Sequence[builtins.int], axis: builtins.int = 0
    ) -> tuple[Tensor, ...]:
        """Consecutive views along `axis`, as in PyTorch: of these sizes, or all of one size but the last."""
    @overload
    def split(
        self, /, sizes: builtins.int | Sequence[builtins.int], dim: builtins.int = 0
    ) -> tuple[Tensor, ...]:
        """Consecutive views along `axis`, as in PyTorch: of these sizes, or all of one size but the last."""

    def sqrt(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The square root."""

    def square(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """x * x."""
    @overload
    def squeeze(
        self, /, axis: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x without these axes, which must have length 1. By default, without all that do."""
    @overload
    def squeeze(
        self, /, dim: Axes = None, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """x without these axes, which must have length 1. By default, without all that do."""
    @overload
    def standardize(
        self,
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
        self,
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
        self,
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
        self,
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
        self,
        /,
        slices: Sequence[builtins.slice],
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The primitive behind basic indexing: one slice for each axis."""

    def subscript(
        self,
        tensors: Sequence[TensorLike],
        /,
        *,
        key: Sequence[KeyEntry],
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """What `x[...]` calls. Each placeholder in `key` stands for the next of `tensors`."""

    def subscript_assign(
        self,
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
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The elementwise difference, x1 - x2."""

    def subtract_column(
        self, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """m - v, for every column of m."""

    def subtract_row(
        self, v: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """m - v, for every row of m."""
    @overload
    def sum(
        self,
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
        self,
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

    def sum_columns(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The columns added together, over axis 1."""

    def sum_rows(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The rows added together, over axis 0."""

    def swapaxes(
        self,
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
        self,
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
        self,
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
        self,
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
        self,
        indices: TensorLike,
        /,
        dim: builtins.int = -1,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """For each position on the other axes, the elements that `indices` pick along `axis`."""

    def tan(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The tangent."""

    def tanh(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The hyperbolic tangent."""

    def tensordot(
        self,
        x2: TensorLike,
        /,
        axes: builtins.int | Sequence[Sequence[builtins.int]] = 2,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Sums of products over pairs of axes: the last `axes` of x1 with the first of x2, or two lists."""

    def tile(
        self,
        repetitions: builtins.int | Sequence[builtins.int],
        /,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """x, repeated whole this many times along each axis."""

    def top_positions(
        self,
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
        self,
        /,
        k: builtins.int,
        axis: builtins.int = -1,
        largest: builtins.bool = True,
        sorted: builtins.bool = True,
    ) -> ValuesAndIndices:
        """The k largest or smallest along `axis`, best first, with their positions. On a tie the first wins."""
    @overload
    def topk(
        self,
        /,
        k: builtins.int,
        dim: builtins.int = -1,
        largest: builtins.bool = True,
        sorted: builtins.bool = True,
    ) -> ValuesAndIndices:
        """The k largest or smallest along `axis`, best first, with their positions. On a tie the first wins."""

    def transfer(
        self, /, device: DeviceLike, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """A copy on `device`. The gradient returns to the device that x is on."""

    def transpose(
        self,
        /,
        *axes: builtins.int | Sequence[builtins.int],
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """All axes reversed; or two axes swapped, as in PyTorch; or a whole permutation, as in numpy."""

    def tril(
        self, /, k: builtins.int = 0, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Each matrix with zeros above diagonal `k`."""

    def triu(
        self, /, k: builtins.int = 0, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """Each matrix with zeros below diagonal `k`."""

    def true_positions(
        self, /, count: builtins.int, *, out: Tensor | None = None, requires_grad: builtins.bool = False
    ) -> Tensor:
        """The primitive behind nonzero: the first `count` flat positions where `mask` holds, padded with 0."""

    def trunc(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Rounded towards zero."""

    def uniform_(
        self,
        /,
        low: TensorLike = 0.0,
        high: TensorLike = 1.0,
        *,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Overwrite x with values that are uniform from `low` up to `high`, which is left out."""

    def unique_all(self, /) -> UniqueAll:
        """The distinct elements, where each first occurs, which of them each element is, and their counts."""

    def unique_counts(self, /) -> UniqueCounts:
        """The distinct elements, and how often each occurs."""

    def unique_inverse(self, /) -> UniqueInverse:
        """The distinct elements, and which of them each element of x is."""

    def unique_values(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """The distinct elements, ascending. Each NaN is distinct, and a gradient goes to the first of equals."""
    @overload
    def unstack(self, /, axis: builtins.int = 0) -> tuple[Tensor, ...]:
        """One view for each position along `axis`, without that axis."""
    @overload
    def unstack(self, /, dim: builtins.int = 0) -> tuple[Tensor, ...]:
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
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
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
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The variance, with `correction` taken off the count: 0 as in numpy, or with `dim=` 1 as in PyTorch."""
    @overload
    def vecdot(
        self,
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
        self,
        x2: TensorLike,
        /,
        *,
        dim: builtins.int = -1,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """Inner products along `axis`, with the other axes broadcast. x1 is conjugated."""

    def window_max(
        self,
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
        self,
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
        self,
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
        self,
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

    def zero_(self, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False) -> Tensor:
        """Overwrite x with zeros."""

    def zeros_like(
        self,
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
    clamp = clip

    def conv(
        self, x2: TensorLike, /, *, out: Tensor | None = None, requires_grad: builtins.bool = False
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
    identity = clone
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
    quad = square
    quadr = square
    quadratic = square
    random = randn_like

    def regroup(
        self,
        /,
        shape: builtins.int | Sequence[builtins.int],
        *,
        copy: builtins.bool | None = None,
        out: Tensor | None = None,
        requires_grad: builtins.bool = False,
    ) -> Tensor:
        """The same elements, row by row, in another shape. One length may be -1. A view where strides allow."""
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

    def abs_(self, /) -> Self:
        """The absolute value. Its derivative at 0 is 1.

        The result is written into this tensor."""
    absolute_ = abs_

    def acos_(self, /) -> Self:
        """The inverse cosine.

        The result is written into this tensor."""

    def acosh_(self, /) -> Self:
        """The inverse hyperbolic cosine.

        The result is written into this tensor."""

    def add_column_(self, v: TensorLike, /, *, alpha: TensorLike = 1, beta: TensorLike = 1) -> Self:
        """alpha * v + beta * m, for every column of m.

        The result is written into this tensor."""

    def add_row_(self, v: TensorLike, /, *, alpha: TensorLike = 1, beta: TensorLike = 1) -> Self:
        """alpha * v + beta * m, for every row of m.

        The result is written into this tensor."""

    def asin_(self, /) -> Self:
        """The inverse sine.

        The result is written into this tensor."""

    def asinh_(self, /) -> Self:
        """The inverse hyperbolic sine.

        The result is written into this tensor."""

    def atan2_(self, x2: TensorLike, /) -> Self:
        """The angle of the point (x2, x1).

        The result is written into this tensor."""

    def atan_(self, /) -> Self:
        """The inverse tangent.

        The result is written into this tensor."""

    def atanh_(self, /) -> Self:
        """The inverse hyperbolic tangent.

        The result is written into this tensor."""

    def bitwise_and_(self, x2: TensorLike, /) -> Self:
        """x1 & x2.

        The result is written into this tensor."""

    def bitwise_invert_(self, /) -> Self:
        """~x.

        The result is written into this tensor."""

    def bitwise_left_shift_(self, x2: TensorLike, /) -> Self:
        """x1 << x2.

        The result is written into this tensor."""

    def bitwise_or_(self, x2: TensorLike, /) -> Self:
        """x1 | x2.

        The result is written into this tensor."""

    def bitwise_right_shift_(self, x2: TensorLike, /) -> Self:
        """x1 >> x2.

        The result is written into this tensor."""

    def bitwise_xor_(self, x2: TensorLike, /) -> Self:
        """Exclusive or.

        The result is written into this tensor."""

    def cbrt_(self, /) -> Self:
        """The real cube root.

        The result is written into this tensor."""

    def ceil_(self, /) -> Self:
        """Rounded up.

        The result is written into this tensor."""

    def clip_(self, /, min: TensorLike | None = None, max: TensorLike | None = None) -> Self:
        """x, kept between the bounds that are given. At a bound, x gets the gradient.

        The result is written into this tensor."""

    def conj_(self, /) -> Self:
        """The complex conjugate.

        The result is written into this tensor."""

    def copysign_(self, x2: TensorLike, /) -> Self:
        """The magnitude of x1 with the sign of x2.

        The result is written into this tensor."""

    def cos_(self, /) -> Self:
        """The cosine.

        The result is written into this tensor."""

    def cosh_(self, /) -> Self:
        """The hyperbolic cosine.

        The result is written into this tensor."""

    def divide_(self, x2: TensorLike, /) -> Self:
        """The elementwise quotient, x1 / x2. Integers give floats.

        The result is written into this tensor."""

    def divide_column_(self, v: TensorLike, /) -> Self:
        """m / v, for every column of m.

        The result is written into this tensor."""

    def divide_row_(self, v: TensorLike, /) -> Self:
        """m / v, for every row of m.

        The result is written into this tensor."""

    def elu_(self, /, alpha: builtins.float = 1.0) -> Self:
        """x above 0, else alpha * (exp(x) - 1).

        The result is written into this tensor."""

    def equal_(self, x2: TensorLike, /) -> Self:
        """x1 == x2.

        The result is written into this tensor."""

    def erf_(self, /) -> Self:
        """The error function.

        The result is written into this tensor."""

    def exp_(self, /) -> Self:
        """e to the power of x.

        The result is written into this tensor."""

    def expm1_(self, /) -> Self:
        """exp(x) - 1, accurate near 0.

        The result is written into this tensor."""

    def fast_gaus_(self, /) -> Self:
        """A cheaper bell curve than gaus: 1 / (1 + x ** 2).

        The result is written into this tensor."""

    def fast_tanh_(self, /) -> Self:
        """A cheaper S-curve than tanh: x / sqrt(1 + x ** 2).

        The result is written into this tensor."""

    def floor_(self, /) -> Self:
        """Rounded down.

        The result is written into this tensor."""

    def floor_divide_(self, x2: TensorLike, /) -> Self:
        """Division rounded down. An integer divided by 0 gives 0.

        The result is written into this tensor."""

    def gasu_(self, /) -> Self:
        """x ** 3 / (1 + abs(x ** 3)).

        The result is written into this tensor."""

    def gatu_(self, /) -> Self:
        """tanh(x ** 3).

        The result is written into this tensor."""

    def gaus_(self, /) -> Self:
        """The Gaussian bell, exp(-x ** 2).

        The result is written into this tensor."""
    gauss_ = gaus_
    gaussian_ = gaus_

    def greater_(self, x2: TensorLike, /) -> Self:
        """x1 > x2.

        The result is written into this tensor."""

    def greater_equal_(self, x2: TensorLike, /) -> Self:
        """x1 >= x2.

        The result is written into this tensor."""

    def hypot_(self, x2: TensorLike, /) -> Self:
        """sqrt(x1 ** 2 + x2 ** 2), without overflow.

        The result is written into this tensor."""

    def imag_(self, /) -> Self:
        """The imaginary part.

        The result is written into this tensor."""
    @overload
    def index_add_(self, /, axis: builtins.int, index: TensorLike, source: TensorLike) -> Self:
        """x, with the slices of `source` added where `take` would read. Repeats add up.

        The result is written into this tensor."""
    @overload
    def index_add_(self, /, dim: builtins.int, index: TensorLike, source: TensorLike) -> Self:
        """x, with the slices of `source` added where `take` would read. Repeats add up.

        The result is written into this tensor."""

    def isfinite_(self, /) -> Self:
        """Whether each element is neither infinite nor NaN.

        The result is written into this tensor."""

    def isinf_(self, /) -> Self:
        """Whether each element is infinite.

        The result is written into this tensor."""

    def isnan_(self, /) -> Self:
        """Whether each element is NaN.

        The result is written into this tensor."""

    def leaky_relu_(self, /, negative_slope: TensorLike = 0.01) -> Self:
        """x above 0, else negative_slope * x. This is what Neureka calls relu.

        The result is written into this tensor."""

    def less_(self, x2: TensorLike, /) -> Self:
        """x1 < x2.

        The result is written into this tensor."""

    def less_equal_(self, x2: TensorLike, /) -> Self:
        """x1 <= x2.

        The result is written into this tensor."""

    def log10_(self, /) -> Self:
        """The decimal logarithm.

        The result is written into this tensor."""

    def log1p_(self, /) -> Self:
        """log(1 + x), accurate near 0.

        The result is written into this tensor."""

    def log2_(self, /) -> Self:
        """The binary logarithm.

        The result is written into this tensor."""

    def log_(self, /) -> Self:
        """The natural logarithm.

        The result is written into this tensor."""

    def logaddexp_(self, x2: TensorLike, /) -> Self:
        """log(exp(x1) + exp(x2)), without overflow.

        The result is written into this tensor."""

    def logical_and_(self, x2: TensorLike, /) -> Self:
        """Logical and.

        The result is written into this tensor."""

    def logical_not_(self, /) -> Self:
        """Logical not.

        The result is written into this tensor."""

    def logical_or_(self, x2: TensorLike, /) -> Self:
        """Logical or.

        The result is written into this tensor."""

    def logical_xor_(self, x2: TensorLike, /) -> Self:
        """Logical xor.

        The result is written into this tensor."""

    def logsigmoid_(self, /) -> Self:
        """log(sigmoid(x)).

        The result is written into this tensor."""

    def masked_fill_(self, /, mask: TensorLike, value: TensorLike) -> Self:
        """x, with `value` where `mask` holds.

        The result is written into this tensor."""

    def maximum_(self, x2: TensorLike, /) -> Self:
        """The larger of x1 and x2, element by element. NaN propagates, and equal values share the gradient.

        The result is written into this tensor."""

    def minimum_(self, x2: TensorLike, /) -> Self:
        """The smaller of x1 and x2, element by element. NaN propagates, and equal values share the gradient.

        The result is written into this tensor."""

    def multiply_(self, x2: TensorLike, /) -> Self:
        """The elementwise product, x1 * x2.

        The result is written into this tensor."""

    def multiply_column_(self, v: TensorLike, /) -> Self:
        """m * v, for every column of m.

        The result is written into this tensor."""

    def multiply_row_(self, v: TensorLike, /) -> Self:
        """m * v, for every row of m.

        The result is written into this tensor."""

    def negative_(self, /) -> Self:
        """The negation, -x.

        The result is written into this tensor."""

    def nextafter_(self, x2: TensorLike, /) -> Self:
        """The next float after x1 in the direction of x2.

        The result is written into this tensor."""

    def not_equal_(self, x2: TensorLike, /) -> Self:
        """x1 != x2.

        The result is written into this tensor."""

    def positive_(self, /) -> Self:
        """+x, which has the values of x.

        The result is written into this tensor."""

    def pow_(self, x2: TensorLike, /) -> Self:
        """x1 to the power of x2. An integer tensor to a negative tensor's power is rounded towards zero.

        The result is written into this tensor."""
    power_ = pow_

    def quick_gelu_(self, /) -> Self:
        """x * sigmoid(1.702 * x), which Neureka calls gelu.

        The result is written into this tensor."""

    def real_(self, /) -> Self:
        """The real part.

        The result is written into this tensor."""

    def reciprocal_(self, /) -> Self:
        """1 / x.

        The result is written into this tensor."""

    def relu_(self, /) -> Self:
        """The rectified linear unit, max(x, 0). NaN stays NaN.

        The result is written into this tensor."""

    def remainder_(self, x2: TensorLike, /) -> Self:
        """The remainder, with the sign of the divisor. An integer modulo 0 gives 0.

        The result is written into this tensor."""

    def round_(self, /) -> Self:
        """Rounded to the nearest integer, halves to even.

        The result is written into this tensor."""

    def round_away_(self, /) -> Self:
        """Rounded to the nearest integer, halves away from zero.

        The result is written into this tensor."""

    def rsqrt_(self, /) -> Self:
        """1 / sqrt(x).

        The result is written into this tensor."""
    @overload
    def scatter_add_(self, /, axis: builtins.int, index: TensorLike, src: TensorLike) -> Self:
        """x, with the elements of `src` that `index` covers added where `gather` would read. Repeats add up.

        The result is written into this tensor."""
    @overload
    def scatter_add_(self, /, dim: builtins.int, index: TensorLike, src: TensorLike) -> Self:
        """x, with the elements of `src` that `index` covers added where `gather` would read. Repeats add up.

        The result is written into this tensor."""

    def selu_(self, /) -> Self:
        """The self-normalising, scaled elu.

        The result is written into this tensor."""

    def sigmoid_(self, /) -> Self:
        """The logistic function, 1 / (1 + exp(-x)).

        The result is written into this tensor."""

    def sign_(self, /) -> Self:
        """The sign of each element: -1, 0 or 1. NaN stays NaN.

        The result is written into this tensor."""

    def signbit_(self, /) -> Self:
        """Whether each element's sign is negative.

        The result is written into this tensor."""

    def silu_(self, /) -> Self:
        """The sigmoid linear unit, or swish: x * sigmoid(x).

        The result is written into this tensor."""

    def sin_(self, /) -> Self:
        """The sine.

        The result is written into this tensor."""

    def sinh_(self, /) -> Self:
        """The hyperbolic sine.

        The result is written into this tensor."""

    def softplus_(self, /) -> Self:
        """log(1 + exp(x)), without overflow.

        The result is written into this tensor."""

    def softsign_(self, /) -> Self:
        """x / (1 + abs(x)).

        The result is written into this tensor."""

    def sqrt_(self, /) -> Self:
        """The square root.

        The result is written into this tensor."""

    def square_(self, /) -> Self:
        """x * x.

        The result is written into this tensor."""

    def subtract_(self, x2: TensorLike, /) -> Self:
        """The elementwise difference, x1 - x2.

        The result is written into this tensor."""

    def subtract_column_(self, v: TensorLike, /) -> Self:
        """m - v, for every column of m.

        The result is written into this tensor."""

    def subtract_row_(self, v: TensorLike, /) -> Self:
        """m - v, for every row of m.

        The result is written into this tensor."""

    def tan_(self, /) -> Self:
        """The tangent.

        The result is written into this tensor."""

    def tanh_(self, /) -> Self:
        """The hyperbolic tangent.

        The result is written into this tensor."""

    def tril_(self, /, k: builtins.int = 0) -> Self:
        """Each matrix with zeros above diagonal `k`.

        The result is written into this tensor."""

    def triu_(self, /, k: builtins.int = 0) -> Self:
        """Each matrix with zeros below diagonal `k`.

        The result is written into this tensor."""

    def trunc_(self, /) -> Self:
        """Rounded towards zero.

        The result is written into this tensor."""
    arccos_ = acos_
    arccosh_ = acosh_
    arcsin_ = asin_
    arcsinh_ = asinh_
    arctan2_ = atan2_
    arctan_ = atan_
    arctanh_ = atanh_
    clamp_ = clip_
    div_ = divide_
    div_column_ = divide_column_
    div_row_ = divide_row_
    inverse_ = reciprocal_
    lig_ = softplus_
    ligmoid_ = softplus_
    ln_ = log_
    mod_ = remainder_
    modulo_ = remainder_
    mul_ = multiply_
    mult_column_ = multiply_column_
    mult_row_ = multiply_row_
    neg_ = negative_
    quad_ = square_
    quadr_ = square_
    quadratic_ = square_
    sig_ = sigmoid_
    spls_ = softplus_
    splus_ = softplus_
    sub_column_ = subtract_column_
    sub_row_ = subtract_row_
