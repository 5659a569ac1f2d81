"""`nk.draw`: a call's plan as a Graphviz picture, with a box around each kernel."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

from neureka_py.base.errors import TraceError
from neureka_py.core.engine.program import Program
from neureka_py.inspection import traced_calls
from neureka_py.inspection.explain import kernels_of
from neureka_py.ir.graph import Node, Role

if TYPE_CHECKING:
    from graphviz import Digraph

_FONT = {"fontname": "Helvetica", "fontsize": "11"}
_FUSED, _UNFUSED, _ENDS = "#ffe2b0", "#d6e6f7", "#e8e8e8"
_LINE_LENGTH = 120


def draw(target: traced_calls.Traceable, /, *args: object, **kwargs: object) -> Digraph:
    """The kernels that `nk.explain` lists, as a `graphviz.Digraph`. Fused ones are orange.

    A notebook shows it inline, and `.render(outfile="graph.svg")` saves it; both need Graphviz installed.
    """
    from graphviz import Digraph  # Imported here, to keep `import neureka_py` short.

    traced = traced_calls.trace(target, args, kwargs)
    if not isinstance(traced.program, Program):
        raise TraceError(f"{traced.title} has no graph to draw, since {traced.program.reason}")
    picture = Digraph(
        graph_attr=_FONT,
        node_attr={**_FONT, "shape": "box", "style": "rounded,filled", "fillcolor": "white", "height": "0.3"},
        edge_attr={**_FONT, "fontsize": "9"},
    )
    picture.attr(label=_label(traced.title), labelloc="t")
    for title, program in traced.passes().items():
        with picture.subgraph(name=f"cluster {title}") as panel:
            panel.attr(label=title, color="gray")
            _Panel(panel, title).add(program, traced.names if title == "Forward" else ())
    return picture


class _Panel:
    """One Program's part of the picture."""

    def __init__(self, graph: Digraph, title: str) -> None:
        self._graph, self._title = graph, title
        self._ids: dict[Node, str] = {}
        self._names: dict[Node, str] = {}

    def add(self, program: Program, input_names: Sequence[str]) -> None:
        plan = program.plan
        self._names = {node: f"input {position}" for position, node in enumerate(plan.inputs)}
        self._names.update(zip(plan.inputs, input_names, strict=False))
        for heading, step in kernels_of(program).items():
            with self._graph.subgraph(name=f"cluster {self._title} {heading.partition('.')[0]}") as box:
                color = _FUSED if step.source else _UNFUSED
                box.attr(label=_label(heading), labeljust="l", style="rounded,filled", color=color)
                for node in step.nodes:
                    box.node(self._new_id(node), self._label_of(node))
        for step in plan.steps:
            for node in step.nodes:
                self._connect(node)
        for position, output in enumerate(plan.outputs):
            end = f"{self._title} result {position}"
            self._graph.node(end, _label(f"result {position}", str(output.spec)), fillcolor=_ENDS)
            self._graph.edge(self._id(output.root), end)

    def _connect(self, node: Node) -> None:
        for operand in node.inputs[:1] if node.role is Role.STORE else node.inputs:
            if operand.role is not Role.CONSTANT:
                view = _label(f" as {list(operand.spec.shape)}") if operand.role is Role.VIEW else None
                self._graph.edge(self._id(operand.root), self._id(node), view)

    def _label_of(self, node: Node) -> str:
        name = self._names.get(node, node.name)
        if node.role is Role.STORE:
            name += f" into {self._names.get(node.inputs[1].root, 'new memory')}"
        elif any(each.role is Role.CONSTANT for each in node.inputs):
            operands = [str(each.value) if each.role is Role.CONSTANT else "_" for each in node.inputs]
            name += f"({', '.join(operands)})"
        return _label(name, str(node.spec))

    def _id(self, node: Node) -> str:
        """Whatever is in no kernel, such as an input, is drawn when an edge first needs it."""
        if node not in self._ids:
            self._graph.node(self._new_id(node), self._label_of(node), fillcolor=_ENDS)
        return self._ids[node]

    def _new_id(self, node: Node) -> str:
        return self._ids.setdefault(node, f"{self._title} {len(self._ids)}")


def _label(*lines: str) -> str:
    """Text that Graphviz shows as it is. It would read backslashes, `&...;` and `<...>` as markup."""
    cut = [line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}..." for line in lines]
    return r"\n".join(html.escape(line).replace("\\", "\\\\") for line in cut)
