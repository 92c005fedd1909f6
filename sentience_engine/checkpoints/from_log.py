"""Rebuilds diffs from the edits that an agent's log reports, for calls that have no checkpoint.

A log may give a whole file, hunks with line numbers, or only the replaced passage. Lines that it never shows are
stood in for, so that hunks keep their places and add up to a net diff.
"""

from __future__ import annotations

import re
import stat
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from sentience_engine.checkpoints import lines
from sentience_engine.checkpoints.net import FileDiff
from sentience_engine.model.tools import FileEdit

NOT_LOGGED = "the log does not have its content"
NO_PLACE = "the log does not say where in the file this is"
NO_EARLIER = "the log does not say what the file held before"

_MODE = stat.S_IFREG | 0o644
_HUNK_HEADER = re.compile(rb"@@(?: -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@)?")
_LAST_LINE = 2_000_000


class Hunk(NamedTuple):
    start: int | None  # how many lines of the old file come before it
    old: list[bytes]
    new: list[bytes]


def hunks_of(edit: FileEdit) -> list[Hunk]:
    """Those that show a change. Masking can leave one with none, and the edit's own texts then say more."""
    hunks: list[Hunk] = []
    sides: list[list[bytes]] = []
    for line in lines.split(_bytes(edit.hunks)):
        header = _HUNK_HEADER.match(line)
        if header:
            hunks.append(Hunk(_start_of(header), [], []))
        elif hunks and line.startswith(b"\\"):  # no line feed at the end of the file
            for side in sides:
                side[-1] = side[-1].removesuffix(b"\n")
        elif hunks:
            sides = {b"-": [hunks[-1].old], b"+": [hunks[-1].new]}.get(line[:1], [hunks[-1].old, hunks[-1].new])
            for side in sides:
                side.append(line[1:] or b"\n")
    return [hunk for hunk in hunks if hunk.old != hunk.new]


def file_diffs(edits: Iterable[tuple[str, FileEdit]]) -> list[FileDiff]:
    """The diffs of some calls' edits, by path. A file has a further one wherever it changed unseen in between."""
    stretches: dict[str, list[_Stretch]] = {}
    for call_id, edit in edits:
        own = stretches.setdefault(edit.path, [])
        if not (own and own[-1].continue_with(edit)):
            own.append(_Stretch(edit))
        own[-1].calls[call_id] = None
        if edit.moved_to:
            own[-1].path = edit.moved_to
            stretches.setdefault(edit.moved_to, []).append(own.pop())
    diffs = [stretch.diff() for _, own in sorted(stretches.items()) for stretch in own]
    return [diff for diff in diffs if diff.old != diff.new or diff.missing or diff.change == "renamed"]


