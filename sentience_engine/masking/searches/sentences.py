"""Secrets that a sentence names afterwards."""

from __future__ import annotations

from sentience_engine.masking.patterns import (
    API_KEY,
    PASSWORD,
    SENTENCE_HINTS,
)
from sentience_engine.masking.scanning import Hints, Secret, compiled
from sentience_engine.masking.values import JUDGED_LENGTH, could_be

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NAME_AFTERWARDS = (
    r" [a-z]{2,3} (?:the |my )?(?:\w{1,20} )??(password|token|[Kk]ey|secret)(?![\w-]| (?!for|to|and|in)[a-z])"
)
_LAST_WORD = r"(?<![^\s`'\"])([^\s`'\"]{6,200})[`'\"]?$"


def find(text: str, hints: Hints) -> Iterator[Secret]:
    """As in "use X as the password" and "X is my key"."""
    for hint in SENTENCE_HINTS.intersection(hints):
        for end in hints[hint]:
            name = compiled(_NAME_AFTERWARDS).match(text, end)
            value = name and compiled(_LAST_WORD).search(text, max(end - JUDGED_LENGTH, 0), end)
            if not (name and value):
                continue
            kind = PASSWORD if name[1] == PASSWORD else API_KEY
            if could_be(value[1], kind):
                yield *value.span(1), kind
