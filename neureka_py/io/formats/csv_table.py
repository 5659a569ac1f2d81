"""Finding the table in a CSV file: its cells, and which of them are labels."""

from __future__ import annotations

import csv
import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import NamedTuple
from unicodedata import normalize

from neureka_py.errors import ArgumentError, FileFormatError, suggest
from neureka_py.io.formats.csv_numbers import are_names, is_name, is_number

_TOTALS = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_FRACTION = re.compile(r"-?\d+,\d+")
_YEARS = {str(year) for year in range(1900, 2100)}


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_quoted: bool
    """Whether all its cells are in quotes that numbers would not need."""


@dataclass
class Table:
    rows: list[Row]
    columns: Sequence[int]
    """The positions in a row of the cells that are values."""
    header: Row | None
    has_index: bool

    @property
    def column_labels(self) -> list[str] | None:
        return self.header and [normalize("NFC", self.header.cells[column]) for column in self.columns]

    @property
    def row_labels(self) -> list[str] | None:
        return [normalize("NFC", row.cells[0]) for row in self.rows] if self.has_index else None

    def keep_columns(self, wanted: Sequence[str | int]) -> None:
        labels, count = self.column_labels or [], len(self.columns)
        for key in wanted:
            if not (-count <= key < count if isinstance(key, int) else labels.count(key) == 1):
                known = f"{count} columns are {', '.join(labels) or 'unlabelled'}{suggest(str(key), labels)}"
                raise ArgumentError(f"{key!r} does not pick one column; the table's {known}")
        self.columns = [self.columns[key if isinstance(key, int) else labels.index(key)] for key in wanted]

    def refuse_totals(self) -> None:
        if self.has_index and self.rows and _TOTALS.fullmatch(label := self.rows[-1].cells[0]):
            raise FileFormatError(
                f"line {self.rows[-1].line}, {label!r}, looks like a row of totals; "
                "pass skip_footer=1 to drop it, or skip_footer=0 to keep it"
            )

    def refuse_split_fractions(self) -> None:
        """One column of numbers such as 1,05 also reads as two, but whole numbers are not spelled 05 or -0."""
        if self.header or self.has_index or len(self.columns) != 2:
            return
        texts = {row.line: ",".join(row.cells) for row in self.rows}
        if all(map(_FRACTION.fullmatch, texts.values())):
            for line, text in texts.items():
                if re.search(r",0\d|-0,", text):
                    raise FileFormatError(
                        f"line {line}, {text!r:.60}, could be one number or two; "
                        "pass delimiter=';' for one, or delimiter=',' for two"
                    )

    def find(self, cells: set[str]) -> str:
        """The first place that holds one of `cells`, to start a message with."""
        row, column = next((row, k) for row in self.rows for k in self.columns if row.cells[k] in cells)
        label = f" ({self.header.cells[column]})" if self.header else ""
        return f"line {row.line}, column {column + 1}{label}: {row.cells[column]!r:.60}"


def find_delimiter(lines: Sequence[str]) -> str:
    """Judged by the last two lines, far from any title. A comma may be a decimal mark, so it comes last."""
    last = [re.sub(r'"[^"]*"', "", line) for line in [line for line in lines if line.strip()][-2:]]
    return next((mark for mark in "\t;" if all(mark in line for line in last)), ",")


def split_rows(lines: Sequence[str], delimiter: str, skip_rows: int) -> list[Row]:
    """The rows that are not blank, with the spaces around their cells removed."""
    reader, rows, line = (
        csv.reader(lines[skip_rows:], delimiter=delimiter, skipinitialspace=True, strict=True),
        [],
        skip_rows + 1,
    )
    try:
        for record in reader:
            # Interning keeps a large table of few distinct values, such as pixels, small.
            if any(cells := [sys.intern(cell.strip()) for cell in record]):
                rows.append(Row(line, cells, _is_quoted(lines[line - 1], cells, delimiter)))
            line = skip_rows + reader.line_num + 1
    except csv.Error as error:
        raise FileFormatError(f"line {line}: {error}; check its quotes") from None
    return rows


def find_table(
    rows: list[Row], delimiter: str, header: bool | None, index: bool | None, may_have_title: bool
) -> Table:
    """`header` and `index` say whether the first row and the first column are labels. None looks at them."""
    if not rows:
        raise FileFormatError("the file has no rows")
    width = _width(rows)
    if may_have_title:
        rows = _without_title(rows, width)
    for line, cells, _ in rows:
        if len(cells) < width or any(cells[width:]):
            raise FileFormatError(
                f"line {line}, {delimiter.join(cells)!r:.60}, has {len(cells)} cell(s) where the table has "
                f"{width}, split at {delimiter!r}; mend it, or pass delimiter=, skip_rows= for a title, or "
                "skip_footer= for a note below"
            )
    if header is None:
        header = _has_header(rows, width, index)
    body = rows[header:]
    if not body:
        raise FileFormatError(f"line {rows[0].line} reads as column labels, and no rows of values follow")
    if index is None:
        has_blank_corner = header and not rows[0].cells[0]
        index = width > 1 and (has_blank_corner or are_names(row.cells[0] for row in body))
    return Table(body, range(index, width), rows[0] if header else None, index)


def _is_quoted(line: str, cells: list[str], delimiter: str) -> bool:
    return line.startswith('"') and line.strip().split(delimiter) == [f'"{cell}"' for cell in cells]


def _width(rows: Sequence[Row]) -> int:
    """The commonest length of a row, less the columns at the end that are wholly blank."""
    counts = Counter(len(row.cells) for row in rows)
    width = max(counts, key=lambda length: (counts[length], length))
    while not any(any(row.cells[width - 1 : width]) for row in rows) and width > 1:
        width -= 1
    return width


def _without_title(rows: list[Row], width: int) -> list[Row]:
    """Short rows of text are a title only if column labels follow. Else they may be labels or values."""

    def is_title(row: Row) -> bool:
        is_short = len(row.cells) < width or not all(row.cells[1:width])
        return is_short and not is_number(row.cells[0])

    rest = list(dropwhile(is_title, rows))
    return rest if rest and width > 1 and all(map(is_name, rest[0].cells[1:width])) else rows


def _has_header(rows: Sequence[Row], width: int, index: bool | None) -> bool:
    line, cells, is_quoted = rows[0]
    if is_quoted and len(rows) > 1 and not any(row.is_quoted for row in rows[1:]):
        return True
    if are_names(cells[1:width] if width > 1 else cells[:1]) and not is_number(cells[0]):
        return True
    has_row_labels = index or not cells[0] or (index is None and are_names(row.cells[0] for row in rows))
    if has_row_labels or _counts_columns(rows, width):
        raise FileFormatError(
            f"line {line} could be column labels or values; "
            "pass header=True or header=False, or skip_rows= for a title"
        )
    return False


def _counts_columns(rows: Sequence[Row], width: int) -> bool:
    """Whether the first row is a run of years, or 0, 1, 2... as pandas writes, and unlike all below it."""
    first, below = rows[0].cells[:width], (cell for row in rows[1:] for cell in row.cells[:width])
    if len(rows) < 2 or width < 2:
        return False
    if _YEARS.issuperset(first):
        return first == sorted(set(first)) and _YEARS.isdisjoint(below)
    is_count = width > 2 and first == list(map(str, range(width)))
    return is_count and not any(cell.lstrip("-").isdigit() for cell in below)
