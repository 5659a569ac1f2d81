"""A matrix product whose rows, columns and sum each run over several axes."""

from __future__ import annotations

import math

from neureka_py.base.errors import ShapeError
from neureka_py.core.registry.operation import Result
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.declare import composite


def _rule(x1: Tensor, x2: Tensor, /, batch: int = 0, depth: int = 1) -> Result:
    rows_end, depth_end = x1.ndim - depth, batch + depth
    if (
        min(batch, depth, rows_end - batch) < 0
        or x1.shape[:batch] + x1.shape[rows_end:] != x2.shape[:depth_end]
    ):
        raise ShapeError(
            f"shapes {x1.shape} and {x2.shape} do not share {batch} batch axes and {depth} to sum"
        )
    if x1.dtype != x2.dtype:
        raise ShapeError(f"the operands must have one dtype, not {x1.dtype} and {x2.dtype}")
    return Result(x1.shape[:rows_end] + x2.shape[depth_end:], x1.dtype)


@composite("contract(image[:, :2, :3, :4], cube, batch=1, depth=2)", rule=_rule)
def contract(x1: Tensor, x2: Tensor, /, batch: int = 0, depth: int = 1) -> Tensor:
    """(batch, rows, summed) times (batch, summed, columns). OpenCL reads any strides without a copy."""
    shape, leading = _rule(x1, x2, batch, depth).shape, x1.shape[:batch]
    rows, summed, columns = map(
        math.prod,
        (x1.shape[batch : x1.ndim - depth], x2.shape[batch : batch + depth], x2.shape[batch + depth :]),
    )
    return (x1.reshape(*leading, rows, summed) @ x2.reshape(*leading, summed, columns)).reshape(shape)
