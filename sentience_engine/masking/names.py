"""Secrets that are known by their name: `NAME=value`, `name: value`, `--name value` and "the name is value"."""

from __future__ import annotations

import re

from sentience_engine.masking.patterns import PHRASE, VALUE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

NAME_HINTS = ("pass", "pw", "secret", "token", "key", "auth", "credential", "_pat")
_LINK_HINTS = ("=", ":", "--", " is ", " set ", "env ", "password ", "token ", "key ")
_NAME = (
    r"""(?:\\n|(?<![\w.-]))(?P<name>(?:(?:API|[Aa]pi|[Ss]ecret|[Aa]ccess) (?=[Kk]ey\b))?[\w.-]++)"""
    r"""(?:\\?["']\]?)?(?:: ?(?:str|string)(?= ?=))?"""
    r"""(?P<link>[ \t]*+(?::=|=>|\?=|=(?![=~])|:(?![:/?+-]))[ \t]*+|[ \t]++(?:(?:for \S{1,60} )?is:? )?)(?:(?<!=)`)?"""
)
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pgpass", "sshpass", "requirepass")
_SECRETS = (*_PASSWORDS, "secret", "token", "apikey", "credential", "credentials", "secretkey", "accesskey")
_SHORT_WORDS = ("pass", "pwd", "pw", "pat", "auth")
_KEY_KINDS = "api access secret private signing encryption master license account auth client app subscription"
_PLAIN_KEYS = "public primary foreign sort partition cache idempotency hash object s3 storage routing"
_PLAIN_TOKENS = "max next page eos bos pad unk sep mask cancellation continuation unexpected"
_DESCRIPTIONS = "file path dir url uri id name hash sha digest type count limit ttl env arn header field"
_NOT_VALUES = (
    "true false none null nil undefined yes no on off str string int bool bytes any number required optional "
    "include omit same-origin inherit read write"
)
_CODE = r"[(\[{*]|#$|(?:[A-Za-z_]+|[a-z]+\d+[a-z]*|\w+[._][\w.]+)[(\[]|(?:self|this|os|process|args|config|settings)\."
_JUDGED_LENGTH = 200


def named_values(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    if not (any(map(lowered.__contains__, NAME_HINTS)) and any(map(lowered.__contains__, _LINK_HINTS))):
        return
    done = 0
    for found in re.finditer(_NAME, text):
        name = found["name"]
        if found.start() < done or not any(map(name.lower().__contains__, NAME_HINTS)):
            continue
        # Judging a bounded head keeps a run of harmless values linear.
        head = re.compile(VALUE).match(text, found.end(), found.end() + _JUDGED_LENGTH)
        if head and _holds_secret(name, found["link"], head):
            whole = re.compile(VALUE).match(text, found.end()) or head
            start, done = whole.span(whole.lastindex or 0)
            if whole["bare"]:
                done = start + len(whole["bare"].rstrip(")}." if "is" in found["link"] else ")}"))
            yield start, done


def _kind(name: str) -> str | None:
    """How surely a name holds a secret: "password", "secret", "related" (SECRET_KEY_BASE) or "maybe" (key)."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[-80:])] or [""]
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if name in ("PWD", "OLDPWD", "PASS", "pass") or last in _DESCRIPTIONS.split() or before == "no":
        return "maybe" if name.lower() == "pass" else None
    if last.endswith(_PASSWORDS) or last in _SHORT_WORDS[:3]:
        return "password"
    if last == "key":
        if before in _PLAIN_KEYS.split():
            return None
        return "secret" if before in _KEY_KINDS.split() or (before and name.isupper()) else "maybe"
    if last.endswith(_SECRETS):
        return None if before in _PLAIN_TOKENS.split() else "secret"
    if any(word in _SECRETS for word in words):
        return "related"
    return "maybe" if any(word in _SHORT_WORDS for word in words) else None


def _holds_secret(name: str, link: str, found: re.Match[str]) -> bool:
    value, kind = found[found.lastindex or 0], _kind(name)
    after = found.string[found.end() : found.end() + 2]
    if found["bare"]:
        after = value[len(value.rstrip(")}.:")) :] + after
        value = value.rstrip(")}.:")
    if not any(map(str.isalnum, value)) and len(value) < 4:  # Unexpected token: '}'
        return False
    if kind is None or value.lower() in _NOT_VALUES.split() or re.match(r"~/|\.\.?/|/[a-z]+/|https?://", value):
        return False
    is_word = bool(re.fullmatch(r"[A-Za-z_.!?:-]*", value)) and not _looks_random(value)
    if kind == "maybe":
        return _looks_random(value) or (name.lower() == "pass" and link == "=" and not is_word and len(value) > 5)
    if kind == "related":
        return bool(re.fullmatch(r"(?=.*\d)[A-Za-z0-9+/=-]{16,}", value)) or _looks_random(value)
    if link.isspace() or "is" in link:
        if name.startswith("--") and link.isspace():
            return not value.startswith("-")
        if kind == "password" and "is" in link:
            return not found["bare"] or not is_word or not _is_comment(value)
        long_enough = len(value) >= 6 if kind == "password" else len(value) >= 16 and not re.fullmatch(PHRASE, value)
        return long_enough and bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[^\s(/.]+", value) or _looks_random(value))
    if not found["bare"]:
        # `grep "password=" file` closes a quote instead of opening one.
        return not value.startswith((" ", ")", ","))
    if value.lstrip("-").isdigit():
        return kind == "password" or len(value) > 7
    return not _is_code(name, link, value, after, kind, is_word)


def _is_code(name: str, link: str, value: str, after: str, kind: str, is_word: bool) -> bool:
    if re.match(_CODE, value):
        return True
    if value in ("f", "r", "b") and after.startswith(("'", '"')):
        return True
    if " =" in link and re.fullmatch(r"[a-z_]+\d*(?:\.[a-z_]+\d*)+", value):
        return True
    if not is_word or name.startswith("-") or (link == "=" and name.isupper()):
        return False
    is_variable = name.lower().endswith(value.lower()) or ("_" in value and _kind(value) is not None)
    if is_variable or after.startswith((",", ")")):
        return True
    if link == "=":
        return False
    in_sentence = after.startswith(" ") and after != " #"
    return in_sentence or "." in value or "_" in value or (kind != "password" and (":" not in link or len(value) < 6))


def _is_comment(word: str) -> bool:
    """ "The password is wrong" gives none away; "the password is swordfish" does."""
    comments = (
        "a an the in not now too still also always never being only just set sent empty blank wrong right correct "
        "incorrect valid invalid missing weak strong short long secret secure safe null fine ok there here shown "
        "hidden kept visible unknown unset what that this it my your at on from for to less more longer shorter"
    )
    word = word.lower().rstrip("!?:")
    return word in comments.split() or word.endswith(("ed", "ing", "ly"))


def _looks_random(value: str) -> bool:
    """Long, and in mixed case with digits, which hashes, UUIDs and identifiers are not."""
    changes = len(re.findall(r"[a-z][A-Z0-9]|[A-Z]\d|\d[A-Za-z]", value))
    mixed = value != value.lower() and value != value.upper() and bool(re.search(r"\d", value))
    return len(value) >= 16 and mixed and changes >= 4 and " " not in value
