"""What one row of the scoreboard is made from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from benchmarks.targets import Target
from neureka_py import Device

Call = Callable[[], Any]
SetUp = Callable[[], Call]


class Work(NamedTuple):
    """The least that a call must do: the bytes that it moves besides its result, and its products' FLOPs."""

    bytes: int
    flops: int = 0


@dataclass(frozen=True)
class Case:
    """`ours(device)` and each of `peers` set up, and return the function to time.

    That function returns arrays or tensors, or a function that fetches them, which is not timed.
    """

    group: str
    name: str
    ours: Callable[[Device], Call]
    peers: dict[str, SetUp]
    expected: Call
    """The truth, in float64, for the call numbered `checked_call`."""
    checked_call: int = 2
    """By default not the first, which traces and compiles, and so is not what is timed."""
    tolerance: float = 1e-5
    summary: Callable[[np.ndarray], np.ndarray] = np.asarray
    """What is compared, of each array."""
    dtype: type = np.float32
    targets: tuple[Target, ...] = ()
    work: Callable[[], Work] | None = None
    is_weighed: bool = True
    """Whether its memory is of a kind that `memory` can see."""
    times_itself: bool = False
    """If so, the function is called once, and returns its result and its seconds."""

    @property
    def key(self) -> str:
        return f"{self.group}: {self.name}"


def result_of(function: Call, call: int) -> Any:
    """What the function returns when it is called for the `call`th time."""
    for _ in range(call - 1):
        function()
    return function()
