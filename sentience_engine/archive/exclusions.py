"""What the user does not want stored: forgotten sessions, and the archive itself.

The hook imports this, so it must stay light.
"""

from __future__ import annotations

import os

from sentience_engine.system import paths
from sentience_engine.system.files import open_private
from sentience_engine.system.hashing import digest
from sentience_engine.system.settings import read_section


def is_forgotten(session_id: str) -> bool:
    return os.path.exists(_marker(session_id))


def forgotten_among(session_ids: list[str]) -> set[str]:
    """As `is_forgotten`, with one look at the disk for all."""
    folder = paths.home("forgotten")
    if not os.path.isdir(folder):
        return set()
    markers = set(os.listdir(folder))
    return {session_id for session_id in session_ids if digest(session_id) in markers}


def mark_forgotten(session_id: str) -> None:
    """Leaves an empty file, named by a digest of the id, which stops the session from being stored again."""
    os.close(open_private(_marker(session_id), os.O_WRONLY))


def archive_settings() -> dict[str, bool]:
    """Raises SettingsError if the settings cannot be understood."""
    return read_section("archive", {"enabled": True, "every_project": True})


def _marker(session_id: str) -> str:
    return paths.home("forgotten", digest(session_id))
