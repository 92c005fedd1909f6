"""Secrets that are known by their name: `NAME=value`, `name: value`, `--name value` and "the name is value"."""

from __future__ import annotations

from sentience_engine.masking import names
from sentience_engine.masking.names import UNSURE, kind_of
from sentience_engine.masking.scanning import ALPHANUMERIC, VALUE, Hints, Secret, compiled, positions
from sentience_engine.masking.values import (
    JUDGED_LENGTH,
    PASSWORD,
    is_harmless,
    is_phrase,
    looks_like_password,
    looks_random,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

_AS = (" as the ", " as my ", " as password", " as token", " for the password")
HINTS = (*names.HINTS, *_AS)
_NAME_HINTS = frozenset(names.HINTS)
_NAME_CHARACTERS = f"{ALPHANUMERIC}_.-"
_LONGEST_NAME = 60
_QUOTE = r"""\\{0,3}["']"""
# From a hint to the value: the rest of the name, and then a link of one of four sorts.
_LINK = (
    rf"(?P<name>[\wñ.-]{{0,60}}+)(?:{_QUOTE}\]?|`|\*\*)?+(?:"
    # It is surely the name's value: name=, "name": and the pair of name: and value: in a list.
    r"(?P<assigned>(?:: ?&?(?:str|[Ss]tring)| string)?[ \t]{0,40}+(?::=|=>|\?=|=(?![=~])|:(?![:/?+-])|：)(?:\*\*)?"
    r"|,?\s{0,40}+[\"']?[Vv]alue[\"']?[:=]|>(?=[^<\s]{1,200}</))[ \t]{0,40}+(?![\r\n]|[>|]-?\s)"
    # It stands beside the name, or on the next line.
    rf"|(?P<beside>:[ \t]?(?:[>|]-?)?\s{{1,40}}+|[,(] ?(?={_QUOTE})|\)? (?:\|\||\?\?|or) (?=[\"'])| *\| |:-(?=\S+\}})"
    r"|[ \t]{1,40}+(?=[\"']|[^\s\d]{0,40}+\d|[^\s!@#$%^&]{1,40}+[!@#$%^&]))"
    # A sentence leads to it.
    r"|(?P<told>(?: [\w'@.-]{1,40}+){0,6}?(?: (?:is|was|to|es|ist|est|é):?|:| [-=])[ \t]++)"
    r"|(?P<spaced> )(?=[a-z]{4,40}(?: -|$|\n)))"
    r"(?:(?<!=)`|\*\*|[bu@](?=[\"']))?"
)
_AFTER_FOREIGN_NAME = r"[^\s!-~]{0,6}(?:\s?[:=：]\s?|\s)?[`'\"]?([!#-&(-+\--_a-~]{6,200})"
_NAME_AFTERWARDS = r" (?:as|for) (?:the |my )?(?:\w{1,20} ){0,2}?(password|token|[Kk]ey|secret)\b"
_CODE = (
    r"[(\[{*&!]|#$|[A-Za-z_][\w.,:?!]*[(\[]|(?:null|true|false),"
    r"|(?:self|this|os|process|args|config|settings|var|env|local|data)\."
)
_VARIABLE = r"[A-Za-z_]+\d{0,2}[!?]?|[A-Za-z_]+\d?(?:(?:\??\.|::|->)[A-Za-z_]\w{0,35}+)++[!?]?"
_REMARKS = (
    "a an the in not now too still also always never only just set reset sent empty blank wrong right correct bad good "
    "incorrect valid invalid weak strong short long safe fine ok okay there here shown hidden kept unknown unset what "
    "that this it my your at on from for to less more longer shorter plaintext plain clear same old new gone lost "
    "broken stolen unsafe stale known given read written chosen forgotten random unique simple complex common easy"
    " option options flag argument requires and or"
)
_REMARK_ENDINGS = ("ed", "ing", "ly", "al", "ble", "ive", "ent", "ant", "ory", "ary", "less", "ous", "ic", "ure")


def find(text: str, hints: Hints) -> Iterator[Secret]:
    for hint, starts in hints.items():
        if hint in _AS:
            yield from filter(None, (_secret_before(text, start) for start in starts))
        if hint not in _NAME_HINTS:
            continue
        done = 0
        for start in starts:
            if start < done or not _may_have_value(text[start : start + _LONGEST_NAME]):
                continue
            if secret := _secret_after(text, start):
                yield secret
                done = secret[1]


def _may_have_value(rest: str) -> bool:
    """Rules out a name that ends the text or is a folder's, with no pattern."""
    return rest.lstrip(_NAME_CHARACTERS)[:1] not in "/;"


def _secret_after(text: str, hint_start: int) -> Secret | None:
    link = compiled(_LINK).match(text, hint_start)
    if not link:
        return None
    before = text[max(hint_start - _LONGEST_NAME, 0) : hint_start]
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :] + link["name"]
    if lead.endswith("\\"):  # a line break that is spelled out
        name = name.removeprefix("n")
    kind = kind_of(name)
    ends_path_or_sentence = lead.endswith("/") or name.endswith(".")
    if (
        kind is None
        or lead.endswith(("::", "did:"))
        or "arn:aws" in lead.rpartition(" ")[2]
        or (ends_path_or_sentence and not link["assigned"])
    ):
        return None
    if kind == UNSURE and lead.lower().endswith(("api ", "secret ", "access ", "license ", "my ")):
        kind = names.API_KEY
    # Judging a bounded head keeps a run of harmless values linear.
    head = compiled(VALUE).match(text, link.end(), link.end() + JUDGED_LENGTH)
    if not head or not _Named(lead, name, kind, link, head).is_secret():
        return None
    whole = compiled(VALUE).match(text, link.end()) or head
    start, end = whole.span(whole.lastindex or 0)
    if whole["bare"]:
        end = _bare_end(text, start, end, link)
        if name.isupper() and link["assigned"] == "=" and lead[-1:] in "\n":  # a line of a .env file has no syntax
            rest = compiled(r"[^\s'\"]{0,200}+(?<!;)(?=\r?\n|$)").match(text, end)
            end = rest.end() if rest else end
    if is_harmless(text[start:end], kind):
        return None
    return start, end, kind


