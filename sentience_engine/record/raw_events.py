"""Every event of a record with all of its fields, in each session's own order, and a tally of each session."""

import os
import stat
from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import itemgetter
from typing import Any, BinaryIO, NamedTuple

from sentience_engine.errors import SentienceError
from sentience_engine.model.events import UNKNOWN_SESSION
from sentience_engine.record import format as record
from sentience_engine.record.lines import as_object, numbered_lines

OnDamage = Callable[[int], object]  # takes a line's number


class Entry(NamedTuple):
    """An event. The fields that a listing relies on have their types, whatever the line held."""

    session_id: str
    sequence: int | None
    type: str
    payload: dict[str, Any]
    flags: list[str]
    violations: list[str]
    fields: dict[str, Any]


class Tally:
    """The counts that close a listing of one session's events."""

    def __init__(self, session_id: str) -> None:
        self.session_id = session_id
        self.events = 0
        self.would_be_blocked = 0
        self.rejected_writes = 0
        self.rules: set[str] = set()
        self.intent_source = "none"
        self._numbers: set[int] = set()

    def add(self, entry: Entry) -> bool:
        """Returns whether an earlier event had the same sequence number."""
        self.events += 1
        self.rules.update(entry.violations)
        if entry.violations and entry.type in (record.REGISTERED, record.CALL):
            self.would_be_blocked += 1
        if entry.violations and entry.type == record.MEMORY_WRITE:
            self.rejected_writes += 1
        if entry.type == record.INTENT:
            self.intent_source = _typed(entry.payload, "intent_source", "none")
        repeated = entry.sequence in self._numbers
        if entry.sequence:
            self._numbers.add(entry.sequence)
        return repeated


def entries(file: BinaryIO, on_damage: OnDamage) -> Iterator[Entry]:
    """The events of a pipe as they arrive, or those of a file session by session, each by sequence number."""
    sessions: dict[str, int] = {}
    read = _read(file, on_damage)
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode) or _is_sorted(file):
        return (entry for entry, _ in read)
    # Only a file that is out of order is held in memory, and as lines, which are far smaller than their objects.
    keyed = sorted(((_key(entry, sessions), line) for entry, line in read), key=itemgetter(0))
    return filter(None, (_entry(line) for _, line in keyed))


def _read(file: BinaryIO, on_damage: OnDamage) -> Iterator[tuple[Entry, bytes]]:
    for number, line, _ in numbered_lines(file):
        if entry := _entry(line):
            yield entry, line
        else:
            on_damage(number)


def _is_sorted(file: BinaryIO) -> bool:
    sessions: dict[str, int] = {}
    start = file.tell()
    keys = (_key(entry, sessions) for entry, _ in _read(file, lambda _: None))
    is_sorted = all(earlier <= later for earlier, later in pairwise(keys))
    file.seek(start)
    return is_sorted


def _key(entry: Entry, sessions: dict[str, int]) -> tuple[int, int]:
    return sessions.setdefault(entry.session_id, len(sessions)), entry.sequence or 0


def _entry(line: bytes) -> Entry | None:
    if (fields := as_object(line)) is None:
        return None
    if _typed(fields, "format_version", 0) > record.FORMAT_VERSION:
        raise SentienceError("the record has a newer format than this version reads. Upgrade Sentience.")
    return Entry(
        session_id=_typed(fields, "session_id", UNKNOWN_SESSION),
        sequence=_typed(fields, "event_sequence_number", 0) or None,
        type=_typed(fields, "event_type", ""),
        payload=_typed(fields, "payload", {}),
        flags=list(map(str, _typed(fields, "advisory_flags", []))),
        violations=list(map(str, _typed(fields, "policy_violations", []))),
        fields=fields,
    )


def _typed(fields: dict[str, Any], key: str, default: object) -> Any:
    value = fields.get(key)
    return value if type(value) is type(default) else default
