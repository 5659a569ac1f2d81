"""Where the time goes, by operation and by kernel."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable

from neureka_py.compiler.steps import Step
from neureka_py.ir.graph import Role
from neureka_py.ir.kernel import Array
from neureka_py.runtime.device import device_of

_ROWS, _NAME_WIDTH, _NAME_END = 30, 100, 40


class Times:
    """Seconds and calls by name. Print it for a table, slowest first."""

    def __init__(self, heading: str) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.calls: Counter[str] = Counter()
        self._heading = heading

    def add(self, name: str, seconds: float) -> None:
        self.seconds[name] += seconds
        self.calls[name] += 1

    def __repr__(self) -> str:
        total = sum(self.seconds.values())
        slowest = sorted(self.seconds, key=self.seconds.__getitem__, reverse=True)
        rows = [(_brief(name), self.seconds[name], self.calls[name]) for name in slowest[:_ROWS]]
        if rest := slowest[_ROWS:]:
            seconds, calls = sum(self.seconds[name] for name in rest), sum(self.calls[name] for name in rest)
            rows.append((f"{len(rest)} others", seconds, calls))
        lines = [
            f"{seconds * 1e3:10.3f} {seconds / (total or 1):6.1%} {calls:6}  {name}"
            for name, seconds, calls in [*rows, ("in all", total, self.calls.total())]
        ]
        return "\n".join([f"{'ms':>10} {'share':>6} {'calls':>6}  {self._heading}", *lines])


class Profile:
    """The `Times` of primitive `operations`, and of the `kernels` that they were fused into.

    The operations of a fused kernel cannot be timed apart, so each gets an equal part of its time.
    """

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Forget what was measured so far, such as a first call's warm-up."""
        self.operations, self.kernels = Times("operation"), Times("kernel")

    def timed(self, step: Step) -> Callable[..., Array]:
        if step.nodes[-1].spec.device is None:
            return step.run
        first, device, kernel = step.nodes[0], device_of(step.nodes[-1].spec), str(step)
        # What is fused onto the end of a kernel of its own, such as a matrix product, costs little beside it.
        operations = [first.name] if first.role is Role.OPAQUE else [node.name for node in step.nodes]

        def run(*arguments: Array) -> Array:
            device.synchronize()
            start = time.perf_counter()
            result = step.run(*arguments)
            device.synchronize()
            seconds = time.perf_counter() - start
            self.kernels.add(kernel, seconds)
            for name in operations:
                self.operations.add(name, seconds / len(operations))
            return result

        return run

    def __repr__(self) -> str:
        return f"{self.operations}\n\n{self.kernels}"


def _brief(name: str) -> str:
    return (
        name if len(name) <= _NAME_WIDTH else f"{name[: _NAME_WIDTH - _NAME_END - 3]}...{name[-_NAME_END:]}"
    )
