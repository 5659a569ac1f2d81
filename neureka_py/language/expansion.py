"""How large an expression grows when it is written out, reckoned before any of that work is done."""

from __future__ import annotations

from typing import NamedTuple

from neureka_grammar import syntax
from neureka_grammar.syntax import DERIVATIVE, Call, Name, Tree
from neureka_py.base.errors import ArgumentError, ExpressionError
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.scope import ScopedCache
from neureka_py.language.expression import ParsedExpression, is_indexer

_COUNTS: ScopedCache[tuple[ParsedExpression, int], int] = ScopedCache()
MAX_STEPS = 1_000_000
MAX_DEFINITION_DEPTH = 40
_STEPS_PER_SLOPE = 2  # What the chain rule adds for each step that it goes through.


class _Extent(NamedTuple):
    steps: int
    """Those that the value depends on."""
    items: int = 0
    """Of a tuple, with those of the tuples in it."""


def count_steps(expression: ParsedExpression, inputs: int, depth: int = 0) -> int:
    """The steps that it takes with this many positional inputs, or an error if they are too many."""
    if depth > MAX_DEFINITION_DEPTH:
        raise ArgumentError(f"definitions nest over {MAX_DEFINITION_DEPTH} deep; does one refer to itself?")
    once = set(syntax.walk(expression.tree, descend=lambda node: not is_indexer(node)))
    named: dict[str, _Extent] = {}
    total = 0

    def measure(node: Tree, children: list[_Extent]) -> _Extent:
        nonlocal total
        if not children:
            return named.get(node.name, _Extent(0)) if isinstance(node, Name) else _Extent(0)
        if isinstance(node, syntax.Assignment):
            named[node.name] = children[0]
        items = sum(child.items + 1 for child in children) if isinstance(node, syntax.Sequence) else 0
        own = items or (inputs if is_indexer(node) else _own_steps(node, children, depth))
        own *= 1 if node in once or is_indexer(node) else inputs
        total += own
        if total > MAX_STEPS:
            raise ExpressionError(
                expression.point_at(
                    f"with sumJs, prodJs, definitions and derivatives written out, "
                    f"this has over {MAX_STEPS:,} steps",
                    node,
                )
            )
        return _Extent(min(total, own + sum(child.steps for child in children)), items)

    syntax.fold(expression.tree, measure)
    return total


def _own_steps(node: Tree, children: list[_Extent], depth: int) -> int:
    if not isinstance(node, Call):
        return max(len(children) - 1, 1)
    if node.name == DERIVATIVE:
        return _STEPS_PER_SLOPE * children[0].steps + 1
    scope = current_mode().scope
    body = getattr(getattr(scope.find(node.name), "definition", None), "expression", None)
    if not isinstance(body, ParsedExpression):
        return len(children)
    return _COUNTS.get(scope, (body, len(children)), count_steps, body, len(children), depth + 1)
