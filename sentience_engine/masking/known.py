"""Remembers the secrets that a session has shown, to mask them where nothing else gives them away."""

from __future__ import annotations

from sentience_engine.masking.colours import without_colours
from sentience_engine.masking.fingerprints import Fingerprints
from sentience_engine.masking.redactions import redactions
from sentience_engine.masking.scanning import Secret, compiled
from sentience_engine.masking.secrets import LOOKAHEAD, REACH, cut, find_redacted, find_secrets, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

MOST_VALUES = 256
_LONGEST_VALUE = 2000
_NAME_OF_SOMETHING = r"(?i)(?:/|(?:user|name|db|database)[\"']?[=:] ?[\"']?| -[ud] )([a-z_-]++\d?)\b"


class KnownSecrets:
    """The secrets of one session. `saved` is what `saved()` gave earlier; damaged data counts as none.

    Instances that are to be merged need the same `salt`.
    """

    def __init__(self, saved: Any = None, salt: str = "") -> None:
        try:
            self._values = Fingerprints(saved, salt)
        except ValueError:
            self._values = Fingerprints(None, salt)

    def __bool__(self) -> bool:
        return len(self._values) > 0

    def is_same_as(self, other: KnownSecrets) -> bool:
        return self._values.digests() == other._values.digests()

    def update(self, other: KnownSecrets) -> None:
        self._values.update(other._values)
        self._keep_bounded()

    def learn(self, text: str) -> None:
        self._learn(text)

    def mask(self, text: str) -> str:
        return redact(text, self._find(text), len(text))

    def mask_all(self, texts: list[str], only_learn: Iterable[str] = ()) -> list[str]:
        """Learns from all of the texts before it masks any."""
        for text in only_learn:
            self._learn(text)
        secrets = {text: self._learn(text) for text in dict.fromkeys(texts)}
        if self or redactions():
            secrets = {text: (*found, *self._find_known(text)) for text, found in secrets.items()}
        masked = {text: redact(text, found, len(text)) for text, found in secrets.items() if found}
        return [masked.get(text, text) for text in texts]

    def mask_known(self, text: str) -> str:
        """Masks known values only, for text that has been through the patterns already."""
        return redact(text, self._find_known(text), len(text))

    def excerpt(self, text: str, limit: int) -> str:
        """The masked text in at most `limit` characters. What is cut off is learned from too."""
        if len(text) > limit + LOOKAHEAD:
            self._learn(text[:REACH])
        return cut(text, limit, self._find)

    def holds(self, text: str) -> bool:
        """Whether a known value occurs in the text."""
        return bool(self._values.find(text))

    def saved(self) -> dict[str, Any]:
        """Data for JSON that holds no value: under 16 kB, and empty while nothing is known."""
        return self._values.saved()

    def _find(self, text: str) -> list[Secret]:
        return [*self._learn(text), *self._find_known(text)]

    def _find_known(self, text: str) -> list[Secret]:
        return self._values.find(text) + find_redacted(text)

    def _learn(self, text: str) -> tuple[Secret, ...]:
        secrets = find_secrets(text)
        if not secrets:
            return secrets
        from sentience_engine.masking.values import is_distinctive

        for start, end, kind in secrets:
            value = without_colours(text[start:end])
            around = text[max(start - 200, 0) : end + 200]
            if len(value) <= _LONGEST_VALUE and is_distinctive(value, kind) and not _names_something(value, around):
                for spelling in _spellings(value):
                    self._values.add(spelling)
        self._keep_bounded()
        return secrets

    def _keep_bounded(self) -> None:
        while len(self._values) > MOST_VALUES:
            self._values.drop_oldest()


def _names_something(value: str, around: str) -> bool:
    """A development password is often the name of its user, database or project too."""
    if around.count(value) < 2:
        return False
    return value in compiled(_NAME_OF_SOMETHING).findall(around)


def _spellings(value: str) -> set[str]:
    """An address spells the signs in a password with percent codes."""
    if value.replace("_", "").replace("-", "").isalnum():
        return {value}
    from urllib.parse import quote, unquote

    return {value, unquote(value), quote(unquote(value), safe="", errors="replace")}
