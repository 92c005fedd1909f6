"""Tells a transcript from any other file of JSON lines."""

from itertools import islice

from sentience_engine.sources.jsonl import Lines

_LINES_LOOKED_AT = 50
_OWN_KEYS = frozenset(("sessionId", "uuid", "leafUuid", "messageId", "message"))


def is_foreign(path: str) -> bool:
    """Whether the file has lines, and none like a transcript's. A damaged or unreadable one is reported on reading."""
    try:
        lines = [line for _, line in islice(Lines(path), _LINES_LOOKED_AT)]
    except OSError:
        return False
    return bool(lines) and all("type" not in line or _OWN_KEYS.isdisjoint(line) for line in lines)
