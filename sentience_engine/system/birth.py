"""When a file was made. Moving it within a disk keeps that time, and copying or unpacking it does not."""

from __future__ import annotations

import os
import sys

# From Linux's `statx`, which `os` does not have.
_CURRENT_FOLDER = -100
_NO_FOLLOW = 0x100
_BIRTH = 0x800
_ANSWER_BYTES = 256
_MASK_AND_BIRTH = "=I76xqI"


def birth_time(path: str) -> float | None:
    """None if the system or the file system does not say."""
    if sys.platform != "linux":
        return getattr(os.lstat(path), "st_birthtime", None)
    import ctypes
    import struct

    statx = getattr(ctypes.CDLL(None), "statx", None)
    answer = ctypes.create_string_buffer(_ANSWER_BYTES)
    if statx is None or statx(_CURRENT_FOLDER, os.fsencode(path), _NO_FOLLOW, _BIRTH, answer) != 0:
        return None
    mask, seconds, nanoseconds = struct.unpack_from(_MASK_AND_BIRTH, answer)
    return float(seconds + nanoseconds / 1e9) if mask & _BIRTH else None
