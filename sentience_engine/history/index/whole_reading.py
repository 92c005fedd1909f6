"""Takes all of a session through the analysis, for the index."""

from collections.abc import Sequence

import msgspec

from sentience_engine.analysis.report import Outline
from sentience_engine.history.index.contents import Contents, Heading, KeptOut, Summary
from sentience_engine.history.index.fork_ownership import Claims
from sentience_engine.history.index.search_text import TextRow, text_rows
from sentience_engine.history.index.sessions import Job
from sentience_engine.model.events import GOVERNOR, Event
from sentience_engine.sessions.loader import SessionLoader
from sentience_engine.system.garbage import no_collection
from sentience_engine.system.kept_out import is_kept_out

_packed = msgspec.msgpack.encode


def read_whole(job: Job) -> Contents | KeptOut:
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


def read_events(job: Job, events: list[Event], log_items: Sequence[object]) -> Contents:
    """As `read_whole`, for a caller that has just recorded all of a session, and so need not decode it."""
    loader = SessionLoader(job.ref)
    claims = Claims()
    with no_collection():
        batch = loader.stream.as_recorded(events)
        loader.add(batch)
        claims.add(batch.events)
        return _contents(job, loader.outline(log_items), claims, list(text_rows(batch.events)))


def read_summary(job: Job, copies: frozenset[str]) -> Contents:
    """With no claims or texts, and less the copies that another session owns."""
    outline = SessionLoader(job.ref, copies=copies).read_all().outline()
    if outline.overview.source == GOVERNOR:  # its record is shown as it counted it; only sums drop the copies
        outline.overview = SessionLoader(job.ref).read_all().outline().overview
    return _contents(job, outline, Claims(), texts=[])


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
