"""Finds values in text without storing them.

Each value leaves its length, a salted digest and an outline: one salted bit for each of its first characters.
A text is turned into such bits in one call and searched for the outline, and the digest then confirms each hit.
"""

from __future__ import annotations

import os

from sentience_engine.masking.colours import among_colours, without_colours
from sentience_engine.masking.scanning import Secret
from sentience_engine.system.fast_imports import blake2b
from sentience_engine.system.substrings import positions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_OUTLINE_LENGTH = 16


class Fingerprints:
    """A set of values. `saved` is what `saved()` gave earlier; ValueError says that it is damaged.

    A new set takes its salt from `salt`, or else at random.
    """

    def __init__(self, saved: Any = None, salt: str = "") -> None:
        self._values: dict[str, tuple[int, str]] = {}  # by digest, the least recently added first
        self._in_clear: dict[str, str] = {}  # those that this process has seen, which are quicker to find
        self._salt = blake2b(salt.encode(errors="replace") or os.urandom(16), digest_size=16).digest()
        self._bits = b""
        if not saved:
            return
        try:
            self._values = {str(digest): (int(length), str(outline)) for digest, length, outline in saved["values"]}
            self._salt = bytes.fromhex(saved["salt"])
        except (KeyError, OverflowError, TypeError) as error:
            raise ValueError("these are not fingerprints") from error

    def __len__(self) -> int:
        return len(self._values)

    def digests(self) -> set[str]:
        return set(self._values)

    def add(self, value: str) -> None:
        digest = self._digest(value)
        self._values.pop(digest, None)
        self._values[digest] = (len(value), self._outline(value[:_OUTLINE_LENGTH]))
        self._in_clear[digest] = value

    def update(self, other: Fingerprints) -> None:
        """Adds another set's values as the newest. Under another salt, it adds only those that this process saw."""
        if other._salt == self._salt:
            older = {digest: value for digest, value in self._values.items() if digest not in other._values}
            self._values = older | other._values
        for value in other._in_clear.values():
            self.add(value)

    def drop_oldest(self) -> None:
        oldest = next(iter(self._values))
        del self._values[oldest]
        self._in_clear.pop(oldest, None)

    def find(self, text: str) -> list[Secret]:
        if not self._values:
            return []
        return among_colours(text, list(self._occurrences(without_colours(text))))

    def saved(self) -> dict[str, Any]:
        """Data for JSON, empty for an empty set."""
        if not self._values:
            return {}
        return {"salt": self._salt.hex(), "values": [[digest, *rest] for digest, rest in self._values.items()]}

    def _occurrences(self, text: str) -> Iterator[Secret]:
        for value in self._in_clear.values():
            if value in text:
                yield from ((start, start + len(value), "secret") for start in positions(value, text))
        if len(self._in_clear) == len(self._values):
            return
        bits = self._outline(text)
        for digest in self._values.keys() - self._in_clear.keys():
            length, outline = self._values[digest]
            for start in positions(outline, bits):
                if self._digest(text[start : start + length]) == digest:
                    yield start, start + length, "secret"

    def _digest(self, value: str) -> str:
        return blake2b(self._salt + value.encode(errors="replace"), digest_size=6).hexdigest()

    def _outline(self, text: str) -> str:
        if not self._bits:
            noise = blake2b(self._salt).digest() + blake2b(self._salt * 2).digest()
            bits = bytearray(b"01"[byte % 2] for byte in noise * 2)
            for space in b" \t\r\n":  # few values hold one, so much of a text is ruled out at once
                bits[space] = ord("_")
            self._bits = bytes(bits)
        return text.encode("ascii", "replace").translate(self._bits).decode()
