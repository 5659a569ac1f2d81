"""Operations that are defined by an expression, and how pickles carry them to another process."""

from __future__ import annotations

import copyreg
import inspect
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from neureka_py.base.errors import ExpressionError, RegistryError
from neureka_py.core.engine.registration import registry
from neureka_py.core.registry.implementations import Results
from neureka_py.core.registry.operation import Operation
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.language import meaning
from neureka_py.language.expansion import count_steps
from neureka_py.language.expression import ParsedExpression, expression_of

if TYPE_CHECKING:
    from neureka_py.language.function import Function


def define(name: str, text: str | Function, *, replace: bool = False) -> Operation:
    """Register an expression as an operation. Its parameters are I[0], I[1]..., then its named inputs.

    Defining a name again replaces the earlier definition; replacing a built-in takes `replace=True`.
    """
    if not isinstance(name, str):
        raise RegistryError(f"an operation's name is a string, not {type(name).__name__}")
    expression = getattr(text, "_expression", None) or expression_of(text)  # type: ignore[arg-type]
    if expression.reads_gradients or expression.writes:
        raise RegistryError(
            f"cannot define '{name}': an operation neither writes with '<-' nor reads Ig[...]"
        )
    if expression.arity > 255:
        raise RegistryError(f"cannot define '{name}': an operation has at most 255 parameters")
    is_redefinition = name in registry and isinstance(registry[name].definition, _Definition)
    definition = _Definition(expression)
    operation = Operation(name, definition=definition, doc=expression.text, promotes=False)
    return registry.add(operation, replace=replace or is_redefinition)


class _Definition:
    def __init__(self, expression: ParsedExpression) -> None:
        self.expression = expression
        kinds = inspect.Parameter
        parameters = [
            kinds(f"I{k}", kinds.POSITIONAL_ONLY, annotation=Tensor) for k in range(expression.arity)
        ]
        if expression.takes_any_number:
            parameters.append(kinds("Ij", kinds.VAR_POSITIONAL, annotation=Tensor))
        kind = kinds.KEYWORD_ONLY if expression.takes_any_number else kinds.POSITIONAL_OR_KEYWORD
        try:
            parameters += [kinds(name, kind, annotation=Tensor) for name in expression.names]
        except ValueError as error:
            raise ExpressionError(f"{error}; choose another name for that input") from None
        self.__signature__ = inspect.Signature(parameters)

    def __call__(self, /, *inputs: Tensor, **named: Tensor) -> Results:
        expression = self.expression
        count_steps(expression, len(inputs))
        if not expression.takes_any_number:
            named = dict(zip(expression.names, inputs[expression.arity :], strict=True))
        return meaning.evaluate(expression, inputs, named)


def texts_behind(names: Iterable[str]) -> dict[str, str]:
    """The text of each definition that these operations rest on, every one after those that it calls."""
    texts: dict[str, str] = {}
    seen: set[str] = set()

    def visit(name: str) -> None:
        definition = registry[name].definition if name in registry and name not in seen else None
        seen.add(name)
        if isinstance(definition, _Definition):
            for called in definition.expression.called:
                visit(called)
            texts[name] = definition.expression.text

    for name in names:
        visit(name)
    return texts


def restore(texts: Mapping[str, str]) -> None:
    """Define what a pickle brought. Replacing a definition would change the meaning of other Functions."""
    for name, text in texts.items():
        if name not in registry:
            define(name, text)
        elif texts_behind([name]).get(name) != text:
            raise RegistryError(
                f"this pickle defines '{name}' as {text}, and here it has another meaning; "
                f"call nk.define({name!r}, {text!r}, replace=True) first"
            )


def restored_operation(name: str, texts: Mapping[str, str]) -> Operation:
    restore(texts)
    return registry[name]


# An operation is pickled by name, with the text of any definition that it rests on.
copyreg.pickle(Operation, lambda each: (restored_operation, (each.name, texts_behind([each.name]))))
