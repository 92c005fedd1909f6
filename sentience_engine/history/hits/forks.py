"""Finds the results that only a fork has: its parent owns the call, but never saw how it ended."""

from collections.abc import Container

from sentience_engine.archive.passages import Passage
from sentience_engine.archive.query import Query, fold
from sentience_engine.history.index.conversations import Candidate, parts_of, passages_in
from sentience_engine.history.index.database import Database
from sentience_engine.history.index.sessions import Indexed, copies_of

_RELATIVES = """SELECT sessions.id, conversations.id, session_id, conversations.last
FROM sessions JOIN conversations USING (session_id)
WHERE sessions.id != :session AND sessions.id IN (
    SELECT other.session FROM claims AS own JOIN claims AS other USING (id) WHERE own.session = :session)"""


class Forks:
    """One search's view of the sessions that share history. Each is read at most once, and only on demand."""

    def __init__(self, database: Database, query: Query, searched: Container[str]) -> None:
        self._database = database
        self._query = query
        self._searched = searched
        self._copies: dict[int, frozenset[str]] = {}
        self._relatives: dict[int, list[tuple[int, Candidate]]] = {}
        self._passages: dict[tuple[Candidate, bool], dict[str, Passage]] = {}

    def is_copy(self, passage: Passage, session_row: int) -> bool:
        if session_row not in self._copies:
            self._copies[session_row] = copies_of(self._database, session_row)
        copies = self._copies[session_row]
        return passage.id in copies or passage.turn_id in copies

    def is_found_elsewhere(self, copy: Passage, kind: str, session: Indexed) -> bool:
        """Whether this text of a copy is another session's hit. Of several forks that have it, the first by id is."""
        if kind not in ("output", "error") and copy.kind != "remark":
            return True
        for row, relative in self._relatives_of(session):
            is_earlier_fork = relative.session_id in self._searched and relative.session_id < session.session_id
            is_ahead = is_earlier_fork or not self.is_copy(copy, row)
            if is_ahead and self._matches_in(relative, copy.id, kind):
                return True
        return False

    def _relatives_of(self, session: Indexed) -> list[tuple[int, Candidate]]:
        if session.id not in self._relatives:
            rows = self._database.execute(_RELATIVES, {"session": session.id})
            self._relatives[session.id] = [(row, Candidate(*conversation)) for row, *conversation in rows]
        return self._relatives[session.id]

    def _matches_in(self, conversation: Candidate, passage_id: str, kind: str) -> bool:
        is_bulky = kind == "output"
        passage = self._passages_in(conversation, is_bulky).get(passage_id)
        if not passage:
            return False
        texts = passage.texts(is_bulky)
        return kind in texts and self._query.matches_folded(fold(texts[kind]))

    def _passages_in(self, conversation: Candidate, is_bulky: bool) -> dict[str, Passage]:
        """Those that may match, by id."""
        key = conversation, is_bulky
        if key not in self._passages:
            (part,) = parts_of(self._database, [conversation], is_bulky)
            held = passages_in(self._database, part, self._query.needles(together=False))
            self._passages[key] = {each.id: each for each in held}
        return self._passages[key]
