"""Files that are compressed as a whole, as the end of their name says."""

from __future__ import annotations

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from neureka_py.base.errors import FileFormatError
from neureka_py.io.reporting import reported_as

MAX_UNPACKED_BYTES = 4 << 30
UNPACKING_ERRORS = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)
_CHUNK = 1 << 20


@contextmanager
def reading(path: Path, max_bytes: int) -> Iterator[tuple[IO[bytes], int]]:
    """A stream of the file's plain bytes, and their number."""
    suffix = path.suffix.lower()
    if suffix not in _OPENERS:
        with path.open("rb") as stream:
            yield stream, path.stat().st_size
        return
    with (
        reported_as(f"the file is truncated, damaged or not {suffix}", *UNPACKING_ERRORS),
        _OPENERS[suffix](path, "rb") as stream,
    ):
        yield stream, unpacked_size(stream, max_bytes)


def read_lines(path: Path, encoding: str, max_bytes: int) -> list[str]:
    problem = (
        "wrong encoding; save it as UTF-8, or name its own, as with encoding='cp1252' or encoding='utf-16'"
    )
    with (
        reported_as(problem, UnicodeError),
        reading(path, max_bytes) as (stream, _),
        TextIOWrapper(stream, encoding) as text,
    ):
        return text.readlines()


def writing(path: Path) -> AbstractContextManager[IO[bytes]]:
    opener = _OPENERS.get(path.suffix.lower())
    return opener(path, "wb") if opener else path.open("wb")


def open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    # zipfile unpacks the other methods without a bound on memory.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise FileFormatError(
            f"{member.filename} is compressed by a method other than deflate; pack it again"
        )
    return archive.open(member)


def unpacked_size(stream: IO[bytes], max_bytes: int) -> int:
    """Count a compressed stream's bytes without keeping them, since the size that it states may be false."""
    size = 0
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        if size > max_bytes:
            raise FileFormatError("it unpacks to more than the limit; raise max_bytes= if you trust the file")
    stream.seek(0)
    return size


@contextmanager
def _open_zip(path: Path, mode: Literal["rb", "wb"]) -> Iterator[IO[bytes]]:
    if mode == "wb":
        with (
            ZipFile(path, "w", ZIP_DEFLATED) as archive,
            archive.open(path.stem, "w", force_zip64=True) as stream,
        ):
            yield stream
        return
    with ZipFile(path) as archive:
        members = [each for each in archive.infolist() if not each.filename.startswith("__MACOSX/")]
        if len(members) != 1:
            raise FileFormatError(f"it holds {len(members)} files, not one; unpack it first")
        with open_member(archive, members[0]) as stream:
            yield stream


_OPENERS: dict[str, Callable[..., AbstractContextManager[Any]]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}
