"""The first pass: expand composites, fold constants, drop repeated work, and settle every layout."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType
from neureka_py.base.spec import Spec, broadcast_strides, elementwise_spec, spec_of
from neureka_py.compiler.narrowing import Narrower, compares_integers_exactly, narrows_weak
from neureka_py.ir.forms import Elementwise, Reduction
from neureka_py.ir.graph import Graph, Node, Role, constant


def simplify(graph: Graph, specs: Sequence[Spec]) -> Graph:
    """`graph` for inputs laid out as `specs`, which need not be the layouts that it was traced with."""
    simplifier = _Simplifier()
    simplified = graph.rewritten([Node(Role.INPUT, spec) for spec in specs], simplifier.add)
    return replace(simplified, effects=tuple(dict.fromkeys([*simplifier.effects, *simplified.effects])))


def copy_of(node: Node, spec: Spec | None = None) -> Node:
    return Node(Role.MAP, spec or node.spec.dense(), (node,))


def is_copy(node: Node) -> bool:
    return node.role is Role.MAP and (node.choice is None or node.choice.fused == Elementwise(None))


def viewed(view: Node, source: Node) -> Node | None:
    """The step that `view` takes, taken on `source`, unless the strides of `source` rule it out."""
    shape, choice = view.spec.shape, view.choice
    if choice is None:
        strides, offset = broadcast_strides(source.spec, shape), 0
    else:
        layout = choice.layout(source.spec, shape)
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
        self._narrower = Narrower(self._retyped, self._in_float32)
        self.effects: list[Node] = []
        """In their order, with those inside composites."""

    def add(self, node: Node, inputs: list[Node]) -> Node:
        role = node.role
        if role in (Role.IDENTITY, Role.DETACH):
            return inputs[0]
        if role is Role.COMPOSITE:
            assert node.choice is not None and node.choice.body is not None
            outputs = node.choice.body.rewritten(inputs, self.add).outputs
            if node.parts is None:
                return outputs[0]
            several = constant(0)  # Only its parts are read.
            several.parts = outputs
            return several
        if node.has_effects:
            self.effects.append(node.on(inputs))
            return self.effects[-1]
        if role is Role.PART:
            return node.on(inputs)
        if role is Role.HOST and node.choice and all(each.role is Role.CONSTANT for each in inputs):
            return self._shared(constant(node.choice.evaluate(*(each.value for each in inputs))))
        if role is Role.VIEW:
            return self._view(node, inputs[0])
        if node.spec.size == 0 and role is not Role.CAPTURED:
            return Node(Role.ALLOCATE, node.spec)
        if role is Role.MAP:
            return self._map(node, inputs)
        if role is Role.REDUCE and inputs[0].spec.size == 0:
            assert node.choice is not None and isinstance(node.choice.fused, Reduction)
            return copy_of(constant(node.choice.fused.identity(node.spec.dtype)), node.spec)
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
            return self._map(copy_of(node, node.spec), [self._retyped(node, floats)])
        operands = [*map(_as_number, map(_unstretched, inputs), node.choice.operand_dtypes)]
        specs = [each.spec for each in inputs]
        for position, operand in enumerate(operands):
            if operand.role is Role.CONSTANT and (
                simpler := node.choice.shortcut(position, operand.value, specs)
            ):
                (result,) = simpler.rewritten(inputs, self.add).outputs
                if result.spec.device is None:
                    return self._shared(copy_of(result, node.spec))
                if result.spec.dtype == node.spec.dtype:
                    return stretched(result, node.spec.shape)
        return self._shared(node.on(operands))

    def _retyped(self, node: Node, operands: Sequence[Node]) -> Node:
        """The step that `node` takes, on operands of other dtypes."""
        if node.choice is None or is_copy(node):
            return stretched(operands[0], node.spec.shape)
        graph = node.choice.for_specs([each.spec for each in operands])
        return graph.rewritten(operands, self.add).outputs[0]

    def _in_float32(self, node: Node, user: Node) -> Node:
        spec = elementwise_spec(node.spec.shape, dtypes.float32, user.spec.device, [node.spec])
        return self._shared(copy_of(node, spec))

    def _shared(self, node: Node) -> Node:
        """An earlier node that computes the same, if there is one."""
        step = node.choice and node.choice.key
        if node.choice is not None and step is None:
            return node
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


def _as_number(node: Node, dtype: DType) -> Node:
    """The number that fills `node`, if one does, so that a kernel takes it in place of a tensor."""
    root = node.root
    if is_copy(root) and root.inputs[0].spec.device is None and root.spec.dtype == dtype:
        return root.inputs[0]
    return node
