"""The folders that a command names: what the scans left out of them, and how that is saved."""

from __future__ import annotations

import os

from sentience_engine.checkpoints import objects, scope, versions
from sentience_engine.checkpoints.scan import Scan
from sentience_engine.checkpoints.snapshots import Snapshot, TooLarge
from sentience_engine.rules.scope import inside

MOST_IN_A_FOLDER = 2000
WALK_SECONDS = 1.0
# The rules count these as disposable, but people keep drafts and results in them that no build makes again.
_SCRATCH_FOLDERS = ("scratch", "tmp", "temp", ".tmp", ".temp", "output")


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
    return left


def read_folder(path: str, found: os.stat_result, base: str, saver: objects.Saver) -> dict[str, str]:
    if ".git" in path.split("/"):
        return {path: versions.skipped(found, versions.REPOSITORY)}
    if scope.is_tool_folder(path):
        return {path: versions.skipped(found, versions.GENERATED)}
    if scope.is_linked_worktree(path):
        return {path: versions.skipped(found, versions.WORKTREE)}
    if not scope.is_too_broad(path):
        empty = Snapshot(path, saver.keep)
        empty.base = base
        try:
            return dict(Scan(empty, saver, WALK_SECONDS, MOST_IN_A_FOLDER).run().everything())
        except TooLarge:
            pass
    return {path: versions.skipped(found, versions.CROWDED)}


def _is_worth_saving(path: str, version: str, snapshot: Snapshot) -> bool:
    if versions.skip_reason(version) not in (versions.IGNORED, versions.LARGE):
        return False
    return os.path.basename(path).lower() in _SCRATCH_FOLDERS or not scope.is_disposable(path, snapshot.root)
