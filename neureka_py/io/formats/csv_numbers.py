"""What a cell of a table is: a name, a gap, or a number as people spell it."""

from __future__ import annotations

import re
from collections.abc import Iterable

_GAPS = ("", "na", "n/a", "#n/a", "nan", "-nan", "null")
_WORDS = {"true": "1", "false": "0", **dict.fromkeys(_GAPS, "nan")}
_SEPARATORS = {".": ",' \u2019\u00a0\u202f", ",": ".' \u2019\u00a0\u202f"}
"""For each decimal mark, what may stand between thousands."""
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d?\d?(?P<separator>[{separators}])\d{{3}}((?P=separator)\d{{3}})*)([{mark}]\d*)?"
        rf"|[{mark}]\d+)(e[+-]?\d+)?|[+-]?inf(inity)?"
    )
    for mark, separators in _SEPARATORS.items()
}
# An amount in a spelling that is not read, such as $5, 12%, (3) or 2.5 kg, or a spreadsheet's error.
_UNREAD_AMOUNT = re.compile(r"\W*\d[\d.,\s]*\D{0,3}|#[A-Z/0]+[!?]")


def plain_spelling(cell: str, decimal: str) -> str | None:
    """The cell as Python would spell it, or None if it is neither a number nor a gap."""
    text = cell.lower().replace("\N{MINUS SIGN}", "-")
    found = _NUMBERS[decimal].fullmatch(text)
    if found is None:
        return _WORDS.get(text)
    return text.replace(found["separator"] or "_", "").replace(decimal, ".")


def is_number(cell: str) -> bool:
    return any(plain_spelling(cell, decimal) not in (None, "nan") for decimal in _NUMBERS)


def is_gap(cell: str) -> bool:
    return cell.lower() in _GAPS


def is_name(cell: str) -> bool:
    return not (is_gap(cell) or is_number(cell) or _UNREAD_AMOUNT.fullmatch(cell))


def are_names(cells: Iterable[str]) -> bool:
    """Whether there is a name among the cells, and nothing else but gaps."""
    filled = (cell for cell in cells if not is_gap(cell))
    return is_name(next(filled, "")) and all(map(is_name, filled))
