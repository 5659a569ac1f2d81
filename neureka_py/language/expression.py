"""A ParsedExpression: parsed text whose names have been checked against the registry."""

from __future__ import annotations

import math
from functools import reduce

import neureka_grammar
from neureka_grammar import syntax
from neureka_grammar.syntax import (
    DERIVATIVE,
    INDEXERS,
    RUNNING_SYMBOLS,
    SPECIAL_FORMS,
    Call,
    Input,
    Literal,
    Name,
    Operator,
    Tree,
)
from neureka_py.base import disk_cache, dtypes
from neureka_py.base.caches import bounded_cache, cached_property
from neureka_py.base.errors import ArgumentError, ExpressionError, UnknownNameError, suggest_operation
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.registry.scope import ScopedCache

_EXPRESSIONS: ScopedCache[str, ParsedExpression] = ScopedCache()
CONSTANTS: dict[str, object] = {"pi": math.pi, "inf": math.inf, "nan": math.nan, **dtypes.NUMERIC}


class ParsedExpression:
    """A tree, the text that its positions refer to, and the inputs that it reads."""

    def __init__(self, tree: Tree, source: str) -> None:
        self.tree, self.source = tree, source
        nodes = list(syntax.walk(tree))
        inputs = [node for node in nodes if isinstance(node, Input)]
        self.arity = 1 + max((node.index for node in inputs if node.index is not None), default=-1)
        self.takes_any_number = any(is_indexer(node) for node in nodes)
        self._gradients = {node.index for node in inputs if node.gradient}
        self.reads_gradients = bool(self._gradients)
        self.writes = any(isinstance(each, syntax.Write) for each in tree.children)
        self.reads_after_writing = any(isinstance(each, syntax.Write) for each in tree.children[:-1])
        self.varied = [
            node.children[1] for node in nodes if isinstance(node, Call) and node.name == DERIVATIVE
        ]
        """The inputs that `derivative(...)` differentiates by."""
        known = set(CONSTANTS)
        names: dict[str, None] = {}
        for statement in tree.children:
            for node in syntax.walk(statement):
                if isinstance(node, Name) and node.name not in known:
                    names[node.name] = None
            if isinstance(statement, syntax.Assignment):
                known.add(statement.name)
        self.names = tuple(names)

    @cached_property
    def text(self) -> str:
        try:
            return neureka_grammar.canonical_text(self.tree)
        except neureka_grammar.ParseError as error:
            raise ExpressionError(error.reason) from None

    @property
    def called(self) -> list[str]:
        """The names of the functions that it calls."""
        return [node.name for node in syntax.walk(self.tree) if isinstance(node, Call)]

    def gradients(self, count: int) -> list[int]:
        """The inputs whose gradients it reads, out of `count`."""
        return [index for index in range(count) if index in self._gradients or None in self._gradients]

    def point_at(self, reason: str, node: Tree) -> str:
        return neureka_grammar.point_at(reason, self.source, node.position)


def expression_of(text: str) -> ParsedExpression:
    """The checked expression in canonical spelling, cached in the current scope."""
    if not isinstance(text, str):
        raise ArgumentError(f"an expression is a string, not {type(text).__name__}")
    return _EXPRESSIONS.get(current_mode().scope, text, _checked, text)


@bounded_cache(512)
def trusted(text: str) -> ParsedExpression:
    """One of the library's own expressions, whose names are only looked up when it runs."""
    return ParsedExpression(_parse(text), text)


def is_indexer(node: Tree) -> bool:
    return isinstance(node, Call) and node.name in INDEXERS


def _parse(text: str) -> syntax.Script:
    try:
        return neureka_grammar.parse(text, disk_cache)
    except neureka_grammar.ParseError as error:
        raise ExpressionError(str(error)) from None


