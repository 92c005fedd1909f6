"""Compares and merges files line by line, as bytes."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from io import BytesIO
from typing import NamedTuple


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
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    return [Edit(*(head + n for n in places)) for kind, *places in matcher.get_opcodes() if kind != "equal"]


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
