"""The inputs that the examples of operations name."""

from functools import cache

import numpy as np

from neureka_py.runtime.device import HostArray


@cache
def samples() -> dict[str, HostArray]:
    """Each float is exact in float32."""
    random = np.random.default_rng(7)

    def normal(*shape: int) -> HostArray:
        return random.standard_normal(shape, np.float32).astype(np.float64)

    return {
        **{name: normal(3, 4) for name in "abc"},
        "v": normal(4),
        "cube": normal(2, 3, 4),
        "image": normal(2, 4, 5, 6),
        "p": (np.abs(normal(3, 4)) + 0.5).astype(np.float32).astype(np.float64),
        "u": random.uniform(-0.9, 0.9, (3, 4)).astype(np.float32).astype(np.float64),
        "z": normal(3, 4) + 1j * normal(3, 4),
        "k": random.integers(-9, 10, (3, 4)),
        "index": np.array([2, 0, 2, 1]),
        "mask": normal(3, 4) > 0,
    }
