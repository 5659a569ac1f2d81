"""Loss functions, with PyTorch's arguments."""

from __future__ import annotations

import math
from collections.abc import Callable

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_complex, is_float
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.comparison import maximum, where
from neureka_py.operations.creation import positions
from neureka_py.operations.declare import composite, in_floats
from neureka_py.operations.layers import never_wrapping, per_channel, widened_for

_SPARSITY_MARGIN = 1e-3


def _reduced(losses: Tensor, reduction: str, weights: Tensor | None = None) -> Tensor:
    """A mean is taken over the `weights`, if there are any."""
    if reduction == "mean":
        return losses.mean() if weights is None else losses.sum() / weights.sum()
    if reduction not in ("sum", "none"):
        raise ArgumentError(f"reduction is 'mean', 'sum' or 'none', not {reduction!r}")
    return losses.sum() if reduction == "sum" else losses


def _pairwise(
    loss: Callable[[Tensor, Tensor], Tensor], input: Tensor, target: Tensor, reduction: str
) -> Tensor:
    if input.shape != target.shape and not target.is_number:
        raise ShapeError(
            f"the input has shape {input.shape} and the target {target.shape}; "
            "make them equal with reshape or broadcast_to"
        )
    return in_floats(lambda x, y: _reduced(loss(x, y), reduction), input, target)


def _weighted(losses: Tensor, weight: Tensor | None) -> Tensor:
    return losses if weight is None else losses * weight.broadcast_to(losses.shape)


def _expected(probability: Tensor, cost: Tensor) -> Tensor:
    """Their product, which is 0 where the probability is 0, even if a masked score makes the cost infinite."""
    return probability * where((probability == 0) & cost.isinf(), 0, cost)


@composite("mse_loss(a, b)")
def mse_loss(input: Tensor, target: Tensor, *, reduction: str = "mean") -> Tensor:
    """The squared difference, reduced by "mean", "sum" or "none"."""
    return _pairwise(lambda x, y: (x - y).square(), input, target, reduction)


def _magnitude(x: Tensor) -> Tensor:
    """abs(x), with a gradient of 0 at 0 as in PyTorch."""
    return abs(x) if is_complex(x.dtype) else x * x.detach().sign()


@composite("l1_loss(a, b)")
def l1_loss(input: Tensor, target: Tensor, *, reduction: str = "mean") -> Tensor:
    """The absolute difference, reduced by "mean", "sum" or "none"."""
    return _pairwise(lambda x, y: _magnitude(x - y), input, target, reduction)


@composite("huber_loss(a, b)")
def huber_loss(input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0) -> Tensor:
    """Half the squared difference up to `delta`, and a straight line from there on."""
    if not delta > 0:
        raise ArgumentError(f"the width of the squared part must be above 0, not {delta}")

    def loss(x: Tensor, y: Tensor) -> Tensor:
        near = (x - y).clip(-delta, delta)
        return near * (x - y - 0.5 * near)

    return _pairwise(loss, input, target, reduction)


@composite("smooth_l1_loss(a, b, beta=0.5)")
def smooth_l1_loss(input: Tensor, target: Tensor, *, reduction: str = "mean", beta: float = 1.0) -> Tensor:
    """The absolute difference, made quadratic within `beta` of zero."""
    if beta == 0:
        return l1_loss(input, target, reduction=reduction)
    return huber_loss(input, target, reduction, beta) / beta


def _probability(p: Tensor) -> Tensor:
    """NaN outside 0 to 1. To raise there, the host would have to wait for the device."""
    return where((p < 0) | (p > 1), math.nan, p)


def _bernoulli_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    x, target = call.inputs
    if index:
        return error * (maximum((-x).log1p(), -100) - maximum(x.log(), -100))
    variance = x * (1 - x)
    return error * (x - _probability(target)) / where(variance < 0, math.nan, maximum(variance, 1e-12))


@composite("bernoulli_loss(sigmoid(a), sigmoid(b))", reverse=_bernoulli_reverse)
def bernoulli_loss(x: Tensor, target: Tensor, /) -> Tensor:
    """The step behind binary_cross_entropy. It and its gradient stay finite at 0 and 1."""
    return (target - 1) * maximum((-x).log1p(), -100) - _probability(target) * maximum(x.log(), -100)


@composite("binary_cross_entropy(sigmoid(a), sigmoid(b), p)")
def binary_cross_entropy(
    input: Tensor, target: Tensor, weight: Tensor | None = None, *, reduction: str = "mean"
) -> Tensor:
    """The cross-entropy of probabilities. An input or a target outside 0 to 1 gives NaN."""
    return _pairwise(
        lambda x, y: _weighted(bernoulli_loss(x, y), weight), widened_for(input, weight), target, reduction
    )


@composite("binary_cross_entropy_with_logits(a, sigmoid(b), pos_weight=p[0])")
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """The cross-entropy of sigmoid(input), without overflow."""

    def loss(x: Tensor, y: Tensor) -> Tensor:
        return _weighted(
            _weighted(_expected(y, (-x).softplus()), pos_weight) + _expected(1 - y, x.softplus()), weight
        )

    return _pairwise(loss, widened_for(input, weight, pos_weight), target, reduction)


