"""Derivatives as syntax trees: the chain rule for elementwise operations, in a form that people can read."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce

from neureka_grammar import syntax
from neureka_grammar.syntax import DERIVATIVE, Call, Input, Literal, Name, Operator, Tree
from neureka_py.base.caches import bounded_cache
from neureka_py.core.registry.algorithm import ADAgent, ExecutionCall
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.language import meaning
from neureka_py.language.expression import CONSTANTS, ParsedExpression, is_indexer, trusted

_ZERO: Tree = Literal(0)
_ONE: Tree = Literal(1)
_COMPARISONS = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def elementwise_agent(derivatives: tuple[str, ...]) -> ADAgent:
    """The AD agent of an operation whose derivative by each input is given as an expression."""

    def reverse(call: ExecutionCall, error: Tensor, index: int) -> Tensor:
        return meaning.evaluate_one(
            _times_error(derivatives[index]), call.inputs, {"y": call.output, "error": error}
        )

    return ADAgent(reverse)


def wrapped(expression: ParsedExpression, by: Tree) -> ParsedExpression:
    """`derivative(result, by)`, for the engine to work out."""
    return _for_each_result(expression, lambda result: Call(DERIVATIVE, children=(result, by)))


def written_out(expression: ParsedExpression, by: Input | Name) -> ParsedExpression:
    """The same derivative as a formula. Parts that are not elementwise stay as `derivative(part, by)`."""
    slopes: dict[str, Tree] = {}
    steps = [each.name for each in expression.tree.children if isinstance(each, syntax.Assignment)]
    if len({*steps, *expression.names}) < len(steps) + len(expression.names):
        return wrapped(expression, by)  # A name changes its meaning along the way.

    def slope(node: Tree, of_children: list[Tree]) -> Tree:
        if isinstance(node, Input) and isinstance(by, Input) and not node.gradient and node.index is None:
            return _ONE
        if isinstance(node, Name) and node.name in slopes:
            return slopes[node.name]
        if not node.children:
            return _ONE if type(node) is type(by) and _identity(node) == _identity(by) else _ZERO
        if all(_is(each, 0) for each in of_children):
            return _ZERO
        return _chain_rule(node, of_children) or Call(DERIVATIVE, children=(node, by))

    for statement in expression.tree.children:
        if isinstance(statement, syntax.Assignment):
            slopes[statement.name] = syntax.fold(statement.children[0], slope)
    return _for_each_result(expression, lambda result: syntax.fold(result, slope))


def _identity(leaf: Tree) -> object:
    return (leaf.index, leaf.gradient) if isinstance(leaf, Input) else getattr(leaf, "name", None)


def _for_each_result(expression: ParsedExpression, change: Callable[[Tree], Tree]) -> ParsedExpression:
    *steps, last = expression.tree.children
    is_several = isinstance(last, syntax.Results)
    last = last.with_children(list(map(change, last.children))) if is_several else change(last)
    return ParsedExpression(syntax.Script(children=(*steps, last)), expression.source)


def _chain_rule(node: Tree, slopes: list[Tree]) -> Tree | None:
    if is_indexer(node) or not isinstance(node, Operator | Call):
        return None
    if isinstance(node, Operator) and len(node.children) > 2 and node.symbol not in ("<<x", "x>>"):
        pairs = list(zip(node.children, slopes, strict=True))

        def join(left: tuple[Tree, Tree], right: tuple[Tree, Tree]) -> tuple[Tree, Tree]:
            pair = Operator(node.symbol, children=(left[0], right[0]))
            return pair, _chain_rule(pair, [left[1], right[1]]) or _ZERO

        if node.symbol == "**":
            return reduce(lambda right, left: join(left, right), reversed(pairs))[1]
        return reduce(join, pairs)[1]
    name = node.name if isinstance(node, Call) else "negative" if len(slopes) == 1 else node.symbol
    called = current_mode().scope.find(name)
    has_keywords = any(isinstance(child, syntax.Keyword) for child in node.children)
    if called is None or called.derivatives is None or has_keywords:
        return None
    terms = [
        _times(_substituted(trusted(text).tree.children[0], node), slope)
        for text, slope in zip(called.derivatives, slopes, strict=False)
        if not _is(slope, 0)
    ]
    return reduce(_plus, terms, _ZERO)


def _substituted(rule: Tree, call: Tree) -> Tree:
    """An operation's derivative rule for one call of it, with conditions on literals decided."""

    def substitute(node: Tree, children: list[Tree]) -> Tree:
        literals = [each.value for each in children if isinstance(each, Literal)]
        match node:
            case Input(index=int(index)):
                return call.children[index]
            case Name(name=name) if name not in CONSTANTS:
                return call
            case Operator(symbol=symbol) if symbol in _COMPARISONS and len(literals) == 2:
                return Literal(_COMPARISONS[symbol](*literals))
            case Operator(symbol="&") if any(value is False for value in literals):
                return Literal(False)
            case Call(name="where") if isinstance(children[0], Literal):
                return children[1] if children[0].value else children[2]
        return node.with_children(children)

    return syntax.fold(rule, substitute)


@bounded_cache(512)
def _times_error(text: str) -> ParsedExpression:
    return ParsedExpression(
        syntax.Script(children=(_times(trusted(text).tree.children[0], Name("error")),)), text
    )


def _times(derivative: Tree, factor: Tree) -> Tree:
    """The product. Where a derivative is 0 by a condition, so is the product, even of an infinite factor."""
    if _is(derivative, 0) or _is(factor, 1):
        return derivative
    if _is(derivative, 1):
        return factor
    if _is(derivative, -1):
        return Literal(-factor.value) if isinstance(factor, Literal) else Operator("-", children=(factor,))
    if isinstance(derivative, Call) and derivative.name == "where":
        condition, *branches = derivative.children
        # A choice between integers is an int64 tensor, which would make float64 of a float32 factor.
        # Only a leaf goes into both branches, or nested formulas would double at each level.
        is_of_numbers = not factor.children and all(isinstance(branch, Literal) for branch in branches)
        if is_of_numbers or any(_is(branch, 0) for branch in branches):
            return Call("where", children=(condition, *(_times(branch, factor) for branch in branches)))
    if isinstance(derivative, Operator) and derivative.symbol == "/" and _is(derivative.children[0], 1):
        return Operator("/", children=(factor, *derivative.children[1:]))
    return Operator("*", children=(derivative, factor))


def _plus(left: Tree, right: Tree) -> Tree:
    return right if _is(left, 0) else left if _is(right, 0) else Operator("+", children=(left, right))


def _is(node: Tree, number: int) -> bool:
    return isinstance(node, Literal) and node.value == number
