"""Takes a snapshot of a tree: a close look at the folders that are new or stale, and the others as they were."""

from __future__ import annotations

import marshal
import os
import stat
import time
from operator import attrgetter

from sentience_engine.checkpoints import layout, objects, scope, snapshots, stamps, versions
from sentience_engine.checkpoints.repository import FEW_PATHS, Repository
from sentience_engine.checkpoints.snapshots import IGNORED, ITSELF, READ_AGAIN, SUBFOLDER, Snapshot, TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Set

    from sentience_engine.checkpoints.pages import Folder

MOST_ENTRIES = 200_000
MOST_IN_ONE_FOLDER = 50_000
LARGEST_IGNORED_FILE = 1_000_000

_telling = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino", "st_mode")


class _Visit:
    """A folder on the scan's way, and what was found in it if it had changed."""

    def __init__(self, path: str, repository: Repository | None, rules_changed: bool) -> None:
        self.path = path
        self.repository = repository
        self.rules_changed = rules_changed  # what git ignores here may be different now
        self.found: dict[str, os.stat_result] = {}
        self.earlier: dict[str, snapshots.Entry] = {}
        self.entries: dict[str, snapshots.Entry] = {}


class Scan:
    def __init__(
        self, earlier: Snapshot, saver: objects.Saver, seconds: float, most_entries: int = MOST_ENTRIES
    ) -> None:
        self._earlier = earlier
        self._saver = saver
        self._most_entries = most_entries
        self._entries_listed = 0
        self._deadline = time.monotonic() + seconds
        self._started = time.time_ns()
        self._own_store = layout.own_folder()
        self._stale: Set[str] = frozenset()
        self._on_the_way: set[str] = set()  # the stale folders, the repositories, and the folders above both
        self._changed: list[_Visit] = []
        self._gone: list[str] = []  # folders that vanished on the way
        self._unread: dict[str, tuple[_Visit, str, int, int]] = {}  # a file's folder, name, stamp and flags
        self._snapshot = Snapshot(earlier.root, earlier.keep)
        self._snapshot.base, self._snapshot.began = earlier.base, earlier.began

    def run(self, stale: Set[str] = frozenset()) -> Snapshot:
        """The tree's snapshot now, given the earlier one's `stale` folders."""
        self._stale = stale
        self._on_the_way = _with_parents([*self._stale, *self._earlier.repositories])
        # A level at a time, so that one question to git covers all of its new names.
        level = [_Visit(self._earlier.root, None, rules_changed=False)]
        while level:
            level = self._look_at(level)
        self._read_files()
        self._snapshot.folders = self._earlier.folders.changed(self._new_folders())
        if self._snapshot.folders.count() > self._most_entries:
            raise TooLarge(self._earlier.root)
        return self._snapshot

    def _check_limits(self) -> None:
        if self._entries_listed > self._most_entries or time.monotonic() > self._deadline:
            raise TooLarge(self._earlier.root)

    def _look_at(self, level: list[_Visit]) -> list[_Visit]:
        """Returns the next level."""
        below: list[_Visit] = []
        changed = []
        for visit in level:
            is_as_known = visit.path in self._earlier.folders and visit.path not in self._stale
            if is_as_known and not visit.rules_changed:
                below += self._pass_through(visit)
            elif self._list(visit):
                changed.append(visit)
            self._check_limits()
        ignored = self._ignored(changed)
        for visit in changed:
            below += self._sort_out(visit, ignored)
        self._changed += changed
        return below

    def _pass_through(self, visit: _Visit) -> list[_Visit]:
        """Leaves an unchanged folder as it was. Returns the subfolders that lead to a change or a repository."""
        if visit.path in self._earlier.repositories:
            self._enter_repository(visit)
        subfolders = self._on_the_way.intersection(self._earlier.subfolders(visit.path))
        return [_Visit(path, visit.repository, rules_changed=False) for path in subfolders]

    def _new_folders(self) -> dict[str, Folder | None]:
        """Each folder that was listed, and None for each that is gone or no longer looked into."""
        listed = {visit.path: _packed(visit, self._earlier.root) for visit in self._changed}
        gone = set(self._gone)
        for path, (_, _, subfolders, _) in listed.items():
            gone |= set(self._earlier.subfolders(path)).difference(subfolders)
        return {each: None for path in gone for each in self._earlier.folders_under(path)} | listed

    def _enter_repository(self, visit: _Visit) -> None:
        git_folder = scope.git_folder_of(visit.path)
        if git_folder:
            visit.repository = Repository(visit.path, git_folder)
            self._snapshot.repositories[visit.path] = git_folder

    def _list(self, visit: _Visit) -> bool:
        """Finds what a folder holds. Returns whether there is anything to sort out."""
        itself = _lstat(visit.path)
        if itself is None or not stat.S_ISDIR(itself.st_mode):
            self._gone.append(visit.path)
            return False
        visit.found[ITSELF] = itself
        try:
            names = os.listdir(visit.path)
            if len(names) > MOST_IN_ONE_FOLDER:
                return self._skip(visit, versions.CROWDED)
            for name in names:
                found = _lstat(f"{visit.path}/{name}")
                if found:
                    visit.found[name] = found
        except OSError:
            return self._skip(visit, versions.UNREADABLE)
        self._entries_listed += len(names)
        visit.earlier = self._earlier.entries(visit.path)
        if ".git" in visit.found:
            self._enter_repository(visit)
        visit.rules_changed = visit.rules_changed or _rules_changed(visit)
        return True

    def _skip(self, visit: _Visit, reason: str) -> bool:
        visit.entries = {ITSELF: (0, versions.skipped(visit.found[ITSELF], reason), READ_AGAIN)}
        self._changed.append(visit)
        return False

    def _ignored(self, visits: list[_Visit]) -> set[str]:
        """The paths in these folders that git ignores. It is asked only about those that are new."""
        ignored = set()
        questions: dict[Repository, list[str]] = {}
        for visit in visits:
            for name in visit.found.keys() - {ITSELF, ".git"}:
                earlier = visit.earlier.get(name)
                if earlier and not visit.rules_changed and _is_same_kind(earlier[1], visit.found[name]):
                    if earlier[2] & IGNORED:
                        ignored.add(f"{visit.path}/{name}")
                elif visit.repository:
                    questions.setdefault(visit.repository, []).append(f"{visit.path}/{name}")
        for repository, paths in questions.items():
            ignored |= repository.ignored(paths)
        return ignored

    def _sort_out(self, visit: _Visit, ignored: set[str]) -> list[_Visit]:
        """Gives each of a folder's names an entry, or queues it for reading. Returns the subfolders to visit."""
        below = []
        for name, found in visit.found.items():
            path, stamp = f"{visit.path}/{name}", hash(_telling(found))
            flags = IGNORED if path in ignored else 0
            earlier = visit.earlier.get(name)
            is_plain_file = not (flags or stat.S_ISDIR(found.st_mode) or name == ".git")
            reason = "" if is_plain_file else self._reason_to_skip(visit, name, path in ignored)
            if name == ITSELF:
                visit.entries[name] = (0, versions.of_folder(found.st_mode), self._racy(found))
            elif reason:
                visit.entries[name] = (stamp, versions.skipped(found, reason), flags)
            elif stat.S_ISDIR(found.st_mode):
                visit.entries[name] = (0, SUBFOLDER, 0)
                below.append(_Visit(path, visit.repository, visit.rules_changed))
            elif earlier and (earlier[0], earlier[2]) == (stamp, flags):
                visit.entries[name] = earlier
            else:
                self._unread[path] = (visit, name, stamp, flags)
        return below

    def _reason_to_skip(self, visit: _Visit, name: str, is_ignored: bool) -> str:
        if name == ITSELF:
            return ""
        if name == ".git":
            return versions.REPOSITORY
        if not stat.S_ISDIR(visit.found[name].st_mode):
            return versions.GENERATED if is_ignored and name.endswith(scope.TOOL_FILES) else ""
        path, earlier = f"{visit.path}/{name}", visit.earlier.get(name)
        if path == self._own_store:
            return versions.GENERATED
        if scope.is_tool_folder(path):
            if earlier and not visit.rules_changed and _is_same_kind(earlier[1], visit.found[name]):
                return versions.skip_reason(earlier[1])
            if is_ignored or not (visit.repository and visit.repository.tracks(path)):
                return versions.GENERATED
        has_git = os.access(f"{path}/.git", os.F_OK)
        if has_git and scope.is_linked_worktree(path):
            return versions.WORKTREE
        # A repository that the outer one ignores is still somebody's work.
        if is_ignored and not (has_git and scope.git_folder_of(path)):
            return versions.IGNORED
        return ""

    def _read_files(self) -> None:
        """Gives each queued file its version: git's if it is as committed, and otherwise by saving it."""
        committed = self._committed()
        to_save = []
        for path, (visit, name, stamp, flags) in self._unread.items():
            found = visit.found[name]
            blob, is_known = committed.get(path, ("", False))
            if is_known:
                visit.entries[name] = (stamp, versions.of_content(found.st_mode, blob), flags)
            else:
                to_save.append((bool(blob), found.st_size, path, blob))
        # If time runs out, what is left is what git may have too, and the largest of the rest.
        for _, _, path, blob in sorted(to_save):
            self._save(path, blob)

    def _save(self, path: str, blob: str) -> None:
        visit, name, stamp, flags = self._unread[path]
        found = visit.found[name]
        limit = LARGEST_IGNORED_FILE if flags & IGNORED else objects.LARGEST_FILE
        version = self._saver.save(path, found, limit, in_base=blob or _held_before(visit, name))
        if versions.skip_reason(version) in (versions.LATE, versions.NO_ROOM, versions.UNREADABLE):
            flags |= READ_AGAIN
        visit.entries[name] = (stamp, version, flags | self._racy(found))

    def _committed(self) -> dict[str, tuple[str, bool]]:
        by_repository: dict[Repository, dict[str, os.stat_result]] = {}
        for path, (visit, name, _, _) in self._unread.items():
            if visit.repository and not self._saver.keeps_out(path):
                by_repository.setdefault(visit.repository, {})[path] = visit.found[name]
        committed: dict[str, tuple[str, bool]] = {}
        for repository, files in by_repository.items():
            is_new = repository.root not in self._earlier.repositories
            if is_new or len(files) > FEW_PATHS:
                committed |= repository.committed(files, self._snapshot.base, self._saver)
        return committed

    def _racy(self, found: os.stat_result) -> int:
        """READ_AGAIN if it changed so recently that a second change could leave its times the same."""
        has_fine_clock = found.st_ctime_ns % 1_000_000_000 != 0
        tick = 20_000_000 if has_fine_clock else 2_000_000_000
        return READ_AGAIN if self._started - tick < found.st_ctime_ns < time.time_ns() + tick else 0


