"""The Tensor methods through which other array libraries find and read a tensor."""

# mypy: disable-error-code="misc"

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from neureka_py.base.errors import ArgumentError, ExportError
from neureka_py.core.engine import writes
from neureka_py.core.tensors.tensor import Tensor, extends_tensor
from neureka_py.runtime.discovery import DeviceLike

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12")
DLPACK_CPU = (1, 0)
_DLPACK_OPENCL, _DLPACK_OTHER = 4, 12


@extends_tensor
class Interchange:
    """The array API standard's and DLPack's side of a Tensor."""

    def __array_namespace__(self: Tensor, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ArgumentError(f"array API version {api_version!r} is not one of {', '.join(API_VERSIONS)}")
        return sys.modules["neureka_py"]

    def to_device(self: Tensor, device: DeviceLike, /, *, stream: object = None) -> Tensor:
        """The standard's name for `to`."""
        _refuse_stream(stream)
        return self.to(device)

    def __dlpack_device__(self: Tensor) -> tuple[int, int]:
        device = self.device
        if device.kind == "cpu":
            return DLPACK_CPU
        number = device.key.partition(":")[2]
        return _DLPACK_OPENCL if device.kind == "opencl" else _DLPACK_OTHER, int(number or 0)

    def __dlpack__(
        self: Tensor,
        /,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A capsule of host memory: the tensor's own on `cpu`, and a copy from any other device."""
        _refuse_stream(stream)
        if self.requires_grad:
            raise ExportError("a tensor that needs a gradient cannot be exported; export its .detach()")
        values, home = self._values(), self.__dlpack_device__()
        if (dl_device or home) != DLPACK_CPU or (copy is False and home != DLPACK_CPU):
            raise ExportError(
                f"DLPack gets host memory only, which a tensor on {self.device} gives "
                + ("directly" if home == DLPACK_CPU else "as a copy; ask the consumer for its cpu device")
            )
        if copy or home != DLPACK_CPU or self.is_number:
            # Asked for the copy, numpy also sets the flag that tells the consumer of it.
            return values.__dlpack__(max_version=max_version, copy=True)
        # The consumer may write at any time, so whatever relies on the present values takes its copy now.
        storage = self._shared_storage()
        version = storage.version
        writes.announce(self)
        storage.version = version  # Nothing has been written yet.
        storage.lend()
        return (values if self._spec.overlaps else self._array).__dlpack__(max_version=max_version)


def _refuse_stream(stream: object) -> None:
    if stream is not None:
        raise ArgumentError(f"each device has one queue, so stream must be None, not {stream!r}")
