"""The expression language's syntax: text to tree, and tree to canonical text. It knows no tensors."""

from neureka_grammar import syntax
from neureka_grammar.errors import ParseError, point_at
from neureka_grammar.parser import MAX_LENGTH, parse
from neureka_grammar.printer import canonical_text

__all__ = ["MAX_LENGTH", "ParseError", "canonical_text", "parse", "point_at", "syntax"]
