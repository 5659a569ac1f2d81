"""The methods that view a tensor, or write to it."""

# mypy: disable-error-code="misc"

from __future__ import annotations

from collections.abc import Iterator, Sequence

from neureka_py.base.errors import ArgumentError, DTypeError
from neureka_py.core.engine import calls, resolution
from neureka_py.core.engine.registration import registry
from neureka_py.core.methods import indexing, operators
from neureka_py.core.registry.arguments import freeze
from neureka_py.core.tensors.tensor import Tensor, TensorLike, extends_tensor

_transposed = operators.unary("transpose")


@extends_tensor
class ViewMethods:
    @property
    def T(self: Tensor) -> Tensor:
        """A view with all axes reversed."""
        return _transposed(self)

    @property
    def mT(self: Tensor) -> Tensor:
        return self.matrix_transpose()

    def reshape(
        self: Tensor,
        *lengths: int | Sequence[int],
        shape: int | Sequence[int] | None = None,
        copy: bool | None = None,
    ) -> Tensor:
        """A view with another shape where the strides allow one, else a copy. One length may be -1."""
        if shape is not None or copy is not None:
            return registry["reshape"](self, _one_sequence(lengths, shape), copy=copy)
        pattern = (("shape", freeze(lengths[0] if len(lengths) == 1 else lengths)),)
        return calls.run(resolution.resolve, ("reshape", pattern), (self,))  # type: ignore[no-any-return]

    def permute(self: Tensor, *order: int | Sequence[int], axes: Sequence[int] | None = None) -> Tensor:
        """A view whose axis k is axis `order[k]` of this tensor."""
        pattern = (("axes", freeze(_one_sequence(order, axes))),)
        return calls.run(resolution.resolve, ("permute_dims", pattern), (self,))  # type: ignore[no-any-return]

    def __len__(self: Tensor) -> int:
        if not self.shape:
            raise DTypeError("a tensor of shape () has no length")
        return self.shape[0]

    def __iter__(self: Tensor) -> Iterator[Tensor]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self: Tensor, index: object) -> Tensor:
        return indexing.get(self, index) if self._frame is None else self._frame.get(self, index)

    def __setitem__(self: Tensor, index: object, value: TensorLike | str) -> None:
        indexing.put(self, index if self._frame is None else self._frame.by_position(index), value)

    def assign(self: Tensor, value: TensorLike | str) -> Tensor:
        """Overwrite this tensor with `value`, broadcast and converted to fit."""
        operators.assign(self, value)
        return self


def _one_sequence(items: tuple[object, ...], by_keyword: object) -> object:
    """A sequence that may be given whole, item by item or by keyword."""
    if items and by_keyword is not None:
        raise ArgumentError("the shape or the axes are given twice")
    return by_keyword if by_keyword is not None else items[0] if len(items) == 1 else items
