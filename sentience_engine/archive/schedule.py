"""Says when the archive is due for a look at every log."""

from __future__ import annotations

import os
import time

from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically

SWEEP_EVERY_SECONDS = 6 * 3600


def keep_every_project() -> None:
    """From now on a sweep imports the sessions of projects that have no hook, too."""
    write_atomically(paths.home("every-project"), b"")


def stop_keeping_every_project() -> None:
    if keeps_every_project():
        os.unlink(paths.home("every-project"))


def keeps_every_project() -> bool:
    return os.path.exists(paths.home("every-project"))


def note_sweep() -> None:
    write_atomically(paths.home("state", "last-sweep"), b"")


def is_sweep_due() -> bool:
    try:
        return abs(time.time() - os.path.getmtime(paths.home("state", "last-sweep"))) > SWEEP_EVERY_SECONDS
    except FileNotFoundError:
        return True
