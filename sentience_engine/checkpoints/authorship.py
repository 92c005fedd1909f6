"""Tells a command's own changes from what the person saved while it ran.

No file says who wrote it. So the evidence is weighed: what the command can reach and is meant to edit, the traces of
editors, when the file was written, and whether the change looks like a program's.
"""

from __future__ import annotations

import os
from bisect import bisect
from fnmatch import fnmatchcase
from functools import cached_property

from sentience_engine.checkpoints import journal, objects, scope, versions
from sentience_engine.checkpoints.comparison import is_overwritten
from sentience_engine.rules.shell import reach

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.checkpoints.contents import Contents
    from sentience_engine.checkpoints.journal import Change, Entry
    from sentience_engine.checkpoints.open_calls import OpenCall, Start

# Commands mostly write as they start or end, and a person at any time.
EDGE_SECONDS = 1.0
LONG_SECONDS = 2 * EDGE_SECONDS
BURST_FILES = 5  # in one second, which a "save all" seldom reaches
FLOOD_FILES = 30  # and this is no person's saving, whatever the command
MOST_READ = 100
_LARGEST_SCRIPT = 100_000
_LOCK_FILES = (".lock", ".lockb", "-lock.json", "-lock.yaml", "/go.sum")
_MANIFESTS = ("/package.json", "/pyproject.toml", "/Cargo.toml", "/go.mod", "/Gemfile", "/Pipfile", "/composer.json")
_SNAPSHOTS = (".snap", ".snap.new", ".ambr", ".golden")
_DATABASES = (".db", ".sqlite", ".sqlite3")
_GENERATORS_MARKS = (b"DO NOT EDIT", b"@generated")
_HEADER_BYTES = 500
_LAYOUT = b" \t\r\"'(),;\\"  # what formatters add and take away, besides line breaks


