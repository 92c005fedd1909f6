"""Lists the sessions that have records."""

import os
from typing import NamedTuple

from sentience_engine.errors import SentienceError
from sentience_engine.model.events import Event
from sentience_engine.model.log import Log
from sentience_engine.record.decode import Decoder, NewerFormat
from sentience_engine.record.lines import last_line, line_at
from sentience_engine.record.reader import RecordChanged, RecordReader
from sentience_engine.system import cache, paths
from sentience_engine.system.hashing import file_stamp
from sentience_engine.system.times import normalised, timestamp

NO_SESSIONS = (
    "no sessions yet. Record one with `sentience init claude-code`, or bring in past ones with `sentience import`."
)
_WORTH_CACHING_BYTES = 1 << 20


class SessionRef(NamedTuple):
    session_id: str
    path: str  # of its record, which need not exist if the session has a log
    started: str = ""
    log: Log | None = None  # if it has been found already


def record_files() -> list[str]:
    folder = paths.records_folder()
    if not os.path.isdir(folder):
        return []
    return [entry.path for entry in os.scandir(folder) if entry.name.endswith(".jsonl") and entry.is_file()]


def all_sessions() -> list[SessionRef]:
    """Every recorded session, the most recently started first."""
    found: list[tuple[str, int, SessionRef]] = []
    for path in record_files():
        stamp = file_stamp(path)
        if not stamp:
            continue
        try:
            refs = sessions_in(path)
        except (OSError, SentienceError):
            refs = [SessionRef(_stem(path), path)]  # opening it will say what is wrong
        modified = stamp[1]
        found += [(ref.started or timestamp(modified / 1e9), modified, ref) for ref in refs]
    return [ref._replace(started=started) for started, _, ref in sorted(found, reverse=True)]


def sessions_in(path: str) -> list[SessionRef]:
    """The sessions in a file. A file that is named after its first session is taken to hold that alone.

    In any other file, a session with the file's name comes first.
    """
    stem = _stem(path)
    try:
        first = Decoder().decode(line_at(path, 0))
    except NewerFormat:
        first = None
    if first and first.session_id == stem:
        return [SessionRef(stem, path, normalised(first.time))]
    starts = _start_times(path) or {stem: ""}
    return [SessionRef(each, path, starts[each]) for each in sorted(starts, key=lambda each: each != stem)]


def first_and_last_event(path: str) -> tuple[Event | None, Event | None]:
    """The events at a record's two ends. Either is None if its line cannot be read."""
    try:
        return Decoder().decode(line_at(path, 0)), Decoder().decode(last_line(path))
    except (OSError, NewerFormat):
        return None, None


def find(target: str) -> SessionRef:
    """The recorded session named by a path, an id or the start of an id."""
    return record_named(target) or best_match(target, all_sessions())


def record_named(target: str) -> SessionRef | None:
    """The session whose record has this path, or is named after this id."""
    path = os.path.abspath(os.path.expanduser(target))
    if os.path.isfile(path):
        return sessions_in(path)[0]
    own = os.path.join(paths.records_folder(), f"{target}.jsonl")
    if "/" not in target and os.path.isfile(own):
        return sessions_in(own)[0]
    return None


def best_match(target: str, sessions: list[SessionRef]) -> SessionRef:
    """The one session whose id is, or starts with, the target."""
    for ref in sessions:
        if ref.session_id == target:
            return ref
    matches = [ref for ref in sessions if ref.session_id.lower().startswith(target.lower())]
    if len(matches) == 1:
        return matches[0]
    if matches:
        some = ", ".join(ascii(ref.session_id) for ref in matches[:10])
        raise SentienceError(f"{target!r} matches several sessions: {some}")
    if "/" in target or target.endswith(".jsonl"):
        raise SentienceError(f"no such file: {target!r}")
    if sessions:
        raise SentienceError(f"no session matches {target!r}. `sentience list` shows them.")
    raise SentienceError(NO_SESSIONS)


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def _start_times(path: str) -> dict[str, str]:
    """When each session in a shared file began."""
    saved: tuple[RecordReader, dict[str, str]] | None = cache.load("sessions", (path,))
    reader, starts = saved or (RecordReader(path), {})
    cached_to = reader.offset
    try:
        _read_start_times(reader, starts)
    except RecordChanged:
        reader, starts, cached_to = RecordReader(path), {}, 0
        _read_start_times(reader, starts)
    if reader.offset - cached_to > _WORTH_CACHING_BYTES:
        cache.save("sessions", (path,), (reader, starts))
    return starts


def _read_start_times(reader: RecordReader, starts: dict[str, str]) -> None:
    for events in iter(reader.read, None):
        for event in events:
            if event.session_id not in starts:
                starts[event.session_id] = normalised(event.time)