def _with_parents(paths: list[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def _lstat(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _held_before(visit: _Visit, name: str) -> str:
    earlier = visit.earlier.get(name)
    return versions.content_id(earlier[1]) if earlier else ""


def _is_same_kind(version: str, found: os.stat_result) -> bool:
    was_folder = version == SUBFOLDER or versions.is_skipped_folder(version)
    return was_folder == stat.S_ISDIR(found.st_mode)


def _rules_changed(visit: _Visit) -> bool:
    """Whether the folder became a repository, or its `.gitignore` changed."""
    if (".git" in visit.found) != (".git" in visit.earlier):
        return ".git" in visit.found
    found, earlier = visit.found.get(".gitignore"), visit.earlier.get(".gitignore")
    if found and earlier:
        return hash(_telling(found)) != earlier[0]
    return bool(found or earlier)


def _packed(visit: _Visit, root: str) -> Folder:
    entries = dict(sorted(visit.entries.items()))
    files = [name for name in entries if not stat.S_ISDIR(visit.found[name].st_mode)]
    subfolders = [f"{visit.path}/{name}" for name, entry in entries.items() if entry[1] == SUBFOLDER]
    noted = stamps.of([visit.found[name] for name in (ITSELF, *files)])
    if any(entry[2] & READ_AGAIN for entry in entries.values()):
        noted = stamps.unknown(1 + len(files))
    folder = f"{visit.path[len(root) + 1 :]}/".lstrip("/")
    watched = "\0".join([folder[:-1] or ".", *(folder + name for name in files)])
    # Version 2 writes equal values as equal bytes.
    return noted, os.fsencode(watched), subfolders, marshal.dumps(entries, 2)
