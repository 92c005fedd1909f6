"""Searches what the records hold: prompts, commands, paths and errors, each cut short."""

from collections.abc import Collection, Iterator

from sentience_engine.archive.passages import any_line_holds
from sentience_engine.archive.query import Query, fold
from sentience_engine.history.filters import Filters, listed, path_pattern
from sentience_engine.history.hits.ranking import Found, Hit, last_place, needles_to_beat, ranked
from sentience_engine.history.index.database import Database, blocks_in, storable
from sentience_engine.history.index.sessions import Indexed

_KINDS = frozenset(("prompt", "call", "error", "changes"))
# An error is shown with its call, and a call with its error.
_HITS = """
FROM texts AS hit
LEFT JOIN texts AS call ON hit.kind = 'error' AND (call.session, call.id, call.kind) = (hit.session, hit.id, 'call')
LEFT JOIN texts AS error ON (error.session, error.id, error.kind) = (hit.session, hit.id, 'error')
WHERE hit.session = :session AND {conditions}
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


def found_in_records(
    database: Database,
    sessions: list[Indexed],
    query: Query,
    filters: Filters,
    kinds: Collection[str],
    most: int | None,
) -> list[Found]:
    """The best `most`, ranked. With no kinds, any kind will do."""
    if kinds and _KINDS.isdisjoint(kinds):
        return []
    source, values = _matching(database, query, filters, kinds)
    statement = f"""SELECT hit.text, hit.changes || hit.reads, instr(hit.folded, :phrase) > 0 AS is_exact,
        hit.kind, hit.id, hit.time, nullif(coalesce(call.tool, hit.tool), ''),
        nullif(coalesce(call.operation, hit.operation), ''), coalesce(call.text, hit.text),
        nullif(error.outcome, ''), nullif(error.text, ''), {_ACCESS} AS access {source}
    ORDER BY access, NOT is_exact, hit.time DESC, hit.id LIMIT :limit"""
    values |= {"phrase": query.phrase, "limit": -1 if most is None else min(most, 1 << 62)}
    file_name = _folded_name(filters.file)
    found: list[Found] = []
    for session, last_time, block in _latest_first(database, sessions):
        last = None if filters.file else last_place(found, most)
        needles = needles_to_beat(last, query, is_bulky=False, time=last_time)
        if needles is None:
            break  # the rest are older still
        if file_name not in block or not any_line_holds(block, needles):
            continue
        for matched, paths, is_exact, *fields in database.execute(statement, values | {"session": session.id}):
            hit = Hit(session.session_id, session.path, session.project, session.title, *fields)
            if hit.kind == "changes":
                hit.text = matched = _matching_first(hit.text, query.words, filters.file)
            elif paths and not query.matches(matched):  # so that its snippet can show the path that matched
                matched += paths.replace("/\n", "\n").removesuffix("/")
            found.append(Found(hit, matched, bool(is_exact) or query.is_exact_in(fold(matched))))
        if most and len(found) >= most:
            found = _in_order(found)[:most]
    return _in_order(found)


def sessions_with_hits(database: Database, sessions: list[Indexed], filters: Filters) -> list[Indexed]:
    source, values = _matching(database, Query(""), filters, ())
    statement = f"SELECT 1 {source} LIMIT 1"
    return [each for each in sessions if database.execute(statement, values | {"session": each.id}).fetchall()]


def operation_of(database: Database, session: Indexed, call_id: str) -> str | None:
    query = "SELECT operation FROM texts WHERE session = ? AND id = ? AND kind = 'call'"
    return next((operation for (operation,) in database.execute(query, (session.id, call_id))), None)


def _latest_first(database: Database, sessions: list[Indexed]) -> Iterator[tuple[Indexed, str, bytes]]:
    """The sessions that have texts, each with the time of its last, and their block."""
    by_id = {each.id: each for each in sessions}
    order = database.execute("SELECT session, last FROM text_blocks ORDER BY last DESC")
    last_times = {row: last for row, last in order if row in by_id}
    for row, block in zip(last_times, blocks_in(database, "text_blocks", list(last_times)), strict=True):
        yield by_id[row], last_times[row], block


def _folded_name(file: str | None) -> bytes:
    """What the block of a session that touched this file or folder is sure to hold."""
    if not file:
        return b""
    name = path_pattern(file).lstrip("\n").split("/")[-2]
    return fold(storable(name)).encode()


def _in_order(found: list[Found]) -> list[Found]:
    return ranked(sorted(found, key=lambda each: each.hit.id or ""))


def _matching_first(paths: str, words: list[str], file: str | None) -> str:
    def rank(path: str) -> tuple[bool, int]:
        return bool(file and path_pattern(file) in listed((path,))), sum(word in fold(path) for word in words)

    return "\n".join(sorted(paths.split("\n"), key=rank, reverse=True))


def _matching(
    database: Database, query: Query, filters: Filters, kinds: Collection[str]
) -> tuple[str, dict[str, object]]:
    """The statement from its FROM on, and its values but for the session."""
    given = filters._replace(file=filters.file and path_pattern(filters.file))._asdict()
    values: dict[str, object] = {name: storable(given[name]) if given[name] else None for name in _FILTERS}
    conditions = [*_tests("hit", query), *(test for name, test in _FILTERS.items() if values[name])]
    if not kinds or "call" in kinds:  # a call that is a hit itself is not one again for its error
        conditions.append(f"NOT ({' AND '.join(['call.id IS NOT NULL', *_tests('call', query)])})")
    if kinds:
        conditions.append("instr(:kinds, hit.kind)")
    values |= {f"word{at}": word for at, word in enumerate(query.words)}
    values["kinds"] = " ".join(kinds)
    database.create_function("is_match", 1, lambda text: text is not None and query.matches_folded(text))
    return _HITS.format(conditions=" AND ".join(conditions)), values


def _tests(table: str, query: Query) -> list[str]:
    has_words = [f"instr({table}.folded, :word{at})" for at in range(len(query.words))]
    return has_words if query.is_only_words else [*has_words, f"is_match({table}.folded)"]
