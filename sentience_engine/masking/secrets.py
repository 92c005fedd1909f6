"""Masks secrets in text before it is stored or shown. Best effort, in time linear in the text."""

from __future__ import annotations

from functools import cache

from sentience_engine.masking import patterns
from sentience_engine.masking.colours import among_colours, without_colours
from sentience_engine.masking.redactions import redactions
from sentience_engine.masking.scanning import HintFinder, Hints, Secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    Search = Callable[[str, Hints], Iterator[Secret]]

REDACTED = "[redacted]"

# No pattern needs to see further than this to know that a secret has begun.
LOOKAHEAD = 2048
# How much text an excerpt or a credential check will read through.
REACH = 250_000

# The modules in `searches`. Those that name a secret most exactly come first.
_SEARCHES = {
    "tokens": patterns.TOKEN_HINTS,
    "places": patterns.PLACE_HINTS,
    "options": patterns.OPTION_HINTS,
    "named": patterns.NAME_HINTS,
    "sentences": patterns.SENTENCE_HINTS,
}
_HINTS = HintFinder(frozenset().union(*_SEARCHES.values()), patterns.ALSO_NEEDS)


class OneJob:
    """A block in which each text is searched once, though it goes to both the record and the archive."""

    current: OneJob | None = None

    def __init__(self) -> None:
        self.found: dict[str, tuple[Secret, ...]] = {}
        self.redactions = redactions()

    def __enter__(self) -> None:
        OneJob.current = self

    def __exit__(self, *error: object) -> None:
        OneJob.current = None


def mask(text: str) -> str:
    return redact(text, _find(text), len(text))


def without_redacted(text: str) -> str:
    """Masks only what the user has redacted, for a path that must otherwise stay exact."""
    return redact(text, find_redacted(text), len(text))


def excerpt(text: str, limit: int) -> str:
    """The masked text in at most `limit` characters, safe to encode."""
    return cut(text, limit, _find)


def has_credential(text: str) -> bool:
    """Whether the text holds what looks like a real credential, not a placeholder or a stock password."""
    return bool(credential_kinds(text))


def credential_kinds(text: str) -> list[str]:
    """A short label, such as "GitHub token" or "password", for each kind of real credential in the text."""
    text = without_colours(text[:REACH])
    secrets = find_secrets(text)
    if not secrets:
        return []
    from sentience_engine.masking.values import is_real

    kinds, done = [], 0
    for start, end, kind in sorted(secrets, key=lambda secret: secret[0]):
        if start >= done and kind not in kinds and is_real(text[start:end], kind):
            kinds.append(kind)
        done = max(done, end)
    return kinds


def find_secrets(text: str) -> tuple[Secret, ...]:
    """The secrets in a text, those of the most exact kind first. They may overlap."""
    job = OneJob.current
    if job is None:
        return _search_all(text)
    secrets = job.found.get(text)
    if secrets is None:
        secrets = job.found[text] = _search_all(text)
    return secrets


def _search_all(text: str) -> tuple[Secret, ...]:
    plain = without_colours(text)
    hints = _HINTS.find(plain)
    secrets: list[Secret] = []
    if hints:
        for name, wanted in _SEARCHES.items():
            if not wanted.isdisjoint(hints):
                secrets += _search(name)(plain, hints)
    if not plain.isascii():
        secrets += _search("scripts")(plain, hints)
    return tuple(secrets if plain is text else among_colours(text, secrets))


@cache
def _search(name: str) -> Search:
    """Loading them all would cost every hook a tenth of its time."""
    search: Search = __import__(f"sentience_engine.masking.searches.{name}", fromlist=["find"]).find
    return search


def find_redacted(text: str) -> list[Secret]:
    """What the user has asked to have masked everywhere."""
    job = OneJob.current
    secrets: list[Secret] = []
    for each in job.redactions if job else redactions():
        secrets += each.find(text)
    return secrets


def _find(text: str) -> list[Secret]:
    return [*find_secrets(text), *find_redacted(text)]


def redact(text: str, secrets: Sequence[Secret], end: int) -> str:
    """text[:end] without the secrets."""
    if not secrets:
        return text[:end]
    pieces, done = [], 0
    for start, stop, _ in sorted(secrets):
        if start >= end:
            break
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, stop)
    return "".join(pieces) + text[done:end]


def cut(text: str, limit: int, find: Callable[[str], list[Secret]]) -> str:
    """An excerpt that is masked wherever `find` says."""
    if len(text) <= limit and text.isascii() and not find(text):  # as most are
        return text
    end = limit + 1
    shown = redact(text, find(text[: end + LOOKAHEAD]), end)
    if len(shown) <= limit and len(text) > end:  # masking made room
        end += REACH
        shown = redact(text, find(text[: end + LOOKAHEAD]), end)
    if len(shown) > limit or len(text) > end:
        shown = f"{shown[: limit - 1]}…" if limit > 0 else ""
    return shown if shown.isascii() else shown.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
