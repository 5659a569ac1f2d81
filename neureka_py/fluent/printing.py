"""How a tensor shows itself, and the settings for it, which belong to the current thread or task."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, TypedDict, Unpack

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.errors import ArgumentError, suggest
from neureka_py.core.registry.mode import current_mode
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.fluent.frame import Frame
from neureka_py.ir.graph import Node
from neureka_py.runtime.device import HostArray

_OPENING = "tensor("
_GAP = "..."


@dataclass(frozen=True)
class PrintSettings:
    """None leaves the choice to numpy's print options."""

    precision: int | None = None
    """The most digits after the point."""
    scientific: bool | None = None
    threshold: int | None = None
    """A tensor with more elements shows only `edge_items` at each end of an axis."""
    edge_items: int | None = None
    line_width: int | None = None
    cell_size: int = 0
    """The least width of an item."""
    multiline: bool = True
    shape: bool = False
    """Show the shape even where the values make it plain."""
    values: bool = True
    gradient: bool = False
    labels: bool = True
    prefix: str = ""
    postfix: str = ""

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            kind = "None" if value is None else type(value).__name__
            if kind not in str(setting.type).split(" | ") or (kind == "int" and value < 0):
                raise ArgumentError(f"the print setting {setting.name} ({setting.type}) cannot be {value!r}")


class PrintOptions(TypedDict, total=False):
    """The fields of PrintSettings, as keywords."""

    precision: int | None
    scientific: bool | None
    threshold: int | None
    edge_items: int | None
    line_width: int | None
    cell_size: int
    multiline: bool
    shape: bool
    values: bool
    gradient: bool
    labels: bool
    prefix: str
    postfix: str


_SETTINGS = ContextVar("neureka_py.print_settings", default=PrintSettings())  # noqa: B039


def get_print_settings() -> PrintSettings:
    """The print settings of this thread or task."""
    return _SETTINGS.get()


def set_print_settings(**changes: Unpack[PrintOptions]) -> None:
    """Change print settings for this thread or task."""
    known = [setting.name for setting in fields(PrintSettings)]
    if unknown := [name for name in changes if name not in known]:
        raise ArgumentError(f"there is no print setting '{unknown[0]}'{suggest(unknown[0], known)}")
    _SETTINGS.set(replace(_SETTINGS.get(), **changes))


@contextmanager
def print_settings(**changes: Unpack[PrintOptions]) -> Iterator[PrintSettings]:
    """Change print settings for one block."""
    earlier = _SETTINGS.get()
    set_print_settings(**changes)
    try:
        yield _SETTINGS.get()
    finally:
        _SETTINGS.set(earlier)


def describe(tensor: Tensor) -> str:
    if isinstance(tensor._array, Node) or current_mode().trace is not None:
        return f"{_OPENING}<traced>, shape={tensor.shape}, dtype={tensor.dtype})"
    settings = _SETTINGS.get()
    with np.printoptions(
        precision=settings.precision,
        threshold=settings.threshold,
        edgeitems=settings.edge_items,
        linewidth=settings.line_width,
    ):
        return settings.prefix + _described(tensor, settings) + settings.postfix


def _described(tensor: Tensor, settings: PrintSettings) -> str:
    frame = tensor._frame if settings.labels else None
    has_labels = frame is not None and any(axis.name or axis.labels for axis in frame.axes)
    is_table = has_labels and settings.values and settings.multiline and tensor.size > 0
    shown = [_nested(tensor._values(), settings)] if settings.values and not is_table else []
    notes = {
        f"label={frame and frame.name!r}": frame is not None and frame.name is not None,
        f"shape={tensor.shape}": settings.shape or not shown or _GAP in shown[0] or not tensor.size,
        f"dtype={tensor.dtype}": tensor.dtype not in dtypes.DEFAULTS.values(),
        "weak=True": tensor.is_weak,
        f"device='{tensor.device}'": tensor.device.key != "cpu",
        "requires_grad=True": tensor.requires_grad,
    }
    shown += [note for note, applies in notes.items() if applies]
    if settings.gradient and tensor.grad is not None:
        shown.append(f"grad={_nested(tensor.grad._values(), replace(settings, multiline=False))}")
    text = f"{_OPENING}{', '.join(shown)})"
    return "\n".join([text, *_table(tensor._values(), frame, settings)]) if frame and is_table else text


def _nested(values: HostArray, settings: PrintSettings) -> str:
    is_styled = settings.cell_size or settings.scientific is not None
    formatter: Any = {"all": partial(_cell, settings=settings)} if is_styled else None
    text = np.array2string(values, separator=", ", prefix=_OPENING, formatter=formatter)
    return text if settings.multiline else " ".join(filter(None, map(str.strip, text.splitlines())))


def _cell(item: object, settings: PrintSettings) -> str:
    if not isinstance(item, np.generic):
        text = repr(item)
    elif isinstance(item, np.floating) and settings.scientific is not None:
        style = np.format_float_scientific if settings.scientific else np.format_float_positional
        text = style(item, precision=np.get_printoptions()["precision"])
    else:
        text = np.array2string(np.asarray(item))
    return text.rjust(settings.cell_size)


def _table(values: HostArray, frame: Frame, settings: PrintSettings) -> list[str]:
    """The last axis runs across, and each row starts with its labels on the other axes."""
    options = np.get_printoptions()
    edge = options["edgeitems"] if values.size > options["threshold"] else max(values.shape)
    *leading, columns = (_shown_positions(length, edge) for length in values.shape)
    *row_axes, column_axis = frame.axes

    def label(labels: Sequence[object] | None, position: int | None) -> str:
        return _GAP if position is None else str(position if labels is None else labels[position])

    heads = [axis.name or "" for axis in row_axes]
    rows = [[*heads, f"{column_axis.name}:" if column_axis.name else ""]]
    rows[0] += [label(column_axis.labels, column) for column in columns]
    for row in itertools.product(*leading):
        indices: list[Any] = [(*row, column) for column in columns]
        cells = [_GAP if None in index else _cell(values[index], settings) for index in indices]
        rows.append([*(label(axis.labels, k) for axis, k in zip(row_axes, row, strict=True)), "", *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligners = [str.ljust] * len(frame.axes) + [str.rjust] * len(columns)
    return [
        "  ".join(
            align(text, width) for align, text, width in zip(aligners, row, widths, strict=True) if width
        )
        for row in rows
    ]


def _shown_positions(length: int, edge: int) -> Sequence[int | None]:
    """None stands for those left out."""
    return range(length) if length <= 2 * edge else [*range(edge), None, *range(length - edge, length)]
