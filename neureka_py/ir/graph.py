"""The Graph: immutable nodes that every front door is traced into."""

from __future__ import annotations

import enum
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from neureka_py.base import dtypes
from neureka_py.base.caches import cached_property
from neureka_py.base.dtypes import Number
from neureka_py.base.shapes import Shape
from neureka_py.base.spec import NUMBER_SPECS, Spec, spec_of
from neureka_py.ir.primitive import Primitive


class Role(enum.IntEnum):
    INPUT = enum.auto()
    CONSTANT = enum.auto()  # A Python number, held in `value`.
    CAPTURED = enum.auto()  # A tensor that a definition closed over, held in `value`.
    HOST = enum.auto()  # Arithmetic on Python numbers alone.
    LIVE = enum.auto()  # A number that the Python function in `value` gives anew on every run.
    MAP = enum.auto()
    REDUCE = enum.auto()  # Over the axes in `value`, which it keeps with length 1.
    VIEW = enum.auto()  # Starts `value` elements into its input.
    OPAQUE = enum.auto()  # A kernel of its own.
    LOOP = enum.auto()  # Runs the Loop in `value`.
    PART = enum.auto()  # Result number `value` of an input that has several.

    # The compiler's passes remove these...
    IDENTITY = enum.auto()
    DETACH = enum.auto()
    COMPOSITE = enum.auto()
    ASSEMBLE = enum.auto()

    # ...and bring in these.
    ALLOCATE = enum.auto()
    STORE = enum.auto()  # Writes its first input into its second, once the rest have run.
    FILLED = enum.auto()  # Its first input, once the stores after it have run.


_serials = itertools.count()


class Node:
    """A step and its value. Its serial number is higher than those of its inputs.

    A step with several results has no value itself. Other nodes read its `parts`.
    """

    __slots__ = ("_root", "choice", "inputs", "offset", "parts", "role", "serial", "spec", "value")

    def __init__(
        self,
        role: Role,
        spec: Spec,
        inputs: tuple[Node, ...] = (),
        choice: Primitive | None = None,
        value: Any = None,
    ) -> None:
        self.role, self.inputs, self.choice, self.value = role, inputs, choice, value
        self.spec = spec.strong if spec.is_weak else spec
        self.serial = next(_serials)
        self._root = inputs[0].root if role is Role.VIEW else None
        self.offset: int = inputs[0].offset + value if role is Role.VIEW else 0
        self.parts: tuple[Node, ...] | None = None

    def with_parts(self, specs: Iterable[Spec]) -> Node:
        """Make this a step with several results."""
        self.spec = spec_of((), dtypes.bool, self.spec.device)
        self.parts = tuple(Node(Role.PART, spec, (self,), value=k) for k, spec in enumerate(specs))
        return self

    @property
    def results(self) -> tuple[Node, ...]:
        return (self,) if self.parts is None else self.parts

    @property
    def axes(self) -> tuple[int, ...]:
        """Those that a reduction combines."""
        assert self.role is Role.REDUCE
        return tuple(self.value)

    @property
    def has_effects(self) -> bool:
        """Whether it must run, once and in its turn, even if nothing reads its results."""
        if self.role is Role.LIVE:
            return not self.inputs  # Those with inputs only pick or check a number.
        if self.role is Role.LOOP:
            return any(graph.effects for graph in self.value)
        return self.choice is not None and self.choice.has_effects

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
            return self.choice.name
        return "copy" if self.role is Role.MAP else self.role.name.lower()

    def on(self, inputs: Sequence[Node], spec: Spec | None = None) -> Node:
        """The same step, taken on other inputs."""
        if self.role is Role.PART:
            return inputs[0].results[self.value]  # type: ignore[no-any-return]
        node = Node(self.role, spec or self.spec, tuple(inputs), self.choice, self.value)
        return node if self.parts is None else node.with_parts(part.spec for part in self.parts)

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
    choices: tuple[Primitive, ...] = ()
    """All that the registry chose while it was traced, composites included."""
    effects: tuple[Node, ...] = ()
    """The nodes that run even if nothing reads them: those with effects, in their order, and checks of indices."""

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


class Loop(NamedTuple):
    """Two graphs that take the inputs of their node: first the loop's state, then what it only reads."""

    condition: Graph
    """Gives one bool."""
    body: Graph
    """Gives the next state, contiguous like the first."""
