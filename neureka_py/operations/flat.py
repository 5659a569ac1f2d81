"""Reading and replacing runs of elements, counted row by row whatever the shape and strides."""

from __future__ import annotations

from neureka_py.base.errors import IndexingError
from neureka_py.base.shapes import integers
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.operations.declare import composite


def _run(x: Tensor, offset: int, count: int) -> slice:
    if min(integers((offset, count))) < 0 or offset + count > x.size:
        raise IndexingError(
            f"{count} elements from offset {offset} do not lie within the {x.size} of {x._spec}"
        )
    return slice(offset, offset + count)


@composite("flat_slice(a.T, 2, 5)")
def flat_slice(x: Tensor, /, offset: int = 0, count: int | None = None) -> Tensor:
    """`count` elements from `offset` on, or all the rest, as a vector."""
    return x.flatten()[_run(x, offset, max(x.size - offset, 0) if count is None else count)]


@composite("flat_embed(a, v, 3)")
def flat_embed(x: Tensor, part: Tensor, /, offset: int = 0) -> Tensor:
    """A copy of x with the elements of `part` from `offset` on."""
    values = part.flatten().astype(x.dtype, copy=False)
    return x.flatten().embed(values, (_run(x, offset, part.size),)).reshape(x.shape)
