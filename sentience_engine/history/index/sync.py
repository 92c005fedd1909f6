"""Keeps the index in step with the records and the logs on disk."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from sentience_engine.analysis.cause_types import CauseSlot
from sentience_engine.analysis.report import Overview, Slot
from sentience_engine.archive.exclusions import kept_out_projects
from sentience_engine.history.index import fork_ownership
from sentience_engine.history.index.contents import UNREADABLE, Contents, KeptOut, Summary, Unreadable
from sentience_engine.history.index.database import Database, storable, using_index, writing
from sentience_engine.model.log import Log
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.sessions.version import Versions, log_part_of
from sentience_engine.sources import registry
from sentience_engine.system import cache, paths
from sentience_engine.system.hashing import digest, file_stamp
from sentience_engine.system.parallel import in_parallel
from sentience_engine.system.times import timestamp

Key = tuple[str, str]  # a session's id, and the path of its record
Progress = Callable[[int, int], object]  # hears how many sessions are done, of how many
SESSIONS_A_WRITE = 100
_INSERT_UNLISTED = "INSERT INTO sessions (session_id, path, version, is_listed) VALUES (?, ?, ?, 0)"
_ONLY_TURNS = "only turns"  # starts the version of a session of which no more was read
_TABLES = ("claims", "copies", "texts")


class Indexed(NamedTuple):
    id: int
    ref: SessionRef
    overview: Overview
    usage: list[Slot]
    packed_causes: bytes
    log_version: str

    def cause_slots(self) -> list[CauseSlot]:
        return msgspec.msgpack.decode(self.packed_causes, type=list[CauseSlot])


class _Entry(NamedTuple):
    """A row of the sessions table, less its summary."""

    id: int
    session_id: str
    path: str
    started: str
    is_recorded: bool
    record_stamp: str
    source: str
    log: str
    version: str


def current_sessions(
    database: Database, problems: list[str], progress: Progress | None = None, only_turns: bool = False
) -> list[Indexed]:
    """Every session, the most recently started first. One that cannot be read is named in `problems`."""
    refs = synchronise(database, problems, progress, only_turns)
    decode = msgspec.msgpack.Decoder(Summary).decode
    rows = database.execute(
        """SELECT id, session_id, path, started, version, summary FROM sessions WHERE is_listed
        ORDER BY started DESC, last DESC, session_id"""
    )
    sessions = []
    for row_id, session_id, path, started, version, summary in rows:
        if known := refs.get((session_id, path)):
            ref = SessionRef(session_id, path, started, known.log)
            sessions.append(Indexed(row_id, ref, *decode(summary), log_part_of(version)))
    return sessions


def copies_in(ref: SessionRef) -> frozenset[str]:
    """The ids in a session that another one owns. A record kept elsewhere stands alone."""
    folder, name = os.path.split(ref.path)
    if os.path.realpath(folder) != os.path.realpath(paths.records_folder()):
        return frozenset()

    def look_up(database: Database) -> frozenset[str]:
        key = storable(ref.session_id), storable(os.path.join(paths.records_folder(), name))
        row_id = _row_of(database, key)
        is_known = row_id and fork_ownership.is_past_its_history(database, row_id)
        skipped = key if is_known else None
        # Turns alone, which are quick to read, tell which sessions are related. Only those need all of their claims.
        synchronise(database, [], only_turns=True, in_full={key}, skipped=skipped)
        query = "SELECT session_id, path FROM sessions WHERE contested AND instr(version, ?) = 1"
        if related := set(database.execute(query, [_ONLY_TURNS])):
            synchronise(database, [], only_turns=True, in_full={key, *related}, skipped=skipped)
        row_id = _row_of(database, key)
        return fork_ownership.copies_of(database, row_id) if row_id else frozenset()

    return using_index(look_up)


def _row_of(database: Database, key: Key) -> int | None:
    rows = database.execute("SELECT id FROM sessions WHERE session_id = ? AND path = ?", key)
    return next((row_id for (row_id,) in rows.fetchall()), None)


def synchronise(
    database: Database,
    problems: list[str],
    progress: Progress | None = None,
    only_turns: bool = False,
    in_full: Iterable[Key] = (),
    skipped: Key | None = None,
) -> dict[Key, SessionRef]:
    """Reads the sessions that have changed, drops those that are gone, and returns those that there are.

    `only_turns` is for sums of tokens and cost: a session with no record may then have nothing else in its summary,
    unless it is among those `in_full`. The `skipped` session is not read even if it has changed.
    """
    rows = database.execute(f"SELECT {', '.join(_Entry._fields)} FROM sessions")
    entries = {(entry.session_id, entry.path): entry for entry in map(_Entry._make, rows)}
    record_stamps = {path: str(file_stamp(path)) for path in catalog.record_files()}
    recorded = _recorded_sessions(record_stamps, entries, problems)
    refs = _with_logs(recorded, entries, problems)
    versions = Versions()
    kept_out = digest(repr(kept_out_projects()))
    wanted = {
        key: f"{kept_out} {record_stamps.get(ref.path)} {versions.apart_from_record(ref.session_id, ref.log)}"
        for key, ref in refs.items()
        if key != skipped
    }
    stale = [refs[key] for key in wanted if key not in entries or entries[key].version != wanted[key]]
    brief = (wanted.keys() - recorded.keys()).difference(in_full) if only_turns else set()
    if brief:
        wanted |= {key: f"{_ONLY_TURNS} {wanted[key]}" for key in brief}
        stale = [ref for ref in stale if ref[:2] not in entries or entries[ref[:2]].version != wanted[ref[:2]]]
    gone = [entry for key, entry in entries.items() if key not in refs]
    if gone:
        with writing(database):
            for entry in gone:
                _remove(database, entry.session_id, entry.path)
        cache.keep_only(list(record_stamps))
    with closing(_read_all(stale, brief, progress)) as results:
        while some := list(islice(results, SESSIONS_A_WRITE)):
            with writing(database):
                for result in some:
                    key = result.ref[:2]
                    _remove(database, *key)
                    if isinstance(result, Contents):
                        _insert(database, result, wanted[key], record_stamps.get(key[1]) if key in recorded else None)
                    elif isinstance(result, KeptOut):
                        database.execute(_INSERT_UNLISTED, (*key, wanted[key]))
                    else:
                        problems.append(result.why)
    _leave_out_copies(database, refs, problems)
    return refs


def _recorded_sessions(
    stamps: dict[str, str], entries: dict[Key, _Entry], problems: list[str]
) -> dict[Key, SessionRef]:
    """A record that has not changed is not opened."""
    known: dict[str, list[SessionRef]] = {}
    for entry in entries.values():
        if entry.is_recorded and entry.record_stamp == stamps.get(entry.path):
            known.setdefault(entry.path, []).append(SessionRef(entry.session_id, entry.path, entry.started))
    refs = []
    shared = paths.shared_record()
    for path in stamps:
        try:
            path.encode()
            refs += known[path] if path in known and path != shared else catalog.sessions_in(path)
        except UNREADABLE as error:
            problems.append(str(error))
    return {ref[:2]: ref for ref in refs}


def _with_logs(
    recorded: dict[Key, SessionRef], entries: dict[Key, _Entry], problems: list[str]
) -> dict[Key, SessionRef]:
    """The recorded sessions, each with its log, and the sessions that have only a log."""
    discovery = registry.discover()
    problems += discovery.problems
    logs = {log.session_id: log for log in discovery.logs if log.path == storable(log.path)}
    refs = {}
    for key, ref in recorded.items():
        log = logs.get(ref.session_id) or _log_elsewhere(entries.get(key))
        refs[key] = SessionRef(*key, ref.started, log)
    for session_id in logs.keys() - {ref.session_id for ref in recorded.values()}:
        path = record_path(session_id)
        refs[session_id, path] = SessionRef(session_id, path, log=logs[session_id])
    return refs


def _log_elsewhere(entry: _Entry | None) -> Log | None:
    """The log of a session that was imported from, or ran with, an unusual place."""
    if entry and entry.log and (source := registry.source_named(entry.source)):
        return source.log_at(entry.session_id, entry.log)
    return None


def _read_all(
    refs: list[SessionRef], brief: set[Key], progress: Progress | None
) -> Generator[Contents | KeptOut | Unreadable, None, None]:
    if not refs:
        return
    from sentience_engine.history.index.reading import read  # it loads all of the analysis

    jobs = sorted(((_size_of(ref), (ref, ref[:2] in brief)) for ref in refs), key=lambda job: job[0])
    # One goes first and alone: if that starts the price library, the workers inherit it.
    with closing(in_parallel(read, jobs[1:])) as others:
        results = chain((read(job) for _, job in jobs[:1]), others)
        for done, result in enumerate(results, 1):
            yield result
            if progress:
                progress(done, len(jobs))


def _size_of(ref: SessionRef) -> int:
    """Of what must be read: the record, or else the log."""
    files = [ref.path] if os.path.exists(ref.path) or not ref.log else ref.log.files
    return sum(stamp[0] for stamp in map(file_stamp, files) if stamp)


def _insert(database: Database, contents: Contents, version: str, record_stamp: str | None) -> None:
    ref = contents.ref
    overview = contents.overview
    started = ref.started or overview.started or timestamp((file_stamp(ref.path) or (0, 0))[1] / 1e9)
    row = {
        "session_id": ref.session_id,
        "path": ref.path,
        "started": started,
        "is_recorded": record_stamp is not None,
        "is_listed": record_stamp is not None or not overview.empty,
        "record_stamp": record_stamp,
        "source": overview.source,
        "log": overview.transcript,
        "version": version,
        "first": overview.started or started,
        "forked": contents.forked,
        "last": overview.last_active or started,
        "summary": contents.summary,
    }
    names = ", ".join(row)
    values = ", ".join("?" * len(row))
    row_id = database.execute(f"INSERT INTO sessions ({names}) VALUES ({values})", list(row.values())).lastrowid
    database.executemany(f"INSERT OR IGNORE INTO claims VALUES ({row_id:d}, ?, ?, ?)", contents.claims)
    database.executemany(f"INSERT OR IGNORE INTO texts VALUES ({row_id:d}{', ?' * 10})", contents.texts)


def _remove(database: Database, session_id: str, path: str) -> None:
    query = "DELETE FROM sessions WHERE session_id = ? AND path = ? RETURNING id, contested"
    for row_id, was_contested in database.execute(query, (session_id, path)).fetchall():
        for table in _TABLES:
            database.execute(f"DELETE FROM {table} WHERE session = ?", (row_id,))
        if was_contested:
            database.execute("UPDATE sessions SET is_settled = 0 WHERE contested")


def _leave_out_copies(database: Database, refs: dict[Key, SessionRef], problems: list[str]) -> None:
    """Settles who owns what, and sums up again each session whose share has changed."""
    if database.execute("SELECT 1 FROM sessions WHERE contested AND NOT is_settled").fetchone():
        with writing(database):
            fork_ownership.settle(database)
    rows = database.execute("SELECT session_id, path, id, copies FROM sessions WHERE copies != summary_copies")
    outdated = {(session_id, path): (row_id, copies) for session_id, path, row_id, copies in rows}
    jobs = [
        (_size_of(refs[key]), (refs[key], fork_ownership.copies_of(database, row_id)))
        for key, (row_id, _) in outdated.items()
        if key in refs
    ]
    if not jobs:
        return
    from sentience_engine.history.index.reading import summary_without

    for result in in_parallel(summary_without, jobs):
        if isinstance(result, Unreadable):
            problems.append(result.why)
            continue
        ref, summary = result
        row_id, copies = outdated[ref[:2]]
        database.execute("UPDATE sessions SET summary = ?, summary_copies = ? WHERE id = ?", (summary, copies, row_id))
