"""Looks at a call's files when it starts and when it ends, and says what differs."""

from __future__ import annotations

import os
import time

from sentience_engine.checkpoints import git, journal, layout, named, objects, versions
from sentience_engine.checkpoints.journal import Change, HeadMove
from sentience_engine.checkpoints.open_calls import Start
from sentience_engine.errors import explained
from sentience_engine.rules.scope import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.checkpoints.open_calls import OpenCall
    from sentience_engine.checkpoints.snapshots import Difference, Snapshot

_CLOCK_TICK = 0.02  # a file's times lag the clock by up to this


def look_before(call: OpenCall) -> Start:
    scanned, gap = [], ""
    tree_saver = objects.Saver(call.keep)
    for root in call.roots:
        from sentience_engine.checkpoints import trees

        try:
            scanned.append(trees.take(root, tree_saver, link_to=call.snapshot_path(root)))
        except OSError as error:
            gap = explained(error)
    watched, base = named.not_covered(list(call.named), scanned), layout.new_base()
    seen = named.read(watched, base, objects.Saver(call.keep, named.SECONDS))
    repositories = {root: folder for snapshot in scanned for root, folder in snapshot.repositories.items()}
    return Start(
        watched=watched,
        versions=seen,
        missing_folders=named.missing_folders(watched),
        recent=named.written_since(seen, journal.began(call.session_id) or call.started),
        base=base,
        heads={root: (folder, *git.head(folder), git.reflog_size(folder)) for root, folder in repositories.items()},
        gap=gap,
    )


class Comparison:
    """Everything that differs between a call's start and now, whoever changed it."""

    def __init__(self, call: OpenCall, start: Start) -> None:
        self._call = call
        self._start = start
        self._differences: dict[str, Difference] = {}
        self._earlier: list[Snapshot] = []
        self.gap = start.gap
        self.scanned: list[Snapshot] = []
        self.bases = {start.base} if os.path.isdir(layout.base(start.base)) else set()
        tree_saver = objects.Saver(call.keep)
        for root in call.roots:
            self._compare_tree(root, tree_saver)
        self._compare_named()
        self.time = time.time()

    def changes(self) -> list[Change]:
        deleted = {versions.content_id(old): path for path, old, new, _ in self._differences.values() if new is None}
        adds_folder = any(old is None and versions.is_folder(new) for _, old, new, _ in self._differences.values())
        changes = []
        for path, old, new, is_ignored in sorted(self._differences.values()):
            may_be_moved = adds_folder and new is None and versions.is_skipped_folder(old)
            if not (may_be_moved or _is_news(old, new)):
                continue
            change = Change(path=path, old=old, new=new, time=self.time)
            if is_ignored:
                change.ignored = True
            if self._call.names(path):
                change.named = True
            if old is None and versions.content_id(new) and versions.content_id(new) in deleted:
                change.moved_from = deleted[versions.content_id(new)]
            elif self._is_moved_in(change):
                change.moved_in = True
            changes.append(change)
        return changes

    def head_moves(self) -> list[HeadMove]:
        moves = []
        for snapshot in self.scanned:
            for root, folder in snapshot.repositories.items():
                if root not in self._start.heads and root != snapshot.root:
                    continue  # a clone
                _, branch, before, reflog_position = self._start.heads.get(root, ("", "", "", 0))
                after, commits = git.head(folder)[1], git.commits_since(folder, reflog_position)
                if after != before or commits:
                    moves.append(HeadMove(root=root, branch=branch, before=before, after=after, commits=commits))
        return moves

    def _is_moved_in(self, change: Change) -> bool:
        """Whether a file is older than the call, and yet its bytes were nowhere to be seen at the start."""
        content_id = versions.content_id(change.new)
        if not (content_id and self._call.keep and _was_moved(change, self._call.started - _CLOCK_TICK)):
            return False
        if any(version.endswith(content_id) for version in self._start.versions.values()):
            return False
        return not any(snapshot.holds(content_id) for snapshot in self._earlier)

    def _compare_tree(self, root: str, tree_saver: objects.Saver) -> None:
        from sentience_engine.checkpoints import snapshots, trees

        before = snapshots.load(self._call.snapshot_path(root))
        if before is None:
            self.gap = self.gap or f"{root} was not scanned before the call"
            return
        try:
            is_latest = trees.is_latest(root, self._call.snapshot_path(root))
            after = trees.take(root, tree_saver, latest=before if is_latest else None)
        except OSError as error:
            self.gap = explained(error)
            return
        self._earlier.append(before)
        self.scanned.append(after)
        self.bases |= {before.base, after.base}
        found = list(snapshots.differences(before, after))
        if not after.folders and "/worktrees/" in before.repositories.get(root, ""):
            # A removed worktree's committed files are still on its branch.
            found = [each for each in found if objects.holds(versions.content_id(each[1]) or "none")]
        self._differences |= {each[0]: each for each in found}
        self._compare_newly_skipped(before, after)

    def _compare_newly_skipped(self, before: Snapshot, after: Snapshot) -> None:
        """Looks once more at the files of a folder that the call hid from scans, as by making git ignore it."""
        hidden = [folder for folder in before.folders.keys() - after.folders.keys() if after.skips(folder)]
        held = {f"{folder}/{name}": entry[1] for folder in hidden for name, entry in before.entries(folder).items()}
        files = sorted(path for path, version in held.items() if versions.content_id(version))[: named.MOST_PATHS]
        now = named.read(files, self._start.base, objects.Saver(self._call.keep, named.SECONDS))
        for path in files:
            if now.get(path) != held[path] and not versions.skip_reason(now.get(path)):
                self._differences[path] = (path, held[path], now.get(path), False)

    def _compare_named(self) -> None:
        start = self._start
        now = named.read(list(start.watched), start.base, objects.Saver(self._call.keep, named.SECONDS))
        now = named.made_folders(list(start.missing_folders)) | now
        for path, old, new, _ in named.differences(start.versions, now):
            # Inside a scanned tree, what had to be named is what git ignores.
            is_ignored = any(inside(path, snapshot.root) for snapshot in self.scanned)
            self._differences[path] = (path, old, new, is_ignored)


def _was_moved(change: Change, started: float) -> bool:
    """Whether the file that is now at a path existed under some other name before `started`."""
    try:
        found = os.lstat(change.path)
        if found.st_mtime >= started or found.st_nlink > 1:
            return False
        if change.old and os.lstat(os.path.dirname(change.path)).st_mtime < started:
            return False  # it was written in place
        from sentience_engine.system.birth import birth_time

        # An old date alone may come from `tar` or `cp -p`. If nothing tells, it is safer to think that it was moved.
        return (birth_time(change.path) or 0) < started
    except OSError:
        return False


def _is_news(old: str | None, new: str | None) -> bool:
    """Sockets and what tools make come and go all the time. So does a folder's place among the skipped."""
    dull = (versions.GENERATED, versions.SPECIAL, versions.WORKTREE)
    if all(each is None or versions.skip_reason(each) in dull for each in (old, new)):
        return False
    if versions.is_skipped_folder(old):
        return not (versions.is_folder(new) or versions.is_skipped_folder(new))
    return not (versions.is_folder(old) and versions.is_skipped_folder(new))
