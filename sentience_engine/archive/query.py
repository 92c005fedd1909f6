"""What a search looks for: words and quoted phrases in any letter case, or a regular expression."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import TYPE_CHECKING

import stringzilla

from sentience_engine.errors import SentienceError
from sentience_engine.system.substrings import positions

if TYPE_CHECKING:
    from sentience_engine.archive.patterns import Pattern

MOST_WORDS = 500
SNIPPET_LEAD = 30
SNIPPET_LENGTH = 240
_CLOSE = SNIPPET_LENGTH // 3  # terms this near each other count as one match
_MOST_TOKENS = 20  # more would rule out little else
_LONGEST_TOKEN = 40
_TERM = re.compile(r'(?<!\S)["“]([^"“”]*[^"“”\s][^"“”]*)["”](?!\S)|(\S+)')
_ASCII = bytes(range(128))
# Lowers ASCII letters, and turns every other ASCII character but the digits into a space.
_TO_TOKENS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in bytes(range(256)).lower())


def fold(text: str) -> str:
    """The text in one letter case and one Unicode form."""
    if text.isascii():
        return text.lower()
    encoded = text.encode(errors="replace")
    if needs_only_lowering(encoded):
        return encoded.lower().decode()
    return _in_one_case(unicodedata.normalize("NFC", encoded.decode()))


def _in_one_case(text: str) -> str:
    """Turkish pairs İ with i, and I with its dotless form. Only making all four alike serves every language."""
    return text.replace("İ", "I").replace("\N{LATIN SMALL LETTER DOTLESS I}", "i").casefold()


def needs_only_lowering(text: bytes) -> bool:
    """Whether lowering its ASCII letters folds a text. Mostly the rest is a few arrows and dashes."""
    others = text.translate(None, _ASCII).decode()
    return _in_one_case(others) == others and stringzilla.utf8_find_denormalized(text, "NFC") is None


def vocabulary(text: bytes) -> str:
    """Each run of letters and digits in a text, folded, once. A tenth of its size, yet it rules out most queries."""
    tokens: set[bytes] = set()
    stream = io.BytesIO(text)
    while piece := stream.read(1 << 13) + stream.readline():  # a list of every word would take ten times the text
        tokens.update(stringzilla.translate(piece, _TO_TOKENS).split())
    return fold(b" ".join(tokens).decode())


class Query:
    """A text matches if it holds every term, even inside a longer word, and none of those in `without`."""

    def __init__(self, text: str, without: Iterable[str] = (), is_regex: bool = False) -> None:
        text = text.encode(errors="replace").decode().replace("\0", " ")
        self.text = text.strip()
        self.terms = [] if is_regex else _terms(text)
        self._unwanted = [_single_spaced(fold(each)) for each in without if each.strip()]
        self._regex = _compiled(self.text) if is_regex else None
        self.phrase = _single_spaced(fold(" ".join(_words(text))))
        self._as_typed = _single_spaced(fold(text))  # with its quotes
        if len(self.words) > MOST_WORDS:
            raise SentienceError(f"a query may have up to {MOST_WORDS} different words")

    @property
    def words(self) -> list[str]:
        """What a matching text is sure to hold, once folded."""
        return list(dict.fromkeys(" ".join(self.terms).split()))

    @property
    def tokens(self) -> list[str]:
        """What the vocabulary of a matching text is sure to hold, the longest first."""
        tokens = sorted(vocabulary(" ".join(self.terms).encode()).split(), key=len, reverse=True)
        return [token[:_LONGEST_TOKEN] for token in tokens[:_MOST_TOKENS]]

    @property
    def is_only_words(self) -> bool:
        """Whether it is enough for a text to hold `words`."""
        return not (self._regex or self._unwanted) and self.words == self.terms

    def needles(self, together: bool) -> list[bytes]:
        """What a matching text holds once folded, the longest first. With `together`, one with the words in a row."""
        return self._phrase_needles if together else self._word_needles

    @cached_property
    def _word_needles(self) -> list[bytes]:
        return [word.encode() for word in sorted(self.words, key=len, reverse=True)]

    @cached_property
    def _phrase_needles(self) -> list[bytes]:
        if len(self.terms) > 1 and self.phrase == self._as_typed:
            return [self.phrase.encode()]
        return self._word_needles

    def matches(self, text: str) -> bool:
        return self.matches_folded(fold(text))

    def matches_folded(self, folded: str) -> bool:
        if self._regex and not self._regex.find(folded):
            return False
        if any(_holds(folded, term) for term in self._unwanted):
            return False
        return all(_holds(folded, term) for term in self.terms)

    def check_time(self) -> None:
        """Raises SentienceError if a regular expression ran out of time, so that hits may be missing."""
        if self._regex:
            self._regex.check_time()

    def is_exact_in(self, folded: str) -> bool:
        """Whether a matching text has the words together on one line, as they were typed."""
        return len(self.terms) < 2 or self.phrase in folded or self._as_typed in folded

    def snippet(self, text: str, folded: str = "") -> str:
        """The part of a text around its best match, on one line."""
        folded = folded or fold(text)
        start = _unfolded(self._best_match(folded), text, folded)
        line_start = text.rfind("\n", 0, start) + 1
        begin = line_start if start - line_start <= 2 * SNIPPET_LEAD else start - SNIPPET_LEAD
        end = begin + SNIPPET_LENGTH
        before = "…" if begin > line_start else ""
        after = "…" if end < len(text) else ""
        return before + _single_spaced(text[begin:end]) + after

    def marks(self, text: str) -> list[str]:
        """The strings to highlight in a text."""
        if self._regex:
            return [found for found in self._regex.find_all(text) if found.strip()][:MOST_WORDS]
        folded = fold(text)
        terms = [self.phrase] if self.phrase and self.phrase in folded else self.terms
        return [_as_written(term, text, folded) for term in terms]

    def _best_match(self, folded: str) -> int:
        if self._regex:
            found = self._regex.find(folded)
            return found[0] if found else 0
        if together := _pattern(self.phrase).search(folded):
            return together.start()
        return _densest(folded, self.terms)


def _as_written(term: str, text: str, folded: str) -> str:
    """The term as the text first spells it, if that differs by more than its case."""
    start = folded.find(term)
    if start < 0 or term in text.lower():
        return term
    return text[_unfolded(start, text, folded) : _unfolded(start + len(term), text, folded)]


def _unfolded(position: int, text: str, folded: str) -> int:
    """Where a place in the folded text lies in the text, as folding turns ß into two letters, and joins accents."""
    if len(folded) == len(text):
        return position
    from bisect import bisect_right

    return bisect_right(range(len(text) + 1), position, key=lambda end: len(fold(text[:end]))) - 1


def _densest(folded: str, terms: list[str]) -> int:
    """The first start of a term that has the most different terms close by. Long ones count more."""

    def weight(start: int) -> int:
        near = folded[max(start - SNIPPET_LEAD, 0) : start + _CLOSE]
        return sum([len(term) for term in terms if _holds(near, term)])

    telling = _telling(terms)
    starts: list[int] = []
    for term in telling:
        starts += islice(_starts(folded, term), MOST_WORDS // len(telling))
    return max(sorted(starts), key=weight, default=0)


def _telling(terms: list[str]) -> list[str]:
    """Less those that are too short to outweigh the longest, even together."""
    shortest_first = sorted(terms, key=len)
    weights = accumulate(map(len, shortest_first))
    short = sum(weight < len(shortest_first[-1]) for weight in weights)
    return shortest_first[short:]


def _starts(folded: str, term: str) -> Iterator[int]:
    if " " in term:
        return (found.start() for found in _pattern(term).finditer(folded))
    return positions(term, folded)


@lru_cache(MOST_WORDS)
def _pattern(term: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, term.split())))


def _terms(text: str) -> list[str]:
    return list(dict.fromkeys(_single_spaced(fold(word)) for word in _words(text)))


def _words(text: str) -> list[str]:
    """Each word or quoted phrase. Any other quote at the end of a word is dropped."""
    return [phrase or word.strip("\"'“”") or word for phrase, word in _TERM.findall(text)]


def _holds(folded: str, term: str) -> bool:
    if term in folded:
        return True
    # A phrase may run over the end of a line.
    return " " in term and _pattern(term).search(folded) is not None


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _compiled(source: str) -> "Pattern":
    from sentience_engine.archive.patterns import Pattern  # its library is slow to load

    return Pattern(source)
