"""Keeps a marker file for each session that has not ended."""

from __future__ import annotations

import os
import time

from sentience_engine.capture import transaction
from sentience_engine.record.format import file_name, record_path
from sentience_engine.system import paths
from sentience_engine.system.files import open_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sentience_engine.capture.recorder import Recorder

MOST_SWEPT = 8
SWEEP_SECONDS = 0.3
ABANDONED_SECONDS = 86400


def mark(session_id: str) -> None:
    if not is_marked(session_id):
        os.close(open_private(marker(session_id), os.O_WRONLY))


def is_marked(session_id: str) -> bool:
    return os.path.exists(marker(session_id))


def unmark(session_id: str) -> None:
    if is_marked(session_id):
        os.unlink(marker(session_id))


def marker(session_id: str) -> str:
    return os.path.join(paths.running_folder(), file_name(session_id))


def sweep(record_last_turns: Callable[[Recorder], object], but: str) -> None:
    """Records the last turns of other sessions, as a killed client never says that it ended, and unmarks old ones."""
    deadline = time.monotonic() + SWEEP_SECONDS
    others = [(marked, session_id) for marked, session_id in _marked() if session_id != but]
    # The newest have turns to record, and the oldest must go, or the markers would pile up.
    for last_active, session_id in dict.fromkeys([*others[::-1][:MOST_SWEPT], *others[:MOST_SWEPT]]):
        if time.monotonic() > deadline:
            break
        path = record_path(session_id)
        if os.path.exists(path):
            try:
                transaction.update(session_id, "", record_last_turns, patience=0)
            except TimeoutError:
                continue  # it is being written, so it is not abandoned
            last_active = os.path.getmtime(path)
        if time.time() - last_active > ABANDONED_SECONDS:
            unmark(session_id)


def _marked() -> list[tuple[float, str]]:
    """The time and name of each marker, oldest first."""
    folder = paths.running_folder()
    if not os.path.isdir(folder):
        return []
    found = []
    for entry in os.scandir(folder):
        try:
            found.append((entry.stat().st_mtime, entry.name))
        except FileNotFoundError:
            continue  # its session has just ended
    return sorted(found)
