"""Gives each turn, call and prompt to one session: the one that captured it live, else the earliest.

A session claims every id that it holds. Ids that mean nothing in another session ride on a claim that does:
a hook never sees a prompt's line id, and some gateways number each session's calls from zero.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from sentience_engine.history.index.database import Database
from sentience_engine.history.index.feed import Cursor, Layer
from sentience_engine.record import format as record
from sentience_engine.record.events import Event

# A claim's strength. An alias is a second name for its riders, and yields only to a live claim.
# sentience-governor recorded a fork's copied turns as if they were live.
LIVE, GOVERNOR, RECONSTRUCTED, ALIAS = 3, 2, 1, 0


def _claims(events: list[Event], cursor: Cursor) -> Iterator[tuple[str, int, str]]:
    for event in events:
        payload, live = event.payload, event.origin in (None, record.CAPTURED)
        strength = LIVE if live else RECONSTRUCTED
        if event.event_type == record.CALL:
            if _is_unique(payload.tool_use_id or ""):
                yield payload.tool_use_id or "", strength, ""
        elif payload.llm_turn_id and record.FROM_TRANSCRIPT in payload.provenance:
            riders = [call for call in payload.tool_use_ids if not _is_unique(call)]
            if payload.copied:
                cursor.forked = max(cursor.forked, event.timestamp_utc)
            if not payload.subagent:
                riders, cursor.prompts = riders + cursor.prompts, []
            by_governor = event.origin is None and _is_unique(payload.llm_turn_id)
            yield payload.llm_turn_id, GOVERNOR if by_governor else strength, "\n".join(riders)
            if payload.request_id:  # sentience-governor's name for the turn
                yield payload.request_id, LIVE if live else ALIAS, "\n".join([payload.llm_turn_id, *riders])
        elif payload.line_id or payload.prompt_id:
            if payload.line_id:
                yield payload.line_id, strength, ""
                cursor.prompts += [payload.line_id] if payload.prompt_kind else []
            if payload.prompt_id:
                yield payload.prompt_key, LIVE if live else ALIAS, payload.line_id


def _is_unique(given_id: str) -> bool:
    return given_id.startswith(("toolu_", "req_", "msg_")) and len(given_id) >= 20


CLAIMS = Layer("claims", 3, _claims)


def settle(database: Database) -> None:
    """Works out afresh what each session must leave out, so the order of import cannot matter."""
    claims = database.execute(
        """SELECT claims.id, session, strength, riders
        FROM contests CROSS JOIN claims USING (id) JOIN sessions ON sessions.id = session
        ORDER BY claims.id, strength DESC, first, forked, last, session_id, path"""
    )
    contests = [list(rivals) for _, rivals in groupby(claims, itemgetter(0))]
    lost: dict[int, set[str]] = defaultdict(set)
    # Riders go first, so that no session wins an id that it has already lost with a turn.
    for rivals in sorted(contests, key=lambda rivals: not any(riders for *_, riders in rivals)):
        standing = [claim for claim in rivals if claim[0] not in lost[claim[1]] or claim[2] == LIVE]
        for claimed, session, strength, riders in rivals:
            if standing and session != standing[0][1] and strength < LIVE and (strength or standing[0][2] >= GOVERNOR):
                lost[session].update(filter(None, [claimed, *riders.split("\n")]))
    database.execute("DELETE FROM copies")
    database.execute("UPDATE sessions SET copies = '' WHERE copies != ''")
    for session, ids in lost.items():
        ordered = sorted(ids)
        database.executemany("INSERT INTO copies VALUES (?, ?)", [(session, each) for each in ordered])
        version = record.digest("\n".join(ordered)) if ids else ""
        database.execute("UPDATE sessions SET copies = ? WHERE id = ?", (version, session))


def copies_of(database: Database, session: int) -> frozenset[str]:
    return frozenset(each for (each,) in database.execute("SELECT id FROM copies WHERE session = ?", (session,)))
