"""Keeps the index's list of sessions, and who owns what, in step with the records."""

import os
from collections import defaultdict
from typing import NamedTuple

from sentience_engine import cache
from sentience_engine.errors import SentienceError
from sentience_engine.history.index import fork_ownership
from sentience_engine.history.index.database import Database, storable, using_index, writing
from sentience_engine.history.index.feed import feed, stamp_of
from sentience_engine.history.index.search_text import TEXTS
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_engine.system import paths
from sentience_engine.system.times import timestamp

UNREADABLE = (OSError, SentienceError, UnicodeError)


class Entry(NamedTuple):
    id: int
    session_id: str
    path: str
    started: str
    transcript: str | None
    stamp: str
    copies: str  # changes when what it must leave out does; empty if nothing

    @property
    def ref(self) -> SessionRef:
        return SessionRef(self.session_id, self.path, self.started)


def current_entries(database: Database, problems: list[str]) -> list[Entry]:
    """Every session, the most recently started first. A record that cannot be read is named in `problems`."""
    entries = _stored(database)
    if not _changed_records(entries):
        return entries
    with writing(database):
        changed = _changed_records(_stored(database))
        for path in changed:
            try:
                _update(database, path)
            except UNREADABLE as error:
                problems.append(str(error))
                database.execute("UPDATE sessions SET stamp = NULL WHERE path = ?", (storable(path),))
        contested = {path for (path,) in database.execute("SELECT path FROM sessions WHERE contested")}
        _forget_unstamped(database)
        if contested.intersection(changed):
            fork_ownership.settle(database)
    cache.keep_only(catalog.record_files())
    return _stored(database)


def copies_in(ref: SessionRef) -> frozenset[str]:
    """The ids in a session that another one owns. A record kept elsewhere stands alone."""
    folder, name = os.path.split(ref.path)
    if os.path.realpath(folder) != os.path.realpath(paths.records_folder()):
        return frozenset()

    def look_up(database: Database) -> frozenset[str]:
        for entry in current_entries(database, []):
            if entry.copies and (entry.session_id, os.path.basename(entry.path)) == (ref.session_id, name):
                return fork_ownership.copies_of(database, entry.id)
        return frozenset()

    return using_index(look_up)


def _stored(database: Database) -> list[Entry]:
    query = f"SELECT {', '.join(Entry._fields)} FROM sessions ORDER BY started DESC, last DESC, session_id"
    return list(map(Entry._make, database.execute(query)))


def _changed_records(entries: list[Entry]) -> list[str]:
    by_path: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_path[entry.path].append(entry)
    changed, spool = [], paths.spool_folder()
    for path in catalog.record_files():
        known, stamp = by_path.pop(path, []), cache.stamp(path)
        if not known or any(each.stamp != stamp_of(stamp, each.session_id, each.transcript, spool) for each in known):
            changed.append(path)
    return [*changed, *by_path]


def _update(database: Database, path: str) -> None:
    database.execute("UPDATE sessions SET stamp = NULL WHERE path = ?", (path,))
    for ref in catalog.sessions_in(path) if os.path.isfile(path) else ():
        key = (path, ref.session_id)
        database.execute("INSERT OR IGNORE INTO sessions (path, session_id) VALUES (?, ?)", key)
        (session,) = database.execute("SELECT id FROM sessions WHERE path = ? AND session_id = ?", key).fetchone()
        stamp, cursor = feed(database, (fork_ownership.CLAIMS, TEXTS), session, ref)
        started = ref.started or timestamp(os.path.getmtime(path))
        times = cursor.times or [started]
        database.execute(
            "UPDATE sessions SET started = ?, transcript = ?, stamp = ?, first = ?, forked = ?, last = ? WHERE id = ?",
            (started, cursor.transcript, stamp, times[0], cursor.forked, times[-1], session),
        )


def _forget_unstamped(database: Database) -> None:
    gone = "SELECT id FROM sessions WHERE stamp IS NULL"
    if database.execute(gone).fetchone():
        for table in ("cursors", "summaries", "claims", "copies", "texts"):
            database.execute(f"DELETE FROM {table} WHERE session IN ({gone})")
        database.execute("DELETE FROM sessions WHERE stamp IS NULL")
