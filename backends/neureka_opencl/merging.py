"""Neighbouring small launches as one, which a CPU runtime runs in less time than it takes to start each.

The merged kernel calls the others as functions, for one work-item after another. It reads their sizes and
constants from a table, so its text still fits any size.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from neureka_opencl.c_types import argument_dtype, scalar_type
from neureka_opencl.launch import ONE_ITEM_GROUPS, BoundKernel, with_extensions
from neureka_opencl.recording import Launch

_FEWEST, _MOST = 3, 48
_ENTRY_BYTES = 16  # Room for a complex128.
_ATTRIBUTE = re.compile(r"__attribute__\(\(.*\)\)")
_DEFINED = re.compile(
    r"^(?:#define NAME (\w+)|#define (\w+)|typedef \w+ (\w+)| ?\w[\w *]*?(\w+)\()", re.MULTILINE
)


def merged(launches: Sequence[Launch]) -> Iterator[Launch]:
    merger = _Merger()
    for launch in launches:
        if not merger.takes(launch):
            yield from merger.finish()
            merger = _Merger()
        if merger.takes(launch):
            merger.add(launch)
        else:
            yield launch
    yield from merger.finish()


class _Merger:
    def __init__(self) -> None:
        self._launches: list[Launch] = []
        self._sources: dict[str, int] = {}
        self._buffers: dict[Any, int] = {}
        self._numbers: dict[tuple[Any, Any], int] = {}
        self._table: list[bytes] = []
        self._lines: list[str] = []

    def takes(self, launch: Launch) -> bool:
        buffers = len({*self._buffers, *(buffer for buffer, _ in launch.memories)})
        arguments = 2 * buffers + len(self._numbers) + len(launch.numbers)
        has_room = arguments <= launch.kernel.device.max_arguments and len(self._launches) < _MOST
        return launch.kernel.is_small and has_room

    def add(self, launch: Launch) -> None:
        kernel, arguments = launch.kernel, ["item"]
        self._launches.append(launch)
        for buffer, offset in launch.memories:
            k = self._buffers.setdefault(buffer, len(self._buffers))
            arguments.append(f"p{k}, offset{k} + {self._tabled(offset)}")
        for number in zip(launch.numbers, kernel.number_dtypes, strict=True):
            arguments.append(f"c{self._numbers.setdefault(number, len(self._numbers))}")
        arguments += map(self._tabled, kernel.fixed)
        for axis, items in enumerate(kernel.work):
            self._lines.append(
                f"  for (item[{axis}] = 0; item[{axis}] < {self._tabled(items)}; item[{axis}]++)"
            )
        part = self._sources.setdefault(kernel.source, len(self._sources))
        self._lines.append(f"    {kernel.name}_{part}({', '.join(arguments)});")

    def finish(self) -> Sequence[Launch]:
        if len(self._launches) < _FEWEST:
            return self._launches
        device = self._launches[0].kernel.device
        parameters = [
            *(f"global void *p{k}, long offset{k}" for k in self._buffers.values()),
            "global const uchar *table, long table_offset",
            *(f"{scalar_type(argument_dtype(dtype))} c{k}" for (_, dtype), k in self._numbers.items()),
        ]
        source = [
            *(_as_functions(text, part) for text, part in self._sources.items()),
            f"{ONE_ITEM_GROUPS}kernel void merged({', '.join(parameters)}) {{\n  size_t item[3] = {{0}};",
            *self._lines,
            "}\n",
        ]
        kernel = BoundKernel(
            device, with_extensions("\n".join(source)), "merged", [dtype for _, dtype in self._numbers]
        )
        table = device.upload(np.frombuffer(b"".join(self._table), np.uint8))
        memories = [*((buffer, 0) for buffer in self._buffers), table]
        return [Launch(kernel.bind([], [1], [1]), memories, [number for number, _ in self._numbers])]

    def _tabled(self, value: Any) -> str:
        array = np.asarray(value, np.int64 if isinstance(value, int) else None)
        self._table.append(array.tobytes().ljust(_ENTRY_BYTES, b"\0"))
        return (
            f"*(global const {scalar_type(array.dtype)} *)(table + {(len(self._table) - 1) * _ENTRY_BYTES})"
        )


def _as_functions(source: str, part: int) -> str:
    """A program whose kernels take their work-item as an argument, and whose names end in `part`."""
    source = source.replace(ONE_ITEM_GROUPS.strip(), "")
    names = {name for found in _DEFINED.findall(_ATTRIBUTE.sub("", source)) for name in found if name}
    source = re.sub(
        r"kernel void (\w+)\(", r"static __attribute__((noinline)) void \1(const size_t *item, ", source
    )
    source = re.sub(r"get_global_id\((\d)\)", r"item[\1]", source)
    source = re.sub(r"\w+", lambda word: f"{word[0]}_{part}" if word[0] in names else word[0], source)
    return f"#pragma OPENCL FP_CONTRACT DEFAULT\n{source}"
