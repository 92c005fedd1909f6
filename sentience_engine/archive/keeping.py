"""Brings a session's conversation in the archive up to date. What its log no longer has stays."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sentience_engine.archive.excerpts import excerpts
from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.archive.format import Conversation, DamagedError, Header, Item
from sentience_engine.archive.locks import locked
from sentience_engine.archive.notes import NOTES, PRUNED
from sentience_engine.archive.store import ARCHIVE, UNRECORDED, Store
from sentience_engine.masking.secrets import mask, without_redacted
from sentience_engine.model.events import Event, Located
from sentience_engine.model.messages import Call, Message, Result
from sentience_engine.model.pairing import Pairing
from sentience_engine.model.tools import AgentCall
from sentience_engine.system.hashing import file_stamp
from sentience_engine.system.kept_out import is_kept_out

Key = tuple[type, str, int]


class Kept(NamedTuple):
    conversation: Conversation
    path: str
    stamp: tuple[int, int] | None  # of the file while it held just this


def keep(
    session_id: str,
    read: Iterable[Message | Event],
    log_version: str = "",
    judged: Mapping[str, bool] | None = None,
    store: Store = ARCHIVE,
) -> Kept | None:
    """Stores what a source has read of a session. Returns None if that is not to be stored, or holds no message."""
    read = list(read)
    with locked(session_id):
        if is_forgotten(session_id):
            return None
        conversation = joined(_stored(session_id, store), read, judged)
        conversation.header.log_version = log_version
        if not conversation.messages or is_kept_out(conversation.header.project):
            return None
        store.save(conversation)
        if store is ARCHIVE:
            UNRECORDED.remove(session_id)
        path = store.path(session_id)
        return Kept(conversation, path, file_stamp(path))


def joined(stored: Conversation, read: list[Message | Event], judged: Mapping[str, bool] | None = None) -> Conversation:
    """A stored conversation with what its log holds now. All of it is masked again, with all the secrets it shows."""
    header = stored.header
    for located in [each for each in read if isinstance(each, Located)]:
        header.source = located.source or header.source
        header.project = header.project or mask(located.project)
        header.log = without_redacted(located.log) or header.log
    fresh = [each for each in read if isinstance(each, Item)]
    _add_durations(fresh)
    items = excerpts(_merged(stored.items, fresh), judged or {})
    header.last_time = max((item.time for item in items), default="")
    return Conversation(header, without_old_outputs(items, header.pruned_before))


def without_old_outputs(items: list[Item], before: str) -> list[Item]:
    if not before:
        return items
    old = old_outputs(items, before)
    return [item.replace(output=PRUNED) if position in old else item for position, item in enumerate(items)]


def old_outputs(items: list[Item], before: str) -> set[int]:
    """The positions of the results to prune. That of a question stays, as it is the person's answer."""
    questions = {item.id for item in items if isinstance(item, Call) and _is_question(item)}
    results = ((position, item) for position, item in enumerate(items) if isinstance(item, Result))
    return {position for position, result in results if _has_old_output(result, before) and result.id not in questions}


def _is_question(call: Call) -> bool:
    return isinstance(call.tool, AgentCall) and call.tool.asks_user


def _has_old_output(result: Result, before: str) -> bool:
    return "" < result.time < before and result.output not in ("", *NOTES)


def _add_durations(items: list[Item]) -> None:
    """Gives results the durations that the record has, whether or not this reading was also recorded."""
    pairing = Pairing()
    for item in items:
        if isinstance(item, Call):
            pairing.start(item)
        elif isinstance(item, Result):
            pairing.finish(item)


def _stored(session_id: str, store: Store) -> Conversation:
    try:
        if conversation := store.load(session_id):
            return conversation
    except DamagedError:
        store.set_aside(session_id)
    return Conversation(Header(session_id=session_id), [])


def _merged(stored: list[Item], fresh: list[Item]) -> list[Item]:
    """The fresh items, and each stored one that they lack, after the item that it followed."""
    if not stored:
        return fresh
    fresh_by_key = dict(_keyed(fresh))
    lost_after: dict[Key | None, list[Item]] = {None: []}
    previous = None
    for key, item in _keyed(stored):
        if key in fresh_by_key:
            previous = key
        else:
            lost_after.setdefault(previous, []).append(item)
    merged = lost_after[None]
    for key, item in fresh_by_key.items():
        merged += [item, *lost_after.get(key, ())]
    return merged


def _keyed(items: list[Item]) -> Iterator[tuple[Key, Item]]:
    """A key counts repeats, as a call in the background has two results."""
    seen = Counter[tuple[type, str]]()
    for item in items:
        name = (type(item), item.id if isinstance(item, Message) else f"{item.agent} {item.time}")
        seen[name] += 1
        yield (*name, seen[name]), item
