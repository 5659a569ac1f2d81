"""The forms of implementation that the compiler can fuse or see through."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from neureka_py.base.dtypes import DType, Number
from neureka_py.base.shapes import Shape
from neureka_py.base.spec import Spec, Strides


@dataclass(frozen=True)
class Elementwise:
    """One step of a fused kernel. What `form` holds is for the backend to say. None copies the operand."""

    form: Any


@dataclass(frozen=True)
class Reduction:
    """Combines elements over `axis`, two at a time with the elementwise `form`, and keeps those axes."""

    form: Any
    identity: Callable[[DType], Number]
    is_sum: bool = False
    """Sums need care to stay accurate."""


class Layout(NamedTuple):
    strides: Strides
    offset: int = 0


@dataclass(frozen=True)
class View:
    """Reads the input's memory another way. `layout(source, result shape, params)` may find none."""

    layout: Callable[[Spec, Shape, Mapping[str, Any]], Layout | None]
