"""What the searches for secrets share.

One pass finds every hint: a plain substring without which a pattern cannot match. A pattern is compiled and tried
only where its hint stands, so most texts need none. To stay linear, a repeat that can fail is bounded or possessive.
"""

from __future__ import annotations

import re
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ahocorasick_rs import BytesAhoCorasick

Secret = tuple[int, int, str]  # start, end and kind
Hints = dict[str, list[int]]  # where each hint that was found starts

ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
# Searching this many characters for one hint at a time takes as long as loading the automaton.
_WORTH_AN_AUTOMATON = 20_000


class HintFinder:
    """Finds lower-case ASCII hints in any letter case. A hook's few words do not pay for the automaton."""

    def __init__(self, hints: Iterable[str], also_needs: dict[str, str]) -> None:
        self._also_needs = also_needs
        self._hints = list(set(hints))
        self._searched = 0
        self._automaton: BytesAhoCorasick | None = None

    def find(self, text: str) -> Hints:
        lowered = text.encode("ascii", "replace").lower()  # one byte for each character
        self._searched += len(lowered) + 100
        if self._searched < _WORTH_AN_AUTOMATON:
            found = self._one_at_a_time(lowered.decode())
        else:
            found = self._all_at_once(lowered)
        for hint in self._also_needs.keys() & found.keys():
            if self._also_needs[hint] not in text:
                del found[hint]
        return found

    def _one_at_a_time(self, lowered: str) -> Hints:
        return {hint: list(positions(hint, lowered)) for hint in self._hints if hint in lowered}

    def _all_at_once(self, lowered: bytes) -> Hints:
        if self._automaton is None:
            from ahocorasick_rs import BytesAhoCorasick, Implementation

            self._automaton = BytesAhoCorasick(map(str.encode, self._hints), implementation=Implementation.DFA)
        found: Hints = {}
        for number, start, _ in self._automaton.find_matches_as_indexes(lowered, overlapping=True):
            found.setdefault(self._hints[number], []).append(start)
        return found


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """In these patterns only ASCII makes a word, so a Chinese character ends one."""
    return re.compile(pattern, re.ASCII)


def positions(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + 1)
