"""Brings past sessions into the records and the archive, on every core, and indexes them."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple

import msgspec

from sentience_engine.archive import schedule
from sentience_engine.capture import spool
from sentience_engine.capture.recorder import agent_id_of
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.errors import SentienceError
from sentience_engine.history.index.contents import Reading
from sentience_engine.history.index.conversations import (
    Searchable,
    searchable,
    store_conversations,
    update_conversations,
)
from sentience_engine.history.index.database import Database, using_index, writing
from sentience_engine.history.index.reading import read
from sentience_engine.history.index.sessions import UNREADABLE
from sentience_engine.history.index.storing import SESSIONS_A_WRITE, store
from sentience_engine.history.index.sync import job_for, synchronise
from sentience_engine.history.index.whole_reading import read_events
from sentience_engine.history.session_import import NewRecord, import_session
from sentience_engine.model.log import Log
from sentience_engine.record.format import record_path
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.sessions.archiving import needs_keeping
from sentience_engine.sources.interface import Discovery
from sentience_engine.sources.registry import discover, source_of
from sentience_engine.system.kept_out import kept_out_projects
from sentience_engine.system.parallel import in_parallel


class Imported(msgspec.Struct):
    """How many sessions came to each end."""

    places: list[str]
    problems: list[str]
    found: int
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    empty: int = 0  # they did nothing, so they get no record
    excluded: int = 0  # forgotten, or of a project that is kept out
    failed: int = 0


class _Done(NamedTuple):
    """What a worker hands back: how an import ended, and the session's rows for the index."""

    end: str
    problems: list[str]
    reading: Reading | None
    conversation: Searchable | None


def import_from(places: list[str], progress: Callable[[int, int], object]) -> Imported:
    """With no places it takes every log, and that makes later sweeps do the same."""
    imported = import_sessions(discover(places), progress)
    if not places and imported.found:
        schedule.keep_every_project()
        schedule.note_sweep()
    return imported


def import_sessions(discovery: Discovery, progress: Callable[[int, int], object] = lambda *_: None) -> Imported:
    """`progress` hears how many sessions are done, of how many. To stop, raise from it: what is done stays done."""
    kept_out_projects()  # settings that cannot be read stop it here, and not at each session
    waiting = [log for log in discovery.logs if not _is_current(log)]
    for log in waiting:
        if fault := load_policy(agent_id_of(log.source, log.session_id)).fault:
            raise SentienceError(f"nothing was imported, as calls are judged only once. Mend this first. {fault}")
    total = len(discovery.logs)
    imported = Imported(discovery.places, [*discovery.problems], total, unchanged=total - len(waiting))
    progress(imported.unchanged, total)
    unstored: list[_Done] = []
    with closing(in_parallel(_import_and_read, [(log.size(), log) for log in waiting])) as results:
        for done, result in enumerate(results, imported.unchanged + 1):
            setattr(imported, result.end, getattr(imported, result.end) + 1)
            imported.problems += result.problems
            unstored.append(result)
            if len(unstored) == SESSIONS_A_WRITE or done == total:
                using_index(partial(_store, unstored))
                unstored.clear()
            progress(done, total)
    using_index(_index_the_rest)
    imported.problems.sort()
    return imported


def _import_and_read(log: Log) -> _Done:
    end, problems, kept, new_record = import_session(log)
    return _Done(end, problems, _reading(log, new_record), searchable(*kept) if kept else None)


def _reading(log: Log, new_record: NewRecord | None) -> Reading | None:
    with suppress(*UNREADABLE):  # whoever next looks at the index will say what is wrong
        job = job_for(log)
        if job and new_record and new_record.is_whole_session(log):
            return read_events(job, new_record.events, new_record.log_items)
        if job:
            return read(job)
    return None


def _store(results: list[_Done], database: Database) -> None:
    with writing(database):
        store(database, [each.reading for each in results if each.reading], [])
        store_conversations(database, [each.conversation for each in results if each.conversation], [])


def _index_the_rest(database: Database) -> None:
    synchronise(database, [])
    update_conversations(database, [])


def _is_current(log: Log) -> bool:
    path = record_path(log.session_id)
    if not os.path.exists(path):
        return False
    try:
        state = WriterState.load(log.session_id, path)
    except (OSError, ValueError):
        return False
    if state.log_version != source_of(log).version(log) or spool.spooled_files(log.session_id):
        return False
    try:
        return not needs_keeping(log)
    except (OSError, SentienceError):
        return False  # importing it will say what is wrong
