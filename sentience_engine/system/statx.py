"""Linux's `statx`, which `os` does not have. It tells when a file was made, and can answer without making objects."""

from __future__ import annotations

import os
import sys
from itertools import repeat
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ANSWER_BYTES = 256  # of a `struct statx`, whose layout is the same on every processor
_CURRENT_FOLDER = -100
_AS_LSTAT = 0x100 | 0x800  # AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT
_BASIC = 0x7FF
_BIRTH = 0x800
_MASK_AND_BIRTH = "=I76xqI"


class Statx:
    """Has room in `answers` for `count` of them, one after another. Raises OSError where there is no `statx`."""

    def __init__(self, count: int) -> None:
        self.answers = memoryview(bytearray(count * ANSWER_BYTES))
        try:
            native: Any = __import__("_ctypes")  # `ctypes` takes as long to load as a thousand files take to read
            byte: Any = type("Byte", (native._SimpleCData,), {"_type_": "B"})
            function = type("Function", (native.CFuncPtr,), {"_flags_": native.FUNCFLAG_CDECL})
            self._statx = function(("statx", SimpleNamespace(_handle=native.dlopen(None))))
            first = byte.from_buffer(self.answers)
            self._slots = [native.byref(first, number * ANSWER_BYTES) for number in range(count)]
        except (ImportError, AttributeError, TypeError):
            raise OSError("this system has no statx") from None
        if not self.ask([b"/"]):
            raise OSError("statx is not allowed here")  # as in some containers

    def ask(self, paths: list[bytes], folder: int = _CURRENT_FOLDER, wanted: int = _BASIC) -> bool:
        """Fills in an answer for each path. Returns whether all of them could be read."""
        return not any(map(self._statx, repeat(folder), paths, repeat(_AS_LSTAT), repeat(wanted), self._slots))


def birth_time(path: str) -> float | None:
    """When a file was made, which moving it within a disk keeps and copying does not. None if nothing says."""
    if sys.platform != "linux":
        return getattr(os.lstat(path), "st_birthtime", None)
    import struct

    try:
        statx = Statx(1)
    except OSError:
        return None
    if not statx.ask([os.fsencode(path)], wanted=_BIRTH):
        return None
    mask, seconds, nanoseconds = struct.unpack_from(_MASK_AND_BIRTH, statx.answers)
    return float(seconds + nanoseconds / 1e9) if mask & _BIRTH else None
