"""OpenCL C for a fused kernel. Sizes, strides and constants are parameters, so the text fits any size."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from neureka_opencl.codegen.c_types import ExpressionWriter, as_argument, scalar_type, stored_type
from neureka_opencl.runtime.arguments import Memory, Number, Scalar
from neureka_py.backend import Access, Action, DType, Kernel, Store, is_complex

VECTOR_WIDTH = 16
_CACHED_BYTES = 24 << 20  # Results beyond this would leave the cache before anything reads them.


def has_vectors(kernel: Kernel) -> bool:
    return all(not is_complex(each.dtype) for each in kernel.instructions)


class KernelWriter(ABC):
    """Writes a kernel's parameters, loads, arithmetic and stores. A subclass puts loops around them.

    The parameters are `pointers`, then `numbers`, then `fixed`, whose values are the same in every launch.
    In the text, `v3` is the value of instruction 3 and `c3` its constant; `p1` is pointer 1, and `s1_0` its
    stride along axis 0; `n0` is the length of that axis, and `i0` the position on it.
    """

    def __init__(self, kernel: Kernel, is_gpu: bool) -> None:
        self.kernel, self._is_gpu = kernel, is_gpu
        self.width = VECTOR_WIDTH if has_vectors(kernel) and not is_gpu else 1
        self.lane_axis = len(kernel.shape) - 1
        self.kept = [axis for axis in range(len(kernel.shape)) if axis not in kernel.reduced]
        """The axes that are not reduced."""
        self.reduces_lanes = self.lane_axis in kernel.reduced
        self.pointers: list[Access] = kernel.accesses
        self.numbers = [
            (each.detail, each.dtype) for each in kernel.instructions if each.action is Action.NUMBER
        ]
        self.overwrites = any(store.access.buffer < len(kernel.arguments) for store in kernel.stores)
        self.fixed: list[Scalar] = []
        self._c = ExpressionWriter(self.width)
        self._axes = kernel.varying_axes()
        self._parameters: dict[str, str] = {}
        """The C type of each, by name."""
        self._lines: list[str] = []
        self._depth = 1
        self._known: set[int] = set()
        """The instructions whose variables are in scope."""
        self._private: dict[int, str] = {}
        """For some pointers, the variable to load from or store to in their place."""
        span = max(
            sum(abs(s) * n for s, n in zip(a.strides, kernel.shape, strict=True)) for a in self.pointers
        )
        self.index_type = np.dtype(np.int32 if max(span, kernel.size) < 2**31 - 2**24 else np.int64)
        self._declare_parameters()
        self.text = self._write()

    @property
    def number_dtypes(self) -> list[DType]:
        return [dtype for _, dtype in self.numbers]

    def operands(self, buffers: Sequence[Any]) -> tuple[list[Memory], list[Number]]:
        """The pointers and numbers for one launch, from the kernel's arguments followed by its results."""
        pointers = [
            (buffers[each.buffer][0], buffers[each.buffer][1] + each.offset) for each in self.pointers
        ]
        return pointers, [buffers[position] for position, _ in self.numbers]

    @abstractmethod
    def _write(self) -> str: ...

    def _declare_parameters(self) -> None:
        kernel, loads = self.kernel, len(self.pointers) - len(self.kernel.stores)
        for number, access in enumerate(self.pointers):
            pointee = ("const " if number < loads else "") + stored_type(kernel.buffers[access.buffer].dtype)
            self._parameters |= {f"p{number}": f"global {pointee} *", f"offset{number}": "long"}
            self._line(f"p{number} += offset{number};")
        if self.overwrites:
            self._parameters |= {"fault": "global const int *", "fault_offset": "long"}
        self._pointer_of = dict(
            zip(
                (k for k, each in enumerate(kernel.instructions) if each.action is Action.LOAD),
                range(loads),
                strict=True,
            )
        )
        for position, each in enumerate(kernel.instructions):
            if each.action is Action.NUMBER:
                self._parameters[f"c{position}"] = scalar_type(each.dtype)
        for position, (action, dtype, _, detail, _) in enumerate(kernel.instructions):
            if action in (Action.CONSTANT, Action.REDUCE):
                value = detail if action is Action.CONSTANT else detail.identity(dtype)
                self._fix(scalar_type(dtype), f"c{position}", as_argument(value, dtype))
        if self.width > 1:
            written = sum(spec.size * spec.dtype.itemsize for spec in kernel.results)
            self._fix("int", "streams", np.int32(written > _CACHED_BYTES))
        for axis, length in enumerate(kernel.shape):
            self._fix_index(f"n{axis}", length)
        for number, access in enumerate(self.pointers):
            for axis, stride in enumerate(access.strides):
                if self._stride(number, axis) not in (None, "1"):
                    self._fix_index(f"s{number}_{axis}", stride)

    def _needed(self, wanted: Sequence[int]) -> list[int]:
        """The instructions, in order, that `wanted` depends on and that are not in scope yet."""
        found, pending = set(), list(wanted)
        while pending:
            position = pending.pop()
            if position not in found and position not in self._known:
                found.add(position)
                pending += self.kernel.instructions[position].operands
        return sorted(found)

    def _compute(self, wanted: Sequence[int]) -> None:
        instructions = self.kernel.instructions
        for position in self._needed(wanted):
            action, dtype, operands, detail, _ = instructions[position]
            typed = [(f"v{k}", instructions[k].dtype) for k in operands]
            if action is Action.LOAD:
                number = self._pointer_of[position]
                stride = self._stride(number, self.lane_axis)
                value = self._private.get(number) or self._c.load(self._address(number), dtype, stride)
            elif action is Action.CAST:
                value = self._c.cast(*typed[0], dtype)
            elif action is Action.APPLY:
                value = self._c.apply(detail, typed, dtype)
            else:
                value = f"({self._c.type(dtype)})c{position}"
            self._define(position, value)

    def _define(self, position: int, value: str) -> None:
        self._line(f"const {self._c.type(self.kernel.instructions[position].dtype)} v{position} = {value};")
        self._known.add(position)

    def _store(self, stores: list[tuple[int, Store]], shift: str) -> None:
        for number, (value, _) in stores:
            dtype, stride = self.kernel.instructions[value].dtype, self._stride(number, self.lane_axis)
            if number in self._private:
                self._line(f"{self._private[number]} = v{value};")
            else:
                self._line(self._c.store(self._address(number) + shift, f"v{value}", dtype, stride))

    def _address(self, number: int) -> str:
        strides = ((axis, self._stride(number, axis)) for axis in range(len(self.kernel.shape)))
        terms = [f"i{axis}" if stride == "1" else f"i{axis} * {stride}" for axis, stride in strides if stride]
        return f"p{number} + ({' + '.join(terms)})" if terms else f"p{number}"

    def _stride(self, number: int, axis: int) -> str | None:
        stride = self.pointers[number].strides[axis]
        return None if stride == 0 else "1" if stride == 1 and axis == self.lane_axis else f"s{number}_{axis}"

    def _fix(self, c_type: str, name: str, value: Scalar) -> None:
        """Add a parameter whose value is the same in every launch."""
        self._parameters[name] = c_type
        self.fixed.append(value)

    def _fix_index(self, name: str, value: int) -> None:
        self._fix("index", name, self.index_type.type(value))

    def _declarations(self) -> list[str]:
        return [f"{c_type} {name}" for name, c_type in self._parameters.items()]

    def _line(self, line: str) -> None:
        self._lines.append("  " * self._depth + line)

    @contextmanager
    def _block(self, opening: str) -> Iterator[None]:
        self._line(opening)
        self._depth += 1
        yield
        self._depth -= 1
        self._line("}")
