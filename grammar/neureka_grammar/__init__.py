"""The expression language's syntax: text to tree, and tree to canonical text. It knows no tensors."""

from collections.abc import Hashable
from typing import Protocol

from neureka_grammar import syntax
from neureka_grammar.errors import ParseError, point_at
from neureka_grammar.printer import canonical_text
from neureka_grammar.syntax import MAX_LENGTH

__all__ = ["MAX_LENGTH", "ParseError", "canonical_text", "parse", "point_at", "syntax"]


class Store(Hashable, Protocol):
    """Somewhere that keeps bytes between processes, and gives them back whole or not at all."""

    def read(self, section: str, key: str) -> bytes | None: ...
    def write(self, section: str, key: str, content: bytes) -> object: ...


def parse(text: str, store: Store | None = None) -> syntax.Script:
    """The tree of `text`, or a ParseError that points at the first mistake. `store` keeps the parse tables."""
    from neureka_grammar import parser  # lark is slow to import, and many programs never need it.

    return parser.parse(text, store)
