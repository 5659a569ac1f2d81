"""The Tensor methods that lead into the fluent API: builders, chains, labels and printing."""

# mypy: disable-error-code="misc"

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

import neureka_py as nk
from neureka_py.base import dtypes
from neureka_py.base.errors import ArgumentError

if TYPE_CHECKING:
    from neureka_py.core.tensors.tensor import Tensor
    from neureka_py.fluent import Chain, Frame, SliceBuilder, TensorBuilder


class FluentMethods:
    _frame: Frame | None = None

    @staticmethod
    def of(dtype: Any) -> TensorBuilder:
        """Start building: `Tensor.of(nk.float32).on("gpu").with_shape(2, 3).and_fill(1, 2, 3)`."""
        return nk.fluent.TensorBuilder(dtypes.as_dtype(dtype))

    @staticmethod
    def like(template: Tensor) -> TensorBuilder:
        """Start building with the dtype, device and shape of `template`."""
        if not isinstance(template, FluentMethods):
            raise ArgumentError(f"like takes a tensor, not {type(template).__name__}")
        return nk.fluent.TensorBuilder(template.dtype, template.device, template.shape)

    def chain(self: Tensor) -> Chain:
        """Start a lazy chain: `t.chain().add_i(2).sum(0).run()`."""
        return nk.fluent.Chain(self)

    @overload
    def slice(self: Tensor) -> SliceBuilder: ...
    @overload
    def slice(self: Tensor, *args: Any, **kwargs: Any) -> Tensor: ...
    def slice(self: Tensor, *args: Any, **kwargs: Any) -> SliceBuilder | Tensor:
        """The slicing builder; or with arguments, the operation `slice`."""
        return nk.registry["slice"](self, *args, **kwargs) if args or kwargs else nk.fluent.SliceBuilder(self)

    @property
    def frame(self: Tensor) -> Frame:
        """The labels of this tensor, of its axes and of their positions."""
        return self._frame or nk.fluent.Frame((nk.fluent.frame.Axis(),) * self.ndim)

    def label(self: Tensor, name: str) -> Tensor:
        """Name this very tensor."""
        if not isinstance(name, str):
            raise ArgumentError(f"a tensor's label is a string, not {name!r}")
        self._frame = replace(self.frame, name=name)
        return self

    def label_axes(self: Tensor, /, *unnamed: Any, **named: Any) -> Tensor:
        """Label this very tensor's positions, axis by axis: `city=["Oslo", "Rome"], month=None`."""
        self._frame = self.frame.relabelled(self.shape, unnamed, named)
        return self

    def with_label(self: Tensor, name: str) -> Tensor:
        """A view with a name."""
        return self[...].label(name)

    def with_labels(self: Tensor, /, *unnamed: Any, **named: Any) -> Tensor:
        """A view with labels as `label_axes` takes them."""
        return self[...].label_axes(*unnamed, **named)

    def to_string(self: Tensor, **settings: Any) -> str:
        """The text that it prints as, with some print settings changed."""
        with nk.fluent.print_settings(**settings):
            return repr(self)
