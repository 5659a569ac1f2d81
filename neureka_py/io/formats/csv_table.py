"""Finding the table in a CSV file: its cells, and which of them are labels."""

from __future__ import annotations

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, islice
from typing import NamedTuple

from neureka_py.base.errors import FileFormatError
from neureka_py.io.formats.csv_numbers import are_names, is_name, is_number, is_value

_QUOTED = re.compile(r'"[^"]*"')
_FRACTION = re.compile(r"-?\d+,\d+\s*")
_FRACTION_ALONE = re.compile(r"-?\d+,0\d|-0,")  # Whole numbers are not spelled 05 or -0.


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str


Layout = tuple[list[str] | None, list[Row], int]  # The column labels, the rows below them, and the width.


def plain_lines(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if line.strip(" \n") and not line.lstrip(" ").startswith("#"))


def find_delimiter(lines: Sequence[str], decimal: str | None, keeps_text: bool) -> str:
    """Judged by the last two lines, far from any title. A comma may be a decimal mark, so it comes late."""
    last = [_QUOTED.sub("", line) for line in islice(plain_lines(reversed(lines)), 2)] or lines[-1:] or [""]
    marks = [mark for mark in ("\t;," if keeps_text else "\t;,| ") if all(mark in line for line in last)]
    if marks[:2] == [",", "|"] and is_value(last[0].rpartition("|")[2]):
        return "|"
    if " " in marks and re.fullmatch(r"(\s*-?\d+,\d+\s)+", f"{last[0].rstrip()} "):
        return " "
    if marks == [","] and decimal == "," and is_number(last[0]):
        return ";"
    if marks == [","] and decimal is None and all(map(_FRACTION.fullmatch, plain_lines(lines))):
        for line in filter(_FRACTION_ALONE.match, lines):
            fix = "pass delimiter=';' for one, or delimiter=',' for two"
            raise FileFormatError(f"{line.strip()!r:.60} could be one number or two; {fix}")
    return marks[0] if marks else ","


def split_rows(lines: Sequence[str], delimiter: str, skipped: int, keeps_text: bool) -> list[Row]:
    """The rows, without blank lines and comments. A comment that names the columns is the first row."""
    first, last = (next(plain_lines(each), "") for each in (lines, reversed(lines)))
    may_have_index = first.startswith((delimiter, '""')) or not is_number(last.split(delimiter)[0].strip('"'))

    def is_comment(line: str) -> bool:
        """Labels such as #1, and a spreadsheet's #N/A, start rows."""
        if keeps_text or not line.lstrip(" ").startswith("#"):
            return False
        head, *rest = line.strip(" \n").split(delimiter)
        is_full = (
            len(rest) >= _QUOTED.sub("", last).count(delimiter) and head != "#" and any(map(is_value, rest))
        )
        return not ((may_have_index and is_full) or re.fullmatch(r"#N/A|#[A-Z/0]+[!?]", head))

    rows, start, trims = [], 0, delimiter != " " and not keeps_text
    source = ("" if k == start and is_comment(line) else line for k, line in enumerate(lines))
    reader = csv.reader(source, delimiter=delimiter, strict=True, skipinitialspace=trims)
    try:
        for record in reader:
            # Interning keeps a large table of few distinct values, such as pixels, small.
            cells = record if keeps_text else [sys.intern(cell.strip()) for cell in record]
            if len(cells) > 1 or (cells and (keeps_text or lines[start].strip())):
                rows.append(Row(skipped + start + 1, cells, lines[start]))
            start = reader.line_num
    except csv.Error as error:
        fix = "check its quotes, or pass delimiter="
        raise FileFormatError(f"line {skipped + start + 1}: {error}; {fix}") from None
    is_regular = len({len(row.cells) for row in rows}) == 1 and any(all(row.cells[1:]) for row in rows)
    is_regular = is_regular and any(row.cells[0] for row in rows)
    if delimiter == " " and not is_regular:  # Then a run of spaces is one delimiter, and marks no gap.
        rows = [row._replace(cells=list(filter(None, row.cells))) for row in rows if any(row.cells)]
    if rows and rows[0].line > skipped + 1 and not are_names(rows[0].cells[1:] or rows[0].cells):
        above = lines[rows[0].line - skipped - 2].strip().removeprefix("# ")
        names = [cell.strip() for cell in next(csv.reader([above[:100_000]], delimiter=delimiter)) if cell]
        if len(set(names)) == len(names) == len(rows[0].cells) and all(map(is_name, names)):
            rows.insert(0, Row(0, names, above))
    return rows


