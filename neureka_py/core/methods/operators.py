"""Python's operators on tensors. Each calls the operation that has its meaning."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from neureka_py.core.engine import calls, fast_path, resolution, writes
from neureka_py.core.tensors.tensor import OPERAND

Method = Callable[..., Any]

_UNARY = {"neg": "negative", "pos": "positive", "abs": "abs", "invert": "bitwise_invert"}
_ORDERINGS = {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
_EQUALITIES = {"eq": "equal", "ne": "not_equal"}
_ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "pow",
    "matmul": "matmul",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "lshift": "bitwise_left_shift",
    "rshift": "bitwise_right_shift",
}
_TWO_OPERANDS = (("x1", OPERAND), ("x2", OPERAND))


def methods() -> Iterator[tuple[str, Method]]:
    for stem, name in _UNARY.items():
        yield f"__{stem}__", _unary(name)
    for stem, name in (_ORDERINGS | _EQUALITIES | _ARITHMETIC).items():
        yield f"__{stem}__", _binary(name)
    for stem, name in _ARITHMETIC.items():
        yield f"__r{stem}__", _reflected(_binary(name))
        yield f"__i{stem}__", _in_place(name)


def _unary(name: str) -> Method:
    subject = (name, (("x", OPERAND),))
    return fast_path.unary(subject, lambda x: calls.run(resolution.resolve, subject, (x,)))


def _binary(name: str) -> Method:
    subject = (name, _TWO_OPERANDS)

    def in_full(a: Any, b: Any) -> Any:
        if b is None and name in _EQUALITIES.values():
            return NotImplemented
        return calls.run(resolution.resolve, subject, (a, b))

    return fast_path.binary(subject, in_full)


def _in_place(name: str) -> Method:
    subject = (name, _TWO_OPERANDS, (True, False))
    return fast_path.writing(
        calls.resolve_into, subject, lambda a, b: calls.apply_into(a, name, (a, b), _TWO_OPERANDS)
    )


def _reflected(plain: Method) -> Method:
    return lambda self, other: plain(other, self)


assign = fast_path.writing(writes.traced_write, None, writes.assign)
