"""A user's regular expression, with a limit on the time that it may take."""

import time
import unicodedata

import regex

from sentience_engine.errors import SentienceError

SPARE_SECONDS = 3.0
SECONDS_PER_CHARACTER = 2e-6  # several times what an ordinary pattern takes

_FLAGS = regex.IGNORECASE | regex.FULLCASE | regex.MULTILINE
_DOTLESS_I = r"(?<!-)\u0131(?!-)|\u0131(?![^\[\]]*\])"  # but not as the end of a range


class Pattern:
    """It earns time by the text that it reads, so a long history is no reason to stop, and backtracking is."""

    def __init__(self, source: str) -> None:
        try:
            self._compiled = regex.compile(_for_folded_text(source), _FLAGS)
        except (regex.error, OverflowError, RecursionError) as error:
            raise SentienceError(f"{source!r} is not a regular expression: {error}") from None
        self._spare = SPARE_SECONDS

    def find(self, text: str, start: int = 0) -> tuple[int, int] | None:
        """Where the first match starts and ends. Once the time is up nothing matches, and `check_time` says so."""
        if self._spare <= 0:
            return None
        allowed = self._spare + len(text) * SECONDS_PER_CHARACTER
        began = time.thread_time()
        try:
            found = self._compiled.search(text, start, timeout=allowed)
        except TimeoutError:
            self._spare = 0
            return None
        self._spare = min(allowed - (time.thread_time() - began), SPARE_SECONDS)
        return found.span() if found else None

    def find_all(self, text: str) -> list[str]:
        matches = []
        start = 0
        while start <= len(text) and (span := self.find(text, start)):
            matches.append(text[span[0] : span[1]])
            start = max(span[1], span[0] + 1)
        return matches

    def check_time(self) -> None:
        """Apart from `find`, which SQLite calls: an error raised there would look like a damaged index."""
        if self._spare <= 0:
            raise SentienceError(
                "this regular expression takes too long. Look for a repeat inside a repeat, as in (a+)+, or several .*"
            )


def _for_folded_text(source: str) -> str:
    """Folding joins accents, and gives the dotless i a dot. Ignoring case covers the rest."""
    return regex.sub(_DOTLESS_I, "i", unicodedata.normalize("NFC", source))
