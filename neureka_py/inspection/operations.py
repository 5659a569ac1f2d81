"""How an operation prints: the algorithms that compete for its calls, and for those of the primitives in it."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from neureka_py.base.errors import NeurekaError
from neureka_py.core.engine import calls
from neureka_py.core.engine.choice import Choice, choices_of
from neureka_py.core.engine.program import Program
from neureka_py.core.engine.registration import find
from neureka_py.core.registry.algorithm import ADMode, Algorithm
from neureka_py.core.registry.implementations import Expansion, Prepared, Results
from neureka_py.core.registry.operation import Operation
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.inspection import traced_calls
from neureka_py.inspection.samples import samples
from neureka_py.language.function import Function
from neureka_py.runtime import discovery

_MODES = {
    ADMode.NONE: "none",
    ADMode.FORWARD: "forward",
    ADMode.REVERSE: "reverse",
    ADMode.BOTH: "forward, reverse",
}


def describe(operation: Operation) -> str:
    discovery.devices()  # A backend brings its algorithms when it is loaded.
    summary = inspect.cleandoc(operation.__doc__ or "").partition("\n")[0]
    lines = [f"{operation.name}{operation.parameters}", *([f"  {summary}"] if summary else [])]
    lines += _algorithms(operation)
    primitives = _primitives_in(operation)
    if primitives:
        lines += ["", *textwrap.wrap(f"Its definition calls {', '.join(x.name for x in primitives)}.", 100)]
    for primitive in primitives:
        if _has_kernel_of_its_own(primitive):
            lines += ["", f"{primitive.name}{primitive.parameters}", *_algorithms(primitive)]
    return "\n".join(lines)


def _has_kernel_of_its_own(primitive: Operation) -> bool:
    """Other primitives fuse with their neighbours, or only view memory."""
    forms = [form for each in primitive.algorithms for form in each.implementations.values()]
    return any(isinstance(form, Prepared) or callable(form) for form in forms)


def _algorithms(operation: Operation) -> Iterator[str]:
    is_registered = find(operation.name) is operation
    for algorithm in operation.algorithms if is_registered else operation.declared_algorithms:
        devices = ", ".join(f"{kind} ({_form(each)})" for kind, each in algorithm.implementations.items())
        yield f"  algorithm {algorithm.name!r}"
        yield f"    checker:  {_about(algorithm.suitability)}"
        yield f"    AD modes: {_MODES[algorithm.ad_modes]}"
        yield f"    AD agent: {_agent(operation, algorithm)}"
        yield f"    devices:  {devices}"


def _form(implementation: object) -> str:
    return "function" if callable(implementation) else type(implementation).__name__


def _agent(operation: Operation, algorithm: Algorithm) -> str:
    agent = algorithm.ad_agent or operation.ad_agent
    expansions = [each for each in algorithm.implementations.values() if isinstance(each, Expansion)]
    if expansions and (agent is None or expansions[0].is_transparent):
        return "those of the operations that it calls"
    if agent is None:
        return "none" if operation.definition is None else "those of the operations in the definition"
    if agent is operation.ad_agent and operation.derivatives:
        return f"the derivative{'s' * (len(operation.derivatives) > 1)} {'; '.join(operation.derivatives)}"
    return f"{'its own' if algorithm.ad_agent else 'that of the operation'}, {_about(agent.reverse or agent.forward)}"


def _about(function: object) -> str:
    """A function's name and the first line of its docstring, or else its place."""
    while isinstance(function, partial):
        function = function.func
    name, code = getattr(function, "__name__", type(function).__name__), getattr(function, "__code__", None)
    if doc := inspect.getdoc(function):
        return f"{name}: {doc.splitlines()[0]}"
    return f"{name} at {function.__module__}:{code.co_firstlineno}" if code else name


def _primitives_in(operation: Operation) -> list[Operation]:
    """The primitives that a composite's definition calls, as traced on its example or else on matrices."""
    if operation.definition is None:
        return []
    choices = []
    with suppress(NeurekaError):
        if operation.example is None:
            traced = traced_calls.trace(
                operation, [Tensor(samples()["a"][:, :3])] * (operation.arity or 1), {}
            )
        else:
            example = Function(operation.example)
            traced = traced_calls.trace(example, (), {name: samples()[name] for name in example.names})
        choices = choices_of(traced.program.graph) if isinstance(traced.program, Program) else []
    # An example may prepare its operands with other operations, so only the composite's own calls are traced again.
    own = [each for each in choices if each.operation is operation]
    inner = [x.operation for each in own for x in choices_of(calls.graph_for(_defined, each, each.specs))]
    return [each for each in dict.fromkeys(inner) if each.definition is None]


def _defined(choice: Choice, *operands: Tensor) -> Results:
    return choice.operation.expand(choice.call_on(operands, None))


Operation.describe = describe
