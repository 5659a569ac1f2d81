"""Tables in text, as a matrix whose rows and columns carry the file's labels."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DTypeLike, is_complex
from neureka_py.base.errors import ArgumentError, FileFormatError, suggest
from neureka_py.core.engine.conversion import adopt
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.io import compression
from neureka_py.io.arrays import one_array
from neureka_py.io.formats.csv_numbers import are_names, are_safe, convert, narrowed
from neureka_py.io.formats.csv_table import find_delimiter, find_table, may_be_labels, plain_lines, split_rows
from neureka_py.io.options import Columns
from neureka_py.runtime.device import Device, HostArray

Table = tuple[HostArray, list[str] | None, list[str] | None]  # Values, row labels and column labels.


def read(
    path: Path,
    device: Device,
    *,
    dtype: DTypeLike | None = None,
    header: bool | None = None,
    index: bool | None = None,
    columns: Columns = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip_rows: int = 0,
    skip_footer: int | None = None,
    encoding: str = "utf-8-sig",
    max_bytes: int = compression.MAX_UNPACKED_BYTES,
) -> Tensor:
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    if keeps_text := dtype is not None and dtype.hasobject:
        header, index = bool(header), bool(index)
    lines = compression.read_lines(path, encoding, max_bytes)[skip_rows:]
    while skip_footer and lines and not lines[-1].strip(",; \t\n"):
        lines.pop()
    lines = lines[: -skip_footer if skip_footer else None]
    mark = delimiter or find_delimiter(lines, decimal, keeps_text)
    decimals = decimal or (".," if mark == ";" else "")

    def cell_by_cell(lines: list[str]) -> Table:
        rows = split_rows(lines, mark, skip_rows, keeps_text)
        labels, rows, width = find_table(rows, mark, header, keeps_text)
        is_labelled = (labels and not labels[0]) or are_names(row.cells[0] for row in rows)
        if has_index := bool(width > 1 and is_labelled) if index is None else index:
            rows = [row for row in rows if any(row.cells)]
        names = [normalize("NFC", row.cells[0]) for row in rows] if has_index else None
        if names and skip_footer is None and re.fullmatch(r"(?i)((grand |sub)?totals?|sum):?", names[-1]):
            fix = "pass skip_footer=1 to drop it, or skip_footer=0 to keep it"
            raise FileFormatError(f"line {rows[-1].line}, {names[-1]!r}, looks like a row of totals; {fix}")
        if names and columns is not None and index is None and len(set(names)) < len(names):
            names = None  # A column of remarks, which was not asked for.
        labels = labels and [normalize("NFC", label) for label in labels]
        kept = _picked(range(has_index, width), labels, columns)

        def place(cells: set[str]) -> str:
            row, k = next((row, k) for row in rows for k in kept if row.cells[k] in cells)
            label = f" ({labels[k]})" if labels else ""
            return f"line {row.line}, column {k + 1}{label}: {row.cells[k]!r:.60}"

        cells = [row.cells[k] for row in rows for k in kept]
        values = np.array(cells, object) if keeps_text else convert(cells, decimals, dtype, place)
        return values.reshape(len(rows), len(kept)), names, labels and [labels[k] for k in kept]

    is_plain = "," not in decimals and columns is None and (dtype is None or dtype.char in "fd")
    values, names, labels = (is_plain and _in_bulk(lines, mark, cell_by_cell)) or cell_by_cell(lines)
    if dtype is None and values.dtype == dtypes.float64 and dtypes.DEFAULTS["f"] == dtypes.float32:
        values = narrowed(values, "".join([*lines[-3:], max(lines, key=len)]))
    result = adopt(values if dtype is None else values.astype(dtype, copy=False), device)
    try:
        return result.label_axes(names, labels) if names or labels else result
    except ArgumentError as error:
        raise FileFormatError(f"{error}; rename one, or pass columns= for the values alone") from None


def write(contents: object, path: Path, *, delimiter: str | None = None) -> None:
    array = one_array(contents)
    if array.ndim > 2 or not array.size or is_complex(array.dtype):
        found = f"{array.dtype} of shape {array.shape}; reshape it, or use .npy"
        raise FileFormatError(f"CSV holds real numbers or strings in a matrix that is not empty, not {found}")
    # Zeros at the end keep a float64 such as 0.1 from being loaded as float32.
    is_short = array.dtype == dtypes.float64 and (narrowed(array, "") != array)[array == array].any()
    spell: Callable[..., str] = (
        partial(np.format_float_positional, fractional=False, min_digits=10) if is_short else str
    )
    rows = [list(map(spell, row)) for row in array.reshape(len(array) if array.ndim else 1, -1)]
    frame = contents.frame.axes if isinstance(contents, Tensor) else ()
    names, labels, *_ = *(axis.labels for axis in frame), None, None
    labels = labels or (range(len(rows[0])) if names and not array.dtype.hasobject else ())
    header = [""] * bool(names and labels) + list(map(str, labels))
    if names:
        rows = [[str(name), *row] for name, row in zip(names, rows, strict=True)]
    elif not (header or array.dtype.hasobject) and may_be_labels(rows[:4]):
        rows[0][0] = f"+{rows[0][0]}"  # No label is spelled so.
    with compression.writing(path) as stream, TextIOWrapper(stream, "utf-8", newline="") as file:
        delimiter = delimiter or ("," if re.search(r"(?i)\.csv(\.\w+)?$", path.name) else "\t")
        writer = partial(csv.writer, file, delimiter=delimiter, lineterminator="\n")
        if header:
            is_clear = are_names(header) and not header[0].startswith("#")
            writer(quoting=csv.QUOTE_MINIMAL if is_clear else csv.QUOTE_ALL).writerow(header)
        if array.dtype.hasobject or names or delimiter not in ",;\t":
            writer().writerows(rows)
        else:  # Numbers alone need no quotes.
            file.writelines(f"{delimiter.join(row)}\n" for row in rows)


def _in_bulk(lines: list[str], delimiter: str, cell_by_cell: Callable[[list[str]], Table]) -> Table | None:
    """The first lines show the layout, and numpy converts the rest. None if anything needs a closer look."""
    head = lines.index(next(plain_lines(lines), lines[0])) + 6 if lines else 0
    with suppress(ValueError, StopIteration):
        next(plain_lines(lines[head:]))
        first, names, labels = cell_by_cell(lines[:head])
        rest = np.loadtxt(lines[head:], delimiter=delimiter.strip(" ") or None, comments=None, ndmin=2)
        has_commas = re.search(r'"[-+.\d]+,' if delimiter == "," else r"\d,", "".join(lines[:head]))
        is_whole = len(rest) == len(lines) - head and first.dtype == rest.dtype
        if is_whole and not (names or has_commas) and are_safe(rest, lines):
            return np.concatenate([first, rest]), None, labels
    return None


def _picked(positions: range, labels: list[str] | None, columns: Columns) -> list[int]:
    """The positions that `columns` picks, by label, position or slice."""
    known, kept = list[Any](labels or ())[positions.start :], list[int]()
    for key in [columns] if isinstance(columns, str | int | slice | None) else columns:
        if isinstance(key, slice | None):
            kept += positions[key or slice(None)]
        elif known.count(key) == 1 or key in range(-len(positions), len(positions)):
            kept.append(positions[known.index(key) if isinstance(key, str) else int(key)])
        else:
            choices = f"{len(positions)} columns are {', '.join(known) or 'unlabelled':.500}"
            raise ArgumentError(f"{key!r} does not pick one; the table's {choices}{suggest(str(key), known)}")
    return kept
