"""The update rules."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from types import SimpleNamespace

from neureka_py.base.dtypes import float_info
from neureka_py.base.errors import ArgumentError
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.language.function import Function
from neureka_py.optim.optimizer import Group, Optimizer, Params


def _decayed(settings: SimpleNamespace, parameter: Tensor, gradient: Tensor) -> Tensor:
    return gradient + settings.weight_decay * parameter if settings.weight_decay else gradient


def _averaged(average: Tensor, value: Tensor, decay: float, *, squared: bool = False) -> Tensor:
    """Move a running average towards `value` or its square, and return it."""
    share = (1 - decay) * value * value if squared else (1 - decay) * value
    # An average of squares can overflow, and 0 * inf is NaN.
    return average.assign(decay * average + share if decay else share)


def _root(variance: Tensor, eps: float) -> Tensor:
    """The square root of `variance`. If `eps` is tiny, it is kept above zero, since squares can underflow."""
    tiny = float(float_info(variance.dtype).tiny)
    return (variance.maximum(tiny) if eps < math.sqrt(tiny) else variance).sqrt()


class _BuiltIn(Optimizer):
    """An optimizer that PyTorch also has. Every update is fused, whatever `foreach` and `fused` say."""

    def _check_settings(self, group: Group) -> None:
        if group["differentiable"]:
            raise ArgumentError("differentiable=True is not supported; write the update out of place instead")
        for name in self.defaults:
            is_fraction = name in ("betas", "alpha")
            for number in group[name] if isinstance(group[name], tuple | list) else [group[name]]:
                if isinstance(number, Tensor) and name != "lr":
                    raise ArgumentError(f"{name} must be a Python number, not a tensor")
                if isinstance(number, int | float) and not (number >= 0 and (number < 1 or not is_fraction)):
                    raise ArgumentError(
                        f"{name} must be at least 0{' and below 1' * is_fraction}, not {group[name]}"
                    )


class SGD(_BuiltIn):
    """Gradient descent, with optional momentum."""

    _counts_steps = False

    def __init__(
        self,
        params: Params,
        lr: float | Tensor = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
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
                "foreach": foreach,
                "differentiable": differentiable,
                "fused": fused,
            },
        )

    def buffers(self, group: Group) -> Mapping[str, float]:
        return {"momentum_buffer": 0} if group["momentum"] else {}

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        return group["lr"], 1 - group["dampening"] if step > 1 else 1

    @staticmethod
    def update(
        settings: SimpleNamespace,
        parameter: Tensor,
        gradient: Tensor,
        buffers: SimpleNamespace,
        *coefficients: Tensor,
    ) -> Tensor:
        rate, share = coefficients
        direction = _decayed(settings, parameter, gradient)
        if settings.momentum:
            velocity = buffers.momentum_buffer
            velocity.assign(
                settings.momentum * velocity + (share * direction if settings.dampening else direction)
            )
            direction = direction + settings.momentum * velocity if settings.nesterov else velocity
        return parameter - rate * direction


class Adagrad(_BuiltIn):
    """Steps divided by the root of all squared gradients so far."""

    def __init__(
        self,
        params: Params,
        lr: float | Tensor = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            params,
            {
                "lr": lr,
                "lr_decay": lr_decay,
                "weight_decay": weight_decay,
                "initial_accumulator_value": initial_accumulator_value,
                "eps": eps,
                "foreach": foreach,
                "maximize": maximize,
                "differentiable": differentiable,
                "fused": fused,
            },
        )

    def buffers(self, group: Group) -> Mapping[str, float]:
        return {"sum": group["initial_accumulator_value"]}

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        return (group["lr"] / (1 + (step - 1) * group["lr_decay"]),)

    @staticmethod
    def update(
        settings: SimpleNamespace,
        parameter: Tensor,
        gradient: Tensor,
        buffers: SimpleNamespace,
        *coefficients: Tensor,
    ) -> Tensor:
        gradient = _decayed(settings, parameter, gradient)
        buffers.sum += gradient.square()
        direction: Tensor = gradient / (_root(buffers.sum, settings.eps) + settings.eps)
        return parameter - coefficients[0] * direction


class RMSprop(_BuiltIn):
    """Steps divided by the root of a running average of squared gradients."""

    def __init__(
        self,
        params: Params,
        lr: float | Tensor = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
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
                "capturable": capturable,
                "foreach": foreach,
                "maximize": maximize,
                "differentiable": differentiable,
            },
        )

    def buffers(self, group: Group) -> Mapping[str, float]:
        kept = {"square_avg": True, "momentum_buffer": group["momentum"], "grad_avg": group["centered"]}
        return {name: 0 for name, is_kept in kept.items() if is_kept}

    @staticmethod
    def update(
        settings: SimpleNamespace,
        parameter: Tensor,
        gradient: Tensor,
        buffers: SimpleNamespace,
        *coefficients: Tensor,
    ) -> Tensor:
        gradient = _decayed(settings, parameter, gradient)
        variance = _averaged(buffers.square_avg, gradient, settings.alpha, squared=True)
        if settings.centered:
            square = _averaged(buffers.grad_avg, gradient, settings.alpha).square()
            # The variance is known only down to one rounding error of its terms, and both can overflow.
            limits = float_info(variance.dtype)
            variance = variance - square.minimum(variance * (1 - float(limits.eps))).minimum(
                float(limits.max)
            )
        direction: Tensor = gradient / (_root(variance, settings.eps) + settings.eps)
        if settings.momentum:
            direction = buffers.momentum_buffer.assign(
                settings.momentum * buffers.momentum_buffer + direction
            )
        return parameter - coefficients[0] * direction


class Adam(_BuiltIn):
    """Running averages of the gradient and its square, corrected for starting at zero."""

    def __init__(
        self,
        params: Params,
        lr: float | Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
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
                "foreach": foreach,
                "maximize": maximize,
                "capturable": capturable,
                "differentiable": differentiable,
                "fused": fused,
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
        settings: SimpleNamespace,
        parameter: Tensor,
        gradient: Tensor,
        buffers: SimpleNamespace,
        *coefficients: Tensor,
    ) -> Tensor:
        rate, eps, shrinkage = coefficients
        if not settings.decoupled_weight_decay:
            gradient = _decayed(settings, parameter, gradient)
        elif settings.weight_decay:
            parameter = parameter * shrinkage
        mean = _averaged(buffers.exp_avg, gradient, settings.betas[0])
        variance = _averaged(buffers.exp_avg_sq, gradient, settings.betas[1], squared=True)
        if settings.amsgrad:
            variance = buffers.max_exp_avg_sq.assign(buffers.max_exp_avg_sq.maximum(variance))
        return parameter - rate * (mean / (_root(variance, settings.eps) + eps))


class AdamW(Adam):
    """Adam, with the weight decay applied to the parameter instead of its gradient."""

    def __init__(
        self,
        params: Params,
        lr: float | Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            params,
            lr,
            betas,
            eps,
            weight_decay,
            amsgrad,
            foreach=foreach,
            maximize=maximize,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=True,
        )

    def load_state_dict(self, state_dict: Mapping[str, object]) -> None:
        super().load_state_dict(state_dict)
        for group in self.param_groups:  # The state may be Adam's.
            group["decoupled_weight_decay"] = True


class Custom(Optimizer):
    """An update written as an expression whose result is the parameter's new value.

    It reads the parameter `w`, its gradient `g`, `lr`, the step `t` from 1, and the given constants. Any
    other name is a buffer that starts at zero: "m <- beta * m + g; w - lr * sign(m)".
    """

    def __init__(self, params: Params, rule: str, lr: float = 1e-3, **constants: float) -> None:
        function = Function(rule)
        unknown = set(function.names) - {"w", "g", "lr", "t", *constants, *function.written}
        if unknown or function.arity:
            raise ArgumentError(
                f"the rule reads {', '.join(sorted(unknown)) or 'I[...]'}: it may read w, g, lr, t, "
                "constants given by keyword, and buffers that it writes with '<-'"
            )
        if not lr >= 0:
            raise ArgumentError(f"lr must be at least 0, not {lr}")
        super().__init__(params, {"lr": lr, "rule": rule, **constants})

    def buffers(self, group: Group) -> Mapping[str, float]:
        return {name: 0 for name in Function(group["rule"]).written if name not in ("w", "g")}

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        return group["lr"], step

    @staticmethod
    def update(
        settings: SimpleNamespace,
        parameter: Tensor,
        gradient: Tensor,
        buffers: SimpleNamespace,
        *coefficients: Tensor,
    ) -> Tensor:
        inputs = {**vars(settings), **vars(buffers), "w": parameter, "g": gradient}
        inputs.update(lr=coefficients[0], t=coefficients[1])
        rule = Function(settings.rule)
        result: Tensor = rule(**{name: inputs[name] for name in rule.names})
        return result
