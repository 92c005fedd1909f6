"""The projects that the user keeps out of every store. The hook imports this, so it must stay light."""

from __future__ import annotations

import os

from sentience_engine.system.settings import SettingsError, read_section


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
    return any(lies_in(spelling, entries) for spelling in spellings)


def lies_in(path: str, entries: list[str]) -> bool:
    """Whether a path is in a folder that one of the setting's entries names."""
    return any(_names(entry, _comparable(path)) for entry in entries)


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
