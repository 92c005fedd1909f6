"""The sessions that have gone on since the memory last read them, a small file each. No lock can hold this up."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from sentience_engine.memory.settings import memory_path
from sentience_engine.system.files import write_atomically
from sentience_engine.system.hashing import digest


def add(session_id: str, log: str) -> None:
    write_atomically(file_of(session_id), json.dumps({"session_id": session_id, "transcript_path": log}).encode())


def file_of(session_id: str) -> str:
    return memory_path("backlog", f"{digest(session_id)}.json")


def waiting() -> list[str]:
    """The files, oldest first."""
    found = []
    with suppress(FileNotFoundError):
        for entry in os.scandir(memory_path("backlog")):
            if entry.name.endswith(".json"):
                with suppress(FileNotFoundError):
                    found.append((entry.stat().st_mtime_ns, entry.path))
    return [path for _, path in sorted(found)]
