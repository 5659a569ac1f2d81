"""Python's operators on tensors. Each calls the operation that has its meaning."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from neureka_py.core.engine import calls, fast_path, resolution, writes
from neureka_py.core.tensors.tensor import Tensor, TensorLike, extends_tensor

Unary = Callable[[Tensor], Tensor]
Binary = Callable[[Tensor, TensorLike], Tensor]


def unary(name: str) -> Unary:
    request = (name, ())
    return fast_path.for_operator(
        resolution.resolve, request, 1, lambda x: calls.run_in_full(resolution.resolve, request, (x,))
    )


def _binary(name: str) -> Callable[[TensorLike, TensorLike], Tensor]:
    request = (name, ())

    def in_full(a: object, b: object) -> Any:
        if b is None and name in ("equal", "not_equal"):
            return NotImplemented
        return calls.run_in_full(resolution.resolve, request, (a, b))

    return fast_path.for_operator(resolution.resolve, request, 2, in_full)


def _arithmetic(name: str) -> tuple[Binary, Binary, Binary]:
    """The plain, the reflected and the in-place operator."""
    plain = _binary(name)
    in_place = fast_path.for_operator(
        calls.resolve_into, (name, (), (True, False)), 2, lambda a, b: calls.apply_into(a, name, (a, b), ())
    )
    return plain, lambda self, other: plain(other, self), in_place


assign: Callable[[Tensor, object], object] = fast_path.for_operator(
    writes.traced_write, None, 2, writes.assign
)


@extends_tensor
class Operators:
    __neg__, __pos__ = unary("negative"), unary("positive")
    __abs__, __invert__ = unary("abs"), unary("bitwise_invert")
    __lt__, __le__ = _binary("less"), _binary("less_equal")
    __gt__, __ge__ = _binary("greater"), _binary("greater_equal")
    __eq__, __ne__ = _binary("equal"), _binary("not_equal")  # type: ignore[assignment]
    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floor_divide")
    __mod__, __rmod__, __imod__ = _arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = _arithmetic("pow")
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic("matmul")
    __and__, __rand__, __iand__ = _arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = _arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = _arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("bitwise_right_shift")
