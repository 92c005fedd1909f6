"""Secrets that are known by their own shape, wherever they stand."""

from __future__ import annotations

from sentience_engine.masking.patterns import (
    COMMON_SHAPES,
    KEY_HINT,
    PRIVATE_KEY,
    SHAPES,
)
from sentience_engine.masking.scanning import ALPHANUMERIC, Hints, Secret, compiled
from sentience_engine.masking.values import JUDGED_LENGTH, is_phrase, looks_random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PREFIXES = {
    prefix.lower(): (prefix, kind, rest)
    for kind, prefixes, rest in SHAPES + COMMON_SHAPES
    for prefix in prefixes.split()
}
_COMMON = " ".join(prefixes for _, prefixes, _ in COMMON_SHAPES).split()
_SHORTEST = 19

# A word also starts after an escape that is spelled out (\n, %3D, [32m), or after a short option.
_WORD_START = r"(?:\\[nrt]|%[0-9A-F]{2}|\\u[0-9a-f]{4}|[\[;]\d{0,3}[mK]|\s-[a-z])$"

# Between the lines of a key there may be quotes, line numbers or a spelled-out line break.
_GAP = r"(?:\\+[nr]|[^A-Za-z]){0,60}+"
_KEY_LINE = r"(?=(?:[a-z0-9+/]{0,40}+[A-Z]){4})[A-Za-z0-9+/=]{16,}+"
_KEY_END = r"END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+){{0,4}}+"
    rf"(?:{_GAP}{_KEY_LINE})++"
    rf"(?:(?:{_GAP}[A-Za-z0-9+/=]{{1,80}}+){{0,3}}?{_GAP}{_KEY_END}|\r?\n[A-Za-z0-9+/=]{{1,15}}+(?=['\"…]|\Z))?"
)
_LONGEST_KEY = 13_000


def find(text: str, hints: Hints) -> Iterator[Secret]:
    if KEY_HINT in hints and "PRIVATE KEY" in text:
        yield from _private_keys(text)
    for hint in hints.keys() & _PREFIXES.keys():
        prefix, kind, rest = _PREFIXES[hint]
        done = 0
        for start in hints[hint]:
            if start < done or not _starts_token(text, start, prefix):
                continue
            found = compiled(rest).match(text, start + len(prefix))
            if not found:
                continue
            done = found.end()
            if prefix.startswith(":"):  # a bot's number comes first
                start = max(start - 12, 0) + len(text[max(start - 12, 0) : start].rstrip("0123456789"))
            if _is_token(prefix, found[0][:JUDGED_LENGTH]):
                yield start, done, kind


def _starts_token(text: str, start: int, prefix: str) -> bool:
    if not text.startswith(prefix, start) or " " in text[start : start + _SHORTEST]:
        return False
    before = text[max(start - 8, 0) : start]
    if prefix.startswith(":"):
        return len(before) == 8 and before.isdigit()
    if not before or before[-1] not in ALPHANUMERIC:
        return prefix != "eyJ" or not before.endswith(("-", "_")) or before.endswith(":-")
    if len(prefix) > 3 and prefix.endswith(("_", "-")) and prefix not in _COMMON:
        return True
    return any(sign in before for sign in "\\%[;-") and bool(compiled(_WORD_START).search(before))


def _is_token(prefix: str, rest: str) -> bool:
    if prefix in _COMMON:
        return any(map(looks_random, [rest, *rest.split("-")]))
    return not is_phrase(rest)


def _private_keys(text: str) -> Iterator[Secret]:
    for found in compiled(_KEY).finditer(text):
        yield found.start(), found.end(), PRIVATE_KEY
    # The header may have been cut off, or each line may stand behind a file's name.
    for end in compiled(f"-----{_KEY_END}").finditer(text):
        start = max(end.start() - _LONGEST_KEY, text.rfind("-----", 0, end.start()), 0)
        for line in compiled(r"[A-Za-z0-9+/]++=*+").finditer(text, start, end.start()):
            if (len(line[0]) >= 40 and looks_random(line[0][:JUDGED_LENGTH])) or line[0].endswith("=="):
                yield line.start(), line.end(), PRIVATE_KEY
