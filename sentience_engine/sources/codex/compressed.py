"""Reads the rollouts that Codex has compressed with Zstandard."""

from __future__ import annotations

import io
from typing import Any, BinaryIO

from sentience_engine.system.compression import zstd


class _UpToDamage(io.RawIOBase):
    """Gives what can be decompressed, and notes the offset at which the rest cannot."""

    def __init__(self, path: str, damaged: list[int]) -> None:
        self._file = zstd.ZstdFile(path)
        self._damaged = damaged
        self._offset = 0
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = 0 if self._ended else self._file.readinto1(buffer)
        except (EOFError, zstd.ZstdError):
            self._damaged.append(self._offset)
            self._ended = True
            return 0
        self._offset += size
        return size

    def close(self) -> None:
        self._file.close()
        super().close()


def open_compressed(path: str, damaged: list[int]) -> BinaryIO:
    return io.BufferedReader(_UpToDamage(path, damaged))
