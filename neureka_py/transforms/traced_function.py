"""One trace of a Python function: when it holds, and how to repeat all that the function did."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from operator import is_not
from typing import Any, TypeVar, cast

from neureka_py.base import trees
from neureka_py.base.errors import IndexingError, TraceError
from neureka_py.core.engine import tape, writes
from neureka_py.core.engine.program import Program, weak_among
from neureka_py.core.engine.trace import detached
from neureka_py.core.registry.arguments import freeze
from neureka_py.core.registry.mode import Mode, keeping_mode, switched
from neureka_py.core.tensors.tensor import Tensor, symbolic
from neureka_py.ir.graph import Node, ancestors
from neureka_py.runtime.discovery import DefaultDevice
from neureka_py.runtime.replay import REPLAYING, ContainedReplay, Replay
from neureka_py.transforms.capture import Capture
from neureka_py.transforms.guards import ABSENT, PLAIN, Guards, Slot
from neureka_py.transforms.routine import Flow, Routine, declining, write_routine

R = TypeVar("R")
# From each tensor that the trace saw to the one that is used in its place now.
Rebound = dict[Tensor, Tensor]


def signature_of(tensor: Tensor) -> tuple[object, ...]:
    edge = tape.edge_of(tensor)
    return (
        (tensor.materialize() if tensor.is_virtual else tensor)._spec,
        edge and type(edge[0]),
        tensor._frame,
    )


class TracedFunction:
    """Tracing runs the function's Python, and records its tensor operations in place of running them."""

    def __init__(self, roots: Sequence[object], arguments: Sequence[Tensor]) -> None:
        self._roots, self._arguments = roots, arguments
        self._guards = Guards(roots)
        self._expected, self._sizes = self._guards.first_values, self._guards.first_sizes
        self._held = {tensor for value in self._expected for tensor in _tensors_in(value)}
        self._signatures = {tensor: signature_of(tensor) for tensor in (*self._held, *arguments)}
        self.is_repeatable = not (self._guards.has_iterators and "next" in self._guards.names)

    @keeping_mode
    def trace(self, call: Callable[[], R], mode: Mode) -> R:
        """Trace `call`, run what it recorded, and return its result."""
        slots, random_states = self._guards.slots(), self._guards.random_states()
        edges = {tensor: tensor._edge for tensor in self._signatures}
        capture, default = Capture(), DefaultDevice(None)
        try:
            with switched(trace=capture):
                returned = default.call(call)
                self._finish_trace(capture, returned, slots, mode)
        except BaseException:
            for slot, value in zip(slots, self._expected, strict=True):
                if slot is not None and any(map(is_traced, _tensors_in(slot.get()))):
                    slot.set(value)
            raise
        finally:
            for tensor, edge in edges.items():
                tensor._edge = edge
        if random_states != self._guards.random_states() or self._guards.arrays_changed():
            self.is_repeatable = False
        # Traced tensors that outlive the call get their values in place, so every reference to them stays valid.
        for traced, result in zip(self._outputs, self._run({}, mode, Replay()), strict=True):
            traced.__dict__ = vars(result)
        for tensor, gradient in capture.gradients.items():
            tensor._grad = gradient
        are_plain = len({*self._arguments}) == len(self._arguments) and not any(
            self._signatures[each][1:] != (None, None) for each in self._arguments
        )
        self._keep_no_values()
        self.routine = self._routine(mode, default.was_read, are_plain)
        return returned

    def rebinding(self, arguments: Sequence[Tensor]) -> Rebound | None:
        """The tensors that have been replaced since the trace, or None if a guard fails and it must be traced again."""
        guards = self._guards
        values = guards.values()
        if len(values) != len(self._expected) or guards.sizes() != self._sizes or guards.arrays_changed():
            return None
        rebound = dict(zip(self._arguments, arguments, strict=True))
        if any(map(is_not, values, self._expected)):
            changed = compress(zip(self._expected, values, strict=True), map(is_not, values, self._expected))
            if not all(_corresponds(old, new, rebound) for old, new in changed):
                return None
            # The trace has one input for a tensor that was held in two places, so both must be replaced.
            if any(
                tensor in rebound and rebound[tensor] is not tensor
                for v in values
                for tensor in _tensors_in(v)
            ):
                return None
        elif any(old in self._held and old is not new for old, new in rebound.items()):
            return None
        # If two traced tensors are now the same one, replay would overwrite a gradient that should add up.
        if self._set_gradients and any(new is not old and new in self._held for old, new in rebound.items()):
            return None
        for tensor, spec, is_tracked in self._checked:
            now = rebound.get(tensor, tensor)
            if now._spec is not spec or (now._edge is not None) is not is_tracked:
                return None
        for owner, placeholder in self._read_gradients:
            gradient = rebound.get(owner, owner)._grad
            if not _corresponds(placeholder, gradient, rebound):
                return None
        return rebound

    def overlaps_writes(self, rebound: Rebound) -> bool:
        """Whether a replaced tensor shares memory with another that is written, which the trace did not see."""
        if not self._program.graph.writes:
            return False
        inputs = [rebound.get(each, each) for each in self._inputs]
        written = [inputs[position] for position in self._program.written]
        storages = {each._shared_storage() for each in written}
        sharing = sum(each._storage in storages for each in inputs)
        return (
            sharing != self._sharing
            or writes.is_borrowed_from(inputs, written)
            or len(storages) < len(written)
            or not self._roots_stay.isdisjoint(old for old, new in rebound.items() if old is not new)
        )

    def replay(self, rebound: Rebound, mode: Mode) -> Any:
        for owner, _ in self._set_gradients if not self._read_gradients else ():
            rebound.get(
                owner, owner
            )._grad = None  # Freed now, so that the new gradient can reuse its memory.
        # As in the trace, plain values are in place before live numbers, such as the rate, are drawn.
        for slot, value in self._assignments:
            if isinstance(value, PLAIN):
                slot.set(value)
        results = self._run(rebound, mode, self._kind())
        now = {**rebound, **dict(zip(self._outputs, results, strict=True))}
        for owner, gradient in self._set_gradients:
            now.get(owner, owner)._grad = None if gradient is None else now.get(gradient, gradient)
        for slot, value in self._assignments:
            if not isinstance(value, PLAIN):
                slot.set(_substituted(value, now))
        leaves = [now.get(each, each) if isinstance(each, Tensor) else each for each in self._returned]
        return trees.unflatten(self._structure, leaves)

    def _run(self, rebound: Rebound, mode: Mode, replay: Replay) -> list[Tensor]:
        inputs = [rebound.get(each, each) for each in self._inputs]
        mode = mode if self._is_differentiable else Mode(mode.scope, False, None, None)
        outside = REPLAYING.get()
        try:
            REPLAYING.set(replay)
            return self._program.results(inputs, mode)
        except IndexingError:
            replay.lose()
            raise
        finally:
            REPLAYING.set(outside)

    def _finish_trace(
        self, capture: Capture, returned: object, slots: Sequence[Slot | None], mode: Mode
    ) -> None:
        """Work out, while still tracing, what the function returned and left behind."""
        self._returned, self._structure = trees.flatten(returned)
        if odd := [each for each in self._returned if not isinstance(each, (Tensor, *PLAIN))]:
            raise TraceError(
                f"a compiled function returns tensors and plain values, in tuples, lists and dicts, "
                f"not {type(odd[0]).__name__}"
            )
        values = self._guards.values()
        self._assignments: list[tuple[Slot, object]] = []
        if self._guards.sizes() == self._sizes:
            for slot, old, new in zip(slots, self._expected, values, strict=True):
                if old is not new and slot is not None and _is_value(new):
                    self._assignments.append((slot, new))
                elif old is not new:
                    self.is_repeatable = False
        else:
            self.is_repeatable = False
        left_behind = values if self.is_repeatable else Guards(self._roots).values()
        self._set_gradients = [each for each in capture.gradients.items() if not is_traced(each[0])]
        kept = [*self._returned, *left_behind, *(gradient for _, gradient in self._set_gradients)]
        self._outputs = list(
            dict.fromkeys(filter(is_traced, (t for value in kept for t in _tensors_in(value))))
        )
        if capture.spent and capture.gathered:
            # A loss is computed even if only its gradient is used, or a label out of range would go unseen.
            used = set(capture.graph(self._outputs).nodes)
            self._outputs += [symbolic(node) for node in capture.gathered if node not in used]
        edges = list(map(tape.edge_of, self._outputs))
        is_open = [edge is not None and edge[0] not in capture.spent for edge in edges]
        graph = capture.graph(self._outputs)
        outputs = tuple(
            node if open_ else detached(node) for node, open_ in zip(graph.outputs, is_open, strict=True)
        )
        self._program = Program(
            replace(graph, outputs=outputs),
            mode.scope,
            pack=list,
            is_replayed=True,
            weak=weak_among(self._outputs),
        )
        self._inputs, self._is_differentiable = capture.captured, any(is_open)
        _refuse_lost_gradients(self._program, self._inputs, list(compress(outputs, is_open)))
        if writes.is_borrowed_from(self._inputs, [self._inputs[k] for k in self._program.written]):
            raise TraceError(
                "a compiled function writes to a tensor whose memory another shares through numpy or DLPack; "
                "use that tensor itself, a view of it, or a clone"
            )
        for check in capture.final_checks:
            check()
        self._read_gradients = list(capture.read_gradients.items())
        storages = {self._inputs[position]._storage for position, _ in graph.writes}
        self._sharing = sum(each._storage in storages for each in self._inputs)
        self._roots_stay = {
            each for each in self._inputs if each._storage in storages and each._steps is not None
        }
        self._kind = Replay if self._must_report_at_once() else ContainedReplay

    def _must_report_at_once(self) -> bool:
        """Whether its caller must learn of a bad index at once, since it would otherwise keep a wrong result."""
        written = {self._inputs[position] for position in self._program.written}
        adds_up = any(gradient is not None for _, gradient in self._read_gradients)
        if not written or adds_up or self._is_differentiable:
            return True
        applied = {gradient for owner, gradient in self._set_gradients if owner in written}
        replaceable = {(each.shape, each.dtype) for each in self._inputs if each not in written}
        return any((each.shape, each.dtype) in replaceable for each in self._outputs if each not in applied)

    def _routine(self, mode: Mode, reads_device: bool, has_plain_arguments: bool) -> Routine:
        written = {self._inputs[position] for position in self._program.written}
        arguments = {*self._arguments}
        has_state = self._assignments or self._read_gradients or not self._held.isdisjoint(arguments)
        is_borrowed = any(each._storage and each._storage.is_borrowed for each in self._inputs)
        writes_plainly = not written or (
            self._sharing == len(written) and not (self._roots_stay or is_borrowed or written & arguments)
        )
        is_usual = self.is_repeatable and writes_plainly and has_plain_arguments
        if self._is_differentiable or has_state or not is_usual:
            return declining
        flow = Flow(
            self._arguments, self._inputs, self._outputs, self._set_gradients, self._returned, self._structure
        )
        return write_routine(self._program, flow, self._guards, self._held, mode, reads_device, self._kind)

    def _keep_no_values(self) -> None:
        """Swap the first call's arguments, gradients and results for placeholders, so that their memory is freed."""
        passing = {
            *self._arguments,
            *self._outputs,
            *(each for _, each in self._read_gradients if each is not None),
        }
        placeholders = {tensor: _placeholder(tensor) for tensor in passing - self._held}

        def swap(value: R) -> R:
            return cast(R, _substituted(value, placeholders))

        gradients = {each for _, each in self._read_gradients}
        checked = {*self._inputs, *self._held} - gradients - set(self._arguments)
        self._checked = [(each, each._spec, each._edge is not None) for each in checked]
        self._arguments, self._inputs = list(map(swap, self._arguments)), list(map(swap, self._inputs))
        self._outputs, self._returned = list(map(swap, self._outputs)), list(map(swap, self._returned))
        self._read_gradients, self._set_gradients = (
            list(map(swap, self._read_gradients)),
            list(map(swap, self._set_gradients)),
        )
        self._assignments = [(slot, swap(value)) for slot, value in self._assignments]
        self._roots_stay = set(map(swap, self._roots_stay))
        del self._signatures


