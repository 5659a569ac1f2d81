"""Normalisation over features, batches and groups of channels."""

from __future__ import annotations

import math
from collections.abc import Sequence

from neureka_py.base import dtypes
from neureka_py.base.dtypes import float_info, is_complex
from neureka_py.base.errors import ArgumentError, DTypeError, ShapeError
from neureka_py.base.shapes import Axes, as_axes, as_shape
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.comparison import where
from neureka_py.operations.declare import composite, in_floats
from neureka_py.operations.layers import per_channel, widened_for


def _standardize_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor | None:
    (x, mean, scale, gain), axes = call.inputs, as_axes(call.params["axis"], error.ndim)
    standard = (x - mean) * scale
    if index:
        return error * standard if index == 3 else None
    # A gain that is constant along the axes stays outside the means, which its own gradient then shares.
    lengths = (1,) * (x.ndim - gain.ndim) + gain.shape
    error, factor = (error, scale * gain) if all(lengths[k] == 1 for k in axes) else (error * gain, scale)
    along_standard = (error * standard).mean(axes, keepdims=True)
    return factor * (error - error.mean(axes, keepdims=True) - standard * along_standard)


@composite(
    "standardize(a, mean(a, axis=0), rsqrt(var(a, axis=0) + 0.1), v, axis=0)", reverse=_standardize_reverse
)
def standardize(x: Tensor, mean: Tensor, scale: Tensor, gain: Operand, /, axis: Axes) -> Tensor:
    """The step behind the norms: (x - mean) * scale * gain.

    `mean` and `scale` must be the mean and rsqrt(variance + eps) of x along `axis`. The gradient that would
    pass through them goes to x directly, in two passes.
    """
    return (x - mean) * scale * gain


def _inverse_root(mean_square: Tensor, eps: float) -> Tensor:
    """NaN where the squares overflowed. The 0 that rsqrt gives there would look like a valid result."""
    return where(mean_square.isinf(), math.nan, mean_square + eps).rsqrt()


def _standardized(
    x: Tensor, axes: Sequence[int], eps: float, gain: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    """The result, the mean and the biased variance."""
    mean = x.mean(axes, keepdims=True)
    # Not x - mean, which `standardize` computes too, and which would then be stored for it.
    variance = (mean - x).square().mean(axes, keepdims=True)
    scale = _inverse_root(variance, eps)
    return standardize(x, mean, scale, 1 if gain is None else gain, axes), mean, variance


def _real_input(x: Tensor, *parameters: Tensor | None) -> Tensor:
    if wrong := [each.dtype for each in (x, *parameters) if each is not None and is_complex(each.dtype)]:
        raise DTypeError(f"it takes real numbers, not {wrong[0]}; normalise real(x) and imag(x) separately")
    return widened_for(x, *parameters)


def _shifted(x: Tensor, bias: Tensor | None) -> Tensor:
    return x if bias is None else x + bias


def _trailing_axes(x: Tensor, normalized_shape: int | Sequence[int], *parameters: Tensor | None) -> range:
    shape = as_shape(normalized_shape)
    if not shape or x.shape[-len(shape) :] != shape:
        raise ShapeError(f"the input's shape {x.shape} must end in the normalized_shape {shape}")
    for each in parameters:
        if each is not None and each.shape != shape:
            raise ShapeError(f"a weight or bias must have shape {shape}, not {each.shape}")
    return range(x.ndim - len(shape), x.ndim)


@composite("layer_norm(cube, 4, v, a[0])")
def layer_norm(
    input: Tensor,
    normalized_shape: int | Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Mean 0 and variance 1 over the last axes, then scaled by `weight` and shifted by `bias`."""
    axes = tuple(_trailing_axes(input, normalized_shape, weight, bias))
    return in_floats(
        lambda x: _shifted(_standardized(x, axes, eps, weight)[0], bias), _real_input(input, weight, bias)
    )


@composite("rms_norm(cube, 4, v, eps=1e-6)")
def rms_norm(
    input: Tensor,
    normalized_shape: int | Sequence[int],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """Divided by the root mean square over the last axes, then scaled by `weight`."""
    axes = tuple(_trailing_axes(input, normalized_shape, weight))

    def normalised(x: Tensor) -> Tensor:
        floor = float(float_info(x.dtype).eps) if eps is None else eps
        scaled = x * _inverse_root(x.square().mean(axes, keepdims=True), floor)
        return scaled if weight is None else scaled * weight

    return in_floats(normalised, widened_for(input, weight))


@composite("group_norm(image[:1, :, :2], 2, v, a[0])")
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Mean 0 and variance 1 within each sample's groups of channels, then scaled and shifted by channel."""
    if input.ndim < 2 or num_groups < 1 or input.shape[1] % num_groups:
        raise ShapeError(
            f"the channels, axis 1, of shape {input.shape} do not split into {num_groups} groups"
        )
    shape = (len(input), num_groups, input.shape[1] // num_groups, *input.shape[2:])
    gain, shift = (None if each is None else per_channel(each, input) for each in (weight, bias))

    def normalised(x: Tensor) -> Tensor:
        by_group = None if gain is None else gain.reshape(*shape[1:3], *gain.shape[1:])
        standard = _standardized(x.reshape(shape), tuple(range(2, len(shape))), eps, by_group)[0]
        return _shifted(standard.reshape(x.shape), shift)

    return in_floats(normalised, _real_input(input, weight, bias))


@composite("batch_norm(a, v, p[0], b[0], c[0])")
def batch_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: Operand = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Each channel, axis 1, standardised, scaled and shifted.

    Training uses the batch's statistics, and moves the running ones towards them in place.
    """
    old_mean, old_variance, gain, shift = (
        None if each is None else per_channel(each, input)
        for each in (running_mean, running_var, weight, bias)
    )
    axes, count = (0, *range(2, input.ndim)), math.prod(input.shape[:1] + input.shape[2:])

    def by_running_statistics(x: Tensor) -> Tensor:
        if old_mean is None or old_variance is None:
            raise ArgumentError("outside training it needs running_mean and running_var")
        scale = (old_variance.astype(dtypes.promote([x.dtype, old_variance.dtype]), copy=False) + eps).rsqrt()
        return _shifted((x - old_mean) * (scale if gain is None else scale * gain), shift)

    def by_batch_statistics(x: Tensor) -> Tensor:
        if count < 2 or x.ndim < 2:
            raise ShapeError(
                f"training needs more than one value for each channel, and the input has shape {x.shape}; "
                "use a larger batch, or call eval()"
            )
        result, mean, variance = _standardized(x, axes, eps, gain)
        with no_grad():
            for running, new in ((running_mean, mean), (running_var, variance * (count / (count - 1)))):
                if running is not None:
                    running.assign((1 - momentum) * running + momentum * new.flatten())
        return _shifted(result, shift)

    x = _real_input(input, running_mean, running_var, weight, bias)
    return in_floats(by_batch_statistics if training else by_running_statistics, x)


@composite("normalize(a)")
def normalize(input: Tensor, p: float = 2.0, axis: Axes = 1, eps: float = 1e-12) -> Tensor:
    """Divided by its p-norm along `axis`, or by `eps` if that is larger."""
    return in_floats(lambda x: x / x.norm(p, axis, keepdims=True).clip(eps), input)


@composite("cosine_similarity(a, b)")
def cosine_similarity(x1: Tensor, x2: Tensor, axis: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `axis`."""
    first, second = (normalize(widened_for(each, x1, x2), 2, axis, eps) for each in x1.broadcast_arrays(x2))
    return (first * second).sum(axis)
