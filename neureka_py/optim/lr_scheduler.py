"""Schedules for the learning rate. `step` works inside a compiled function too."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

from neureka_py.compiler.trace import live
from neureka_py.errors import ArgumentError
from neureka_py.optim.optimizer import Optimizer


class LRScheduler:
    """A subclass gives `rate`. Each step sets it for every group of the optimizer."""

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        self.optimizer, self.last_epoch = optimizer, last_epoch
        self.base_lrs: list[Any] = [
            group.setdefault("initial_lr", group["lr"]) for group in optimizer.param_groups
        ]
        self._advance()

    def rate(self, base: float, current: float) -> float:
        """The rate at `last_epoch`, for a group that started at `base` and is now at `current`."""
        raise NotImplementedError

    def step(self) -> None:
        live(self._advance, ())

    def get_last_lr(self) -> list[float]:
        return [group["lr"] for group in self.optimizer.param_groups]

    def state_dict(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name != "optimizer" and not callable(value)
        }

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        vars(self).update(state_dict)

    def _advance(self) -> tuple[()]:
        self.last_epoch += 1
        for group, base in zip(self.optimizer.param_groups, self.base_lrs, strict=True):
            group["lr"] = self.rate(base, group["lr"])
        return ()

    def _traced_state(self, names: set[str]) -> list[tuple[Any, list[str]]]:
        """A compiled function depends on the epoch only if the user's code can read it."""
        return [(vars(self), ["last_epoch"])] if names & {"last_epoch", "get_last_lr"} else []


class StepLR(LRScheduler):
    """Multiplies the rate by `gamma` every `step_size` steps."""

    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        if step_size < 1:
            raise ArgumentError(f"step_size must be at least 1, not {step_size}")
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def rate(self, base: float, current: float) -> float:
        return current * self.gamma if self.last_epoch and not self.last_epoch % self.step_size else current


class CosineAnnealingLR(LRScheduler):
    """Takes the rate down to `eta_min` along half a cosine, in `T_max` steps."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        if T_max < 1:
            raise ArgumentError(f"T_max must be at least 1, not {T_max}")
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def rate(self, base: float, current: float) -> float:
        return (
            self.eta_min + (base - self.eta_min) * (1 + math.cos(math.pi * self.last_epoch / self.T_max)) / 2
        )


class LambdaLR(LRScheduler):
    """The starting rate times `lr_lambda(epoch)`."""

    def __init__(self, optimizer: Optimizer, lr_lambda: Callable[[int], float], last_epoch: int = -1) -> None:
        self.lr_lambda = lr_lambda
        super().__init__(optimizer, last_epoch)

    def rate(self, base: float, current: float) -> float:
        return base * self.lr_lambda(self.last_epoch)
