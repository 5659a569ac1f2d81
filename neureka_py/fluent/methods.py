"""The Tensor methods that lead into the fluent API: builders, chains, labels and printing."""

# mypy: disable-error-code="misc"

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack, overload

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike
from neureka_py.base.errors import ArgumentError
from neureka_py.core.engine.registration import registry
from neureka_py.core.tensors.tensor import Tensor, extends_tensor
from neureka_py.fluent.builder import TensorBuilder
from neureka_py.fluent.chain import Chain
from neureka_py.fluent.frame import Axis, Frame, Labels
from neureka_py.fluent.printing import PrintOptions, describe, print_settings
from neureka_py.fluent.slicing import SliceBuilder


@extends_tensor
class FluentMethods:
    _frame: Frame | None = None

    @staticmethod
    def of(dtype: DTypeLike) -> TensorBuilder:
        """Start building: `Tensor.of(nk.float32).on("gpu").with_shape(2, 3).and_fill(1, 2, 3)`."""
        return TensorBuilder(dtypes.as_dtype(dtype))

    @staticmethod
    def like(template: Tensor) -> TensorBuilder:
        """Start building with the dtype, device and shape of `template`."""
        if not isinstance(template, Tensor):
            raise ArgumentError(f"like takes a tensor, not {type(template).__name__}")
        return TensorBuilder(template.dtype, template.device, template.shape)

    def chain(self: Tensor) -> Chain:
        """Start a lazy chain: `t.chain().add_i(2).sum(0).run()`."""
        return Chain(self)

    @overload
    def slice(self: Tensor) -> SliceBuilder: ...
    @overload
    def slice(
        self: Tensor,
        shape: Sequence[int],
        offset: Sequence[int] | None = None,
        stride: Sequence[int] | None = None,
    ) -> Tensor: ...
    def slice(self: Tensor, *args: object, **kwargs: object) -> SliceBuilder | Tensor:
        """The slicing builder; or with arguments, the operation `slice`."""
        return registry["slice"](self, *args, **kwargs) if args or kwargs else SliceBuilder(self)

    @property
    def frame(self: Tensor) -> Frame:
        """The labels of this tensor, of its axes and of their positions."""
        return self._frame or Frame((Axis(),) * self.ndim)

    def label(self: Tensor, name: str) -> Tensor:
        """Name this tensor, in place, and return it."""
        if not isinstance(name, str):
            raise ArgumentError(f"a tensor's label is a string, not {name!r}")
        self._frame = replace(self.frame, name=name)
        return self

    def label_axes(self: Tensor, /, *unnamed: Labels, **named: Labels) -> Tensor:
        """Label this tensor's positions in place, axis by axis: `city=["Oslo", "Rome"], month=None`."""
        self._frame = self.frame.relabelled(self.shape, unnamed, named)
        return self

    def with_label(self: Tensor, name: str) -> Tensor:
        """A view with a name."""
        return self[...].label(name)

    def with_labels(self: Tensor, /, *unnamed: Labels, **named: Labels) -> Tensor:
        """A view with labels as `label_axes` takes them."""
        return self[...].label_axes(*unnamed, **named)

    def __repr__(self: Tensor) -> str:
        return describe(self)

    def to_string(self: Tensor, **settings: Unpack[PrintOptions]) -> str:
        """The text that it prints as, with some print settings changed."""
        with print_settings(**settings):
            return repr(self)
