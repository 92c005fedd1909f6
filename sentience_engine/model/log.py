"""An agent's own account of a session."""

from __future__ import annotations

from sentience_engine.model.value import Value
from sentience_engine.system.hashing import file_stamp


class Log(Value):
    """Where an agent keeps one session."""

    source: str
    session_id: str
    path: str  # the main file, or the database. It may be gone, while subagents' files remain
    files: tuple[str, ...]  # all of the session's files that exist

    def size(self) -> int:
        """In bytes, of the files that are there now."""
        return sum(stamp[0] for stamp in map(file_stamp, self.files) if stamp)
