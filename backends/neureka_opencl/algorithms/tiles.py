"""The tile shapes that the matrix product kernels can be built with, and the defaults for each vendor."""

from __future__ import annotations

from typing import NamedTuple

from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import DType


class LocalTile(NamedTuple):
    """For GPUs: the block that a group computes, the terms it loads at a time, and the block of each work-item."""

    rows: int
    columns: int
    depth: int
    each_row: int
    each_column: int

    def __str__(self) -> str:
        return "local tiles {}x{}x{}, {}x{} each".format(*self)

    @property
    def items(self) -> int:
        return self.rows // self.each_row * (self.columns // self.each_column)

    def local_bytes(self, dtype: DType) -> int:
        return (self.rows + self.columns + 8) * self.depth * dtype.itemsize


class RegisterTile(NamedTuple):
    """For CPU runtimes: the rows and vectors held in registers, and how many rows of b are packed at a time."""

    rows: int
    vectors: int
    depth: int

    def __str__(self) -> str:
        return "register tiles {}x{} vectors, {} deep".format(*self)

    def panel(self, device: DeviceRuntime, dtype: DType) -> int:
        """How many columns of the result it covers."""
        return self.vectors * vector_width(device, dtype)


Tile = LocalTile | RegisterTile

_SMALL, _MEDIUM = LocalTile(32, 32, 16, 4, 4), LocalTile(64, 64, 16, 4, 4)
# Large tiles follow what CLBlast's and dlprimitives' tables show each vendor to favour.
_LARGE = {
    "nvidia": LocalTile(128, 128, 8, 8, 8),
    "amd": LocalTile(128, 64, 16, 8, 4),
    "intel": LocalTile(64, 64, 16, 4, 8),
}
_WIDE = (RegisterTile(6, 4, 256), RegisterTile(10, 2, 256), RegisterTile(10, 1, 512))
_NARROW = (RegisterTile(6, 2, 256), RegisterTile(10, 1, 512))

CANDIDATES: tuple[Tile, ...] = tuple(
    dict.fromkeys(
        [
            *(_SMALL, _MEDIUM, *_LARGE.values()),
            *(LocalTile(128, 128, 16, 8, 8), LocalTile(64, 64, 32, 4, 8), LocalTile(64, 64, 8, 8, 8)),
            *(LocalTile(128, 32, 16, 4, 4), LocalTile(32, 128, 16, 4, 4)),
            *(*_WIDE, *_NARROW, RegisterTile(6, 4, 128), RegisterTile(8, 3, 256)),
        ]
    )
)


def vector_width(device: DeviceRuntime, dtype: DType) -> int:
    """How many elements fit in one of a CPU's vector registers."""
    return (64 if _has_wide_vectors(device) else 32) // dtype.itemsize


def _has_wide_vectors(device: DeviceRuntime) -> bool:
    return device.handle.native_vector_width_float >= 16


def refusal(tile: Tile, device: DeviceRuntime, dtype: DType) -> str | None:
    if isinstance(tile, RegisterTile):
        return "it is for CPU runtimes" if device.has_gpu_schedule else None
    if not device.has_gpu_schedule:
        return "it is for GPUs"
    if tile.items > device.max_group_size or tile.local_bytes(dtype) > device.local_bytes:
        return f"it needs {tile.items} work-items and {tile.local_bytes(dtype)} bytes of local memory"
    return None


def defaults(device: DeviceRuntime, dtype: DType) -> list[Tile]:
    """The tiles that are used untuned, largest first. They share one build, so a new size never needs another."""
    if not device.has_gpu_schedule:
        return [*(_WIDE if _has_wide_vectors(device) else _NARROW)]
    preferred = dict.fromkeys([_LARGE.get(device.vendor, _MEDIUM), _MEDIUM, _SMALL])
    return [tile for tile in preferred if refusal(tile, device, dtype) is None]


def default_for(device: DeviceRuntime, dtype: DType, batches: int, m: int, n: int) -> Tile | None:
    """The largest default that wastes little on padding and, on a GPU, leaves no compute unit idle."""
    tiles = defaults(device, dtype)
    for tile in tiles:
        if isinstance(tile, RegisterTile):
            panel = tile.panel(device, dtype)
            if -(-n // panel) * panel <= 1.3 * n:
                return tile
        elif (
            m >= tile.rows
            and n >= tile.columns
            and batches * m * n >= device.compute_units * tile.rows * tile.columns
        ):
            return tile
    return tiles[-1] if tiles else None
