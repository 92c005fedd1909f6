"""Opens sessions for every interface: picks the one that is meant, and reads it at most once while it is unchanged."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentience_engine import cache
from sentience_engine.analysis.report import Overview, Report
from sentience_engine.errors import SentienceError
from sentience_engine.pricing.prices import Prices
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import CAPTURED, file_name
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.system import paths

if TYPE_CHECKING:
    from sentience_engine.analysis.reading import Reading

_GHOST_BYTES = 1 << 14


def choose(target: str | None) -> SessionRef:
    """The session that a target names; with none, the most recently started one that did something."""
    return catalog.find(target) if target else latest()[0]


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


def read(ref: SessionRef, keep_rows: bool = False) -> "Reading":
    """The whole session as it is now, less what another session owns."""
    from sentience_engine.analysis.reading import Reading

    reading = Reading(ref, keep_rows).read_all()
    copies = copies_of(ref) if reading.session.origins - {CAPTURED} else frozenset()
    return Reading(ref, keep_rows, copies).read_all() if copies else reading


def report(ref: SessionRef) -> Report:
    key = (ref.path, ref.session_id)
    record = cache.stamp(ref.path)
    saved: tuple[object, Report] | None = cache.load("reports", key)
    before = _inputs(ref, saved[1].overview) if saved else None
    if saved and saved[0] == (record, before):
        return saved[1]
    fresh = read(ref).report()
    # Inputs that changed during the reading must not vouch for it.
    after = _inputs(ref, fresh.overview)
    if before == after or (before is None and fresh.overview.state == "ended"):
        cache.save("reports", key, ((record, after), fresh))
    else:
        cache.save("reports", key, (None, fresh))
    return fresh


def reports(refs: list[SessionRef], problems: list[str]) -> Iterator[Report]:
    """One unreadable record does not hide the others: it is named in `problems`."""
    for ref in refs:
        try:
            yield report(ref)
        except (SentienceError, OSError) as error:
            problems.append(str(error))


def transcript_stamps(session_id: str, transcript: str | None, spool: str | None = None) -> list[object]:
    """Changes when the unrecorded part of a session may have. A caller with many sessions finds `spool` once."""
    if not transcript:
        return []
    files = [transcript, f"{spool or paths.spool_folder()}/{file_name(session_id)}"]
    if os.path.isdir(subagents := paths.subagent_folder(transcript)):
        files += sorted(f"{folder}/{name}" for folder, _, names in os.walk(subagents) for name in names)
    return list(map(cache.stamp, files))


def _inputs(ref: SessionRef, overview: Overview) -> list[object]:
    copies = sorted(copies_of(ref)) if overview.origin != CAPTURED or overview.copied_turns else []
    return [Prices().stamp, load_policy().stamp, copies, transcript_stamps(ref.session_id, overview.transcript)]


def copies_of(ref: SessionRef) -> frozenset[str]:
    """The ids in a session that another one owns, as in a fork."""
    # Imported here so that a captured session never pays for the index.
    from sentience_engine.history.index.entries import copies_in

    return copies_in(ref)


def _is_empty(ref: SessionRef) -> bool:
    stamp = cache.stamp(ref.path)
    if stamp and stamp[0] > _GHOST_BYTES and os.path.basename(ref.path) == f"{ref.session_id}.jsonl":
        return False
    return any(each.overview.empty for each in reports([ref], []))
