"""Tells a secret from what else may stand in its place: a reference, a dummy or ordinary words."""

from __future__ import annotations

from sentience_engine.masking.patterns import (
    API_KEY,
    PASSWORD,
    PRIVATE_KEY,
)
from sentience_engine.masking.scanning import compiled

JUDGED_LENGTH = 200

_REFERENCE = (
    r"\$(?:[({]|[A-Za-z_]*\d?$|[A-Z_][A-Z0-9_]*\b|[a-z]+_\w+$|env:|[a-z]+(?:->|\[))|%\w+%$|(?:%[a-z]\W*)+$|%\(|#\{"
    r"|\{\{|\{[\w.\[\]'()]*\}?$|<[^<>]+>$|<%|@@|__\w+__$|-----BEGIN$|(?i:\[?redacted)|(?:op|vault|env|file|ssm|arn):|env\("
    r"|~/|\.\.?/|/[a-z]+/|[a-z]+://|[~^>=v]{0,2}\d{1,3}\.\d{1,3}\.[\dx]{1,3}(?:$|[- ])"
)
# A wallet's address, and the ids in a model's replies.
_IDENTIFIER = r"0x[0-9a-fA-F]{40}$|(?:msg|toolu|req|call)_"
_PLACEHOLDER = (
    r"(?<![a-z])your|x{4}|xxx$|placeholder|redacted|change.?(?:me|this|it)|replace.?(?:me|with)|\.\.\.|\*\*\*|[…•]"
)
_MADE_UP = (
    r"example|dummy|fake|sample|(?<![a-z])test|test(?![a-z])|demo|mock|fixture|invalid|wrong|not.?(?:a.?)?real"
    r"|[_-]here$"
)
_STOCK = (
    "password passwd passphrase pass pwd secret token key api access refresh auth bearer client admin root user guest "
    "postgres mysql redis mongo minio rabbitmq development dev local default secure insecure strong super very some "
    "my new old valid correct value string abc def xyz foo bar baz qwerty anonymous"
)
_NOT_VALUES = (
    "true false none null nil undefined yes no on off str string int bool boolean bytes any number required optional "
    "include omit same-origin inherit read write empty unset hidden text passwort contraseña senha"
)
_SURELY_MADE_UP = r"abcdefg|1234567(?!\d*:aa)|example(?:key)?$|dummy|[_-](?:fake|mock|example[_-])"
_COUNTING = r"abcde|12345|abc123|a1b2c3|qwerty"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
# Short words joined as in a name, such as shop-tls-2024.
_PHRASE = r"(?:[a-z]{1,15}\d{0,4}|\d{1,4})(?:[-_.:/ ]{1,2}(?:[a-z]{1,15}\d{0,4}|\d{1,4}))+"


def is_harmless(value: str, kind: str) -> bool:
    """Whether a value in a secret's place plainly is none, and so stays readable."""
    value = value[:JUDGED_LENGTH]
    lowered = value.lower()
    if not any(map(str.isalnum, value)) or len(value) < 3 or compiled(_REFERENCE).match(value):
        return True
    if compiled(_IDENTIFIER).match(value):
        return True
    if any(map(looks_random, compiled(r"[A-Za-z0-9+/]{16,}").findall(value))):
        return False
    if lowered in _STOCK.split() or lowered in _NOT_VALUES.split() or compiled(_PLACEHOLDER).search(lowered):
        return True
    if looks_random(value):
        return False
    if kind == PASSWORD:
        return not _is_mixed(value) and bool(compiled(_MADE_UP).search(lowered))
    if len(value) < 6 or " " in value or compiled(_MADE_UP).search(lowered):
        return True
    return len(value) < 20 and is_phrase(value) and is_stock(value)


