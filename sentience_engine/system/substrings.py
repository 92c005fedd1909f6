"""Looks for many fixed strings at once."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ahocorasick_rs import BytesAhoCorasick

# Searching this many bytes for one string at a time takes as long as loading the automaton.
_WORTH_AN_AUTOMATON = 20_000
_FEW = 4  # strings, which are always quicker one at a time


class Substrings:
    """A hook's few words do not pay for an automaton, so one is built only once much has been searched."""

    def __init__(self, wanted: Iterable[str]) -> None:
        self._wanted = list(set(wanted))
        self._searched = 0
        self._automaton: BytesAhoCorasick | None = None

    def found_in(self, text: str) -> set[str]:
        """Those that the text holds."""
        if len(self._wanted) > _FEW and self._is_worth_automaton(len(text)):
            return {self._wanted[number] for number, _, _ in self._matches(text.encode(errors="surrogatepass"))}
        return {each for each in self._wanted if each in text}

    def starts_in(self, ascii_text: bytes) -> dict[str, list[int]]:
        """Where each one that the text holds starts."""
        if not self._is_worth_automaton(len(ascii_text)):
            text = ascii_text.decode()
            return {each: list(positions(each, text)) for each in self._wanted if each in text}
        found: dict[str, list[int]] = {}
        for number, start, _ in self._matches(ascii_text):
            found.setdefault(self._wanted[number], []).append(start)
        return found

    def _is_worth_automaton(self, length: int) -> bool:
        self._searched += length + 100
        return self._searched >= _WORTH_AN_AUTOMATON

    def _matches(self, text: bytes) -> list[tuple[int, int, int]]:
        """Each as the number of its string, its start and its end."""
        if self._automaton is None:
            from ahocorasick_rs import BytesAhoCorasick, Implementation

            self._automaton = BytesAhoCorasick(map(str.encode, self._wanted), implementation=Implementation.DFA)
        return self._automaton.find_matches_as_indexes(text, overlapping=True)


def holds_any(text: str, parts: Iterable[str]) -> bool:
    for part in parts:  # noqa: SIM110 - a generator takes twice as long
        if part in text:
            return True
    return False


def positions(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + 1)
