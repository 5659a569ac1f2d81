"""Fusing through a reshape that joins axes.

It cannot move to an operand that is broadcast along some of them, as in the gradient of pooling. Axes can always
be split again, though, so the step after the reshape takes them as they were before it.
"""

from __future__ import annotations

from collections import Counter

from neureka_py.base.spec import Strides, broadcast_strides, spec_of
from neureka_py.ir.graph import Node, Role
from neureka_py.runtime.device import device_of

_MAX_DEPTH = 16


def along_root(view: Node, strides: Strides) -> Strides | None:
    """Strides over the axes of `view`, as strides over those of its root, if it only reorders and joins them."""
    spec, root = view.spec, view.root.spec
    if not (spec.is_dense and root.is_dense and spec.size == root.size):
        return None
    found = []
    for length, step in zip(root.shape, root.strides, strict=True):
        holders = [
            stride * (step // inner)
            for count, inner, stride in zip(spec.shape, spec.strides, strides, strict=True)
            if inner and step and step % inner == 0 and count * inner % (length * step) == 0
        ]
        if length > 1 and not holders:
            return None
        found.append(holders[0] if holders else 0)
    return tuple(found)


def before_the_reshape(node: Node, inputs: list[Node], uses: Counter[Node]) -> Node | None:
    """`node` in the shape of the elementwise step whose reshaped result it reads, and then reshaped itself."""
    view = next((each for each in inputs if _is_in_the_way(each, node, uses)), None)
    if view is None:
        return None
    shape, layout = view.root.spec.shape, view.root.spec.strides

    def split(operand: Node, depth: int = 0) -> Node:
        spec = operand.spec
        if operand is view or spec.device is None:
            return operand.root
        is_private = operand.role is Role.MAP and uses[operand] == 1 and spec.shape == node.space
        if is_private and depth < _MAX_DEPTH:
            parts = [split(each, depth + 1) for each in operand.inputs]
            return operand.on(parts, spec_of(shape, spec.dtype, spec.device, layout))
        strides = along_root(view, broadcast_strides(spec, node.space))
        return Node(Role.VIEW, spec_of(shape, spec.dtype, spec.device, strides), (operand,), value=0)

    strides = along_root(view, node.spec.strides)
    assert strides is not None
    lengths = tuple(length if stride else 1 for length, stride in zip(shape, strides, strict=True))
    result = node.on([*map(split, inputs)], spec_of(lengths, node.spec.dtype, node.spec.device, strides))
    if node.role is Role.REDUCE:
        axes = tuple(axis for axis, length in enumerate(shape) if length != lengths[axis])
        result = Node(Role.REDUCE, result.spec, result.inputs, node.choice, axes)
    uses[result] = 1
    return Node(Role.VIEW, node.spec, (result,), value=0)


def _is_in_the_way(view: Node, user: Node, uses: Counter[Node]) -> bool:
    """Whether `view` is such a reshape, and fusing `user` through it pays."""
    root, spec = view.root, view.spec
    if (
        root.role is not Role.MAP
        or spec.shape != user.space
        or not 0 < len(spec.shape) < len(root.spec.shape)
    ):
        return False
    if (
        root.spec.shape[root.spec.order[-1]] < device_of(spec).min_run
        or along_root(view, spec.strides) is None
    ):
        return False
    if user.role is Role.MAP:
        return uses[root] == uses[view] == 1 and user.spec.strides == spec.strides
    # Reduced rows already fuse with what follows them, in the shape that they have.
    return user.spec.shape[spec.order[-1]] > 1
