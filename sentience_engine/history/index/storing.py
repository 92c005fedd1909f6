"""Writes what was read of sessions into the index."""

import os
from collections.abc import Collection, Iterable
from contextlib import closing
from itertools import chain, islice

from sentience_engine.history.index import fork_ownership
from sentience_engine.history.index.contents import Contents, KeptOut, Reading, Unreadable
from sentience_engine.history.index.database import Database, writing
from sentience_engine.history.index.search_text import last_and_block
from sentience_engine.history.index.sessions import ONLY_TURNS, Job, Key, Progress, copies_of
from sentience_engine.model.log import Log
from sentience_engine.record.catalog import SessionRef
from sentience_engine.system import cache
from sentience_engine.system.hashing import file_stamp
from sentience_engine.system.parallel import in_parallel
from sentience_engine.system.times import timestamp

SESSIONS_A_WRITE = 100
_FIRST_WRITE = 16
_INSERT_UNLISTED = "INSERT INTO sessions (session_id, path, version, is_listed) VALUES (?, ?, ?, 0)"
_TABLES = ("summaries", "stakes", "claims", "copies", "texts", "text_blocks")


def drop(database: Database, gone: Collection[Key], records_left: list[str]) -> None:
    if not gone:
        return
    with writing(database):
        for key in gone:
            _remove(database, key)
    cache.keep_only(records_left)


def read_and_store(database: Database, jobs: list[Job], problems: list[str], progress: Progress | None) -> None:
    """On one core the newest are read first, and the first writes are small: there is soon something to show."""
    if not jobs:
        return
    from sentience_engine.history.index.reading import read  # dropping sessions needs none of it

    stamped = sorted(((_stamp_of(job.ref), job) for job in jobs), key=lambda each: each[0][1], reverse=True)
    (_, first), *rest = [(size, job) for (size, _), job in stamped]
    done = 0
    # One goes first and alone: if that starts the price library, the workers inherit it.
    with closing(in_parallel(read, rest)) as others:
        readings = chain([read(first)], others)
        while some := list(islice(readings, min(done or _FIRST_WRITE, SESSIONS_A_WRITE))):
            with writing(database):
                store(database, some, problems)
            done += len(some)
            if progress:
                progress(done, len(jobs))


def store(database: Database, readings: Iterable[Reading], problems: list[str]) -> None:
    """For a caller that is `writing`."""
    for reading in readings:
        key = reading.job.ref[:2]
        _remove(database, key)
        if isinstance(reading, Contents):
            _insert(database, reading)
        elif isinstance(reading, KeptOut):
            database.execute(_INSERT_UNLISTED, (*key, reading.job.version))
        else:
            problems.append(reading.why)


def leave_out_copies(database: Database, logs: dict[Key, Log | None], problems: list[str]) -> None:
    """Settles who owns what, and sums up again each session whose share has changed."""
    if database.execute("SELECT 1 FROM sessions WHERE NOT is_compared").fetchone():
        with writing(database):
            fork_ownership.find_contests(database)
    if database.execute("SELECT 1 FROM sessions WHERE contested AND NOT is_settled").fetchone():
        with writing(database):
            fork_ownership.settle(database)
    query = "SELECT session_id, path, started, version, id, copies FROM sessions WHERE copies != summary_copies"
    outdated = {}
    jobs = []
    for session_id, path, started, version, row_id, copies in database.execute(query).fetchall():
        if (session_id, path) in logs:
            ref = SessionRef(session_id, path, started, logs[session_id, path])
            outdated[ref[:2]] = row_id, copies
            job = Job(ref, only_turns=version.startswith(ONLY_TURNS))
            size, _ = _stamp_of(ref)
            jobs.append((size, (job, copies_of(database, row_id))))
    if not jobs:
        return
    from sentience_engine.history.index.reading import read_without

    for reading in in_parallel(read_without, jobs):
        if isinstance(reading, Unreadable):
            problems.append(reading.why)
            continue
        row_id, copies = outdated[reading.job.ref[:2]]
        with writing(database):
            _set_summary(database, row_id, reading, copies)


def _stamp_of(ref: SessionRef) -> tuple[int, int]:
    """The size and the last change of what must be read: the record, or else the log."""
    files = [ref.path] if os.path.exists(ref.path) or not ref.log else ref.log.files
    stamps = [file_stamp(path) or (0, 0) for path in files]
    return sum(size for size, _ in stamps), max((changed for _, changed in stamps), default=0)


def _insert(database: Database, contents: Contents) -> None:
    job = contents.job
    ref = job.ref
    heading = contents.heading
    started = ref.started or heading.first_active or timestamp((file_stamp(ref.path) or (0, 0))[1] / 1e9)
    row = {
        "session_id": ref.session_id,
        "path": ref.path,
        "started": started,
        "is_listed": job.record_stamp is not None or not heading.is_empty,
        "record_stamp": job.record_stamp,
        "version": job.version,
        "first": heading.first_active or started,
        "forked": contents.forked,
        "last": heading.last_active or started,
    }
    names = ", ".join(row)
    values = ", ".join("?" * len(row))
    row_id = database.execute(f"INSERT INTO sessions ({names}) VALUES ({values})", [*row.values()]).lastrowid or 0
    _set_summary(database, row_id, contents, copies="")
    fork_ownership.stake(database, row_id, contents.claims)
    database.executemany(f"INSERT OR IGNORE INTO texts VALUES ({row_id:d}{', ?' * 10})", contents.texts)
    if contents.texts:
        database.execute("INSERT INTO text_blocks VALUES (?, ?, ?)", (row_id, *last_and_block(contents.texts)))


def _set_summary(database: Database, row_id: int, contents: Contents, copies: str) -> None:
    """Sets all that depends on which copies are left out."""
    row = contents.heading._asdict() | {"summary_copies": copies}
    settings = ", ".join(f"{name} = ?" for name in row)
    if database.execute(f"UPDATE sessions SET {settings} WHERE id = ?", [*row.values(), row_id]).rowcount:
        database.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?)", (row_id, *contents.summary))


def _remove(database: Database, key: Key) -> None:
    query = "SELECT id, contested FROM sessions WHERE session_id = ? AND path = ?"
    for row_id, was_contested in database.execute(query, key).fetchall():
        database.execute("DELETE FROM sessions WHERE id = ?", (row_id,))
        for table in _TABLES:
            database.execute(f"DELETE FROM {table} WHERE session = ?", (row_id,))
        if was_contested:
            database.execute("UPDATE sessions SET is_settled = 0 WHERE contested")