def is_traced(tensor: Tensor) -> bool:
    return isinstance(tensor._array, Node)


def _placeholder(tensor: Tensor) -> Tensor:
    placeholder = object.__new__(Tensor)
    placeholder._array, placeholder._spec = None, tensor._spec
    return placeholder


def _tensors_in(value: object) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _tensors_in(item)


def _is_value(value: object) -> bool:
    return all(map(_is_value, value)) if type(value) is tuple else isinstance(value, (Tensor, *PLAIN))


def _substituted(value: object, replacements: Rebound) -> Any:
    if type(value) is tuple:
        return tuple(_substituted(item, replacements) for item in value)
    return replacements.get(value, value) if isinstance(value, Tensor) else value


def _corresponds(old: Any, new: Any, rebound: Rebound) -> bool:
    """Whether a trace that saw `old` holds for `new`. Tensors that correspond are added to `rebound`."""
    if isinstance(old, Tensor):
        is_alike = isinstance(new, Tensor) and signature_of(new) == signature_of(old)
        return is_alike and rebound.setdefault(old, new) is new
    if type(old) is not type(new) or old is ABSENT:
        return old is new
    if isinstance(old, tuple):
        return len(old) == len(new) and all(
            _corresponds(a, b, rebound) for a, b in zip(old, new, strict=True)
        )
    return old is new or (isinstance(old, PLAIN) and freeze(old) == freeze(new))


def _refuse_lost_gradients(program: Program, inputs: Sequence[Tensor], open_outputs: list[Node]) -> None:
    reached = set(ancestors(open_outputs)) if program.graph.writes else set()
    if any(value in reached and inputs[position].requires_grad for position, value in program.graph.writes):
        raise TraceError(
            "a compiled function writes to a tensor that needs a gradient and then computes a result from it; "
            "write before the call, or detach the result"
        )
