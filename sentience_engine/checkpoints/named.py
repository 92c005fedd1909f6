"""Saves the paths that a call names, where no scan covers them: edits, ignored folders, files outside the project."""

from __future__ import annotations

import os
import stat

from sentience_engine.checkpoints import git, objects, scope, versions
from sentience_engine.rules.scope import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sentience_engine.checkpoints.snapshots import Difference, Snapshot

SECONDS = 1.0
MOST_PATHS = 1000
MOST_IN_A_FOLDER = 2000
_NOT_FILES = ("/dev/", "/proc/", "/sys/")
# The rules count these as disposable, but people keep drafts and results in them that no build makes again.
_SCRATCH_FOLDERS = ("scratch", "tmp", "temp", ".tmp", ".temp", "output")


def resolved(named: Iterable[str]) -> list[str]:
    """The real paths behind some names. A link counts twice: `rm` changes the link, and a write its target."""
    paths: dict[str, None] = {}
    for name in named:
        if not os.path.isabs(name) or "\0" in name:
            continue
        for match in _expanded(os.path.normpath(name)):
            folder, last = os.path.split(match)
            paths[os.path.join(os.path.realpath(folder), last)] = None
            paths[os.path.realpath(match)] = None
    store = scope.own_store()
    return [path for path in paths if not (_is_device(path) or inside(path, store))][:MOST_PATHS]


def not_covered(paths: list[str], scanned: list[Snapshot]) -> list[str]:
    """Those of the paths that no snapshot holds, and what the snapshots skipped inside the others."""
    left: list[str] = []
    for path in paths:
        snapshot = next((each for each in scanned if inside(path, each.root) and not each.skips(path)), None)
        if snapshot is None:
            left.append(path)
        elif path in snapshot.folders:
            left += [each for each, version in snapshot.everything(path) if _is_worth_saving(each, version, snapshot)]
        elif versions.skip_reason(snapshot.version_of(path)) == versions.LARGE:
            left.append(path)
    return left[:MOST_PATHS]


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
            seen |= _read_folder(path, found, base, saver)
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


def _read_folder(path: str, found: os.stat_result, base: str, saver: objects.Saver) -> dict[str, str]:
    from sentience_engine.checkpoints.scan import Scan, TooLarge
    from sentience_engine.checkpoints.snapshots import Snapshot

    if ".git" in path.split("/"):
        return {path: versions.skipped(found, versions.REPOSITORY)}
    if scope.is_tool_folder(path):
        return {path: versions.skipped(found, versions.GENERATED)}
    if git.is_linked_worktree(path):
        return {path: versions.skipped(found, versions.WORKTREE)}
    if not scope.is_too_broad(path):
        empty = Snapshot(path, saver.keep)
        empty.base = base
        try:
            return dict(Scan(empty, saver, SECONDS, MOST_IN_A_FOLDER).run().everything())
        except TooLarge:
            pass
    return {path: versions.skipped(found, versions.CROWDED)}


def _is_worth_saving(path: str, version: str, snapshot: Snapshot) -> bool:
    if versions.skip_reason(version) not in (versions.IGNORED, versions.LARGE):
        return False
    return os.path.basename(path).lower() in _SCRATCH_FOLDERS or not scope.is_disposable(path, snapshot.root)


def _expanded(name: str) -> list[str]:
    if not any(sign in name for sign in "*?[") or os.path.lexists(name):
        return [name]
    from glob import iglob
    from itertools import islice

    # The name itself may be a file that is about to be made: pages/[id].tsx
    return [name, *islice(iglob(name), MOST_PATHS)]


def _is_device(path: str) -> bool:
    return path == "/" or (path.startswith(_NOT_FILES) and not path.startswith("/dev/shm/"))
