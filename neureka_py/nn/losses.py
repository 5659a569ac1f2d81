"""The loss functions as modules. Their weights are buffers, so they move with `to`."""

from __future__ import annotations

from typing import Any

from neureka_py.core.engine import conversion
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.nn import functional as F
from neureka_py.nn.stateless import Applying


class _Loss(Applying):
    def __init__(self, *, reduction: str = "mean") -> None:
        self._keep(reduction=reduction)

    def _keep_weights(self, **weights: Tensor | None) -> None:
        for name, weight in weights.items():
            self.register_buffer(name, None if weight is None else conversion.asarray(weight))

    def forward(self, input: Tensor, target: Tensor) -> Any:  # type: ignore[override]
        return type(self)._function(input, target, **self._attributes((*self._buffers, *self._shown)))


class MSELoss(_Loss, function=F.mse_loss): ...


class L1Loss(_Loss, function=F.l1_loss): ...


class HuberLoss(_Loss, function=F.huber_loss):
    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        self._keep(reduction=reduction, delta=delta)


class SmoothL1Loss(_Loss, function=F.smooth_l1_loss):
    def __init__(self, *, reduction: str = "mean", beta: float = 1.0) -> None:
        self._keep(reduction=reduction, beta=beta)


class KLDivLoss(_Loss, function=F.kl_div):
    def __init__(self, *, reduction: str = "mean", log_target: bool = False) -> None:
        self._keep(reduction=reduction, log_target=log_target)


class BCELoss(_Loss, function=F.binary_cross_entropy):
    def __init__(self, weight: Tensor | None = None, *, reduction: str = "mean") -> None:
        self._keep(reduction=reduction)
        self._keep_weights(weight=weight)


class BCEWithLogitsLoss(_Loss, function=F.binary_cross_entropy_with_logits):
    def __init__(
        self, weight: Tensor | None = None, *, reduction: str = "mean", pos_weight: Tensor | None = None
    ) -> None:
        self._keep(reduction=reduction)
        self._keep_weights(weight=weight, pos_weight=pos_weight)


class NLLLoss(_Loss, function=F.nll_loss):
    def __init__(
        self, weight: Tensor | None = None, *, ignore_index: int = -100, reduction: str = "mean"
    ) -> None:
        self._keep(ignore_index=ignore_index, reduction=reduction)
        self._keep_weights(weight=weight)


class CrossEntropyLoss(_Loss, function=F.cross_entropy):
    def __init__(
        self,
        weight: Tensor | None = None,
        *,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        self._keep(ignore_index=ignore_index, reduction=reduction, label_smoothing=label_smoothing)
        self._keep_weights(weight=weight)
