"""The Graph: immutable nodes that every front door is traced into."""

from __future__ import annotations

import enum
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from neureka_py.base.caches import cached_property
from neureka_py.base.dtypes import DType, Number
from neureka_py.base.spec import NUMBER_SPECS, Shape, Spec

if TYPE_CHECKING:
    from neureka_py.core.registry.algorithm import Algorithm, Verdict
    from neureka_py.core.registry.arguments import Pattern
    from neureka_py.core.registry.implementations import Implementation
    from neureka_py.core.registry.operation import Operation
    from neureka_py.runtime.device import Device


class Role(enum.IntEnum):
    INPUT = enum.auto()
    CONSTANT = enum.auto()  # A Python number, held in `value`.
    CAPTURED = enum.auto()  # A tensor that a definition closed over, held in `value`.
    HOST = enum.auto()  # Arithmetic on Python numbers alone.
    LIVE = enum.auto()  # A number that the Python function in `value` gives anew on every run.
    MAP = enum.auto()
    REDUCE = enum.auto()
    VIEW = enum.auto()  # Starts `value` elements into its input.
    OPAQUE = enum.auto()  # A kernel of its own.

    # Lowering removes these...
    IDENTITY = enum.auto()
    DETACH = enum.auto()
    COMPOSITE = enum.auto()
    ASSEMBLE = enum.auto()

    # ...and brings in these.
    ALLOCATE = enum.auto()
    STORE = enum.auto()  # Writes its first input into its second, once the rest have run.
    FILLED = enum.auto()  # Its first input, once the stores after it have run.


@dataclass(frozen=True, eq=False)
class Choice:
    """How the registry resolved one call."""

    operation: Operation
    pattern: Pattern
    device: Device
    specs: tuple[Spec, ...]
    algorithm: Algorithm
    implementation: Implementation
    verdicts: tuple[Verdict, ...]
    operand_dtypes: tuple[DType, ...] = ()
    body: Graph | None = None


_serials = itertools.count()


class Node:
    """A value. Its serial number is higher than those of its inputs."""

    __slots__ = ("_root", "choice", "inputs", "offset", "role", "serial", "spec", "value")

    def __init__(
        self,
        role: Role,
        spec: Spec,
        inputs: tuple[Node, ...] = (),
        choice: Choice | None = None,
        value: Any = None,
    ) -> None:
        self.role, self.inputs, self.choice, self.value = role, inputs, choice, value
        self.spec = spec.strong if spec.is_weak else spec
        self.serial = next(_serials)
        self._root = inputs[0].root if role is Role.VIEW else None
        self.offset: int = inputs[0].offset + value if role is Role.VIEW else 0

    @property
    def root(self) -> Node:
        """The node whose memory this one reads, from `offset` on: itself, unless it is a view."""
        return self._root or self

    @property
    def space(self) -> Shape:
        """The shape that computing this node loops over."""
        return self.inputs[0].spec.shape if self.role is Role.REDUCE else self.spec.shape

    @property
    def name(self) -> str:
        if self.choice is not None:
            return self.choice.operation.name
        return "copy" if self.role is Role.MAP else self.role.name.lower()

    def on(self, inputs: Sequence[Node], spec: Spec | None = None) -> Node:
        """The same step, taken on other inputs."""
        return Node(self.role, spec or self.spec, tuple(inputs), self.choice, self.value)

    def __repr__(self) -> str:
        return f"<{self.name} {self.spec}>"


def constant(number: Number) -> Node:
    return Node(Role.CONSTANT, NUMBER_SPECS[type(number)], value=number)


def ancestors(
    outputs: Iterable[Node], stop: Iterable[Node] = (), only: Callable[[Node], bool] | None = None
) -> list[Node]:
    """`outputs` and all they come from, inputs first. Nodes in `stop`, or that `only` refuses, end the search."""
    seen, found = set(stop), []
    pending = list(outputs)
    while pending:
        node = pending.pop()
        if node not in seen and (only is None or only(node)):
            seen.add(node)
            found.append(node)
            pending.extend(node.inputs)
    return sorted(found, key=lambda node: node.serial)


@dataclass(frozen=True, eq=False)
class Graph:
    """The nodes between `inputs` and `outputs`. Any node can be an input: a backward graph's are forward's."""

    inputs: tuple[Node, ...]
    outputs: tuple[Node, ...]
    writes: tuple[tuple[int, Node], ...] = ()
    """The position of each input that is overwritten, with its final value."""
    choices: tuple[Choice, ...] = ()
    effects: tuple[Node, ...] = ()
    """The live numbers, which are drawn in order whether or not anything uses them."""

    @property
    def ends(self) -> tuple[Node, ...]:
        return (*self.outputs, *(value for _, value in self.writes), *self.effects)

    @cached_property
    def nodes(self) -> list[Node]:
        return ancestors(self.ends, stop=self.inputs)

    def use_counts(self) -> Counter[Node]:
        return Counter(itertools.chain(self.ends, *(node.inputs for node in self.nodes)))

    def rewritten(
        self, inputs: Sequence[Node], rebuild: Callable[[Node, list[Node]], Node] = Node.on
    ) -> Graph:
        """This graph on other inputs, with `rebuild(node, its new inputs)` in place of each node."""
        new = dict(zip(self.inputs, inputs, strict=True))
        for node in self.nodes:
            new[node] = rebuild(node, [new[each] for each in node.inputs])
        writes = tuple((position, new[value]) for position, value in self.writes)
        outputs, effects = (tuple(new[each] for each in nodes) for nodes in (self.outputs, self.effects))
        return Graph(tuple(inputs), outputs, writes, self.choices, effects)
