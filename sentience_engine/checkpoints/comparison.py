"""Looks at the paths that a call names when it starts and when it ends, and says what differs."""

from __future__ import annotations

import os
import time

from sentience_engine.checkpoints import journal, layout, named, versions
from sentience_engine.checkpoints.journal import Change, HeadMove
from sentience_engine.checkpoints.open_calls import Start
from sentience_engine.rules.scope import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sentience_engine.checkpoints.open_calls import OpenCall
    from sentience_engine.checkpoints.snapshots import Difference, Snapshot

_SEPARATORS = bytes.maketrans(b"\"'`,;:()[]{}<>", b" " * 14)


def look_before(call: OpenCall, watched: list[str]) -> Start:
    base = layout.new_base()
    seen = named.read(watched, base, call.saver(named.SECONDS))
    recent = [] if call.in_part else named.written_since(seen, journal.began(call.session_id) or call.started)
    return Start(
        watched=watched,
        versions=seen,
        missing_folders=named.missing_folders(watched),
        recent=recent,
        base=base,
        heads={},
        gap="",
        time=time.time(),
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
        self._compare()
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
        return []

    def _is_moved_in(self, change: Change) -> bool:
        """Whether a file is older than the call, and yet its bytes were nowhere to be seen at the start."""
        content_id = versions.content_id(change.new)
        if not (content_id and self._call.keep and _was_moved(change, self._call.started - versions.CLOCK_TICK)):
            return False
        if any(version.endswith(content_id) for version in self._start.versions.values()):
            return False
        return not any(snapshot.holds(content_id) for snapshot in self._earlier)

    def _compare(self) -> None:
        start = self._start
        now = named.read(list(start.watched), start.base, self._call.saver(named.SECONDS))
        now = named.made_folders(list(start.missing_folders)) | now
        for path, old, new, _ in named.differences(start.versions, now):
            self._differences[path] = (path, old, new, self._is_ignored(path))

    def _is_ignored(self, path: str) -> bool:
        """Of a named path. A scan knows, if it saw the path. Inside a scanned tree, git ignores the others."""
        if path in self._differences:
            *_, is_ignored = self._differences[path]
            return is_ignored
        return any(inside(path, snapshot.root) for snapshot in self.scanned)


def is_overwritten(change: Change, read: Callable[[str | None], bytes | None]) -> bool:
    """Whether most of the file's lines are gone, and at least half of its words. `read` gives a version's bytes."""
    old, new = read(change.old) or b"", read(change.new) or b""
    old_lines = squeezed(old)
    if len(old_lines & squeezed(new)) * 2 >= len(old_lines):
        return False
    old_words, new_words = (set(side.translate(_SEPARATORS).split()) for side in (old, new))
    return len(old_words & new_words) * 2 <= len(old_words)


def only_adds(change: Change, read: Callable[[str | None], bytes | None]) -> bool:
    """Whether the file is known to be text, and to have all of its lines still."""
    old = read(change.old)
    if old is None or b"\0" in old:
        return False
    new = read(change.new)
    return new is not None and squeezed(old) <= squeezed(new)


def squeezed(content: bytes) -> set[bytes]:
    """The lines that are not blank, without their white space."""
    return set(content.translate(None, b" \t\r").split(b"\n")) - {b""}


def _was_moved(change: Change, started: float) -> bool:
    """Whether the file that is now at a path existed under some other name before `started`."""
    try:
        found = os.lstat(change.path)
        if found.st_mtime >= started or found.st_nlink > 1:
            return False
        if change.old and os.lstat(os.path.dirname(change.path)).st_mtime < started:
            return False  # it was written in place
        from sentience_engine.system.statx import birth_time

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
