"""Joins the conversations of a session's transcripts into one, as `Source.read` gives it."""

from __future__ import annotations

import heapq
from itertools import chain
from operator import itemgetter

from sentience_engine.capture.recent_ids import size_of
from sentience_engine.model import events, messages
from sentience_engine.sources.claude_code import NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sentience_engine.sources.claude_code.conversation import Conversation, Item
    from sentience_engine.sources.claude_code.transcript import Transcript


def joined(parts: list[tuple[Conversation, Iterable[Item]]], log_path: str) -> Iterator[Item]:
    """The items of all parts, by time. Turns come last, as any line may add to one.

    A subagent's lines can be both in its own file and nested in its parent's.
    """
    turns = []
    in_own_files = _in_own_files(parts)
    seen: set[object] = set()
    items = _by_time(parts)
    opening = []
    transcripts = [conversation.transcript for conversation, _ in parts]
    for item in items:  # the first lines may not name their folder
        opening.append(item)
        if any(transcript.project for transcript in transcripts):
            break
    if opening:
        yield located(transcripts, log_path)
    for item in chain(opening, items):
        if isinstance(item, events.TurnUsage):
            turns.append(item)
        elif isinstance(item, events.CallApproved):  # only hooks know whether it had been waiting
            continue
        elif isinstance(item, events.Event) or not item.agent:
            yield item
        elif (key := _key_of(item)) not in seen and in_own_files.get(key, item) is item:
            seen.add(key)
            yield item
    yield from _fullest(turns)
    yield from filter(None, (conversation.title() for conversation, _ in parts))


def located(transcripts: list[Transcript], log_path: str) -> events.Located:
    """Where the session works, by what has been read so far. Its main transcript comes first."""
    project = next((transcript.project for transcript in transcripts if transcript.project), "")
    return events.Located(source=NAME, project=project, log=log_path)


def _by_time(parts: list[tuple[Conversation, Iterable[Item]]]) -> Iterator[Item]:
    if len(parts) == 1 and not parts[0][0].agent:
        return iter(parts[0][1])
    return map(itemgetter(1), heapq.merge(*(_with_times(*part) for part in parts), key=itemgetter(0)))


def _in_own_files(parts: list[tuple[Conversation, Iterable[Item]]]) -> dict[object, Item]:
    """The messages in subagents' files, which are given as lists. They say more than their nested copies."""
    own = (item for conversation, items in parts if conversation.agent for item in items)
    return {_key_of(item): item for item in own if isinstance(item, messages.Message)}


def _key_of(message: messages.Message) -> object:
    return type(message), message.id, isinstance(message, messages.Result) and message.ends_background


def _fullest(turns: list[events.TurnUsage]) -> Iterable[events.TurnUsage]:
    """Each turn once, with the most that any file says of it."""
    by_id: dict[str, events.TurnUsage] = {}
    for turn in turns:
        first = by_id.setdefault(turn.id, turn)
        if turn is not first and size_of(turn) > size_of(first):
            by_id[turn.id] = turn.replace(agent=first.agent)
    return by_id.values()


def _with_times(conversation: Conversation, items: Iterable[Item]) -> Iterator[tuple[str, Item]]:
    """Each item with the latest time so far, so that a file keeps its own order whatever its clock did."""
    reached = ""
    for item in items:
        if conversation.agent and not reached:
            yield item.time, conversation.introduction().replace(time=item.time)
        reached = max(reached, item.time or "0")
        yield reached, item
