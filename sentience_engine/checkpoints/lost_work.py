"""Finds the changes that destroyed work: content that git does not have, and that the session did not write itself."""

from __future__ import annotations

import os

from sentience_engine.checkpoints import git, journal, objects, scope, versions
from sentience_engine.checkpoints.comparison import is_overwritten, squeezed
from sentience_engine.checkpoints.contents import Contents, is_binary
from sentience_engine.rules.scope import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.checkpoints.journal import Change, Entry
    from sentience_engine.checkpoints.open_calls import Start
    from sentience_engine.checkpoints.snapshots import Snapshot

MOST_COMPARED = 300
_LARGEST_COMPARED = 2_000_000
# Where git may keep a file after a call: the last commit, the index, and a stash with its untracked files.
_KEEPERS = ("HEAD", ":0", "stash", "stash^3")
_MOST_COMMITS_SEARCHED = 8
_LFS_POINTER = b"version https://git-lfs"


def find(entry: Entry, start: Start, scanned: list[Snapshot]) -> list[str]:
    """The paths that lost work in a call. `scanned` has the trees as it left them, and is empty for an edit tool."""
    lost = [change.path for change in entry.changes if _deletes_unread_folder(change, entry, start)]
    moved = {versions.content_id(change.new) or change.new for change in entry.changes}
    suspects = [change for change in entry.changes if (versions.content_id(change.old) or change.old) not in moved]
    suspects = [change for change in suspects if _may_lose_work(change, entry, start)]
    if not scanned:  # an edit tool changes a part of a file on purpose, so that is no loss
        suspects = [change for change in suspects if is_overwritten(change, objects.of_version)]
    if not suspects:
        return lost
    judge = _Judge(entry, start, scanned, [change.path for change in suspects])
    suspects = [change for change in suspects if not judge.has_only_own_work(change)]
    suspects.sort(key=lambda change: change.kind != "deleted")
    judge.read_versions_of(suspects[:MOST_COMPARED])
    compared = [change for change in suspects[:MOST_COMPARED] if judge.removes_foreign_content(change)]
    unread = suspects[MOST_COMPARED:]
    blobs = _blobs_in_git([change.path for change in (*compared, *unread)], start)
    lost += judge.lost_among(compared, blobs)
    lost += [change.path for change in unread if judge.is_lost_by_ids(change, blobs[change.path])]
    return sorted(lost)


def _deletes_unread_folder(change: Change, entry: Entry, start: Start) -> bool:
    """Whether it deleted the project's history, or an ignored folder that neither a tool nor the session made."""
    if change.new is not None or not versions.is_skipped_folder(change.old) or change.may_be_the_persons:
        return False
    if change.path == f"{entry.root}/.git":
        has_work = entry.root in start.heads and bool(start.heads[entry.root][2])
    else:
        may_be_moved = any(each.old is None and not versions.is_file(each.new) for each in entry.changes)
        is_ignored = versions.skip_reason(change.old) == versions.IGNORED
        has_work = is_ignored and not may_be_moved and not scope.is_disposable(change.path, entry.root)
    if not has_work:
        return False
    earlier = journal.by_path(journal.of_session(entry.session_id, [change.path])).get(change.path, [])
    return not any(each.old is None for _, each in earlier)


def _may_lose_work(change: Change, entry: Entry, start: Start) -> bool:
    """The tests that read no file."""
    content_id = versions.content_id(change.old)
    if change.kind != "deleted" and not (change.kind == "modified" and content_id):
        return False
    if change.may_be_the_persons or versions.is_link(change.old):
        return False
    if ".git" in change.path.split("/") or versions.skip_reason(change.old) == versions.GENERATED:
        return False
    if change.path in start.recent and (change.ignored or not inside(change.path, entry.root)):
        return False  # an earlier call may have made it where no scan looks
    if _was_committed(change.old, change.path, start):
        return False
    return not scope.is_disposable(change.path, entry.root)


def _was_committed(version: str | None, path: str, start: Start) -> bool:
    """A content is left out of the store only if the repository's last commit had it."""
    content_id = versions.content_id(version)
    return bool(content_id and not objects.holds(content_id) and _repository_of(path, start)[1])


def _earlier_entries(entry: Entry, paths: list[str]) -> list[Entry]:
    """At least those of the session's calls that changed these paths, under any of their names."""
    entries = journal.of_session(entry.session_id, paths)
    if any(change.moved_from for each in entries for change in each.changes):
        entries = journal.of_session(entry.session_id)
    return [each for each in entries if each.time < entry.time and not each.is_restore]


def _repository_of(path: str, start: Start) -> tuple[str, str]:
    """The top of the working tree that held a path, and its git folder if that is still there."""
    root = max((each for each in start.heads if inside(path, each)), key=len, default="")
    if not root:
        root = scope.repository_root(os.path.dirname(path))
        return root, root and scope.git_folder_of(root)
    git_folder = start.heads[root][0]
    if not os.path.isdir(git_folder):  # a worktree's commits outlive it
        git_folder = git_folder.rpartition("/worktrees/")[0]
    return root, git_folder if os.path.isdir(git_folder) else ""


