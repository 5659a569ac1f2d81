"""The tape: which call made which tensor. Gradients run back along it, and tangents run forward."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from typing import TYPE_CHECKING, TypeAlias

from neureka_py.base.dtypes import DType
from neureka_py.base.errors import AutogradError, ShapeError
from neureka_py.base.locks import SafeLock
from neureka_py.base.shapes import Shape
from neureka_py.base.spec import NUMBER_SPECS, Spec
from neureka_py.core.engine import calls, conversion, writes
from neureka_py.core.engine import trace as traces
from neureka_py.core.registry.mode import current_mode, enable_grad, with_grad
from neureka_py.core.registry.scope import ScopedCache
from neureka_py.core.tensors.storage import Storage, ViewStep, steps_between
from neureka_py.core.tensors.tensor import Edge, Operand, TapeEntry, Tensor, as_operand, wrap
from neureka_py.ir.kernel import Array
from neureka_py.runtime.device import Device

if TYPE_CHECKING:
    from neureka_py.core.engine.linearization import Linearization

# A saved value: array, spec, storage, the storage's version when it was saved, and view steps.
_Saved: TypeAlias = tuple[Array, Spec, Storage | None, int, ViewStep | None]
next_serial = itertools.count().__next__
_ONES: ScopedCache[Spec, Tensor] = ScopedCache()
_accumulating = SafeLock()  # Threads may share a parameter.


class Leaf(TapeEntry):
    """Where gradients arrive. An argument of `nk.grad` is a leaf too, and has an edge if an outer gradient needs it."""

    __slots__ = ("tensor",)

    def __init__(self, tensor: Tensor | None, outer: Edge | None = None) -> None:
        self.tensor = None if tensor is None else weakref.ref(tensor)
        self.edges = (outer,)
        self.serial = next_serial()


class Record(TapeEntry):
    """One call, with the values that its derivative needs and the versions that they had."""

    __slots__ = ("linearization", "saved")

    def __init__(
        self, linearization: Linearization, edges: Sequence[Edge | None], saved: list[_Saved]
    ) -> None:
        self.linearization, self.edges = linearization, edges
        self.saved: list[_Saved] | None = saved
        self.serial = next_serial()

    def intact(self) -> list[_Saved]:
        if self.saved is None:
            raise AutogradError(
                "backward has already run through this computation and freed its values; "
                "compute it again, or pass retain_graph=True the first time"
            )
        for _, spec, storage, version, _ in self.saved:
            if storage is not None and (
                storage.version != version or (storage.is_borrowed and not storage.is_as_lent())
            ):
                raise AutogradError(
                    f"a {spec} tensor that the gradient of {self.linearization} needs was overwritten "
                    "after it was used; write to a .clone(), or write after backward"
                )
        return self.saved

    def values(self) -> list[Tensor]:
        """The saved values as tensors, at their places on the tape."""
        values, linearization = [], self.linearization
        for (data, spec, storage, _, steps), position in zip(self.intact(), linearization.saved, strict=True):
            value, result = wrap(data, spec), position - len(self.edges)
            value._storage, value._steps = storage, steps
            if result < 0:
                value._edge = self.edges[position]
            elif result in linearization.differentiable:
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


def edges_of(operands: Iterable[object]) -> list[Edge | None] | None:
    """Each operand's edge, or None if none has one."""
    edges, is_tracked = [], False
    for operand in operands:
        edge = None
        if isinstance(operand, Tensor):
            edge = operand._edge if operand._base is None else edge_of(operand)
        edges.append(edge)
        is_tracked = is_tracked or edge is not None
    return edges if is_tracked else None


def rerouted(tensor: Tensor, edge: Edge | None) -> Tensor:
    """The same tensor, at another place on the tape."""
    alias = tensor._alias(edge)
    if current_mode().trace is not None:
        alias._array = traces.active_trace().read(tensor)
    return alias


def record(
    linearization: Linearization,
    operands: Sequence[Operand],
    edges: Sequence[Edge | None],
    results: Sequence[Tensor],
    is_traced: bool,
) -> None:
    saved: list[_Saved] = []
    count = len(edges)
    for position in linearization.saved:
        value = operands[position] if position < count else results[position - count]
        if is_traced:
            # A node never changes, so a trace keeps the old value whatever is written later.
            saved.append((traces.active_trace().read(value), as_operand(value)._spec, None, 0, None))
        elif isinstance(value, Tensor):
            storage = value._storage or value._shared_storage()
            if storage.is_borrowed:  # Writes through numpy or DLPack would not change the version.
                value = writes.copy_keeping_history(value, None)
                storage = value._shared_storage()
            storage.is_saved = True
            saved.append((value._array, value._spec, storage, storage.version, value._steps))
        else:
            saved.append((value, NUMBER_SPECS[type(value)], None, 0, None))
    entry = Record(linearization, edges, saved)
    for position in linearization.differentiable:
        results[position]._edge = (entry, position)


def backward(output: Tensor, error: object, retain: bool, create_graph: bool) -> None:
    edge = edge_of(output)
    if edge is None:
        raise AutogradError("this tensor depends on none that has requires_grad=True, or was made in no_grad")
    with_grad(create_graph, _accumulate, output, edge, error, retain)


