"""Evaluating a syntax tree, by calling the registered operations that it names."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from neureka_grammar import syntax
from neureka_grammar.syntax import DERIVATIVE, Call, Input, Operator, Tree, Visit
from neureka_py.base import dtypes
from neureka_py.base.dtypes import Number, is_float
from neureka_py.base.errors import ArgumentError, NeurekaError, TraceError
from neureka_py.base.spec import NUMBER_SPECS
from neureka_py.core.engine import calls, chain_rule, host
from neureka_py.core.engine.trace import active_trace
from neureka_py.core.registry import promotion
from neureka_py.core.registry.arguments import thaw
from neureka_py.core.registry.mode import current_mode, no_grad
from neureka_py.core.registry.parameter_kinds import Kind
from neureka_py.core.registry.promotion import as_device_tensor
from neureka_py.core.tensors.tensor import Tensor, as_operand
from neureka_py.ir.graph import Graph
from neureka_py.language.expression import CONSTANTS, ParsedExpression, is_indexer, trusted

T = TypeVar("T")
_UNARY = {"-": "negative", "~": "bitwise_invert"}
# How Python complains inside an operation that was given a setting of the wrong kind.
_MISUSE = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError)


def evaluate(
    expression: ParsedExpression,
    inputs: Sequence[Tensor],
    names: Mapping[str, object],
    gradients: Mapping[int, Tensor] | None = None,
) -> Tensor | tuple[Tensor, ...]:
    """A tensor, which may stand for a number, or a tuple of them."""
    evaluation = _Evaluation(expression, inputs, names, gradients or {})
    results: Tensor | tuple[Tensor, ...] = syntax.run(evaluation.visit(expression.tree, None))
    return results


def evaluate_one(
    expression: ParsedExpression, inputs: Sequence[Tensor], names: Mapping[str, object]
) -> Tensor:
    result = evaluate(expression, inputs, names)
    assert isinstance(result, Tensor)
    return result


def evaluate_text(text: str, *inputs: Tensor, **names: object) -> Tensor:
    """Evaluate one of the library's own expressions."""
    return evaluate_one(trusted(text), inputs, names)


class _Evaluation:
    def __init__(
        self,
        expression: ParsedExpression,
        inputs: Sequence[Tensor],
        names: Mapping[str, object],
        gradients: Mapping[int, Tensor],
    ) -> None:
        self._expression, self._gradients = expression, gradients
        self._values: dict[int | str, object] = dict([*enumerate(inputs), *CONSTANTS.items(), *names.items()])
        self._count = len(inputs)
        self._done: dict[tuple[Tree, int | None], object] = {}
        operands = [each for each in (*inputs, *names.values()) if isinstance(each, Tensor)]
        for by in expression.varied:
            for key in self._indices(by):
                if isinstance(value := self._values.get(key), Tensor):
                    self._values[key] = _as_variable(value, operands)

    def visit(self, node: Tree, j: int | None) -> Visit[Any]:
        key = (node, None if is_indexer(node) else j)
        if key in self._done:
            return self._done[key]
        values = []
        if is_indexer(node):
            for index in range(self._count):
                values.append((yield self.visit(node.children[0], index)))
        elif isinstance(node, syntax.Write):
            return (yield from self._write(node))
        else:
            for child in node.children:
                values.append((yield self.visit(child, j)))
        self._done[key] = self._blaming(node, self._combine, node, values, j)
        return self._done[key]

    def _combine(self, node: Tree, values: list[Any], j: int | None) -> Any:
        match node:
            case syntax.Literal(value=value):
                return value
            case Input(index=index, gradient=gradient):
                position = index if index is not None else j or 0
                return self._gradients[position] if gradient else self._values[position]
            case syntax.Name(name=name):
                return self._values[name]
            case Operator(symbol=symbol):
                return _operator(symbol, values)
            case Call(name="sumJs"):
                return reduce(lambda total, term: _call("add", total, term), values) if values else 0
            case Call(name="prodJs"):
                return reduce(lambda total, term: _call("multiply", total, term), values) if values else 1
            case Call(name=name) if name == DERIVATIVE:
                return _derivative(_as_result(values[0]), _as_result(values[1]))
            case Call(name=name):
                pairs = list(zip(node.children, values, strict=True))
                keywords = {child.name: value for child, value in pairs if isinstance(child, syntax.Keyword)}
                return _call(name, *values[: len(values) - len(keywords)], **keywords)
            case syntax.Permutation(axes=axes):
                return _call("rearrange_axes", values[0], axes)
            case syntax.Transposed():
                return _call("transpose", values[0])
            case syntax.Subscript():
                return as_device_tensor(_as_result(values[0]))[tuple(values[1:])]
            case syntax.Slice():
                return slice(*values)
            case syntax.Sequence():
                return tuple(values)
            case syntax.Results():
                return tuple(map(_as_result, values))
            case syntax.Assignment(name=name):
                self._values[name] = values[0]
            case syntax.Script():
                last = values[-1]
                return tuple(map(_as_result, last)) if isinstance(last, tuple | list) else _as_result(last)
        return values[0]

    def _write(self, node: syntax.Write) -> Visit[Any]:
        destination, source = node.children
        value = yield self.visit(source, None)
        is_part = isinstance(destination, syntax.Subscript)
        parts = []
        for child in destination.children if is_part else [destination]:
            parts.append((yield self.visit(child, None)))
        whole, index = parts[0], tuple(parts[1:])
        self._blaming(node, _check_operands, [whole, value], "<-")
        with no_grad():
            self._blaming(node, whole.__setitem__, index, value)
        return whole[index] if is_part else whole

    def _blaming(self, node: Tree, function: Callable[..., T], *arguments: object) -> T:
        try:
            return function(*arguments)
        except NeurekaError as error:
            reason = vars(error).setdefault("unplaced", str(error))
            error.args = (self._expression.point_at(reason, node),)
            raise
        except _MISUSE as error:
            raise ArgumentError(self._expression.point_at(f"unsuitable arguments: {error}", node)) from error

    def _indices(self, by: Tree) -> Sequence[int | str]:
        if isinstance(by, syntax.Name):
            return [by.name]
        return [by.index] if isinstance(by, Input) and by.index is not None else range(self._count)


