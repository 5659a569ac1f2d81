"""The options of `save` and `load`, which mean the same in every format that takes them."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import TypedDict, TypeGuard

from neureka_py.base.dtypes import DTypeLike
from neureka_py.base.errors import ArgumentError, suggest

IMAGE_MODES = ("L", "LA", "RGB", "RGBA", "CMYK")
Columns = str | int | slice | Iterable[str | int | slice] | None


class LoadOptions(TypedDict, total=False):
    """docs/files.md says which format takes which."""

    dtype: DTypeLike | None
    header: bool | None
    index: bool | None
    columns: Columns
    delimiter: str | None
    decimal: str | None
    skip_rows: int
    skip_footer: int | None
    encoding: str
    max_bytes: float
    mode: str | None
    frame: int | None


class SaveOptions(TypedDict, total=False):
    delimiter: str | None
    compress: bool
    quality: int


def check(options: Mapping[str, object], known: Sequence[str], path: object) -> None:
    for name, value in options.items():
        if name not in known:
            choices = f"the options are {', '.join(known)}" if known else "this format has none"
            raise ArgumentError(f"{path}: unknown option '{name}'; {choices}{suggest(name, known)}")
        if name in _RULES and not _RULES[name][0](value):
            raise ArgumentError(f"{name} is {_RULES[name][1]}, not {value!r}")


def _is_count(value: object) -> TypeGuard[int]:
    return isinstance(value, Integral) and int(value) >= 0


def _is_encoding(value: object) -> bool:
    with suppress(LookupError):
        return isinstance(value, str) and bool(codecs.lookup(value))
    return False


_RULES: dict[str, tuple[Callable[[object], bool], str]] = {
    # To pandas, header=0 means the opposite of False.
    "header": (
        lambda value: isinstance(value, bool | None),
        "True or False: whether the first row holds labels",
    ),
    "index": (
        lambda value: isinstance(value, bool | None),
        "True or False: whether the first column holds labels",
    ),
    "columns": (
        lambda value: isinstance(value, Iterable | int | slice | None),
        "labels, positions or slices",
    ),
    "delimiter": (
        lambda value: value is None or (isinstance(value, str) and len(value) == 1 and value not in '"\r\n'),
        "one character, such as ';', or ' ' for any run of spaces",
    ),
    "decimal": (lambda value: value in (None, ".", ","), "'.' or ','"),
    "skip_rows": (_is_count, "a count of lines"),
    "skip_footer": (lambda value: value is None or _is_count(value), "a count of lines"),
    "encoding": (_is_encoding, "the name of one, such as 'cp1252'"),
    "max_bytes": (lambda value: isinstance(value, float) or _is_count(value), "a count of bytes"),
    "mode": (lambda value: value in (None, *IMAGE_MODES), f"one of {', '.join(IMAGE_MODES)}"),
    "frame": (lambda value: value is None or _is_count(value), "a position, from 0"),
    "quality": (lambda value: _is_count(value) and value <= 100, "a whole number from 0 to 100"),
}
