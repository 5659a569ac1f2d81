"""CSV and TSV, as a matrix whose rows and columns carry the file's labels."""

from __future__ import annotations

import csv
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from neureka_py import dtypes
from neureka_py.dtypes import DType
from neureka_py.errors import ArgumentError, FileFormatError
from neureka_py.io.arrays import one_array
from neureka_py.io.formats.csv_numbers import are_names, plain_spelling
from neureka_py.io.formats.csv_table import Table, find_delimiter, find_table, split_rows
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import Device, HostArray
from neureka_py.tensors.conversion import tensor
from neureka_py.tensors.tensor import Tensor

_HEAD = 8
_EXACT = 2**24  # Up to here, float32 holds every whole number.


def read(
    path: Path,
    device: Device,
    *,
    dtype: Any = None,
    header: bool | None = None,
    index: bool | None = None,
    columns: Sequence[str | int] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip_rows: int = 0,
    skip_footer: int | None = None,
    encoding: str = "utf-8-sig",
) -> Tensor:
    _check_options(delimiter, decimal, header, index, skip_rows, skip_footer)
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    keeps_text = dtype is not None and dtype.hasobject
    if keeps_text:
        header, index = bool(header), bool(index)
    with (
        reported_as(
            "wrong encoding; save it as UTF-8, or pass encoding=, such as 'cp1252' or 'utf-16'", UnicodeError
        ),
        path.open(encoding=encoding) as file,
    ):
        lines = file.readlines()
    while lines and not lines[-1].strip(",; \t\n"):
        lines.pop()
    lines = lines[: -skip_footer if skip_footer else None]
    is_delimiter_known = delimiter is not None
    delimiter = delimiter or find_delimiter(lines[skip_rows:])

    def cell_by_cell(lines: list[str]) -> tuple[Table, HostArray]:
        rows = split_rows(lines, delimiter, skip_rows)
        table = find_table(
            rows, delimiter, header, index, may_have_title=header is not False and not keeps_text
        )
        if skip_footer is None:
            table.refuse_totals()
        if delimiter == "," and not (is_delimiter_known or keeps_text):
            table.refuse_split_fractions()
        if columns is not None:
            table.keep_columns([columns] if isinstance(columns, str | int) else columns)
        values: list[Any] = [row.cells[column] for row in table.rows for column in table.columns]
        if not keeps_text:
            numbers = _numbers(table, _spellings(table, set(values), delimiter, decimal), dtype)
            values = [numbers[cell] for cell in values]
        matrix = np.array(values, dtypes.float32 if dtype is None else dtype)
        return table, matrix.reshape(len(table.rows), len(table.columns))

    is_plain = delimiter == "," and decimal != "," and columns is None
    may_be_bulk = is_plain and (dtype is None or dtype in (dtypes.float32, dtypes.float64))
    table, matrix = (may_be_bulk and _in_bulk(lines, skip_rows + _HEAD, cell_by_cell)) or cell_by_cell(lines)
    result = tensor(matrix, device=device)
    if table.header or table.has_index:
        try:
            result.label_axes(table.row_labels, table.column_labels)
        except ArgumentError as error:
            raise FileFormatError(
                f"{error}; rename one, or pick others with columns= (and index=False, for the first column)"
            ) from None
    return result


def write(contents: Any, path: Path, *, delimiter: str | None = None) -> None:
    _check_options(delimiter)
    array = one_array(contents)
    if array.ndim > 2 or not array.size or array.dtype.kind == "c":
        raise FileFormatError(
            "CSV holds real numbers or strings in a matrix that is not empty, "
            f"not {array.dtype} of shape {array.shape}; reshape it, or use .npy"
        )
    rows = [list(map(str, row)) for row in (array if array.ndim == 2 else array.reshape(-1, 1))]
    header: list[str] = []
    if isinstance(contents, Tensor) and contents.ndim:
        row_labels, column_labels = contents.frame[0], contents.frame[1] if contents.ndim == 2 else None
        if row_labels:
            rows = [[str(label), *row] for label, row in zip(row_labels, rows, strict=True)]
        # Only an empty corner marks row labels that look like values.
        if column_labels or (row_labels and not are_names(map(str, row_labels))):
            header = [""] * bool(row_labels) + list(map(str, column_labels or range(len(rows[0]) - 1)))
    with path.open("w", encoding="utf-8", newline="") as file:
        delimiter = delimiter or ("\t" if path.suffix.lower() == ".tsv" else ",")
        writer = partial(csv.writer, file, delimiter=delimiter, lineterminator="\n")
        if header:
            writer(quoting=csv.QUOTE_MINIMAL if are_names(header) else csv.QUOTE_ALL).writerow(header)
        if array.dtype.hasobject or len(rows[0]) * len(rows) > array.size or delimiter not in ",;\t":
            writer().writerows(rows)
        else:  # Numbers alone need no quotes.
            file.writelines(f"{delimiter.join(row)}\n" for row in rows)


