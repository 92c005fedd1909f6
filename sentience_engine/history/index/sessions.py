"""The index's sessions. Each has a small row, which is enough to pick it by, and a summary that is read on demand."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import starmap
from typing import TYPE_CHECKING, Any

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.history.index.database import Database
from sentience_engine.model.log import Log
from sentience_engine.record.catalog import SessionRef

if TYPE_CHECKING:  # a search reads no summary, and is spared loading these
    from sentience_engine.analysis.cause_types import CauseSlot
    from sentience_engine.analysis.report import Overview, Slot

Key = tuple[str, str]  # a session's id, and the path of its record
ONLY_TURNS = "only turns"  # starts the version of a session of which no more was read
Progress = Callable[[int, int], object]  # hears how many sessions have been read and stored, of how many
UNREADABLE = (OSError, SentienceError, UnicodeError)


class Indexed(msgspec.Struct, gc=False):
    """A row of the table `sessions`, and the session's log."""

    id: int
    session_id: str
    path: str
    started: str  # when its record began
    first_active: str | None  # this and the next seven are as in its overview
    last_active: str | None
    source: str
    project: str | None
    title: str | None
    transcript: str | None
    damaged_lines: int
    is_empty: bool
    is_listed: bool
    record_stamp: str | None  # None if it has no record
    version: str
    log: Log | None = None

    @property
    def ref(self) -> SessionRef:
        return SessionRef(self.session_id, self.path, self.started, self.log)


class Job(msgspec.Struct, gc=False):
    """A session to read for the index, as it stood before the reading."""

    ref: SessionRef
    record_stamp: str | None = None
    version: str = ""
    only_turns: bool = False


def indexed_sessions(database: Database) -> dict[Key, Indexed]:
    """The most recently started first, with no logs."""
    columns = ", ".join(Indexed.__struct_fields__[:-1])
    rows = database.execute(f"SELECT {columns} FROM sessions ORDER BY started DESC, last DESC, session_id")
    return {(each.session_id, each.path): each for each in starmap(Indexed, rows)}


def with_overviews(database: Database, sessions: list[Indexed]) -> Iterator[tuple[Indexed, Overview]]:
    from sentience_engine.analysis.report import Overview

    return _with_part(database, sessions, "overview", Overview)


def with_usage(database: Database, sessions: list[Indexed]) -> Iterator[tuple[Indexed, list[Slot]]]:
    from sentience_engine.analysis.report import Slot

    return _with_part(database, sessions, "usage", list[Slot])


def with_causes(database: Database, sessions: list[Indexed]) -> Iterator[tuple[Indexed, list[CauseSlot]]]:
    from sentience_engine.analysis.cause_types import CauseSlot

    return _with_part(database, sessions, "causes", list[CauseSlot])


def copies_of(database: Database, row_id: int) -> frozenset[str]:
    """The ids in a session that another one owns."""
    return frozenset(each for (each,) in database.execute("SELECT id FROM copies WHERE session = ?", (row_id,)))


def _with_part(database: Database, sessions: list[Indexed], column: str, kind: Any) -> Iterator[tuple[Indexed, Any]]:
    """Found by name, as a session gets a new row when another process reads it again. One that is gone is left out."""
    decode = msgspec.msgpack.Decoder(kind).decode
    query = f"SELECT {column} FROM sessions JOIN summaries ON session = id WHERE session_id = ? AND path = ?"
    query += f" AND {column} NOT NULL"
    for session in sessions:
        for (packed,) in database.execute(query, (session.session_id, session.path)).fetchall():
            yield session, decode(packed)
