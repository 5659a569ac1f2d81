"""Which of an operation's parameters take operands, and which take settings."""

from __future__ import annotations

import enum
import inspect
import sys
from collections import ChainMap
from collections.abc import Collection, Sequence
from functools import cache
from types import UnionType
from typing import Union, get_args, get_origin

from neureka_py.base.errors import RegistryError
from neureka_py.core.tensors.tensor import Tensor

# Names that a user's module may import for type checkers alone.
_IMPORTED_FOR_TYPES = {"Tensor": Tensor, "Sequence": Sequence, "nk": sys.modules["neureka_py"]}


class Kind(enum.Enum):
    """What the argument of a parameter is to an operation."""

    OPERAND = enum.auto()
    OPERANDS = enum.auto()  # A sequence of them.
    COUNT = enum.auto()  # An operand, except that an integer is a setting, since it decides a shape.
    REAL = enum.auto()  # A setting that the definition computes with.
    SETTING = enum.auto()


def _kind_of(declared: object) -> Kind:
    """The kind that a parameter's type declares."""
    members = get_args(declared) if get_origin(declared) in (Union, UnionType) else (declared,)
    if any(get_origin(each) in (Sequence, list, tuple) and Tensor in get_args(each) for each in members):
        return Kind.OPERANDS
    if any(isinstance(each, type) and issubclass(each, Tensor) for each in members):
        return Kind.COUNT if int in members and float not in members else Kind.OPERAND
    return Kind.REAL if declared in (float, complex) else Kind.SETTING


@cache
def _postponed_kind(annotation: str, module: str) -> Kind | None:
    """`_kind_of` the type that `from __future__ import annotations` has left unevaluated, if it can be."""
    names = ChainMap(vars(sys.modules[module]) if module in sys.modules else {}, _IMPORTED_FOR_TYPES)
    try:
        return _kind_of(eval(annotation, {}, names))
    except (NameError, AttributeError, TypeError, SyntaxError):
        return None


def kinds_in(
    signature: inspect.Signature, module: str, operands: Collection[str] | int | None
) -> dict[str, Kind]:
    """`operands` names the operands, or counts the leading ones.

    Without it, they are the parameters whose type admits a Tensor, and those with neither a type nor a default.
    """
    parameters = signature.parameters
    if isinstance(operands, int):
        operands = [*parameters][:operands]
    if unknown := [name for name in operands or () if name not in parameters]:
        raise RegistryError(f"'{unknown[0]}' is declared as an operand, and is no parameter")
    kinds = {}
    for name, each in parameters.items():
        kind = None
        if isinstance(each.annotation, str):
            kind = _postponed_kind(each.annotation, module)
        elif each.annotation is not each.empty:
            kind = _kind_of(each.annotation)
        if operands is not None and name not in operands:
            kind = Kind.REAL if kind is Kind.REAL else Kind.SETTING
        elif operands is not None:
            kind = kind if kind in (Kind.OPERANDS, Kind.COUNT) else Kind.OPERAND
        elif kind is None:
            kind = (
                Kind.OPERAND
                if each.default is each.empty and each.kind != each.KEYWORD_ONLY
                else Kind.SETTING
            )
        kinds[name] = Kind.OPERANDS if each.kind == each.VAR_POSITIONAL and kind is Kind.OPERAND else kind
    return kinds
