"""A marker file for each session that has not ended."""

from __future__ import annotations

import os
import time

from sentience_engine.capture import store
from sentience_engine.record import format as record
from sentience_engine.system import paths
from sentience_engine.system.files import open_private

TYPE_CHECKING = False
if TYPE_CHECKING:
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


def record_abandoned_tails(but: str) -> None:
    """A killed client sends no SessionEnd, so its last turns are recorded when another session starts."""
    deadline = time.monotonic() + SWEEP_SECONDS
    others = [(marked, name) for marked, name in _marked() if name != but]
    # The newest have tails to record, and the oldest must go, or the markers would pile up.
    for marked, name in dict.fromkeys([*others[::-1][:MOST_SWEPT], *others[:MOST_SWEPT]]):
        if time.monotonic() > deadline:
            break
        path = record.record_path(name)
        try:
            if os.path.exists(path):
                store.update(name, flush, patience=0)
            if time.time() - (os.path.getmtime(path) if os.path.exists(path) else marked) > ABANDONED_SECONDS:
                unmark(name)
        except TimeoutError:
            continue  # it is being written, so it is not abandoned


def _marked() -> list[tuple[float, str]]:
    """The time and name of each marker, oldest first."""
    folder, found = paths.running_folder(), []
    for entry in os.scandir(folder) if os.path.isdir(folder) else ():
        try:
            found.append((entry.stat().st_mtime, entry.name))
        except FileNotFoundError:
            continue  # its session has just ended
    return sorted(found)


def flush(recorder: Recorder) -> None:
    """Records the last turns of a session and of all its subagents."""
    from sentience_engine.capture.reconcile import Reconciler, session_files

    if recorder.state.captured_since:
        Reconciler(recorder, bounded=True).catch_up(session_files(recorder.state), flush=True)


def marker(session_id: str) -> str:
    return os.path.join(paths.running_folder(), record.file_name(session_id))
