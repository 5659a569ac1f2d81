"""Syntax tree to Neureka's canonical text, which parses back to the same tree."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal

from neureka_grammar import syntax
from neureka_grammar.errors import ParseError
from neureka_grammar.syntax import MAX_LENGTH, Literal, Operator, Tree, Visit

_SIGNS = {"<<x": "«x", "x>>": "x»"}
# Brackets and spaces make a text a few times longer. Only repeating shared subtrees can exceed this.
_MAX_PRINTED = 8 * MAX_LENGTH

_Pieces = list[Tree | str]


def canonical_text(tree: Tree) -> str:
    """One pair of brackets for each operator, single spaces around signs, nothing simplified."""
    pieces: dict[Tree, _Pieces] = {}
    lengths: dict[Tree, int] = {}

    def measure(node: Tree) -> Visit[int]:
        if node not in lengths:
            pieces[node], length = _pieces(node), 0
            for piece in pieces[node]:
                length += len(piece) if isinstance(piece, str) else (yield measure(piece))
            if length > _MAX_PRINTED:
                raise ParseError(f"written out, this has over {_MAX_PRINTED:,} characters", "", 0)
            lengths[node] = length
        return lengths[node]

    syntax.run(measure(tree))
    text: list[str] = []
    pending: _Pieces = [tree]
    while pending:
        piece = pending.pop()
        if isinstance(piece, str):
            text.append(piece)
        else:
            pending.extend(reversed(pieces[piece]))
    return "".join(text)


def _pieces(node: Tree) -> _Pieces:
    children = node.children
    match node:
        case Literal(value=value):
            return [_literal(value)]
        case syntax.Input(index=index, gradient=gradient):
            return [f"I{'g' * gradient}[{'j' if index is None else index}]"]
        case syntax.Name(name=name):
            return [name]
        case Operator():
            return ["(", *_without_brackets(node), ")"]
        case syntax.Call(name=name) if len(children) == 1 and isinstance(children[0], Operator):
            return [f"{name}(", *_without_brackets(children[0]), ")"]
        case syntax.Call(name=name):
            return [f"{name}(", *_joined(children, ", "), ")"]
        case syntax.Keyword(name=name):
            return [f"{name}=", children[0]]
        case syntax.Permutation(axes=axes):
            inner = _without_brackets(children[0]) if isinstance(children[0], Operator) else [children[0]]
            return [f"([{','.join(map(str, axes))}]:(", *inner, "))"]
        case syntax.Transposed():
            return [*_before_suffix(children[0]), ".T"]
        case syntax.Subscript():
            return [*_before_suffix(children[0]), "[", *_joined(children[1:], ", "), "]"]
        case syntax.Slice():
            start, stop, step = ("" if isinstance(b, Literal) and b.value is None else b for b in children)
            return [start, ":", stop, ":", step] if step else [start, ":", stop]
        case syntax.Sequence():
            return ["(", *_joined(children, ", "), ",)" if len(children) == 1 else ")"]
        case syntax.Write():
            return ["(", *_joined(children, " <- "), ")"]
        case syntax.Assignment(name=name):
            return [f"{name} = ", children[0]]
    return _joined(children, ", " if isinstance(node, syntax.Results) else "; ")


def _without_brackets(node: Operator) -> _Pieces:
    first = node.children[0]
    if len(node.children) == 1:
        return [node.symbol, *_before_suffix(first)]
    if node.symbol == "**":  # A minus sign binds looser than the power after it.
        bases = [piece for base in node.children[:-1] for piece in (*_if_negative(base), " ** ")]
        return [*bases, node.children[-1]]
    return _joined(node.children, f" {_SIGNS.get(node.symbol, node.symbol)} ")


def _before_suffix(node: Tree) -> _Pieces:
    # Brackets keep `(2).T` from reading as a decimal point, and `(i)[0]` as an input.
    needs_brackets = isinstance(node, Literal) or (isinstance(node, syntax.Name) and node.name in ("i", "ig"))
    return ["(", node, ")"] if needs_brackets else [node]


def _if_negative(node: Tree) -> _Pieces:
    return ["(", node, ")"] if isinstance(node, Literal) and _literal(node.value)[0] == "-" else [node]


def _joined(nodes: Iterable[Tree], separator: str) -> _Pieces:
    return [piece for node in nodes for piece in (separator, node)][1:]


def _literal(value: object) -> str:
    if value is ...:
        return "..."
    if isinstance(value, float) and value != 0 and not 1e-3 <= abs(value) < 1e7:
        mantissa, _, exponent = f"{Decimal(repr(value)).normalize():E}".partition("E")
        return f"{mantissa}{'' if '.' in mantissa else '.0'}E{int(exponent)}"
    return repr(value)
