"""Reads a session for the memory: from its agent's log and the archive together, masked."""

from __future__ import annotations

import os
from collections.abc import Iterable

from sentience_engine.archive.format import Conversation, Header
from sentience_engine.archive.keeping import joined
from sentience_engine.archive.store import load
from sentience_engine.errors import SentienceError
from sentience_engine.memory.learning.lessons import Session
from sentience_engine.memory.learning.runs import timeline
from sentience_engine.memory.projects import project_of
from sentience_engine.model.events import TurnUsage
from sentience_engine.model.log import Log
from sentience_engine.pricing.prices import Prices
from sentience_engine.pricing.rates import cost_at
from sentience_engine.sessions.conversation import without_known_secrets
from sentience_engine.sources.registry import default_source

WHILE_A_PROMPT_WAITS = 16 << 20
"""The most bytes of log that a hook reads."""


def hooked_log(session_id: str, path: str) -> Log | None:
    return default_source().find(session_id, path)


def read_quickly(session_id: str, path: str) -> Session | None:
    """The main agent's part of a live session, without costs. None if there is no log yet, or too much of it."""
    if not os.path.isfile(path) or os.path.getsize(path) > WHILE_A_PROMPT_WAITS:
        return None
    log = hooked_log(session_id, path)
    return read_session(session_id, log.replace(files=(log.path,))) if log else None


def read_session(session_id: str, log: Log | None, prices: Prices | None = None) -> Session:
    """Without its log, what the archive kept of a session is read, and its calls have no cost."""
    stored = load(session_id)
    if not (log or stored):
        raise SentienceError(f"session {session_id} has no log, and is not in the archive")
    conversation = stored or Conversation(Header(session_id=session_id), [])
    read = without_known_secrets(log) if log else []
    if read:
        conversation = joined(conversation, read)
    folder = conversation.header.project
    turns = {each.id: each for each in read if isinstance(each, TurnUsage)}
    return Session(
        id=session_id,
        folder=folder,
        project=project_of(folder) if folder else "",
        items=list(timeline(conversation.messages)),
        call_costs=_call_costs(turns.values(), prices) if prices else {},
    )


def _call_costs(turns: Iterable[TurnUsage], prices: Prices) -> dict[str, float]:
    """Each call bears an equal share of the response that made it."""
    costs: dict[str, float] = {}
    for turn in turns:
        if turn.calls and turn.counts:
            tiers = prices.tiers(turn.model, turn.time, turn.speed, turn.provider or "anthropic", turn.region)
            cost = cost_at(tiers, turn.counts, turn.cached_write_1h, turn.web_searches)
            if cost is not None:
                costs |= dict.fromkeys(turn.calls, cost / len(turn.calls))
    return costs
