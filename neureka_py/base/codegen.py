"""Straight-line Python functions, which replay far faster than a loop over steps would.

Their text is made of names that are generated here. Nothing that a user wrote is ever part of it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from types import CodeType, FunctionType
from typing import Any

from neureka_py.base.caches import bounded_cache


class FunctionWriter:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._objects: dict[str, object] = {}
        self._names: dict[int, str] = {}

    def name_of(self, value: object, prefix: str = "k") -> str:
        """The name under which the function can use `value`."""
        name = self._names.setdefault(id(value), f"{prefix}{len(self._names)}")
        self._objects[name] = value
        return name

    def call(self, function: Callable[..., object], arguments: Iterable[str]) -> str:
        return f"{self.name_of(function, 'f')}({', '.join(arguments)})"

    def add(self, line: str) -> None:
        self._lines.append(line)

    def finish(self, parameters: Iterable[str], results: Iterable[str] = ()) -> Callable[..., Any]:
        body = [*self._lines, f"return ({''.join(f'{name}, ' for name in results)})"]
        source = "\n    ".join([f"def generated({', '.join(parameters)}):", *body])
        return FunctionType(_compiled(source), self._objects)


@bounded_cache(1024)
def _compiled(source: str) -> CodeType:
    module = compile(source, "<neureka plan>", "exec")
    return next(each for each in module.co_consts if isinstance(each, CodeType))
