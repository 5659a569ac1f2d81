"""What all optimizers share: groups, state, and one fused update for each parameter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Number
from types import SimpleNamespace
from typing import Any, Self, cast

from neureka_py.base import dtypes, trees
from neureka_py.base.dtypes import is_float
from neureka_py.base.errors import ArgumentError, ShapeError, TraceError
from neureka_py.core.engine import calls, conversion
from neureka_py.core.engine.trace import Trace, active_trace, live
from neureka_py.core.registry.mode import current_mode, enable_grad, keeping_mode, no_grad, switched
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.optim.scheduled import Scheduled
from neureka_py.runtime.replay import current_replay

Group = dict[str, Any]
Params = Tensor | Iterable[object]
"""Tensors, named tensors, or groups. mypy infers `list[object]` for a list of groups with different keys."""
ParameterState = dict[str, Any]
"""What is kept for one parameter: its buffers, its step count, and whatever a subclass adds."""
_Rule = tuple[type["Optimizer"], tuple[tuple[str, object], ...], tuple[str, ...]]
"""What a traced update is cached by: the optimizer's class, its settings and the names of its buffers."""
# Entries of a group that no update depends on. The last four choose among PyTorch's implementations.
_IGNORED = frozenset({"initial_lr", "param_names", "foreach", "fused", "capturable", "differentiable"})
_NOT_SETTINGS = _IGNORED | {"params", "lr"}


