"""The memory as the commands, the app and the dashboard open it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sentience_engine.memory import diagnostics
from sentience_engine.memory.hooks import backlog
from sentience_engine.memory.settings import Settings, memory_path
from sentience_engine.memory.store.database import DamagedDatabaseError, Store, open_store


@contextmanager
def open_memory(settings: Settings, create: bool = False) -> Iterator[Store]:
    """The store, once it has learnt from the sessions that have gone on since it was last opened."""
    waiting = backlog.waiting()
    with open_store(settings.database, create or bool(waiting)) as store:
        if waiting:
            from sentience_engine.memory.learning.history import learn_from_backlog

            learn_from_backlog(store, waiting)
        yield store


def reset(settings: Settings) -> None:
    """Forgets everything, and keeps the settings and the model."""
    try:
        with open_store(settings.database) as store:
            store.clear()
    except DamagedDatabaseError:
        # Anywhere else, a file that is no database may simply be someone's file.
        if settings.database != memory_path("memory.db"):
            raise
        for suffix in ("", "-wal", "-shm"):
            Path(settings.database + suffix).unlink(missing_ok=True)
    shutil.rmtree(memory_path("backlog"), ignore_errors=True)
    Path(diagnostics.faults_file()).unlink(missing_ok=True)
    if os.path.exists(diagnostics.log_file()):
        os.truncate(diagnostics.log_file(), 0)
