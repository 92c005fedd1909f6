"""Keeps events for the next writer, when a record cannot take them now."""

from __future__ import annotations

import json
import os

from sentience_engine.capture.observer import gap
from sentience_engine.record.encode import payload_of, type_name
from sentience_engine.record.format import file_name
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically
from sentience_engine.system.times import now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.model.events import Event


def spool(waiting: list[Event], recorder: Recorder) -> None:
    """Saves the events in a new file, with no more text than the record would keep."""
    time = now()
    stored = map(recorder.as_stored, waiting)
    rows = [[type_name(event), payload_of(event), event.time or time, event.origin] for event in stored]
    name = f"{time}-{os.urandom(4).hex()}.json".replace(":", "")
    write_atomically(os.path.join(spool_folder(recorder.state.session_id), name), json.dumps(rows).encode())


def add_spooled(recorder: Recorder) -> list[str]:
    """Gives the recorder its session's waiting events, and returns the files that they came from."""
    files = spooled_files(recorder.state.session_id)
    for path in files:
        from sentience_engine.record.decode import from_payload  # slow to load, and rarely needed

        try:
            with open(path, "rb") as file:
                for row in json.load(file):
                    recorder.add(from_payload(*row))
        except FileNotFoundError:
            continue
        except (ValueError, TypeError, LookupError):
            recorder.add(gap("Events that were waiting to be recorded could not be read."))
    return files


def spooled_files(session_id: str) -> list[str]:
    folder = spool_folder(session_id)
    if not os.path.isdir(folder):
        return []
    return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]


def spool_folder(session_id: str) -> str:
    return os.path.join(paths.spool_folder(), file_name(session_id))
