"""Joins the conversations of a session's transcripts into one, as `Source.read` gives it."""

from __future__ import annotations

import heapq
from operator import itemgetter

from sentience_engine.model import events
from sentience_engine.sources.claude_code import NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sentience_engine.sources.claude_code.conversation import Conversation, Item


def joined(parts: list[tuple[Conversation, Iterable[Item]]], log_path: str) -> Iterator[Item]:
    """The items of all parts, by time. Turns come last, as any line may add to one."""
    turns = []
    is_located = False
    for _, item in heapq.merge(*(_with_times(*part) for part in parts), key=itemgetter(0)):
        if not is_located:
            is_located = True
            project = next(filter(None, (conversation.project for conversation, _ in parts)), "")
            yield events.Located(source=NAME, project=project, log=log_path)
        if isinstance(item, events.TurnUsage):
            turns.append(item)
        else:
            yield item
    yield from turns
    yield from filter(None, (conversation.title() for conversation, _ in parts))


def _with_times(conversation: Conversation, items: Iterable[Item]) -> Iterator[tuple[str, Item]]:
    """Each item with the latest time so far, so that a file keeps its own order whatever its clock did."""
    reached = ""
    for item in items:
        if conversation.agent and not reached:
            yield item.time, conversation.introduction().replace(time=item.time)
        reached = max(reached, item.time or "0")
        yield reached, item
