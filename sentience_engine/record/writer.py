"""Appends to a record, one writer at a time."""

from __future__ import annotations

import fcntl
import os
import time

from sentience_engine.system.files import open_private

LOCK_PATIENCE_SECONDS = 1.0


class LockedRecord:
    """Holds the lock that sentience-governor takes too. Raises TimeoutError if its holder makes no progress."""

    def __init__(self, path: str, patience: float = LOCK_PATIENCE_SECONDS) -> None:
        self._path = path
        self._patience = patience

    def __enter__(self) -> LockedRecord:
        while True:
            self._file = open_private(self._path, os.O_RDWR | os.O_APPEND)
            try:
                self._lock()
                if os.fstat(self._file).st_nlink:  # or it was replaced or removed while we waited
                    return self
            except BaseException:
                os.close(self._file)
                raise
            os.close(self._file)

    def __exit__(self, *_: object) -> None:
        os.close(self._file)

    @property
    def size(self) -> int:
        return os.fstat(self._file).st_size

    def append(self, lines: list[bytes]) -> None:
        size = self.size
        after_torn_line = size > 0 and os.pread(self._file, 1, size - 1) != b"\n"
        content = b"".join(lines)
        if after_torn_line:
            content = b"\n" + content
        while content:  # a write may take only a part
            content = content[os.write(self._file, content) :]

    def _lock(self) -> None:
        last_size, deadline = -1, 0.0
        while True:
            try:
                return fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if (size := self.size) != last_size:
                    last_size, deadline = size, time.monotonic() + self._patience
                elif time.monotonic() > deadline:
                    raise TimeoutError(f"another process holds the lock on {self._path}") from None
                time.sleep(0.003)


def is_being_written(path: str) -> bool:
    """Whether a writer holds the record's lock at this moment."""
    with open(path, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
