"""Where a source has got to in each of a session's files. What a cursor holds is the source's own affair."""

from __future__ import annotations

import json
import os

from sentience_engine.system.files import open_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

MOST_RECENT = 32


class Cursors:
    """A session's cursors, by file.

    The recent ones are saved with the writer's state. The others wait in a file of their own, so that a thousand
    finished subagents do not slow every hook.
    """

    def __init__(self, overflow_path: str) -> None:
        self.recent: dict[str, Json] = {}  # by file, the least recently used first
        self.overflow_size = 0
        self._overflow_path = overflow_path

    def get(self, file: str) -> Json | None:
        if file not in self.recent and json.dumps(file).encode() in self._overflow():
            self.all()
        cursor = self.recent.pop(file, None)
        if cursor:
            self.recent[file] = cursor
        return cursor

    def set(self, file: str, cursor: Json) -> None:
        self.recent[file] = cursor

    def clear(self) -> None:
        self.recent = {}
        self.overflow_size = 0

    def all(self) -> dict[str, Json]:
        """Every cursor. Those that were moved aside become recent again."""
        try:
            older = dict(map(json.loads, self._overflow().splitlines()))
        except (ValueError, TypeError, RecursionError):
            older = {}  # those files are read again
        self.recent = {file: cursor for file, cursor in older.items() if file not in self.recent} | self.recent
        self.overflow_size = 0
        return self.recent

    def move_old_aside(self, main_file: str) -> None:
        if len(self.recent) <= MOST_RECENT:
            return
        old = [file for file in list(self.recent)[: -MOST_RECENT // 2] if file != main_file]
        lines = "".join(json.dumps([file, self.recent.pop(file)]) + "\n" for file in old)
        with open(open_private(self._overflow_path, os.O_WRONLY), "wb") as overflow:
            overflow.seek(self.overflow_size)
            self.overflow_size += overflow.write(lines.encode())

    def _overflow(self) -> bytes:
        if not self.overflow_size or not os.path.exists(self._overflow_path):
            return b""
        with open(self._overflow_path, "rb") as overflow:
            return overflow.read(self.overflow_size)
