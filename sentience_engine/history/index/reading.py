"""Reads one session for the index. It touches no database, so several can run at once.

Sums of tokens need only the turns of a log, so the rest of the analysis is loaded only for a whole reading.
"""

import os

import msgspec

from sentience_engine.analysis.identity import Identity
from sentience_engine.analysis.spend import Meter, slots_of
from sentience_engine.analysis.turns import TurnTable
from sentience_engine.history.index.contents import Contents, Heading, KeptOut, Reading, Summary, Unreadable
from sentience_engine.history.index.fork_ownership import Claims
from sentience_engine.history.index.sessions import UNREADABLE, Job
from sentience_engine.model.events import RECONSTRUCTED, Located
from sentience_engine.pricing.prices import shared_prices
from sentience_engine.sources.registry import source_of
from sentience_engine.system.garbage import no_collection
from sentience_engine.system.kept_out import is_kept_out
from sentience_engine.system.times import normalised


def read(job: Job) -> Reading:
    """Reads a session as if no other owned any of it."""
    try:
        with no_collection():
            if contents := _read_turns(job, copies=frozenset()):
                return KeptOut(job) if is_kept_out(contents.heading.project) else contents
            from sentience_engine.history.index.whole_reading import read_whole

            return read_whole(job)
    except UNREADABLE as error:
        return Unreadable(job, str(error))


def read_without(job_and_copies: tuple[Job, frozenset[str]]) -> Contents | Unreadable:
    """Only a session's summary, less the copies that another one owns."""
    job, copies = job_and_copies
    try:
        if contents := _read_turns(job, copies):
            return contents
        from sentience_engine.history.index.whole_reading import read_summary

        return read_summary(job, copies)
    except UNREADABLE as error:
        return Unreadable(job, str(error))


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
    summary = Summary(msgspec.msgpack.encode(slots_of(meter.buckets.values())))
    return Contents(job, heading, summary, claims.packed(), claims.forked, texts=[])
