"""`nk.while_loop`. In a trace it is one node, which holds the graphs of its condition and its body."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from neureka_py.base import dtypes, trees
from neureka_py.base.errors import ArgumentError, AutogradError, ShapeError, TraceError
from neureka_py.base.spec import spec_of
from neureka_py.core.engine import conversion
from neureka_py.core.engine.trace import active_trace
from neureka_py.core.registry.mode import is_grad_enabled, is_tracing
from neureka_py.core.registry.promotion import as_device_tensor
from neureka_py.core.tensors.tensor import Tensor, symbolic, wrap
from neureka_py.ir.graph import Graph, Loop, Node, Role, ancestors

State = TypeVar("State")


def while_loop(condition: Callable[[State], Tensor], body: Callable[[State], State], init: State) -> State:
    """`state = body(state)` while `condition(state)` holds, also in a compiled function or a definition.

    The state is a tensor or a number, or tuples, lists and dicts of them. It keeps its shapes and dtypes.
    """
    leaves, structure = trees.flatten(init)
    if not leaves:
        raise ArgumentError("while_loop: the state holds nothing")
    device = next((each.device for each in leaves if isinstance(each, Tensor) and not each.is_number), None)
    first = [as_device_tensor(conversion.operand(each, device)).to(device) for each in leaves]

    def goes_on(state: Sequence[Tensor]) -> list[Tensor]:
        flag = condition(trees.unflatten(structure, state))
        if not isinstance(flag, Tensor) or flag.size != 1:
            raise ShapeError("while_loop: the condition must give a tensor of one value")
        return [flag.astype(dtypes.bool)]

    def step(state: Sequence[Tensor]) -> list[Tensor]:
        following = trees.flatten_like(structure, body(trees.unflatten(structure, state)))
        return [*map(_like, following, state)]

    if is_tracing():
        return cast(State, trees.unflatten(structure, _recorded(goes_on, step, first)))
    state = [each.clone() for each in first]
    while goes_on(state)[0]:
        state = step(state)
    return cast(State, trees.unflatten(structure, state))


def _like(value: object, before: Tensor) -> Tensor:
    """An item of the next state. Only a weak float takes the dtype of the one before."""
    after = as_device_tensor(conversion.operand(value, before.device))
    if after.shape != before.shape or (after.dtype != before.dtype and not after.is_weak):
        raise ArgumentError(
            f"while_loop: the body turns a {before.spec} state into {after.spec}; start with that shape and dtype"
        )
    return after.astype(before.dtype, device=before.device, order="C")._as_weak_as(before)


def _recorded(
    goes_on: Callable[[Sequence[Tensor]], list[Tensor]],
    step: Callable[[Sequence[Tensor]], list[Tensor]],
    first: Sequence[Tensor],
) -> list[Tensor]:
    trace = active_trace()
    starts = [trace.read(each.layout()) for each in first]
    state = tuple(Node(Role.INPUT, each.spec) for each in starts)

    def part(function: Callable[[Sequence[Tensor]], list[Tensor]]) -> Graph:
        written, count = dict(trace.written), len(trace.effects)
        results = function([wrap(x, x.spec)._as_weak_as(like) for x, like in zip(state, first, strict=True)])
        if is_grad_enabled() and any(each.requires_grad for each in (*first, *results)):
            raise AutogradError(
                "a traced while_loop has no derivative; run it in no_grad, or detach what it reads"
            )
        for storage, node in trace.written.items():
            if node is not written.get(storage) and not is_inside(storage.data):
                raise TraceError(
                    "a traced while_loop cannot write to a tensor from outside; make it part of the state"
                )
        graph = Graph(state, tuple(map(trace.read, results)), effects=tuple(trace.effects[count:]))
        del trace.effects[count:]
        return graph

    def is_inside(node: object) -> bool:
        """Whether it was recorded for the loop. An outer tensor that the loop is the first to read is not."""
        is_new = isinstance(node, Node) and node.serial >= state[0].serial
        return is_new and (cast(Node, node).role is not Role.INPUT or node in state)

    graphs = part(goes_on), part(step)
    ends = [end for graph in graphs for end in graph.ends]
    read = [*ends, *(each for node in ancestors(ends, only=is_inside) for each in node.inputs)]
    outer = tuple(node for node in dict.fromkeys(read) if not is_inside(node))
    loop = Loop(*(Graph((*state, *outer), each.outputs, effects=each.effects) for each in graphs))
    node = Node(Role.LOOP, spec_of((), dtypes.bool, first[0].device), (*starts, *outer), value=loop)
    node.with_parts(each.spec for each in state)
    if node.has_effects:
        trace.effects.append(node)
    return [symbolic(each)._as_weak_as(like) for each, like in zip(node.results, first, strict=True)]
