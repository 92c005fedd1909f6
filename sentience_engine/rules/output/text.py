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


class OutputText:
    """The two ends of an output, without colours."""

    def __init__(self, output: str) -> None:
        if len(output) > HEAD_LENGTH + TAIL_LENGTH:
            head = output[:HEAD_LENGTH].rpartition("\n")[0]
            tail = output[-TAIL_LENGTH:].partition("\n")[2]
            output = f"{head}\n{tail}"
        self.text = without_colours(output)
        self._lines: list[str] = []

    @property
    def lines(self) -> list[str]:
        if not self._lines:
            self._lines = self.text.splitlines()
        return self._lines

    def matches(self, *table: tuple[str, str]) -> list[re.Match[str]]:
        """The lines that hold an entry's hint and start with its pattern. Without the hint, none is even compiled."""
        hints = _hints_of(table).found_in(self.text) if len(table) > 1 else self.text
        if not hints:
            return []
        found: dict[int, re.Match[str]] = {}  # by line, so that a line counts once
        for hint, pattern in table:
            if hint not in hints:
                continue
            match = _compiled(pattern).match
            for number, line in enumerate(self.lines):
                if hint in line and number not in found:
                    matched = match(line[:LONGEST_LINE].rstrip())
                    if matched:
                        found[number] = matched
        return [found[number] for number in sorted(found)]


@cache
def _hints_of(table: tuple[tuple[str, str], ...]) -> Substrings:
    return Substrings(hint for hint, _ in table)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\s*+(?:{_LABEL}\s*+)?(?:{pattern})")
