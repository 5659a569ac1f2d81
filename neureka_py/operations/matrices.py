"""Operations between a matrix and a vector that stands for one of its rows or columns."""

from __future__ import annotations

from neureka_py.base.errors import ShapeError
from neureka_py.core.engine.calls import apply_named
from neureka_py.core.tensors.tensor import Operand, Tensor
from neureka_py.operations.declare import composite

_ROW, _COLUMN = 0, 1  # The axis along which each kind of vector repeats.


def _matrix(m: Tensor) -> Tensor:
    if m.ndim != 2:
        raise ShapeError(f"it takes a matrix, not shape {m.shape}")
    return m


def _lined_up(m: Tensor, v: Tensor, axis: int) -> Tensor:
    length = _matrix(m).shape[1 - axis]
    if v.size != length or max(v.shape, default=1) < length:
        raise ShapeError(
            f"a matrix of shape {m.shape} needs a vector of length {length}, not shape {v.shape}"
        )
    return v.flatten().expand_dims(axis)


def _declare(line: str, axis: int, sample: str) -> None:
    @composite(
        f"add_{line}(a, {sample}) + add_{line}(a, {sample}, alpha=2, beta=0.5)",
        name=f"add_{line}",
        doc=f"alpha * v + beta * m, for every {line} of m.",
    )
    def _add(m: Tensor, v: Tensor, /, *, alpha: Operand = 1, beta: Operand = 1) -> Tensor:
        return alpha * _lined_up(m, v, axis) + beta * m

    @composite(f"sum_{line}s(a)", name=f"sum_{line}s", doc=f"The {line}s added together, over axis {axis}.")
    def _sum(m: Tensor, /) -> Tensor:
        return _matrix(m).sum(axis)

    def declare_arithmetic(verb: str, short: str, symbol: str) -> None:
        @composite(
            f"{verb}_{line}(a, {sample})",
            name=f"{verb}_{line}",
            aliases=[f"{short}_{line}"],
            doc=f"m {symbol} v, for every {line} of m.",
        )
        def _(m: Tensor, v: Tensor, /) -> Tensor:
            result: Tensor = apply_named(verb, m, _lined_up(m, v, axis))
            return result

    declare_arithmetic("subtract", "sub", "-")
    declare_arithmetic("multiply", "mult", "*")
    declare_arithmetic("divide", "div", "/")


_declare("row", _ROW, "p[0]")
_declare("column", _COLUMN, "p[:, 0]")