def _bare_end(text: str, start: int, end: int, link: re.Match[str]) -> int:
    """Where a value without quotes ends: before a closing bracket or a sentence's full stop."""
    value = text[start:end].removesuffix("**")
    return start + len(value.rstrip(")}:" if link["assigned"] else ")}.:?"))


class _Named:
    """A name, the value that follows it, and the text around them."""

    def __init__(self, lead: str, name: str, kind: str, link: re.Match[str], found: re.Match[str]) -> None:
        self.lead = lead
        self.name = name
        self.kind = kind
        self.link = link
        self.quoted = not found["bare"]
        start, end = found.span(found.lastindex or 0)
        if not self.quoted:
            end = _bare_end(found.string, start, end, link)
        self.value = found.string[start:end]
        self.after = found.string[end : end + 8]

    def is_secret(self) -> bool:
        if not self.quoted and compiled(_CODE).match(self.value) and not self._is_setting():
            return False
        if self.kind == UNSURE:
            return self._is_random_key()
        if self.name.lower() == "pass":  # also what a test does
            is_set = self.link["assigned"] == "=" or (not self.name.isupper() and bool(self.link["assigned"]))
            return is_set and (looks_like_password(self.value) or self._is_random())
        if self.link["assigned"]:
            return self._is_assigned_secret()
        if self.name.startswith("--") and self.link[0].removeprefix(self.link["name"]).isspace():
            return self._is_option_secret()
        if self.kind != PASSWORD:
            return self._is_random()
        if self.name.lower() in ("pwd", "pw") and not self.link["told"]:
            return False
        return looks_like_password(self.value) or self._is_told_word()

    def _is_setting(self) -> bool:
        """NAME=a1(x in a .env file is no call."""
        return self._is_variable_set() and self.value[0].isalnum() and any(map(str.isdigit, self.value))

    def _is_variable_set(self) -> bool:
        """NAME=value, as in the environment, where a value is never code."""
        return self.name.isupper() and self.link["assigned"] == "="

    def _is_random(self) -> bool:
        return looks_random(self.value) and not compiled(r"[(\[:]|\.[a-z]{1,4}$|/[a-z]{3,}/").search(self.value)

    def _is_random_key(self) -> bool:
        """Hashes and UUIDs name things far more often than they unlock them, except in the environment."""
        if ":" in self.value and self.name.lower().endswith(("auth", "creds", "credentials")):
            return looks_like_password(self.value.partition(":")[2])
        if not self._is_random() or self.lead.lower().endswith(("public ", "host ", "cache ", "primary ", "pub ")):
            return False
        if self.name.isupper() or self.lead.endswith(("?", "&")):
            return True
        if compiled(r"[0-9a-fA-F]{32}").fullmatch(self.value):
            return bool(self.link["told"]) or self.lead.endswith(("the ", "this "))
        return self.value not in (self.value.lower(), self.value.upper())

    def _is_option_secret(self) -> bool:
        if self.value.startswith("-"):
            return False
        if self.kind == PASSWORD:
            return self.value not in _REMARKS.split()
        return (self.name != "--secret" and not self.value.isalpha()) or self._is_random()

    def _is_assigned_secret(self) -> bool:
        if self.name == "--secret":  # mostly a secret's name
            return self._is_random()
        if self.quoted:
            return self._is_quoted_secret()
        if compiled(r"-?[\d.,_]+[kKM]?").fullmatch(self.value):
            return len(self.value) > (3 if self.kind == PASSWORD else 9)
        if self.name.startswith("-") or self._is_variable_set():
            return True
        if self.value.isidentifier() and kind_of(self.value) and self.value.endswith(("Key", "Token", "Secret")):
            return False
        if compiled(_VARIABLE).fullmatch(self.value) and ("." in self.value or not looks_random(self.value)):
            return self._is_word_secret()
        return (
            (self.kind == PASSWORD and "=" in self.link[0])
            or looks_like_password(self.value)
            or looks_random(self.value)
        )

    def _is_quoted_secret(self) -> bool:
        if self.value.startswith((" ", ")", ",", ";", "+", "\\n")):  # `grep "password=" file` closes a quote
            return False
        if compiled(r"[A-Z]+(?:_[A-Z]+)+|[A-Za-z_.-]*(?i:password|token|secret|key)[A-Za-z_.-]*").fullmatch(self.value):
            return self._is_variable_set() and not self.value.isupper()
        if " " in self.value or not self.value.isascii():  # a label or a message, unless it is a setting
            is_sentence = self.value[0].isupper() or "password" in self.value or not self.value.isascii()
            return not is_sentence or self._is_variable_set()
        if self.kind == PASSWORD or self._is_variable_set():
            return True
        if is_phrase(self.value):  # nobody issues a token of words, but people do choose such secrets
            return self.kind == "secret"
        return not _is_remark(self.value)

    def _is_word_secret(self) -> bool:
        """A bare word is a variable, a type or prose, unless it is a password that ends its line."""
        if self.kind != PASSWORD or "." in self.value or ":" in self.value or kind_of(self.value):
            return False
        if any(map(str.isdigit, self.value)):
            return looks_like_password(self.value)
        if not self.value.isalpha() or not self.value.islower() or _is_remark(self.value):
            return False
        if self.link["assigned"] == "=":
            return not self.after.startswith((",", ")"))
        return self.link["assigned"] == ":" and (self.after[:1] in "\r\n" or self.after.startswith(" #"))

    def _is_told_word(self) -> bool:
        """Whether it is a password of plain letters or digits: "is swordfish" gives one away, "is wrong" does not."""
        if not (self.link["told"] or "").rstrip(": ").endswith(" is"):
            return False
        if not compiled(r"(?: for(?: \S+){1,4})? is:? +").fullmatch(self.link["told"]):
            return False
        if self.quoted or self.link[0].endswith("`"):
            return not kind_of(self.value)
        ends_clause = not self.after.startswith(" ") or self.after.startswith((" and ", " so ", " but ", " - "))
        return ends_clause and self.value.isalnum() and len(self.value) > 4 and not _is_remark(self.value)


