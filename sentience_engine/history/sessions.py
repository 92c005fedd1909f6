"""Opens a session for any interface: picks the one that is meant, and reads it less what another session owns."""

import os
from collections import Counter
from collections.abc import Iterator

from sentience_engine.analysis.report import Report
from sentience_engine.errors import SentienceError
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.sessions.loader import SessionLoader
from sentience_engine.sources import registry
from sentience_engine.system import paths
from sentience_engine.system.hashing import file_stamp

_GHOST_BYTES = 1 << 14


def choose(target: str | None) -> SessionRef:
    """The session that a target names; with none, the most recently started one that did something."""
    return find(target) if target else latest()[0]


def find(target: str) -> SessionRef:
    """The session named by the path of its record, its id or the start of its id. It need not have a record."""
    return catalog.record_named(target) or catalog.best_match(target, all_sessions())


def all_sessions() -> list[SessionRef]:
    """Those with a record, the most recently started first, and then those that have only a log."""
    recorded = catalog.all_sessions()
    known = {ref.session_id for ref in recorded}
    logs = [log for log in registry.discover().logs if log.session_id not in known]
    return recorded + [SessionRef(log.session_id, record_path(log.session_id), log=log) for log in logs]


def latest() -> tuple[SessionRef, list[SessionRef]]:
    """The latest session, and the empty ones that were passed over. If all are empty, the newest of them."""
    sessions = catalog.all_sessions()
    if not sessions:
        raise SentienceError(catalog.NO_SESSIONS)
    # A file of several sessions stands for the one that its path opens, unless it is where the hook writes them all.
    mixed = {path for path, number in Counter(ref.path for ref in sessions).items() if number > 1}
    others = {ref[:2] for path in mixed - {paths.shared_record()} for ref in catalog.sessions_in(path)[1:]}
    sessions.sort(key=lambda ref: ref[:2] in others)
    for position, ref in enumerate(sessions):
        if not _is_empty(ref):
            return ref, sessions[:position]
    return sessions[0], []


def read(ref: SessionRef, keep_rows: bool = False) -> SessionLoader:
    """The whole session as it is now."""
    return SessionLoader(with_log(ref), keep_rows, find_copies=copies_of).read_all()


def with_log(ref: SessionRef) -> SessionRef:
    """A session that has no record is read from its log."""
    if ref.log or (os.path.exists(ref.path) and ref.path != paths.shared_record()):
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


def _is_empty(ref: SessionRef) -> bool:
    stamp = file_stamp(ref.path)
    if stamp and stamp[0] > _GHOST_BYTES and os.path.basename(ref.path) == f"{ref.session_id}.jsonl":
        return False
    return any(each.overview.empty for each in reports([ref], []))
