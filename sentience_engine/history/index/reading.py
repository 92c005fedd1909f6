"""Reads one session for the index. It touches no database, so several can run at once."""

import os

import msgspec

from sentience_engine.analysis.identity import Identity
from sentience_engine.analysis.report import Outline
from sentience_engine.analysis.spend import Meter, slots_of
from sentience_engine.analysis.turns import TurnTable
from sentience_engine.archive.exclusions import is_kept_out
from sentience_engine.history.index.contents import Contents, Heading, KeptOut, Reading, Summary, Unreadable
from sentience_engine.history.index.fork_ownership import Claims
from sentience_engine.history.index.search_text import TextRow, text_rows
from sentience_engine.history.index.sessions import UNREADABLE, Job
from sentience_engine.model.events import GOVERNOR, RECONSTRUCTED, Event, Located
from sentience_engine.pricing.prices import shared_prices
from sentience_engine.sessions.loader import SessionLoader, no_collection
from sentience_engine.sources.registry import source_of
from sentience_engine.system.times import normalised

_packed = msgspec.msgpack.encode


def read(job: Job) -> Reading:
    """Reads a session as if no other owned any of it."""
    try:
        with no_collection():
            contents = _read_turns(job, copies=frozenset())
            if contents is None:
                return _read(job)
            return KeptOut(job) if is_kept_out(contents.heading.project) else contents
    except UNREADABLE as error:
        return Unreadable(job, str(error))


def read_events(job: Job, events: list[Event]) -> Contents:
    """As `read`, for a caller that has just recorded all of a session, and so need not decode it."""
    loader = SessionLoader(job.ref)
    claims = Claims()
    with no_collection():
        batch = loader.stream.as_recorded(events)
        loader.add(batch)
        claims.add(batch.events)
        return _contents(job, loader.outline(), claims, list(text_rows(batch.events)))


def read_without(job_and_copies: tuple[Job, frozenset[str]]) -> Contents | Unreadable:
    """Only a session's summary, less the copies that another one owns."""
    job, copies = job_and_copies
    try:
        if contents := _read_turns(job, copies):
            return contents
        outline = SessionLoader(job.ref, copies=copies).read_all().outline()
        if outline.overview.source == GOVERNOR:  # its record is shown as it counted it; only sums drop the copies
            outline.overview = SessionLoader(job.ref).read_all().outline().overview
    except UNREADABLE as error:
        return Unreadable(job, str(error))
    return _contents(job, outline, Claims(), texts=[])


def _read(job: Job) -> Contents | KeptOut:
    loader = SessionLoader(job.ref)
    claims = Claims()
    texts: list[TextRow] = []
    for batches in (loader.stream.recorded, loader.stream.unrecorded):
        if is_kept_out(loader.state.identity.project):
            break  # what was recorded before the project was kept out stays, and its log adds nothing
        for batch in batches():
            if batch.starts_over:
                claims, texts = Claims(), []
            loader.add(batch)
            claims.add(batch.events)
            texts += text_rows(batch.events)
    if is_kept_out(loader.state.identity.project) and not loader.stream.reader.offset:
        return KeptOut(job)
    return _contents(job, loader.outline(), claims, texts)


def _read_turns(job: Job, copies: frozenset[str]) -> Contents | None:
    """None if more must be read: a log with no turns may not be readable at all, which must be said."""
    log = job.ref.log
    if not (job.only_turns and log) or os.path.exists(job.ref.path):
        return None
    identity = Identity()
    turns = []
    for event in source_of(log).turns(log):
        event.origin = RECONSTRUCTED
        if isinstance(event, Located):
            identity.locate(event)
        else:
            turns.append(event)
    if not turns:
        return None
    claims = Claims()
    claims.add(turns)
    own = [turn for turn in turns if turn.id not in copies]
    meter = Meter(shared_prices())
    meter.finds_causes = False
    meter.add(list(map(TurnTable().add, own)))
    times = [time for turn in own if (time := normalised(turn.time))]
    first, last = min(times, default=None), max(times, default=None)
    heading = Heading(log.source, identity.project or None, identity.log or None, first, last)
    summary = Summary(_packed(slots_of(meter.buckets.values())))
    return Contents(job, heading, summary, claims.packed(), claims.forked, texts=[])


def _contents(job: Job, outline: Outline, claims: Claims, texts: list[TextRow]) -> Contents:
    overview = outline.overview
    heading = Heading(
        source=overview.source,
        project=overview.project,
        transcript=overview.transcript,
        first_active=overview.started,
        last_active=overview.last_active,
        title=overview.title,
        damaged_lines=overview.damaged_lines,
        is_empty=overview.empty,
    )
    summary = Summary(_packed(outline.usage), _packed(overview), _packed(outline.cause_slots))
    return Contents(job, heading, summary, claims.packed(), claims.forked, texts)