def _is_remark(word: str) -> bool:
    lowered = word.lower()
    return word.isalpha() and (lowered in _REMARKS.split() or lowered.endswith(_REMARK_ENDINGS))


def _secret_before(text: str, end: int) -> Secret | None:
    """As in "use X as the password"."""
    name = compiled(_NAME_AFTERWARDS).match(text, end)
    value = compiled(r"[Uu]se [`'\"]?([^\s`'\"]{6,200})[`'\"]?$").search(text, max(end - JUDGED_LENGTH, 0), end)
    if not (name and value):
        return None
    kind = kind_of(name[1]) or UNSURE
    return (*value.span(1), kind) if _fits(value[1], kind) else None


def find_in_other_scripts(text: str) -> Iterator[Secret]:
    """Values after the word for a password or a token in Chinese, Japanese, Korean or Russian."""
    for words, kind in ((names.FOREIGN_PASSWORDS, PASSWORD), (names.FOREIGN_KEYS, "token")):
        for word in words:
            if word[-1] not in text:  # one character is far quicker to look for
                continue
            for start in positions(word, text):
                found = compiled(_AFTER_FOREIGN_NAME).match(text, start + len(word))
                if found and _fits(found[1], kind):
                    yield *found.span(1), kind


def _fits(value: str, kind: str) -> bool:
    looks_right = looks_like_password if kind == PASSWORD else looks_random
    return looks_right(value) and not is_harmless(value, kind)
