"""The loss functions as modules. Their weights are buffers, so they move with `to`."""

from __future__ import annotations

from neureka_py.core.engine import conversion
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn.stateless import FunctionLayer


class _Loss(FunctionLayer):
    reduction: str

    def __init__(self, *, reduction: str = "mean") -> None:
        self._set_settings(reduction=reduction)

    def _set_weights(self, **weights: Tensor | None) -> None:
        for name, weight in weights.items():
            self.register_buffer(name, None if weight is None else conversion.asarray(weight))

    def forward(self, input: Tensor, target: Tensor) -> Tensor:  # type: ignore[override]
        return type(self)._function(input, target, **self._attributes((*self._buffers, *self._shown)))


class MSELoss(_Loss, function=F.mse_loss):
    """The squared difference between input and target."""


class L1Loss(_Loss, function=F.l1_loss):
    """The absolute difference between input and target."""


class HuberLoss(_Loss, function=F.huber_loss):
    """Half the squared difference up to `delta`, and linear beyond it."""

    delta: float

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        self._set_settings(reduction=reduction, delta=delta)


class SmoothL1Loss(_Loss, function=F.smooth_l1_loss):
    """The Huber loss with delta=`beta`, divided by `beta`."""

    beta: float

    def __init__(self, *, reduction: str = "mean", beta: float = 1.0) -> None:
        self._set_settings(reduction=reduction, beta=beta)


class KLDivLoss(_Loss, function=F.kl_div):
    """The Kullback-Leibler divergence. The input holds log-probabilities."""

    log_target: bool

    def __init__(self, *, reduction: str = "mean", log_target: bool = False) -> None:
        self._set_settings(reduction=reduction, log_target=log_target)


class BCELoss(_Loss, function=F.binary_cross_entropy):
    """Binary cross-entropy of probabilities."""

    weight: Tensor | None

    def __init__(self, weight: Tensor | None = None, *, reduction: str = "mean") -> None:
        self._set_settings(reduction=reduction)
        self._set_weights(weight=weight)


class BCEWithLogitsLoss(_Loss, function=F.binary_cross_entropy_with_logits):
    """Binary cross-entropy of logits, which is more accurate than a Sigmoid followed by BCELoss."""

    weight: Tensor | None
    pos_weight: Tensor | None

    def __init__(
        self, weight: Tensor | None = None, *, reduction: str = "mean", pos_weight: Tensor | None = None
    ) -> None:
        self._set_settings(reduction=reduction)
        self._set_weights(weight=weight, pos_weight=pos_weight)


class NLLLoss(_Loss, function=F.nll_loss):
    """The negative log-likelihood of the target classes. The input holds log-probabilities."""

    weight: Tensor | None
    ignore_index: int

    def __init__(
        self, weight: Tensor | None = None, *, ignore_index: int = -100, reduction: str = "mean"
    ) -> None:
        self._set_settings(ignore_index=ignore_index, reduction=reduction)
        self._set_weights(weight=weight)


class CrossEntropyLoss(_Loss, function=F.cross_entropy):
    """Cross-entropy of logits, against class indices or class probabilities."""

    weight: Tensor | None
    ignore_index: int
    label_smoothing: float

    def __init__(
        self,
        weight: Tensor | None = None,
        *,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        self._set_settings(ignore_index=ignore_index, reduction=reduction, label_smoothing=label_smoothing)
        self._set_weights(weight=weight)
