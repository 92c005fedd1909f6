"""Short values that tell whether a text, a file or this program has changed."""

from __future__ import annotations

import os

from sentience_engine.system.fast_imports import blake2b

_CHECKED_BYTES = 256


def digest(data: bytes | str) -> str:
    """A short stand-in for something that is only ever compared."""
    if isinstance(data, str):
        data = data.encode(errors="replace")
    return blake2b(data, digest_size=8).hexdigest()


def digest_before(path: str, offset: int) -> str:
    """A digest of the bytes just before an offset. While it holds, the file has only been appended to."""
    with open(path, "rb") as file:
        start = file.seek(max(0, offset - _CHECKED_BYTES))
        return digest(file.read(offset - start))


def file_stamp(path: str) -> tuple[int, int] | None:
    """A file's size and time of change, or None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def code_stamp(*packages: str) -> str:
    """A digest that changes when a source file in these packages of the engine does. Caches are keyed on it."""
    engine = os.path.dirname(os.path.dirname(__file__))
    stamps = []
    for package in packages:
        for folder, folders, names in os.walk(os.path.join(engine, package)):
            folders[:] = [name for name in folders if name != "__pycache__"]
            stamps += [(name, file_stamp(os.path.join(folder, name))) for name in names]
    return digest(repr(sorted(stamps)))
