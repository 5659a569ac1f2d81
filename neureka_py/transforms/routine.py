"""The guards and the replay of a trace as generated code, for when only the arguments are new and no result
needs a gradient.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from neureka_py.base import trees
from neureka_py.base.codegen import FunctionWriter
from neureka_py.base.errors import IndexingError
from neureka_py.core.engine import writes
from neureka_py.core.engine.program import Program
from neureka_py.core.engine.tape import edge_of
from neureka_py.core.registry.mode import Mode
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.ir.graph import Node
from neureka_py.runtime import discovery
from neureka_py.runtime.replay import REPLAYING, Replay
from neureka_py.transforms.guards import Guards

DECLINED = object()

Routine = Callable[[Mode, Sequence[object]], Any]
"""Does what `TracedFunction.replay` would for these arguments, or gives DECLINED before it has done anything."""


class Flow(NamedTuple):
    """Where a trace's tensors come from and go to. An input that is no argument stays the same tensor."""

    arguments: Sequence[Tensor]
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
    gradients: Sequence[tuple[Tensor, Tensor | None]]
    returned: Sequence[object]
    structure: trees.Structure


def declining(mode: Mode, arguments: Sequence[object]) -> object:
    return DECLINED


def write_routine(
    program: Program,
    flow: Flow,
    guards: Guards,
    held: Collection[Tensor],
    mode: Mode,
    reads_device: bool,
    kind: type[Replay],
) -> Routine:
    writer = FunctionWriter()
    known = writer.name_of
    names = {id(each): f"a{k}" for k, each in enumerate(flow.arguments)}
    arguments = [*names.values()]
    names |= {id(each): f"r{k}" for k, each in enumerate(flow.outputs)}
    fixed = {*held, *flow.inputs} - {*flow.arguments}
    targets = tuple(flow.inputs[position] for position in program.written)

    def name(value: object) -> str:
        return names.get(id(value)) or known(value)

    def require(*conditions: str) -> None:
        for condition in conditions:
            writer.add(f"if not ({condition}): return {known(DECLINED)}")

    require(f"len(arguments) == {len(arguments)} and mode.trace is None and mode.grad is {known(mode.grad)}")
    require(f"mode.scope.generation is {known(mode.scope.generation)}")
    if reads_device:
        require(f"{writer.call(discovery.device, [])} is {known(discovery.device())}")
    writer.add(f"[{', '.join(arguments)}] = arguments")
    for a, argument in zip(arguments, flow.arguments, strict=True):
        require(
            f"type({a}) is {known(Tensor)} and {a}._spec is {known(argument._spec)} and {a}._frame is None",
            f"type({a}._array) is not {known(Node)} and not {a}.is_virtual",
            f"({a}._edge if {a}._base is None else {writer.call(edge_of, [a])}) is None",
        )
        if targets:
            require(f"{a}._storage is None or {writer.call(_lies_apart, [a, known(targets)])}")
    if targets or flow.gradients:
        require(f"{known(fixed)}.isdisjoint(arguments) and len({{*arguments}}) == {len(arguments)}")
    require(*guards.conditions(writer))
    require(*(f"{name(x)}._spec is {known(x._spec)} and {name(x)}._edge is {known(x._edge)}" for x in fixed))

    if targets:
        writer.add(writer.call(writes.announce, [f"*{known(targets)}"]))
    for owner, _ in flow.gradients:
        writer.add(f"{name(owner)}._grad = None")  # Freed now, so that the new gradient can reuse its memory.
    run = writer.call(program.plan.run, [f"{name(each)}._array" for each in flow.inputs])
    for k, spec in enumerate(program.plan.specs):
        writer.add(f"r{k} = {writer.call(object.__new__, [known(Tensor)])}; r{k}._spec = {known(spec)}")
    writer.add(f"outside = {writer.call(REPLAYING.get, [])}; replay = {writer.call(kind, [])}")
    results = ", ".join(f"r{k}._array" for k in range(len(flow.outputs)))
    writer.add(f"try: {known(REPLAYING)}.set(replay); [{results}] = {run}")
    writer.add(f"except {known(IndexingError)}: replay.lose(); raise")
    writer.add(f"finally: {known(REPLAYING)}.set(outside)")
    for owner, gradient in flow.gradients:
        writer.add(f"{name(owner)}._grad = {name(gradient)}")
    returned = ", ".join(map(name, flow.returned))
    if flow.structure is not None:
        returned = writer.call(trees.unflatten, [known(flow.structure), f"[{returned}]"])
    writer.add(f"return {returned}")
    return writer.finish(["mode", "arguments"])


def _lies_apart(argument: Tensor, targets: Sequence[Tensor]) -> bool:
    storage = argument._shared_storage()
    return not storage.is_borrowed and storage not in [each._storage for each in targets]
