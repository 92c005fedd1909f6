"""What the index holds of one session."""

from typing import NamedTuple

from sentience_engine.history.index.fork_ownership import Stake
from sentience_engine.history.index.search_text import TextRow
from sentience_engine.history.index.sessions import Job


class Heading(NamedTuple):
    """What a session's row says of it."""

    source: str
    project: str | None
    transcript: str | None
    first_active: str | None
    last_active: str | None
    title: str | None = None
    damaged_lines: int = 0
    is_empty: bool = False


class Summary(NamedTuple):
    """What list and usage need of a session's report, each part packed apart."""

    usage: bytes
    overview: bytes | None = None  # None if only its turns were read
    causes: bytes | None = None


class Contents(NamedTuple):
    job: Job
    heading: Heading
    summary: Summary
    claims: Stake
    forked: str
    texts: list[TextRow]


class KeptOut(NamedTuple):
    """A session with no record, of a project that nothing may be stored about."""

    job: Job


class Unreadable(NamedTuple):
    job: Job
    why: str


Reading = Contents | KeptOut | Unreadable
