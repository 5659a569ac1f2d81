"""Random numbers from SplitMix64, a counter-based generator.

Element k of a draw is a hash of a counter plus k, written in ordinary integer operations. So it runs on the
device, fuses with what uses it, and gives the same stream everywhere.
"""

from __future__ import annotations

import math
import operator
import os
import secrets
from collections.abc import Sequence

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType, DTypeLike, is_float
from neureka_py.base.errors import ArgumentError, DTypeError
from neureka_py.base.locks import SafeLock
from neureka_py.base.shapes import Shape, as_shape
from neureka_py.core.engine import conversion
from neureka_py.core.engine.trace import live
from neureka_py.core.tensors.tensor import Operand, Tensor, as_operand
from neureka_py.operations.comparison import where
from neureka_py.operations.creation import ShapeLike, iota, shape_of
from neureka_py.operations.declare import composite
from neureka_py.runtime.discovery import DeviceLike

_GAMMA = 0x9E3779B97F4A7C15
_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
_DIGITS = {2: 11, 4: 24, 8: 53}
_PERIOD = 1 << 64


class _Stream:
    """The process's position in the generator's one cycle."""

    def __init__(self) -> None:
        self.counter = secrets.randbits(64)
        self.forks: tuple[int | None, int] = (None, 0)
        """The counter at the last fork, and how many forks there have been at that counter."""
        self._lock = SafeLock()

    def count_fork(self) -> None:
        counter, count = self.forks
        self.forks = self.counter, count + 1 if counter == self.counter else 1

    def branch(self) -> None:
        """In a forked child, jump to a counter that depends only on the parent's state and the fork's number."""
        self.counter = _counter_for(_counter_for(self.counter) + self.forks[1])

    def take(self, count: int) -> tuple[int]:
        with self._lock:
            start, self.counter = self.counter, (self.counter + count * _GAMMA) % _PERIOD
        return (start,)


_stream = _Stream()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_stream.count_fork, after_in_child=_stream.branch)


def manual_seed(seed: int) -> None:
    """Seed the random number generator. Its numbers are the same on every device, up to rounding."""
    _on_stream(_counter_for(seed))


def get_rng_state() -> Tensor:
    """The state of the random number generator, for `set_rng_state` or a checkpoint."""
    return conversion.tensor([_stream.counter], dtypes.uint64, "cpu")


def set_rng_state(state: Tensor) -> None:
    """Restore the state that `get_rng_state` gave."""
    if not isinstance(state, Tensor) or (state.shape, state.dtype) != ((1,), dtypes.uint64):
        raise ArgumentError("set_rng_state takes what get_rng_state gave: one uint64")
    _on_stream(state.item())


def _on_stream(counter: int) -> None:
    def move() -> tuple[()]:
        _stream.counter, _stream.forks = counter, (None, 0)
        return ()

    live(move, ())


def _counter_for(seed: int) -> int:
    # Hashed, so that the streams of neighbouring seeds lie far apart.
    bits = (operator.index(seed) + _GAMMA) % _PERIOD
    for shift, factor in _ROUNDS:
        bits = (bits ^ bits >> shift) * factor % _PERIOD
    return bits ^ bits >> 31


