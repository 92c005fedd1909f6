"""Diffs, for the commands, the app and the export."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING

from sentience_engine.checkpoints import lines, patch
from sentience_tui.views.pane import BLANK, Line, Span, sentence, width_of
from sentience_tui.views.syntax import Highlighter
from sentience_tui.views.text import one_line, short_path

if TYPE_CHECKING:
    from sentience_engine.checkpoints.ignored_folders import Unsaved
    from sentience_engine.checkpoints.net import FileDiff

PARTIAL = "partial: rebuilt from the agent's log, which misses what commands and scripts changed"
LETTERS = {"added": ("A", "good"), "modified": ("M", "medium"), "deleted": ("D", "bad"), "renamed": ("R", "accent")}
MOST_LINES = 1500
_MOST_NAMED = 5
_LONGEST_LINE = 1000
_MOST_AT_ONCE = 2000  # lines of one hunk
_NEAR_LINES = 60
_FARTHEST_LINES = 200
_LINE_KINDS = {"+": "added", "-": "removed", "@": "place"}
_BAR = (" │ ", "muted")


class CodeLine(Line):
    """A line of a diff. Its tint fills each of its rows."""

    __slots__ = ()

    @property
    def sign(self) -> str:
        return self.left[-1][0]

    @property
    def kind(self) -> str:
        return _LINE_KINDS.get(self.sign, "kept")

    def layout(self, width: int) -> list[list[Span]]:
        rows = [[(one_line(text), style) for text, style in (*self.left, *self.whole)]]
        if width_of(rows[0]) > width:
            rows = super().layout(width)
        return [[*row, (" " * (width - width_of(row)), self.kind)] for row in rows]


def line_counts(added: int | None, removed: int | None) -> tuple[Span, ...]:
    if added is None or removed is None:
        return ()
    return (f"  +{added:,}", "good" if added else "muted"), (f" -{removed:,}", "bad" if removed else "muted")


def heading(diff: FileDiff, root: str | None) -> Line:
    letter, style = LETTERS[diff.change]
    name = short_path(diff.path, root)
    if diff.change == "renamed":
        name = f"{short_path(diff.old_path, root)} → {name}"
    counts = () if diff.missing or diff.is_binary else line_counts(diff.added, diff.removed)
    return Line(((f" {letter} ", style),), (name, "heading"), counts, keep_end=True)


def remarks(diff: FileDiff) -> list[str]:
    """What there is to say of a diff besides its lines."""
    said = list(diff.remarks)
    if diff.missing:
        said.append(f"no diff: {diff.missing}")
    elif diff.is_binary:
        said.append(f"binary, {len(diff.old or b''):,} → {len(diff.new or b''):,} bytes")
    elif diff.is_masked and diff.change == "modified" and not diff.edits and diff.old_mode == diff.new_mode:
        said.append("only masked text differs")
    if stat.S_ISLNK(diff.new_mode or diff.old_mode):
        said.append("a symbolic link")
    elif diff.old_mode and diff.new_mode and diff.old_mode != diff.new_mode:
        said.append(f"mode {stat.S_IMODE(diff.old_mode):o} → {stat.S_IMODE(diff.new_mode):o}")
    return said


def unsaved_remark(unsaved: Unsaved, root: str) -> str:
    """What there is to say of an ignored folder that calls wrote in or removed."""
    said = f"{short_path(unsaved.folder, root)}/ is an ignored folder, with no checkpoint"
    if unsaved.is_gone:
        return f"{said}. It was deleted or moved"
    paths = list(dict.fromkeys([*unsaved.lost, *unsaved.paths]))
    if not paths:
        return f"{said}, and too large to tell what changed in it"
    names = [_unsaved_name(path, root) for path in paths[:_MOST_NAMED]]
    if len(paths) > _MOST_NAMED:
        names.append(f"{len(paths) - _MOST_NAMED:,} more")
    doubt = ". Not every deletion there can be seen" if unsaved.lost else ""
    return f"{said}. Changed there during these calls: {', '.join(names)}{doubt}"


def _unsaved_name(path: str, root: str) -> str:
    name = short_path(path, root)
    return f"{name}/ (something may have been deleted from it)" if os.path.isdir(path) else name


def code_lines(diff: FileDiff, highlighter: Highlighter) -> Iterator[CodeLine]:
    """A diff's hunks to show, with very long lines cut."""
    old = lines.split(diff.old or b"") if diff.edits else []
    above: list[str] = []
    for is_heading, group in groupby(map(_shown, patch.hunk_lines(diff)), lambda line: line.startswith("@")):
        while some := list(islice(group, _MOST_AT_ONCE)):
            yield from signed(some, diff.path, highlighter, above)
            above = _leading_to(some[0], old) if is_heading else []


def signed(some: Sequence[str], path: str, highlighter: Highlighter, above: Sequence[str] = ()) -> Iterator[CodeLine]:
    """A line that wraps repeats its sign, so that the rest cannot pass for an unchanged line."""
    for line, pieces in zip(some, highlighter.hunk(path, some, above), strict=True):
        kind = _LINE_KINDS.get(line[:1], "kept")
        spans = tuple((text, f"{kind}.{token}" if token else kind) for text, token in pieces)
        yield CodeLine((_BAR, (line[:1], f"{kind}.sign")), whole=spans)


def _shown(raw: bytes) -> str:
    line = raw.decode(errors="replace").removesuffix("\n").removesuffix("\r")
    line = line[:1] + line[1:].expandtabs(4)
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def _leading_to(heading: str, old: list[bytes]) -> list[str]:
    """The lines above a hunk, from the file's top if that is near, or else from where a top-level block starts."""
    end = max(int(heading.split()[1].partition(",")[0].removeprefix("-")) - 1, 0)
    start = 0
    if end > _NEAR_LINES:
        nearest_first = range(min(end, len(old) - 1), max(end - _FARTHEST_LINES, 0), -1)
        start = next((at for at in nearest_first if old[at][:1].strip() and not old[at - 1].strip()), end)
    return [_shown(b" " + line)[1:] for line in old[start:end] if not line.startswith(lines.UNKNOWN)]


def diff_lines(diffs: Sequence[FileDiff], root: str | None, most: int | None = MOST_LINES) -> Iterator[Line]:
    """Each file's heading, remarks and hunks, up to `most` lines in all."""
    everything = _all_lines(diffs, root)
    yield from islice(everything, most)
    if next(everything, None):
        yield sentence("There is more. To print it all, run: sentience diff", "muted")


def _all_lines(diffs: Sequence[FileDiff], root: str | None) -> Iterator[Line]:
    highlighter = Highlighter()
    for position, diff in enumerate(diffs):
        if position:
            yield BLANK
        yield heading(diff, root)
        yield from (sentence(remark, "muted", ("   ", "")) for remark in remarks(diff))
        yield from code_lines(diff, highlighter)
