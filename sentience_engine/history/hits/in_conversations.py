"""Searches the stored conversations: whole prompts and commands, replies, outputs and edits."""

from collections.abc import Collection, Iterator

from sentience_engine.archive.format import NOTES, decode_holding
from sentience_engine.archive.outline import Entry, outline
from sentience_engine.archive.query import Query
from sentience_engine.archive.store import content_of
from sentience_engine.errors import SentienceError
from sentience_engine.history.filters import Filters
from sentience_engine.history.hits.in_records import found_in_records
from sentience_engine.history.hits.ranking import Found, Hit, ranked
from sentience_engine.history.index.database import Database
from sentience_engine.history.index.fork_ownership import copies_of
from sentience_engine.history.index.sync import Indexed
from sentience_engine.history.index.vocabularies import candidates

ERROR_LENGTH = 400
_PROMPT_START = 200  # enough to know a prompt by. A hook gives it another id than its log does


class ConversationSearch:
    """Adds to what the records gave. Each prompt or call is a hit once, unless another of its texts matches better."""

    def __init__(self, database: Database, query: Query, filters: Filters, kinds: Collection[str]) -> None:
        self.problems: list[str] = []
        self._database = database
        self._query = query
        self._filters = filters
        self._kinds = kinds
        self._access: dict[tuple[str, str | None], str | None] = {}  # of the calls on the file that is asked about

    def added_to(self, found: list[Found], sessions: list[Indexed], most: int | None) -> list[Found]:
        """All of them ranked, or the best `most`."""
        by_id = {each.ref.session_id: each for each in sessions}
        if self._filters.file:
            on_file = found_in_records(self._database, sessions, Query(""), self._filters, (), None)
            self._access = {(each.hit.session_id, each.hit.id): each.hit.access for each in on_file}
            by_id = {session_id: by_id[session_id] for session_id, _ in self._access}
        known = {key: each.is_exact for each in found for key in _keys(each.hit)}
        found = ranked(found)
        for path, session_id, last_time in candidates(self._database, self._query.tokens):
            if not (session := by_id.pop(session_id, None)):
                continue
            last = found[most - 1] if most and len(found) >= most and not self._filters.file else None
            is_outranked_if_equal = last and last.hit.time > last_time and not last.rank[2]
            if last and last.is_exact and is_outranked_if_equal:
                break  # the rest are older still
            needs_phrase = bool(last and (last.is_exact or is_outranked_if_equal))
            new = [each for each in self._in_file(path, session, needs_phrase) if _is_new(each, known)]
            found += new
            if most and new:
                found = ranked(found)[:most]
        return ranked(found)

    def _in_file(self, path: str, session: Indexed, needs_phrase: bool) -> Iterator[Found]:
        try:
            content = content_of(path)
            items = decode_holding(content, path, self._query.needles(needs_phrase)) if content else []
        except (SentienceError, OSError) as error:
            self.problems.append(str(error))
            return
        copies = copies_of(self._database, session.id) if items else frozenset()
        for entry in outline(items):
            if copies.isdisjoint((entry.id, entry.turn_id)) and self._is_wanted(entry, session):
                texts = [(kind, text) for kind, text in _texts(entry) if not self._kinds or kind in self._kinds]
                found = [self._found(session, entry, *each) for each in texts if self._query.matches(each[1])]
                yield from sorted(found, key=lambda each: each.rank)[:1]

    def _is_wanted(self, entry: Entry, session: Indexed) -> bool:
        filters = self._filters
        if filters.tool and filters.tool.lower() != entry.tool.lower():
            return False
        if filters.file and (session.ref.session_id, entry.id) not in self._access:
            return False
        return filters.overlaps(entry.time, entry.time)

    def _found(self, session: Indexed, entry: Entry, kind: str, text: str) -> Found:
        overview = session.overview
        has_failed = entry.outcome not in ("", "ok")
        hit = Hit(
            session_id=overview.session_id,
            path=overview.path,
            project=overview.project,
            title=overview.title,
            kind=kind,
            id=entry.id,
            time=entry.time,
            tool=entry.tool or None,
            operation=None,
            text=entry.text,
            failure=entry.outcome if has_failed else None,
            error=entry.output[:ERROR_LENGTH] if has_failed else None,
            access=self._access.get((overview.session_id, entry.id)),
        )
        return Found(hit, text, self._query.is_exact_in(text))


def _texts(entry: Entry) -> Iterator[tuple[str, str]]:
    """Each text of an entry, after its kind."""
    if entry.kind in ("prompt", "task"):
        yield "prompt", entry.text
    elif entry.kind == "reply":
        yield "reply", entry.text
    elif entry.kind == "call":
        yield "call", f"{entry.text}\n{entry.arguments}"
        if entry.diff:
            yield "edit", entry.diff
            yield "edit", "\n".join(line[1:] for line in entry.diff.split("\n"))  # for a phrase of several lines
        if entry.output and entry.output not in NOTES:
            yield "output" if entry.outcome == "ok" else "error", entry.output


def _keys(hit: Hit) -> list[tuple[str, str | None]]:
    if hit.kind == "prompt":
        return [(hit.session_id, hit.id), (hit.session_id, hit.text[:_PROMPT_START])]
    return [(hit.session_id, hit.id)]


def _is_new(found: Found, known: dict[tuple[str, str | None], bool]) -> bool:
    was_exact = [known[key] for key in _keys(found.hit) if key in known]
    return not was_exact or (found.is_exact and not any(was_exact))