def find_table(rows: list[Row], delimiter: str, header: bool | None, keeps_text: bool) -> Layout:
    """`header` says whether the first row holds labels. None looks at it."""
    if not (rows := [row for row in rows if row.line] if header is False else rows):
        raise FileFormatError("the file has no rows")
    counts = Counter(len(row.cells) for row in rows)
    width = filled = max(counts, key=lambda length: (counts[length], length))
    while filled > 1 and not any(any(row.cells[filled - 1 : filled]) for row in rows):
        filled -= 1
    # Rows with gaps are a title only if column labels follow. Else they may be labels or values.
    rest = list(dropwhile(partial(_may_be_title, width=filled), rows))
    if header is not False and not keeps_text and rest and all(map(is_name, rest[0].cells[1:filled] or [""])):
        rows = rest
    has_header = _has_header(rows[:4], delimiter) if header is None else header
    if header is None and len(rows) == has_header:
        raise FileFormatError("it has labels and no rows of values; pass header=True for an empty table")
    if header is None and not has_header and filled < width:
        fix = f"pass header=False for a last column of NaN, and columns=slice({filled}) to leave it out"
        raise FileFormatError(f"every line ends in {delimiter!r}; {fix}")
    width = filled if has_header else width
    for line, cells, text in rows:
        if len(cells) < width or any(cells[width:]):
            found = f"line {line}, {text.strip()!r:.60}, has {len(cells)} cell(s) where the table has {width}"
            fix = "mend it, or pass delimiter=, skip_rows= for a title, or skip_footer= for a note below"
            raise FileFormatError(f"{found}, split at {delimiter!r}; {fix}")
    return rows[0].cells[:width] if has_header else None, rows[has_header:], width


def may_be_labels(rows: list[list[str]]) -> bool:
    """Whether a row of numbers is pandas' 0, 1, 2..., or rises as years do and is unlike the cells below."""
    first, below = rows[0], [cell for row in rows[1:] for cell in row]
    if not all(re.fullmatch(r"0|[1-9]\d{0,8}", cell) for cell in first):
        return False
    numbers, width = list(map(int, first)), len(first)
    if numbers == list(range(width)):
        return width == 1 or below[:width] != [str(width + k) for k in range(width)]
    years = [bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell in first + below]
    is_unlike = all(years[:width]) and not any(years[width:])
    is_unlike |= len(below) > width and not any(cell.lstrip("-").isdigit() for cell in below)
    return width > 1 and bool(below) and is_unlike and numbers == sorted(set(numbers))


def _may_be_title(row: Row, width: int) -> bool:
    return (len(row.cells) < width or not all(row.cells[1:width])) and not is_number(row.cells[0])


def _has_header(rows: Sequence[Row], delimiter: str) -> bool:
    """Labels are names, or alone in quotes, or pandas' count of columns beside an empty corner."""
    (line, cells, _), below = rows[0], rows[1:]
    quoted = [re.fullmatch(f'("([^"]|"")*"({re.escape(delimiter)}|$))+', row.text.strip()) for row in rows]
    if below and quoted[0] and not any(quoted[1:]) and any(cell and delimiter not in cell for cell in cells):
        return True
    if are_names(cells[1:] or cells) and not is_number(cells[0]):
        return True
    if cells[1:] and cells == ["", *map(str, range(len(cells) - 1))] and all(row.cells[0] for row in below):
        return True
    pairs = (pair for row in below for pair in zip(cells, row.cells, strict=False))
    has_names = is_name(cells[0]) or any(is_name(top) and is_number(cell) for top, cell in pairs)
    is_doubtful = has_names or (not cells[0] and any(cells)) or may_be_labels([row.cells for row in rows])
    if is_doubtful and all(len(row.cells) <= len(cells) for row in below):
        fix = "pass header=True or header=False, or skip_rows= for a title"
        raise FileFormatError(f"line {line} could be column labels or values; {fix}")
    return False
