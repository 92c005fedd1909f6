"""A stamp is the bytes that tell whether a path has changed: its group, mode, inode, size and times of change.

Reading them is nearly all of a scan's time. Linux's `statx` writes them straight into a buffer, in two thirds of the
time that `os.lstat` takes to make objects of them.
"""

from __future__ import annotations

import os
import sys
from itertools import repeat
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SIZE = 56

# A stamp is these two parts of a `struct statx`, whose layout is the same on every processor.
_PARTS = ((24, 48), (96, 128))
_LAYOUT = "=IH2xQQqI4xqI4x"
_ANSWER_BYTES = 256
_AT_ONCE = 64
_AS_LSTAT = 0x100 | 0x800  # AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT
_BASIC = 0x7FF  # STATX_BASIC_STATS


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
    if sys.platform != "linux":
        return Reader(folder)
    try:
        return _StatxReader(folder)
    except (ImportError, AttributeError, OSError):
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
        native: Any = __import__("_ctypes")  # `ctypes` takes as long to load as a thousand files take to read
        byte: Any = type("Byte", (native._SimpleCData,), {"_type_": "B"})
        function = type("Function", (native.CFuncPtr,), {"_flags_": native.FUNCFLAG_CDECL})
        self._statx = function(("statx", SimpleNamespace(_handle=native.dlopen(None))))
        self._answers = memoryview(bytearray(_AT_ONCE * _ANSWER_BYTES))
        first, starts = byte.from_buffer(self._answers), range(0, len(self._answers), _ANSWER_BYTES)
        self._slots = [native.byref(first, start) for start in starts]
        self._parts = [self._answers[start + begin : start + end] for start in starts for begin, end in _PARTS]
        if not self._ask([b"/"]):
            raise OSError("statx is not allowed here")  # as in some containers

    def read(self, paths: list[bytes]) -> bytes:
        stamps = []
        for start in range(0, len(paths), _AT_ONCE):
            some = paths[start : start + _AT_ONCE]
            if self._ask(some):
                stamps.append(b"".join(self._parts[: len(some) * len(_PARTS)]))
            else:
                stamps.append(super().read(some))
        return b"".join(stamps)

    def _ask(self, paths: list[bytes]) -> bool:
        """Fills a slot for each path. Returns whether all of them could be read."""
        return not any(map(self._statx, repeat(self._folder), paths, repeat(_AS_LSTAT), repeat(_BASIC), self._slots))
