"""`nk.explain`: which algorithms a call gets, and the kernels that it becomes."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from neureka_py.compiler.fusion import FUSIBLE
from neureka_py.compiler.steps import Step
from neureka_py.core.engine.choice import choice_of, choices_of
from neureka_py.core.engine.program import Program
from neureka_py.inspection import traced_calls
from neureka_py.ir.graph import Role


class Explanation(str):
    """Text that shows as itself at a prompt."""

    def __repr__(self) -> str:
        return str(self)


def explain(target: traced_calls.Traceable, /, *args: object, **kwargs: object) -> Explanation:
    """How an expression, an operation or a chain would run on these inputs. Nothing is computed.

    A module or a Python function is shown as `nk.compile` would run it. An expression that is given no
    inputs gets float32 samples.
    """
    traced = traced_calls.trace(target, args, kwargs)
    if not isinstance(traced.program, Program):
        return Explanation(f"{traced.title}\n\nIt runs operation by operation, since {traced.program.reason}")
    lines = [traced.title, f"Inputs: {', '.join(map(str, traced.program.specs)) or 'none'}"]
    for title, program in traced.passes().items():
        lines += [f"\n{title} algorithms", *dict.fromkeys(_choices(program)), *_kernels(title, program)]
    return Explanation("\n".join(lines))


def kernels_of(program: Program) -> dict[str, Step]:
    """The steps that launch a kernel, each under its number and its algorithm."""
    launches = [
        step for step in program.plan.steps if step.nodes[0].role in (*FUSIBLE, Role.OPAQUE, Role.LOOP)
    ]
    return {f"{number}. {_algorithm_of(step)}": step for number, step in enumerate(launches, 1)}


def _algorithm_of(step: Step) -> str:
    first = step.nodes[0]
    if first.role is Role.LOOP:
        return "loop"
    return "fused" if first.role in FUSIBLE or first.choice is None else choice_of(first).algorithm.name


def _choices(program: Program) -> Iterator[str]:
    for choice in choices_of(program.graph):
        ranked = sorted(choice.verdicts, key=lambda verdict: -verdict.score)
        call = f"{choice.operation.name}({', '.join(map(str, choice.specs))})"
        heading = f"  {call} on {choice.device}: {choice.algorithm.name}"
        yield "\n      ".join([heading, *map(str, ranked)])


def _kernels(title: str, program: Program) -> Iterator[str]:
    kernels = kernels_of(program)
    yield f"\n{title} kernels: {len(kernels)}"
    for heading, step in kernels.items():
        yield f"  {heading}: {step}"
        if step.source:
            yield textwrap.indent(step.source, " " * 6)
