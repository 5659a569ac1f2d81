"""A compiled function: its traces, and the choice among them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial, update_wrapper
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

import numpy as np

from neureka_py.base import trees
from neureka_py.base.caches import register_cache
from neureka_py.base.errors import ArgumentError
from neureka_py.base.locks import SafeLock
from neureka_py.core.engine import conversion
from neureka_py.core.registry.arguments import freeze
from neureka_py.core.registry.mode import Mode, current_mode
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.runtime import discovery
from neureka_py.transforms.guards import PLAIN
from neureka_py.transforms.routine import DECLINED, Routine, declining
from neureka_py.transforms.traced_function import TracedFunction, is_traced, signature_of

P = ParamSpec("P")
Q = ParamSpec("Q")
R = TypeVar("R")
S = TypeVar("S")

MAX_SIGNATURES = 64
_TRACES_PER_SIGNATURE = 4  # Enough to switch between training and evaluation without tracing again.


class Compiled(Generic[P, R]):
    """What `nk.compile` returns. `traces` counts how often the function has been traced."""

    def __init__(self, function: Callable[P, R]) -> None:
        if not callable(function):
            raise ArgumentError(f"nk.compile takes a function or a module, not {type(function).__name__}")
        update_wrapper(self, function, updated=())
        self._function: Callable[..., R] = function
        self.traces = 0

        def with_own_results(*args: object, **kwargs: object) -> R:
            # A parameter that is returned as it is would be overwritten by the next call.
            leaves, structure = trees.flatten(self._function(*args, **kwargs))
            return trees.unflatten(  # type: ignore[no-any-return]
                structure, [x.clone() if isinstance(x, Tensor) and not is_traced(x) else x for x in leaves]
            )

        self._call = with_own_results
        self._traced: dict[Hashable, list[TracedFunction]] = {}
        self._latest: Routine = declining
        self._tracing = SafeLock()
        register_cache(self)

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        mode = current_mode()
        result: R
        if not kwargs and (result := self._latest(mode, args)) is not DECLINED:
            return result
        if mode.trace is not None:
            return self._function(*args, **kwargs)
        if kwargs or not {*map(type, args)} <= {Tensor}:
            leaves, structure = trees.flatten((args, kwargs))
            device = next((each.device for each in leaves if isinstance(each, Tensor)), None)
            leaves = [conversion.tensor(x, device=device) if isinstance(x, np.ndarray) else x for x in leaves]
            args, kwargs = trees.unflatten(structure, leaves)
            tensors = [each for each in leaves if isinstance(each, Tensor)]
        else:
            leaves, structure = [*args], None
            tensors = leaves
        key = (structure, mode.scope.generation, mode.grad, discovery.device(), *_signatures(leaves))
        for traced in self._traced.get(key, ()):
            if (result := traced.routine(mode, tensors)) is not DECLINED:
                self._latest = traced.routine if structure is None else declining
                return result
            rebound = traced.rebinding(tensors)
            if rebound is not None:
                return (
                    self._call(*args, **kwargs)
                    if traced.overlaps_writes(rebound)
                    else traced.replay(rebound, mode)
                )
        others = [each for each in leaves if not isinstance(each, Tensor)]
        return self._trace(key, partial(self._call, *args, **kwargs), tensors, others, mode)

    @overload
    def __get__(self, instance: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(
        self: Compiled[Concatenate[S, Q], R], instance: S, owner: type | None = None
    ) -> Compiled[Q, R]: ...
    def __get__(self, instance: object, owner: type | None = None) -> object:
        return self if instance is None else MethodType(self, instance)

    def __getattr__(self, name: str) -> Any:
        """A compiled module still has its parameters, `train` and `state_dict`."""
        return getattr(object.__getattribute__(self, "_function"), name)

    def cache_clear(self) -> None:
        """Forget every trace."""
        self._traced, self._latest = {}, declining

    def _traced_state(self, names: set[str]) -> list[tuple[object, list[str]]]:
        return [(vars(self), ["_function"])]

    def _trace(
        self, key: Hashable, call: Callable[[], R], tensors: list[Tensor], others: list[object], mode: Mode
    ) -> R:
        with self._tracing:
            self.traces += 1
            traced = TracedFunction([self._function, *others], tensors)
            result = traced.trace(call, mode)
            if traced.is_repeatable:
                by_signature = self._traced
                by_signature[key] = [traced, *by_signature.pop(key, [])[: _TRACES_PER_SIGNATURE - 1]]
                if len(by_signature) > MAX_SIGNATURES:
                    del by_signature[next(iter(by_signature))]
            return result


def compile(function: Callable[P, R]) -> Compiled[P, R]:
    """Trace a function of tensors, backward and optimizer step included, and replay it as fused kernels.

    It is traced again whenever anything but the values of tensors changes.
    """
    return Compiled(function)


def _signatures(leaves: list[object]) -> list[object]:
    first_places: dict[int, int] = {}
    signatures: list[object] = []
    for leaf in leaves:
        if isinstance(leaf, Tensor):
            signatures += signature_of(leaf), first_places.setdefault(id(leaf), len(signatures))
        else:
            signatures += type(leaf), freeze(leaf) if isinstance(leaf, PLAIN) else id(leaf)
    return signatures