def is_real(value: str, kind: str) -> bool:
    """Whether a masked value is surely a working credential, and so worth a finding."""
    value = value[:JUDGED_LENGTH]
    lowered = value.lower()
    if kind == PRIVATE_KEY:
        return True
    if len(value) < 7 or " " in value or is_phrase(value) or len(set(value[-16:])) < 3:
        return False
    if compiled(_PLACEHOLDER).search(lowered) or compiled(_SURELY_MADE_UP).search(lowered):
        return False
    if kind[0].isupper() and kind != API_KEY:  # named for its issuer, whose shape it has
        return looks_random(value) or bool(compiled(r"[A-Za-z0-9]{16}").search(value))
    if looks_random(value):
        return "example" not in lowered
    if is_stock(value) or compiled(_MADE_UP).search(lowered):
        return False
    if kind == PASSWORD:
        return bool(compiled(r"[\d!@#%^&*]").search(value)) or _is_scrambled(value)
    return bool(compiled(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{10}").search(value)) and not compiled(_COUNTING).search(lowered)


def is_distinctive(value: str, kind: str) -> bool:
    """Whether a masked value is unlikely to mean anything else, so that it can be masked wherever it stands."""
    if is_real(value, kind) or looks_random(value[:JUDGED_LENGTH]):
        return True
    if len(value) < 7 or is_stock(value) or compiled(_MADE_UP).search(value.lower()):
        return False
    return kind == PASSWORD or looks_like_password(value)


def is_stock(value: str) -> bool:
    """Whether little is left once the words that every example uses are taken out."""
    rest = value.lower().replace("p@55", "pass").replace("p@ss", "pass").replace("w0rd", "word")
    for word in _STOCK.split():
        rest = rest.replace(word, "")
    return sum(map(str.isalpha, rest)) < 3


def is_phrase(value: str) -> bool:
    if value.isupper():
        value = value.lower()
    return bool(compiled(_PHRASE).fullmatch(value)) and not looks_random(value)


def could_be(value: str, kind: str) -> bool:
    """Whether a value could be a secret of this kind, going by its characters alone."""
    value = value[:JUDGED_LENGTH]
    looks_right = looks_like_password if kind == PASSWORD else looks_random
    return looks_right(value) and not is_harmless(value, kind)


def looks_random(value: str) -> bool:
    """Long, and changing between capitals, small letters and digits more often than words do."""
    if len(value) < 16 or " " in value:
        return False
    pieces = compiled(_PIECE).findall(value)
    if value.isalnum() and (value.islower() or value.isupper()):
        return len(pieces) >= 5
    parts = compiled(r"[A-Za-z0-9]+").findall(value)
    if len(parts) == 3 and parts[0].islower() and len(parts[2]) >= 20:  # acme_live_…
        return looks_random(parts[2])
    words = [part for part in parts if len(part) > 4 and part.isalpha() and part.islower()]
    if len(words) > 1 or len(pieces) - len(parts) < 5:
        return False
    # A long name in camel case has pieces of five letters or so. By chance they have two.
    return sum(map(len, pieces)) < 3.2 * len(pieces)


def looks_like_password(value: str) -> bool:
    """Letters with digits or signs, and not a file, a version, an algorithm or code."""
    if _is_scrambled(value):
        return True
    if len(value) < 6 or not compiled(r"(?=.*[A-Za-z]).*(?:\d|[!*+][A-Za-z]|[@#$%^&])").match(value):
        return False
    if looks_random(value):
        return not compiled(r"\w\(|\.[a-z]{1,4}(?::|$)|::|/[a-z]{3,}/").search(value)
    other_things = (
        r"[ (\[{/=:→]|\.[a-z]|\d\.\d|^-|^[#@]\w+$"
        r"|^\d+(?:-[a-z]+|[a-z]{1,5})$|^[a-z]+(?:_[a-z0-9]+)+$|-[a-z]+(?:ed|ble)$"
        r"|^(?i:sha|md5|aes|rsa|base\d|utf|argon|pbkdf|oauth|[a-z]?crypt|u?int\d|ed25|x509|rfc|cve|test)"
    )
    return not compiled(other_things).search(value)


def _is_scrambled(value: str) -> bool:
    """Letters alone, whose case changes too often for words."""
    if len(value) < 10 or not (value.isascii() and value.isalpha()):
        return False
    pieces = compiled(_PIECE).findall(value)
    words = [piece for piece in pieces if compiled(r"[A-Z]?[a-z]{2,}+(?<=[a-z]{3})").fullmatch(piece)]
    return len(value) < 3.1 * len(pieces) and sum(map(len, words)) * 2 <= len(value)


def _is_mixed(value: str) -> bool:
    """With a capital and a digit, as a sign-up form demands."""
    return value not in (value.lower(), value.upper()) and any(map(str.isdigit, value))
