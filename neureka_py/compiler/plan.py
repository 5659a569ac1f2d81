"""A Plan: a graph's kernels, built and bound in order, with each buffer freed after its last use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from neureka_py.base.errors import DispatchError
from neureka_py.base.spec import Spec
from neureka_py.compiler.fusion import FUSIBLE, Group, fuse, operands_of
from neureka_py.compiler.memory import assign_memory
from neureka_py.compiler.reuse import compile_in_place
from neureka_py.compiler.simplify import simplify
from neureka_py.compiler.sinking import sink_views
from neureka_py.compiler.steps import Step, in_sequence, linked
from neureka_py.core.engine import host, resolution
from neureka_py.core.engine.trace import symbolic
from neureka_py.core.registry.algorithm import ExecutionCall
from neureka_py.core.registry.implementations import Prepared
from neureka_py.core.registry.mode import current_mode, keeping_mode, switched
from neureka_py.core.registry.scope import Scope
from neureka_py.core.tensors.tensor import Tensor, wrap
from neureka_py.ir.graph import Graph, Node, Role
from neureka_py.ir.kernel import build_kernel
from neureka_py.runtime.device import Array

_OWN_MEMORY = (Role.MAP, Role.REDUCE, Role.OPAQUE, Role.FILLED)


@dataclass(frozen=True)
class Plan:
    run: Callable[..., Sequence[Array]]
    specs: tuple[Spec, ...]
    steps: Sequence[Step]
    inputs: Sequence[Node]
    outputs: Sequence[Node]


def make_plan(graph: Graph, specs: Sequence[Spec], aliases: Collection[int], is_replayed: bool) -> Plan:
    """`aliases` are the outputs that may share an input's memory. The others get their own."""
    promised = [node.spec for node in graph.outputs]
    lowered = assign_memory(sink_views(simplify(graph, specs)), promised, aliases)
    outputs = lowered.outputs[: len(promised)]
    groups = fuse(lowered)
    steps = _steps(groups, {node.root for node in outputs})
    to_run: Sequence[Step]
    if profile := current_mode().scope.profile:
        to_run = [step._replace(run=profile.timed(step)) for step in steps]
    else:
        to_run = linked(steps, outputs, is_replayed)
    run = in_sequence(lowered.inputs, to_run, outputs)
    return Plan(run, tuple(node.spec for node in outputs), steps, lowered.inputs, outputs)


def _steps(groups: Sequence[Group], outputs: set[Node]) -> list[Step]:
    reads: dict[Group, set[Node]] = {}
    for group in groups:
        members = set(group.nodes)
        reads[group] = {
            each.root for node in group.nodes for each in operands_of(node) if each not in members
        }
    readers = Counter(chain(outputs, *reads.values()))
    absorbing: dict[Group, Step] = {}
    overwritten: set[Node] = set()
    for group in groups:
        if step := _after_its_producer(group, readers, overwritten):
            absorbing[group] = step
            reads[group].update(each.root for each in step.arguments)
        overwritten.update(node.inputs[1].root for node in group.nodes if node.role is Role.STORE)
    absorbed = {step.nodes[0] for step in absorbing.values()}
    last_readers = {node: group for group in groups for node in reads[group] if node not in outputs}
    return [
        absorbing.get(group)
        or _step(group, readers, {node for node in reads[group] if last_readers.get(node) is group})
        for group in groups
        if group.nodes[0] not in absorbed
    ]


def _after_its_producer(group: Group, readers: Counter[Node], overwritten: set[Node]) -> Step | None:
    """One step for an elementwise group and the kernel before it, where that kernel offers to do both."""
    if any(node.role is not Role.MAP for node in group.nodes):
        return None
    for producer in dict.fromkeys(each.root for node in group.nodes for each in node.inputs):
        offer = producer.choice and getattr(producer.choice.implementation, "followed_by", None)
        # Put off until now, the producer must not miss a value that has been overwritten meanwhile.
        if offer and readers[producer] == 1 and not any(each.root in overwritten for each in producer.inputs):
            kernel, arguments, results = build_kernel(group, readers)
            if launcher := offer(_call_of(producer), kernel, arguments.index(producer)):
                arguments.remove(producer)
                nodes = [producer, *group.nodes]
                return Step(nodes, launcher.run, [*producer.inputs, *arguments], results, launcher.source)
    return None


def _call_of(node: Node) -> ExecutionCall:
    return resolution.call_of(node, list(map(symbolic, node.inputs)), symbolic(node))


def _step(group: Group, crossing: Collection[Node], dying: set[Node]) -> Step:
    node = group.nodes[0]
    device, inputs = node.spec.device, node.inputs
    run: Callable[..., Any]
    if node.role is Role.HOST:
        run = partial(_in_scope, current_mode().scope, host.evaluate_node, node)
    elif node.role is Role.LIVE:
        run = node.value
    elif node.role is Role.CAPTURED:
        run = partial(getattr, node.value, "_array")
    elif node.role is Role.FILLED:
        run, inputs = lambda array: array, inputs[:1]
    elif node.role is Role.OPAQUE:
        run = _opaque(node)
    elif node.role in FUSIBLE and device is not None and 0 in group.shape:
        specs = [each.spec for each in group.nodes]
        return Step(group.nodes, lambda: [*map(device.allocate, specs)], [], group.nodes, "no elements")
    elif node.role in FUSIBLE and device is not None:
        kernel, arguments, results = build_kernel(group, crossing)
        spare = [k for k, each in enumerate(arguments) if each in dying and each.role in _OWN_MEMORY]
        launcher = compile_in_place(device, kernel, spare)
        return Step(group.nodes, launcher.run, arguments, results, launcher.source)
    else:
        assert node.role is Role.ALLOCATE and device is not None, node
        run = partial(device.allocate, node.spec)
    return Step(group.nodes, run, inputs, [node])


def _opaque(node: Node) -> Callable[..., Array]:
    assert node.choice is not None
    implementation, name = node.choice.implementation, node.choice.algorithm.name
    if isinstance(implementation, Prepared):
        return implementation.prepare(_call_of(node))
    if not callable(implementation):
        raise DispatchError(f"algorithm '{name}' of {node.name} has no usable implementation")
    specs, promised = [each.spec for each in node.inputs], node.spec

    def run_plain(*arrays: Array) -> Array:
        result = implementation(resolution.call_of(node, list(map(wrap, arrays, specs)), symbolic(node)))
        if not isinstance(result, Tensor) or (result.shape, result.device) != (
            promised.shape,
            promised.device,
        ):
            found = (
                f"{result._spec} on {result.device}" if isinstance(result, Tensor) else type(result).__name__
            )
            raise DispatchError(
                f"algorithm '{name}' of {node.name} returned {found}, not a {promised} tensor on {promised.device}"
            )
        # A copy, since the function may have returned an input, or a tensor that it keeps.
        return result.astype(promised.dtype, order="C")._array

    return partial(_in_scope, current_mode().scope, run_plain)


@keeping_mode
def _in_scope(scope: Scope, function: Callable[..., Any], *arguments: Any) -> Any:
    with switched(scope=scope, grad=False):
        return function(*arguments)
