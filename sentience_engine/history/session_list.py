"""The sessions that there are, narrowed by filters."""

from typing import NamedTuple

from sentience_engine.analysis.report import Overview
from sentience_engine.history.filters import Filters
from sentience_engine.history.index.database import Database, using_index
from sentience_engine.history.index.summaries import Indexed, current_summaries


class Listing(NamedTuple):
    sessions: list[Overview]  # the most recently started first
    problems: list[str]  # records that could not be read


def list_sessions(filters: Filters | None = None) -> Listing:
    def work(database: Database) -> Listing:
        problems: list[str] = []
        chosen = selected(database, filters or Filters(), problems)
        if filters and (filters.tool or filters.file):
            from sentience_engine.history.search import sessions_with_hits

            chosen = sessions_with_hits(database, chosen, filters)
        return Listing([each.overview for each in chosen], problems)

    return using_index(work)


def selected(database: Database, filters: Filters, problems: list[str]) -> list[Indexed]:
    """The sessions of the project that were active in the period."""
    sessions = current_summaries(database, problems)
    projects = filters.projects({each.overview.project for each in sessions})
    chosen = [each for each in sessions if each.overview.project in projects and filters.overlaps(*_span(each))]
    damaged = {each.overview.path: each.overview.damaged_lines for each in chosen}
    problems += [
        f"{path} has damaged lines, which are left out: {lines:,}." for path, lines in damaged.items() if lines
    ]
    return chosen


def _span(session: Indexed) -> tuple[str, str]:
    return session.overview.started or session.entry.started, session.overview.last_active or session.entry.started
