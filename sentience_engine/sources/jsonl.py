"""Streams the JSON objects of a transcript file, through the kinds of damage that real ones have."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, BinaryIO

    Json = dict[str, Any]
    Loads = Callable[[bytes], Any]

LINE_LIMIT = 64 << 20
_RECOVERY_TRIES = 40


def start_of_last(size: int, path: str) -> int:
    """The offset of a file's last `size` bytes; 0, for all of it, if no size is given."""
    return max(0, os.path.getsize(path) - size) if size else 0


class Lines:
    """`loads` lets a caller that can afford the import bring a faster JSON decoder."""

    def __init__(self, path: str, start: int = 0, loads: Loads = json.loads) -> None:
        self.path = path
        self.damaged: list[int] = []  # the offsets of lines that could not be read whole
        self._start = start
        self._loads = loads

    def __iter__(self) -> Iterator[tuple[int, Json]]:
        for offset, line in self._lines():
            try:
                value = self._loads(line)
            except (ValueError, RecursionError):
                yield from self._recover(offset, line)
                continue
            if isinstance(value, dict):
                yield offset, value
            else:
                self.damaged.append(offset)

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        with self._open() as file:
            end = self._start
            while line := file.readline(LINE_LIMIT):
                offset, end = end, end + len(line)
                if end - offset == LINE_LIMIT:
                    while line and not line.endswith(b"\n"):
                        line = file.readline(1 << 20)
                        end += len(line)
                    self.damaged.append(offset)
                else:
                    yield offset, line

    def _open(self) -> BinaryIO:
        file = open(self.path, "rb", buffering=1 << 18)  # noqa: SIM115
        file.seek(self._start)
        return file

    def _recover(self, offset: int, line: bytes) -> Iterator[tuple[int, Json]]:
        text = line.decode("utf-8-sig", "replace").replace("\0", " ").strip()
        position = 0
        while position < len(text) and (found := _object_at(text, position)):
            value, position = found
            yield offset, value
            while text[position : position + 1].isspace():
                position += 1
        whole = position == len(text)
        if not line.endswith(b"\n"):
            return  # still being written
        if not whole or b"\0" in line:
            self.damaged.append(offset)
        if not whole and (trailing := _trailing_record(text, position + 1)):
            yield offset, trailing


def _object_at(text: str, position: int) -> tuple[Json, int] | None:
    try:
        value, end = json.JSONDecoder().raw_decode(text, position)
    except (ValueError, RecursionError):
        return None
    return (value, end) if isinstance(value, dict) else None


def _trailing_record(text: str, start: int) -> Json | None:
    """The whole record that was written straight after a torn one."""
    for opening in ('{"parentUuid"', '{"'):
        position = start
        for _ in range(_RECOVERY_TRIES):
            if (position := text.find(opening, position)) < 0:
                break
            found = _object_at(text, position)
            if found and found[1] == len(text) and "type" in found[0]:
                return found[0]
            position = found[1] if found else position + 1
    return None
