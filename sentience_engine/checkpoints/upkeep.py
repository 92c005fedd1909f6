"""Says when the store is due for expiry, and starts that work."""

from __future__ import annotations

import os
import time

from sentience_engine.checkpoints import layout, objects, settings
from sentience_engine.system.files import write_atomically

EVERY_SECONDS = 6 * 3600


def is_due() -> bool:
    """Whether some hours have passed since the last upkeep, or the store has grown by a twentieth of its quota."""
    try:
        last = os.path.getmtime(layout.place("upkeep"))
    except FileNotFoundError:
        if os.path.isdir(layout.place()):
            note_done()
        return False
    tally = layout.place("growth")
    growth = os.path.getsize(tally) * objects.GROWTH_UNIT if os.path.exists(tally) else 0
    return abs(time.time() - last) > EVERY_SECONDS or growth * 20 > settings.load().quota


def note_done() -> None:
    write_atomically(layout.place("upkeep"), b"")
    layout.remove(layout.place("growth"))


def start_if_due() -> None:
    """Leaves the work to a detached process, since it has no bound."""
    try:
        if is_due():
            note_done()
            layout.start_detached("sentience_engine.checkpoints.removal")
    except OSError:
        pass  # it is due again later
