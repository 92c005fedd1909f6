"""Looks at whole working trees around a command, as well as at the paths that it names."""

from __future__ import annotations

from sentience_engine.checkpoints import comparison, git, named, objects, snapshots, trees, versions
from sentience_engine.checkpoints.journal import HeadMove
from sentience_engine.errors import explained

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.checkpoints.open_calls import OpenCall, Start
    from sentience_engine.checkpoints.snapshots import Snapshot


def look_before(call: OpenCall) -> Start:
    from sentience_engine.checkpoints import scope  # the end of a call is spared loading it

    scanned, gap, saver = [], "", call.saver()
    for root in call.roots:
        try:
            scanned.append(trees.take(root, saver, link_to=call.snapshot_path(root)))
        except OSError as error:
            gap = explained(error)
    watched = []
    if call.named:
        from sentience_engine.checkpoints.named_folders import not_covered

        watched = not_covered(list(call.named), scanned)[: named.MOST_PATHS]
    repositories = {root: folder for snapshot in scanned for root, folder in snapshot.repositories.items()}
    heads = {root: (folder, *git.head(folder), git.reflog_size(folder)) for root, folder in repositories.items()}
    listings = []
    for snapshot in scanned:
        listings += scope.listings_of(snapshot.skipped_as(versions.IGNORED), snapshot.root)
    return comparison.look_before(call, watched).replace(heads=heads, listings=listings, gap=gap)


class TreeComparison(comparison.Comparison):
    def _compare(self) -> None:
        saver = self._call.saver()
        for root in self._call.roots:
            self._compare_tree(root, saver)
        super()._compare()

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

    def _compare_tree(self, root: str, tree_saver: objects.Saver) -> None:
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
        gone = [folder for folder in before.folders.apart_from(after.folders) if folder not in after.folders]
        hidden = [folder for folder in gone if after.skips(folder)]
        held = {f"{folder}/{name}": entry[1] for folder in hidden for name, entry in before.entries(folder).items()}
        files = sorted(path for path, version in held.items() if versions.content_id(version))[: named.MOST_PATHS]
        now = named.read(files, self._start.base, self._call.saver(named.SECONDS))
        for path in files:
            if now.get(path) != held[path] and not versions.skip_reason(now.get(path)):
                self._differences[path] = (path, held[path], now.get(path), False)
