"""Judges a value that follows a secret's name: the secret itself, or code, a label or prose?"""

from __future__ import annotations

from sentience_engine.masking.patterns import (
    API_KEY,
    PASSWORD,
)
from sentience_engine.masking.scanning import compiled
from sentience_engine.masking.searches.names import UNSURE, kind_of
from sentience_engine.masking.values import is_phrase, looks_like_password, looks_random

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

_CODE = (
    r"[(\[{]|#$|[*&!]+[A-Za-z_.]*\d?(?:$|[(\[])|(?:null|true|false),"
    r"|(?:[A-Za-z_]+|[a-z]+\d+[a-z]*|\w+[._:][\w.,:?!]+)[(\[]"
    r"|(?:self|this|os|process|args|config|settings|var|env|local|data)\."
)
_VARIABLE = r"[A-Za-z_]+\d?[!?]?|[A-Za-z_]+\d?(?:(?:\??\.|::|->)[A-Za-z_]\w{0,35}+)++[!?]?"
_LABEL = r"[A-Z]+(?:_[A-Z]+)+|[A-Za-z_./-]*(?i:password|token|secret|key)[A-Za-z_.-]*"
_REMARKS = (
    "a an the in not now too still also always never only just set reset sent empty blank wrong right correct bad good "
    "incorrect valid invalid weak strong short long safe fine ok okay there here shown hidden kept unknown unset what "
    "that this it my your at on from for to less more longer shorter plaintext plain clear same old new gone lost "
    "broken stolen unsafe stale known given read written chosen forgotten random unique simple complex common easy "
    "option options flag argument requires and or identifier keyword operator"
)
_REMARK_ENDINGS = ("ed", "ing", "ly", "al", "ble", "ive", "ent", "ant", "ory", "ary", "less", "ous", "ic", "ure")


