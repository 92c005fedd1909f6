"""Follows a file's lines through a series of rewrites, to say who wrote each line that it has now."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Generic, TypeVar

from sentience_engine.checkpoints import lines

Author = TypeVar("Author")
# A shorter line, such as a lone brace, says nothing about where it came from.
TELLING_LENGTH = 12


@dataclass(frozen=True)
class Rewrite(Generic[Author]):
    """A change to a file: of all of it, or of one passage whose place is not known."""

    author: Author | None  # None for one that only brought in what git had, as a checkout does
    old: bytes | None  # None if it is not known
    new: bytes
    is_passage: bool = False


def authors(rewrites: Iterable[Rewrite[Author]], content: bytes) -> list[Author | None]:
    """Who wrote each line of `content`. None where it was none of the rewrites."""
    file: _File[Author] = _File()
    for rewrite in rewrites:
        if rewrite.is_passage:
            file.replace_passage(rewrite)
            continue
        if rewrite.old is not None:
            file.become(_keys(rewrite.old), author=None)
        file.become(_keys(rewrite.new), rewrite.author)
    file.become(_keys(content), author=None)
    return file.authors


class _File(Generic[Author]):
    """A file as far as it is known, with an author for each line."""

    def __init__(self) -> None:
        self.lines: list[bytes] = []
        self.authors: list[Author | None] = []
        # A line that comes back, after a move, a stash or a checkout, keeps its author.
        self._seen: dict[bytes, Author | None] = {}
        self._passages: list[tuple[list[bytes], list[Author | None]]] = []

    def become(self, new: list[bytes], author: Author | None) -> None:
        self.authors = self._carried(self.lines, self.authors, new, author)
        self.lines = new
        for passage, passage_authors in self._passages:
            self._place(passage, passage_authors)
        self._passages = []
        self._remember(self.lines, self.authors)

    def replace_passage(self, rewrite: Rewrite[Author]) -> None:
        """Replaces the passage where it is found. Otherwise it is looked for when the file is next seen whole."""
        old, new = _keys(rewrite.old or b""), _keys(rewrite.new)
        for known, known_authors in (*reversed(self._passages), (self.lines, self.authors)):
            start = _find(old, known)
            if start is not None:
                end = start + len(old)
                new_authors = self._carried(old, known_authors[start:end], new, rewrite.author)
                known[start:end], known_authors[start:end] = new, new_authors
                break
        else:
            new_authors = self._carried(old, [self._seen.get(line) for line in old], new, rewrite.author)
            self._passages.append((new, new_authors))
        self._remember(new, new_authors)

    def _place(self, passage: list[bytes], passage_authors: list[Author | None]) -> None:
        """Gives the passage's authors to the runs of its lines that the file has: all of it, or with a telling line."""
        start = _find(passage, self.lines)
        runs = [(0, start, len(passage))] if start is not None else []
        if not runs:
            blocks = SequenceMatcher(None, passage, self.lines).get_matching_blocks()
            runs = [(a, b, size) for a, b, size in blocks if any(map(_is_telling, passage[a : a + size]))]
        for own, theirs, size in runs:
            for n in range(size):
                self.authors[theirs + n] = passage_authors[own + n] or self.authors[theirs + n]

    def _carried(
        self, old: list[bytes], old_authors: Sequence[Author | None], new: list[bytes], author: Author | None
    ) -> list[Author | None]:
        """The authors of the new lines: the old one where a line stays or comes back, and otherwise `author`."""
        carried: list[Author | None] = []
        position, old_counts, new_counts = 0, Counter(old), Counter(new)
        for edit in lines.edits(old, new):
            carried += old_authors[position : edit.start]
            for line in new[edit.new_start : edit.new_end]:
                is_copy = new_counts[line] > old_counts[line] > 0
                carried.append(author if is_copy else self._seen.get(line, author))
            position = edit.end
        return carried + list(old_authors[position:])

    def _remember(self, some: list[bytes], their_authors: Sequence[Author | None]) -> None:
        self._seen |= {line: author for line, author in zip(some, their_authors, strict=True) if _is_telling(line)}


def _keys(content: bytes) -> list[bytes]:
    """Lines without their white space, so that a formatter takes nobody's line."""
    return [b"".join(line.split()) for line in lines.split(content.removeprefix(BOM_UTF8))]


def _is_telling(line: bytes) -> bool:
    return len(line) >= TELLING_LENGTH


def _find(passage: list[bytes], within: list[bytes]) -> int | None:
    """Where a passage starts, if it is there exactly once."""
    if not any(passage):
        return None
    starts = [n for n, line in enumerate(within) if line == passage[0] and within[n : n + len(passage)] == passage]
    return starts[0] if len(starts) == 1 else None
