"""Runs a search over every session that the filters take in."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from sentience_engine.archive.exclusions import archive_settings
from sentience_engine.archive.query import Query
from sentience_engine.history.filters import Filters
from sentience_engine.history.hits.in_conversations import ConversationSearch
from sentience_engine.history.hits.in_records import found_in_records
from sentience_engine.history.hits.ranking import Hit
from sentience_engine.history.index.conversations import kept_versions, update_conversations
from sentience_engine.history.index.database import Database, using_index
from sentience_engine.history.index.sessions import Indexed
from sentience_engine.history.selection import selected
from sentience_engine.sessions.version import log_part_of
from sentience_engine.system.kept_out import is_kept_out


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
        conversations = ConversationSearch(database, sessions, asked, filters, kinds) if asked.text or kinds else None
        if conversations:
            found = conversations.added_to(found, most)
        asked.check_time()
        shown = found[:limit]
        for each in shown:
            each.hit.snippet = asked.snippet(each.matched, each.folded)
        if conversations:
            conversations.complete(shown)
        without_conversation = sum(each.session_id not in kept for each in sessions)
        hits = [each.hit for each in shown]
        return Results(hits, len(found) > len(shown), len(sessions), without_conversation, problems)

    return using_index(work)


def _keep_up(database: Database, sessions: list[Indexed], problems: list[str]) -> set[str]:
    """Stores the conversations whose logs have changed. Returns the ids of all that are stored."""
    update_conversations(database, problems)
    versions = kept_versions(database)
    changed = []
    for session in sessions:
        log = session.log
        has_changed = log and versions.get(log.session_id) != log_part_of(session.version)
        if log and has_changed and not is_kept_out(session.project):
            changed.append(log)
    if not changed or not archive_settings()["enabled"]:
        return set(versions)
    from sentience_engine.sessions.archiving import keep_for_search  # it brings in all of capture

    problems += keep_for_search(changed)
    update_conversations(database, problems)
    return set(kept_versions(database))
