"""Text to syntax tree. Mistakes are reported, never repaired."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import lark
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from neureka_grammar import Store, syntax
from neureka_grammar.errors import ParseError
from neureka_grammar.syntax import MAX_LENGTH, RUNNING_SYMBOLS, Literal, Operator, Tree

_MAX_DIGITS = 400
_WORDS = {"True": True, "False": False, "None": None}
_SPELLINGS = {"«x": "<<x", "x»": "x>>", "^": "**"}


def parse(text: str, store: Store | None) -> syntax.Script:
    try:
        if len(text) > MAX_LENGTH:
            raise _MistakeError(f"an expression may have at most {MAX_LENGTH:,} characters", MAX_LENGTH)
        script: Any = _parser(store).parse(text)
        _check_statements(script, text)
    except _MistakeError as mistake:
        raise ParseError(mistake.args[0], text, mistake.args[1]) from None
    except UnexpectedCharacters as error:
        hint = ": there are no methods or modules, so write sum(a), not a.sum()" * (error.char == ".")
        raise ParseError(
            f"unexpected character {error.char!r}{hint}", text, error.pos_in_stream or 0
        ) from None
    except UnexpectedToken as error:
        position = len(text.rstrip()) if error.token.type == "$END" else error.token.start_pos or 0
        raise ParseError(_describe(error), text, position) from None
    return script  # type: ignore[no-any-return]


@cache
def _parser(store: Store | None) -> Lark:
    grammar = Path(__file__).with_name("neureka.lark").read_text("utf-8")
    key = "\n".join([lark.__version__, sys.version, grammar])
    if store is not None and (saved := store.read("grammar", key)):
        return Lark.load(BytesIO(saved))
    parser = Lark(grammar, parser="lalr", transformer=_TreeBuilder())
    if store is not None:
        parser.save(tables := BytesIO())
        store.write("grammar", key, tables.getvalue())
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
        if not isinstance(statement, syntax.Step | syntax.Write):
            raise _MistakeError("this result is never used: name it, as in 'h = ...;'", statement.position)
    if isinstance(last, syntax.Step):
        raise _MistakeError(f"the last statement must give a result: add '; {last.name}'", last.position)
    statements = set(script.children)
    for node in syntax.walk(script):
        if not isinstance(node, syntax.Write):
            continue
        if re.match(r"<-[0-9.]", text[node.position : node.position + 3]):
            raise _MistakeError("ambiguous: write '< -' to compare or '<- ' to assign", node.position)
        if node not in statements:
            raise _MistakeError("'<-' must be a whole statement; write '< -' to compare", node.position)


class _MistakeError(Exception):
    """A reason and a position, raised where the text is not at hand."""


def _at(token: Token) -> int:
    return token.start_pos or 0


def _symbol(sign: Token) -> str:
    return _SPELLINGS.get(sign, str(sign))


def _runs(signs: tuple[Token, ...], operands: tuple[Tree, ...]) -> Iterator[tuple[Token, list[Tree]]]:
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

    def step(self, name: Token, value: Tree) -> Tree:
        return syntax.Step(str(name), children=(value,), position=_at(name))

    def results(self, *values: Tree) -> Tree:
        return syntax.Results(children=values, position=values[0].position)

    def write(self, target: Tree, arrow: Token, value: Tree) -> Tree:
        return syntax.Write(children=(target, value), position=_at(arrow))

    def _in_runs(self, left: Tree, *rest: Any) -> Tree:
        for sign, operands in _runs(rest[::2], rest[1::2]):
            left = Operator(_symbol(sign), children=(left, *operands), position=_at(sign))
        return left

    either = both = sum = product = power = _in_runs

    def comparison(self, *parts: Any) -> Tree:
        operands = parts[::2]
        links = [
            Operator(str(sign), children=operands[k : k + 2], position=_at(sign))
            for k, sign in enumerate(parts[1::2])
        ]
        chain = links[0]
        for link in links[1:]:  # As in Python, a < b < c holds where both comparisons do.
            chain = Operator("&", children=(chain, link), position=link.position)
        return chain

    def adjoint(self, *parts: Any) -> Tree:
        signs = list(map(_symbol, parts[1::2]))
        if len(signs) != 2 or signs[0] != signs[1]:
            raise _MistakeError("write 't <<x other <<x error' or 'error x>> other x>> t'", _at(parts[1]))
        return Operator(signs[0], children=parts[::2], position=_at(parts[1]))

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

    def slice(self, start: Tree | None, colon: Token, stop: Tree | None, _: Any, step: Tree | None) -> Tree:
        bounds = (Literal(None) if bound is None else bound for bound in (start, stop, step))
        return syntax.Slice(children=tuple(bounds), position=_at(colon))

    def ellipsis(self, dots: Token) -> Tree:
        return Literal(..., position=_at(dots))

    def number(self, digits: Token) -> Tree:
        if len(digits) > _MAX_DIGITS or float(digits) == float("inf"):
            raise _MistakeError("this number is too large; write 'inf' for infinity", _at(digits))
        return Literal(int(digits) if digits.isdigit() else float(digits), position=_at(digits))

    def string(self, quoted: Token) -> Tree:
        return Literal(quoted[1:-1], position=_at(quoted))

    def input(self, token: Token) -> Tree:
        digits = re.sub("[^0-9]", "", token)
        return syntax.Input(int(digits) if digits else None, "g" in token, position=_at(token))

    def name(self, name: Token) -> Tree:
        if name in ("I", "Ig"):
            raise _MistakeError(f"an input is written {name}[0], {name}[1], ... or {name}[j]", _at(name))
        if name in _WORDS:
            return Literal(_WORDS[name], position=_at(name))
        return syntax.Name(str(name), position=_at(name))

    def call(self, name: Token, *arguments: Tree) -> Tree:
        keywords: set[str] = set()
        for argument in arguments:
            if isinstance(argument, syntax.Keyword):
                if argument.name in keywords:
                    raise _MistakeError(f"'{argument.name}' is given twice", argument.position)
                keywords.add(argument.name)
            elif keywords:
                raise _MistakeError("a positional argument follows a keyword", argument.position)
        return syntax.Call(str(name), children=arguments, position=_at(name))

    def keyword(self, name: Token, value: Tree) -> Tree:
        return syntax.Keyword(str(name), children=(value,), position=_at(name))

    def permutation(self, head: Token, operand: Tree) -> Tree:
        axes = tuple(map(int, re.findall("-?[0-9]+", head)))
        return syntax.Permutation(axes, children=(operand,), position=_at(head))

    def sequence(self, *items: Tree) -> Tree:
        return syntax.Sequence(children=items, position=items[0].position if items else 0)