class Run:
    """One command, from when it `began` to when it `ended`, with the changes that were seen around it."""

    def __init__(self, call: OpenCall, start: Start, entry: Entry, began: float, ended: float) -> None:
        self._call = call
        self._start = start
        self._entry = entry
        self._began = began
        self._ended = ended
        self._reads_left = MOST_READ

    def judged(self) -> list[Change]:
        """The changes, marked where they are more likely the person's, or where nothing tells."""
        return [self._judged(change) for change in self._entry.changes]

    def _judged(self, change: Change) -> Change:
        if change.doubt == journal.UNWATCHED or not change.kind:
            return change
        if self._is_out_of_reach(change):
            return change.replace(doubt=journal.CONCURRENT)
        if self._ended - self._began <= LONG_SECONDS or not _may_be_a_save(change):
            return change
        from sentience_engine.checkpoints import editors

        if editors.is_companion(change.path) or versions.content_id(change.new) in self._saved_in_editors:
            return change.replace(doubt=journal.CONCURRENT)
        if self._is_evidently_own(change):
            return change
        if self._looks_like_a_program(change, editors.is_open(change.path)) or self._content_tells(change):
            return change.replace(unproven=True)
        return change.replace(doubt=journal.CONCURRENT)

    def _is_out_of_reach(self, change: Change) -> bool:
        if self._call.reach != reach.NAMED:
            return False
        # A name alone is enough, since a `cd` may have failed, and so is its start, as for a backup.
        return not any(f"/{os.path.basename(path)}" in change.path for path in self._call.named)

    def _is_evidently_own(self, change: Change) -> bool:
        if change.path in self._call.named and (change.old is None or self._is_at_edge(change)):
            return True
        return change.path.endswith(_LOCK_FILES)

    def _looks_like_a_program(self, change: Change, is_in_editor: bool) -> bool:
        if self._written_with(change) >= FLOOD_FILES:
            return True
        if is_in_editor:
            return False
        if self._is_a_tools_output(change) or self._is_aimed_at(change):
            return True
        if self._call.reach == reach.CHECKS and change.old is not None:
            return False
        return self._is_at_edge(change) or self._written_with(change) >= BURST_FILES

    def _is_a_tools_output(self, change: Change) -> bool:
        """Whether it is a file that tests, builds or package managers write."""
        if change.path.endswith(_MANIFESTS):
            return any(path.endswith(_LOCK_FILES) for path in self._times)
        if change.path.endswith(_DATABASES):
            return change.old is None  # one that was there may be filled by a server of the person's
        if change.ignored and scope.is_disposable(change.path, self._call.root):
            return True
        return change.path.endswith(_SNAPSHOTS) or scope.is_log(change.path)

    def _is_aimed_at(self, change: Change) -> bool:
        if change.named and self._is_at_edge(change):
            return True
        return any(fnmatchcase(change.path, each) for each in self._aims)

    def _is_at_edge(self, change: Change) -> bool:
        return not self._began + EDGE_SECONDS < self._times[change.path] < self._ended - EDGE_SECONDS

    def _written_with(self, change: Change) -> int:
        """How many files changed in the second around this one."""
        moment = self._times[change.path]
        return bisect(self._sorted_times, moment + 0.5) - bisect(self._sorted_times, moment - 0.5)

    def _content_tells(self, change: Change) -> bool:
        """Whether it was generated or formatted, or destroyed what was there. That is what a restore is wanted for."""
        self._reads_left -= 1
        if self._reads_left < 0:
            return False
        new = self._contents.get(change.new) or b""
        if any(mark in new[:_HEADER_BYTES] for mark in _GENERATORS_MARKS):
            return True
        if not versions.is_file(change.old):
            return False
        old = self._contents.get(change.old)
        if old and _is_only_formatted(old, new):
            return True
        return is_overwritten(change, self._contents.get) or self._came_from_git(change)

    def _came_from_git(self, change: Change) -> bool:
        from sentience_engine.checkpoints import git

        root = max((each for each in self._start.heads if change.path.startswith(f"{each}/")), key=len, default="")
        if not root:
            return False
        git_folder, _, commit, _ = self._start.heads[root]
        keepers = [commit or "HEAD"]
        if not any(move.commits for move in self._entry.heads):  # a commit takes in the person's saves too
            keepers += ["HEAD", ":0"]
        try:
            blobs = git.look_up(git_folder, [f"{keeper}:{change.path[len(root) + 1 :]}" for keeper in keepers])
        except OSError:
            return False
        return any(blob == versions.content_id(change.new) for blob, _ in blobs.values())

    @cached_property
    def _aims(self) -> list[str]:
        """Patterns for the files that the command, or a script that it runs, is meant to edit."""
        from sentience_engine.rules.scope import Places
        from sentience_engine.rules.shell.aims import aims_of_script

        patterns = list(self._call.aims)
        for folder, name in self._call.scripts:
            try:
                source = objects.read_file(os.path.realpath(os.path.join(folder, name)), 0, _LARGEST_SCRIPT)
            except (OSError, ValueError):
                continue
            places = Places(folder, self._call.root, os.path.expanduser("~"))
            patterns += aims_of_script(name, source.decode(errors="replace"), places)
        return patterns

    @cached_property
    def _times(self) -> dict[str, float]:
        return {change.path: change.happened_at() for change in self._entry.changes if change.kind}

    @cached_property
    def _sorted_times(self) -> list[float]:
        return sorted(self._times.values())

    @cached_property
    def _saved_in_editors(self) -> set[str]:
        from sentience_engine.checkpoints import editors

        return editors.saved_since(self._began)

    @cached_property
    def _contents(self) -> Contents:
        from sentience_engine.checkpoints import git
        from sentience_engine.checkpoints.contents import Contents

        return Contents.of([self._entry], git.TIME_CAP)


def _may_be_a_save(change: Change) -> bool:
    """Whether it brought new content. Undoing a deletion, a move or a change of mode takes nothing from anybody."""
    content_id = versions.content_id(change.new)
    is_same = bool(content_id) and content_id == versions.content_id(change.old)
    return versions.is_file(change.new) and not (change.moved_from or is_same)


def _is_only_formatted(old: bytes, new: bytes) -> bool:
    """Whether only the layout differs, or the order of the lines, as when imports are sorted."""
    old_lines, new_lines = (side.translate(None, _LAYOUT).split() for side in (old, new))
    return b"".join(old_lines) == b"".join(new_lines) or sorted(old_lines) == sorted(new_lines)
