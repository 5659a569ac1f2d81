"""Schedules for the learning rate. `step` works inside a compiled function too."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from types import FunctionType
from typing import Any

from neureka_py.base.errors import ArgumentError
from neureka_py.core.engine.trace import live
from neureka_py.core.registry.mode import switched
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.optim.optimizer import Optimizer
from neureka_py.optim.scheduled import Scheduled, mark_out_of_date
from neureka_py.runtime.replay import current_replay

__all__ = ["CosineAnnealingLR", "LRScheduler", "LambdaLR", "StepLR"]


class LRScheduler:
    """A subclass defines `get_lr`, as in PyTorch, or `rate`. Each step sets every group of the optimizer."""

    last_epoch = Scheduled[int]()
    _last_lr = Scheduled[list[float] | None]()

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        if not isinstance(optimizer, Optimizer):
            raise ArgumentError(f"a schedule takes an optimizer, not a {type(optimizer).__name__}")
        if last_epoch != -1 and not all("initial_lr" in group for group in optimizer.param_groups):
            raise ArgumentError("last_epoch resumes a run, so load the optimizer's saved state first")
        self.optimizer, self.last_epoch = optimizer, last_epoch
        self._step_count, self._last_lr = 0, None
        with switched(trace=None):
            before = optimizer._rates()
            self.base_lrs = [
                float(group.setdefault("initial_lr", rate))
                for group, rate in zip(optimizer.param_groups, before, strict=True)
            ]
            self.step()
            if optimizer._resumed_rates is not None:
                restored, latest = optimizer._resumed_rates
                optimizer._resumed_rates = restored if latest == before else before, optimizer._rates()

    def rate(self, base: float, current: float) -> float:
        """The rate at `last_epoch`, for a group that started at `base` and is now at `current`."""
        raise NotImplementedError

    def get_lr(self) -> list[float]:
        """Each group's rate at `last_epoch`."""
        return [*map(self.rate, self.base_lrs, self.optimizer._rates())]

    def step(self, epoch: None = None) -> None:
        if epoch is not None:
            raise ArgumentError("step() takes no epoch; call it once for each, or load a saved state")
        live(self._advance, ())
        mark_out_of_date(self, self.optimizer)

    def get_last_lr(self) -> list[float]:
        """The rates that this schedule set last."""
        return list(self._last_lr or self.optimizer._rates())

    def state_dict(self) -> dict[str, Any]:
        self.optimizer._settle()
        return {
            name: copy(value)
            for name, value in vars(self).items()
            if name != "optimizer" and not callable(value)
        }

    def load_state_dict(self, state_dict: Mapping[str, object]) -> None:
        self.optimizer._settle()
        # A schedule made after the optimizer was restored has overwritten the restored rate; put it back.
        if self._step_count == 1 and self.optimizer._resumed_rates is not None:
            restored, latest = self.optimizer._resumed_rates
            if self.optimizer._rates() == latest:
                self._set_rates(restored)
        # Checkpoints of release 0.1 lack these two.
        self._step_count, self._last_lr = 0, None
        vars(self).update({name: copy(value) for name, value in state_dict.items()})

    def _advance(self) -> tuple[()]:
        if replay := current_replay():
            self.optimizer._settle()
            self.optimizer._has_replayed_schedule = True
            replay.if_lost(partial(self._undo_step, self._last_lr, self.optimizer._rates()))
        self.last_epoch += 1
        self._step_count += 1
        self._last_lr = rates = [*self.get_lr()]
        self._set_rates(rates)
        return ()

    def _undo_step(self, last_lr: list[float] | None, rates: list[float]) -> None:
        if self.optimizer._rates() == self._last_lr:  # A rate that was set by hand meanwhile stays.
            self._set_rates(rates)
        self.last_epoch, self._step_count, self._last_lr = self.last_epoch - 1, self._step_count - 1, last_lr

    def _set_rates(self, rates: Sequence[float]) -> None:
        groups = self.optimizer._groups
        if len(rates) != len(groups):
            raise ArgumentError(
                f"the schedule has {len(rates)} rates for {len(groups)} groups; make it after add_param_group"
            )
        for group, rate in zip(groups, rates, strict=True):
            if isinstance(group["lr"], Tensor):
                group["lr"].assign(rate)
            else:
                group["lr"] = rate

    def _traced_state(self, names: set[str]) -> list[tuple[Mapping[str, object], list[str]]]:
        """A compiled function depends only on the attributes that the user's code can read."""
        readable = names | ({"_last_lr"} if "get_last_lr" in names else set())
        return [(vars(self), [name for name in vars(self) if name in readable])]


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
        epoch = self.last_epoch
        return current * self.gamma if epoch and not epoch % self.step_size else current


class CosineAnnealingLR(LRScheduler):
    """Takes the rate down to `eta_min` along half a cosine, in `T_max` steps."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        if T_max < 1:
            raise ArgumentError(f"T_max must be at least 1, not {T_max}")
        self.T_max, self.eta_min = T_max, eta_min
        self._is_initial = True
        super().__init__(optimizer, last_epoch)
        self._is_initial = False

    def rate(self, base: float, current: float) -> float:
        if self._is_initial:
            return current
        epoch = self.last_epoch
        before, now = self._height(epoch - 1), self._height(epoch)
        if self._step_count == 1:  # Resumed from release 0.1, whose rate depended on the epoch alone.
            return self.eta_min + (base - self.eta_min) * now
        if before == 0:  # At the minimum, the ratio below would divide by zero.
            return current + (base - self.eta_min) * now
        # Scaling the current rate keeps what other schedules and the user have done to it.
        return self.eta_min + (current - self.eta_min) * (now / before)

    def _height(self, epoch: int) -> float:
        return (1 + math.cos(math.pi * epoch / self.T_max)) / 2


class LambdaLR(LRScheduler):
    """The starting rate times `lr_lambda(epoch)`. A list gives one function for each group."""

    def __init__(
        self,
        optimizer: Optimizer,
        lr_lambda: Callable[[int], float] | Sequence[Callable[[int], float]],
        last_epoch: int = -1,
    ) -> None:
        count = len(optimizer.param_groups)
        self.lr_lambdas = [lr_lambda] * count if callable(lr_lambda) else list(lr_lambda)
        if len(self.lr_lambdas) != count:
            raise ArgumentError(f"lr_lambda has {len(self.lr_lambdas)} functions for {count} groups")
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        epoch = self.last_epoch
        return [base * factor(epoch) for base, factor in zip(self.base_lrs, self.lr_lambdas, strict=True)]

    def state_dict(self) -> dict[str, Any]:
        """Callable objects are saved by their attributes. Plain functions are not saved."""
        attributes = [
            None if isinstance(each, FunctionType) else dict(getattr(each, "__dict__", {})) or None
            for each in self.lr_lambdas
        ]
        return {**super().state_dict(), "lr_lambdas": attributes}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        super().load_state_dict({name: value for name, value in state_dict.items() if name != "lr_lambdas"})
        for factor, attributes in zip(self.lr_lambdas, state_dict.get("lr_lambdas", ()), strict=False):
            if attributes:
                vars(factor).update(attributes)
