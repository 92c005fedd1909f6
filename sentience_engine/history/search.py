"""Finds prompts, commands, paths and errors across sessions. A query is plain text: all its words, in any case."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.history.filters import Filters, path_pattern
from sentience_engine.history.index.database import Database, storable, using_index
from sentience_engine.history.index.search_text import fold, listed
from sentience_engine.history.index.sync import Indexed
from sentience_engine.history.selection import selected

MOST_WORDS = 500

# An error is shown with its call, and a call with its error.
_HITS = """
FROM texts AS hit
LEFT JOIN texts AS call ON hit.kind = 'error' AND (call.session, call.id, call.kind) = (hit.session, hit.id, 'call')
LEFT JOIN texts AS error ON (error.session, error.id, error.kind) = (hit.session, hit.id, 'error')
WHERE {conditions} AND +hit.session IN (SELECT value FROM json_each(:sessions))
AND NOT EXISTS (SELECT 1 FROM copies WHERE (copies.session, copies.id) = (hit.session, hit.id))
"""
_ACCESS = """CASE WHEN :file IS NULL THEN NULL WHEN NOT instr(coalesce(call.changes, hit.changes), :file) THEN 'read'
WHEN error.outcome IS NULL THEN 'changed' ELSE 'maybe changed' END"""
_FILTERS = {
    "since": "hit.time >= :since",
    "until": "hit.time < :until",
    "tool": "coalesce(call.tool, hit.tool) = :tool COLLATE NOCASE",
    "file": "instr(coalesce(call.changes || call.reads, hit.changes || hit.reads), :file)",
}


class Hit(msgspec.Struct, gc=False):
    session_id: str
    path: str  # of its record
    project: str | None
    title: str | None
    kind: str  # prompt, call, error (the words are in a call's error, or the API's), or changes (in the working tree)
    id: str | None  # a call's is its tool_use_id
    time: str
    tool: str | None
    operation: str | None
    text: str  # the prompt, the call's command, path or address, or the changed paths, a line each
    failure: str | None  # failed, refused or interrupted
    error: str | None
    access: str | None  # to the file asked about: changed, maybe changed (the call did not succeed) or read


class Results(NamedTuple):
    hits: list[Hit]  # changes before reads, then the exact phrase before scattered words, then the newest first
    more: bool
    searched: int  # sessions
    problems: list[str]


def words_of(query: str) -> list[str]:
    """Quotes around words are dropped, as people add them for other search engines."""
    return list(dict.fromkeys(word.strip("\"'“”") or word for word in fold(storable(query)).split()))


def search(query: str, filters: Filters | None = None, limit: int | None = None) -> Results:
    filters, words = filters or Filters(), words_of(query)
    if len(words) > MOST_WORDS:
        raise SentienceError(f"a query may have up to {MOST_WORDS} different words")

    def work(database: Database) -> Results:
        problems: list[str] = []
        sessions = {each.id: each for each in selected(database, filters, problems)}
        source, values = _matching(list(sessions.values()), words, filters)
        rows = database.execute(
            f"""SELECT hit.session, hit.kind, hit.id, hit.time, nullif(coalesce(call.tool, hit.tool), ''),
                nullif(coalesce(call.operation, hit.operation), ''), coalesce(call.text, hit.text),
                nullif(error.outcome, ''), nullif(error.text, ''), {_ACCESS} AS access {source}
            ORDER BY access, NOT instr(hit.folded, :phrase), hit.time DESC, hit.id LIMIT :limit""",
            values | {"phrase": " ".join(words), "limit": -1 if limit is None else min(limit + 1, 1 << 62)},
        )
        hits = [
            Hit(overview.session_id, overview.path, overview.project, overview.title, *found)
            for session, *found in rows
            for overview in [sessions[session].overview]
        ]
        for hit in hits:
            if hit.kind == "changes":
                hit.text = _matching_first(hit.text, words, filters.file)
        return Results(hits[:limit], limit is not None and len(hits) > limit, len(sessions), problems)

    return using_index(work)


def sessions_with_hits(database: Database, sessions: list[Indexed], filters: Filters) -> list[Indexed]:
    source, values = _matching(sessions, [], filters)
    found = {session for (session,) in database.execute(f"SELECT DISTINCT hit.session {source}", values)}
    return [each for each in sessions if each.id in found]


def _matching_first(paths: str, words: list[str], file: str | None) -> str:
    def rank(path: str) -> tuple[bool, int]:
        return bool(file and path_pattern(file) in listed((path,))), sum(word in fold(path) for word in words)

    return "\n".join(sorted(paths.split("\n"), key=rank, reverse=True))


def _matching(sessions: list[Indexed], words: list[str], filters: Filters) -> tuple[str, dict[str, object]]:
    """The query from its FROM on, and its values."""
    given = filters._replace(file=filters.file and path_pattern(filters.file))._asdict()
    values: dict[str, object] = {name: storable(given[name]) if given[name] else None for name in _FILTERS}
    conditions = [*_has_words("hit", words), *(test for name, test in _FILTERS.items() if values[name])]
    # A call that is a hit itself is not one again for its error.
    conditions.append(f"NOT ({' AND '.join(['call.id IS NOT NULL', *_has_words('call', words)])})")
    values |= {f"word{at}": word for at, word in enumerate(words)}
    values["sessions"] = str([each.id for each in sessions])
    return _HITS.format(conditions=" AND ".join(conditions)), values


def _has_words(table: str, words: list[str]) -> Iterator[str]:
    return (f"instr({table}.folded, :word{at})" for at in range(len(words)))