class Optimizer:
    """The base of all optimizers.

    A subclass defines `buffers`, `coefficients` and `update` for a fused update, or its own `step` as in PyTorch.
    """

    param_groups = Scheduled[list[Group]]()
    _revision = 0
    # False for SGD, whose saved state has no step count in PyTorch. It only needs to know the first step.
    _counts_steps = True
    # True once a compiled function steps a schedule. The rates then depend on whether earlier calls failed.
    _has_replayed_schedule = False
    # After load_state_dict: the restored rates, and the rates set by schedules created since then.
    _resumed_rates: tuple[list[float], list[float]] | None = None

    def __init__(self, params: Params, defaults: Group) -> None:
        self.defaults = defaults
        self.param_groups = []
        self.state: defaultdict[Any, ParameterState] = defaultdict(dict)
        if not isinstance(params, Iterable) or callable(params):
            raise ArgumentError(
                f"an optimizer takes tensors, such as model.parameters(), not a {type(params).__name__}"
            )
        given: list[object] = [params] if isinstance(params, Tensor) else list(params)
        if not given:
            raise ArgumentError("the optimizer got no parameters")
        for group in cast(list[Group], given) if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def buffers(self, group: Group) -> Mapping[str, float]:
        """The tensors that are kept for each parameter, with the values that they start from."""
        return {}

    def coefficients(self, group: Group, step: int) -> Sequence[float]:
        """The numbers that change from step to step. A compiled step recomputes them on every call.

        `step` counts from 1.
        """
        return (group["lr"],)

    @staticmethod
    def update(
        settings: SimpleNamespace,
        parameter: Tensor,
        gradient: Tensor,
        buffers: SimpleNamespace,
        *coefficients: Tensor,
    ) -> Tensor:
        """The parameter's new value. Buffers are written in place. It is traced once, and fused."""
        raise NotImplementedError

    def add_param_group(self, param_group: Group) -> None:
        """Its "params" are tensors, or pairs of a name and a tensor. Settings that it lacks get the defaults."""
        given = param_group["params"]
        if isinstance(given, set):
            raise ArgumentError("a group takes no set, whose order would differ when a saved run resumes")
        params = [given] if isinstance(given, Tensor) else list(given)
        names = {}
        if params and all(isinstance(each, tuple) for each in params):
            names, params = {"param_names": [name for name, _ in params]}, [each for _, each in params]
        known = set(self._parameters())
        if not all(isinstance(each, Tensor) and each.is_leaf and is_float(each.dtype) for each in params):
            raise ArgumentError("an optimizer takes floating-point tensors that no recorded operation made")
        if len(known.union(params)) < len(known) + len(params):
            raise ArgumentError("a parameter is given to the optimizer twice")
        group = {**self.defaults, **param_group, **names, "params": params}
        self._check_settings(group)
        self._groups.append(group)
        self._revision += 1

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self._groups:
            for parameter in group["params"]:
                parameter.grad = None if set_to_none or parameter.grad is None else parameter.zeros_like()

    @keeping_mode
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update every parameter that has a gradient."""
        with enable_grad():
            loss = None if closure is None else closure()
        for group in self._groups:
            self._step_group(group, group["params"])
        return loss

    def attach(self) -> Self:
        """Make `tensor.apply_gradient()` update each of its parameters through this optimizer, as in Neureka."""
        for group in self.param_groups:
            for parameter in group["params"]:
                parameter._apply_gradient = partial(self._step_group, group)
        return self

    def state_dict(self) -> dict[str, Any]:
        """A copy of the state and the groups, with numbers in place of the parameters."""
        self._settle()
        numbers = {parameter: k for k, parameter in enumerate(self._parameters())}
        state = {number: self._saved(self.state.get(parameter, {})) for parameter, number in numbers.items()}
        shared = {key: _copied(kept) for key, kept in self.state.items() if not isinstance(key, Tensor)}
        groups = [
            {**_copied({**group, "params": []}), "params": [numbers[each] for each in group["params"]]}
            for group in self.param_groups
        ]
        return {"state": {k: kept for k, kept in state.items() if kept} | shared, "param_groups": groups}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Load a saved state. If it does not fit, nothing changes."""
        self._settle()
        saved_groups = state_dict["param_groups"]
        sizes, expected = (
            [len(group["params"]) for group in each] for each in (saved_groups, self.param_groups)
        )
        if sizes != expected:
            raise ArgumentError(
                f"the saved groups have {sizes} parameters, and this optimizer's have {expected}"
            )
        numbers = {number for group in saved_groups for number in group["params"]}
        state = {key: _copied(kept) for key, kept in state_dict["state"].items() if key not in numbers}
        groups = []
        for group, saved_group in zip(self.param_groups, saved_groups, strict=True):
            own = {name: value for name, value in group.items() if name != "initial_lr"}
            groups.append({**own, **_copied(saved_group), "params": group["params"]})
            for parameter, number in zip(group["params"], saved_group["params"], strict=True):
                if saved := state_dict["state"].get(number):
                    state[parameter] = self._restored(parameter, saved, groups[-1], number)
        for group, restored in zip(self.param_groups, groups, strict=True):
            group.clear()
            group.update(restored)
        self.state = defaultdict(dict, state)
        self._resumed_rates = (self._rates(),) * 2 if all("lr" in group for group in groups) else None
        self._revision += 1

    @property
    def _groups(self) -> list[Group]:
        """`param_groups` without the check in `Scheduled`, for code that reads no rate while it is traced."""
        own: list[Group] | None = self.__dict__.get("param_groups")
        return self.param_groups if own is None else own  # A subclass may have made it a property.

    @property
    def _has_update(self) -> bool:
        return type(self).update is not Optimizer.update

    def _check_settings(self, group: Group) -> None:
        """Raise ArgumentError for a setting that makes no sense."""

    def _rates(self) -> list[float]:
        return [float(group["lr"]) for group in self.param_groups]

    def _saved(self, kept: ParameterState) -> ParameterState:
        saved: ParameterState = _copied(kept)
        if self._has_update and "step" in saved:
            step = saved.pop("step")
            if not step:
                return {}
            if self._counts_steps:
                saved["step"] = conversion.tensor(float(step), "float64", "cpu")
        return saved

    def _restored(
        self, parameter: Tensor, saved: ParameterState, group: Group, number: int
    ) -> ParameterState:
        buffers = self.buffers(group)
        own = {"step": int(saved.get("step", 1))} if self._has_update else {}
        others = {name: value for name, value in saved.items() if name not in buffers and name not in own}
        state: ParameterState = own | _copied(others, parameter)
        for name in buffers:
            if name not in saved:
                raise ArgumentError(f"the saved state of parameter {number} lacks '{name}'")
            state[name] = conversion.tensor(saved[name], dtypes.above_half(parameter.dtype), parameter.device)
            if state[name].shape != parameter.shape:
                raise ShapeError(
                    f"'{name}' of parameter {number} has shape {state[name].shape}, not {parameter.shape}"
                )
        return state

    def _parameters(self) -> list[Tensor]:
        return [parameter for group in self._groups for parameter in group["params"]]

    def _step_group(self, group: Group, parameters: Iterable[Tensor]) -> None:
        starts = self.buffers(group)
        names = tuple(starts)
        settings = tuple(
            (k, tuple(v) if isinstance(v, list) else v) for k, v in group.items() if k not in _NOT_SETTINGS
        )
        rule = cast(Hashable, (type(self), settings, names))
        count = len(self.coefficients(group, 1))
        if current_mode().trace is not None:
            trace = active_trace()
            trace.final_checks.append(partial(_check_rate, trace, group, group["lr"]))
        stepped = [(each, gradient) for each in parameters if (gradient := each.grad) is not None]
        states = [self._state_of(parameter, starts) for parameter, _ in stepped]
        numbers = live(partial(self._advance, group, states), [float] * (count * len(states)))
        with no_grad():
            for k, (parameter, gradient) in enumerate(stepped):
                buffers, own_numbers = map(states[k].get, names), numbers[k * count : (k + 1) * count]
                calls.run(_traced_update, rule, (parameter, gradient, *buffers, *own_numbers))

    def _advance(self, group: Group, states: Sequence[ParameterState]) -> list[float]:
        """Increase each parameter's step count, and return the coefficients of all of them in one list."""
        if states and not group["params"][0].device.is_settled and self._depends_on_step_count(group, states):
            self._settle()
        if replay := current_replay():
            replay.if_lost(partial(_undo_step, states))
        numbers: list[float] = []
        latest = None
        for state in states:
            step = state["step"] = state["step"] + 1
            if step != latest:
                latest, coefficients = step, [*map(float, self.coefficients(group, step))]
            numbers += coefficients
        return numbers

    def _depends_on_step_count(self, group: Group, states: Sequence[ParameterState]) -> bool:
        """Whether the next coefficients would differ if the last step had failed, as Adam's would."""
        return self._has_replayed_schedule or any(
            step and self.coefficients(group, step) != self.coefficients(group, step + 1)
            for step in {state["step"] for state in states}
        )

    def _settle(self) -> None:
        """Wait for queued compiled steps. Those that failed on a bad index are taken out of the counts and rates."""
        for group in self._groups:
            for parameter in group["params"][:1]:
                parameter.device.settle()

    def _state_of(self, parameter: Tensor, starts: Mapping[str, float]) -> ParameterState:
        state = self.state.get(parameter) or self.state.setdefault(parameter, {})
        state.setdefault("step", 0)
        for name, start in starts.items():
            if name not in state or state[name]._spec is not parameter._spec:
                self._fit_buffer(state, name, start, parameter)
        return state

    def _fit_buffer(self, state: ParameterState, name: str, start: float, parameter: Tensor) -> None:
        """Create a buffer, or move it to its parameter's new device or dtype."""
        dtype = dtypes.above_half(parameter.dtype)
        if name in state and state[name].device is parameter.device and state[name].dtype == dtype:
            return
        with switched(trace=None):  # The state outlives the step, so it is allocated outside the trace.
            if name in state:
                state[name] = state[name].to(parameter.device, dtype)
            else:
                state[name] = parameter.detach().full_like(start, dtype=dtype)
                state["step"] = state["step"] if self._counts_steps else 0

    def _traced_state(self, names: set[str]) -> list[tuple[Mapping[str, object], list[str]]]:
        """What a compiled step guards on. It skips the rate and the state, unless user code reads them."""
        if not self._has_update:
            return [(vars(self), [*vars(self)])]
        unread = set() if "param_groups" in names else _IGNORED | {"lr"}
        groups = [(group, [key for key in group if key not in unread]) for group in self._groups]
        hidden = {"param_groups", "state"} if type(self).step is Optimizer.step else {"param_groups"}
        return [(vars(self), ["_revision", *sorted(names & vars(self).keys() - hidden)]), *groups]