class _Stretch:
    """Edits to one file of which each starts where the last one ended."""

    def __init__(self, edit: FileEdit) -> None:
        self.old_path = self.path = edit.path
        self.calls: dict[str, None] = {}
        self.old: list[bytes] = []
        self.new: list[bytes] = []
        self.existed = edit.change != "added"
        self.exists = True
        self.is_whole = False  # `new` is all of the file
        self.missing = self.remark = ""
        self._stand_ins = map(lines.stand_in, count())
        if edit.file_before is not None or not self.existed:
            self.old = lines.split(_bytes(edit.file_before or ""))
            self.new, self.is_whole = list(self.old), True
        if not self._apply(edit):
            self._begin_without_place(edit)

    def continue_with(self, edit: FileEdit) -> bool:
        """Applies an edit, unless it shows that the file was not as this stretch left it."""
        if self.missing or self.exists == (edit.change == "added"):
            return False
        if self._is_undone_by(edit):
            return self._replace(edit)
        if edit.file_before is not None and not self._learn(lines.split(_bytes(edit.file_before))):
            return False
        return self._apply(edit)

    def diff(self) -> FileDiff:
        return FileDiff(
            path=self.path,
            old_path=self.old_path,
            old_mode=_MODE if self.existed else 0,
            new_mode=_MODE if self.exists else 0,
            old=b"".join(self.old) if self.existed else None,
            new=b"".join(self.new) if self.exists else None,
            calls=list(self.calls),
            missing=self.missing,
            remarks=[self.remark] if self.remark else [],
            from_log=True,
        )

    def _is_undone_by(self, edit: FileEdit) -> bool:
        """Whether an edit puts back a passage whose place is not known. Then no place is needed."""
        if self.remark != NO_PLACE or not edit.old:
            return False
        return b"".join(self.new).replace(_bytes(edit.old), _bytes(edit.new)) == b"".join(self.old)

    def _apply(self, edit: FileEdit) -> bool:
        hunks = hunks_of(edit)
        if self.is_whole and edit.change == "deleted":
            self.new, self.exists = [], False
            return True
        if self.remark:  # line numbers mean nothing here
            return self._replace(edit)
        is_numbered = bool(hunks) and all(hunk.start is not None for hunk in hunks)
        if is_numbered and not self._fit(hunks):
            return False
        # The edit's own text is exact, where a client's hunks may have spaces for tabs.
        if self.is_whole and self._replace(edit):
            return True
        if is_numbered:
            self._splice(hunks)
            self.exists = edit.change != "deleted"
            return True
        return self._replace(edit) or (edit.change == "renamed" and not (hunks or edit.new))

    def _replace(self, edit: FileEdit) -> bool:
        text, old, new = b"".join(self.new), _bytes(edit.old), _bytes(edit.new)
        if (edit.whole_file and (self.is_whole or self.remark == NO_EARLIER)) or (edit.change == "added" and new):
            text = new
        elif old and (text.count(old) == 1 or (old in text and edit.every_match)):
            text = text.replace(old, new)
        else:
            return False
        self.new, self.exists = lines.split(text), True
        return True

    def _fit(self, hunks: list[Hunk]) -> bool:
        """Whether the hunks' old lines are the file's. If so, the lines that were unknown are filled in."""
        shown = {(hunk.start or 0) + n: line for hunk in hunks for n, line in enumerate(hunk.old)}
        length = max((hunk.start or 0) + len(hunk.old) for hunk in hunks)
        return self._fill(shown, length)

    def _learn(self, whole: list[bytes]) -> bool:
        if self.remark or len(whole) < len(self.new) or not self._fill(dict(enumerate(whole)), len(whole)):
            return False
        if self.is_whole:
            return self.new == whole
        exact = dict(zip(self.new, whole, strict=True))
        self.old, self.new, self.is_whole = [exact.get(line, line) for line in self.old], whole, True
        return True

    def _fill(self, shown: dict[int, bytes], length: int) -> bool:
        if self.is_whole and length > len(self.new):
            return False
        known = [(self.new[n], line) for n, line in shown.items() if n < len(self.new)]
        if any(ours.split() != theirs.split() and not ours.startswith(lines.UNKNOWN) for ours, theirs in known):
            return False
        further = [next(self._stand_ins) for _ in range(length - len(self.new))]
        self.old, self.new = self.old + further, self.new + further
        found = {self.new[n]: line for n, line in shown.items() if self.new[n].startswith(lines.UNKNOWN)}
        self.old, self.new = ([found.get(line, line) for line in side] for side in (self.old, self.new))
        return True

    def _splice(self, hunks: list[Hunk]) -> None:
        for hunk in sorted(hunks, reverse=True):
            start = hunk.start or 0
            for edit in reversed(lines.edits(hunk.old, hunk.new)):
                self.new[start + edit.start : start + edit.end] = hunk.new[edit.new_start : edit.new_end]

    def _begin_without_place(self, edit: FileEdit) -> None:
        self.exists, self.is_whole = edit.change != "deleted", False
        found = list(passages(edit))
        if edit.whole_file:
            self.old, self.new, self.remark = [], lines.split(_bytes(edit.new)), NO_EARLIER
        elif found:
            gaps = [next(self._stand_ins) for _ in found]
            self.old = [line for gap, (old, _) in zip(gaps, found, strict=True) for line in (*lines.split(old), gap)]
            self.new = [line for gap, (_, new) in zip(gaps, found, strict=True) for line in (*lines.split(new), gap)]
            self.remark = NO_PLACE
        else:
            self.missing = NOT_LOGGED


def passages(edit: FileEdit) -> Iterator[tuple[bytes, bytes]]:
    """Each stretch of lines that an edit replaces, with what takes its place."""
    pairs = [(b"".join(hunk.old), b"".join(hunk.new)) for hunk in hunks_of(edit)]
    if not pairs and (edit.old or edit.new):
        pairs = [(_bytes(edit.old), _bytes(edit.new))]
    for old, new in pairs:
        yield _ended(old), _ended(new)


def _ended(text: bytes) -> bytes:
    return text + b"\n" if text and not text.endswith(b"\n") else text


def _start_of(header: re.Match[bytes]) -> int | None:
    if header[1] is None or int(header[1][:9]) > _LAST_LINE:
        return None
    first = int(header[1])
    return first if header[2] == b"0" else max(first - 1, 0)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