def _blobs_in_git(paths: list[str], start: Start) -> dict[str, dict[str, str]]:
    """For each path, the ids of the blobs that git has for it, each with the git folder to read it from."""
    by_repository: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        by_repository.setdefault(_repository_of(path, start), []).append(path)
    blobs: dict[str, dict[str, str]] = {path: {} for path in paths}
    for (root, git_folder), own_paths in by_repository.items():
        if not git_folder:
            continue
        keepers = list(_KEEPERS)
        if root in start.heads:  # the call may have committed the file and moved on
            _, _, commit, reflog_position = start.heads[root]
            visited = [each for each, _ in git.moves_since(git_folder, reflog_position)]
            keepers += filter(None, {commit, *visited[:_MOST_COMMITS_SEARCHED]})
        names = {f"{keeper}:{path[len(root) + 1 :]}": path for keeper in keepers for path in own_paths}
        for name, (blob, _) in git.look_up(git_folder, list(names)).items():
            blobs[names[name]][blob] = git_folder
    return blobs


def _texts_of(blobs: dict[str, str]) -> dict[str, bytes]:
    """The bytes of blobs, each given with its git folder."""
    texts: dict[str, bytes] = {}
    for folder in set(blobs.values()):
        texts |= git.read_blobs(folder, [blob for blob in blobs if blobs[blob] == folder])
    return texts


class _Judge:
    """Compares contents by line, without white space, so that formatting or moving code loses nothing."""

    def __init__(self, entry: Entry, start: Start, scanned: list[Snapshot], paths: list[str]) -> None:
        earlier = _earlier_entries(entry, paths)
        self._start = start
        self._earlier = journal.by_path(earlier)
        self._contents = Contents.of([entry, *earlier], git.TIME_CAP)
        self._scanned = scanned
        self._written = [change.new for change in entry.changes if versions.is_file(change.new)][:MOST_COMPARED]
        self._lines_written: set[bytes] | None = None

    def has_only_own_work(self, change: Change) -> bool:
        """Whether the session made the file or found it as committed, and nobody else has changed it."""
        version = change.old
        for earlier in self._past(change):
            if earlier.new != version:
                return False
            if not earlier.moved_from:
                version = earlier.old
            if version is None:
                return True
        return _was_committed(version, change.path, self._start)

    def read_versions_of(self, changes: list[Change]) -> None:
        """Asks git once for those that only it has. Of a file's past, that is its first."""
        firsts = [earlier.old for change in changes for earlier in self._past(change)[-1:]]
        self._contents.fetch([*firsts, *(change.old for change in changes)])

    def lost_among(self, changes: list[Change], blobs: dict[str, dict[str, str]]) -> list[str]:
        """The paths that lost work, given the blobs that git has for each. Git is asked for all of them at once."""
        doubtful = [change for change in changes if versions.content_id(change.old) not in blobs[change.path]]
        readable = [change for change in doubtful if self._contents.get(change.old) is not None]
        texts = _texts_of({blob: folder for change in readable for blob, folder in blobs[change.path].items()})
        return [change.path for change in doubtful if self._is_lost(change, blobs[change.path], texts)]

    def is_lost_by_ids(self, change: Change, blobs: dict[str, str]) -> bool:
        """A test that reads no file: it differed from git's through no call, and is now gone or as git has it."""
        if not blobs:
            return change.kind == "deleted"
        content_id = versions.content_id(change.old)
        if not content_id or content_id in blobs or self._past(change):
            return False
        return change.kind == "deleted" or versions.content_id(change.new) in blobs

    def removes_foreign_content(self, change: Change) -> bool:
        """A test that needs no git."""
        if self._is_comparable(change.old):
            gone = self._lines(change.old) - self._lines(change.new)
            removes = bool(gone and gone & self._foreign_lines(change))
        else:
            removes = change.kind == "deleted" or not change.ignored
        return removes and not self._has_copy(change)

    def _is_lost(self, change: Change, blobs: dict[str, str], texts: dict[str, bytes]) -> bool:
        old = self._contents.get(change.old)
        if old is None:
            return not blobs
        in_git = [texts[blob] for blob in blobs if blob in texts]
        if any(text.startswith(_LFS_POINTER) and b"size %d\n" % len(old) in text for text in in_git):
            return False
        if not self._is_comparable(change.old):
            return change.kind == "deleted" or versions.content_id(change.new) in blobs or not blobs
        committed = [squeezed(text) for text in in_git]
        only_here = self._foreign_lines(change).difference(*committed)
        if len(only_here - self._everything_written()) * 2 <= len(only_here):
            return False
        is_reverted = self._lines(change.new) in committed
        return change.kind == "deleted" or is_reverted or is_overwritten(change, self._contents.get)

    def _has_copy(self, change: Change) -> bool:
        content_id = versions.content_id(change.old)
        return bool(content_id) and any(snapshot.holds(content_id) for snapshot in self._scanned)

    def _past(self, change: Change) -> list[Change]:
        """The session's earlier changes to a file, latest first, also under its earlier names."""
        past = []
        for _, earlier in reversed(self._earlier.get(change.path, [])):
            if earlier.time < change.time and earlier.doubt != journal.CONCURRENT:
                past.append(earlier)
                if earlier.moved_from:
                    return past + self._past(earlier.replace(path=earlier.moved_from))
        return past

    def _is_comparable(self, version: str | None) -> bool:
        content = self._contents.get(version)
        return content is not None and not is_binary(content) and len(content) <= _LARGEST_COMPARED

    def _foreign_lines(self, change: Change) -> set[bytes]:
        """The old lines that the session did not write."""
        lines = self._lines(change.old)
        for earlier in self._past(change):
            if not earlier.moved_from:
                lines -= self._lines(earlier.new) - self._lines(earlier.old)
        return lines

    def _everything_written(self) -> set[bytes]:
        if self._lines_written is None:
            self._contents.fetch(self._written)
            self._lines_written = set().union(*map(self._lines, self._written))
        return self._lines_written

    def _lines(self, version: str | None) -> set[bytes]:
        return squeezed(self._contents.text(version) or b"")
