"""Events that the database could not take wait here, a file each, so that no struggle is lost to a lock or a fault."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from sentience_engine.memory.settings import memory_path
from sentience_engine.memory.store.database import Store
from sentience_engine.memory.watching.episodes import STOP, Event, advance
from sentience_engine.system.files import write_atomically

MOST_EVENTS = 10_000


def waiting() -> list[Path]:
    return sorted(Path(memory_path("backlog")).glob("*.json"))


def postpone(event: Event) -> None:
    if event.hook == STOP or event.label == "normal":
        # It may belong to no episode, and then its words must not be kept. The transcript still has them.
        event = msgspec.structs.replace(event, text="", label=None)
    if len(waiting()) < MOST_EVENTS:
        write_atomically(memory_path("backlog", f"{time.time_ns()}-{os.getpid()}.json"), msgspec.json.encode(event))


def catch_up(store: Store, seconds: float = 60) -> bool:
    """Applies the waiting events in order. Returns whether all were done in time."""
    deadline = time.monotonic() + seconds
    for file in waiting():
        if time.monotonic() > deadline:
            return False
        # Read and removed under the database's lock, so that two processes cannot both apply it.
        with store.transaction(), suppress(FileNotFoundError):
            with suppress(msgspec.DecodeError):
                advance(store, msgspec.json.decode(file.read_bytes(), type=Event))
            file.unlink()
    return True
