"""The loops of a fused kernel.

The last axis is the one that neighbouring lanes run along: the 16 lanes of a vector on a CPU, and
neighbouring work-items on a GPU. Where that axis is reduced, the lanes combine their results at the end.
The outer loop, over `k`, covers the kept axes, and the inner one, over `r`, the reduced axes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from neureka_opencl.codegen.c_types import index_typedef
from neureka_opencl.codegen.source import KernelWriter
from neureka_opencl.codegen.templates import MAX_GROUP, program, with_macros
from neureka_py import registry
from neureka_py.backend import Action, Store, is_inexact

STRIPS = 64
"""How many vectors of columns one work-item of a CPU runtime sums side by side."""
_RUN = 8  # This many terms are added directly, and their total then goes into a compensated sum.
_MAX_MEMOS, _MEMO_STEPS = 4, 256  # Up to 16 KiB each in float32, which fits the L1 cache.
_SCHEDULE = ("kept_steps", "kept_share", "reduced_steps", "reduced_share", "partial_stride")

_Stores = list[tuple[int, Store]]


class Loops(KernelWriter):
    """`text` defines the kernel `fused`, whose last parameters (`_SCHEDULE`) divide the work among work-items."""

    rows_of_step = 1
    """How many vectors one step over the kept axes takes."""

    def steps(self, axes: Sequence[int]) -> int:
        """How many iterations a loop over these axes takes."""
        count = 1
        for axis in axes:
            count *= -(-self.kernel.shape[axis] // self._step(axis))
        return count

    @property
    def goes_down_columns(self) -> bool:
        """Whether a CPU reduces outer axes only, so that each lane sums one column."""
        return bool(self.kernel.reduced) and not (self._is_gpu or self.reduces_lanes)

    def _step(self, axis: int) -> int:
        return self.width if axis == self.lane_axis else 1

    @property
    def shares_rows(self) -> bool:
        """Whether the work-items of a group reduce one row together."""
        return self._is_gpu and self.reduces_lanes

    def _write(self) -> str:
        self._aliases: dict[str, str] = {}
        """Macros that the body relies on."""
        self._write_body()
        schedule = [f"index {name}" for name in _SCHEDULE] + ["long first_group"] * self.shares_rows
        parameters = ",\n    ".join([*self._declarations(), ", ".join(schedule)])
        body = "\n".join([f"kernel void fused(\n    {parameters})", "{", *self._lines, "}\n"])
        parts = [
            # Without fused multiply-adds a value is the same in every kernel that computes it, and in numpy.
            "#pragma OPENCL FP_CONTRACT OFF\n",
            "#define fused ENTRY(fused)\n",
            index_typedef(self.index_type),
            self._c.definitions(),
            with_macros(self._aliases, body if self._is_gpu else f"ONE_ITEM_GROUPS {body}"),
        ]
        return program("".join(parts))

    def _write_body(self) -> None:
        kernel = self.kernel
        stages: list[int] = []
        for each in kernel.instructions:
            stages.append(max((stages[k] for k in each.operands), default=0) + (each.action is Action.REDUCE))
        reductions = [k for k, each in enumerate(kernel.instructions) if each.action is Action.REDUCE]
        numbered = list(enumerate(kernel.stores, len(self.pointers) - len(kernel.stores)))
        inner = [(k, store) for k, store in numbered if kernel.runs_along_reduced(store)]
        outer = [each for each in numbered if each not in inner]
        self._declare_variables(reductions)
        if self.overwrites:
            self._line("if (fault[fault_offset]) return;")
        goes_down_columns = bool(reductions) and self.goes_down_columns
        if goes_down_columns:
            self._sweep_rows(reductions, inner)
        with self._own_steps(), self._within_step():
            if goes_down_columns:
                self._finish(reductions)
            else:
                passes = max([*(stages[store.value] + 1 for _, store in inner), *stages])
                for stage in range(1, passes + 1):
                    self._pass(
                        [k for k in reductions if stages[k] == stage], inner if stage == passes else []
                    )
            self._compute([store.value for _, store in outer])
            if self.shares_rows and any(store.access.buffer < len(kernel.arguments) for _, store in outer):
                # The first work-item is about to overwrite an input that the others may still be reading.
                self._line("barrier(CLK_GLOBAL_MEM_FENCE);")
            with self._block("if (get_local_id(0) == 0) {" if self.shares_rows else "{"):
                self._store(outer, " + get_global_id(1) * partial_stride" if kernel.reduced else "")

    def _declare_variables(self, reductions: list[int]) -> None:
        self._memos = dict.fromkeys(self._worth_keeping(), False)
        """The values that one pass over a row saves for the next, and whether the code that saves each is written."""
        for k in self._memos:
            self._line(f"{self._type(k)} memo{k}[{_MEMO_STEPS}];")
        if self.shares_rows:
            for name in sorted(set(map(self._type, reductions))):
                self._line(f"local {name} shared_{name}[{MAX_GROUP}];")
        elif not self._is_gpu:
            self._line(
                "const index first = get_global_id(0) * kept_share, last = min(first + kept_share, kept_steps);"
            )

    def _worth_keeping(self) -> list[int]:
        """The costly values to save between passes. On a GPU, computing them again is cheaper than private arrays."""
        kernel = self.kernel
        if self._is_gpu or not kernel.reuses_reductions:
            return []
        return [
            k
            for k, each in enumerate(kernel.instructions)
            if each.action is Action.APPLY
            and not registry[each.name].is_cheap
            and not self._axes[k].isdisjoint(kernel.reduced)
        ][:_MAX_MEMOS]

    def _define(self, position: int, value: str) -> None:
        is_kept, memo = self._memos.get(position), f"memo{position}[r]"
        super()._define(position, f"r < {_MEMO_STEPS} ? {memo} : ({value})" if is_kept else value)
        if is_kept is False:
            self._line(f"if (r < {_MEMO_STEPS}) {memo} = v{position};")
            self._memos[position] = True

    def _own_steps(self) -> AbstractContextManager[None]:
        """The loop over this work-item's share of the kept axes."""
        if self.shares_rows:
            return self._loop(self.kept, "k", "first_group + get_group_id(0)")
        if self._is_gpu:
            return self._loop(self.kept, "k", "get_global_id(0)", "k < kept_steps", "k += kept_share")
        return self._loop(self.kept, "k", "first", "k < last", "k++")

    def _within_step(self) -> AbstractContextManager[None]:
        """What a subclass puts around the body of one step."""
        return nullcontext()

    def _pass(self, reductions: list[int], stores: _Stores) -> None:
        """One loop over the reduced axes."""
        needed = self._needed(self._wanted(reductions, stores))
        self._compute([k for k in needed if self._axes[k].isdisjoint(self.kernel.reduced)])
        for k in reductions:
            self._line(f"{self._type(k)} {', '.join(f'{name} = {start}' for name, start in self._state(k))};")
        with self._reduced_steps():
            self._take_step(reductions, stores)
        self._finish(reductions)

    def _sweep_rows(self, reductions: list[int], stores: _Stores) -> None:
        """Reduce several columns side by side, row by row, since a CPU prefetches only along a row."""
        states = [(k, name, start) for k in reductions for name, start in self._state(k)]
        for k, name, _ in states:
            self._line(f"{self._type(k)} all_{name}[{STRIPS}];")
            self._aliases[name] = f"all_{name}[k - first]"
        starts = " ".join(f"{name} = {start};" for _, name, start in states)
        self._line(f"for (index k = first; k < last; k++) {{ {starts} }}")
        with self._reduced_steps(), self._own_steps():
            self._take_step(reductions, stores)

    def _reduced_steps(self) -> AbstractContextManager[None]:
        start, step = (" + get_local_id(0)", "get_local_size(0)") if self.shares_rows else ("", "1")
        first = (
            f"get_global_id(1) * reduced_share{start}, terms = 1, "
            "end = min((index)(get_global_id(1) + 1) * reduced_share, reduced_steps)"
        )
        return self._loop(self.kernel.reduced, "r", first, "r < end", f"r += {step}, terms++")

    def _take_step(self, reductions: list[int], stores: _Stores) -> None:
        known = set(self._known)
        self._compute(self._wanted(reductions, stores))
        for k in reductions:
            _, dtype, (operand,), _, _ = self.kernel.instructions[k]
            term = f"v{operand}"
            if self.reduces_lanes:
                term = self._c.live_or(term, f"({self._type(k)})c{k}", dtype)
            update = f"run{k} += term" if self._is_compensated(k) else f"v{k} = {self._combined(k, 'term')}"
            self._line(f"{{ const {self._type(k)} term = {term}; {update}; }}")
        self._store(stores, "")
        for k in filter(self._is_compensated, reductions):
            self._add_run(k, f"if (terms % {_RUN} == 0) {{")
        self._known = known

    def _finish(self, reductions: list[int]) -> None:
        for k in reductions:
            if self._is_compensated(k):
                self._add_run(k, "{")
                self._line(f"v{k} = lost{k} - lost{k} == 0 ? v{k} + lost{k} : v{k};")
            if self.reduces_lanes:
                self._combine_lanes(k)
            self._known.add(k)

    def _add_run(self, k: int, opening: str) -> None:
        """Knuth's two-sum, which adds each addition's rounding error to `lost`."""
        with self._block(opening):
            self._line(f"const {self._type(k)} total = v{k} + run{k}, taken = total - v{k};")
            self._line(f"lost{k} += (v{k} - (total - taken)) + (run{k} - taken);")
            self._line(f"v{k} = total, run{k} = 0;")

    def _combine_lanes(self, k: int) -> None:
        """Leave the result of all lanes in each of them."""
        kind = self._type(k)
        if not self._is_gpu:
            for gap in (1 << bit for bit in range(self.width.bit_length() - 1)):
                partners = "".join(f"{lane ^ gap:x}" for lane in range(self.width))
                self._line(
                    f"{{ const {kind} other = v{k}.s{partners}; v{k} = {self._combined(k, 'other')}; }}"
                )
            return
        mine, wait = f"shared_{kind}[get_local_id(0)]", "barrier(CLK_LOCAL_MEM_FENCE);"
        self._line(f"{mine} = v{k}; {wait}")
        with self._block("for (int gap = get_local_size(0) / 2; gap > 0; gap /= 2) {"):
            with self._block("if (get_local_id(0) < gap) {"):
                self._line(f"const {kind} other = shared_{kind}[get_local_id(0) + gap];")
                self._line(f"{mine} = v{k} = {self._combined(k, 'other')};")
            self._line(wait)
        self._line(f"v{k} = shared_{kind}[0]; {wait}")

    @contextmanager
    def _loop(
        self, axes: Sequence[int], counter: str, initial: str, condition: str = "", advance: str = ""
    ) -> Iterator[None]:
        """A `for` loop whose body has `counter` split into positions on `axes`. With no `condition` it runs once.

        On a CPU each axis gets a nested loop, which avoids divisions and most of the address arithmetic.
        """
        first, rest, positions = f"{counter} = {initial}", counter, []
        for axis in reversed(axes):
            step = self._step(axis)
            count = f"((n{axis} + {step - 1}) / {step})" if step > 1 else f"n{axis}"
            index = rest if axis == axes[0] else f"{rest} % {count}"
            positions.append(f"i{axis} = {index}{f' * {step}' if step > 1 else ''}")
            rest = f"{rest} / {count}"
        is_nested = not self._is_gpu and len(axes) > 1
        if is_nested:
            ends = [*(f"i{inner} = 0" for inner in axes[1:]), advance]
            for axis, end in zip(axes, ends, strict=True):
                start = f"index {first}, {', '.join(positions)}" if axis == axes[0] else ""
                self._line(
                    f"for ({start}; {condition} && i{axis} < n{axis}; i{axis} += {self._step(axis)}, {end})"
                )
        opening = (
            f"for (index {first}; {condition}; {advance}) {{" if condition else f"{{ const index {first};"
        )
        with self._block("{" if is_nested else opening):
            if positions and not is_nested:
                self._line(f"const index {', '.join(positions)};")
            if self.width > 1 and self.lane_axis in axes:
                self._line(
                    f"const int live = min(n{self.lane_axis} - i{self.lane_axis}, (index){self.width});"
                )
            yield

    def _wanted(self, reductions: list[int], stores: _Stores) -> list[int]:
        return [
            *(self.kernel.instructions[k].operands[0] for k in reductions),
            *(store.value for _, store in stores),
        ]

    def _state(self, k: int) -> list[tuple[str, str]]:
        """A reduction's variables, and what they start from."""
        compensation = [(f"lost{k}", "0"), (f"run{k}", "0")] if self._is_compensated(k) else []
        return [(f"v{k}", f"({self._type(k)})c{k}"), *compensation]

    def _combined(self, k: int, other: str) -> str:
        _, dtype, _, reduction, _ = self.kernel.instructions[k]
        return self._c.apply(reduction.form, [(f"v{k}", dtype), (other, dtype)], dtype)

    def _is_compensated(self, k: int) -> bool:
        return bool(self.kernel.instructions[k].detail.is_sum) and is_inexact(
            self.kernel.instructions[k].dtype
        )

    def _type(self, k: int) -> str:
        return self._c.type(self.kernel.instructions[k].dtype)
