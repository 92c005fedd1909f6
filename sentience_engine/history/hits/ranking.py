"""What a search finds, and the order that it comes in."""

import msgspec

from sentience_engine.archive.query import Query

# `call` is a command, path or other argument; `changes` are those seen in the working tree.
KINDS = ("prompt", "reply", "call", "output", "error", "edit", "changes")
BULKY = ("output", "edit")
_ALSO_CALLED = {"command": "call"}

Rank = tuple[str, bool, bool]


class Hit(msgspec.Struct, gc=False):
    session_id: str
    path: str  # of its record
    project: str | None
    title: str | None
    kind: str  # where the words are
    id: str | None  # a call's is its tool_use_id
    time: str = ""
    tool: str | None = None
    operation: str | None = None
    text: str = ""  # the prompt, reply, call's command, path or address, or changed paths, a line each
    failure: str | None = None  # failed, refused or interrupted
    error: str | None = None
    access: str | None = None  # to the file asked about: changed, maybe changed (the call did not succeed) or read
    snippet: str = ""  # the text around the match


class Found(msgspec.Struct, gc=False):
    hit: Hit
    matched: str  # the text that holds the words
    is_exact: bool
    is_in_record: bool = True
    folded: str = ""  # `matched`, if the search has folded it
    report_of: str = ""  # the call whose output says this again

    @property
    def rank(self) -> Rank:
        return _rank(self.hit.access, self.is_exact, self.hit.kind in BULKY)

    def may_yield_to(self, is_exact: bool, is_bulky: bool, time: str) -> bool:
        """Whether a hit of that sort, from that time or before, could come ahead of this one.

        Its access to a file is not known yet, so any may come ahead of a hit that has one.
        """
        other, own = _rank(None, is_exact, is_bulky), self.rank
        return other < own or (other == own and time >= self.hit.time)


def needles_to_beat(last: Found | None, query: Query, is_bulky: bool, time: str) -> list[bytes] | None:
    """What a text from that time or before must hold to come ahead of `last`. None if no such text could."""
    if not last or last.may_yield_to(is_exact=False, is_bulky=is_bulky, time=time):
        return query.needles(together=False)
    if last.may_yield_to(is_exact=True, is_bulky=is_bulky, time=time):
        return query.needles(together=True)
    return None


def kinds_named(text: str) -> list[str]:
    """The kinds in a list with commas. Raises ValueError."""
    kinds = [_ALSO_CALLED.get(name, name) for name in text.lower().replace(",", " ").split()]
    if not kinds or not set(kinds) <= set(KINDS):
        raise ValueError(f"{text!r} is not a kind of hit: {', '.join(KINDS)}")
    return kinds


def ranked(found: list[Found]) -> list[Found]:
    """The best first and, among equals, the newest."""
    newest_first = sorted(found, key=lambda each: each.hit.time, reverse=True)
    return sorted(newest_first, key=lambda each: each.rank)


def last_place(found: list[Found], most: int | None) -> Found | None:
    """What a new hit must beat to be among the best `most` of these, which are ranked. None while there is room."""
    return found[most - 1] if most and len(found) >= most else None


def _rank(access: str | None, is_exact: bool, is_bulky: bool) -> Rank:
    """Changes before reads, the exact phrase before scattered words, what was said or run before the bulk."""
    return access or "", not is_exact, is_bulky
