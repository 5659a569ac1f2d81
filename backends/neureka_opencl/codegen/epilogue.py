"""An elementwise kernel, such as a bias and an activation, as the last step of a matrix product on a GPU."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from neureka_opencl.codegen.source import KernelWriter
from neureka_opencl.runtime.arguments import Argument, Memory, Number
from neureka_py.backend import Action, Kernel, argument_slots

_SPARE_ARGUMENTS = 24  # Taken by the matrix product itself.


class Epilogue(KernelWriter):
    """`text` defines `finish`, which the product calls with each element in place of storing it."""

    def __init__(self, kernel: Kernel, product: int) -> None:
        self._product = product
        super().__init__(kernel, is_gpu=True)

    @classmethod
    def of(cls, kernel: Kernel, product: int, columns: int, max_arguments: int) -> Epilogue | None:
        """The epilogue for a kernel, if that reads each element of its argument `product` once and in order."""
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
        numbers = [*epilogue.number_dtypes, *(np.result_type(each) for each in epilogue.fixed)]
        count = 2 * len(epilogue.pointers) + sum(map(argument_slots, numbers))
        return epilogue if count + _SPARE_ARGUMENTS <= max_arguments else None

    @property
    def macros(self) -> dict[str, str]:
        """What the templates of the matrix product need in order to call `finish`."""
        return {
            "FINISH_PARAMETERS": ", ".join(self._declarations()) + ",",
            "FINISH(value, row, column)": f"finish(value, row, column, {', '.join(self._parameters)})",
        }

    def operands_after(
        self, results: Sequence[Memory], arguments: Sequence[Argument]
    ) -> tuple[list[Memory], list[Number]]:
        """`operands`, given all arguments but the product. That is never loaded, so a result takes its place."""
        return self.operands([*arguments[: self._product], results[0], *arguments[self._product :], *results])

    def _write(self) -> str:
        kernel = self.kernel
        for position, each in enumerate(kernel.instructions):
            if each.action is Action.LOAD and each.detail.buffer == self._product:
                self._line(f"const T v{position} = product;")
                self._known.add(position)
        self._compute([store.value for store in kernel.stores])
        self._store(list(enumerate(kernel.stores, len(self.pointers) - len(kernel.stores))), "")
        parameters, body = ", ".join(self._declarations()), "\n".join(self._lines)
        return self._c.definitions() + (
            f"static inline void finish(T product, long i0, long i1, {parameters}) {{\n"
            f"#pragma OPENCL FP_CONTRACT OFF\n{body}\n}}\n"
        )

    def _fix_index(self, name: str, value: int) -> None:
        # The type `index` belongs to the matrix product here, and may be too narrow.
        self._fix("long", name, np.int64(value))
