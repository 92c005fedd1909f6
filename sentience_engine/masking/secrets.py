"""Masks secrets in text before it is stored or shown. Best effort, in time linear in the text."""

from __future__ import annotations

import re
from functools import lru_cache

from sentience_engine.masking import patterns
from sentience_engine.masking.names import NAME_HINTS, named_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Secret = tuple[int, int, str]  # start, end and kind

REDACTED = "[redacted]"

# No pattern needs to see further than this to know that a secret has begun.
LOOKAHEAD = 2048
# How much text an excerpt or a credential check will read through.
REACH = 100_000
_SHORT = 200

_TOKENS = [(hint, shape) for hints, shape in patterns.TOKENS.items() for hint in hints.split()]
_CONTEXTS = [(hint, pattern) for hints, pattern in patterns.CONTEXTS.items() for hint in hints.split()]
_OPTIONS = [(hint, option) for hints, option in patterns.OPTIONS.items() for hint in hints.split()]
_ALL_HINTS = (*NAME_HINTS, *(hint for hint, _ in (*_TOKENS, *_CONTEXTS, *_OPTIONS)), "private key")

_REFERENCE = (
    r"\$(?:[({]|[A-Za-z_]*\d?$|[A-Z_][A-Z0-9_]*\b|[a-z]+_\w+$|env:)|%\w+%$"
    r"|\{\{|\{[\w.]*\}?$|\{\d*\}|%s\b|<[\w -]+>$|\[redacted\]$"
)
_PLACEHOLDER = r"your|x{5}|placeholder|redacted|change.?(?:me|this|it)|replace|\.\.\.|\*\*\*|…"
_MADE_UP = r"example|dummy|fake|sample|test|demo|mock|invalid|wrong|local|insecure|not.?(?:a.?)?real"
_STOCK_WORDS = r"p[a@]ss(?:w[o0]r?d)?|secret|token|key|api|admin|root|user|postgres|mysql|minio|dev|my|abc|def|foo|bar"


def mask(text: str) -> str:
    return redact(text, find_secrets(text), len(text))


def excerpt(text: str, limit: int) -> str:
    """The masked text in at most `limit` characters, safe to encode."""
    if len(text) < _SHORT and text.isascii() and len(shown := _mask_short(text)) <= limit >= len(text):
        return shown
    return cut(text, limit, find_secrets)


def cut(text: str, limit: int, find: Callable[[str], list[Secret]]) -> str:
    """An excerpt that is masked wherever `find` says."""
    end = limit + 1
    shown = redact(text, find(text[: end + LOOKAHEAD]), end)
    if len(shown) <= limit and len(text) > end:  # masking made room
        end += REACH
        shown = redact(text, find(text[: end + LOOKAHEAD]), end)
    if len(shown) > limit or len(text) > end:
        shown = f"{shown[: limit - 1]}…" if limit > 0 else ""
    return shown if shown.isascii() else shown.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


# The same paths come again and again.
_mask_short = lru_cache(16384)(mask)


def has_credential(text: str) -> bool:
    """Whether the text holds what looks like a real credential, not a placeholder or a stock password."""
    return bool(credential_kinds(text))


def credential_kinds(text: str) -> list[str]:
    """A short label for each kind of real credential in the text."""
    text = text[:REACH]
    real = (kind for start, end, kind in find_secrets(text) if is_real(text[start:end], kind))
    return list(dict.fromkeys(real))


def is_real(value: str, kind: str) -> bool:
    if kind == "private key":
        return bool(re.search(r"[A-Za-z0-9+/]{16}", value))
    return _is_issued(value) if kind == "token" else _is_real(value)


def find_secrets(text: str) -> list[Secret]:
    lowered = text.lower()
    if not _has_hint(lowered):
        return []
    return [
        *((*span, "token") for span in _tokens(text, lowered)),
        *((*span, "private key") for span in _private_keys(text)),
        *((*span, "secret") for span in _values(text, lowered)),
    ]


def redact(text: str, secrets: list[Secret], end: int) -> str:
    """text[:end] without the secrets, which may overlap."""
    pieces, done = [], 0
    for start, stop, _ in sorted(secrets):
        if start >= end:
            break
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, stop)
    return "".join(pieces) + text[done:end]


def _has_hint(lowered: str) -> bool:
    for hint in _ALL_HINTS:  # noqa: SIM110 - any() takes twice as long
        if hint in lowered:
            return True
    return False


def _tokens(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    for shape in {shape for hint, shape in _TOKENS if hint in lowered}:
        yield from (found.span() for found in re.finditer(patterns.TOKEN_START + shape, text))


def _private_keys(text: str) -> Iterator[tuple[int, int]]:
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in re.finditer(patterns.PRIVATE_KEY, text))


def _values(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    matches: list[re.Match[str]] = []
    for pattern in {pattern for hint, pattern in _CONTEXTS if hint in lowered}:
        matches += re.finditer(pattern, text)
    for program, option in {option for hint, option in _OPTIONS if hint in lowered}:
        for command in re.finditer(rf"(?<![\w-]){program}(?=\s){patterns.ARGUMENTS}", text):
            matches += re.compile(rf"\s{option}(?!-){patterns.VALUE}").finditer(text, *command.span())
    for start, end in (*(found.span(found.lastindex or 0) for found in matches), *named_values(text, lowered)):
        if start < end and not re.match(_REFERENCE, text[start:end]):
            yield start, end


def _is_issued(token: str) -> bool:
    return len(set(token[-16:])) > 2 and not re.search(_PLACEHOLDER, token.lower())


def _is_real(value: str) -> bool:
    value = value[:200]
    lowered = value.lower()
    if len(value) < 7 or " " in value or re.search(_PLACEHOLDER, lowered) or re.fullmatch(patterns.PHRASE, value):
        return False
    has_digit, mixed_case = bool(re.search(r"\d", value)), value not in (lowered, value.upper())
    if len(value) >= 24 and has_digit and mixed_case:
        return True
    letters = re.sub(rf"{_STOCK_WORDS}|[^a-z]", "", lowered)
    varied = has_digit or (mixed_case and (len(value) >= 20 or bool(re.search(r"[!@#%^&*]", value))))
    return varied and len(letters) >= 3 and not re.search(_MADE_UP, lowered)
