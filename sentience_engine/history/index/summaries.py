"""What list and usage need of each session's report, kept until anything that went into it changes."""

from typing import NamedTuple

import msgspec

from sentience_engine import cache
from sentience_engine.analysis.report import Overview, Slot
from sentience_engine.history.index.database import Database, writing
from sentience_engine.history.index.entries import UNREADABLE, Entry, current_entries
from sentience_engine.history.index.fork_ownership import copies_of
from sentience_engine.pricing.prices import Prices
from sentience_engine.rules.profile.cache import load_policy


class Indexed(NamedTuple):
    entry: Entry
    overview: Overview
    usage: list[Slot]


def current_summaries(database: Database, problems: list[str]) -> list[Indexed]:
    """The most recently started first."""
    entries, settings = current_entries(database, problems), f"{Prices().stamp}{load_policy().stamp}"
    stored = {session: (stamp, blob) for session, stamp, blob in database.execute("SELECT * FROM summaries")}
    wanted = {entry.id: f"{entry.stamp}{entry.copies}{settings}" for entry in entries}
    blobs = {session: blob for session, (stamp, blob) in stored.items() if stamp == wanted.get(session)}
    if fresh := _summaries(database, [entry for entry in entries if entry.id not in blobs], problems):
        with writing(database):
            database.executemany(
                "INSERT OR REPLACE INTO summaries SELECT id, ?2, ?3 FROM sessions WHERE id = ?1",
                [(session, wanted[session], blob) for session, blob in fresh.items()],
            )
    blobs |= fresh
    decode = msgspec.msgpack.Decoder(tuple[Overview, list[Slot]]).decode
    return [Indexed(entry, *decode(blobs[entry.id])) for entry in entries if entry.id in blobs]


def _summaries(database: Database, entries: list[Entry], problems: list[str]) -> dict[int, bytes]:
    if not entries:
        return {}
    from sentience_engine.system.parallel import in_parallel

    jobs = [((cache.stamp(each.path) or (0,))[0], (each, copies_of(database, each.id))) for each in entries]
    # One goes first and alone: if that starts the price library, the workers inherit it.
    _, smallest = jobs.pop(min(range(len(jobs)), key=lambda at: jobs[at][0]))
    results = [_summarised(smallest), *in_parallel(_summarised, jobs)]
    problems += sorted(result for _, result in results if isinstance(result, str))
    return {session: result for session, result in results if isinstance(result, bytes)}


def _summarised(job: tuple[Entry, frozenset[str]]) -> tuple[int, bytes | str]:
    """The session's overview and usage, or why it has none."""
    from sentience_engine.analysis.reading import Reading

    entry, copies = job
    try:
        report = Reading(entry.ref, copies=copies).read_all().report()
        # sentience-governor's own record is shown as it counted it. Only sums across sessions drop its copies.
        as_recorded = copies and report.overview.source == "governor"
        overview = (Reading(entry.ref).read_all().report() if as_recorded else report).overview
    except UNREADABLE as error:
        return entry.id, str(error)
    return entry.id, msgspec.msgpack.encode((overview, report.usage))
