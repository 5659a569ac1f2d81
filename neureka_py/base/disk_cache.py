"""Parse tables, built programs and tuning results on disk. No state of the folder fails a run.

NEUREKA_CACHE_DIR moves it. Entries are written whole under a new name and then renamed, so processes can
share it without locks, and each starts with a checksum, so a damaged one is ignored.
"""

from __future__ import annotations

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

MAX_ENTRIES = 4096


def folder() -> Path:
    return Path(os.environ.get("NEUREKA_CACHE_DIR") or platformdirs.user_cache_dir("neureka-py"))


def read(section: str, key: str) -> bytes | None:
    try:
        entry = _path(section, key).read_bytes()
    except OSError:
        return None
    return entry[32:] if entry[:32] == _checksum(key, entry[32:]) else None


def write(section: str, key: str, content: bytes) -> bool:
    """Whether the entry could be stored."""
    path = _path(section, key)
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(_checksum(key, content) + content)
        os.replace(file.name, path)
    except OSError:
        return False
    if path.name.startswith("0"):  # Listing the folder on one write in sixteen is enough to bound it.
        with suppress(OSError):
            for oldest in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-MAX_ENTRIES]:
                oldest.unlink()
    return True


def _path(section: str, key: str) -> Path:
    return folder() / section / hashlib.sha256(key.encode()).hexdigest()


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
