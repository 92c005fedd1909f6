"""Which sessions have records, and which one a target names."""

import os
from contextlib import suppress
from typing import NamedTuple

from sentience_engine import cache
from sentience_engine.errors import SentienceError
from sentience_engine.record.events import decode
from sentience_engine.record.reader import RecordChanged, RecordReader, line_at
from sentience_engine.system import paths
from sentience_engine.system.times import normalised, timestamp

NO_SESSIONS = (
    "no sessions yet. Record one with `sentience init claude-code`, or bring in past ones with `sentience import`."
)
_WORTH_CACHING = 1 << 20


class SessionRef(NamedTuple):
    session_id: str
    path: str
    started: str = ""


def record_files() -> list[str]:
    folder = paths.records_folder()
    entries = os.scandir(folder) if os.path.isdir(folder) else ()
    return [entry.path for entry in entries if entry.name.endswith(".jsonl") and entry.is_file()]


def all_sessions() -> list[SessionRef]:
    """The most recently started first."""
    found: list[tuple[str, int, SessionRef]] = []
    for path in record_files():
        if stamp := cache.stamp(path):
            name = os.path.basename(path)
            try:
                refs = sessions_in(path)
            except (OSError, SentienceError):
                refs = [SessionRef(name.removesuffix(".jsonl"), path)]  # opening it will say what is wrong
            modified = timestamp(stamp[1] / 1e9)
            found += [(ref.started or modified, stamp[1], ref) for ref in refs]
    return [ref._replace(started=started) for started, _, ref in sorted(found, reverse=True)]


def sessions_in(path: str) -> list[SessionRef]:
    """A file named after its first session holds that alone. Any other may be shared: its namesake comes first."""
    stem = os.path.basename(path).removesuffix(".jsonl")
    with suppress(ValueError, RecursionError):
        if (first := decode(line_at(path, 0))).session_id == stem:
            return [SessionRef(stem, path, normalised(first.timestamp_utc))]
    starts = _scan(path) or {stem: ""}
    return [SessionRef(each, path, starts[each]) for each in sorted(starts, key=lambda each: each != stem)]


def _scan(path: str) -> dict[str, str]:
    saved: tuple[RecordReader, dict[str, str]] | None = cache.load("sessions", (path,))
    reader, starts = saved or (RecordReader(path), {})
    cached_to = reader.offset
    while True:
        try:
            events = reader.read()
        except RecordChanged:
            reader, starts, cached_to = RecordReader(path), {}, 0
            continue
        if events is None:
            break
        for event in events:
            if event.session_id not in starts:
                starts[event.session_id] = normalised(event.timestamp_utc)
    if reader.offset - cached_to > _WORTH_CACHING:
        cache.save("sessions", (path,), (reader, starts))
    return starts


def find(target: str) -> SessionRef:
    """The session named by a path, an id or the start of an id."""
    path = os.path.abspath(os.path.expanduser(target))
    if os.path.isfile(path):
        return sessions_in(path)[0]
    own = os.path.join(paths.records_folder(), f"{target}.jsonl")
    if "/" not in target and os.path.isfile(own):
        return sessions_in(own)[0]
    sessions = all_sessions()
    matches = [ref for ref in sessions if ref.session_id == target][:1]
    matches = matches or [ref for ref in sessions if ref.session_id.lower().startswith(target.lower())]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise SentienceError(
            f"{target!r} matches several sessions: {', '.join(ascii(ref.session_id) for ref in matches[:10])}"
        )
    if "/" in target or target.endswith(".jsonl"):
        raise SentienceError(f"no such file: {target!r}")
    raise SentienceError(f"no session matches {target!r}. `sentience list` shows them." if sessions else NO_SESSIONS)
