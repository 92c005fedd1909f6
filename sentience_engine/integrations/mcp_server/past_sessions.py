"""Lets the agent search and read past sessions: those of its own project, unless the user allows all."""

from collections.abc import Callable
from typing import Any

from sentience_engine.archive.outline import Entry, outline
from sentience_engine.archive.query import Query
from sentience_engine.errors import SentienceError
from sentience_engine.history.filters import Filters, period
from sentience_engine.history.hits.ranking import Hit
from sentience_engine.history.index.database import using_index
from sentience_engine.history.index.sessions import Indexed, copies_of
from sentience_engine.history.index.sync import current_sessions
from sentience_engine.history.search import search
from sentience_engine.integrations.mcp_server.scope import Scope
from sentience_engine.masking.secrets import excerpt
from sentience_engine.record.catalog import best_match
from sentience_engine.sessions.conversation import NOT_KEPT, conversation_of
from sentience_engine.system.garbage import no_collection

Json = dict[str, Any]
MOST_HITS = 20
PAGE_CHARACTERS = 20_000
MESSAGE_CHARACTERS = 6_000
CALL_CHARACTERS = 300
MESSAGES_BEFORE = 3


def search_sessions(call_id: str, query: str, kinds: list[str], since: str, is_regex: bool) -> Json:
    if not query.strip():
        raise SentienceError("the query is empty")
    try:
        filters = Filters(since=period(since)[0] if since else None)
    except ValueError as error:
        raise SentienceError(str(error)) from None
    scope = Scope(call_id)

    def is_allowed(session: Indexed) -> bool:
        return session.ref.session_id != scope.caller and scope.allows(session.project)

    results = search(Query(query, is_regex=is_regex), filters, MOST_HITS, kinds, is_allowed)
    hits = list(map(_hit_json, results.hits))
    return {"scope": scope.name, "sessions_searched": results.searched, "hits": hits, "more": results.more}


@no_collection()
def read_session(call_id: str, session_id: str, start: int, at: str) -> Json:
    scope = Scope(call_id)
    indexed = using_index(lambda database: current_sessions(database, []))
    allowed = [each for each in indexed if scope.allows(each.project)]
    by_ref = {each.ref[:2]: each for each in allowed}
    if not session_id or not any(each.ref.session_id.startswith(session_id) for each in allowed):
        raise SentienceError(f"no session in {scope.name} has that id")
    session = by_ref[best_match(session_id, [each.ref for each in allowed])[:2]]
    conversation = conversation_of(session.session_id, session.source, session.transcript or "")
    if conversation is None:
        raise SentienceError(NOT_KEPT)
    copies = using_index(lambda database: copies_of(database, session.id))
    entries = [entry for entry in outline(conversation.items, copies) if entry.is_message]
    for position, entry in enumerate(entries):
        if entry.is_named(at):
            start = max(position - MESSAGES_BEFORE, 0)
            break
    messages = _page(entries[start:], lambda entry: entry.is_named(at))
    following = start + len(messages)
    return {
        "session_id": session.session_id,
        "title": session.title,
        "start": start,
        "messages": messages,
        "next_start": following if following < len(entries) else None,
        "total": len(entries),
    }


def _hit_json(hit: Hit) -> Json:
    fields = {name: getattr(hit, name) for name in ("session_id", "project", "title", "kind", "id", "time", "tool")}
    return fields | {"snippet": excerpt(hit.snippet, CALL_CHARACTERS)}


def _page(entries: list[Entry], is_asked_for: Callable[[Entry], bool]) -> list[Json]:
    """A call is cut to a line or two, unless it is the one asked for."""
    messages: list[Json] = []
    room = PAGE_CHARACTERS
    for entry in entries:
        limit = CALL_CHARACTERS if entry.kind == "call" else MESSAGE_CHARACTERS
        text = excerpt(entry.whole_text, PAGE_CHARACTERS if is_asked_for(entry) else limit)
        fields = {"role": entry.role, "id": entry.id, "time": entry.time, "tool": entry.tool, "outcome": entry.outcome}
        messages.append({name: value for name, value in fields.items() if value} | {"text": text})
        room -= len(str(messages[-1]))
        if room <= 0:
            break
    return messages
