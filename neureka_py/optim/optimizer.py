"""What all optimizers share: groups, state, and one fused update for each parameter."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from neureka_py.compiler.trace import live
from neureka_py.dispatch import calls
from neureka_py.dispatch.mode import current_mode, enable_grad, keeping_mode, no_grad, switched
from neureka_py.errors import ArgumentError, ShapeError, TraceError
from neureka_py.tensors import conversion
from neureka_py.tensors.tensor import Tensor

Group = dict[str, Any]
_VARYING = ("params", "lr", "initial_lr")


class Optimizer:
    """A subclass says which `buffers` it keeps, which `coefficients` a step needs, and how to `update`."""

    def __init__(self, params: Iterable[Tensor] | Iterable[Group] | Tensor, defaults: Group) -> None:
        self.defaults = defaults
        self.param_groups: list[Group] = []
        self.state: dict[Tensor, dict[str, Any]] = {}
        self._revision = 0
        if not isinstance(params, Iterable) or callable(params):
            raise ArgumentError(
                f"an optimizer takes tensors, such as model.parameters(), not a {type(params).__name__}"
            )
        given: list[Any] = [params] if isinstance(params, Tensor) else list(params)
        if not given:
            raise ArgumentError("the optimizer got no parameters")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def buffers(self, group: Group) -> Mapping[str, float]:
        """The tensors that are kept for each parameter, with the values that they start from."""
        return {}

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        """The numbers that change from step to step. They stay live in a compiled step. `step` counts from 1."""
        return (group["lr"],)

    @staticmethod
    def update(
        settings: Any, parameter: Tensor, gradient: Tensor, buffers: Any, *coefficients: Any
    ) -> Tensor:
        """The parameter's new value. Buffers are written in place. It is traced once, and fused."""
        raise NotImplementedError

    def add_param_group(self, group: Group) -> None:
        params = [group["params"]] if isinstance(group["params"], Tensor) else list(group["params"])
        known = {each for earlier in self.param_groups for each in earlier["params"]}
        if not all(isinstance(each, Tensor) and each.is_leaf and each.dtype.kind == "f" for each in params):
            raise ArgumentError("an optimizer takes floating-point tensors that no recorded operation made")
        if len(known.union(params)) < len(known) + len(params):
            raise ArgumentError("a parameter is given to the optimizer twice")
        group = {**self.defaults, **group, "params": params}
        for name, value in group.items():
            is_fraction = name in ("betas", "alpha")
            for number in value if isinstance(value, tuple | list) and name != "params" else [value]:
                if isinstance(number, int | float) and not (number >= 0 and (number < 1 or not is_fraction)):
                    raise ArgumentError(
                        f"{name} must be at least 0{' and below 1' * is_fraction}, not {value}"
                    )
        self.param_groups.append(group)
        self._revision += 1

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            for parameter in group["params"]:
                parameter.grad = None if set_to_none or parameter.grad is None else parameter.zeros_like()

    @keeping_mode
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update every parameter that has a gradient."""
        with enable_grad():
            loss = None if closure is None else closure()
        for group in self.param_groups:
            self._step_group(group, group["params"])
        return loss

    def attach(self) -> Optimizer:
        """Make `tensor.apply_gradient()` update each of its parameters through this optimizer, as in Neureka."""
        for group in self.param_groups:
            for parameter in group["params"]:
                parameter._apply_gradient = partial(self._step_group, group)
        return self

    def state_dict(self) -> dict[str, Any]:
        numbers = {parameter: k for k, parameter in enumerate(self._parameters())}
        state = {
            numbers[parameter]: {**kept, "step": conversion.tensor(float(kept["step"]), "float64", "cpu")}
            for parameter, kept in self.state.items()
            if kept["step"]
        }
        groups = [
            {**group, "params": [numbers[each] for each in group["params"]]} for group in self.param_groups
        ]
        return {"state": dict(sorted(state.items())), "param_groups": groups}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Take over a saved state. If it does not fit, nothing changes."""
        saved_groups = state_dict["param_groups"]
        sizes, expected = (
            [len(group["params"]) for group in each] for each in (saved_groups, self.param_groups)
        )
        if sizes != expected:
            raise ArgumentError(
                f"the saved groups have {sizes} parameters, and this optimizer's have {expected}"
            )
        state = {}
        for group, saved_group in zip(self.param_groups, saved_groups, strict=True):
            for parameter, number in zip(group["params"], saved_group["params"], strict=True):
                if saved := state_dict["state"].get(number):
                    state[parameter] = self._restored(parameter, saved, {**group, **saved_group}, number)
        for group, saved_group in zip(self.param_groups, saved_groups, strict=True):
            group.update({**saved_group, "params": group["params"]})
        self.state = state
        self._revision += 1

    def _restored(
        self, parameter: Tensor, saved: Mapping[str, Any], group: Group, number: int
    ) -> dict[str, Any]:
        state: dict[str, Any] = {"step": int(saved.get("step", 1))}
        for name in self.buffers(group):
            if name not in saved:
                raise ArgumentError(f"the saved state of parameter {number} lacks '{name}'")
            state[name] = conversion.tensor(saved[name], parameter.dtype, parameter.device)
            if state[name].shape != parameter.shape:
                raise ShapeError(
                    f"'{name}' of parameter {number} has shape {state[name].shape}, not {parameter.shape}"
                )
        return state

    def _parameters(self) -> list[Tensor]:
        return [parameter for group in self.param_groups for parameter in group["params"]]

    def _step_group(self, group: Group, parameters: Iterable[Tensor]) -> None:
        names = tuple(self.buffers(group))
        settings: Any = tuple(
            (k, tuple(v) if isinstance(v, list) else v) for k, v in group.items() if k not in _VARYING
        )
        subject: Any = (type(self), settings, names)
        count = len(self.coefficients(group, 1))
        if trace := current_mode().trace:
            trace.final_checks.append(partial(_check_rate, group, group["lr"]))
        stepped = [(each, gradient) for each in parameters if (gradient := each.grad) is not None]
        states = [self._state_of(parameter, group) for parameter, _ in stepped]
        numbers = live(partial(self._advance, group, states), [float] * (count * len(states)))
        with no_grad():
            for k, (parameter, gradient) in enumerate(stepped):
                buffers, own_numbers = map(states[k].get, names), numbers[k * count : (k + 1) * count]
                calls.run(_traced_update, subject, (parameter, gradient, *buffers, *own_numbers))

    def _advance(self, group: Group, states: Sequence[dict[str, Any]]) -> list[float]:
        """Count a step for each, and list their coefficients, which are mostly the same for all."""
        numbers: list[float] = []
        latest = None
        for state in states:
            step = state["step"] = state["step"] + 1
            if step != latest:
                latest, coefficients = step, [*map(float, self.coefficients(group, step))]
            numbers += coefficients
        return numbers

    def _state_of(self, parameter: Tensor, group: Group) -> dict[str, Any]:
        state = self.state.get(parameter) or self.state.setdefault(parameter, {"step": 0})
        for name, start in self.buffers(group).items():
            if name not in state or state[name].device is not parameter.device:
                with switched(trace=None):  # The state outlives the step, so it is real even in a trace.
                    state[name] = (
                        state[name].to(parameter.device)
                        if name in state
                        else parameter.detach().full_like(start)
                    )
        return state

    def _traced_state(self, names: set[str]) -> list[tuple[Any, list[str]]]:
        """What a compiled step depends on. The learning rate is live, unless the user's code reads it too."""
        varying = ("params",) if "param_groups" in names else _VARYING[1:]
        groups = [
            (group, [key for key in group if key not in varying or key == "params"])
            for group in self.param_groups
        ]
        return [(vars(self), ["_revision"]), *groups]


def _traced_update(subject: tuple[Any, ...], parameter: Tensor, gradient: Tensor, *rest: Tensor) -> tuple[()]:
    kind, settings, names = subject
    options = SimpleNamespace(**dict(settings))
    buffers = SimpleNamespace(**dict(zip(names, rest, strict=False)))
    gradient = -gradient if getattr(options, "maximize", False) else gradient
    parameter.assign(kind.update(options, parameter, gradient, buffers, *rest[len(names) :]))
    return ()


def _check_rate(group: Group, rate: float) -> None:
    if group["lr"] != rate:
        raise TraceError(
            "set the learning rate before optimizer.step(), outside the compiled function, or by a scheduler"
        )
