"""Merging a plan's launches into one, since a CPU runtime takes longer to start a small kernel than to run it.

The merged kernel calls the others as functions. It reads their order and their arguments from a table, so its
text depends only on which kernels there are, and on how many buffers and numbers it takes.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from neureka_opencl.codegen.c_types import argument_dtype, scalar_type
from neureka_opencl.codegen.templates import program, template, with_macros, with_overrides
from neureka_opencl.launching.kernels import BoundKernel
from neureka_opencl.runtime.arguments import Buffer, Number, Scalar
from neureka_opencl.runtime.capture import KernelConfig, KernelLaunch
from neureka_opencl.runtime.device import DeviceRuntime
from neureka_py.backend import argument_slots

_FEWEST = 3  # Fewer launches are not worth merging.
_HEADER_BYTES = 24
_WIDEST_FIELD = 16  # A complex128.
_COUNTER_SPACING = 32  # In ints. Counters that shared a cache line would slow each other down.
_MAX_TASKS = 64  # For each worker and launch.
_BUFFERS = "buffers"

# The merged kernel gathers its arguments into arrays: `_BUFFERS`, and one named after each dtype of numbers.
# An operand is the name of its array, and its value.
_Operand = tuple[str, Buffer | Number]


def merged(device: DeviceRuntime, launches: Sequence[KernelLaunch]) -> Iterator[KernelLaunch]:
    """One launch, or several of the same kernel if it cannot take all the operands at once."""
    launches = [each for each in launches if 0 not in each.kernel.work]
    if len(launches) < _FEWEST:
        yield from launches
        return
    kernel = _MergedKernel(device, launches)
    waiting: list[KernelLaunch] = []
    operands: set[_Operand] = set()
    for launch in launches:
        own = {*_operands(launch)}
        if waiting and not (own <= operands or kernel.takes(operands | own)):
            yield kernel.launch_of(waiting)
            waiting, operands = [], set()
        if waiting or kernel.takes(own):
            waiting.append(launch)
            operands |= own
        else:
            yield launch
    if waiting:
        yield kernel.launch_of(waiting)


class _MergedKernel:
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
        self._source = self._write([examples[key] for key in self._kinds])

    def takes(self, operands: set[_Operand]) -> bool:
        return Counter(array for array, _ in operands) <= self._lengths

    def launch_of(self, launches: Sequence[KernelLaunch]) -> KernelLaunch:
        device = self._device
        buffers = [*dict.fromkeys(buffer for each in launches for buffer, _ in each.memories)]
        places: dict[_Operand, int] = {(_BUFFERS, buffer): place for place, buffer in enumerate(buffers)}
        arrays: dict[str, list[Number]] = {array: [] for array in self._lengths if array != _BUFFERS}
        for array, value in dict.fromkeys(x for each in launches for x in _numbers(each)):
            places[array, value] = len(arrays[array])
            arrays[array].append(value)
        rows = (
            _TableEntry(each, places).to_bytes(
                self._kinds[each.kernel.source, each.kernel.name], _tasks(device, each.kernel)
            )
            for each in launches
        )
        table = device.upload(np.frombuffer(b"".join(rows), np.uint8))
        workers = min(max(_tasks(device, each.kernel) for each in launches), device.compute_units)
        counters = device.upload(np.zeros((workers + 2) * _COUNTER_SPACING, np.int32))
        # The kernel's parameters that these launches leave over still need values.
        buffers += [table[0]] * (self._lengths[_BUFFERS] - len(buffers))
        for array, values in arrays.items():
            values += [0] * (self._lengths[array] - len(values))
        memories = [table, counters, *((buffer, 0) for buffer in buffers)]
        dtypes = [np.dtype(array) for array, values in arrays.items() for _ in values]
        kernel = BoundKernel(device, self._source, "merged", dtypes).bind([len(launches)], [workers], [1])
        return KernelLaunch(kernel, memories, [*chain.from_iterable(arrays.values())])

    def _write(self, examples: Sequence[KernelLaunch]) -> str:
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
        }
        functions = [_as_functions(source, part) for source, part in parts.items()]
        return "".join(functions) + program(with_macros(macros, template("merged")))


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

    def to_bytes(self, kind: int, tasks: int) -> bytes:
        work = (*self._kernel.work, 1, 1)[:3]
        items_per_task = -(-math.prod(work) // tasks)
        header = np.array([kind, len(self._fields), items_per_task, *work], np.int32)
        return header.tobytes() + self._fields[_HEADER_BYTES:]

    def _field(self, value: Scalar) -> str:
        """Add a number, a Python int as a long, and give the expression that reads it."""
        array = np.asarray(value, np.int64 if isinstance(value, int) else None)
        self._align(array.itemsize)
        self._fields += array.tobytes()
        return f"FIELD({scalar_type(array.dtype)}, {len(self._fields) - array.itemsize})"

    def _align(self, size: int) -> None:
        self._fields += bytes(-len(self._fields) % size)


def _operands(launch: KernelLaunch) -> list[_Operand]:
    return [*((_BUFFERS, buffer) for buffer, _ in launch.memories), *_numbers(launch)]


def _numbers(launch: KernelLaunch) -> Iterator[tuple[str, Number]]:
    return zip(map(str, launch.kernel.number_dtypes), launch.numbers, strict=True)


def _tasks(device: DeviceRuntime, kernel: KernelConfig) -> int:
    """Into how many parts the workers divide a launch."""
    return 1 if kernel.is_small else min(math.prod(kernel.work), _MAX_TASKS * device.compute_units)


def _array(kind: str, name: str, length: int) -> str:
    return f"{kind} all_{name}[] = {{{', '.join(f'{name}_{k}' for k in range(length))}}};"


def _as_functions(source: str, part: int) -> str:
    """A program whose kernels become functions that take their global id, and whose names end in `part`."""
    names = {
        "PRIVATE(name)": f"name##_{part}",
        "ENTRY(name)": "PRIVATE(name) WITH_ITEM",
        "WITH_ITEM(...)": "(const size_t *item, __VA_ARGS__)",
        "ONE_ITEM_GROUPS": "",
    }
    overrides = {"kernel": "static __attribute__((noinline))", "get_global_id(axis)": "item[axis]"}
    return "#pragma OPENCL FP_CONTRACT DEFAULT\n" + with_overrides(overrides, with_macros(names, source))
