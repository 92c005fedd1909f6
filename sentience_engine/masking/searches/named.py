"""Secrets that follow their name: `NAME=value`, `name: value`, `--name value` and "the name is value"."""

from __future__ import annotations

from sentience_engine.masking.patterns import (
    NAME_HINTS,
    VALUE,
)
from sentience_engine.masking.scanning import ALPHANUMERIC, Hints, Secret, compiled
from sentience_engine.masking.searches.names import kind_of
from sentience_engine.masking.searches.pairs import Pair
from sentience_engine.masking.values import JUDGED_LENGTH, is_harmless

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NAME_CHARACTERS = f"{ALPHANUMERIC}_.-ñ"
_LONGEST_NAME = 60
_QUOTE = r"""\\{0,3}["']"""

# What may link a name to its value. After this sort, the value is surely the name's.
_ASSIGNED = (
    r"(?:(?:: ?&?(?:str|[Ss]tring)| string)?[ \t]{0,40}+(?::=|=>|\?=|=(?![=~])|:(?![:/?+-])|：)(?:\*\*)?"
    r"|,?\s{0,40}+[\"']?[Vv]alue[\"']?[:=]"  # a list of name: and value:
    r"| \{\s{1,20}+default {1,9}="  # Terraform
    r"|>(?=[^<\s]{1,200}</))"  # XML
    r"[ \t]{0,40}+(?![\r\n]|[>|]-?\s)(?:(?:String::from|Secret(?:Str)?)\((?=[\"']))?"
)
_BESIDE = (
    r"(?::[ \t]?(?:[>|]-?)?\s{1,40}+|\n\n)(?:```[a-z]{0,9}\n)?"  # on the next line
    rf"|(?:[,(] ?|\]?[\"']?\)\.(?:fill|type|send_?[kK]eys)\()(?={_QUOTE})"  # an argument
    r"|\)? (?:\|\||\?\?|or) (?=[\"'])|:-(?=\S{1,200}\})"  # a default
    r"| {0,40}+\| | -> |'s | \d: "
    r"|(?: (?:for|of|to|on|in|is|should|do|does) [^\n?]{1,60}+)?\?(?:\"=|\n→ )"  # a question, and the person's answer
    r"|[ \t]{1,40}+(?=[\"']|[^\s\d]{0,40}+\d(?!: )|[^\s!@#$%^&]{1,40}+[!@#$%^&](?!\S{0,40}: ))"
)
_TOLD = r"(?: [\w'@.-]{1,40}+){0,6}?(?: (?:is|was|to|es|ist|est|é):?|:| [-=])[ \t]++(?![a-z]{2,20}ed (?:for|to|as) )"
# From a hint to the value. Last comes a plain word after a space, which may be an option's value.
_LINK = (
    rf"(?P<name>[\wñ.-]{{0,60}}+)(?:{_QUOTE}\]?|`|\*\*)??"
    rf"(?:(?P<assigned>{_ASSIGNED})|(?P<beside>{_BESIDE})|(?P<told>{_TOLD})"
    r"| (?=[A-Za-z]{10}|[A-Za-z]{4,9}(?: -|$|\n)))"
    r"(?:(?<!=)`|\*\*|[bu@](?=[\"']))?"
)


def find(text: str, hints: Hints) -> Iterator[Secret]:
    for hint in NAME_HINTS.intersection(hints):
        done = 0
        for start in hints[hint]:
            if start >= done and (secret := _secret_after(text, start)):
                yield secret
                done = secret[1]


def _secret_after(text: str, hint_start: int) -> Secret | None:
    after = text[hint_start : hint_start + _LONGEST_NAME]
    rest = after.lstrip(_NAME_CHARACTERS)
    if rest[:1] in ("", "/", ";"):  # spares a hook the patterns for most paths
        return None
    before = text[max(hint_start - _LONGEST_NAME, 0) : hint_start]
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :] + after[: len(after) - len(rest)]
    if lead.endswith("\\"):  # a line break that is spelled out
        name = name.removeprefix("n")
    kind = kind_of(name)
    if kind is None or lead.endswith(("::", "did:")) or "arn:aws" in lead.rpartition(" ")[2]:
        return None
    link = compiled(_LINK).match(text, hint_start)
    # Judging a bounded head keeps a run of harmless values linear.
    head = link and compiled(VALUE).match(text, link.end(), link.end() + JUDGED_LENGTH)
    if not (link and head):
        return None
    pair = Pair(lead, name, kind, link, head)
    if not pair.is_secret() or is_harmless(pair.value, pair.kind):
        return None
    whole = Pair(lead, name, kind, link, compiled(VALUE).match(text, link.end()) or head)
    return whole.start, whole.end, pair.kind
