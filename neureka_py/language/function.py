"""Function: an expression string that can be called, differentiated and printed."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, overload

from neureka_grammar import syntax
from neureka_py.base import dtypes
from neureka_py.base.caches import cached_property
from neureka_py.base.dtypes import is_complex, kind_of
from neureka_py.base.errors import ArgumentError, AutogradError, suggest
from neureka_py.core.engine import calls, conversion, writes
from neureka_py.core.registry import promotion
from neureka_py.core.registry.implementations import Results
from neureka_py.core.registry.mode import current_mode, switched
from neureka_py.core.registry.scope import ScopedCache
from neureka_py.core.tensors.tensor import Tensor, TensorLike
from neureka_py.language import definitions, derivatives, meaning
from neureka_py.language.expansion import count_steps
from neureka_py.language.expression import CONSTANTS, ParsedExpression, expression_of, written_input
from neureka_py.runtime import discovery
from neureka_py.runtime.discovery import DeviceLike

_DERIVATIVES: ScopedCache[tuple[ParsedExpression, int | str], ParsedExpression] = ScopedCache()
_OPTIONS = frozenset({"out", "device"})


class Function:
    """An expression such as "tanh(I[0] * I[1])". Each signature that it is called with is compiled once."""

    def __init__(self, text: str) -> None:
        self._expression = expression_of(text)

    @overload
    def __call__(self, /, *inputs: float, **named: float) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, /, *inputs: TensorLike, **named: TensorLike | DeviceLike) -> Tensor: ...
    def __call__(self, /, *inputs: Any, **named: Any) -> Results | float | tuple[float, ...]:
        """A tensor, or a tuple for several results. Python numbers alone give floats.

        Unless the expression has inputs of these names, `out` takes the result and `device` says where to compute.
        """
        expression = self._expression
        if len(named) > len(expression.names) and (options := named.keys() - expression.names) <= _OPTIONS:
            return self._call_with(inputs, named, **{name: named.pop(name) for name in options})
        is_positional = not (named or expression.names or expression.reads_gradients)
        operands = (
            inputs if is_positional and len(inputs) >= expression.arity else self.operands(inputs, named)
        )
        request = (expression, len(inputs))
        if expression.reads_after_writing and writes.share_memory(operands):
            # A trace takes its inputs to lie apart, so the later statements would miss the write.
            return calls.interpret(partial(traced_body, request), operands)
        if (operands and type(operands[0]) is Tensor) or not all(
            isinstance(x, numbers.Real) for x in operands
        ):
            return calls.run(traced_body, request, operands)  # type: ignore[no-any-return]
        cpu = discovery.device("cpu")
        with switched(trace=None):
            doubles = [conversion.tensor(float(each), dtypes.float64, cpu) for each in operands]
            results = discovery.DefaultDevice(cpu).call(calls.run, traced_body, request, doubles)
            return tuple(map(_as_float, results)) if isinstance(results, tuple) else _as_float(results)

    def _call_with(
        self,
        inputs: Sequence[object],
        named: Mapping[str, object],
        out: Tensor | None = None,
        device: DeviceLike = None,
    ) -> Results:
        operands, request = self.operands(inputs, named), (self._expression, len(inputs))
        if device is not None:
            operands = [
                x if isinstance(x, numbers.Number) else conversion.operand(x, device, copy=True).to(device)
                for x in operands
            ]
        if self._expression.writes and (device is not None or out is not None):
            raise ArgumentError("an expression that writes with '<-' takes neither out nor device")
        default = discovery.DefaultDevice(None if device is None else discovery.device(device))
        if out is None:
            results: Results = default.call(calls.run, traced_body, request, operands)
            return results
        if not isinstance(out, Tensor):
            raise ArgumentError(f"out must be a tensor, not {type(out).__name__}; nk.asarray shares an array")
        writes.check_not_a_parameter(out)
        default.call(calls.run, _traced_into, request, [out, *operands])
        return out

    def derive(
        self,
        inputs: Tensor | Sequence[TensorLike] | Mapping[str, TensorLike],
        index: int | str,
        /,
        **named: TensorLike,
    ) -> Tensor:
        """The elementwise partial derivative by one input, in the shape of the result."""
        if isinstance(inputs, Mapping):
            return self.derivative(index)(**inputs, **named)
        return self.derivative(index)(*([inputs] if isinstance(inputs, Tensor) else inputs), **named)

    def derivative(self, index: int | str) -> Function:
        """The function that gives `derive` for the input at this position, or with this name."""
        return _Derivative(self, index)

    @property
    def arity(self) -> int:
        """How many positional inputs it needs."""
        return self._expression.arity

    @property
    def names(self) -> tuple[str, ...]:
        """The keyword inputs that it needs."""
        return self._expression.names

    @property
    def written(self) -> tuple[str, ...]:
        """The keyword inputs that it overwrites with `<-`."""
        statements = self._expression.tree.children
        targets = [written_input(each) for each in statements if isinstance(each, syntax.Write)]
        return tuple(dict.fromkeys(each.name for each in targets if isinstance(each, syntax.Name)))

    def operands(self, inputs: Sequence[object], named: Mapping[str, object]) -> list[Any]:
        """The positional inputs, then the named ones, then the gradients that the expression reads."""
        expression = self._expression
        if len(inputs) < expression.arity:
            raise ArgumentError(
                f"input I[{expression.arity - 1}] is missing: {self._brief} needs {expression.arity} "
                f"positional inputs and got {len(inputs)}"
            )
        operands = [*inputs]
        for name in expression.names:
            if name not in named:
                hint = suggest(name, [*(named.keys() - expression.names), "pi", "inf"])
                raise ArgumentError(f"input '{name}' is missing: pass {name}=... to {self._brief}{hint}")
            operands.append(named[name])
        if len(named) > len(expression.names):
            unread = min(named.keys() - expression.names - _OPTIONS or _OPTIONS & named.keys())
            if unread in CONSTANTS:
                raise ArgumentError(f"'{unread}' is a constant of the language, and cannot be an input")
            hint = suggest(unread, [*expression.names, *_OPTIONS - {unread}], likeness=0.6)
            raise ArgumentError(f"{self._brief} has no input named '{unread}'{hint}")
        if expression.reads_gradients:
            operands += [_gradient(inputs, k) for k in expression.gradients(len(inputs))]
        return operands

    @property
    def _shown(self) -> ParsedExpression:
        return self._expression

    @property
    def _brief(self) -> str:
        source = self._expression.source
        return repr(source if len(source) <= 80 else f"{source[:77]}...")

    def __str__(self) -> str:
        return self._shown.text

    def __repr__(self) -> str:
        return f"Function({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Function) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[object, ...]:
        return _restored, (self._expression.text, definitions.texts_behind(self._expression.called))


class _Derivative(Function):
    """Computed by the AD agents, and written out as a formula only when it is printed."""

    def __init__(self, of: Function, index: int | str) -> None:
        self._of = of
        if isinstance(index, str) and index in of.names:
            self._by: syntax.Input | syntax.Name = syntax.Name(index)
        elif isinstance(index, numbers.Integral) and index >= 0:
            self._by = syntax.Input(int(index))
        else:
            raise ArgumentError(
                f"differentiate by an input's position or by one of {of.names}, not {index!r}"
            )
        if of._expression.writes:
            raise AutogradError("an expression that writes with '<-' has no derivative")
        self._expression = _DERIVATIVES.get(current_mode().scope, (of._expression, index), self._wrapped)

    def _wrapped(self) -> ParsedExpression:
        expression = derivatives.wrapped(self._of._expression, self._by)
        count_steps(expression, expression.arity)
        return expression

    @cached_property
    def _shown(self) -> ParsedExpression:
        return expression_of(derivatives.written_out(self._of._shown, self._by).text)


@overload
def evaluate(text: str, /, *inputs: float, **named: float) -> float: ...  # type: ignore[overload-overlap]
@overload
def evaluate(text: str, /, *inputs: TensorLike, **named: TensorLike | DeviceLike) -> Tensor: ...
def evaluate(text: str, /, *inputs: Any, **named: Any) -> Tensor | float:
    """Call an expression once: `nk.evaluate("tanh(x @ w + b)", x=x, w=w, b=b)`."""
    result: Tensor | float = Function(text)(*inputs, **named)
    return result


def _restored(text: str, defined: Mapping[str, str]) -> Function:
    definitions.restore(defined)
    return Function(text)


def _traced_into(request: tuple[ParsedExpression, int], out: Tensor, *operands: Tensor) -> tuple[()]:
    result = traced_body(request, *operands)
    if not isinstance(result, Tensor):
        raise ArgumentError(f"out takes one result, and the expression has {len(result)}")
    writes.check_result_fits("out", result, out)
    writes.commit(out, result)
    return ()


def traced_body(request: tuple[ParsedExpression, int], *operands: Tensor) -> Tensor | tuple[Tensor, ...]:
    expression, count = request
    count_steps(expression, count)
    inputs, rest = operands[:count], iter(operands[count:])
    names = {name: next(rest) for name in expression.names}
    result = meaning.evaluate(
        expression, inputs, names, dict(zip(expression.gradients(count), rest, strict=True))
    )

    def on_device(value: Tensor) -> Tensor:
        if not value.is_number or not operands:
            return value
        alike = [
            x for x in operands if kind_of(x.dtype) == kind_of(value.dtype) and not (x.is_number or x.is_weak)
        ]
        return (
            value.astype(promotion.common_dtype(value, *alike))
            if alike
            else promotion.as_device_tensor(value)
        )

    return tuple(map(on_device, result)) if isinstance(result, tuple) else on_device(result)


def _gradient(inputs: Sequence[object], index: int) -> Tensor:
    tensor = inputs[index]
    if not isinstance(tensor, Tensor) or not tensor.requires_grad:
        raise AutogradError(
            f"Ig[{index}] reads a gradient, but input {index} does not have requires_grad=True"
        )
    if tensor.grad is None:
        tensor.grad = tensor.zeros_like()
    return tensor.grad


def _as_float(result: Tensor) -> Any:
    return result if result.ndim or is_complex(result.dtype) else float(result)
