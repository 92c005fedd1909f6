"""Remembers the secrets that a session has shown, to mask them where nothing else gives them away.

No value is kept. Each leaves its length, a salted digest and an outline: one salted bit for each of its first bytes.
A text is turned into such bits in one call and searched for the outline, and the digest then confirms each hit.
"""

from __future__ import annotations

import os

from sentience_engine.masking.secrets import LOOKAHEAD, REACH, cut, find_secrets, is_real, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sentience_engine.masking.secrets import Secret

MOST_VALUES = 256
_LONGEST_VALUE = 2000
_OUTLINE_LENGTH = 16


class KnownSecrets:
    """The secrets of one session. `saved` is what `saved()` gave earlier; damaged data counts as none."""

    def __init__(self, saved: Any = None) -> None:
        self._values: dict[str, tuple[int, bytes]] = {}  # by digest, the least recently seen first
        self._salt = b""
        self._bits = b""
        if saved:
            self._load(saved)

    def learn(self, text: str) -> None:
        self._learn(text, find_secrets(text))

    def mask(self, text: str) -> str:
        return redact(text, self._find(text), len(text))

    def excerpt(self, text: str, limit: int) -> str:
        """The masked text in at most `limit` characters. What is cut off is learned from too."""
        if len(text) > limit + LOOKAHEAD:
            self.learn(text[:REACH])
        return cut(text, limit, self._find)

    def holds(self, text: str) -> bool:
        """Whether a known value occurs in the text."""
        return any(self._occurrences(text))

    def saved(self) -> dict[str, Any]:
        """Data for JSON: under 16 kB, and empty while nothing is known."""
        if not self._values:
            return {}
        values = [[digest, length, outline.decode()] for digest, (length, outline) in self._values.items()]
        return {"salt": self._salt.hex(), "values": values}

    def _load(self, saved: Any) -> None:
        try:
            values = {str(digest): (int(length), outline.encode()) for digest, length, outline in saved["values"]}
            self._use_salt(bytes.fromhex(saved["salt"]))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            return
        self._values = values

    def _use_salt(self, salt: bytes) -> None:
        from hashlib import shake_128

        self._salt = salt
        bits = bytearray(b"01"[byte % 2] for byte in shake_128(salt).digest(256))
        for space in b" \t\r\n":  # few values hold one, so most of a text is ruled out at once
            bits[space] = ord("_")
        self._bits = bytes(bits)

    def _digest(self, value: bytes) -> str:
        from hashlib import shake_128

        return shake_128(self._salt + value).hexdigest(6)

    def _find(self, text: str) -> list[Secret]:
        secrets = find_secrets(text)
        self._learn(text, secrets)
        return [*secrets, *self._occurrences(text)]

    def _learn(self, text: str, secrets: list[Secret]) -> None:
        for start, end, kind in secrets:
            if end - start <= _LONGEST_VALUE and is_real(text[start:end], kind):
                self._remember(_bytes(text[start:end]))

    def _remember(self, value: bytes) -> None:
        if not self._bits:
            self._use_salt(os.urandom(16))
        digest = self._digest(value)
        self._values.pop(digest, None)
        self._values[digest] = (len(value), value[:_OUTLINE_LENGTH].translate(self._bits))
        if len(self._values) > MOST_VALUES:
            del self._values[next(iter(self._values))]

    def _occurrences(self, text: str) -> Iterator[Secret]:
        if not self._values:
            return
        data = _bytes(text)
        bits = data.translate(self._bits)
        for digest, (length, outline) in self._values.items():
            start = bits.find(outline)
            while start >= 0:
                if self._digest(data[start : start + length]) == digest:
                    yield start, start + length, "secret"
                start = bits.find(outline, start + 1)


def _bytes(text: str) -> bytes:
    """One byte for each character, so that places in both are the same."""
    return text.encode("utf-32-le", "surrogatepass")[::4] if not text.isascii() else text.encode()
