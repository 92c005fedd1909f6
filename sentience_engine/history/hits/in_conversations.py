"""Searches the stored conversations: whole prompts and commands, replies, outputs and edits."""

from collections.abc import Collection, Iterator

from sentience_engine.archive.passages import Passage
from sentience_engine.archive.query import Query, fold
from sentience_engine.history.filters import Filters
from sentience_engine.history.hits.forks import Forks
from sentience_engine.history.hits.in_records import found_in_records, operation_of
from sentience_engine.history.hits.ranking import BULKY, KINDS, Found, Hit, last_place, needles_to_beat, ranked
from sentience_engine.history.index.conversations import Candidate, Part, candidates, parts_of, passages_in
from sentience_engine.history.index.database import Database
from sentience_engine.history.index.sessions import Indexed

ERROR_LENGTH = 400
_PROMPT_START = 200  # enough to know a prompt by. A hook gives it another id than its log does


class ConversationSearch:
    """Adds to what the records gave. Each prompt or call is a hit once, unless another of its texts matches better."""

    def __init__(
        self, database: Database, sessions: list[Indexed], query: Query, filters: Filters, kinds: Collection[str]
    ) -> None:
        self._database = database
        self._sessions = {each.session_id: each for each in sessions}
        self._query = query
        self._filters = filters
        self._kinds = kinds or KINDS
        self._forks = Forks(database, query, self._sessions)
        self._access: dict[tuple[str, str | None], str | None] = {}  # of the calls on the file that is asked about
        if filters.file:
            on_file = found_in_records(database, sessions, Query(""), filters, (), None)
            self._access = {(each.hit.session_id, each.hit.id): each.hit.access for each in on_file}

    def added_to(self, recorded: list[Found], most: int | None) -> list[Found]:
        """All of them ranked, or the best `most`."""
        known = {key: each.is_exact for each in recorded for key in _keys(each)}
        added: list[Found] = []
        last = last_place(ranked(recorded), most)
        asked = self._candidates()
        for is_bulky in (False, True):  # what was said ranks higher, and so rules out most of the bulk
            if not any((kind in BULKY) == is_bulky for kind in self._kinds):
                continue
            for part in parts_of(self._database, asked, is_bulky):
                needles = needles_to_beat(last, self._query, is_bulky, part.conversation.last_time)
                if needles is None:
                    break  # the rest are older still
                new = [each for each in self._found_in(part, needles, last) if _is_new(each, known)]
                added += new
                if most and new:
                    added = _best_of_each(added)[:most]
                    last = last_place(ranked(recorded + added), most)
        return ranked(recorded + _best_of_each(added))[:most]

    def complete(self, shown: list[Found]) -> None:
        """Gives calls what only their records have."""
        for hit in (each.hit for each in shown if not each.is_in_record):
            if hit.kind not in ("prompt", "reply"):
                hit.operation = operation_of(self._database, self._sessions[hit.session_id], hit.id or "")

    def _candidates(self) -> list[Candidate]:
        """One for each session that may have a hit, the most recently active first."""
        asked = {session_id for session_id, _ in self._access} if self._filters.file else self._sessions.keys()
        latest: dict[str, Candidate] = {}
        for candidate in candidates(self._database, self._query.tokens):
            if candidate.session_id in asked:
                latest.setdefault(candidate.session_id, candidate)
        return list(latest.values())

    def _found_in(self, part: Part, needles: list[bytes], last: Found | None) -> Iterator[Found]:
        """Its hits, less most of those that could not beat `last`."""
        session = self._sessions[part.conversation.session_id]
        for passage in passages_in(self._database, part, needles):
            is_too_old = last and not last.may_yield_to(is_exact=True, is_bulky=part.is_bulky, time=passage.time)
            if not is_too_old and self._is_asked(passage, session):
                yield from self._matches_in(passage, session, part.is_bulky)

    def _is_asked(self, passage: Passage, session: Indexed) -> bool:
        filters = self._filters
        if filters.tool and filters.tool.lower() != passage.tool.lower():
            return False
        if filters.file and (session.session_id, passage.id) not in self._access:
            return False
        return filters.overlaps(passage.time, passage.time)

    def _matches_in(self, passage: Passage, session: Indexed, is_bulky: bool) -> Iterator[Found]:
        texts = passage.texts(is_bulky)
        is_copy = self._forks.is_copy(passage, session.id)
        for kind, text in texts.items():
            if kind not in self._kinds:
                continue
            if is_copy and self._forks.is_found_elsewhere(passage, kind, session):
                continue
            folded = fold(text)
            if self._query.matches_folded(folded):
                hit = self._hit(kind, passage, session)
                yield Found(hit, text, self._query.is_exact_in(folded), False, folded, passage.report_of)

    def _hit(self, kind: str, passage: Passage, session: Indexed) -> Hit:
        hit = Hit(session.session_id, session.path, session.project, session.title, kind, passage.id, passage.time)
        hit.tool = passage.tool or None
        hit.text = passage.text
        hit.access = self._access.get((session.session_id, passage.id))
        if passage.outcome not in ("", "ok"):
            hit.failure, hit.error = passage.outcome, passage.error[:ERROR_LENGTH]
        return hit


def _best_of_each(found: list[Found]) -> list[Found]:
    """Ranked, with one hit for each prompt, reply or call, and none for an output that repeats a better hit."""
    best: dict[tuple[str, str | None], Found] = {}
    reported = set()
    for each in ranked(found):
        hit = each.hit
        report = (hit.session_id, each.report_of or hit.id)
        if hit.kind == "output" and report in reported:
            continue
        if hit.kind in ("reply", "output"):
            reported.add(report)
        best.setdefault((hit.session_id, hit.id), each)
    return list(best.values())


def _keys(found: Found) -> list[tuple[str, str | None]]:
    hit = found.hit
    if hit.kind == "prompt":
        return [(hit.session_id, hit.id), (hit.session_id, fold(found.matched)[:_PROMPT_START])]
    return [(hit.session_id, hit.id)]


def _is_new(found: Found, known: dict[tuple[str, str | None], bool]) -> bool:
    was_exact = [known[key] for key in _keys(found) if key in known]
    return not was_exact or (found.is_exact and not any(was_exact))
