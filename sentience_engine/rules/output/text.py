"""An output, prepared so that many patterns can be tried on it cheaply."""

from __future__ import annotations

import re
from functools import cache

from sentience_engine.masking.colours import without_colours
from sentience_engine.system.substrings import Substrings

HEAD_LENGTH = 20_000
TAIL_LENGTH = 40_000
LONGEST_LINE = 400

# What task runners put before each line: mise, turbo and pnpm, Compose, a Docker build, Maven.
_LABEL = r"(?:\[[\w:@/. -]{1,40}\] +(?:\| )?|[@\w/.-]+[: ](?:test|check|e2e)[\w:-]*: |[\w.-]+ +\| |#\d+ [\d.]+ )"


class Wordings:
    """Ways to word a line. Each is a hint that the line must hold, and a pattern for its start."""

    def __init__(self, *entries: tuple[str, str]) -> None:
        self.entries = entries
        self.hints = frozenset(hint for hint, _ in entries)
        self.search = Substrings(self.hints)


def search_together(*all_wordings: Wordings) -> None:
    """Lets one pass over an output find the hints of all of these."""
    search = Substrings(hint for wordings in all_wordings for hint in wordings.hints)
    for wordings in all_wordings:
        wordings.search = search


class OutputText:
    """The two ends of an output, without colours."""

    def __init__(self, output: str) -> None:
        if len(output) > HEAD_LENGTH + TAIL_LENGTH:
            head = output[:HEAD_LENGTH].rpartition("\n")[0]
            tail = output[-TAIL_LENGTH:].partition("\n")[2]
            output = f"{head}\n{tail}"
        self.text = without_colours(output)
        self._lines: list[str] = []
        self._found: dict[Substrings, set[str]] = {}

    @property
    def lines(self) -> list[str]:
        if not self._lines:
            self._lines = self.text.splitlines()
        return self._lines

    def matches(self, wordings: Wordings) -> list[re.Match[str]]:
        """The lines that are worded in one of these ways, each with the first that fits."""
        if wordings.search not in self._found:
            self._found[wordings.search] = wordings.search.found_in(self.text)
        hints = self._found[wordings.search]
        if hints.isdisjoint(wordings.hints):
            return []
        found: dict[int, re.Match[str]] = {}  # by line
        for hint, pattern in wordings.entries:
            if hint not in hints:  # its pattern is not even compiled
                continue
            match = _compiled(pattern).match
            for number, line in enumerate(self.lines):
                if hint in line and number not in found:
                    matched = match(line[:LONGEST_LINE].rstrip())
                    if matched:
                        found[number] = matched
        return [found[number] for number in sorted(found)]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\s*+(?:{_LABEL}\s*+)?(?:{pattern})")