def _bits(shape: Shape, seed: int | None = None, leading: int = 64) -> Tensor:
    """64 bits for each element, of which the `leading` ones are used. A seed gives a stream of its own."""
    count = math.prod(shape)
    (start,) = live(lambda: _stream.take(count), [int]) if seed is None else [_counter_for(seed)]
    # Rows and columns are counted apart, so that no count as large as the tensor is stored.
    columns = shape[-1] if shape and count else 1
    rows = (
        iota(count // columns).astype(dtypes.uint64).reshape((*shape[:-1], 1) if count and shape else shape)
    )
    within = iota(columns).astype(dtypes.uint64).reshape(shape[-1:] if count else ())
    bits = (rows * (columns * _GAMMA % _PERIOD) + start) + (within + 1) * _GAMMA
    for shift, factor in _ROUNDS:
        bits = (bits ^ (bits >> shift)) * factor
    return bits ^ (bits >> 31) if leading > 31 else bits


def _fraction(bits: Tensor, dtype: DType, skipped: int = 0) -> Tensor:
    """A float in [0, 1) from as many leading bits as `dtype` can hold, after the `skipped` ones."""
    digits = _DIGITS[dtype.itemsize]
    whole = ((bits << skipped) if skipped else bits) >> (64 - digits)
    return whole.astype(dtypes.int64 if digits > 31 else dtypes.int32).astype(dtype) * 2.0**-digits


def _float_like(x: Tensor) -> DType:
    return x.dtype if dtypes.is_inexact(x.dtype) and not x.is_number else dtypes.DEFAULTS["f"]


def _float_dtype(dtype: DTypeLike | None) -> DType:
    found = dtypes.as_dtype(float if dtype is None else dtype)
    if not is_float(found):
        raise DTypeError(f"it makes floats, not {found}; for integers use randint")
    return found


@composite("rand(2, 3)")
def rand(
    *lengths: ShapeLike,
    shape: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    seed: int | None = None,
) -> Tensor:
    """Random numbers, uniform on [0, 1)."""
    dtype = _float_dtype(dtype)
    return _fraction(_bits(shape_of(lengths, shape), seed, _DIGITS[dtype.itemsize]), dtype)


@composite("randn(2, 3)")
def randn(
    *lengths: ShapeLike,
    shape: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    seed: int | None = None,
) -> Tensor:
    """Random numbers from the standard normal distribution, by the Box-Muller transform."""
    dtype, bits = _float_dtype(dtype), _bits(shape_of(lengths, shape), seed)
    wide = dtypes.above_half(dtype)
    # Half the bits give the radius, counted from the small end so that the tails reach 6.7 sigma.
    tail = ((bits >> 32).astype(dtypes.uint32).astype(wide) + 0.5) * 2.0**-32
    angle = _fraction(bits, wide, skipped=32) * (2 * math.pi)
    return ((-2 * tail.log()).sqrt() * angle.cos()).astype(dtype, copy=False)


@composite("randint(-3, 9, (2, 3))")
def randint(
    low: int,
    high: ShapeLike | None = None,
    size: ShapeLike | None = None,
    *,
    dtype: DTypeLike = dtypes.int64,
    device: DeviceLike = None,
) -> Tensor:
    """Random integers, uniform from `low`, by default 0, up to `high`, which is left out."""
    if high is None or isinstance(high, Sequence):
        low, high, size = 0, low, high if size is None else size
    if not 0 < high - low <= 1 << 63:
        raise ArgumentError(f"there must be 1 to 2**63 integers from {low} up to {high}")
    for end in (low, high - 1):
        dtypes.convert_number(end, dtypes.as_dtype(dtype))
    values: Tensor = _bits(as_shape(size or ())) % (high - low) + low % _PERIOD
    return values.astype(dtypes.int64).astype(dtype)


@composite("randperm(7)")
def randperm(n: int, *, dtype: DTypeLike = dtypes.int64, device: DeviceLike = None) -> Tensor:
    """The integers below n, in random order."""
    return _bits(as_shape(n)).argsort().astype(dtype, copy=False)


@composite("rand_like(a)")
def rand_like(x: Tensor, /, *, dtype: DTypeLike | None = None, seed: int | None = None) -> Tensor:
    """Random numbers, uniform on [0, 1), with the shape of x."""
    return rand(x.shape, dtype=_float_like(x) if dtype is None else dtype, seed=seed)


@composite("randn_like(a)", aliases=["random"])
def randn_like(x: Tensor, /, *, dtype: DTypeLike | None = None, seed: int | None = None) -> Tensor:
    """Random numbers from the standard normal distribution, with the shape of x."""
    return randn(x.shape, dtype=_float_like(x) if dtype is None else dtype, seed=seed)


@composite("bernoulli(abs(u))")
def bernoulli(p: Tensor, /) -> Tensor:
    """1 with probability p, else 0."""
    dtype = _float_like(p)
    return (rand(p.shape, dtype=dtypes.above_half(dtype)) < p).astype(dtype)


@composite("uniform_(clone(a), -1, 2)", name="uniform_")
def uniform_(x: Tensor, /, low: Operand = 0.0, high: Operand = 1.0) -> Tensor:
    """Overwrite x with values that are uniform from `low` up to `high`, which is left out."""
    shares = rand_like(x, dtype=x.dtype).astype(dtypes.above_half(x.dtype), copy=False)
    values = (shares * (high - low) + low).astype(x.dtype, copy=False)
    # Rounding can carry a value up to the bound. Such a value becomes `low`.
    return x.assign(where((values >= high) & (as_operand(low) < high), low, values))


@composite("normal_(clone(a), v, 2)", name="normal_")
def normal_(x: Tensor, /, mean: Operand = 0.0, std: Operand = 1.0) -> Tensor:
    """Overwrite x with random numbers from a normal distribution."""
    return x.assign(randn_like(x, dtype=x.dtype) * std + mean)


@composite("bernoulli_(clone(a), 0.3)", name="bernoulli_")
def bernoulli_(x: Tensor, /, p: Operand = 0.5) -> Tensor:
    """Overwrite x with 1 with probability p, else 0."""
    return x.assign(rand(x.shape, dtype=dtypes.promote([x.dtype, dtypes.float32])) < p)
