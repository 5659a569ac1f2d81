"""From a group of fused nodes to the Kernel that computes it."""

from __future__ import annotations

from collections.abc import Collection

from neureka_py.base.dtypes import DType
from neureka_py.base.shapes import Shape
from neureka_py.base.spec import broadcast_strides
from neureka_py.compiler.fusion import Group
from neureka_py.compiler.simplify import is_copy
from neureka_py.ir.graph import Node, Role
from neureka_py.ir.kernel import Access, Action, Instruction, Kernel, Store


def build_kernel(group: Group, needed_later: Collection[Node]) -> tuple[Kernel, list[Node], list[Node]]:
    """The group's kernel, with the nodes that are its arguments and its results."""
    builder = _Builder(group.shape)
    stores = []
    for node in group.nodes:
        value = builder.add(node)
        if node.role is Role.STORE:
            stores.append(Store(value, builder.access(node.inputs[1])))
    results = [node for node in group.nodes if node.role is not Role.STORE and node in needed_later]
    for position, node in enumerate(results, len(builder.arguments)):
        stores.append(
            Store(builder.values[node], Access(position, broadcast_strides(node.spec, group.shape), 0))
        )
    kernel = Kernel(
        group.shape,
        group.frame.axes if group.frame else (),
        tuple(node.spec for node in builder.arguments),
        tuple(node.spec for node in results),
        tuple(builder.instructions),
        tuple(stores),
    )
    return kernel, list(builder.arguments), results


class _Builder:
    def __init__(self, shape: Shape) -> None:
        self.arguments: dict[Node, int] = {}
        self.instructions: list[Instruction] = []
        self.values: dict[Node, int] = {}
        self._shape = shape
        self._converted: dict[tuple[Node, DType], int] = {}

    def add(self, node: Node) -> int:
        dtype, choice = node.spec.dtype, node.choice
        if node.role is Role.STORE or is_copy(node):
            value = self._operand(node.inputs[0], dtype)
        else:
            assert choice is not None
            operands = tuple(map(self._operand, node.inputs, choice.operand_dtypes))
            fused = choice.fused
            assert fused is not None
            if node.role is Role.MAP:
                value = self._emit(Action.APPLY, dtype, operands, fused.form, node.name)
            elif all(node.space[axis] == 1 for axis in node.axes):
                value = operands[0]
            else:
                value = self._emit(Action.REDUCE, dtype, operands, fused, node.name)
        self.values[node] = value
        return value

    def access(self, node: Node) -> Access:
        return Access(self._argument(node.root), broadcast_strides(node.spec, self._shape), node.offset)

    def _operand(self, node: Node, dtype: DType) -> int:
        if (node, dtype) not in self._converted:
            if node.role is Role.CONSTANT:
                value = self._emit(Action.CONSTANT, dtype, (), node.value)
            elif node.spec.device is None:
                value = self._emit(Action.NUMBER, dtype, (), self._argument(node))
            else:
                if node not in self.values:
                    self.values[node] = self._emit(Action.LOAD, node.spec.dtype, (), self.access(node))
                value = self.values[node]
                if dtype != node.spec.dtype:
                    value = self._emit(Action.CAST, dtype, (value,), None)
            self._converted[node, dtype] = value
        return self._converted[node, dtype]

    def _argument(self, node: Node) -> int:
        return self.arguments.setdefault(node, len(self.arguments))

    def _emit(
        self, action: Action, dtype: DType, operands: tuple[int, ...], detail: object, name: str = ""
    ) -> int:
        self.instructions.append(Instruction(action, dtype, operands, detail, name))
        return len(self.instructions) - 1
