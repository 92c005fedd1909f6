"""What the searches for secrets share.

One pass finds every hint: a plain substring without which a pattern cannot match. A pattern is compiled and tried
only where its hint stands, so most texts need none. To stay linear, a repeat that can fail is bounded or possessive.
"""

from __future__ import annotations

import re
from functools import cache

from sentience_engine.system.substrings import Substrings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

Secret = tuple[int, int, str]  # start, end and kind
Hints = dict[str, list[int]]  # where each hint that was found starts

ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"


class HintFinder:
    """Finds lower-case ASCII hints in any letter case."""

    def __init__(self, hints: Iterable[str], also_needs: dict[str, str]) -> None:
        self._also_needs = also_needs
        self._hints = Substrings(hints)

    def find(self, text: str) -> Hints:
        found = self._hints.starts_in(text.encode("ascii", "replace").lower())  # one byte for each character
        if self._also_needs.keys().isdisjoint(found):
            return found
        return {hint: starts for hint, starts in found.items() if self._also_needs.get(hint, "") in text}


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """In these patterns only ASCII makes a word, so a Chinese character ends one."""
    return re.compile(pattern, re.ASCII)