def _copied(tree: Any, parameter: Tensor | None = None) -> Any:
    """Copies of the arrays in `tree`, on the parameter's device and with floats at least as wide as it is."""

    def copied(array: Any) -> object:
        if not hasattr(array, "__dlpack__") or isinstance(array, Number):
            return array
        if parameter is None:
            return conversion.tensor(array, device=array.device if isinstance(array, Tensor) else "cpu")
        source = array if isinstance(array, Tensor) else conversion.asarray(array, device="cpu")
        dtype = dtypes.promote([source.dtype, parameter.dtype]) if is_float(source.dtype) else None
        return conversion.tensor(source, dtype, parameter.device)

    leaves, structure = trees.flatten(tree)
    return trees.unflatten(structure, map(copied, leaves))


def _undo_step(states: Sequence[ParameterState]) -> None:
    for state in states:
        state["step"] -= 1


def _traced_update(rule: _Rule, parameter: Tensor, gradient: Tensor, *rest: Tensor) -> tuple[()]:
    kind, settings, names = rule
    options = SimpleNamespace(**dict(settings))
    buffers = SimpleNamespace(**dict(zip(names, rest, strict=False)))
    gradient = -gradient if getattr(options, "maximize", False) else gradient
    # In float16, eps and most squares of gradients would be zero.
    dtype = dtypes.above_half(parameter.dtype)
    wide, gradient = (each if each.dtype == dtype else each.astype(dtype) for each in (parameter, gradient))
    parameter.assign(kind.update(options, wide, gradient, buffers, *rest[len(names) :]))
    return ()


def _check_rate(trace: Trace, group: Group, rate: float | Tensor) -> None:
    if isinstance(rate, Tensor):
        if group["lr"] is not rate or rate._storage in trace.written:
            raise TraceError("change a learning rate that is a tensor outside the compiled function")
    elif group["lr"] != rate:
        raise TraceError(
            "set the learning rate before optimizer.step(), outside the compiled function, or by a scheduler"
        )
