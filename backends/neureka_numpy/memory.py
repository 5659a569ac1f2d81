"""Arrays for the cpu device: a bounded pool for large ones, and views by strides."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from neureka_py import DeviceMemoryError
from neureka_py.backend import DType, HostArray, SafeLock, Shape, Spec, Strides, contiguous_runs, spec_of

_SMALLEST_POOLED = 128 << 10  # From about here on, malloc returns fresh pages, which are slow to touch.
_ALIGNMENT = 64


class _Allocation(NamedTuple):
    size: int
    address: int
    memory: HostArray


class ArrayPool:
    """Memory of freed arrays, kept for the next array of the same size. Over the limits, the oldest is dropped."""

    max_bytes = 1 << 30
    max_blocks = 256

    def __init__(self) -> None:
        # Reentrant, because the garbage collector may return a block while this thread is taking one.
        self._lock = SafeLock()
        self.reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self._blocks: list[_Allocation] = []
        self.held_bytes = 0

    def array(self, shape: Shape, dtype: DType, nbytes: int) -> HostArray:
        granule = 1 << (nbytes.bit_length() - 6)
        size = -(-nbytes // granule) * granule
        return np.asarray(_PooledMemory(self, self._take(size) or self._fresh(size), shape, dtype))

    def give_back(self, block: _Allocation) -> None:
        with self._lock:
            self._blocks.append(block)
            self.held_bytes += block.size
            while self.held_bytes > self.max_bytes or len(self._blocks) > self.max_blocks:
                self.held_bytes -= self._blocks.pop(0).size

    def _take(self, size: int) -> _Allocation | None:
        with self._lock:
            for position in range(len(self._blocks) - 1, -1, -1):
                if self._blocks[position].size == size:
                    self.held_bytes -= size
                    return self._blocks.pop(position)
        return None

    def _fresh(self, size: int) -> _Allocation:
        try:
            memory = np.empty(size + _ALIGNMENT, np.uint8)
        except (MemoryError, ValueError):
            if not self._blocks:
                raise DeviceMemoryError(f"cpu has no room for a tensor of {size:,} bytes") from None
            self.reset()
            return self._fresh(size)
        return _Allocation(size, -(-memory.ctypes.data // _ALIGNMENT) * _ALIGNMENT, memory)


class _PooledMemory:
    """The base of a pooled array and all its views. When the last is freed, it returns the memory to the pool."""

    def __init__(self, pool: ArrayPool, block: _Allocation, shape: Shape, dtype: DType) -> None:
        self._pool, self._block = pool, block
        self.__array_interface__ = {
            "shape": shape,
            "typestr": dtype.str,
            "data": (block.address, False),
            "version": 3,
        }

    def __del__(self) -> None:
        self._pool.give_back(self._block)


POOL = ArrayPool()


def allocator(spec: Spec) -> Callable[[], HostArray]:
    """A function that makes uninitialised arrays of a dense spec."""
    if not spec.is_contiguous:
        stored = allocator(spec_of(tuple(spec.shape[axis] for axis in spec.order), spec.dtype, None))
        back = tuple(np.argsort(spec.order).tolist())
        return lambda: stored().transpose(back)
    if is_pooled(spec):
        return partial(POOL.array, spec.shape, spec.dtype, spec.size * spec.dtype.itemsize)
    return partial(np.empty, spec.shape, spec.dtype)


def is_pooled(spec: Spec) -> bool:
    return spec.size * spec.dtype.itemsize >= _SMALLEST_POOLED and not spec.dtype.hasobject


def empty(shape: Shape, dtype: DType) -> HostArray:
    return allocator(spec_of(shape, dtype, None))()


def viewer(source: Spec, spec: Spec, offset: int) -> Callable[[HostArray], HostArray]:
    """A function from arrays laid out as `source` to their view `spec`, by the cheapest way that works."""
    shape, dtype = spec.shape, spec.dtype
    strides = tuple(stride * dtype.itemsize for stride in spec.strides)
    if not spec.size:
        return lambda array: np.empty(shape, dtype)
    runs = contiguous_runs(source.shape, source.strides)
    if not offset and runs == contiguous_runs(shape, spec.strides) and all(stride for _, stride in runs):
        return lambda array: array.reshape(shape)
    if not offset and (shape[::-1], spec.strides[::-1]) == (source.shape, source.strides):
        return attrgetter("T")
    if not all(stride for _, stride in runs):
        # With its broadcast axes cut to length 1, an array is usually dense.
        once = tuple(slice(None if stride else 1) for stride in source.strides)
        lengths = tuple(
            length if stride else 1 for length, stride in zip(source.shape, source.strides, strict=True)
        )
        view = viewer(spec_of(lengths, dtype, None, source.strides), spec, offset)
        return lambda array: view(array[once])
    start = offset * dtype.itemsize
    if source.is_contiguous and not dtype.hasobject:
        return lambda array: np.ndarray(shape, dtype, array, start, strides)
    if source.is_dense and not dtype.hasobject:
        return lambda array: np.ndarray(shape, dtype, array.transpose(source.order), start, strides)
    return lambda array: np.asarray(_StridedView(array, shape=shape, strides=strides, start=start))


class _StridedView:
    """Another layout over the memory of `base`, for a base with gaps, which np.ndarray(buffer=) refuses."""

    def __init__(self, base: HostArray, shape: Shape, strides: Strides, start: int) -> None:
        self.base, interface = base, base.__array_interface__
        address, is_read_only = interface["data"]
        self.__array_interface__ = interface | {
            "shape": shape,
            "strides": strides,
            "data": (address + start, is_read_only),
        }


def owner(array: object) -> int:
    """The identity of whatever holds the array's memory."""
    while not isinstance(array, _PooledMemory):
        base = array.obj if isinstance(array, memoryview) else getattr(array, "base", None)
        if base is None:
            break
        array = base
    return id(array)
