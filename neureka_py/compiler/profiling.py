"""`nk.profile`: where the time goes, kernel by kernel."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from neureka_py.compiler.plan import Step
from neureka_py.dispatch.mode import current_mode, switched
from neureka_py.dispatch.scope import Scope

_ROWS, _NAME_WIDTH = 30, 100


class Profile:
    """Seconds and calls for each kernel, which is named by the operations fused into it. Print it for a table."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.calls: Counter[str] = Counter()

    def clear(self) -> None:
        """Forget what was measured so far, such as a first call's warm-up."""
        self.seconds, self.calls = {}, Counter()

    def timed(self, step: Step) -> Callable[..., Any]:
        device, name = step.nodes[-1].spec.device, str(step)
        if device is None:
            return step.run

        def run(*arguments: Any) -> Any:
            device.synchronize()
            start = time.perf_counter()
            result = step.run(*arguments)
            device.synchronize()
            self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - start
            self.calls[name] += 1
            return result

        return run

    def __repr__(self) -> str:
        total = sum(self.seconds.values())
        lines = [f"{'ms':>10} {'share':>6} {'calls':>6}  kernel"]
        for name, seconds in sorted(self.seconds.items(), key=lambda item: -item[1])[:_ROWS]:
            brief = name if len(name) <= _NAME_WIDTH else f"{name[: _NAME_WIDTH - 43]}...{name[-40:]}"
            lines.append(f"{seconds * 1e3:10.3f} {seconds / total:6.1%} {self.calls[name]:6}  {brief}")
        return "\n".join([*lines, f"{total * 1e3:10.3f} {'':6} {self.calls.total():6}  in all"])


@contextmanager
def profile() -> Iterator[Profile]:
    """Time every kernel in the block, waiting for each. The block is a registry scope, and plans anew."""
    measurements, scope = Profile(), Scope(current_mode().scope)
    scope.profile = measurements
    with switched(scope=scope):
        yield measurements