@composite("kl_div(log_softmax(a), softmax(b), reduction='batchmean')")
def kl_div(input: Tensor, target: Tensor, *, reduction: str = "mean", log_target: bool = False) -> Tensor:
    """target * (log(target) - input), for log-probabilities. "batchmean" gives the KL divergence."""

    def loss(x: Tensor, y: Tensor) -> Tensor:
        return y.exp() * (y - x) if log_target else _expected(y, where(y == 0, 1, y).log() - x)

    if reduction == "batchmean":
        return _pairwise(loss, input, target, "sum") / (len(input) if input.ndim else 1)
    return _pairwise(loss, input, target, reduction)


@composite("sparsity_penalty(sigmoid(v), 0.05)")
def sparsity_penalty(activation: Tensor, target: float = 0.05) -> Tensor:
    """The sum of KL(target || activation) over units' mean activations.

    Within 0.001 of 0 and 1, and beyond them, it goes on as a straight line, so that it stays finite.
    """
    if not 0 < target < 1:
        raise ArgumentError(f"the target activation lies between 0 and 1, not at {target}")

    def penalty(x: Tensor) -> Tensor:
        inside = x.clip(_SPARSITY_MARGIN, 1 - _SPARSITY_MARGIN)
        on, off = target / inside, (1 - target) / (1 - inside)
        return (target * on.log() + (1 - target) * off.log() + (off - on) * (x - inside)).sum()

    return in_floats(penalty, activation)


def _class_scores_reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
    scores, classes = call.inputs
    is_chosen = positions(scores.shape, 1) == classes.astype(dtypes.int32)[:, None]
    return where(is_chosen, error[:, None], 0)


@composite("class_scores(a.T, index)", reverse=_class_scores_reverse)
def class_scores(scores: Tensor, classes: Tensor, /) -> Tensor:
    """From scores (N, C, ...), those of the classes (N, ...). Its gradient needs no scatter, so it fuses."""
    return scores.take_along_axis(never_wrapping(classes)[:, None], axis=1)[:, 0]


class _Classes:
    """Class numbers as targets, with the weight that each sample has in the loss."""

    def __init__(self, scores: Tensor, target: Tensor, weight: Tensor | None, ignore_index: int) -> None:
        never_wrapping(target)
        if target.shape != scores.shape[:1] + scores.shape[2:]:
            raise ShapeError(
                f"an input of shape {scores.shape}, with classes on axis 1, takes class numbers of shape "
                f"{scores.shape[:1] + scores.shape[2:]}, not {target.shape}"
            )
        target = target.astype(dtypes.int64, copy=False)
        self.is_counted = target != ignore_index
        self.numbers = where(self.is_counted, target, 0)
        self.weights = self.is_counted.astype(scores.dtype)
        if weight is not None:
            self.weights *= per_channel(weight, scores).flatten().take(never_wrapping(self.numbers))

    def reduced(self, losses: Tensor, reduction: str) -> Tensor:
        return _reduced(where(self.is_counted, losses, 0), reduction, self.weights)


def _over_batch(loss: Callable[[Tensor, Tensor], Tensor], input: Tensor, target: Tensor) -> Tensor:
    """`loss` in floats, with a lone sample as a batch of one."""
    if not input.ndim:
        raise ShapeError("the input needs an axis of classes, and has shape ()")
    if input.ndim > 1:
        return in_floats(lambda x: loss(x, target), input)
    return in_floats(
        lambda x: loss(x[None], target.flatten() if not target.ndim else target[None]), input
    ).reshape(())


@composite("nll_loss(a.T, index, p[:, 0])")
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-probability that `input` gives each target class."""

    def loss(x: Tensor, target: Tensor) -> Tensor:
        classes = _Classes(x, target, weight, ignore_index)
        return classes.reduced(-class_scores(x, classes.numbers) * classes.weights, reduction)

    return _over_batch(loss, widened_for(input, weight), target)


@composite("cross_entropy(a.T, index, label_smoothing=0.1), cross_entropy(a, softmax(b))")
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The cross-entropy of softmax(input) along axis 1, against class numbers or probabilities."""
    if not 0 <= label_smoothing <= 1:
        raise ArgumentError(f"label_smoothing lies between 0 and 1, not at {label_smoothing}")

    def loss(x: Tensor, target: Tensor) -> Tensor:
        # The log-probabilities of all classes are never stored: backward needs only x and these two.
        largest = x.detach().max(1, keepdims=True)
        log_total = (x - largest).exp().sum(1, keepdims=True).log()
        surprise = _weighted(log_total - (x - largest), None if weight is None else per_channel(weight, x))
        uniform = label_smoothing / x.shape[1]
        if is_float(target.dtype) and target.shape == x.shape:
            if ignore_index >= 0:
                raise ArgumentError("ignore_index is for class numbers, and this target holds probabilities")
            target = target.astype(x.dtype, copy=False)
            smoothed = target * (1 - label_smoothing) + uniform if label_smoothing else target
            return _reduced(_expected(smoothed, surprise).sum(1), reduction)
        classes = _Classes(x, target, weight, ignore_index)
        losses = (log_total[:, 0] + (largest[:, 0] - class_scores(x, classes.numbers))) * classes.weights
        if label_smoothing:
            losses = (1 - label_smoothing) * losses + uniform * surprise.sum(1)
        return classes.reduced(losses, reduction)

    return _over_batch(loss, widened_for(input, target, weight), target)
