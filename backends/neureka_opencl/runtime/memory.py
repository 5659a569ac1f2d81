"""Pooled buffers. The queue runs in order, so a freed buffer can be handed out again at once."""

from __future__ import annotations

import pyopencl as cl
from pyopencl.tools import ImmediateAllocator, MemoryPool

from neureka_opencl.runtime.arguments import Buffer
from neureka_opencl.runtime.context import DeviceContext
from neureka_py import DeviceMemoryError

MAX_HELD_BYTES = 1 << 30
OVERREAD = 256
"""Padding after each buffer, which a CPU's kernels may read and ignore: two vectors of the widest type."""
_SMALL = 1 << 16  # Allocations up to this size skip the check against MAX_HELD_BYTES, to save time.


class BufferPool:
    def __init__(self, device: DeviceContext) -> None:
        self._device = device
        self._pool: MemoryPool | None = None
        self._abandoned: MemoryPool | None = None
        self._scratch: tuple[Buffer | None, int] = (None, 0)
        self._scratch_bytes = 0
        self.max_scratch_bytes = min(MAX_HELD_BYTES // 4, device.max_buffer_bytes // 2)
        self.peak_bytes = 0
        """The most that tensors and the scratch of a running plan have held at once."""

    def buffer(self, nbytes: int) -> cl.MemoryObjectHolder:
        pool, padded = self._pool or self._opened(), nbytes + OVERREAD
        try:
            return pool.allocate(padded) if padded <= _SMALL else self._large(pool, padded)
        except cl.Error:
            try:
                self.reclaim()
                return self._large(pool, padded)
            except cl.Error as error:
                raise self.shortage(f"for {nbytes:,} bytes", error) from None

    def reclaim(self) -> None:
        """Free all that no tensor holds. The driver keeps a freed buffer until the work that uses it is done."""
        self._device.waits += 1
        self._device.queue.finish()
        self.release()

    def shortage(self, purpose: str, error: cl.Error) -> DeviceMemoryError:
        return DeviceMemoryError(
            f"{self._device} has no room {purpose}: tensors hold {self.active_bytes:,} "
            f"of its {self._device.handle.global_mem_size:,} bytes ({error})"
        )

    def scratch(self, nbytes: int) -> tuple[Buffer | None, int]:
        """The buffer that all plans share, under the device's lock, and a count of how often it has been replaced."""
        if nbytes > self._scratch_bytes:
            self._drop_scratch()
            self._scratch, self._scratch_bytes = (self.buffer(nbytes), self._scratch[1] + 1), nbytes
        self.peak_bytes = max(self.peak_bytes, self.active_bytes + nbytes)
        return self._scratch

    def reset_peak(self) -> None:
        self.peak_bytes = self.active_bytes

    @property
    def active_bytes(self) -> int:
        """The bytes that tensors hold."""
        return self._pool.active_bytes - self._scratch_bytes if self._pool else 0

    @property
    def held_blocks(self) -> int:
        """Freed buffers that are kept for reuse."""
        return self._pool.held_blocks if self._pool else 0

    @property
    def managed_bytes(self) -> int:
        """The bytes in use, and those kept for reuse."""
        return self._pool.managed_bytes if self._pool else 0

    def trim(self) -> None:
        if self._pool and self._pool.managed_bytes - self._pool.active_bytes > MAX_HELD_BYTES:
            self._pool.free_held()

    def release(self) -> None:
        if self._pool:
            self._drop_scratch()
            self._pool.free_held()

    def forget(self) -> None:
        """Stop using the pool without freeing it, which in a forked child would call the driver."""
        self._abandoned, self._pool = self._pool or self._abandoned, None

    def _drop_scratch(self) -> None:
        with self._device.lock:
            self._scratch, self._scratch_bytes = (None, self._scratch[1]), 0

    def _large(self, pool: MemoryPool, nbytes: int) -> cl.MemoryObjectHolder:
        limit = self._device.max_buffer_bytes
        if nbytes > limit:
            raise DeviceMemoryError(
                f"{self._device} cannot hold {nbytes:,} bytes in one tensor; its limit is {limit:,}"
            )
        if pool.alloc_size(pool.bin_number(nbytes)) > limit:
            # The pool would round it up beyond the limit.
            return cl.Buffer(self._device.context, cl.mem_flags.READ_WRITE, nbytes)
        managed, buffer = pool.managed_bytes, pool.allocate(nbytes)
        if pool.managed_bytes > managed:
            self.trim()
        self.peak_bytes = max(self.peak_bytes, self.active_bytes)
        return buffer

    def _opened(self) -> MemoryPool:
        with self._device.lock:
            self._pool = self._pool or MemoryPool(
                ImmediateAllocator(self._device.queue), leading_bits_in_bin_id=5
            )
            return self._pool
