"""`nk.explain`: which algorithms a call gets, and the kernels that it becomes."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from neureka_py.autograd import tape
from neureka_py.compiler.fusion import FUSIBLE
from neureka_py.compiler.graph import Role
from neureka_py.compiler.program import Program, spec_of_operand
from neureka_py.dispatch import calls, resolution
from neureka_py.dispatch.operation import Operation
from neureka_py.errors import ArgumentError
from neureka_py.language.function import Function, traced_body
from neureka_py.tensors import conversion
from neureka_py.tensors.spec import NUMBER_SPECS
from neureka_py.tensors.tensor import Tensor


class Explanation(str):
    """Text that shows as itself at a prompt."""

    def __repr__(self) -> str:
        return str(self)


def explain(subject: Function | Operation | str, /, *args: Any, **kwargs: Any) -> Explanation:
    """How a function or an operation would run on these inputs. Nothing is computed."""
    subject = Function(subject) if isinstance(subject, str) else subject
    if isinstance(subject, Function):
        operands, title = subject.operands(args, kwargs), str(subject)
        body, key = traced_body, (subject._expression, len(args))
    elif isinstance(subject, Operation):
        operands, pattern = subject.parameters.split(args, kwargs)
        title, body, key = subject.name, resolution.resolve, (subject.name, pattern)  # type: ignore[assignment]
    else:
        raise ArgumentError(f"explain takes an expression, a Function or an operation, not {subject!r}")
    device = calls.common_device([each._spec for each in operands if isinstance(each, Tensor)])
    operands = [
        x if isinstance(x, Tensor) or type(x) in NUMBER_SPECS else conversion.borrow(x, device)
        for x in operands
    ]
    program = calls.program_for(body, key, list(map(spec_of_operand, operands)))
    if not isinstance(program, Program):
        return Explanation(f"{title}\n\nIt runs operation by operation, since {program.reason}")
    return Explanation("\n".join([title, *describe(program, operands)]))


def describe(program: Program, operands: Iterable[Any]) -> Iterator[str]:
    yield f"Inputs: {', '.join(map(str, program.specs)) or 'none'}"
    edges = tape.edges_of(operands)
    if edges is None or program.graph.writes:
        yield from _sections("Forward", program)
        return
    linearization = program.linearization(tuple(edge is not None for edge in edges))
    yield from _sections("Forward", linearization.forward)
    yield from _sections("Backward", linearization.typical_backward())


def _sections(title: str, program: Program) -> Iterator[str]:
    yield f"\n{title} algorithms"
    lines: dict[str, None] = {}
    for choice in program.graph.choices:
        ranked = sorted(choice.verdicts, key=lambda verdict: -verdict.score)
        heading = f"  {choice.call} on {choice.device}: {choice.algorithm.name}"
        lines["\n      ".join([heading, *map(str, ranked)])] = None
    yield from lines
    launches = [step for step in program.plan.steps if step.nodes[0].role in (*FUSIBLE, Role.OPAQUE)]
    yield f"\n{title} kernels: {len(launches)}"
    for number, step in enumerate(launches, 1):
        first = step.nodes[0]
        how = "fused" if first.role in FUSIBLE or first.choice is None else first.choice.algorithm.name
        yield f"  {number}. {how}: {step}"
        if step.source:
            yield textwrap.indent(step.source, " " * 6)
