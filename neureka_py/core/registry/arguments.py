"""Splitting a call's arguments into operands, which vary, and a hashable pattern of all the rest."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from neureka_py.base.errors import ArgumentError, AutogradError
from neureka_py.base.size import Size
from neureka_py.core.registry.mode import is_grad_enabled
from neureka_py.core.registry.parameter_kinds import Kind, kinds_in
from neureka_py.core.tensors.tensor import Tensor

T = TypeVar("T")
Pattern = tuple[tuple[str, Any], ...]
"""A call's settings, frozen, and the places of its operands, unless those are just its leading parameters."""
OPERAND = "<operand>"

_PYTORCH_NAMES = {"dim": "axis", "keepdim": "keepdims", "unbiased": "correction"}
_OTHER_LIBRARIES_NAMES = {**_PYTORCH_NAMES, "ddof": "correction"}
_SEQUENCES, _INTEGERS = (tuple, list), (int, np.integer)  # A union would be built anew on each call.
_PLAIN_TYPES = frozenset({int, str, type(None), type(...)})


def freeze(value: Any) -> Any:
    """A hashable stand-in that, unlike `value`, tells 1 from 1.0 and True, and 0.0 from -0.0."""
    kind = type(value)
    if kind in _PLAIN_TYPES:
        return value
    if kind is Size:
        return int(value)
    if kind is bool:
        return bool, value
    if isinstance(value, _SEQUENCES):
        return tuple, *(value if _PLAIN_TYPES.issuperset(map(type, value)) else map(freeze, value))
    if isinstance(value, np.generic | np.ndarray):
        return freeze(value.tolist())
    if kind in (float, complex):
        return kind, repr(value)
    if kind is slice:
        return slice, freeze(value.start), freeze(value.stop), freeze(value.step)
    if isinstance(value, Tensor):
        if value.requires_grad and is_grad_enabled():
            raise AutogradError(
                "a setting has no gradient, and this tensor needs one; compute with it as an operand, "
                "or pass its .detach()"
            )
        return freeze(value.tolist())
    try:
        hash(value)
    except TypeError:
        raise ArgumentError(f"an operation's setting must be hashable, and {value!r} is not") from None
    return object, kind, value


def thaw(frozen: Any) -> Any:
    """The value that `freeze` stood in for, with lists as tuples."""
    if not isinstance(frozen, tuple):
        return frozen
    kind, *parts = frozen
    if kind is tuple:
        return tuple(map(thaw, parts))
    if kind is slice:
        return slice(*map(thaw, parts))
    return parts[1] if kind is object else kind(parts[0])


