"""The expression language's syntax: text to tree, and tree to canonical text. It does not use tensors."""

from neureka_grammar import syntax
from neureka_grammar.errors import ParseError, point_at
from neureka_grammar.printer import canonical_text
from neureka_grammar.syntax import MAX_LENGTH
from neureka_grammar.table_cache import TableCache

__all__ = ["MAX_LENGTH", "ParseError", "canonical_text", "parse", "point_at", "syntax"]


def parse(text: str, table_cache: TableCache | None = None) -> syntax.Script:
    """The tree of `text`, or a ParseError that points at the first mistake."""
    from neureka_grammar import parser  # lark is slow to import, and many programs never need it.

    return parser.parse(text, table_cache)
