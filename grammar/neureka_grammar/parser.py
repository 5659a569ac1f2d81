"""Text to syntax tree. Mistakes are reported, never repaired."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from pathlib import Path

import lark
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from neureka_grammar import syntax
from neureka_grammar.errors import ParseError
from neureka_grammar.syntax import MAX_LENGTH, RUNNING_SYMBOLS, Literal, Operator, Tree
from neureka_grammar.table_cache import TableCache

_MAX_DIGITS = 400
_WORDS = {"True": True, "False": False, "None": None}
_SPELLINGS = {"«x": "<<x", "x»": "x>>", "^": "**"}


def parse(text: str, table_cache: TableCache | None) -> syntax.Script:
    try:
        if len(text) > MAX_LENGTH:
            raise _LocatedError(f"an expression may have at most {MAX_LENGTH:,} characters", MAX_LENGTH)
        script: object = _parser(table_cache).parse(text)
        assert isinstance(script, syntax.Script)  # `_TreeBuilder` runs during the parse.
        _check_statements(script, text)
    except _LocatedError as mistake:
        raise ParseError(mistake.args[0], text, mistake.args[1]) from None
    except UnexpectedCharacters as error:
        hint = ": there are no methods or modules, so write sum(a), not a.sum()" * (error.char == ".")
        raise ParseError(
            f"unexpected character {error.char!r}{hint}", text, error.pos_in_stream or 0
        ) from None
    except UnexpectedToken as error:
        position = len(text.rstrip()) if error.token.type == "$END" else error.token.start_pos or 0
        raise ParseError(_describe(error), text, position) from None
    return script


@cache
def _parser(table_cache: TableCache | None) -> Lark:
    grammar = Path(__file__).with_name("neureka.lark").read_text("utf-8")
    key = "\n".join([lark.__version__, sys.version, grammar])
    if table_cache is not None and (saved := table_cache.read("grammar", key)):
        return Lark.load(BytesIO(saved))
    parser = Lark(grammar, parser="lalr", transformer=_TreeBuilder())
    if table_cache is not None:
        parser.save(tables := BytesIO())
        table_cache.write("grammar", key, tables.getvalue())
    return parser


def _describe(error: UnexpectedToken) -> str:
    found = "the expression ends too early" if error.token.type == "$END" else f"unexpected '{error.token}'"
    accepted = error.accepts or error.expected
    if "NUMBER" in accepted:
        return f"{found}: expected a number, an input, a name or '('"
    closing = " or ')'" if "RPAR" in accepted else " or ']'" if "RSQB" in accepted else ""
    return f"{found}: expected an operator{closing}"


def _check_statements(script: syntax.Script, text: str) -> None:
    *earlier, last = script.children
    for statement in earlier:
        if not isinstance(statement, syntax.Assignment | syntax.Write):
            raise _LocatedError("this result is never used: name it, as in 'h = ...;'", statement.position)
    if isinstance(last, syntax.Assignment):
        raise _LocatedError(f"the last statement must give a result: add '; {last.name}'", last.position)
    statements = set(script.children)
    for node in syntax.walk(script):
        if not isinstance(node, syntax.Write):
            continue
        if re.match(r"<-[0-9.]", text[node.position : node.position + 3]):
            raise _LocatedError("ambiguous: write '< -' to compare or '<- ' to assign", node.position)
        if node not in statements:
            raise _LocatedError("'<-' must be a whole statement; write '< -' to compare", node.position)


class _LocatedError(Exception):
    """A reason and a position, raised where the text is not available. `parse` makes a ParseError of it."""


def _at(token: Token) -> int:
    return token.start_pos or 0


def _symbol(sign: Token) -> str:
    return _SPELLINGS.get(sign, str(sign))


def _split(parts: tuple[Token | Tree, ...]) -> tuple[tuple[Token, ...], tuple[Tree, ...]]:
    """The signs and the operands of a rule in which they alternate."""
    signs = tuple(each for each in parts if isinstance(each, Token))
    return signs, tuple(each for each in parts if isinstance(each, Tree))


def _runs(signs: tuple[Token, ...], operands: tuple[Tree, ...]) -> Iterator[tuple[Token, list[Tree]]]:
    """Groups operands that follow the same sign, so that `a + b + c` becomes one node."""
    sign, run = signs[0], [operands[0]]
    for following, operand in zip(signs[1:], operands[1:], strict=True):
        if _symbol(following) != _symbol(sign) or _symbol(sign) not in RUNNING_SYMBOLS:
            yield sign, run
            sign, run = following, []
        run.append(operand)
    yield sign, run


@v_args(inline=True)
class _TreeBuilder(Transformer[Token, Tree]):
    def start(self, *statements: Tree) -> Tree:
        return syntax.Script(children=statements)

    def assignment(self, name: Token, value: Tree) -> Tree:
        return syntax.Assignment(str(name), children=(value,), position=_at(name))

    def results(self, *values: Tree) -> Tree:
        return syntax.Results(children=values, position=values[0].position)

    def write(self, target: Tree, arrow: Token, value: Tree) -> Tree:
        return syntax.Write(children=(target, value), position=_at(arrow))

    def _in_runs(self, left: Tree, *rest: Token | Tree) -> Tree:
        for sign, operands in _runs(*_split(rest)):
            left = Operator(_symbol(sign), children=(left, *operands), position=_at(sign))
        return left

    either = both = sum = product = power = _in_runs

    def comparison(self, *parts: Token | Tree) -> Tree:
        signs, operands = _split(parts)
        links = [
            Operator(str(sign), children=operands[k : k + 2], position=_at(sign))
            for k, sign in enumerate(signs)
        ]
        chain = links[0]
        for link in links[1:]:  # As in Python, a < b < c holds where both comparisons do.
            chain = Operator("&", children=(chain, link), position=link.position)
        return chain

    def adjoint(self, *parts: Token | Tree) -> Tree:
        signs, operands = _split(parts)
        if len(signs) != 2 or _symbol(signs[0]) != _symbol(signs[1]):
            raise _LocatedError("write 't <<x other <<x error' or 'error x>> other x>> t'", _at(signs[0]))
        return Operator(_symbol(signs[0]), children=operands, position=_at(signs[0]))

    def signed(self, sign: Token, operand: Tree) -> Tree:
        if sign == "+":
            return operand
        if sign == "-" and isinstance(operand, Literal) and type(operand.value) in (int, float):
            return Literal(-operand.value, position=_at(sign))
        return Operator(str(sign), children=(operand,), position=_at(sign))

    def subscript(self, *parts: Tree) -> Tree:
        return syntax.Subscript(children=parts, position=parts[1].position)

    def transposed(self, operand: Tree, suffix: Token) -> Tree:
        return syntax.Transposed(children=(operand,), position=_at(suffix))

    def slice(
        self, start: Tree | None, colon: Token, stop: Tree | None, _: Token | None, step: Tree | None
    ) -> Tree:
        bounds = (Literal(None) if bound is None else bound for bound in (start, stop, step))
        return syntax.Slice(children=tuple(bounds), position=_at(colon))

    def ellipsis(self, dots: Token) -> Tree:
        return Literal(..., position=_at(dots))

    def number(self, digits: Token) -> Tree:
        if len(digits) > _MAX_DIGITS or float(digits) == float("inf"):
            raise _LocatedError("this number is too large; write 'inf' for infinity", _at(digits))
        return Literal(int(digits) if digits.isdigit() else float(digits), position=_at(digits))

    def string(self, quoted: Token) -> Tree:
        return Literal(quoted[1:-1], position=_at(quoted))

    def input(self, token: Token) -> Tree:
        digits = re.sub("[^0-9]", "", token)
        return syntax.Input(int(digits) if digits else None, "g" in token, position=_at(token))

    def name(self, name: Token) -> Tree:
        if name in ("I", "Ig"):
            raise _LocatedError(f"an input is written {name}[0], {name}[1], ... or {name}[j]", _at(name))
        if name in _WORDS:
            return Literal(_WORDS[name], position=_at(name))
        return syntax.Name(str(name), position=_at(name))

    def call(self, name: Token, *arguments: Tree) -> Tree:
        keywords: set[str] = set()
        for argument in arguments:
            if isinstance(argument, syntax.Keyword):
                if argument.name in keywords:
                    raise _LocatedError(f"'{argument.name}' is given twice", argument.position)
                keywords.add(argument.name)
            elif keywords:
                raise _LocatedError("a positional argument follows a keyword", argument.position)
        return syntax.Call(str(name), children=arguments, position=_at(name))

    def keyword(self, name: Token, value: Tree) -> Tree:
        return syntax.Keyword(str(name), children=(value,), position=_at(name))

    def permutation(self, head: Token, operand: Tree) -> Tree:
        axes = tuple(map(int, re.findall("-?[0-9]+", head)))
        return syntax.Permutation(axes, children=(operand,), position=_at(head))

    def sequence(self, *items: Tree) -> Tree:
        return syntax.Sequence(children=items, position=items[0].position if items else 0)
