"""Opens a session for any interface: picks the one that is meant, and reads it less what another session owns."""

import os
from collections.abc import Iterator

from sentience_engine.analysis.report import Report
from sentience_engine.errors import SentienceError
from sentience_engine.history.latest import Latest, latest_in
from sentience_engine.history.row_numbers import session_in_row
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.record.unwritten import TORN_LINE_BYTES
from sentience_engine.sessions.loader import SessionLoader
from sentience_engine.sources import registry
from sentience_engine.system import paths
from sentience_engine.system.hashing import file_stamp


def choose(target: str | None) -> SessionRef:
    """The session that a target names; with none, the one that was last active in this project."""
    return find(target) if target else latest().ref


def find(target: str) -> SessionRef:
    """The session named by the path of its record, its id, the start of that, or its row in the last list."""
    return catalog.record_named(target) or find_among(target, all_sessions())


def find_among(target: str, sessions: list[SessionRef]) -> SessionRef:
    return session_in_row(target, sessions) or catalog.best_match(target, sessions)


def all_sessions() -> list[SessionRef]:
    """Those with a record, the most recently started first, and then those that have only a log."""
    recorded = catalog.all_sessions()
    known = {ref.session_id for ref in recorded}
    logs = [log for log in registry.discover().logs if log.session_id not in known]
    return recorded + [SessionRef(log.session_id, record_path(log.session_id), log=log) for log in logs]


def latest() -> Latest:
    try:
        folder = os.getcwd()
    except OSError:  # an agent may remove the worktree that we run in
        folder = "/"
    return latest_in(folder)


def read(ref: SessionRef, keep_rows: bool = False) -> SessionLoader:
    """The whole session as it is now."""
    return SessionLoader(with_log(ref), keep_rows, find_copies=copies_of).read_all()


def with_log(ref: SessionRef) -> SessionRef:
    """The reference with its log, if the session may have no events on record."""
    stamp = file_stamp(ref.path)
    if ref.log or (stamp and stamp[0] > TORN_LINE_BYTES and ref.path != paths.shared_record()):
        return ref
    logs = (log for log in registry.discover().logs if log.session_id == ref.session_id)
    return ref._replace(log=next(logs, None))


def report(ref: SessionRef) -> Report:
    return read(ref).report()


def reports(refs: list[SessionRef], problems: list[str]) -> Iterator[Report]:
    """One unreadable record does not hide the others: it is named in `problems`."""
    for ref in refs:
        try:
            yield report(ref)
        except (SentienceError, OSError) as error:
            problems.append(str(error))


def copies_of(ref: SessionRef) -> frozenset[str]:
    """The ids in a session that another one owns, as in a fork."""
    from sentience_engine.history.index.sync import copies_in  # a captured session never pays for the index

    return copies_in(ref)
