"""How much is stored, and how many sessions are about to be lost."""

import os
import time
from typing import NamedTuple

from sentience_engine.archive.exclusions import archive_settings
from sentience_engine.archive.store import ARCHIVE
from sentience_engine.checkpoints import removal
from sentience_engine.errors import SentienceError
from sentience_engine.model.events import Located
from sentience_engine.model.log import Log
from sentience_engine.model.messages import Message
from sentience_engine.sessions.archiving import needs_keeping
from sentience_engine.sources import registry
from sentience_engine.system import paths
from sentience_engine.system.hashing import file_stamp
from sentience_engine.system.kept_out import is_kept_out

WARNING_DAYS = 7
_DAY = 86400


class Storage(NamedTuple):
    bytes: dict[str, int]  # by store
    archive_enabled: bool
    conversations: int
    near_deletion: int  # sessions that are not kept, and whose logs their agent will delete within WARNING_DAYS


def storage() -> Storage:
    """Raises SettingsError if the settings cannot be understood."""
    enabled = archive_settings()["enabled"]
    records = paths.shared_record() or paths.records_folder()
    sizes = {
        "records": _size_of(records),
        "archive": _size_of(paths.home("archive")),
        "checkpoints": removal.disk_use(),  # its links to a project's git objects take no room
        "memory": _size_of(paths.home("memory")),
        "cache": _size_of(paths.home("cache")) + _size_of(paths.home("state")),
    }
    near_deletion = sum(map(_is_about_to_be_lost, registry.discover().logs))
    return Storage(sizes, enabled, len(ARCHIVE.files()), near_deletion)


def _is_about_to_be_lost(log: Log) -> bool:
    source = registry.source_of(log)
    stamp = file_stamp(log.path)
    if not (source.keeps_logs_days and stamp):
        return False
    if time.time() - stamp[1] / 1e9 < (source.keeps_logs_days - WARNING_DAYS) * _DAY:
        return False
    try:
        if not needs_keeping(log):
            return False
        for item in source.read(log):
            if isinstance(item, Located) and is_kept_out(item.project):
                return False
            if isinstance(item, Message):
                return True
    except (SentienceError, OSError):
        return True
    return False


def _size_of(place: str) -> int:
    files = [os.path.join(folder, name) for folder, _, names in os.walk(place) for name in names] or [place]
    return sum(stamp[0] for stamp in map(file_stamp, filter(os.path.isfile, files)) if stamp)