def _in_bulk(
    lines: list[str], head: int, cell_by_cell: Callable[[list[str]], tuple[Table, HostArray]]
) -> tuple[Table, HostArray] | None:
    """The first lines show the layout, and numpy converts the rest. None if anything needs a closer look."""
    text = "".join(lines[head:])
    if not text or text.encode().translate(None, b"0123456789eE+-.,\n"):
        return None
    try:
        table, first = cell_by_cell(lines[:head])
        rest = np.loadtxt(lines[head:], delimiter=",", ndmin=2)
    except ValueError:
        return None
    may_be_fractions = any("," in cell for row in table.rows for cell in row.cells) or (
        rest.shape[1] == 2 and "." not in text
    )
    if may_be_fractions or table.has_index or rest.shape[1] != first.shape[1] or abs(rest).max() > _EXACT:
        return None
    return table, np.concatenate([first, rest], dtype=first.dtype)


def _check_options(
    delimiter: Any, decimal: Any = None, header: Any = None, index: Any = None, *line_counts: Any
) -> None:
    if delimiter is not None and (not isinstance(delimiter, str) or len(delimiter) != 1):
        raise ArgumentError(f"delimiter is one character, not {delimiter!r}")
    if decimal not in (None, ".", ","):
        raise ArgumentError(f"decimal is '.' or ',', not {decimal!r}")
    # To pandas, header=0 means the opposite of False.
    if not all(isinstance(flag, bool | None) for flag in (header, index)):
        raise ArgumentError(
            "header and index are True or False: whether the first row or column holds labels"
        )
    if not all(count is None or (isinstance(count, int) and count >= 0) for count in line_counts):
        raise ArgumentError("skip_rows and skip_footer are counts of lines")


def _spellings(table: Table, cells: set[str], delimiter: str, decimal: str | None) -> dict[str, str]:
    """Each cell as Python would spell it, by the one decimal mark that makes sense of them all."""
    may_be_comma = delimiter == ";" or any("," in cell for cell in cells)
    readings = {
        mark: {cell: text for cell in cells if (text := plain_spelling(cell, mark))}
        for mark in decimal or (".," if may_be_comma else ".")
    }
    mark, *others = sorted(readings, key=lambda mark: -len(readings[mark]))
    best = readings[mark]
    if len(best) < len(cells):
        example = f"-12{mark}5"
        raise FileFormatError(
            f"{table.find(cells - best.keys())} is not a number like {example}; mend it, or pass "
            "skip_rows= for a title, header=True or index=True for labels, columns= to leave its column out, "
            "or dtype=str to load text"
        )
    for other in (readings[each] for each in others):
        if len(other) == len(best) and (differing := {cell for cell in cells if other[cell] != best[cell]}):
            raise FileFormatError(
                f"{table.find(differing)} could be a fraction or thousands; pass decimal='.' or decimal=','"
            )
    return best


def _numbers(table: Table, spellings: dict[str, str], dtype: DType | None) -> dict[str, Any]:
    numbers = {cell: _number(text, dtype) for cell, text in spellings.items()}
    if unfit := {cell for cell, number in numbers.items() if number is None}:
        name = "float32" if dtype is None else dtype.name
        raise FileFormatError(
            f"{table.find(unfit)} does not fit {name}; pass another dtype=, such as nk.float64"
        )
    return numbers


def _number(text: str, dtype: DType | None) -> int | float | None:
    """None if `dtype` cannot hold it. By default a fraction may be rounded, but not an id or a timestamp."""
    value = float(text)
    if dtype is not None and dtype.kind in "biu":
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        fits = value.is_integer() and low <= (exact := Decimal(text)) <= high and exact == int(exact)
        return int(exact) if fits else None
    if not abs(value) > np.finfo(np.float16).max.item() or "inf" in text:
        return value
    held = dtypes.convert_number(value, dtypes.float32 if dtype is None else dtype).item()
    is_altered = dtype is None and text.lstrip("+-").isdigit() and held != value
    return None if is_altered or np.isinf(held) else value
