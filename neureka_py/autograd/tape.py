"""The tape: which call made which tensor. Gradients run back along it, and tangents run forward."""

from __future__ import annotations

import heapq
import itertools
import weakref
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from neureka_py.dispatch import calls
from neureka_py.dispatch.mode import Mode, current_mode, enable_grad, switched
from neureka_py.errors import AutogradError, ShapeError
from neureka_py.tensors import conversion, writes
from neureka_py.tensors.storage import steps_between
from neureka_py.tensors.tensor import Tensor, wrap

if TYPE_CHECKING:
    from neureka_py.autograd.linearization import Linearization

# A place on the tape: a record, and which of its results.
Edge: TypeAlias = tuple["Record | Leaf", int]

_serials = itertools.count()
next_serial = _serials.__next__


class Leaf:
    """Where gradients arrive. The argument of `nk.grad` is one too, and may continue along an outer edge."""

    __slots__ = ("edges", "serial", "tensor")

    def __init__(self, tensor: Tensor | None, outer: Edge | None = None) -> None:
        self.tensor = None if tensor is None else weakref.ref(tensor)
        self.edges: Sequence[Edge | None] = (outer,)
        self.serial = next(_serials)


class Record:
    """One call, with the values that its derivative needs and the versions that they had."""

    __slots__ = ("edges", "linearization", "saved", "serial")

    def __init__(
        self, linearization: Linearization, edges: Sequence[Edge | None], saved: list[tuple[Tensor, int]]
    ) -> None:
        self.linearization, self.edges = linearization, edges
        self.saved: list[tuple[Tensor, int]] | None = saved
        self.serial = next(_serials)

    def values(self, with_history: bool) -> list[Tensor]:
        if self.saved is None:
            raise AutogradError(
                "backward has already run through this computation and freed its values; "
                "compute it again, or pass retain_graph=True the first time"
            )
        values = []
        for (value, version), position in zip(self.saved, self.linearization.saved, strict=True):
            if value._storage is not None and value._storage.version != version:
                raise AutogradError(
                    f"a {value._spec} tensor that the gradient of {self.linearization} needs was overwritten "
                    "after it was used; write to a .clone(), or write after backward"
                )
            # A saved result does not hold its own edge, or the record would keep itself alive.
            result = position - len(self.edges)
            if with_history and result in self.linearization.differentiable:
                value = wrap(value._data, value._spec) if value._storage is None else value._alias(None)
                value._edge = (self, result)
            values.append(value)
        return values


def edge_of(tensor: Tensor) -> Edge | None:
    """A tensor's place on the tape. A view's is worked out anew once its base has been written."""
    base = tensor._base
    if base is not None and base._edge is not tensor._base_edge:
        with enable_grad():
            tensor._edge = writes.retrace(base, steps_between(base._steps, tensor._steps))._edge
        tensor._base_edge = base._edge
    return tensor._edge


def edges_of(operands: Iterable[Any]) -> list[Edge | None] | None:
    """Each operand's edge, or None if none has one."""
    edges = [edge_of(each) if isinstance(each, Tensor) else None for each in operands]
    return edges if any(edges) else None


def rerouted(tensor: Tensor, edge: Edge | None) -> Tensor:
    """The same tensor, at another place on the tape."""
    alias, trace = tensor._alias(edge), current_mode().trace
    if trace is not None:
        alias._data = trace.read(tensor)
    return alias


def record(
    linearization: Linearization,
    operands: Sequence[Any],
    edges: Sequence[Edge | None],
    results: Sequence[Tensor],
    mode: Mode,
) -> None:
    saved = []
    values = (*operands, *results)
    for position in linearization.saved:
        value, edge = values[position], edges[position] if position < len(edges) else None
        if mode.trace is not None:
            # A node never changes, so a trace keeps the old value whatever is written later.
            node = mode.trace.read(value)
            kept = wrap(node, calls.as_operand(value)._spec)
            kept._edge = edge
        else:
            kept = value._alias(edge) if isinstance(value, Tensor) else calls.as_operand(value)
        saved.append((kept, 0 if kept._storage is None else kept._storage.version))
    entry = Record(linearization, edges, saved)
    for position in linearization.differentiable:
        results[position]._edge = (entry, position)


def backward(output: Tensor, error: Any, retain: bool, create_graph: bool) -> None:
    edge = edge_of(output)
    if edge is None:
        raise AutogradError("this tensor depends on none that has requires_grad=True, or was made in no_grad")
    with switched(grad=create_graph):
        seed = seed_for(output, error)
        arrived = pull_back([(edge, seed)], retain)
        taken = {id(error)}
        for leaf, gradient in arrived.items():
            tensor = None if leaf.tensor is None else leaf.tensor()
            if tensor is None or tensor._edge is None:
                continue
            earlier = tensor.grad
            gradient = gradient if gradient._spec.device is tensor.device else gradient.to(tensor.device)
            tensor.grad = owned(gradient, taken) if earlier is None else earlier + gradient


