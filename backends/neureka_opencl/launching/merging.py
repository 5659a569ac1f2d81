"""A plan's launches as one. A CPU runtime takes longer to start a launch than many take to run.

The merged kernel calls the others as functions. It reads their order and their arguments from a table, so its
text depends only on which kernels there are, and on how many buffers and numbers it takes.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from neureka_opencl.codegen.c_types import argument_dtype, scalar_type
from neureka_opencl.codegen.templates import ONE_ITEM_GROUPS, defined, template, with_extensions
from neureka_opencl.launching.kernels import BoundKernel
from neureka_opencl.runtime.capture import KernelConfig, KernelLaunch
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import argument_slots

_FEWEST = 3
_HEADER_BYTES = 24
_WIDEST_FIELD = 16  # A complex128.
_COUNTER_SPACING = 32  # In ints. Counters that shared a cache line would slow each other down.
_MOST_TICKETS = 64  # For each worker and launch.
_ATTRIBUTE = re.compile(r"__attribute__\(\(.*\)\)")
_DEFINED = re.compile(
    r"^(?:#define NAME (\w+)|#define (\w+)|typedef \w+ (\w+)| ?\w[\w *]*?(\w+)\()", re.MULTILINE
)
_BUFFERS = "buffers"

# A buffer or a number, after the name of the kernel's array that holds it: `_BUFFERS`, or that of its dtype.
_Operand = tuple[str, Any]


def merged(device: DeviceRuntime, launches: Sequence[KernelLaunch]) -> Iterator[KernelLaunch]:
    """One launch, or several of the same kernel if it cannot take all the operands at once."""
    launches = [each for each in launches if 0 not in each.kernel.work]
    if len(launches) < _FEWEST:
        yield from launches
        return
    kernel = _Merged(device, launches)
    waiting: list[KernelLaunch] = []
    operands: set[_Operand] = set()
    for launch in launches:
        own = {*_operands(launch)}
        if waiting and not (own <= operands or kernel.takes(operands | own)):
            yield kernel.running(waiting)
            waiting, operands = [], set()
        if waiting or kernel.takes(own):
            waiting.append(launch)
            operands |= own
        else:
            yield launch
    if waiting:
        yield kernel.running(waiting)


class _Merged:
    """The kernel that can run any of these launches."""

    def __init__(self, device: DeviceRuntime, launches: Sequence[KernelLaunch]) -> None:
        self._device = device
        examples = {(each.kernel.source, each.kernel.name): each for each in launches}
        self._kinds = {key: kind for kind, key in enumerate(sorted(examples))}
        counts = Counter(array for array, _ in {x for each in launches for x in _operands(each)})
        slots = {array: 2 if array == _BUFFERS else argument_slots(np.dtype(array)) for array in counts}
        # Rounding up can add one to each array.
        room = self._device.max_arguments - sum(slots.values())
        share = min(room / sum(slots[array] * count for array, count in counts.items()), 1)
        self._lengths = Counter({array: math.ceil(counts[array] * share) for array in sorted(counts)})
        self._source = self._written([examples[key] for key in self._kinds])

    def takes(self, operands: set[_Operand]) -> bool:
        return Counter(array for array, _ in operands) <= self._lengths

    def running(self, launches: Sequence[KernelLaunch]) -> KernelLaunch:
        device, places = self._device, {}
        arrays: dict[str, list[Any]] = {array: [] for array in self._lengths}
        for array, value in dict.fromkeys(x for each in launches for x in _operands(each)):
            places[array, value] = len(arrays[array])
            arrays[array].append(value)
        rows = (
            _TableEntry(each, places).to_bytes(
                self._kinds[each.kernel.source, each.kernel.name], _tickets(device, each.kernel)
            )
            for each in launches
        )
        table = device.upload(np.frombuffer(b"".join(rows), np.uint8))
        workers = min(max(_tickets(device, each.kernel) for each in launches), device.compute_units)
        counters = device.upload(np.zeros((workers + 2) * _COUNTER_SPACING, np.int32))
        for array, values in arrays.items():
            values += [table[0] if array == _BUFFERS else 0] * (self._lengths[array] - len(values))
        memories = [table, counters, *((buffer, 0) for buffer in arrays.pop(_BUFFERS))]
        dtypes = [np.dtype(array) for array, values in arrays.items() for _ in values]
        kernel = BoundKernel(device, self._source, "merged", dtypes).bind([len(launches)], [workers], [1])
        return KernelLaunch(kernel, memories, [*chain.from_iterable(arrays.values())])

    def _written(self, examples: Sequence[KernelLaunch]) -> str:
        parts = {
            source: part for part, source in enumerate(dict.fromkeys(each.kernel.source for each in examples))
        }
        calls = (
            f"{each.kernel.name}_{parts[each.kernel.source]}({', '.join(_TableEntry(each, {}).arguments)})"
            for each in examples
        )
        buffers = self._lengths[_BUFFERS]
        parameters = [f"global void *buffers_{k}, long offsets_{k}," for k in range(buffers)]
        arrays = [_array("global void *", _BUFFERS, buffers), _array("long", "offsets", buffers)]
        for name, length in self._lengths.items():
            if name != _BUFFERS:
                kind = scalar_type(argument_dtype(np.dtype(name)))
                parameters += [f"{kind} {name}_{k}," for k in range(length)]
                arrays.append(_array(kind, name, length))
        macros = {
            "PARAMETERS": " ".join(parameters),
            "ARRAYS": " ".join(arrays),
            "CASES": " ".join(f"case {kind}: {call}; break;" for kind, call in enumerate(calls)),
            "COUNTER_SPACING": _COUNTER_SPACING,
            "ONE_ITEM_GROUPS": ONE_ITEM_GROUPS.strip(),
        }
        functions = [_as_functions(source, part) for source, part in parts.items()]
        return with_extensions("\n".join([*functions, defined(macros), template("merged")]))


class _TableEntry:
    """One launch's entry in the table, and the arguments of the call that reads it."""

    def __init__(self, launch: KernelLaunch, places: Mapping[_Operand, int]) -> None:
        self._kernel, self._fields = launch.kernel, bytearray(_HEADER_BYTES)
        self.arguments = ["item"]
        for position, operand in enumerate(_operands(launch)):
            place = self._field(np.uint8(places.get(operand, 0)))
            self.arguments.append(f"all_{operand[0]}[{place}]")
            if position < len(launch.memories):
                self.arguments.append(f"all_offsets[{place}] + {self._field(launch.memories[position][1])}")
        self.arguments += map(self._field, launch.kernel.fixed)
        self._align(_WIDEST_FIELD)

    def to_bytes(self, kind: int, tickets: int) -> bytes:
        work = (*self._kernel.work, 1, 1)[:3]
        items_of_ticket = -(-math.prod(work) // tickets)
        header = np.array([kind, len(self._fields), items_of_ticket, *work], np.int32)
        return header.tobytes() + self._fields[_HEADER_BYTES:]

    def _field(self, value: Any) -> str:
        """Add a number, a Python int as a long, and give the expression that reads it."""
        array = np.asarray(value, np.int64 if isinstance(value, int) else None)
        self._align(array.itemsize)
        self._fields += array.tobytes()
        return f"FIELD({scalar_type(array.dtype)}, {len(self._fields) - array.itemsize})"

    def _align(self, size: int) -> None:
        self._fields += bytes(-len(self._fields) % size)


def _operands(launch: KernelLaunch) -> list[_Operand]:
    numbers = zip(map(str, launch.kernel.number_dtypes), launch.numbers, strict=True)
    return [*((_BUFFERS, buffer) for buffer, _ in launch.memories), *numbers]


def _tickets(device: DeviceRuntime, kernel: KernelConfig) -> int:
    """Into how many parts the workers divide a launch."""
    return 1 if kernel.is_small else min(math.prod(kernel.work), _MOST_TICKETS * device.compute_units)


def _array(kind: str, name: str, length: int) -> str:
    return f"{kind} all_{name}[] = {{{', '.join(f'{name}_{k}' for k in range(length))}}};"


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
