"""A stamp is the bytes that tell whether a path has changed: its group, mode, inode, size and times of change.

Reading them is nearly all of a scan's time. Linux's `statx` writes them straight into a buffer, in two thirds of the
time that `os.lstat` takes to make objects of them.
"""

from __future__ import annotations

import os

from sentience_engine.system.statx import ANSWER_BYTES, Statx

SIZE = 56
_PARTS = ((24, 48), (96, 128))  # of a `struct statx`, which make a stamp
_LAYOUT = "=IH2xQQqI4xqI4x"
_AT_ONCE = 64


def of(statuses: list[os.stat_result | None]) -> bytes:
    """The stamps in some results of `lstat`. None, for a path that could not be read, gives all zeros."""
    from _struct import pack

    stamps = []
    for found in statuses:
        if found is None:
            stamps.append(bytes(SIZE))
            continue
        changed, modified = divmod(found.st_ctime_ns, 10**9), divmod(found.st_mtime_ns, 10**9)
        stamps.append(pack(_LAYOUT, found.st_gid, found.st_mode, found.st_ino, found.st_size, *changed, *modified))
    return b"".join(stamps)


def unknown(count: int) -> bytes:
    """Stamps that no path ever has."""
    return b"\xff" * (SIZE * count)


def reader(folder: int) -> Reader:
    """The quickest one that works on this system."""
    try:
        return _StatxReader(folder)
    except OSError:
        return Reader(folder)


class Reader:
    """Reads the stamps of paths below an open folder."""

    def __init__(self, folder: int) -> None:
        self._folder = folder

    def read(self, paths: list[bytes]) -> bytes:
        statuses: list[os.stat_result | None] = []
        for path in paths:
            try:
                statuses.append(os.lstat(path, dir_fd=self._folder))
            except OSError:
                statuses.append(None)
        return of(statuses)


class _StatxReader(Reader):
    def __init__(self, folder: int) -> None:
        super().__init__(folder)
        self._statx = Statx(_AT_ONCE)
        answers = self._statx.answers
        starts = range(0, len(answers), ANSWER_BYTES)
        self._parts = [answers[start + begin : start + end] for start in starts for begin, end in _PARTS]

    def read(self, paths: list[bytes]) -> bytes:
        stamps = []
        for start in range(0, len(paths), _AT_ONCE):
            some = paths[start : start + _AT_ONCE]
            if self._statx.ask(some, self._folder):
                stamps.append(b"".join(self._parts[: len(some) * len(_PARTS)]))
            else:
                stamps.append(super().read(some))
        return b"".join(stamps)
