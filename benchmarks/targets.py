"""What we aim for."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """The least ratio of the best peer's figure to ours."""

    work: str
    ratio: float
    peers: tuple[str, ...] = ()
    """Empty for all of them."""
    backend: str = ""
    """Empty for our faster one."""
    figure: str = "seconds"


TARGETS = [
    LARGE_ON_OPENCL := Target("Expressions of 10M elements and up, on `opencl`", 3, backend="opencl"),
    LARGE_ON_CPU := Target("Expressions of 10M elements and up, on `cpu`", 1.5, backend="cpu"),
    MEDIUM := Target("Expressions of 100k to 2M elements", 1.5),
    CACHED := Target("A cached expression of 16 elements, on `cpu`", 1, ("jax.jit",), "cpu"),
    EAGER := Target("One eager operation on 16 elements, on `cpu`", 1, ("torch",), "cpu"),
    EAGER_BACKWARD := Target("Eager forward and backward on 16 elements, on `cpu`", 1, ("torch",), "cpu"),
    STEP := Target("Compiled step of the MLPs and the CNN", 2, ("torch",)),
    STEP_BESIDE_COMPILERS := Target("The same steps, beside compilers", 1, ("torch.compile", "jax.jit")),
    SEQUENCE_STEP := Target("Compiled step of the LSTM and the transformer", 1.3, ("torch",)),
    INFERENCE := Target("ResNet-18 and distilgpt2 inference", 1, ("torch",)),
    NEW_PROCESS := Target("New process to first gradient, warm caches", 4, ("torch", "jax.jit")),
    FIRST_CALL := Target("First call of an expression or a step, cold caches", 5, ("torch.compile",)),
    STEP_MEMORY := Target("Peak memory of a compiled step", 1, ("torch",), figure="peak_bytes"),
    ANY_ROW := Target("Any row", 0.5),
]
