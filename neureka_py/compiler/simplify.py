"""The first pass: expand composites, fold constants, drop repeated work, and settle every layout."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from neureka_py.base import dtypes
from neureka_py.base.spec import Spec, broadcast_strides, elementwise_spec, spec_of
from neureka_py.compiler.narrowing import Narrower, compares_integers_exactly, narrows_weak
from neureka_py.core.engine import calls, host, resolution
from neureka_py.core.engine import program as programs
from neureka_py.core.registry.arguments import Pattern
from neureka_py.core.registry.implementations import Elementwise, View
from neureka_py.ir.graph import Graph, Node, Role, constant
from neureka_py.language import meaning


def simplify(graph: Graph, specs: Sequence[Spec]) -> Graph:
    """`graph` for inputs laid out as `specs`, which need not be the layouts that it was traced with."""
    return graph.rewritten([Node(Role.INPUT, spec) for spec in specs], _Simplifier().add)


def copy_of(node: Node, spec: Spec | None = None) -> Node:
    return Node(Role.MAP, spec or node.spec.dense(), (node,))


def is_copy(node: Node) -> bool:
    implementation = node.choice and node.choice.implementation
    return node.role is Role.MAP and (implementation is None or implementation == Elementwise(None))


def viewed(view: Node, source: Node) -> Node | None:
    """The step that `view` takes, taken on `source`, unless the strides of `source` rule it out."""
    shape, choice = view.spec.shape, view.choice
    if choice is None:
        strides, offset = broadcast_strides(source.spec, shape), 0
    else:
        assert isinstance(choice.implementation, View)
        params = choice.operation.parameters.join([None], choice.pattern)
        layout = choice.implementation.layout(source.spec, shape, params)
        if layout is None:
            return None
        strides, offset = layout
    spec = spec_of(shape, source.spec.dtype, source.spec.device, strides)
    return Node(Role.VIEW, spec, (source,), choice, offset if spec.size else 0)


def viewed_or_copied(view: Node, source: Node) -> Node:
    spec = source.spec
    found = viewed(view, source) or viewed(
        view, copy_of(source, spec_of(spec.shape, spec.dtype, spec.device))
    )
    assert found is not None
    return found


def stretched(node: Node, shape: tuple[int, ...]) -> Node:
    if node.spec.shape == shape:
        return node
    spec = spec_of(shape, node.spec.dtype, node.spec.device, broadcast_strides(node.spec, shape))
    return Node(Role.VIEW, spec, (node,), value=0)


class _Simplifier:
    def __init__(self) -> None:
        self._seen: dict[Hashable, Node] = {}
        self._narrower = Narrower(self._applied, self._in_float32)

    def add(self, node: Node, inputs: list[Node]) -> Node:
        role = node.role
        if role in (Role.IDENTITY, Role.DETACH):
            return inputs[0]
        if role is Role.COMPOSITE:
            assert node.choice is not None and node.choice.body is not None
            return node.choice.body.rewritten(inputs, self.add).outputs[0]
        if role is Role.HOST and all(each.role is Role.CONSTANT for each in inputs):
            return self._shared(constant(host.evaluate_node(node, *(each.value for each in inputs))))
        if role is Role.VIEW:
            return self._view(node, inputs[0])
        if node.spec.size == 0 and role is not Role.CAPTURED:
            return Node(Role.ALLOCATE, node.spec)
        if role is Role.MAP:
            return self._map(node, inputs)
        if role is Role.REDUCE and inputs[0].spec.size == 0:
            identity: Any = node.choice and node.choice.implementation
            return copy_of(constant(identity.identity(node.spec.dtype)), node.spec)
        return self._shared(node.on(inputs))

    def _view(self, node: Node, source: Node) -> Node:
        view = viewed_or_copied(node, source)
        # Views that undo each other, such as two transposes, would otherwise hide their source from fusion.
        for earlier in (source, source.root):
            if view.root is earlier.root and view.spec is earlier.spec and view.offset == earlier.offset:
                return earlier
        return self._shared(view)

    def _map(self, node: Node, inputs: list[Node]) -> Node:
        if narrows_weak(node):
            return self._map(copy_of(node, node.spec), [self._narrower.narrowed(inputs[0])])
        if is_copy(node) and inputs[0].spec is node.spec:
            return inputs[0]
        if node.choice is None:
            return self._shared(node.on(inputs))
        if compares_integers_exactly(node, inputs):
            floats = [self._in_float32(each, node) for each in inputs]
            return self._map(
                copy_of(node, node.spec), [self._applied(node.name, node.choice.pattern, floats)]
            )
        operands = [*map(_as_number, map(_unstretched, inputs), node.choice.operand_dtypes)]
        for (position, number), text in node.choice.operation.shortcuts.items():
            if operands[position].role is Role.CONSTANT and operands[position].value == number:
                result = self._inlined(meaning.evaluate_text, text, inputs)
                if result.spec.device is None:
                    return self._shared(copy_of(result, node.spec))
                if result.spec.dtype == node.spec.dtype:
                    return stretched(result, node.spec.shape)
        return self._shared(node.on(operands))

    def _inlined(self, body: calls.Body, subject: Hashable, inputs: Sequence[Node]) -> Node:
        program = calls.program_for(body, subject, [each.spec for each in inputs])
        assert isinstance(program, programs.Program)
        return program.graph.rewritten(inputs, self.add).outputs[0]

    def _applied(self, name: str, pattern: Pattern, operands: Sequence[Node]) -> Node:
        return self._inlined(resolution.resolve, (name, pattern), operands)

    def _in_float32(self, node: Node, user: Node) -> Node:
        spec = elementwise_spec(node.spec.shape, dtypes.float32, user.spec.device, [node.spec])
        return self._shared(copy_of(node, spec))

    def _shared(self, node: Node) -> Node:
        """An earlier node that computes the same, if there is one. A plain function may not be pure."""
        choice = node.choice
        if node.role is Role.LIVE or (choice is not None and callable(choice.implementation)):
            return node
        step = (choice.algorithm, choice.pattern) if choice else None
        # By its text, a constant 0.0 differs from -0.0, and NaN equals NaN.
        value = (
            repr(node.value)
            if node.role is Role.CONSTANT
            else id(node.value)
            if node.role is Role.CAPTURED
            else node.value
        )
        return self._seen.setdefault((node.role, node.spec, node.inputs, step, value), node)


def _unstretched(node: Node) -> Node:
    """What `node` only broadcasts, if anything. Elementwise steps broadcast anyway, and a view would stop fusion."""
    root = node.root
    if root is node or node.offset or root.spec.strides != node.spec.strides:
        return node
    fits = all(short in (1, full) for short, full in zip(root.spec.shape, node.spec.shape, strict=True))
    return root if fits else node


def _as_number(node: Node, dtype: Any) -> Node:
    """The number that fills `node`, if one does, so that a kernel takes it in place of a tensor."""
    root = node.root
    if is_copy(root) and root.inputs[0].spec.device is None and root.spec.dtype == dtype:
        return root.inputs[0]
    return node