def seed_for(output: Tensor, error: Any) -> Tensor:
    """`error` in the shape and dtype of `output`. A number is stored once, however large the shape."""
    if error is None or isinstance(error, int | float):
        subject = (output.shape, output.dtype, output.device)
        return calls.run(_constant, subject, (1 if error is None else error,))  # type: ignore[no-any-return]
    return _fitted_error(
        output, error if isinstance(error, Tensor) else conversion.tensor(error, output.dtype, output.device)
    )


def _fitted_error(output: Tensor, error: Tensor) -> Tensor:
    calls.common_device([output._spec, error._spec])
    if error.shape != output.shape and error.size != 1:
        raise ShapeError(f"the error has shape {error.shape}, but the tensor has shape {output.shape}")
    if error.dtype != output.dtype:
        error = error.astype(output.dtype)
    return error if error.shape == output.shape else error.reshape(()).broadcast_to(output.shape)


def owned(gradient: Tensor, taken: set[int]) -> Tensor:
    """`gradient`, or a copy if anything else can see its memory."""
    if gradient._storage is not None or id(gradient) in taken or not gradient._spec.is_dense:
        return gradient.clone()
    taken.add(id(gradient))
    return gradient


def pull_back(
    seeds: Iterable[tuple[Edge, Tensor]], retain: bool, within: Collection[Record | Leaf] | None = None
) -> dict[Leaf, Tensor]:
    """The gradient at each leaf. Given `within`, nothing outside it is visited."""
    mode = current_mode()
    errors: dict[Record | Leaf, dict[int, Tensor]] = {}
    queue: list[tuple[int, Record | Leaf]] = []
    arrived: dict[Leaf, Tensor] = {}
    sent: Iterable[tuple[Edge | None, Tensor]] = seeds
    while True:
        for edge, error in sent:
            if edge is None or (within is not None and edge[0] not in within):
                continue
            entry, position = edge
            if entry not in errors:
                errors[entry] = {}
                heapq.heappush(queue, (-entry.serial, entry))
            waiting = errors[entry]
            waiting[position] = waiting[position] + error if position in waiting else error
        if not queue:
            return arrived
        entry = heapq.heappop(queue)[1]  # The latest first: all that used its results have reported.
        waiting = errors.pop(entry)
        if isinstance(entry, Leaf):
            arrived[entry] = waiting[0]
            sent = [(entry.edges[0], waiting[0])]
            continue
        if mode.trace is not None:
            mode.trace.passes(entry, frees=not retain)
        shares = entry.linearization.pull_back(entry.values(mode.grad), waiting, mode)
        sent = [(entry.edges[position], share) for position, share in shares]
        if entry.saved and not retain:
            entry.saved = None


def push_forward(tangents: Mapping[Edge, Tensor], through: Iterable[Record | Leaf]) -> dict[Edge, Tensor]:
    """The tangent at every edge that `tangents` reach."""
    mode, found = current_mode(), dict(tangents)
    for entry in sorted(through, key=lambda each: each.serial):
        incoming = {position: found[edge] for position, edge in enumerate(entry.edges) if edge in found}
        if not incoming:
            continue
        if isinstance(entry, Leaf):
            found[entry, 0] = incoming[0]
        else:
            outgoing = entry.linearization.push_forward(entry.values(mode.grad), incoming, mode)
            found.update({(entry, position): tangent for position, tangent in outgoing})
    return found


def between(leaves: Sequence[Leaf], ends: Iterable[Edge | None]) -> tuple[set[Record | Leaf], bool]:
    """The entries on a path from `leaves` to `ends`, and whether the ends depend on anything else."""
    first = min((leaf.serial for leaf in leaves), default=0)
    seen: set[Record | Leaf] = set()
    pending, reaches_further = list(ends), False
    while pending:
        edge = pending.pop()
        if edge is not None and edge[0] not in seen:
            if edge[0].serial < first:
                reaches_further = True
            else:
                seen.add(edge[0])
                pending.extend(edge[0].edges)
    on_path: set[Record | Leaf] = set(leaves)
    for entry in sorted(seen, key=lambda each: each.serial):
        if any(edge is not None and edge[0] in on_path for edge in entry.edges):
            on_path.add(entry)
        elif isinstance(entry, Leaf) and entry.tensor is not None:
            reaches_further = True
    return on_path, reaches_further


def _constant(subject: tuple[Any, ...], number: Tensor) -> Tensor:
    shape, dtype, device = subject
    return number.astype(dtype, device=device).broadcast_to(shape)
