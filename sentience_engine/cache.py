"""Results kept on disk to be quick the next time. Any of them may be missing, stale or damaged, to no harm."""

import os
import pickle
import zlib
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from typing import Any

from sentience_engine import __version__
from sentience_engine.record.format import digest
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically

Key = tuple[str, *tuple[object, ...]]  # a record's path, then whatever else tells its entries apart


def load(kind: str, key: Key) -> Any:
    """None unless a sound value is there."""
    try:
        with open(_path(kind, key), "rb") as file:
            whole = memoryview(mmap(file.fileno(), 0, access=ACCESS_READ))  # a copy would take as long as unpickling
        return pickle.loads(whole[4:]) if whole[:4] == _check(whole[4:]) else None
    except Exception:  # unpickling can raise anything
        return None


def save(kind: str, key: Key, value: object) -> None:
    content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    with suppress(OSError):
        write_atomically(_path(kind, key), _check(content) + content)


def keep_only(records: list[str]) -> None:
    """Entries hold recorded text, which must not outlive its record."""
    kept = set(map(digest, records))
    for folder, _, names in os.walk(paths.home("cache")):
        for name in names if folder != paths.home("cache") else ():
            if name.partition("-")[0] not in kept:
                with suppress(OSError):
                    os.unlink(os.path.join(folder, name))


def stamp(path: str) -> tuple[int, int] | None:
    """Changes when the file does; None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def _check(content: bytes | memoryview) -> bytes:
    """Covers this install too, as a cache holds objects that only the same code can use."""
    install = f"{__version__}{stamp(os.path.join(os.path.dirname(__file__), 'analysis'))}"
    return zlib.crc32(content, zlib.crc32(install.encode())).to_bytes(4)


def _path(kind: str, key: Key) -> str:
    return paths.home("cache", kind, f"{digest(key[0])}-{digest(repr(key[1:]))}")
