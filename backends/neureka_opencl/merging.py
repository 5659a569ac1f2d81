"""Neighbouring launches as one. A CPU runtime takes longer to start a launch than many take to run.

The merged kernel calls the others as functions. It reads their order and their arguments from a table, so its
text fits any size, and any number of repeats.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from neureka_opencl.c_types import argument_dtype, scalar_type
from neureka_opencl.launch import ONE_ITEM_GROUPS, BoundKernel, defined, template, with_extensions
from neureka_opencl.recording import Launch

_FEWEST = 3
_HEADER_BYTES = 24
_WIDEST_FIELD = 16  # A complex128.
_COUNTER_SPACING = 32  # In ints. Counters that shared a cache line would slow each other down.
_MOST_TICKETS = 64  # For each worker and launch.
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


class _Row:
    """One launch's fields in the table."""

    def __init__(self) -> None:
        self.bytes = bytearray(_HEADER_BYTES)

    def field(self, value: Any) -> str:
        """Add a number, a Python int as a long, and give the expression that reads it."""
        array = np.asarray(value, np.int64 if isinstance(value, int) else None)
        self._align(array.itemsize)
        self.bytes += array.tobytes()
        return f"FIELD({scalar_type(array.dtype)}, {len(self.bytes) - array.itemsize})"

    def finish(self, kind: int, items_of_ticket: int, work: Sequence[int]) -> bytes:
        self._align(_WIDEST_FIELD)
        header = np.array([kind, len(self.bytes), items_of_ticket, *(*work, 1, 1)[:3]], np.int32)
        return header.tobytes() + self.bytes[_HEADER_BYTES:]

    def _align(self, size: int) -> None:
        self.bytes += bytes(-len(self.bytes) % size)


class _Merger:
    def __init__(self) -> None:
        self._launches: list[Launch] = []
        self._sources: dict[str, int] = {}
        self._calls: dict[str, int] = {}
        self._buffers: dict[Any, int] = {}
        self._numbers: dict[Any, dict[Any, int]] = {}
        """For each dtype, the numbers that are given as it."""
        self._rows: list[bytes] = []
        self._workers = 1

    def takes(self, launch: Launch) -> bool:
        device = launch.kernel.device
        buffers = len({*self._buffers, *(buffer for buffer, _ in launch.memories)})
        arguments = 2 * buffers + sum(map(len, self._numbers.values())) + len(launch.numbers)
        return not (device.has_gpu_schedule or device.is_gpu) and arguments <= device.max_arguments

    def add(self, launch: Launch) -> None:
        kernel, row, arguments = launch.kernel, _Row(), ["item"]
        for buffer, offset in launch.memories:
            k = row.field(np.uint8(self._buffers.setdefault(buffer, len(self._buffers))))
            arguments.append(f"buffers[{k}], offsets[{k}] + {row.field(offset)}")
        for number, dtype in zip(launch.numbers, kernel.number_dtypes, strict=True):
            alike = self._numbers.setdefault(dtype, {})
            arguments.append(f"{dtype}_numbers[{row.field(np.uint8(alike.setdefault(number, len(alike))))}]")
        arguments += map(row.field, kernel.fixed)
        part = self._sources.setdefault(kernel.source, len(self._sources))
        kind = self._calls.setdefault(f"{kernel.name}_{part}({', '.join(arguments)})", len(self._calls))
        items = math.prod(kernel.work)
        workers = 1 if kernel.is_small else min(items, kernel.device.compute_units)
        tickets = 1 if kernel.is_small else _MOST_TICKETS * workers
        self._rows.append(row.finish(kind, max(-(-items // max(tickets, 1)), 1), kernel.work))
        self._workers = max(self._workers, workers)
        self._launches.append(launch)

    def finish(self) -> Sequence[Launch]:
        if len(self._launches) < _FEWEST:
            return self._launches
        device, workers = self._launches[0].kernel.device, self._workers
        dtypes = [dtype for dtype, alike in self._numbers.items() for _ in alike]
        kernel = BoundKernel(device, self._source(), "merged", dtypes).bind([len(self._rows)], [workers], [1])
        table = device.upload(np.frombuffer(b"".join(self._rows), np.uint8))
        counters = device.upload(np.zeros((workers + 2) * _COUNTER_SPACING, np.int32))
        memories = [table, counters, *((buffer, 0) for buffer in self._buffers)]
        return [Launch(kernel, memories, [number for alike in self._numbers.values() for number in alike])]

    def _source(self) -> str:
        buffers = range(len(self._buffers))
        parameters = [f"global void *p{k}, long offset{k}," for k in buffers]
        arrays = [
            _array("global void *", "buffers", "p", buffers),
            _array("long", "offsets", "offset", buffers),
        ]
        for dtype, alike in self._numbers.items():
            kind = scalar_type(argument_dtype(dtype))
            parameters += [f"{kind} {dtype}_{k}," for k in alike.values()]
            arrays.append(_array(kind, f"{dtype}_numbers", f"{dtype}_", range(len(alike))))
        macros = {
            "PARAMETERS": " ".join(parameters),
            "ARRAYS": " ".join(arrays),
            "CASES": " ".join(f"case {kind}: {call}; break;" for call, kind in self._calls.items()),
            "COUNTER_SPACING": _COUNTER_SPACING,
            "ONE_ITEM_GROUPS": ONE_ITEM_GROUPS.strip(),
        }
        functions = [_as_functions(text, part) for text, part in self._sources.items()]
        return with_extensions("\n".join([*functions, defined(macros), template("merged")]))


def _array(kind: str, name: str, stem: str, numbers: range) -> str:
    return f"{kind} {name}[] = {{{', '.join(f'{stem}{k}' for k in numbers)}}};"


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