def _accumulate(output: Tensor, edge: Edge, error: object, retain: bool) -> None:
    taken, trace = {id(error)}, current_mode().trace
    for leaf, gradient in pull_back([(edge, seed_for(output, error))], retain).items():
        tensor = None if leaf.tensor is None else leaf.tensor()
        if tensor is None or tensor._edge is None:
            continue
        if gradient._spec.device is not tensor._spec.device:
            gradient = gradient.to(tensor.device)
        with _accumulating:
            earlier = tensor._grad if trace is None else traces.active_trace().gradient(tensor)
            tensor.grad = (owned(gradient, taken) if earlier is None else earlier + gradient)._as_weak_as(
                tensor
            )


def seed_for(output: Tensor, error: object) -> Tensor:
    """`error` in the shape and dtype of `output`. A number is stored once, however large the shape."""
    mode = current_mode()
    if error is None and mode.trace is None:
        # The cached tensor has a storage, which tells `owned` to copy it before it becomes a gradient.
        return _ONES.get(mode.scope, output._spec, _one_like, output)
    if error is None or isinstance(error, int | float):
        request = (output.shape, output.dtype, output.device)
        return calls.run(_constant, request, (1 if error is None else error,))  # type: ignore[no-any-return]
    if isinstance(error, Tensor) and error._spec is output._spec.strong:
        return error
    return _fitted_error(
        output, error if isinstance(error, Tensor) else conversion.tensor(error, output.dtype, output.device)
    )


def _fitted_error(output: Tensor, error: Tensor) -> Tensor:
    calls.common_device([output._spec, error._spec])
    if error.shape != output.shape and error.size != 1:
        raise ShapeError(f"the error has shape {error.shape}, but the tensor has shape {output.shape}")
    if error.dtype != output.dtype or error.is_weak:
        error = error.astype(output.dtype)
    return error if error.shape == output.shape else error.reshape(()).broadcast_to(output.shape)


def owned(gradient: Tensor, taken: set[int]) -> Tensor:
    """`gradient`, or a copy if anything else can see its memory."""
    if gradient._storage is not None or id(gradient) in taken or not gradient._spec.is_dense:
        return gradient.clone()
    taken.add(id(gradient))
    return gradient


def pull_back(
    seeds: Iterable[tuple[Edge, Tensor]], retain: bool, within: Collection[TapeEntry] | None = None
) -> dict[Leaf, Tensor]:
    """The gradient at each leaf. Given `within`, nothing outside it is visited."""
    mode = current_mode()
    errors: dict[TapeEntry, dict[int, Tensor]] = {}
    queue: list[tuple[int, TapeEntry]] = []
    arrived: dict[Leaf, Tensor] = {}
    sent: Iterable[tuple[Edge | None, Tensor]] = seeds
    while True:
        for edge, error in sent:
            if edge is None or (within is not None and edge[0] not in within):
                continue
            entry, position = edge
            waiting = errors.get(entry)
            if waiting is None:
                errors[entry] = {position: error}
                heappush(queue, (-entry.serial, entry))
            else:
                waiting[position] = waiting[position] + error if position in waiting else error
        if not queue:
            return arrived
        entry = heappop(queue)[1]  # The latest entry has all its errors, since its users came later still.
        waiting = errors.pop(entry)
        if isinstance(entry, Leaf):
            arrived[entry] = waiting[0]
            sent = ((entry.edges[0], waiting[0]),)
            continue
        assert isinstance(entry, Record)
        if mode.trace is not None:
            traces.active_trace().passes(entry, frees=not retain)
        sent = entry.linearization.pull_back(entry, waiting, mode)
        if entry.saved and not retain:
            entry.saved = None


def push_forward(tangents: Mapping[Edge, Tensor], through: Iterable[TapeEntry]) -> dict[Edge, Tensor]:
    """The tangent at every edge that `tangents` reach."""
    mode, found = current_mode(), dict(tangents)
    for entry in sorted(through, key=lambda each: each.serial):
        incoming = {position: found[edge] for position, edge in enumerate(entry.edges) if edge in found}
        if not incoming:
            continue
        if isinstance(entry, Leaf):
            found[entry, 0] = incoming[0]
        else:
            assert isinstance(entry, Record)
            outgoing = entry.linearization.push_forward(entry.values(), incoming, mode)
            found.update({(entry, position): tangent for position, tangent in outgoing})
    return found


def between(leaves: Sequence[Leaf], ends: Iterable[Edge | None]) -> tuple[set[TapeEntry], bool]:
    """The entries on a path from `leaves` to `ends`, and whether the ends depend on anything else."""
    first = min((leaf.serial for leaf in leaves), default=0)
    seen: set[TapeEntry] = set()
    pending, reaches_further = list(ends), False
    while pending:
        edge = pending.pop()
        if edge is not None and edge[0] not in seen:
            if edge[0].serial < first:
                reaches_further = True
            else:
                seen.add(edge[0])
                pending.extend(edge[0].edges)
    on_path: set[TapeEntry] = set(leaves)
    for entry in sorted(seen, key=lambda each: each.serial):
        if any(edge is not None and edge[0] in on_path for edge in entry.edges):
            on_path.add(entry)
        elif isinstance(entry, Leaf) and entry.tensor is not None:
            reaches_further = True
    return on_path, reaches_further


def _one_like(output: Tensor) -> Tensor:
    return seed_for(output, 1)._alias(None)


def _constant(request: tuple[Shape, DType, Device], number: Tensor) -> Tensor:
    shape, dtype, device = request
    return number.astype(dtype, device=device).broadcast_to(shape)
