"""The sessions that there are, narrowed by filters."""

from typing import NamedTuple

from sentience_engine.analysis.report import Overview
from sentience_engine.history.filters import Filters
from sentience_engine.history.index.database import Database, using_index
from sentience_engine.history.selection import selected


class Listing(NamedTuple):
    sessions: list[Overview]  # the most recently started first
    problems: list[str]  # records and logs that could not be read


def list_sessions(filters: Filters | None = None) -> Listing:
    def work(database: Database) -> Listing:
        problems: list[str] = []
        chosen = selected(database, filters or Filters(), problems)
        if filters and (filters.tool or filters.file):
            from sentience_engine.history.hits.in_records import sessions_with_hits

            chosen = sessions_with_hits(database, chosen, filters)
        return Listing([each.overview for each in chosen], problems)

    return using_index(work)
