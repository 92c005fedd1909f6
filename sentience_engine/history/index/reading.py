"""Reads one session for the index. It touches no database, so several can run at once."""

import os

import msgspec

from sentience_engine.analysis.report import Overview, Report
from sentience_engine.archive.exclusions import is_kept_out
from sentience_engine.history.index.contents import UNREADABLE, Contents, KeptOut, Summary, Unreadable
from sentience_engine.history.index.fork_ownership import Claims
from sentience_engine.history.index.search_text import TextRow, text_rows
from sentience_engine.model.events import GOVERNOR, RECONSTRUCTED, Event, TurnUsage
from sentience_engine.model.log import Log
from sentience_engine.record.catalog import SessionRef
from sentience_engine.sessions.event_stream import Batch
from sentience_engine.sessions.loader import SessionLoader, no_collection
from sentience_engine.sources.registry import source_of


def read(job: tuple[SessionRef, bool]) -> Contents | KeptOut | Unreadable:
    """The job says whether its turns are enough, if the session has no record."""
    ref, only_turns = job
    try:
        with no_collection():
            if only_turns and ref.log and not os.path.exists(ref.path):
                return _read_turns(ref, ref.log)
            return _read(ref)
    except UNREADABLE as error:
        return Unreadable(ref, str(error))


def summary_without(job: tuple[SessionRef, frozenset[str]]) -> tuple[SessionRef, bytes] | Unreadable:
    """A session's summary, less the copies that another one owns."""
    ref, copies = job
    try:
        report = SessionLoader(ref, copies=copies).read_all().report()
        overview = report.overview
        if overview.source == GOVERNOR:  # its record is shown as it counted it; only sums drop the copies
            overview = SessionLoader(ref).read_all().report().overview
    except UNREADABLE as error:
        return Unreadable(ref, str(error))
    return ref, _summary(overview, report)


def _read(ref: SessionRef) -> Contents | KeptOut:
    loader = SessionLoader(ref)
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
    return _contents(loader, claims, texts)


def _read_turns(ref: SessionRef, log: Log) -> Contents | KeptOut | Unreadable:
    turns: list[Event] = list(source_of(log).turns(log))
    if not any(isinstance(each, TurnUsage) for each in turns):
        return _read(ref)  # it may not be readable at all, which must be said
    for event in turns:
        event.origin = RECONSTRUCTED
    loader = SessionLoader(ref)
    loader.state.counted.meter.finds_causes = False
    loader.add(Batch(turns))
    claims = Claims()
    claims.add(turns)
    return _contents(loader, claims, texts=[])


def _contents(loader: SessionLoader, claims: Claims, texts: list[TextRow]) -> Contents | KeptOut:
    ref = loader.ref
    report = loader.report()
    if is_kept_out(report.overview.project) and not loader.stream.reader.offset:
        return KeptOut(ref)
    return Contents(ref, report.overview, _summary(report.overview, report), claims.rows, claims.forked, texts)


def _summary(overview: Overview, report: Report) -> bytes:
    encode = msgspec.msgpack.encode
    return encode(Summary(overview, report.usage, encode(report.cause_slots)))