class Parameters:
    """An operation's signature, with the kind of each parameter."""

    def __init__(
        self,
        function: Callable[..., object],
        operands: Collection[str] | int | None,
        pytorch_defaults: Mapping[str, object] | None,
    ) -> None:
        self.signature = inspect.signature(function)
        self.pytorch_defaults = pytorch_defaults or {}
        """The defaults that differ in a call that has one of PyTorch's keywords, such as `dim=`."""
        parameters = list(self.signature.parameters.values())
        self.kinds = kinds_in(self.signature, getattr(function, "__module__", None) or "", operands)
        self.operands = tuple(
            name for name, kind in self.kinds.items() if kind not in (Kind.REAL, Kind.SETTING)
        )
        self.variadic = next((each.name for each in parameters if each.kind == each.VAR_POSITIONAL), None)
        self.sequences = {name for name, kind in self.kinds.items() if kind is Kind.OPERANDS}
        self.positional = tuple(each.name for each in parameters if each.kind < each.VAR_POSITIONAL)
        self._defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
        names = self.signature.parameters
        self.synonyms = {
            theirs: ours
            for theirs, ours in _OTHER_LIBRARIES_NAMES.items()
            if ours in names and theirs not in names
        }
        self._required = {each.name for each in parameters} - {*self._defaults, self.variadic}
        are_plain = all(self.kinds[name] is Kind.OPERAND and name in self._required for name in self.operands)
        self.leading = (
            len(self.operands) if are_plain and self.positional[: len(self.operands)] == self.operands else -1
        )
        """How many operands come first, where they are all that there are and none is optional; else -1."""

    def packed(self, args: Sequence[object]) -> Sequence[object]:
        """Lets an expression write `concat(a, b)` for `concat((a, b))`."""
        takes_sequence = bool(self.positional) and self.positional[0] in self.sequences
        return (args,) if takes_sequence and args and not isinstance(args[0], tuple | list) else args

    def split(self, args: Sequence[object], kwargs: Mapping[str, object]) -> tuple[Sequence[object], Pattern]:
        count = self.leading
        bare: Pattern = ()
        if not 0 <= count <= len(args) <= len(self.positional):
            return self._split_in_full(args, kwargs)
        for position in range(count, len(args)):
            value = args[position]
            bare += ((self.positional[position], value if type(value) in _PLAIN_TYPES else freeze(value)),)
        for name, value in kwargs.items():
            if name in self.synonyms or name in self.positional[: len(args)]:
                return self._split_in_full(args, kwargs)
            bare += ((name, value if type(value) in _PLAIN_TYPES else freeze(value)),)
        return args[:count], bare

    def _split_in_full(
        self, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> tuple[list[object], Pattern]:
        given = dict(zip(self.positional, args, strict=False))
        if len(args) > len(given):
            if self.variadic is None:
                raise ArgumentError(f"it takes at most {len(given)} positional arguments, not {len(args)}")
            given[self.variadic] = args[len(given) :]
        for name, value in kwargs.items():
            name = self.synonyms.get(name, name)
            if name in given:
                raise ArgumentError(f"'{name}' is given twice")
            given[name] = value
        if "dim" in kwargs and isinstance(kwargs["dim"], _SEQUENCES) and not kwargs["dim"]:
            raise ArgumentError(
                "dim=() can mean every axis in PyTorch; write axis=None for all, or axis=() for none"
            )
        if self.pytorch_defaults and not _PYTORCH_NAMES.keys().isdisjoint(kwargs):
            given = {**self.pytorch_defaults, **given}
        operands: list[object] = []
        pattern: list[tuple[str, Hashable]] = []
        for name in self.operands:
            value = given.pop(name) if name in given else self._defaults.get(name)
            if value is None and self.leading > 0:
                raise ArgumentError(f"'{name}' is missing; it takes {self}")
            if value is None:
                continue
            if self.leading > 0:
                operands.append(value)
            elif self.kinds[name] is Kind.COUNT and isinstance(value, _INTEGERS):
                pattern.append((name, int(value)))
            elif name in self.sequences and isinstance(value, _SEQUENCES):
                operands.extend(value)
                pattern.append((name, (OPERAND, len(value))))
            else:
                operands.append(value)
                pattern.append((name, OPERAND))
        for name, value in given.items():
            pattern.append((name, value if type(value) in _PLAIN_TYPES else freeze(value)))
        return operands, tuple(pattern)

    def join(self, operands: Sequence[object], pattern: Pattern) -> dict[str, Any]:
        """Every argument by name, defaults included."""
        remaining = iter(operands)
        params = {**self._defaults, **({self.variadic: ()} if self.variadic else {})}
        if self.leading > 0:
            params.update(zip(self.operands, operands, strict=False))
        for name, frozen in pattern:
            if name not in self.signature.parameters:
                raise ArgumentError(f"it has no parameter '{name}'; it takes {self}")
            if name not in self.operands or isinstance(frozen, int):
                params[name] = thaw(frozen)
            elif frozen == OPERAND:
                params[name] = next(remaining)
            else:
                params[name] = tuple(next(remaining) for _ in range(frozen[1]))
        if missing := sorted(self._required - params.keys()):
            raise ArgumentError(f"'{missing[0]}' is missing; it takes {self}")
        return params

    def invoke(self, function: Callable[..., T], params: Mapping[str, object]) -> T:
        """Call a function that has this signature."""
        keywords: dict[str, Any] = dict(params)
        leading = [keywords.pop(name) for name in self.positional]
        return function(*leading, *(keywords.pop(self.variadic) if self.variadic else ()), **keywords)

    def __str__(self) -> str:
        bare = [each.replace(annotation=each.empty) for each in self.signature.parameters.values()]
        return str(inspect.Signature(bare)).replace(", /", "")


def taking_operands(arity: int, function: Callable[..., T]) -> Callable[..., T]:
    """`function` of `*operands`, given the signature of exactly `arity` of them."""

    def with_signature(*operands: Tensor) -> T:
        return function(*operands)

    names = ["x"] if arity == 1 else [f"x{k + 1}" for k in range(arity)]
    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
    with_signature.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return with_signature
