"""A Plan: a graph's kernels, built and bound in order, with each buffer freed after its last use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from neureka_py.base.spec import Spec
from neureka_py.compiler.fusion import FUSIBLE, Group, fuse, operands_of
from neureka_py.compiler.lowering import build_kernel
from neureka_py.compiler.memory import assign_memory
from neureka_py.compiler.profiling import Profile
from neureka_py.compiler.reuse import compile_in_place
from neureka_py.compiler.simplify import simplify
from neureka_py.compiler.sinking import sink_views
from neureka_py.compiler.steps import Step, in_sequence, linked
from neureka_py.ir.graph import Graph, Node, Role
from neureka_py.ir.kernel import Array
from neureka_py.runtime.device import device_of

_OWN_MEMORY = (Role.MAP, Role.REDUCE, Role.OPAQUE, Role.PART, Role.FILLED)


@dataclass(frozen=True)
class Plan:
    run: Callable[..., Sequence[Array]]
    specs: tuple[Spec, ...]
    steps: Sequence[Step]
    inputs: Sequence[Node]
    outputs: Sequence[Node]


def make_plan(
    graph: Graph,
    specs: Sequence[Spec],
    aliases: Collection[int] = (),
    is_replayed: bool = False,
    profile: Profile | None = None,
) -> Plan:
    """`aliases` are the outputs that may share an input's memory. The others get their own."""
    promised = [node.spec for node in graph.outputs]
    lowered = assign_memory(sink_views(simplify(graph, specs)), promised, aliases)
    outputs = lowered.outputs[: len(promised)]
    groups = [group for group in fuse(lowered) if group.nodes[0].role is not Role.PART]
    steps = _steps(groups, {node.root for node in outputs})
    to_run: Sequence[Step]
    if profile is not None:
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
        offer = producer.choice
        if offer is None or not offer.takes_epilogue or producer.has_effects:
            continue
        # Fusing delays the producer until here, so none of its inputs may have been overwritten meanwhile.
        if readers[producer] == 1 and not any(each.root in overwritten for each in producer.inputs):
            kernel, arguments, results = build_kernel(group, readers)
            if launcher := offer.with_epilogue(producer, kernel, arguments.index(producer)):
                arguments.remove(producer)
                nodes = [producer, *group.nodes]
                return Step(nodes, launcher.run, [*producer.inputs, *arguments], results, launcher.source)
    return None


def _step(group: Group, crossing: Collection[Node], dying: set[Node]) -> Step:
    node = group.nodes[0]
    if node.role in FUSIBLE:
        return _fused(group, crossing, dying)
    run: Callable[..., Array]
    inputs = node.inputs
    if node.choice is not None:
        run = node.choice.evaluate if node.role is Role.HOST else node.choice.prepare(node)
    elif node.role is Role.LIVE:
        run = node.value
    elif node.role is Role.CAPTURED:
        run = partial(getattr, node.value, "_array")
    elif node.role is Role.LOOP:
        run = _loop(node)
    elif node.role is Role.FILLED:
        run, inputs = lambda array: array, inputs[:1]
    else:
        assert node.role is Role.ALLOCATE, node
        run = partial(device_of(node.spec).allocate, node.spec)
    return Step(group.nodes, run, inputs, node.results)


def _fused(group: Group, crossing: Collection[Node], dying: set[Node]) -> Step:
    device = device_of(group.nodes[0].spec)
    if 0 in group.shape:
        specs = [each.spec for each in group.nodes]
        return Step(group.nodes, lambda: [*map(device.allocate, specs)], [], group.nodes, "no elements")
    kernel, arguments, results = build_kernel(group, crossing)
    spare = [k for k, each in enumerate(arguments) if each in dying and each.role in _OWN_MEMORY]
    launcher = compile_in_place(device, kernel, spare)
    return Step(group.nodes, launcher.run, arguments, results, launcher.source)


def _loop(node: Node) -> Callable[..., Sequence[Array]]:
    """Each graph of a loop has one plan, however often it runs. The condition is read on the host."""
    specs, count = [each.spec for each in node.inputs], len(node.results)
    condition, body = (make_plan(graph, specs) for graph in node.value)
    first = tuple(Node(Role.INPUT, spec) for spec in specs[:count])
    copy = make_plan(Graph(first, first), specs[:count])
    (flag,) = condition.specs

    def run(*arrays: Array) -> Sequence[Array]:
        state, others = copy.run(*arrays[:count]), arrays[count:]
        while device_of(flag).download(condition.run(*state, *others)[0], flag).item():
            state = body.run(*state, *others)
        return state

    return run
