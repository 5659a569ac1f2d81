"""The interface of the cache that keeps the parser's tables, which are slow to build."""

from collections.abc import Hashable
from typing import Protocol


class TableCache(Hashable, Protocol):
    """Somewhere that keeps bytes between processes, and gives them back whole or not at all."""

    def read(self, section: str, key: str) -> bytes | None: ...
    def write(self, section: str, key: str, content: bytes) -> object: ...