def _checked(text: str) -> ParsedExpression:
    def mistake(reason: str, node: Tree, kind: type[ExpressionError] = ExpressionError) -> ExpressionError:
        return kind(neureka_grammar.point_at(reason, text, node.position))

    def respell(node: Tree, children: list[Tree]) -> Tree:
        if not isinstance(node, Call):
            return node.with_children(children)
        if node.name in SPECIAL_FORMS:
            if special := _special_form(node, children, is_statement=node in statements):
                return special
            usage = {DERIVATIVE: "derivative(e, I[0])", "left_inline": "'target <- e', as a whole statement"}
            raise mistake(f"write {usage.get(node.name, f'{node.name}(e)')}", node)
        scope = current_mode().scope
        if scope.find(node.name) is None:
            hint = suggest_operation(node.name, [*scope.names(), *INDEXERS])
            raise mistake(f"unknown function '{node.name}'{hint}", node, UnknownNameError)
        try:
            return _canonical_call(node, children)
        except ArgumentError as error:
            raise mistake(f"{node.name}: {error}", node) from None

    parsed = _parse(text)
    statements = set(parsed.children)
    tree = syntax.fold(parsed, respell)
    for node in syntax.walk(tree, descend=lambda node: not is_indexer(node)):
        if isinstance(node, Input) and node.index is None:
            raise mistake("I[j] has a meaning only inside sumJs(...) or prodJs(...)", node)
        if isinstance(node, syntax.Assignment) and node.name in CONSTANTS:
            raise mistake(f"'{node.name}' is a constant; choose another name", node)
    expression = ParsedExpression(tree, text)
    steps: set[str] = set()
    for statement in tree.children:
        if isinstance(statement, syntax.Assignment):
            steps.add(statement.name)
        elif isinstance(statement, syntax.Write) and not _is_input(written_input(statement), steps):
            raise mistake("'<-' writes to an input, or to a slice or permutation of one", statement)
    return expression


def written_input(write: Tree) -> Tree:
    """What a write's target is a view of."""
    target = write.children[0]
    while isinstance(target, syntax.Subscript | syntax.Transposed | syntax.Permutation):
        target = target.children[0]
    return target


def _is_input(target: Tree, steps: set[str]) -> bool:
    if isinstance(target, Name):
        return target.name not in steps and target.name not in CONSTANTS
    return isinstance(target, Input)


def _special_form(node: Call, arguments: list[Tree], is_statement: bool) -> Tree | None:
    if any(isinstance(each, syntax.Keyword) for each in arguments):
        return None
    if len(arguments) != (1 if node.name in INDEXERS else 2):
        return None
    if node.name == "left_inline":
        return syntax.Write(children=tuple(arguments), position=node.position) if is_statement else None
    by = arguments[-1]
    if node.name == DERIVATIVE and not (isinstance(by, Name) or (isinstance(by, Input) and not by.gradient)):
        return None
    return Call(INDEXERS.get(node.name, node.name), children=tuple(arguments), position=node.position)


def _canonical_call(node: Call, arguments: list[Tree]) -> Tree:
    operation, position = current_mode().scope.operation(node.name), node.position
    positional = [each for each in arguments if not isinstance(each, syntax.Keyword)]
    *leading, last = arguments or [node]
    axes = tuple(each.value for each in leading if isinstance(each, Literal) and type(each.value) is int)
    if node.name == "permute" and 0 < len(axes) == len(leading) and last in positional:
        if max(map(abs, axes)) >= 10**9:
            raise ArgumentError("an axis has at most nine digits")
        return syntax.Permutation(axes, children=(last,), position=position)
    symbol = operation.symbol
    if symbol in _INFIX and len(positional) == len(arguments) >= 2:
        if symbol in RUNNING_SYMBOLS:
            return Operator(symbol, children=tuple(arguments), position=position)
        if len(arguments) == 2 or symbol in ("@", "x"):
            return reduce(lambda a, b: Operator(symbol, children=(a, b), position=position), arguments)
    if operation.name in ("min", "max") and len(positional) > 1:
        raise ArgumentError(
            f"for the {operation.name}imum of two write {operation.name}imum(a, b); for an axis, axis="
        )
    keywords = {each.name: 0 for each in arguments if isinstance(each, syntax.Keyword)}
    parameters = operation.parameters
    parameters.join(*parameters.split(parameters.packed([0] * len(positional)), keywords))
    return Call(operation.printed or node.name, children=tuple(arguments), position=position)


_INFIX = RUNNING_SYMBOLS | {"//", "@", "x", "&", "|", "<", "<=", ">", ">=", "==", "!="}
