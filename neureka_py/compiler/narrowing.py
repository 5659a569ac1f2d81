"""Weak floats that only end up in float32 are computed in float32, so that such a kernel needs no doubles."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from neureka_py.base import dtypes
from neureka_py.base.dtypes import is_exact
from neureka_py.ir.graph import Node, Role, ancestors

_EXACT = 2**23  # Up to twice this, float32 holds every integer.
_JUMPS = ("floor", "ceil", "trunc", "round", "sign", "floor_divide", "remainder", "nextafter")


def narrows_weak(node: Node) -> bool:
    """Whether `node` converts a weak float64 to a narrower float."""
    if node.name != "cast" or node.choice is None or not node.choice.specs[0].is_weak:
        return False
    return node.inputs[0].spec.dtype == dtypes.float64 and node.spec.dtype in (dtypes.float16, dtypes.float32)


def compares_integers_exactly(node: Node, inputs: Sequence[Node]) -> bool:
    """Whether `node` compares integers with a number in float64, where float32 gives the same, as in `mask > 0.5`."""
    assert node.choice is not None
    if node.spec.dtype != dtypes.bool or node.choice.operand_dtypes != (dtypes.float64,) * 2:
        return False
    numbers = [each.value for each in inputs if each.role is Role.CONSTANT]
    if (
        len(numbers) != 1
        or not abs(numbers[0]) < _EXACT
        or not any(is_exact(x.spec.dtype) and x.spec.device for x in inputs)
    ):
        return False
    rounded = float(dtypes.convert_number(numbers[0], dtypes.float32))
    return bool(rounded == numbers[0] or not rounded.is_integer())


class Narrower:
    """Finds the float32 equal of a float64 value that was made of integers and numbers alone."""

    def __init__(
        self, retyped: Callable[[Node, Sequence[Node]], Node], to_float32: Callable[[Node, Node], Node]
    ) -> None:
        """`retyped` takes a node's step on other operands, and `to_float32` converts one operand of a node."""
        self._retyped, self._to_float32 = retyped, to_float32
        self._narrowed: dict[Node, Node] = {}
        self._is_large: dict[Node, bool] = {}
        """For each float64 value without a float tensor behind it, whether it may have more digits than float32."""

    def narrowed(self, end: Node) -> Node:
        """`end` in float32, or as it is if nothing of it can be computed that way."""
        for node in ancestors([end], only=lambda node: _is_double(node) and node not in self._is_large):
            floats = [each for each in node.inputs if each.spec.device and dtypes.is_inexact(each.spec.dtype)]
            if node.role in (Role.MAP, Role.REDUCE, Role.VIEW) and all(
                map(self._is_large.__contains__, floats)
            ):
                self._is_large[node] = any(map(self._may_be_large, node.inputs))
                if not self._needs_doubles(node):
                    self._narrowed[node] = self._in_float32(node)
        return self._narrowed.get(end, end)

    def _may_be_large(self, node: Node) -> bool:
        if node.spec.device is None:
            return node.role is not Role.CONSTANT or not abs(node.value) <= _EXACT
        return self._is_large.get(node, node.spec.dtype.itemsize > 2)

    def _needs_doubles(self, node: Node) -> bool:
        """A rounding error decides which side of a jump a value is on, and is all that is left of `t - t.mean()`."""
        large = [each for each in node.inputs if self._may_be_large(each)]
        is_offset = node.name == "add" and any(each.spec.device is None for each in large)
        return node.name in _JUMPS or (len(large) == 2 and (node.name == "subtract" or is_offset))

    def _in_float32(self, node: Node) -> Node:
        choice = node.choice
        wanted = choice.operand_dtypes if choice and node.role is Role.MAP else [dtypes.float64]
        operands = [
            self._narrowed.get(each) or (self._to_float32(each, node) if dtype == dtypes.float64 else each)
            for each, dtype in zip(node.inputs, wanted, strict=True)
        ]
        return self._retyped(node, operands)


def _is_double(node: Node) -> bool:
    return node.spec.dtype == dtypes.float64 and node.spec.device is not None
