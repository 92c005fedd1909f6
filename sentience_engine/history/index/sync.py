"""Keeps the index in step with the records and the logs on disk."""

import os
from collections.abc import Collection

from sentience_engine.history.index.database import Database, storable, using_index
from sentience_engine.history.index.sessions import (
    ONLY_TURNS,
    UNREADABLE,
    Indexed,
    Job,
    Key,
    Progress,
    copies_of,
    indexed_sessions,
)
from sentience_engine.model.log import Log
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path, record_paths
from sentience_engine.sessions.version import Versions
from sentience_engine.sources import registry
from sentience_engine.system import paths
from sentience_engine.system.hashing import digest
from sentience_engine.system.kept_out import kept_out_projects

_UNSETTLED = (
    "SELECT 1 FROM sessions WHERE NOT is_compared OR (contested AND NOT is_settled) OR copies != summary_copies"
)


class RowVersions(Versions):
    """Gives values that change whenever a session's row may."""

    def __init__(self) -> None:
        super().__init__()
        self._kept_out = digest(repr(kept_out_projects()))

    def of(self, session_id: str, record_stamp: str | None, log: Log | None) -> str:
        return f"{self._kept_out} {record_stamp} {self.apart_from_record(session_id, log)}"


def current_sessions(
    database: Database, problems: list[str], only_turns: bool = False, progress: Progress | None = None
) -> list[Indexed]:
    """Every session, the most recently started first. One that cannot be read is named in `problems`."""
    return [each for each in synchronise(database, problems, only_turns, progress) if each.is_listed]


def copies_in(ref: SessionRef) -> frozenset[str]:
    """The ids in a session that another one owns. A record kept elsewhere stands alone."""
    folder, name = os.path.split(ref.path)
    if os.path.realpath(folder) != os.path.realpath(paths.records_folder()):
        return frozenset()
    from sentience_engine.history.index.fork_ownership import is_past_its_history

    def look_up(database: Database) -> frozenset[str]:
        key = storable(ref.session_id), storable(os.path.join(paths.records_folder(), name))
        row_id = _row_of(database, key)
        skipped = key if row_id and is_past_its_history(database, row_id) else None
        # Turns alone, which are quick to read, tell which sessions are related. Only those need all of their claims.
        synchronise(database, [], only_turns=True, in_full={key}, skipped=skipped)
        query = "SELECT session_id, path FROM sessions WHERE contested AND instr(version, ?) = 1"
        if related := set(database.execute(query, [ONLY_TURNS])):
            synchronise(database, [], only_turns=True, in_full={key, *related}, skipped=skipped)
        row_id = _row_of(database, key)
        return copies_of(database, row_id) if row_id else frozenset()

    return using_index(look_up)


def synchronise(
    database: Database,
    problems: list[str],
    only_turns: bool = False,
    progress: Progress | None = None,
    in_full: Collection[Key] = (),
    skipped: Key | None = None,
) -> list[Indexed]:
    """Reads the sessions that have changed, drops those that are gone, and returns those that there are.

    `only_turns` is for sums of tokens and cost: a session with no record may then have nothing else in its summary,
    unless it is among those `in_full`. The `skipped` session is not read even if it has changed.
    """
    indexed = indexed_sessions(database)
    stamps = {path: catalog.record_stamp(path) for path in catalog.record_files()}
    recorded = _recorded_sessions(stamps, indexed, problems)
    logs = _logs_of_sessions(recorded, indexed, problems)
    versions = RowVersions()
    jobs = []
    for key, log in logs.items():
        session_id, path = key
        record_stamp = stamps[path] if key in recorded else None
        version = versions.of(session_id, record_stamp, log)
        known = indexed[key].version if key in indexed else None
        if version == known or key == skipped:
            continue
        is_brief = only_turns and key not in recorded and key not in in_full
        if is_brief:
            version = f"{ONLY_TURNS} {version}"
        if version != known:
            jobs.append(Job(SessionRef(session_id, path, recorded.get(key, ""), log), record_stamp, version, is_brief))
    gone = indexed.keys() - logs.keys()
    if jobs or gone or database.execute(_UNSETTLED).fetchone():
        from sentience_engine.history.index import storing  # a look that finds no change is spared loading it

        storing.drop(database, gone, records_left=list(stamps))
        storing.read_and_store(database, jobs, problems, progress)
        storing.leave_out_copies(database, logs, problems)
        indexed = {key: each for key, each in indexed_sessions(database).items() if key in logs}
    for key, session in indexed.items():
        session.log = logs[key]
    return list(indexed.values())


def job_for(log: Log) -> Job | None:
    """The job that `synchronise` would make of this log's session, if that has a record of its own."""
    path = record_path(log.session_id)
    record_stamp = catalog.record_stamp(path)
    if paths.shared_record() or not os.path.exists(path):
        return None
    ref = catalog.sessions_in(path)[0]._replace(log=log)
    return Job(ref, record_stamp, RowVersions().of(ref.session_id, record_stamp, log))


def _row_of(database: Database, key: Key) -> int | None:
    rows = database.execute("SELECT id FROM sessions WHERE session_id = ? AND path = ?", key)
    return next((row_id for (row_id,) in rows.fetchall()), None)


def _recorded_sessions(stamps: dict[str, str], indexed: dict[Key, Indexed], problems: list[str]) -> dict[Key, str]:
    """When each session with a record began. A record that has not changed is not opened."""
    shared = paths.shared_record()
    starts = {
        key: each.started
        for key, each in indexed.items()
        if each.record_stamp and each.record_stamp == stamps.get(each.path) and each.path != shared
    }
    for path in sorted(stamps.keys() - {path for _, path in starts}):
        try:
            path.encode()
            starts |= {ref[:2]: ref.started for ref in catalog.sessions_in(path)}
        except UNREADABLE as error:
            problems.append(str(error))
    return starts


def _logs_of_sessions(
    recorded: Collection[Key], indexed: dict[Key, Indexed], problems: list[str]
) -> dict[Key, Log | None]:
    """The recorded sessions, each with any log that it has, and the sessions that have only a log."""
    discovery = registry.discover()
    problems += discovery.problems
    found = {log.session_id: log for log in discovery.logs if log.path.isascii() or log.path == storable(log.path)}
    logs = {key: found.get(key[0]) or _log_elsewhere(indexed.get(key)) for key in recorded}
    unrecorded = list(found.keys() - {session_id for session_id, _ in recorded})
    for session_id, path in zip(unrecorded, record_paths(unrecorded), strict=True):
        logs[session_id, path] = found[session_id]
    return logs


def _log_elsewhere(session: Indexed | None) -> Log | None:
    """The log of a session that was imported from, or ran with, an unusual place."""
    if session and session.transcript and (source := registry.source_named(session.source)):
        return source.log_at(session.session_id, session.transcript)
    return None
