"""Secrets that are known by their place: in an address, a header, a statement, a call or a pipe."""

from __future__ import annotations

from sentience_engine.masking.patterns import (
    COOKIE_HINTS,
    COOKIES,
    LOOSE_PLACES,
    PASSWORD,
    PLACE_HINTS,
    PLACES,
)
from sentience_engine.masking.scanning import Hints, Secret, compiled
from sentience_engine.masking.values import could_be, is_harmless

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

_NEAR = 600  # how far from its hint a pattern may begin, or need to look

_BY_HINT: dict[str, list[tuple[str, str, bool]]] = {}
for _place in PLACES + LOOSE_PLACES:
    for _hint in _place[0].split("|"):
        _BY_HINT.setdefault(_hint, []).append((*_place[1:], _place in LOOSE_PLACES))


def find(text: str, hints: Hints) -> Iterator[Secret]:
    for hint in PLACE_HINTS.intersection(hints):
        for kind, pattern, is_loose in _BY_HINT.get(hint, ()):
            for found in _matches_near(text, hints[hint], pattern):
                start, end = found.span(found.lastindex or 0)
                value = text[start:end]
                if could_be(value, kind) or not (is_loose or is_harmless(value, kind)):
                    yield start, end, kind
        if hint in COOKIE_HINTS:
            yield from _cookies(text, hints[hint])


def _cookies(text: str, starts: list[int]) -> Iterator[Secret]:
    for cookies in _matches_near(text, starts, COOKIES):
        for found in compiled(r"=([^;\s]{6,}+)").finditer(text, *cookies.span()):
            if could_be(found[1], "cookie") or could_be(found[1], PASSWORD):
                yield *found.span(1), "cookie"


def _matches_near(text: str, starts: list[int], pattern: str) -> Iterator[re.Match[str]]:
    """The matches that begin near one of these places, each in full."""
    done = 0
    for low, high in _stretches(starts):
        for found in compiled(pattern).finditer(text, max(low, done), high):
            whole = found if found.end() < high else compiled(pattern).match(text, found.start())
            if whole:
                done = whole.end()
                yield whole


def _stretches(starts: list[int]) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for start in starts:
        low = start - _NEAR
        if stretches and low <= stretches[-1][1]:
            low = stretches.pop()[0]
        stretches.append((low, start + _NEAR))
    return stretches
