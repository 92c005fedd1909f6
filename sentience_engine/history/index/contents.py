"""What the index holds of one session."""

from typing import NamedTuple

from sentience_engine.analysis.report import Overview, Slot
from sentience_engine.errors import SentienceError
from sentience_engine.history.index.fork_ownership import Claim
from sentience_engine.history.index.search_text import TextRow
from sentience_engine.record.catalog import SessionRef

UNREADABLE = (OSError, SentienceError, UnicodeError)


class Summary(NamedTuple):
    """What list and usage need of a session's report."""

    overview: Overview
    usage: list[Slot]
    cause_slots: bytes  # packed apart, as few commands need them


class Contents(NamedTuple):
    ref: SessionRef
    overview: Overview
    summary: bytes  # as if no other session owned any of it
    claims: list[Claim]
    forked: str
    texts: list[TextRow]


class KeptOut(NamedTuple):
    """A session with no record, of a project that nothing may be stored about."""

    ref: SessionRef


class Unreadable(NamedTuple):
    ref: SessionRef
    why: str
