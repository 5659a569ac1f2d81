"""Algorithms: the competing ways to carry out an operation, and the choice among them."""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from neureka_py.base.dtypes import DType, kind_of
from neureka_py.base.errors import DispatchError
from neureka_py.core.registry.implementations import Implementation, Results
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.runtime.device import Device

if TYPE_CHECKING:
    from neureka_py.core.registry.operation import Operation

ANY_DEVICE = "any"


@dataclass(frozen=True)
class ExecutionCall:
    """One request to run an operation.

    Only a plain implementation sees values. Suitability checkers and AD agents get tensors that know
    their shape, dtype, strides and device, and their answers are cached by those.
    """

    operation: Operation
    inputs: tuple[Tensor, ...]
    params: Mapping[str, Any]
    """Every argument by name, defaults included."""
    device: Device
    result: Results | None = None

    @property
    def output(self) -> Tensor:
        """The result: for an AD agent, the one that forward gave; before that, its shape and dtype."""
        if not isinstance(self.result, Tensor):
            reason = "has no result yet" if self.result is None else "has several results, in `outputs`"
            raise DispatchError(f"{self.operation.name} {reason}")
        return self.result

    @property
    def outputs(self) -> tuple[Tensor, ...]:
        """Each result of an operation that has several."""
        return tuple(self.result) if isinstance(self.result, tuple | list) else (self.output,)

    def giving(self, result: Results) -> ExecutionCall:
        return ExecutionCall(self.operation, self.inputs, self.params, self.device, result)

    def __str__(self) -> str:
        return f"{self.operation.name}({', '.join(str(each._spec) for each in self.inputs)})"


class ADMode(enum.Flag):
    """The kinds of differentiation that an algorithm supports."""

    NONE = 0
    FORWARD = 1
    REVERSE = 2
    BOTH = FORWARD | REVERSE


@dataclass(frozen=True)
class ADAgent:
    """Derivative rules, written in registered operations so that they fuse and nest on every device.

    `reverse(call, error, index)` gives the error for input `index`, or None for zero. The engine sums it
    back over broadcast axes. `forward(call, tangent, index)` gives that input's share of the result's
    tangent; left out, it is derived by transposing `reverse`. With several results, `error` is a tuple, which
    holds None for those that are no floats, and `forward` gives a tuple too.
    """

    reverse: Callable[[ExecutionCall, Any, int], Tensor | None] | None = None
    forward: Callable[[ExecutionCall, Tensor, int], Results | None] | None = None


class Verdict(NamedTuple):
    algorithm: str
    score: float
    reason: str

    def __str__(self) -> str:
        return f"{self.algorithm} " + (f"scores {self.score:g}" if self.score else f"declines: {self.reason}")


def takes_every_call(call: ExecutionCall) -> float:
    """It takes every call, with a score of 0.5."""
    return 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Algorithm:
    """One way to carry out an operation.

    `suitability(call)` returns a score from 0 to 1, or a string that says why it declines.
    `implementations` maps a device kind, or "any", to `lambda call: tensor` or to one of the forms in
    `neureka_py.backend`. Without an `ad_agent`, the operation's own is used.
    """

    name: str
    _: KW_ONLY
    suitability: Callable[[ExecutionCall], float | str] = takes_every_call
    implementations: Mapping[str, Implementation] = field(default_factory=dict)
    ad_modes: ADMode = ADMode.BOTH
    ad_agent: ADAgent | None = None

    def __repr__(self) -> str:
        return f"<algorithm {self.name!r} for {', '.join(self.implementations)}>"

    def implementation_for(self, device: Device) -> Implementation | None:
        return self.implementations.get(device.kind) or self.implementations.get(ANY_DEVICE)

    def judge(self, call: ExecutionCall, computed_in: DType | None) -> Verdict:
        """`computed_in` is the dtype that an elementwise form would get its operands in."""
        implementation = self.implementation_for(call.device)
        if implementation is None:
            return Verdict(self.name, 0, f"it has no implementation for {call.device.kind} devices")
        forms = getattr(implementation, "form", None)
        if isinstance(forms, dict) and computed_in is not None and kind_of(computed_in) not in forms:
            reason = f"it has no form for {computed_in}, of kind {computed_in.kind!r}; convert with astype"
            return Verdict(self.name, 0, reason)
        score = self.suitability(call)
        if isinstance(score, str):
            return Verdict(self.name, 0, score)
        if score is None or not 0 <= score <= 1:
            raise DispatchError(f"algorithm '{self.name}' scored {score}: a score lies between 0 and 1")
        return Verdict(self.name, float(score), "its suitability checker scored 0")


def choose(
    call: ExecutionCall, algorithms: Sequence[Algorithm], computed_in: DType | None
) -> tuple[Algorithm, tuple[Verdict, ...]]:
    """The best-scoring algorithm, the newest on a tie, and what each candidate said."""
    verdicts = tuple(algorithm.judge(call, computed_in) for algorithm in algorithms)
    score, best = max(((verdict.score, k) for k, verdict in enumerate(verdicts)), default=(0, 0))
    if not score:
        candidates = "".join(f"\n  {verdict}" for verdict in verdicts) or " none is registered"
        raise DispatchError(f"no algorithm takes {call} on {call.device}:{candidates}")
    return algorithms[best], verdicts
