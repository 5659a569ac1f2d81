"""Recording calls instead of running them. A traced tensor holds a Node where its array would be."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from neureka_py.base.dtypes import Number
from neureka_py.base.errors import AutogradError, TraceError, WriteError
from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.core.engine import writes
from neureka_py.core.registry.mode import Tracer, current_mode, enable_grad, no_grad
from neureka_py.core.tensors.storage import Storage, steps_between
from neureka_py.core.tensors.tensor import Operand, TapeEntry, Tensor, symbolic, wrap
from neureka_py.ir.graph import Graph, Node, Role, constant
from neureka_py.ir.primitive import Primitive

_USE_ASSIGN = "in a traced function, keep a .clone() and write with .assign()"


def active_trace() -> Trace:
    trace = current_mode().trace
    assert isinstance(trace, Trace)
    return trace


def live(draw: Callable[[], Sequence[Number]], kinds: Sequence[type]) -> Sequence[Any]:
    """The numbers that `draw` gives: now, or if this is being traced, on every run of the trace."""
    if current_mode().trace is None:
        return draw()
    drawn = Node(Role.LIVE, NUMBER_SPECS[float], value=draw)
    active_trace().effects.append(drawn)
    return [
        symbolic(Node(Role.LIVE, NUMBER_SPECS[kind], (drawn,), value=itemgetter(k)))
        for k, kind in enumerate(kinds)
    ]


def checked(number: Tensor, check: Callable[[int], Number]) -> Tensor:
    """A traced Python number, passed through `check` on every run, when its value is known."""
    return symbolic(Node(Role.LIVE, number._spec, (active_trace().read(number),), value=check))


class _Replacement(NamedTuple):
    target: Tensor
    before: Node
    serial: int


class Trace(Tracer):
    """Writes are recorded as new values of the written storage, so the nodes themselves stay pure."""

    def __init__(self) -> None:
        self.arguments: list[Tensor] = []
        self.choices: dict[Primitive, None] = {}
        self.effects: list[Node] = []
        self.final_checks: list[Callable[[], None]] = []
        self.written: dict[Storage, Node] = {}
        self.gradients: dict[Tensor, Tensor | None] = {}
        self._replaced: dict[Storage, list[_Replacement]] = {}

    def argument(self, spec: Spec) -> Tensor:
        self.arguments.append(wrap(Node(Role.INPUT, spec), spec))
        return self.arguments[-1]

    def read(self, operand: Operand) -> Node:
        """The node for the present value of a tensor or a Python number."""
        if not isinstance(operand, Tensor):
            return constant(operand)
        if operand._storage in self.written:
            if self._replaced and (before := self.before_replacement(operand)):
                return self._as_view_of(before, operand)
            return self._as_view_of(self.written[operand._storage], operand)
        if isinstance(operand._array, Node):
            return operand._array
        return constant(operand._array) if operand.is_number else self._capture(operand)

    def write(self, target: Tensor, value: Tensor) -> None:
        storage = target._shared_storage()
        if self._replaced and self.before_replacement(target):
            raise TraceError(f"this tensor is written after the `data` that it shared was set; {_USE_ASSIGN}")
        new = self.read(value) if current_mode().grad else detached(self.read(value))
        with enable_grad():
            root = symbolic(self.written.get(storage) or self._before_writes(storage))
            updated = writes.put_back(root, steps_between(None, target._steps), symbolic(new))
        self.written[storage] = self.read(updated)

    def replace(self, target: Tensor, value: Tensor) -> None:
        """`target.data = value`. It is recorded as a write, which the aliases from before it do not see."""
        if (value.shape, value.dtype, value.device) != (target.shape, target.dtype, target.device):
            raise TraceError(f"a traced function can only set this `data` to a {target._spec} tensor")
        self.read(target)
        storage = target._shared_storage()
        before = self.written.get(storage) or self._before_writes(storage)
        with no_grad():
            target.assign(symbolic(self.read(value)))
        self._replaced.setdefault(storage, []).append(
            _Replacement(target, before, self.written[storage].serial)
        )

    def has_written(self, storage: Storage) -> bool:
        return storage in self.written

    def gradient(self, tensor: Tensor) -> Tensor | None:
        return self.gradients.get(tensor, tensor._grad)

    def inline(self, graph: Graph, operands: Sequence[Operand]) -> Sequence[Node]:
        """Record a copy of `graph`, and return its outputs."""
        self.choices.update(dict.fromkeys(graph.choices))
        copy = graph.rewritten([self.read(operand) for operand in operands])
        self.effects += copy.effects
        return copy.outputs if current_mode().grad else [detached(node) for node in copy.outputs]

    def graph(self, outputs: Sequence[Operand]) -> Graph:
        nodes = tuple(map(self.read, outputs))
        written = tuple(
            (position, self.written[argument._storage])
            for position, argument in enumerate(self.arguments)
            if argument._storage in self.written
        )
        inputs = tuple(argument._array for argument in self.arguments)
        return Graph(inputs, nodes, written, tuple(self.choices), tuple(self.effects))

    def passes(self, record: TapeEntry, frees: bool) -> None:
        """Called as backward goes through a record of the tape."""

    def _capture(self, tensor: Tensor) -> Node:
        """The node for a real tensor that the traced code did not get as an argument."""
        if tensor.requires_grad:
            raise AutogradError("a definition reads a tensor that needs a gradient; pass it as an operand")
        return Node(Role.CAPTURED, tensor.materialize()._spec, value=tensor)

    def _before_writes(self, storage: Storage) -> Node:
        if not isinstance(storage.data, Node):
            raise WriteError("a definition writes to a tensor from outside; pass it as an operand")
        return storage.data

    def before_replacement(self, tensor: Tensor) -> Node | None:
        """What the memory of `tensor` held when `data` was first set after it was made, if that has happened."""
        for target, before, serial in self._replaced.get(tensor._shared_storage(), ()):
            if tensor is target:
                continue
            if not isinstance(tensor._array, Node):
                raise TraceError(
                    f"setting `data` would change a tensor from outside that shares it; {_USE_ASSIGN}"
                )
            if tensor._array.serial < serial:
                return before
        return None

    def _as_view_of(self, root: Node, tensor: Tensor) -> Node:
        if tensor._steps is None:
            return root
        with enable_grad():
            node = self.read(writes.retrace(symbolic(root), steps_between(None, tensor._steps)))
        return node if tensor._base is not None or tensor._edge is not None else detached(node)


def detached(node: Node) -> Node:
    return Node(Role.DETACH, node.spec, (node,)) if node.spec.device is not None else node
