"""Compares and merges files line by line, as bytes."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from io import BytesIO
from typing import NamedTuple

# Starts a stand-in for a line that a log never showed.
UNKNOWN = b"\x1a\x1a"
_MOST_PAIRS_COMPARED = 250_000
_MOST_EQUAL_PAIRS = 2_000_000
_CONTROL_DIGITS = bytes.maketrans(b"0123456789", bytes(range(14, 24)))


class Edit(NamedTuple):
    """The old lines from `start` to `end` became the new ones from `new_start` to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def split(content: bytes) -> list[bytes]:
    """Lines with their ends. As in git, only a line feed ends one."""
    return BytesIO(content).readlines()


def edits(old: Sequence[bytes], new: Sequence[bytes]) -> list[Edit]:
    """What turns one list of lines into another."""
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[-1 - n] != new[-1 - n]), shorter - head)
    found = _differing(old, new, Edit(head, len(old) - tail, head, len(new) - tail))
    return [finer for edit in found for finer in _differing(old, new, edit)]


def _differing(old: Sequence[bytes], new: Sequence[bytes], within: Edit) -> list[Edit]:
    """In a long stretch, difflib is quick only if it passes over common lines such as blank ones."""
    old, new = old[within.start : within.end], new[within.new_start : within.new_end]
    matcher = SequenceMatcher(None, old, new, autojunk=len(old) * len(new) > _MOST_PAIRS_COMPARED)
    places = vars(matcher)["b2j"]  # where each line that it does not pass over is in the new lines
    if sum(len(places.get(line, ())) for line in old) > _MOST_EQUAL_PAIRS:
        return [within]  # so repetitive that it would take minutes; replacing it all is still right
    return [
        Edit(within.start + start, within.start + end, within.new_start + new_start, within.new_start + new_end)
        for kind, start, end, new_start, new_end in matcher.get_opcodes()
        if kind != "equal"
    ]


def stand_in(number: int) -> bytes:
    """A line that equals no other, and in which no edit's text is found."""
    return UNKNOWN + (b"%d\n" % number).translate(_CONTROL_DIGITS)


def edits_around_unknown(old: Sequence[bytes], new: Sequence[bytes]) -> list[Edit]:
    """Like `edits`, for two lists with the same stand-ins, which no edit may touch."""
    old_stops, new_stops = ([n for n, line in enumerate(side) if line.startswith(UNKNOWN)] for side in (old, new))
    found, start, new_start = [], 0, 0
    for stop, new_stop in zip([*old_stops, len(old)], [*new_stops, len(new)], strict=False):
        if old[start:stop] != new[new_start:new_stop]:
            for a, b, c, d in edits(old[start:stop], new[new_start:new_stop]):
                found.append(Edit(start + a, start + b, new_start + c, new_start + d))
        start, new_start = stop + 1, new_stop + 1
    return found


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """The base with both sides' edits. None if two of them touch, since then nobody can say what is meant."""
    base_lines = split(base)
    replacements = set()
    for side in (split(ours), split(theirs)):
        for edit in edits(base_lines, side):
            replacements.add((edit.start, edit.end, b"".join(side[edit.new_start : edit.new_end])))
    merged, position = [], -1
    for start, end, text in sorted(replacements):
        if start <= position:
            return None
        merged += [*base_lines[max(position, 0) : start], text]
        position = end
    return b"".join([*merged, *base_lines[max(position, 0) :]])
