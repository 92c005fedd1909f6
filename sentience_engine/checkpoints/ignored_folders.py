"""Names what calls did to ignored folders. Scans do not look inside, so that goes by the files' times, when asked."""

from __future__ import annotations

import os
from bisect import bisect
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from sentience_engine.checkpoints import journal, scope, snapshots, versions
from sentience_engine.checkpoints.net import is_among
from sentience_engine.rules.scope import inside

MOST_ENTRIES = 20_000  # in one folder


@dataclass
class Unsaved:
    """An ignored folder, and what changed in it while the calls ran."""

    folder: str
    paths: list[str] = field(default_factory=list)  # files, and folders that something was deleted from
    lost: list[str] = field(default_factory=list)  # those that may have cost work: even a new file can hide a deletion
    is_whole: bool = True  # all of the folder was looked at
    is_gone: bool = False


def removed_by(entries: Sequence[journal.Entry], paths: Sequence[str] = ()) -> list[Unsaved]:
    """The ignored folders that these calls deleted or moved, with all that they held unread."""
    changes = (change for entry in entries for change in entry.changes if change.new is None)
    folders = {change.path for change in changes if versions.skip_reason(change.old) == versions.IGNORED}
    return [Unsaved(folder, is_gone=True) for folder in sorted(folders) if _is_asked_about(folder, paths)]


def written_by(entries: Sequence[journal.Entry], paths: Sequence[str] = ()) -> list[Unsaved]:
    """The ignored folders that these calls wrote in, or that are too large to tell. `paths` narrows it down."""
    scans = [entry for entry in entries if entry.scanned]
    runs = _Runs(scans)
    first_changes = {path: changes[0][1] for path, changes in journal.by_path(entries).items()}
    journaled = {*first_changes, *map(os.path.dirname, first_changes)}
    made = {path for path, change in first_changes.items() if change.old is None}
    found = []
    for folder, root in _ignored_folders({entry.root for entry in scans}):
        if not _is_asked_about(folder, paths):
            continue
        unsaved = _look_into(folder, runs)
        unsaved.paths = [path for path in unsaved.paths if path not in journaled and is_among(path, paths)]
        if unsaved.paths and _has_the_same_files(folder, scans):  # whatever went had only just come, like a lock
            unsaved.paths = [path for path in unsaved.paths if not os.path.isdir(path) or os.path.islink(path)]
        is_build_output = scope.is_disposable(folder, root)
        if not is_build_output and folder not in made:
            unsaved.lost = [
                path for path in unsaved.paths if not (scope.is_log(path) or scope.is_disposable(path, root))
            ]
        if unsaved.paths or not (unsaved.is_whole or is_build_output):
            found.append(unsaved)
    return found


def _is_asked_about(folder: str, paths: Sequence[str]) -> bool:
    return is_among(folder, paths) or any(inside(path, folder) for path in paths)


def _has_the_same_files(folder: str, scans: Sequence[journal.Entry]) -> bool:
    """Whether it holds just the files that it held at the start of each of these calls."""
    listing = scope.listing_of(folder)
    return all(listing in entry.listings for entry in scans)


class _Runs:
    """The times in which at least one of some calls ran."""

    def __init__(self, entries: Sequence[journal.Entry]) -> None:
        self._starts = sorted(entry.started - versions.CLOCK_TICK for entry in entries)
        self._ends = sorted(entry.time for entry in entries)

    def __contains__(self, moment: float) -> bool:
        return bisect(self._starts, moment) > bisect(self._ends, moment)


def _ignored_folders(roots: set[str]) -> list[tuple[str, str]]:
    folders = []
    for root in roots:
        snapshot = snapshots.load(snapshots.path_of(root))
        if snapshot:
            folders += [(folder, root) for folder in snapshot.skipped_as(versions.IGNORED)]
    return sorted(folders)


def _look_into(folder: str, runs: _Runs) -> Unsaved:
    changed, pending, room = set(), deque([folder]), MOST_ENTRIES
    while pending and room > 0:
        current = pending.popleft()
        try:
            if os.lstat(current).st_ctime in runs:
                changed.add(current)
            for entry in os.scandir(current):
                room -= 1
                if not entry.is_dir(follow_symlinks=False):
                    if entry.stat(follow_symlinks=False).st_ctime in runs:
                        changed.add(entry.path)
                elif entry.name not in scope.TOOL_FOLDERS:
                    pending.append(entry.path)
        except OSError:
            continue
    # A folder's time says nothing more where something in it was written.
    return Unsaved(folder, sorted(changed - set(map(os.path.dirname, changed))), is_whole=not pending)