class Pair:
    """A name and its value. `lead` is the text before the name, and `link` what stands between the two."""

    def __init__(self, lead: str, name: str, kind: str, link: re.Match[str], found: re.Match[str]) -> None:
        self.lead = lead
        self.name = name
        self.kind = kind
        if kind == UNSURE and lead.lower().endswith(("api ", "secret ", "access ", "license ", "my ")):
            self.kind = API_KEY
        self.link = link[0].removeprefix(link["name"])
        self.assigned = link["assigned"] or ""
        self.told = link["told"] or ""
        self.quoted = not found["bare"]
        text = found.string
        self.start, self.end = found.span(found.lastindex or 0)
        if not self.quoted:
            self.end = self._bare_end(text)
        self.value = text[self.start : self.end]
        self.after = text[self.end : self.end + 8]

    def is_secret(self) -> bool:
        if not self.value or self._is_code():
            return False
        if not self.assigned and (self.lead.endswith("/") or self.name.endswith(".")):  # a path or a sentence ends
            return False
        if self.kind == UNSURE:
            return self._is_login() or self._is_random_key()
        if self.name.lower() == "pass":  # also what a test does
            is_set = self.assigned == "=" or (bool(self.assigned) and not self.name.isupper())
            return is_set and (looks_like_password(self.value) or self._is_random())
        if self.name == "--secret":  # mostly a secret's name
            return self._is_random()
        if self.assigned:
            return self._is_quoted_secret() if self.quoted else self._is_bare_secret()
        if self.name.startswith("--") and self.link.isspace():
            return self._is_option_secret()
        if self.kind != PASSWORD:
            return self._is_random() and not self._is_commit()
        if self.name.lower() in ("pwd", "pw") and not self.told:
            return False
        return looks_like_password(self.value) or self._is_told_word()

    def _bare_end(self, text: str) -> int:
        """A value without quotes ends before a closing bracket or a sentence's full stop."""
        if self._is_variable_set() and self.lead[-1:] in ("", "\n"):  # a line of a .env file has no syntax
            line = compiled(r"[^\s'\"]{1,200}+(?<!;)(?=\r?\n|$)").match(text, self.start)
            if line and "&&" not in line[0]:
                return line.end()
        value = text[self.start : self.end].removesuffix("**")
        return self.start + len(value.rstrip(")}:" if self.assigned else ")}.:?"))

    def _is_variable_set(self) -> bool:
        """NAME=value, as in the environment."""
        return self.name.isupper() and self.assigned == "="

    def _is_code(self) -> bool:
        if self.quoted or not compiled(_CODE).match(self.value):
            return False
        return not (self._is_variable_set() and self.value[0].isalnum() and any(map(str.isdigit, self.value)))

    def _is_random(self) -> bool:
        return looks_random(self.value) and not compiled(r"[(\[]|::|\.[a-z]{1,4}$|/[a-z]{4,}/").search(self.value)

    def _is_commit(self) -> bool:
        """As in "the token fix is 3f78…"."""
        is_about_more = len(self.told.split()) > 1 and not self.told.startswith(" for ")
        return is_about_more and bool(compiled(r"[0-9a-f]{40}").fullmatch(self.value))

    def _is_login(self) -> bool:
        """As in "auth: user:password"."""
        is_named_so = self.name.lower().endswith(("auth", "creds", "credentials"))
        return is_named_so and looks_like_password(self.value.partition(":")[2])

    def _is_random_key(self) -> bool:
        """Hashes and UUIDs name things far more often than they unlock them, so they need another sign."""
        if ":" in self.value.removeprefix("base64:") or not self._is_random():
            return False
        if self.lead.lower().endswith(("public ", "host ", "cache ", "primary ", "pub ")):
            return False
        if self.name.isupper() or self.name.lower().startswith("x-") or self.lead.endswith(("?", "&")):
            return True
        if compiled(r"[0-9a-fA-F]{32}").fullmatch(self.value):
            return bool(self.told) or self.lead.endswith(("the ", "this ", "with ", "using "))
        return self.value not in (self.value.lower(), self.value.upper())

    def _is_option_secret(self) -> bool:
        if self.value.startswith("-"):
            return self._is_random()
        if self.kind == PASSWORD:
            return self.value not in _REMARKS.split()
        return not self.value.isalpha() or self._is_random()

    def _is_bare_secret(self) -> bool:
        if compiled(r"-?[\d.,_]+[kKM]?").fullmatch(self.value):
            return len(self.value) > (3 if self.kind == PASSWORD else 9)
        if self.name.startswith("-") or self._is_variable_set():
            return True
        if self.value.isidentifier() and self.value.endswith(("Key", "Token", "Secret", "Password")):
            return False
        if compiled(_VARIABLE).fullmatch(self.value) and ("." in self.value or not looks_random(self.value)):
            return self._is_word_secret()
        if self.kind == PASSWORD and "=" in self.assigned:
            return True
        return looks_like_password(self.value) or looks_random(self.value)

    def _is_quoted_secret(self) -> bool:
        if self.value.startswith((" ", ")", ",", ";", "+ ", "\\n")):  # `grep "password=" file` closes a quote
            return False
        if self._is_variable_set():
            return not compiled(r"[A-Z]+(?:_[A-Z]+)+").fullmatch(self.value)
        if compiled(_LABEL).fullmatch(self.value):
            return False
        if " " in self.value:  # a passphrase, unless it reads as a message
            return self.value.isascii() and not self.value[0].isupper() and "password" not in self.value
        if not self.value.isascii():  # or a translation
            return looks_like_password(self.value)
        if self.kind == PASSWORD:
            return True
        if is_phrase(self.value):  # nobody issues a token of words, but people do choose such secrets
            return self.kind == "secret"
        return not _is_remark(self.value)

    def _is_word_secret(self) -> bool:
        """A bare word is a variable, a type or prose, unless it is a password that ends its line."""
        if self.kind != PASSWORD or "." in self.value or ":" in self.value or kind_of(self.value):
            return False
        if looks_like_password(self.value):
            return True
        if not self.value.isalpha() or not self.value.islower() or _is_remark(self.value):
            return False
        if self.assigned == "=":
            return not self.after.startswith((",", ")"))
        ends_line = self.after[:1] in ("", "\r", "\n") or self.after.startswith(" #")
        return self.assigned.rstrip() == ":" and ends_line

    def _is_told_word(self) -> bool:
        """Whether it is a password of plain letters or digits: "is swordfish" gives one away, "is wrong" does not."""
        if not compiled(r"(?: for(?: \S+){1,4})? is:? +").fullmatch(self.told):
            return False
        if self.quoted or self.link.endswith("`"):
            return not kind_of(self.value)
        ends_clause = not self.after.startswith(" ") or self.after.startswith((" and ", " so ", " but ", " - "))
        return ends_clause and self.value.isalnum() and len(self.value) > 4 and not _is_remark(self.value)


def _is_remark(word: str) -> bool:
    lowered = word.lower()
    return word.isalpha() and (lowered in _REMARKS.split() or lowered.endswith(_REMARK_ENDINGS))
