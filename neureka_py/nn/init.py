"""Initial values. Each function overwrites a tensor without recording gradients, and returns it."""

from __future__ import annotations

import math
from statistics import NormalDist

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.errors import ArgumentError, ShapeError
from neureka_py.core.engine import conversion
from neureka_py.core.registry.mode import no_grad
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations import creation
from neureka_py.operations.random import rand, randn

_LEAST_SHARE = 1e-300
_GAINS = {
    **{f"{kind}{axes}d": 1.0 for kind in ("conv", "conv_transpose") for axes in (1, 2, 3)},
    "linear": 1.0,
    "sigmoid": 1.0,
    "tanh": 5 / 3,
    "relu": math.sqrt(2),
    "selu": 3 / 4,
}


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor for the standard deviation that suits this activation. `param` is leaky_relu's slope."""
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    if nonlinearity not in _GAINS:
        raise ArgumentError(
            f"there is no gain for {nonlinearity!r}; choose from leaky_relu, {', '.join(_GAINS)}"
        )
    return _GAINS[nonlinearity]


def fans(tensor: Tensor) -> tuple[int, int]:
    """The fan-in and the fan-out of a weight (out, in, ...)."""
    if tensor.ndim < 2:
        raise ShapeError(
            f"a weight needs at least two axes to have a fan-in, and this has shape {tensor.shape}"
        )
    taps = math.prod(tensor.shape[2:])
    return tensor.shape[1] * taps, tensor.shape[0] * taps


@no_grad()
def constant_(tensor: Tensor, val: float) -> Tensor:
    return tensor.assign(val)


def zeros_(tensor: Tensor) -> Tensor:
    return constant_(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    return constant_(tensor, 1)


@no_grad()
def eye_(tensor: Tensor) -> Tensor:
    if tensor.ndim != 2:
        raise ShapeError(f"eye_ takes a matrix, not shape {tensor.shape}")
    return tensor.assign(creation.eye(*tensor.shape, dtype=tensor.dtype, device=tensor.device))


@no_grad()
def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0) -> Tensor:
    return tensor.uniform_(a, b)


@no_grad()
def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0) -> Tensor:
    return tensor.normal_(mean, std)


def trunc_normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0
) -> Tensor:
    """Normal values that lie from a to b. They are drawn on the host."""
    if not (a < b and std > 0):
        raise ArgumentError(f"it needs a < b and std > 0, not a={a}, b={b} and std={std}")
    # Probabilities near 1 lose precision, so an interval in the upper tail is mirrored into the lower one.
    scale = -std if a > mean else std
    low, high = (math.erfc((mean - end) / scale / math.sqrt(2)) / 2 for end in (a, b))
    if max(low, high) < _LEAST_SHARE:
        raise ArgumentError(f"{a} to {b} lies too far from the mean {mean} for a deviation of {std}")
    shares = rand(tensor.shape, dtype=dtypes.float64, device="cpu").numpy() * (high - low) + low
    values = mean + scale * np.vectorize(NormalDist().inv_cdf, [float])(shares.clip(math.ulp(0), 1 - 2**-53))
    return _from_host(tensor, values.clip(a, b))


def orthogonal_(tensor: Tensor, gain: float = 1.0) -> Tensor:
    """Orthonormal rows, or columns if those are fewer, with further axes flattened. Computed on the host."""
    rows, columns = len(tensor), fans(tensor)[0]
    q, r = np.linalg.qr(
        randn(max(rows, columns), min(rows, columns), dtype=dtypes.float64, device="cpu").numpy()
    )
    q *= gain * np.sign(r.diagonal())
    return _from_host(tensor, (q.T if rows < columns else q).reshape(tensor.shape))


def xavier_uniform_(tensor: Tensor, gain: float = 1.0) -> Tensor:
    return _uniform_with(tensor, _xavier_deviation(tensor, gain))


def xavier_normal_(tensor: Tensor, gain: float = 1.0) -> Tensor:
    return normal_(tensor, 0.0, _xavier_deviation(tensor, gain))


def kaiming_uniform_(
    tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Tensor:
    return _uniform_with(tensor, _kaiming_deviation(tensor, a, mode, nonlinearity))


def kaiming_normal_(
    tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Tensor:
    return normal_(tensor, 0.0, _kaiming_deviation(tensor, a, mode, nonlinearity))


def by_fan_in_(fan_in: int, *tensors: Tensor | None) -> None:
    """PyTorch's default for most layers: uniform within 1 / sqrt(fan_in) of zero."""
    bound = 1 / math.sqrt(fan_in) if fan_in else 0.0
    for tensor in tensors:
        if tensor is not None:
            uniform_(tensor, -bound, bound)


def _xavier_deviation(tensor: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / (sum(fans(tensor)) or 1))


def _kaiming_deviation(tensor: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    if mode not in ("fan_in", "fan_out"):
        raise ArgumentError(f"mode is 'fan_in' or 'fan_out', not {mode!r}")
    return calculate_gain(nonlinearity, a) / math.sqrt(fans(tensor)[mode == "fan_out"] or 1)


def _uniform_with(tensor: Tensor, deviation: float) -> Tensor:
    return uniform_(tensor, -math.sqrt(3) * deviation, math.sqrt(3) * deviation)


@no_grad()
def _from_host(tensor: Tensor, values: np.ndarray) -> Tensor:
    return tensor.assign(conversion.tensor(values, tensor.dtype, tensor.device))
