"""Takes an agent's log to the archive, where the user's settings allow that."""

import os
from collections.abc import Iterable, Mapping

from sentience_engine.archive.exclusions import archive_settings
from sentience_engine.archive.format import DamagedError
from sentience_engine.archive.keeping import Kept, keep
from sentience_engine.archive.store import ARCHIVE, UNRECORDED, Store
from sentience_engine.capture.recorder import agent_id_of
from sentience_engine.errors import SentienceError, explained
from sentience_engine.model.events import Event
from sentience_engine.model.log import Log
from sentience_engine.model.messages import Message
from sentience_engine.record.format import record_path
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.sessions.conversation import without_known_secrets
from sentience_engine.sources.registry import source_of
from sentience_engine.system.parallel import in_parallel


def may_keep(log: Log) -> bool:
    """Raises SettingsError if the settings cannot be understood."""
    return bool(archive_settings()["enabled"]) and load_policy(agent_id_of(log.source, log.session_id)).store_text


def needs_keeping(log: Log, store: Store = ARCHIVE) -> bool:
    if not may_keep(log):
        return False
    try:
        header = store.header(log.session_id)
    except DamagedError:
        return True
    return not header or header.log_version != source_of(log).version(log)


def archive_log(log: Log, store: Store = ARCHIVE) -> Kept | None:
    if not needs_keeping(log, store):
        return None
    version = source_of(log).version(log)  # taken first, so that what is written during the reading is seen next time
    return keep(log.session_id, without_known_secrets(log), version, store=store)


def archive_read(log: Log, version: str, read: Iterable[Message | Event], judged: Mapping[str, bool]) -> Kept | None:
    """As `archive_log`, for a caller that has just read the whole log, and knows which calls read secrets."""
    return keep(log.session_id, read, version, judged) if may_keep(log) else None


def keep_for_search(logs: list[Log]) -> list[str]:
    """Stores these logs' conversations, in the cache if they have no record. Returns what went wrong."""
    jobs = [(log.size(), log) for log in logs if may_keep(log)]
    return list(filter(None, in_parallel(_keep_log, jobs)))


def _keep_log(log: Log) -> str:
    is_recorded = ARCHIVE.has(log.session_id) or os.path.exists(record_path(log.session_id))
    try:
        archive_log(log, ARCHIVE if is_recorded else UNRECORDED)
    except (SentienceError, OSError) as error:
        return f"the replies and output of {log.path} were not searched: {explained(error)}"
    return ""
