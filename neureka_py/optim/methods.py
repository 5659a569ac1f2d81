"""The update rules."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from neureka_py.errors import ArgumentError
from neureka_py.language.function import Function
from neureka_py.optim.optimizer import Group, Optimizer
from neureka_py.tensors.tensor import Tensor


def _decayed(settings: Any, parameter: Tensor, gradient: Tensor) -> Tensor:
    return gradient + settings.weight_decay * parameter if settings.weight_decay else gradient


def _averaged(average: Tensor, value: Tensor, memory: float) -> Tensor:
    """Move a running average towards `value`, and return it."""
    return average.assign(memory * average + (1 - memory) * value)


class SGD(Optimizer):
    """Gradient descent, with momentum if asked."""

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        if nesterov and (not momentum or dampening):
            raise ArgumentError("Nesterov momentum needs a momentum above 0 and no dampening")
        super().__init__(
            params,
            {
                "lr": lr,
                "momentum": momentum,
                "dampening": dampening,
                "weight_decay": weight_decay,
                "nesterov": nesterov,
                "maximize": maximize,
            },
        )

    def buffers(self, group: Group) -> Mapping[str, float]:
        return {"momentum_buffer": 0} if group["momentum"] else {}

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        return group["lr"], 1 - group["dampening"] if step > 1 else 1

    @staticmethod
    def update(
        settings: Any, parameter: Tensor, gradient: Tensor, buffers: Any, *coefficients: Any
    ) -> Tensor:
        rate, share = coefficients
        direction = _decayed(settings, parameter, gradient)
        if settings.momentum:
            velocity = buffers.momentum_buffer
            velocity.assign(
                settings.momentum * velocity + (share * direction if settings.dampening else direction)
            )
            direction = direction + settings.momentum * velocity if settings.nesterov else velocity
        return parameter - rate * direction  # type: ignore[no-any-return]


class Adagrad(Optimizer):
    """Steps divided by the root of all squared gradients so far."""

    def __init__(
        self,
        params: Any,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params,
            {
                "lr": lr,
                "lr_decay": lr_decay,
                "weight_decay": weight_decay,
                "initial_accumulator_value": initial_accumulator_value,
                "eps": eps,
                "maximize": maximize,
            },
        )

    def buffers(self, group: Group) -> Mapping[str, float]:
        return {"sum": group["initial_accumulator_value"]}

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        return (group["lr"] / (1 + (step - 1) * group["lr_decay"]),)

    @staticmethod
    def update(
        settings: Any, parameter: Tensor, gradient: Tensor, buffers: Any, *coefficients: Any
    ) -> Tensor:
        gradient = _decayed(settings, parameter, gradient)
        buffers.sum += gradient.square()
        return parameter - coefficients[0] * gradient / (buffers.sum.sqrt() + settings.eps)  # type: ignore[no-any-return]


class RMSprop(Optimizer):
    """Steps divided by the root of a running average of squared gradients."""

    def __init__(
        self,
        params: Any,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params,
            {
                "lr": lr,
                "alpha": alpha,
                "eps": eps,
                "weight_decay": weight_decay,
                "momentum": momentum,
                "centered": centered,
                "maximize": maximize,
            },
        )

    def buffers(self, group: Group) -> Mapping[str, float]:
        kept = {"square_avg": True, "momentum_buffer": group["momentum"], "grad_avg": group["centered"]}
        return {name: 0 for name, is_kept in kept.items() if is_kept}

    @staticmethod
    def update(
        settings: Any, parameter: Tensor, gradient: Tensor, buffers: Any, *coefficients: Any
    ) -> Tensor:
        gradient = _decayed(settings, parameter, gradient)
        spread = _averaged(buffers.square_avg, gradient.square(), settings.alpha)
        if settings.centered:
            spread = spread - _averaged(buffers.grad_avg, gradient, settings.alpha).square()
        direction = gradient / (spread.sqrt() + settings.eps)
        if settings.momentum:
            direction = buffers.momentum_buffer.assign(
                settings.momentum * buffers.momentum_buffer + direction
            )
        return parameter - coefficients[0] * direction  # type: ignore[no-any-return]


class Adam(Optimizer):
    """Running averages of the gradient and its square, corrected for starting at zero."""

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        decoupled_weight_decay: bool = False,
    ) -> None:
        super().__init__(
            params,
            {
                "lr": lr,
                "betas": betas,
                "eps": eps,
                "weight_decay": weight_decay,
                "amsgrad": amsgrad,
                "maximize": maximize,
                "decoupled_weight_decay": decoupled_weight_decay,
            },
        )

    def buffers(self, group: Group) -> Mapping[str, float]:
        return dict.fromkeys(("exp_avg", "exp_avg_sq", "max_exp_avg_sq")[: 2 + bool(group["amsgrad"])], 0)

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        first, second = group["betas"]
        # The second correction is folded into the rate and into eps, which saves a pass.
        correction = math.sqrt(1 - second**step)
        return (
            group["lr"] * correction / (1 - first**step),
            group["eps"] * correction,
            1 - group["lr"] * group["weight_decay"],
        )

    @staticmethod
    def update(
        settings: Any, parameter: Tensor, gradient: Tensor, buffers: Any, *coefficients: Any
    ) -> Tensor:
        rate, eps, shrinkage = coefficients
        if not settings.decoupled_weight_decay:
            gradient = _decayed(settings, parameter, gradient)
        elif settings.weight_decay:
            parameter = parameter * shrinkage
        mean = _averaged(buffers.exp_avg, gradient, settings.betas[0])
        spread = _averaged(buffers.exp_avg_sq, gradient.square(), settings.betas[1])
        if settings.amsgrad:
            spread = buffers.max_exp_avg_sq.assign(buffers.max_exp_avg_sq.maximum(spread))
        return parameter - rate * (mean / (spread.sqrt() + eps))  # type: ignore[no-any-return]


class AdamW(Adam):
    """Adam, with the weight decay applied to the parameter instead of its gradient."""

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params, lr, betas, eps, weight_decay, amsgrad, maximize=maximize, decoupled_weight_decay=True
        )


class Custom(Optimizer):
    """An update written as an expression whose result is the parameter's new value.

    It reads the parameter `w`, its gradient `g`, `lr`, the step `t` from 1, and the given constants. Any
    other name is a buffer that starts at zero: "m <- beta * m + g; w - lr * sign(m)".
    """

    def __init__(self, params: Any, rule: str, lr: float = 1e-3, **constants: float) -> None:
        function = Function(rule)
        unknown = set(function.names) - {"w", "g", "lr", "t", *constants, *function.written}
        if unknown or function.arity:
            raise ArgumentError(
                f"the rule reads {', '.join(sorted(unknown)) or 'I[...]'}: it may read w, g, lr, t, "
                "constants given by keyword, and buffers that it writes with '<-'"
            )
        super().__init__(params, {"lr": lr, "rule": rule, **constants})

    def buffers(self, group: Group) -> Mapping[str, float]:
        return {name: 0 for name in Function(group["rule"]).written if name not in ("w", "g")}

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        return group["lr"], step

    @staticmethod
    def update(
        settings: Any, parameter: Tensor, gradient: Tensor, buffers: Any, *coefficients: Any
    ) -> Tensor:
        inputs = {**vars(settings), **vars(buffers), "w": parameter, "g": gradient}
        return Function(settings.rule)(**inputs, lr=coefficients[0], t=coefficients[1])  # type: ignore[no-any-return]
