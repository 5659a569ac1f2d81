"""OpenCL C for a fused kernel. Sizes, strides and constants are arguments, so the text fits any size.

The last axis is the one that neighbouring lanes run along: the 16 lanes of a vector on a CPU, and
neighbouring work-items on a GPU. Where that axis is reduced, the lanes combine their results at the end.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from neureka_opencl.c_types import Dialect, argument_dtype, scalar_type, stored_type
from neureka_opencl.launch import MAX_GROUP, ONE_ITEM_GROUPS, with_extensions
from neureka_py.backend import Access, Action, DType, Kernel, Store, convert_number

VECTOR_WIDTH = 16
_RUN = 8  # Terms that are added plainly before they join a compensated sum.
_SCHEDULE = (
    "index kept_steps, index kept_share, index reduced_steps, index reduced_share, index partial_stride"
)
_CACHED_BYTES = 24 << 20  # Results beyond this would leave the cache before anything reads them.


def as_argument(number: Any, dtype: DType) -> Any:
    return convert_number(number, dtype).astype(argument_dtype(dtype), copy=False)


class Source:
    """`text` defines `fused`. After its pointers and numbers it takes `fixed`, then the sizes of a schedule."""

    def __init__(self, kernel: Kernel, is_gpu: bool) -> None:
        self.kernel, self._is_gpu = kernel, is_gpu
        has_complex = any(each.dtype.kind == "c" for each in kernel.instructions)
        self.width = 1 if is_gpu or has_complex else VECTOR_WIDTH
        self.lane_axis = len(kernel.shape) - 1
        self.kept = [axis for axis in range(len(kernel.shape)) if axis not in kernel.reduced]
        self.reduces_lanes = self.lane_axis in kernel.reduced
        self.pointers: list[Access] = kernel.accesses
        self.numbers = [
            (each.detail, each.dtype) for each in kernel.instructions if each.action is Action.NUMBER
        ]
        self.overwrites = any(store.access.buffer < len(kernel.arguments) for store in kernel.stores)
        self.fixed: list[Any] = []
        self._c = Dialect(self.width)
        self._axes = kernel.varying_axes()
        self._parameters: list[str] = []
        self._lines: list[str] = []
        self._depth = 1
        self._known: set[int] = set()
        reach = max(
            sum(abs(s) * n for s, n in zip(a.strides, kernel.shape, strict=True)) for a in self.pointers
        )
        self.index_type = np.dtype(np.int32 if max(reach, kernel.size) < 2**31 - 2**24 else np.int64)
        self._declare_parameters()
        self.text = self._write()

    def _write(self) -> str:
        self._parameters.append(_SCHEDULE)
        self._write_body()
        body = "kernel void fused(\n    {})\n{{\n{}\n}}\n".format(
            ",\n    ".join(self._parameters), "\n".join(self._lines)
        )
        # Without contraction a value is the same in every kernel that computes it, and the same as numpy's.
        header = f"#pragma OPENCL FP_CONTRACT OFF\ntypedef {scalar_type(self.index_type)} index;\n"
        hint = "" if self._is_gpu else ONE_ITEM_GROUPS
        return with_extensions(header + self._c.prelude(body) + hint + body)

    def steps(self, axes: Sequence[int]) -> int:
        """How many turns a loop over these axes takes."""
        count = 1
        for axis in axes:
            count *= -(-self.kernel.shape[axis] // (self.width if axis == self.lane_axis else 1))
        return count

    def _declare_parameters(self) -> None:
        kernel, loads = self.kernel, len(self.pointers) - len(self.kernel.stores)
        for number, access in enumerate(self.pointers):
            pointee = ("const " if number < loads else "") + stored_type(kernel.buffers[access.buffer].dtype)
            self._parameters.append(f"global {pointee} *p{number}, long offset{number}")
            self._line(f"p{number} += offset{number};")
        if self.overwrites:
            self._parameters.append("global const int *fault, long fault_offset")
        self._pointer_of = dict(
            zip(
                (k for k, each in enumerate(kernel.instructions) if each.action is Action.LOAD),
                range(loads),
                strict=True,
            )
        )
        for position, each in enumerate(kernel.instructions):
            if each.action is Action.NUMBER:
                self._parameters.append(f"{scalar_type(each.dtype)} c{position}")
        for position, (action, dtype, _, detail, _) in enumerate(kernel.instructions):
            if action in (Action.CONSTANT, Action.REDUCE):
                value = detail if action is Action.CONSTANT else detail.identity(dtype)
                self._fix(f"{scalar_type(dtype)} c{position}", as_argument(value, dtype).tobytes())
        if self.width > 1:
            written = sum(spec.size * spec.dtype.itemsize for spec in kernel.results)
            self._fix("int streams", np.int32(written > _CACHED_BYTES))
        for axis, length in enumerate(kernel.shape):
            self._fix(f"index n{axis}", self.index_type.type(length))
        for number, access in enumerate(self.pointers):
            for axis, stride in enumerate(access.strides):
                if self._stride(number, axis) not in (None, "1"):
                    self._fix(f"index s{number}_{axis}", self.index_type.type(stride))

    def _write_body(self) -> None:
        kernel = self.kernel
        stages: list[int] = []
        for each in kernel.instructions:
            stages.append(max((stages[k] for k in each.operands), default=0) + (each.action is Action.REDUCE))
        numbered = list(enumerate(kernel.stores, len(self.pointers) - len(kernel.stores)))
        inner = [
            (k, store) for k, store in numbered if any(store.access.strides[axis] for axis in kernel.reduced)
        ]
        passes = max([*(stages[store.value] + 1 for _, store in inner), *stages])
        if self._is_gpu and self.reduces_lanes:
            for name in sorted(
                {self._c.type(each.dtype) for each in kernel.instructions if each.action is Action.REDUCE}
            ):
                self._line(f"local {name} shared_{name}[{MAX_GROUP}];")
            opening = "{ const index k = get_group_id(0);"
        elif self._is_gpu:
            opening = "for (index k = get_global_id(0); k < kept_steps; k += kept_share) {"
        else:
            self._line(
                "const index first = get_global_id(0) * kept_share, last = min(first + kept_share, kept_steps);"
            )
            opening = "for (index k = first; k < last; k++) {"
        if self.overwrites:
            self._line("if (fault[fault_offset]) return;")
        with self._block(opening):
            self._coordinates("k", self.kept)
            for stage in range(1, passes + 1):
                reductions = [
                    k
                    for k, each in enumerate(kernel.instructions)
                    if each.action is Action.REDUCE and stages[k] == stage
                ]
                self._pass(reductions, inner if stage == passes else [])
            outer = [each for each in numbered if each not in inner]
            self._compute([store.value for _, store in outer])
            with self._block("if (get_local_id(0) == 0) {" if self._is_gpu and self.reduces_lanes else "{"):
                self._store(outer, " + get_global_id(1) * partial_stride" if kernel.reduced else "")

    def _pass(self, reductions: list[int], stores: list[tuple[int, Store]]) -> None:
        """One loop over the reduced axes."""
        instructions = self.kernel.instructions
        wanted = [*(instructions[k].operands[0] for k in reductions), *(store.value for _, store in stores)]
        self._compute([k for k in self._needed(wanted) if self._axes[k].isdisjoint(self.kernel.reduced)])
        for k in reductions:
            kind = self._c.type(instructions[k].dtype)
            self._line(
                f"{kind} v{k} = ({kind})c{k}"
                + (f", lost{k} = 0, run{k} = 0;" if self._is_compensated(k) else ";")
            )
        start, step = (
            (" + get_local_id(0)", "get_local_size(0)") if self._is_gpu and self.reduces_lanes else ("", "1")
        )
        known, sums = set(self._known), list(filter(self._is_compensated, reductions))
        with self._block(
            f"for (index r = get_global_id(1) * reduced_share{start}, terms = 1, "
            "end = min((index)(get_global_id(1) + 1) * reduced_share, reduced_steps); "
            f"r < end; r += {step}, terms++) {{"
        ):
            self._coordinates("r", self.kernel.reduced)
            self._compute(wanted)
            for k in reductions:
                self._accumulate(k)
            self._store(stores, "")
            if sums:
                with self._block(f"if (terms % {_RUN} == 0) {{"):
                    self._add_runs(sums)
        self._add_runs(sums)
        self._known = known | set(reductions)
        for k in reductions:
            if self._is_compensated(k):
                self._line(f"v{k} = lost{k} - lost{k} == 0 ? v{k} + lost{k} : v{k};")
            if self.reduces_lanes:
                self._combine_lanes(k)

    def _accumulate(self, k: int) -> None:
        _, dtype, (operand,), _, _ = self.kernel.instructions[k]
        kind, term = self._c.type(dtype), f"v{operand}"
        if self.reduces_lanes:
            term = self._c.live_or(term, f"({kind})c{k}", dtype)
        update = f"run{k} += term" if self._is_compensated(k) else f"v{k} = {self._combined(k, 'term')}"
        self._line(f"{{ const {kind} term = {term}; {update}; }}")

    def _add_runs(self, sums: list[int]) -> None:
        """Knuth's two-sum, which keeps what each addition rounds away."""
        for k in sums:
            kind = self._c.type(self.kernel.instructions[k].dtype)
            with self._block("{"):
                self._line(f"const {kind} total = v{k} + run{k}, taken = total - v{k};")
                self._line(f"lost{k} += (v{k} - (total - taken)) + (run{k} - taken);")
                self._line(f"v{k} = total, run{k} = 0;")

    def _combine_lanes(self, k: int) -> None:
        """Leave the result of all lanes in each of them."""
        kind = self._c.type(self.kernel.instructions[k].dtype)
        if self._is_gpu:
            mine, wait = f"shared_{kind}[get_local_id(0)]", "barrier(CLK_LOCAL_MEM_FENCE);"
            self._line(f"{mine} = v{k}; {wait}")
            with self._block("for (int gap = get_local_size(0) / 2; gap > 0; gap /= 2) {"):
                with self._block("if (get_local_id(0) < gap) {"):
                    self._line(f"const {kind} other = shared_{kind}[get_local_id(0) + gap];")
                    self._line(f"{mine} = v{k} = {self._combined(k, 'other')};")
                self._line(wait)
            self._line(f"v{k} = shared_{kind}[0]; {wait}")
            return
        for gap in (1 << bit for bit in range(self.width.bit_length() - 1)):
            partners = "".join(f"{lane ^ gap:x}" for lane in range(self.width))
            self._line(f"{{ const {kind} other = v{k}.s{partners}; v{k} = {self._combined(k, 'other')}; }}")

    def _combined(self, k: int, other: str) -> str:
        _, dtype, _, reduction, _ = self.kernel.instructions[k]
        return self._c.apply(reduction.form, [(f"v{k}", dtype), (other, dtype)], dtype)

    def _is_compensated(self, k: int) -> bool:
        return (
            bool(self.kernel.instructions[k].detail.is_sum) and self.kernel.instructions[k].dtype.kind in "fc"
        )

    def _needed(self, wanted: Sequence[int]) -> list[int]:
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
                value = self._c.load(self._address(number), dtype, self._stride(number, self.lane_axis))
            elif action is Action.CAST:
                value = self._c.cast(*typed[0], dtype)
            elif action is Action.APPLY:
                value = self._c.apply(detail, typed, dtype)
            else:
                value = f"({self._c.type(dtype)})c{position}"
            self._line(f"const {self._c.type(dtype)} v{position} = {value};")
            self._known.add(position)

    def _store(self, stores: list[tuple[int, Store]], shift: str) -> None:
        for number, (value, _) in stores:
            dtype = self.kernel.instructions[value].dtype
            self._line(
                self._c.store(
                    self._address(number) + shift, f"v{value}", dtype, self._stride(number, self.lane_axis)
                )
            )

    def _coordinates(self, counter: str, axes: Sequence[int]) -> None:
        rest = counter
        for axis in reversed(axes):
            is_vector = axis == self.lane_axis and self.width > 1
            turns = f"((n{axis} + {self.width - 1}) / {self.width})" if is_vector else f"n{axis}"
            turn = rest if axis == axes[0] else f"{rest} % {turns}"
            self._line(f"const index i{axis} = {turn}{f' * {self.width}' if is_vector else ''};")
            if is_vector:
                self._line(f"const int live = min(n{axis} - i{axis}, (index){self.width});")
            rest = f"{rest} / {turns}"

    def _address(self, number: int) -> str:
        strides = ((axis, self._stride(number, axis)) for axis in range(len(self.kernel.shape)))
        terms = [f"i{axis}" if stride == "1" else f"i{axis} * {stride}" for axis, stride in strides if stride]
        return f"p{number} + ({' + '.join(terms)})" if terms else f"p{number}"

    def _stride(self, number: int, axis: int) -> str | None:
        stride = self.pointers[number].strides[axis]
        return None if stride == 0 else "1" if stride == 1 and axis == self.lane_axis else f"s{number}_{axis}"

    def _fix(self, parameter: str, value: Any) -> None:
        self._parameters.append(parameter)
        self.fixed.append(value)

    def _line(self, line: str) -> None:
        self._lines.append("  " * self._depth + line)

    @contextmanager
    def _block(self, opening: str) -> Iterator[None]:
        self._line(opening)
        self._depth += 1
        yield
        self._depth -= 1
        self._line("}")
