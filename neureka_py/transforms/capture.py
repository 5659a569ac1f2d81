"""The trace of a Python function. Every real tensor that it touches becomes an input."""

from __future__ import annotations

from collections.abc import Sequence

from neureka_py.base.errors import TraceError
from neureka_py.core.engine import tape
from neureka_py.core.engine.trace import Trace
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.storage import Storage
from neureka_py.core.tensors.tensor import Operand, TapeEntry, Tensor, symbolic, wrap
from neureka_py.ir.graph import Graph, Node, Role

_GATHERS = ("gather_at", "take_along_axis")


class Capture(Trace):
    def __init__(self) -> None:
        super().__init__()
        self.captured: list[Tensor] = []
        """The real tensor behind each of `arguments`."""
        self.read_gradients: dict[Tensor, Tensor | None] = {}
        """What `.grad` held, for each tensor whose `.grad` was read before it was set."""
        self.spent: set[TapeEntry] = set()
        self.gathered: list[Node] = []
        """Results that backward may go through, and whose computation checks indices."""
        self._inputs: dict[Tensor, Node] = {}
        self._first_serial = tape.next_serial()

    def gradient(self, tensor: Tensor) -> Tensor | None:
        if tensor not in self.gradients and not isinstance(tensor._array, Node):
            self.read_gradients[tensor] = tensor._grad
        return super().gradient(tensor)

    def inline(self, graph: Graph, operands: Sequence[Operand]) -> Sequence[Node]:
        outputs = super().inline(graph, operands)
        if current_mode().grad and any(each.name in _GATHERS for each in graph.choices):
            self.gathered += outputs[:1]
        return outputs

    def passes(self, record: TapeEntry, frees: bool) -> None:
        if record.serial < self._first_serial:
            raise TraceError(
                "backward inside a compiled function reached a computation from outside it; "
                "detach that tensor, or move its computation inside"
            )
        if frees:
            self.spent.add(record)

    def write(self, target: Tensor, value: Tensor) -> None:
        self.read(target if target._base is None else target._base)
        super().write(target, value)

    def _capture(self, tensor: Tensor) -> Node:
        if tensor not in self._inputs:
            tensor._shared_storage()
            self._inputs[tensor] = Node(Role.INPUT, tensor._spec)
            self.captured.append(tensor)
            self.arguments.append(symbolic(self._inputs[tensor]))
        return self._inputs[tensor]

    def _before_writes(self, storage: Storage) -> Node:
        if isinstance(storage.data, Node):
            return storage.data
        whole = next(
            (each for each in self.captured if each._storage is storage and each._steps is None), None
        )
        if whole is None:
            whole = wrap(storage.data, storage.spec)
            whole._storage = storage
        node = self._capture(whole)
        self.arguments[[*self._inputs.values()].index(node)]._storage = storage
        return node
