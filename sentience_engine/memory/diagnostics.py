"""Hooks are silent, so what goes wrong in them is written down. In files, as the database may be what is wrong."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.masking.secrets import excerpt
from sentience_engine.memory.records import now
from sentience_engine.memory.settings import memory_path
from sentience_engine.system.files import open_private, write_atomically

LOG_BYTES = 1 << 20
FAULTS_KEPT = 200
PERSISTENT = 3
"""This many failures of one component in an hour are worth a warning."""


class Fault(msgspec.Struct):
    component: str
    hook: str
    message: str
    time: str


class Trouble(msgspec.Struct):
    component: str
    failures: int
    last_error: str


def faults_file() -> str:
    return memory_path("errors.json")


def record_fault(component: str, hook: str, error: Exception) -> None:
    message = str(error) if isinstance(error, SentienceError) else f"{type(error).__name__}: {error}"
    kept = [*faults()[1 - FAULTS_KEPT :], Fault(component, hook, excerpt(message, 500), now())]
    with suppress(OSError):
        write_atomically(faults_file(), msgspec.json.encode(kept))


def faults(hours: float = 7 * 24) -> list[Fault]:
    try:
        recorded = msgspec.json.decode(Path(faults_file()).read_bytes(), type=list[Fault])
    except (OSError, ValueError, msgspec.DecodeError):
        return []
    since = now(hours_ago=hours)
    return [fault for fault in recorded if fault.time >= since]


def troubles() -> list[Trouble]:
    messages: dict[str, list[str]] = {}
    for fault in faults(hours=1):
        messages.setdefault(fault.component, []).append(fault.message)
    return [Trouble(name, len(said), said[-1]) for name, said in messages.items() if len(said) >= PERSISTENT]


def log_file() -> str:
    return memory_path("debug.log")


def log(message: str) -> None:
    with suppress(OSError), open(log_file(), "a", encoding="utf-8", opener=open_private) as file:
        if file.tell() > LOG_BYTES:
            file.truncate(0)
        file.write(f"{now()} {' '.join(excerpt(message, 2000).split())}\n")


def drop_mentions(text: str) -> None:
    """Empties the log, and the list of faults, if it holds the text."""
    for path in map(Path, (log_file(), faults_file())):
        if path.exists() and text in path.read_text(encoding="utf-8", errors="replace"):
            os.truncate(path, 0)


def follow_log() -> Iterator[str]:
    """The log's last lines, then each new one as it is written."""
    with open(log_file(), encoding="utf-8", errors="replace", opener=open_private) as file:
        yield from file.readlines()[-20:]
        while True:
            if os.fstat(file.fileno()).st_size < file.tell():
                file.seek(0)
            yield from file.readlines()
            time.sleep(0.1)
