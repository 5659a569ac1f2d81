"""The syntax tree, and ways to walk it that never recurse."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

T = TypeVar("T")

INDEXERS = {
    **dict.fromkeys(("sumJs", "sumjs", "summation"), "sumJs"),
    **dict.fromkeys(("prodJs", "prodjs", "product"), "prodJs"),
}
DERIVATIVE = "derivative"
SPECIAL_FORMS = (*INDEXERS, DERIVATIVE, "left_inline")
"""Names that are written as calls, and are no operations."""
MAX_LENGTH = 1_000_000
# A chain of one of these, such as `a + b + c`, is a single node. Other operators nest to the left.
RUNNING_SYMBOLS = frozenset({"+", "-", "*", "/", "%", "**"})


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    children: tuple[Tree, ...] = field(default=(), kw_only=True)
    position: int = field(default=0, kw_only=True)

    def with_children(self, children: list[Tree]) -> Tree:
        return replace(self, children=tuple(children)) if children else self


@dataclass(frozen=True, eq=False)
class Literal(Tree):
    """A number, a quoted string, True, False, None or `...`."""

    value: Any


@dataclass(frozen=True, eq=False)
class Input(Tree):
    """`I[index]`, or its gradient `Ig[index]`. An index of None is `j`."""

    index: int | None
    gradient: bool = False


@dataclass(frozen=True, eq=False)
class Name(Tree):
    name: str


@dataclass(frozen=True, eq=False)
class Operator(Tree):
    """A unary operator, or a chain of one binary operator between several operands."""

    symbol: str


@dataclass(frozen=True, eq=False)
class Call(Tree):
    name: str


@dataclass(frozen=True, eq=False)
class Keyword(Tree):
    """`name=child` among the arguments of a call."""

    name: str


@dataclass(frozen=True, eq=False)
class Permutation(Tree):
    axes: tuple[int, ...]


class Transposed(Tree):
    """`child.T`."""


class Subscript(Tree):
    """The first child, indexed by the others."""


class Slice(Tree):
    """Start, stop and step, each Literal(None) where left out."""


class Sequence(Tree):
    """A list or tuple."""


class Write(Tree):
    """`target <- value`."""


@dataclass(frozen=True, eq=False)
class Assignment(Tree):
    """`name = child`, as a statement."""

    name: str


class Results(Tree):
    """The several results of a final statement."""


class Script(Tree):
    """Statements in order. The last gives the result."""


Visit = Generator["Visit[Any]", Any, T]


def run(visit: Visit[T]) -> T:
    """Run a recursive generator on an explicit stack: `x = yield f(child)` stands for `x = f(child)`."""
    stack: list[Visit[Any]] = [visit]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
    return result  # type: ignore[no-any-return]


def fold(tree: Tree, combine: Callable[[Tree, list[T]], T]) -> T:
    """Combine each node with its children's results, bottom up. A shared subtree is visited once."""
    done: dict[Tree, T] = {}

    def visit(node: Tree) -> Visit[T]:
        if node not in done:
            results = []
            for child in node.children:
                results.append((yield visit(child)))
            done[node] = combine(node, results)
        return done[node]

    return run(visit(tree))


def walk(tree: Tree, descend: Callable[[Tree], bool] = lambda node: True) -> Iterator[Tree]:
    """Every node in reading order, leaving out what lies below a node that `descend` refuses."""
    stack, seen = [tree], set()
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            yield node
            if descend(node):
                stack.extend(reversed(node.children))
