"""Saves the paths that a call names, where no scan covers them: edits, ignored folders, files outside the project."""

from __future__ import annotations

import os
import stat

from sentience_engine.checkpoints import layout, objects, versions
from sentience_engine.rules.scope import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sentience_engine.checkpoints.snapshots import Difference

SECONDS = 1.0
MOST_PATHS = 1000
_NOT_FILES = ("/dev/", "/proc/", "/sys/")


def resolved(named: Iterable[str]) -> list[str]:
    """The real paths behind some names. A link counts twice: `rm` changes the link, and a write its target."""
    paths: dict[str, None] = {}
    for name in named:
        if not os.path.isabs(name) or "\0" in name:
            continue
        for match in _expanded(os.path.normpath(name)):
            folder, last = os.path.split(match)
            path = os.path.join(os.path.realpath(folder), last)
            paths[path] = None
            if os.path.islink(path):
                paths[os.path.realpath(path)] = None
    store = layout.own_folder()
    return [path for path in paths if not (_is_device(path) or inside(path, store))][:MOST_PATHS]


def read(paths: list[str], base: str, saver: objects.Saver) -> dict[str, str]:
    """The versions of the paths that exist, and of what the folders among them hold."""
    seen = {}
    for path in paths:
        try:
            found = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            seen[path] = f"0 -{versions.UNREADABLE} "
            continue
        if stat.S_ISDIR(found.st_mode):
            from sentience_engine.checkpoints.named_folders import read_folder

            seen |= read_folder(path, found, base, saver)
        else:
            seen[path] = saver.save(path, found)
    return seen


def missing_folders(paths: list[str]) -> list[str]:
    """The folders that would have to be made before these paths could be."""
    missing = set()
    for path in paths:
        folder = os.path.dirname(path)
        while not os.path.lexists(folder):
            missing.add(folder)
            folder = os.path.dirname(folder)
    return sorted(missing)


def made_folders(missing: list[str]) -> dict[str, str]:
    """The versions of those that are there now."""
    return {path: versions.of_folder(os.lstat(path).st_mode) for path in missing if os.path.isdir(path)}


def written_since(paths: Iterable[str], moment: float) -> list[str]:
    """Those of the paths that were written after a moment."""
    recent = []
    for path in paths:
        try:
            if os.lstat(path).st_mtime >= moment:
                recent.append(path)
        except OSError:
            continue
    return recent


def differences(before: dict[str, str], after: dict[str, str]) -> Iterator[Difference]:
    unknown = [path for seen in (before, after) for path in seen if versions.is_skipped_folder(seen[path])]
    for path in before.keys() | after.keys():
        old, new = before.get(path), after.get(path)
        if old == new or any(path.startswith(f"{folder}/") for folder in unknown):
            continue
        yield path, old, new, False


def _expanded(name: str) -> list[str]:
    if not any(sign in name for sign in "*?[") or os.path.lexists(name):
        return [name]
    from glob import iglob
    from itertools import islice

    # The name itself may be a file that is about to be made: pages/[id].tsx
    return [name, *islice(iglob(name), MOST_PATHS)]


def _is_device(path: str) -> bool:
    return path == "/" or (path.startswith(_NOT_FILES) and not path.startswith("/dev/shm/"))
