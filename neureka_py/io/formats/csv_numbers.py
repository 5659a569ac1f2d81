"""What a cell of a table is: a name, a gap, or a number as people spell it. And which dtype holds them all."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from decimal import Decimal

import numpy as np

from neureka_py.base import dtypes
from neureka_py.base.dtypes import DType, is_bool, is_exact
from neureka_py.base.errors import FileFormatError
from neureka_py.runtime.device import HostArray

Place = Callable[[set[str]], str]  # Says where the first of some cells is.
_LARGE = 2**24  # From here on, a number's last digits may be those of an id or a timestamp.
_GAPS = ("", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null")
_WORDS = {"true": "1", "false": "0", **dict.fromkeys(_GAPS, "nan")}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d?\d?(?P<separator>[{other}' \u2019\u00a0\u202f])\d{{3}}((?P=separator)\d{{3}})*)"
        rf"([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d{{1,9}})?|[+-]?inf(inity)?"
    )
    for mark, other in (".,", ",.")
}
# An amount that is not read, such as $5, 12%, (3), 2.5 kg or (1+2j), or a spreadsheet's error. Not 31.01.2024.
_UNREAD_AMOUNT = re.compile(r"(?!\d+\.\d\d?\.\d)\W*\d[\d.,\s]*\D{0,3}|\(.*\dj\)|#[A-Z/0]+[!?]")
_TEN_DIGITS = re.compile(r"[1-9]\d{9}|0{10}[eE]")  # No float32 needs so many.
_POWERS = np.array([float(10 ** min(max(k, 2), 22)) for k in range(24)])


def is_value(cell: str) -> bool:
    return any(_spelling(cell.strip(), decimal) for decimal in _NUMBERS)


def is_number(cell: str) -> bool:
    return is_value(cell) and cell.strip().lower() not in _GAPS


def is_name(cell: str) -> bool:
    return not (is_value(cell) or _UNREAD_AMOUNT.fullmatch(cell))


def are_names(cells: Iterable[str]) -> bool:
    """Whether there is a name among the cells, and nothing else but gaps."""
    filled = (cell for cell in cells if cell.lower() not in _GAPS)
    return is_name(next(filled, "")) and all(map(is_name, filled))


def convert(cells: list[str], marks: str, dtype: DType | None, place: Place) -> HostArray:
    """The values, in 64 bits, by whichever decimal mark suits them all. `marks` may name those to try."""
    distinct = set(cells)
    marks = marks or (".," if any("," in cell for cell in distinct) else ".")
    readings = {mark: {cell: text for cell in distinct if (text := _spelling(cell, mark))} for mark in marks}
    best, *others = sorted(readings, key=lambda mark: -len(readings[mark]))
    if unread := distinct - (texts := readings[best]).keys():
        raise FileFormatError(
            f"{place(unread)} is not a number like -12{best}5; mend it, or pass columns= to leave its column out, "
            "delimiter=, skip_rows= for a title, header=True or index=True for labels, or dtype=str to load text"
        )
    if others and len(other := readings[others[0]]) == len(texts) and other != texts:
        doubtful = place({cell for cell in texts if other[cell] != texts[cell]})
        raise FileFormatError(f"{doubtful} could be a fraction or thousands; pass decimal='.' or decimal=','")
    unfit: set[str] = set()
    for each in [dtypes.float64, dtypes.int64, dtypes.uint64] if dtype is None else [dtype]:
        values = {cell: _number(text, each, dtype is not None) for cell, text in texts.items()}
        if None not in values.values():
            return np.array([values[cell] for cell in cells], each if is_exact(each) else float)
        unfit = unfit or {cell for cell, value in values.items() if value is None}
    fix = "pass dtype='float64' to round, dtype=str to load text, or columns= to load its column apart"
    raise FileFormatError(f"{place(unfit)} does not fit {'float64' if dtype is None else dtype}; {fix}")


def are_safe(values: HostArray, lines: list[str]) -> bool:
    """Whether `convert` could find nothing in `lines` to refuse, or to load as integers."""
    largest = np.fmax.reduce(abs(values), None)
    text = "".join(lines) if largest >= _LARGE or (values == 0).any() else ""
    is_tiny = any(letter in text and re.search(rf"{letter}-\d{{3}}", text) for letter in "eE")
    is_long = largest >= _LARGE and re.search(r"[\d.]{17}", text)
    return bool(largest < 2**53 and not is_tiny and not is_long)


@np.errstate(all="ignore")
def narrowed(values: HostArray, sample: str) -> HostArray:
    """float64 `values` as float32, if those round to the digits written, and to two decimals at least."""
    narrow = values.astype(np.float32, order="C")
    if (is_lossless := (narrow == values).all()) or _TEN_DIGITS.search(sample.replace(".", "")):
        return narrow if is_lossless or np.array_equal(narrow, values, equal_nan=True) else values
    for wide in np.array_split(values.ravel(), 1 + values.size // 8192):  # Blocks stay in the cache.
        held = wide.astype(np.float32).astype(float)
        error = abs(wide - held)
        # Round at the last decimal place that the error leaves alone. The few that this misses go by their text.
        scale = _POWERS.take((-np.log10(error.astype(np.float32) * 2 + 1e-30)).astype(np.intp), mode="clip")
        for value in wide[(np.rint(held * scale) / scale != wide) & (error > 0)].tolist():
            if not (1e-37 < abs(value) < 1e5 and _rounds_to(float(np.float32(value)), Decimal(repr(value)))):
                return values
    return narrow


def _rounds_to(value: float, written: Decimal) -> bool:
    return Decimal(f"{value:.{len(written.as_tuple().digits) - 1}e}") == written


def _spelling(cell: str, decimal: str) -> str | None:
    """The cell as Python would spell it, or None if it is neither a number nor a gap."""
    text = cell.lower().replace("\N{MINUS SIGN}", "-")
    if found := _NUMBERS[decimal].fullmatch(text):
        return text.replace(found["separator"] or "_", "").replace(decimal, ".")
    return _WORDS.get(text)


def _number(text: str, dtype: DType, may_round: bool) -> int | float | None:
    """The value of a spelling, or None if `dtype` cannot hold it."""
    value = float(text)
    if is_exact(dtype):
        low, high = (0, 1) if is_bool(dtype) else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        fits = value.is_integer() and low <= (exact := Decimal(text)) <= high and exact == int(exact)
        return int(exact) if fits else None
    if text[-1].isalpha() or 0 < abs(value) < (65504 if may_round else _LARGE):
        return value
    if may_round:
        return value if np.isfinite(dtypes.convert_number(value, dtype)) else None
    return value if _rounds_to(value, Decimal(text)) or Decimal(text) == Decimal(repr(value)) else None
