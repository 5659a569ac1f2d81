"""An elementwise kernel, such as a bias and an activation, as the last step of a matrix product on a GPU."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from neureka_opencl.codegen.source import Source
from neureka_opencl.codegen.templates import defined
from neureka_opencl.runtime.memory import Memory
from neureka_py.backend import Action, Kernel, argument_slots

_SPARE_ARGUMENTS = 24  # The product's own.


class Epilogue(Source):
    """`text` defines the macros FINISH and FINISH_PARAMETERS, for a kernel of shape (rows, columns)."""

    def __init__(self, kernel: Kernel, product: int) -> None:
        self._product = product
        super().__init__(kernel, is_gpu=True)

    @classmethod
    def of(cls, kernel: Kernel, product: int, columns: int, max_arguments: int) -> Epilogue | None:
        """The epilogue for a kernel whose argument `product` has this many columns, if it runs along with it."""
        kernel = kernel.collapsed()
        if len(kernel.shape) == 1:
            kernel = kernel.relaid((kernel.size // columns, columns), (), lambda s: (s[0] * columns, s[0]))
        whole = (columns, 1)
        reads = {each[1:] for each in kernel.accesses if each.buffer == product}
        if (
            kernel.shape[1:] != (columns,)
            or reads != {(whole, 0)}
            or kernel.size != kernel.arguments[product].size
        ):
            return None
        epilogue = cls(kernel, product)
        numbers = [*epilogue.number_dtypes, *(each.dtype for each in epilogue.fixed)]
        count = 2 * len(epilogue.pointers) + sum(map(argument_slots, numbers))
        return epilogue if count + _SPARE_ARGUMENTS <= max_arguments else None

    def operands_after(
        self, results: Sequence[Memory], arguments: Sequence[Any]
    ) -> tuple[list[Memory], list[Any]]:
        """`operands`, from the kernel's arguments without the product, which it never loads."""
        return self.operands([*arguments[: self._product], results[0], *arguments[self._product :], *results])

    def _write(self) -> str:
        kernel = self.kernel
        for position, each in enumerate(kernel.instructions):
            if each.action is Action.LOAD and each.detail.buffer == self._product:
                self._line(f"const T v{position} = product;")
                self._known.add(position)
        self._compute([store.value for store in kernel.stores])
        self._store(list(enumerate(kernel.stores, len(self.pointers) - len(kernel.stores))), "")
        parameters, body = ", ".join(self._parameters), "\n".join(self._lines)
        names = ", ".join(re.findall(r"(\w+)(?:,|$)", parameters))
        function = (
            f"static inline void finish(T product, long i0, long i1, {parameters}) {{\n"
            f"#pragma OPENCL FP_CONTRACT OFF\n{body}\n}}\n"
        )
        macros = {
            "FINISH_PARAMETERS": f"{parameters},",
            "FINISH(value, row, column)": f"finish(value, row, column, {names})",
        }
        return self._c.prelude(body) + function + defined(macros)

    def _fix(self, parameter: str, value: Any) -> None:
        # The product has its own idea of how wide an index is.
        is_index = parameter.startswith("index ")
        super()._fix(parameter.replace("index ", "long "), np.int64(value) if is_index else value)
