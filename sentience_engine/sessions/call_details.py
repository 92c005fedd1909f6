"""What the record leaves out of a call or a prompt, from the session's conversation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sentience_engine.analysis.identity import Identity
from sentience_engine.analysis.report import Row
from sentience_engine.archive.format import Conversation
from sentience_engine.archive.outline import Entry, outline
from sentience_engine.capture.observer import TARGET_LIMIT
from sentience_engine.errors import SentienceError, explained
from sentience_engine.sessions.conversation import ConversationReader
from sentience_engine.sources.registry import source_named

TEXT_LIMIT = 20_000


class Details(NamedTuple):
    """Each text is masked, and ends in … if it went past TEXT_LIMIT."""

    text: str = ""  # the whole command, path or prompt
    arguments: str = ""  # what else the tool was given
    diff: str = ""
    output: str = ""
    said_before: str = ""
    said_after: str = ""
    missing: str = ""  # why there is nothing else


@dataclass
class _Exchange:
    entry: Entry
    said_before: str = ""
    said_after: str = ""


class CallDetails:
    """Safe to share between threads."""

    def __init__(self, session_id: str) -> None:
        self.was_sought = False  # only the first look can take long
        self._reader = ConversationReader(session_id)
        self._made: tuple[Conversation | None, dict[str, _Exchange]] = (None, {})

    def conversation(self, identity: Identity) -> Conversation | None:
        source = identity.source if source_named(identity.source) else identity.vendor
        try:
            return self._reader.read(source, identity.log)
        finally:
            self.was_sought = True

    def details(self, row: Row, identity: Identity) -> Details:
        try:
            exchanges = self._exchanges(identity)
        except (SentienceError, OSError) as error:
            return Details(missing=f"The conversation could not be read: {explained(error)}")
        if exchanges is None:
            return Details(missing="The transcript is gone, so only what the record kept is shown.")
        if row.id not in exchanges:
            return Details(missing="The transcript does not have this, or not yet.")
        exchange = exchanges[row.id]
        entry = exchange.entry
        texts = (entry.text, entry.arguments, entry.diff, entry.output, exchange.said_before, exchange.said_after)
        return Details(*(_cut(text.strip("\n"), TEXT_LIMIT) for text in texts))

    def fill(self, rows: Iterable[Row], identity: Identity) -> None:
        """Gives the calls that sentience-governor recorded their commands, paths and outcomes, in memory."""
        exchanges = self._exchanges(identity) or {}
        for row in rows:
            exchange = exchanges.get(row.id)
            if exchange and exchange.entry.kind == "call" and not row.target:
                row.target = _cut(exchange.entry.text, TARGET_LIMIT)
                if row.outcome == "unknown" and exchange.entry.outcome:
                    row.outcome = exchange.entry.outcome

    def _exchanges(self, identity: Identity) -> dict[str, _Exchange] | None:
        conversation = self.conversation(identity)
        if conversation is None:
            return None
        if conversation is not self._made[0]:
            self._made = conversation, _exchanges_in(outline(conversation.items))
        return self._made[1]


def _exchanges_in(entries: list[Entry]) -> dict[str, _Exchange]:
    """By the id of each call and prompt. A reply belongs to the entries of its own agent that stand next to it."""
    exchanges: dict[str, _Exchange] = {}
    last: dict[str | None, _Exchange] = {}  # by agent
    for entry in entries:
        exchange = _Exchange(entry)
        previous = last.get(entry.agent)
        if previous and entry.kind == "reply":
            previous.said_after = entry.text
        elif previous and entry.kind == "call" and previous.entry.kind == "reply":
            exchange.said_before = previous.entry.text
        for key in filter(None, (entry.id, entry.prompt_id)):
            exchanges.setdefault(key, exchange)
        last[entry.agent] = exchange
    return exchanges


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