def _as_variable(value: Tensor, operands: Sequence[Tensor]) -> Tensor:
    """A float copy of `value`, for a derivative to vary. A number or an integer takes the other inputs' dtype."""
    if dtypes.is_inexact(value.dtype) and not value.is_number:
        return value.clone()
    variable = value.astype(promotion.floating(promotion.common_dtype(*operands)))
    return variable if any(map(promotion.has_precision, operands)) else variable._weakened()


def _operator(symbol: str, values: list[object]) -> object:
    if len(values) == 1:
        return _call(_UNARY[symbol], values[0])
    if symbol in ("<<x", "x>>"):
        return _call("<<x", *(values if symbol == "<<x" else reversed(values)))
    if symbol == "**":
        return reduce(lambda exponent, base: _call(symbol, base, exponent), reversed(values))
    return reduce(lambda left, right: _call(symbol, left, right), values)


def _call(name: str, /, *args: object, **kwargs: object) -> Any:
    called = current_mode().scope.operation(name)
    operands, pattern = called.parameters.split(called.parameters.packed(args), kwargs)
    # A real number among the settings becomes an operand further in.
    reals = [thaw(x) for key, x in pattern if called.parameters.kinds.get(key) is Kind.REAL]
    _check_operands([*operands, *reals], called.name)
    numbers = [each for each in operands if isinstance(each, Number) and type(each) in NUMBER_SPECS]
    if called.is_elementwise and 0 < len(numbers) == len(operands):
        return host.evaluate(called.name, pattern, numbers)
    return calls.apply(called.name, operands, pattern)


def _check_operands(operands: Sequence[object], taker: str) -> None:
    """A setting in an operand's place would otherwise become a tensor of objects."""
    if any(isinstance(each, Tensor) and each.dtype.hasobject for each in operands):
        return
    for operand in operands:
        if isinstance(operand, tuple):
            _check_operands(operand, taker)
        elif operand is None or isinstance(operand, str | np.dtype):
            raise ArgumentError(f"{taker}: expected a tensor or a number, not {operand!r:.60}")


def _as_result(value: object) -> Tensor:
    if not isinstance(value, Tensor | Number):
        raise ArgumentError(f"expected a tensor or a number here, not {type(value).__name__}")
    return as_operand(value)


def _derivative(result: Tensor, by: Tensor) -> Tensor:
    """How `result` changes when every element of `by` grows alike."""
    if current_mode().trace is None:
        raise TraceError("derivative(...) cannot go with operations whose shapes depend on values")
    source, end = map(active_trace().read, (by, result))
    ones = as_operand(1).astype(by.dtype, device=by.device).broadcast_to(by.shape)
    tangent = chain_rule.forward(Graph((source,), (end,)), {source: ones}).get(end)
    if tangent is None:
        like = result if is_float(result.dtype) and not result.is_number else by
        return result.zeros_like(dtype=like.dtype)._as_weak_as(like)
    return tangent.clone()._as_weak_as(result)
