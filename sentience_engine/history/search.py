"""Runs a search over every session that the filters take in."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from sentience_engine.archive.exclusions import archive_settings
from sentience_engine.archive.query import Query
from sentience_engine.history.filters import Filters
from sentience_engine.history.hits.in_conversations import ConversationSearch
from sentience_engine.history.hits.in_records import found_in_records, operation_of
from sentience_engine.history.hits.ranking import Hit, ranked
from sentience_engine.history.index.database import Database, using_index
from sentience_engine.history.index.sync import Indexed
from sentience_engine.history.index.vocabularies import kept_versions, update_vocabularies
from sentience_engine.history.selection import selected
from sentience_engine.sources.registry import source_of


class Results(NamedTuple):
    hits: list[Hit]  # the best first
    more: bool
    searched: int  # sessions
    without_conversation: int  # of those, how many have only their record to search
    problems: list[str]


def search(
    query: str | Query,
    filters: Filters | None = None,
    limit: int | None = None,
    kinds: Collection[str] = (),
    is_allowed: Callable[[Indexed], bool] | None = None,
) -> Results:
    asked = Query(query) if isinstance(query, str) else query
    filters = filters or Filters()
    most = None if limit is None else limit + 1

    def work(database: Database) -> Results:
        problems: list[str] = []
        sessions = list(filter(is_allowed, selected(database, filters, problems)))
        kept = _keep_up(database, sessions, problems)
        found = found_in_records(database, sessions, asked, filters, kinds, most)
        if asked.text or kinds:
            conversations = ConversationSearch(database, asked, filters, kinds)
            found = conversations.added_to(found, sessions, most)
            problems += conversations.problems
        shown = ranked(found)[:limit]
        by_id = {each.ref.session_id: each for each in sessions}
        for hit, matched, _ in shown:
            hit.snippet = asked.snippet(matched)
            if hit.tool and hit.id and not hit.operation:
                hit.operation = operation_of(database, by_id[hit.session_id], hit.id)
        hits = [each.hit for each in shown]
        return Results(hits, len(found) > len(shown), len(sessions), len(by_id.keys() - kept), problems)

    return using_index(work)


def _keep_up(database: Database, sessions: list[Indexed], problems: list[str]) -> set[str]:
    """Stores the conversations whose logs have changed. Returns the ids of all that are stored."""
    update_vocabularies(database, problems)
    versions = kept_versions(database)
    logs = filter(None, (each.ref.log for each in sessions))
    changed = [log for log in logs if versions.get(log.session_id) != source_of(log).version(log)]
    if not changed or not archive_settings()["enabled"]:
        return set(versions)
    from sentience_engine.sessions.archiving import keep_for_search  # it brings in all of capture

    problems += keep_for_search(changed)
    update_vocabularies(database, problems)
    return set(kept_versions(database))
