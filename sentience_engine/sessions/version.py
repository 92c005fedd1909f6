"""The one rule for whether a session has changed."""

import os

from sentience_engine.checkpoints import layout
from sentience_engine.model.log import Log
from sentience_engine.pricing.stamps import rates_stamp
from sentience_engine.record.format import file_name
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.sessions.marks import all_marks
from sentience_engine.sources.registry import all_sources
from sentience_engine.system import paths
from sentience_engine.system.hashing import digest, file_stamp


class Versions:
    """Gives values that change whenever a session's report may. Make a new one for each look."""

    def __init__(self) -> None:
        self._settings = f"{load_policy().stamp} {rates_stamp()}"
        self._spool = paths.spool_folder()
        self._has_spool = os.path.exists(self._spool)
        self._journals = {os.path.basename(path).partition(".")[0] for path in layout.listing(layout.JOURNALS)}
        self._names = {session_id: digest(mark.name) for session_id, mark in all_marks().items() if mark.name}
        self._of_log = {source.name: source.versioner() for source in all_sources()}

    def apart_from_record(self, session_id: str, log: Log | None) -> str:
        spooled = file_stamp(f"{self._spool}/{file_name(session_id)}") if self._has_spool else None
        has_checkpoints = bool(self._journals) and layout.key(session_id) in self._journals  # they expire
        own = f"{spooled} {has_checkpoints} {self._names.get(session_id)}"
        return f"{self._settings} {own}\n{log and self._of_log[log.source](log)}"


def log_part_of(version: str) -> str:
    """The version of the log that went into a session's version."""
    return version.partition("\n")[2]
