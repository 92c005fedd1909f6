"""A session's findings and test state for the status line, analysed again only if the session has changed."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from sentience_engine import __version__
from sentience_engine.record.format import file_name, record_path
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically
from sentience_engine.system.hashing import digest, file_stamp
from sentience_engine.system.json_values import read_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json


def standing_of(session_id: str, transcript: str) -> Json:
    """Empty if the session has neither a record nor a transcript yet."""
    record = record_path(session_id)
    is_watched = os.path.exists(os.path.join(paths.running_folder(), file_name(session_id)))
    stamps = [file_stamp(record), None if is_watched else file_stamp(transcript)]
    if not any(stamps):
        return {}
    spooled = file_stamp(os.path.join(paths.spool_folder(), file_name(session_id)))
    version = f"{__version__} {stamps} {spooled} {load_policy().stamp}"
    place = paths.home("cache", "standings", f"{digest(record)}-{digest(session_id)}")
    standing = read_object(place)
    if standing.get("version") != version:
        standing = _analysed(session_id, transcript) | {"version": version}
        with suppress(OSError):
            write_atomically(place, json.dumps(standing).encode())
    return standing


def _analysed(session_id: str, transcript: str) -> Json:
    """Without a record it reads the transcript alone, as asking whose each turn is would read all the others."""
    from sentience_engine.history.sessions import copies_of
    from sentience_engine.record.catalog import SessionRef
    from sentience_engine.sessions.loader import SessionLoader
    from sentience_engine.sources.registry import default_source

    log = default_source().log_at(session_id, transcript) if os.path.isfile(transcript) else None
    ref = SessionRef(session_id, record_path(session_id), log=log)
    find_copies = copies_of if os.path.exists(ref.path) else None
    report = SessionLoader(ref, find_copies=find_copies).read_all().report()
    overview = report.overview
    return {
        "findings": overview.finding_counts,
        "worst": report.findings[0].title if report.findings else "",
        "is_incomplete": overview.is_incomplete,
        "tests": overview.outcome.tests.verdict,
        "edited_since": overview.outcome.tests.edited_since,
        "cost_usd": overview.totals.cost_usd,
    }
