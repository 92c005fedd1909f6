"""What the user does not want stored: forgotten sessions, projects that are kept out, and the archive itself.

The hook imports this, so it must stay light.
"""

from __future__ import annotations

import os

from sentience_engine.system import paths
from sentience_engine.system.files import open_private
from sentience_engine.system.hashing import digest
from sentience_engine.system.settings import SettingsError, read_section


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


def kept_out_projects() -> list[str]:
    """Raises SettingsError if the settings cannot be understood."""
    return list(read_section("projects", {"exclude": []})["exclude"])


def is_kept_out(project: str | None) -> bool:
    """Whether the settings name this project, or a folder above it, by its path or its name.

    Raises SettingsError if they cannot be understood: any project may then be one that is kept out.
    """
    entries = kept_out_projects()
    if not project or not entries:
        return False
    from sentience_engine.system.git import checkouts

    # A worktree belongs to the project that it was made from.
    spellings = [project, os.path.realpath(project), *checkouts(project)[:1]]
    return any(_names(entry, _comparable(spelling)) for entry in entries for spelling in spellings)


def may_be_kept_out(project: str | None) -> bool:
    """As `is_kept_out`, for a writer that cannot report an error."""
    try:
        return is_kept_out(project)
    except SettingsError:
        return True


def _names(entry: str, project: str) -> bool:
    entry = os.path.expanduser(entry.strip())
    if not entry:
        return False
    if os.path.isabs(entry):
        return project.startswith((_comparable(entry), _comparable(os.path.realpath(entry))))
    return _comparable(entry) in project


def _comparable(path: str) -> str:
    """The path between slashes, so that a substring test matches only whole names."""
    names = path.replace("\\", "/").casefold().split("/")
    return "".join(f"/{name}" for name in names if name) + "/"


def _marker(session_id: str) -> str:
    return paths.home("forgotten", digest(session_id))
