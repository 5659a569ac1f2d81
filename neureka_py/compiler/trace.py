"""Recording calls instead of running them. A traced tensor holds a Node where its array would be."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from neureka_py.compiler.graph import Choice, Graph, Node, Role, constant
from neureka_py.dispatch.mode import current_mode, enable_grad
from neureka_py.errors import AutogradError, WriteError
from neureka_py.tensors import writes
from neureka_py.tensors.spec import Spec
from neureka_py.tensors.storage import Storage, steps_between
from neureka_py.tensors.tensor import Tensor, wrap


def symbolic(node: Node) -> Tensor:
    return wrap(node, node.spec)


def active_trace() -> Trace:
    trace = current_mode().trace
    assert trace is not None
    return trace


class Trace:
    """Writes are recorded as new values of the written storage, so the nodes themselves stay pure."""

    def __init__(self) -> None:
        self.arguments: list[Tensor] = []
        self.choices: dict[Choice, None] = {}
        self.written: dict[Storage, Node] = {}
        self.gradients: dict[Tensor, Tensor | None] = {}

    def argument(self, spec: Spec) -> Tensor:
        self.arguments.append(symbolic(Node(Role.INPUT, spec)))
        return self.arguments[-1]

    def read(self, operand: Any) -> Node:
        """The node for the present value of a tensor or a Python number."""
        if not isinstance(operand, Tensor):
            return constant(operand)
        if operand._storage in self.written:
            return self._as_view_of(self.written[operand._storage], operand)
        if isinstance(operand._data, Node):
            return operand._data
        return constant(operand._data) if operand.is_number else self._capture(operand)

    def write(self, target: Tensor, value: Tensor) -> None:
        storage = target._shared_storage()
        new = self.read(value) if current_mode().grad else _detached(self.read(value))
        with enable_grad():
            root = symbolic(self.written.get(storage) or self._before_writes(storage))
            updated = writes.put_back(root, steps_between(None, target._steps), symbolic(new))
        self.written[storage] = self.read(updated)

    def gradient(self, tensor: Tensor) -> Tensor | None:
        return self.gradients.get(tensor, tensor._grad)

    def inline(self, graph: Graph, operands: Sequence[Any]) -> Sequence[Node]:
        """Record a copy of `graph`, and return its outputs."""
        self.choices.update(dict.fromkeys(graph.choices))
        outputs = graph.rewritten([self.read(operand) for operand in operands]).outputs
        return outputs if current_mode().grad else [_detached(node) for node in outputs]

    def graph(self, outputs: Sequence[Any]) -> Graph:
        nodes = tuple(map(self.read, outputs))
        written = tuple(
            (position, self.written[argument._storage])
            for position, argument in enumerate(self.arguments)
            if argument._storage in self.written
        )
        return Graph(
            tuple(argument._data for argument in self.arguments), nodes, written, tuple(self.choices)
        )

    def _capture(self, tensor: Tensor) -> Node:
        """The node for a real tensor that the traced code did not get as an argument."""
        if tensor.requires_grad:
            raise AutogradError("a definition reads a tensor that needs a gradient; pass it as an operand")
        return Node(Role.CAPTURED, tensor._spec, value=tensor)

    def _before_writes(self, storage: Storage) -> Node:
        if not isinstance(storage.data, Node):
            raise WriteError("a definition writes to a tensor from outside; pass it as an operand")
        return storage.data

    def _as_view_of(self, root: Node, tensor: Tensor) -> Node:
        if tensor._steps is None:
            return root
        with enable_grad():
            node = self.read(writes.retrace(symbolic(root), steps_between(None, tensor._steps)))
        return node if tensor._base is not None or tensor._edge is not None else _detached(node)


def _detached(node: Node) -> Node:
    return Node(Role.DETACH, node.spec, (node,)) if node.spec.device is not None else node
