"""An output, prepared so that many patterns can be tried on it cheaply."""

from __future__ import annotations

import re

from sentience_engine.masking.colours import without_colours

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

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

    def matches(self, hint: str, pattern: str) -> Iterator[re.Match[str]]:
        """Matches the start of each line that holds `hint`. Without the hint, the pattern is not even compiled."""
        if hint not in self.text:
            return
        match = re.compile(rf"\s*+(?:{_LABEL}\s*+)?(?:{pattern})").match
        for line in self.lines:
            if hint in line:
                found = match(line[:LONGEST_LINE].rstrip())
                if found:
                    yield found

    def has(self, table: tuple[tuple[str, str], ...]) -> bool:
        """Whether a line matches any of these hints and patterns."""
        return any(True for hint, pattern in table for _ in self.matches(hint, pattern))
