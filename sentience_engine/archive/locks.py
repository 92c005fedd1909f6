"""Keeps the writers of a conversation apart."""

import fcntl
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from sentience_engine.system import paths
from sentience_engine.system.files import open_private
from sentience_engine.system.hashing import digest

_THREADS = threading.Lock()  # a process's own threads share its file locks


@contextmanager
def locked(session_id: str | None = None) -> Iterator[None]:
    """Shuts out the other writers of one session, or of all. Each session locks its own byte of one empty file."""
    with _THREADS, open(paths.home("archive.lock"), "ab", opener=open_private) as file:
        if session_id is None:
            fcntl.lockf(file, fcntl.LOCK_EX)
        else:
            fcntl.lockf(file, fcntl.LOCK_EX, 1, zlib.crc32(digest(session_id).encode()) >> 1)
        yield
