"""Takes sessions, a text or old outputs out of the stored conversations."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from sentience_engine.archive.format import Conversation, DamagedError, encode
from sentience_engine.archive.keeping import old_outputs, without_old_outputs
from sentience_engine.archive.locks import locked
from sentience_engine.archive.store import ARCHIVE, UNRECORDED, Store, load_file
from sentience_engine.archive.texts import with_texts
from sentience_engine.errors import SentienceError


class Pruned(NamedTuple):
    sessions: int
    outputs: int
    bytes_freed: int


def remove_conversation(session_id: str) -> None:
    with locked(session_id):
        for store in (ARCHIVE, UNRECORDED):
            store.remove(session_id)
            for path in store.leftovers():
                if path.startswith(store.path(session_id)):
                    os.unlink(path)


def redact_conversations(change: Callable[[str], str], problems: list[str]) -> list[str]:
    """Applies `change` to every text. Returns the sessions that it changed."""
    changed = []
    with locked():
        for store in (ARCHIVE, UNRECORDED):
            for path in store.leftovers():  # these cannot be read, so they may hold anything
                os.unlink(path)
            for old in conversations_in(store, problems):
                header = old.header
                texts = {name: change(getattr(header, name)) for name in ("project", "log", "log_version")}
                new = Conversation(msgspec.structs.replace(header, **texts), with_texts(old.items, change))
                if new != old:
                    store.save(new)
                    changed.append(header.session_id)
    return changed


def prune_outputs(before: str, is_chosen: Callable[[str], bool], problems: list[str], dry_run: bool) -> Pruned:
    """Drops the outputs from before a time, in the projects that `is_chosen` accepts. No later import restores them."""
    sessions = outputs = bytes_freed = 0
    with locked():
        for store in (ARCHIVE, UNRECORDED):
            for header, items in conversations_in(store, problems):
                dropped = len(old_outputs(items, before))
                if not dropped or not is_chosen(header.project):
                    continue
                header.pruned_before = max(header.pruned_before, before)
                pruned = Conversation(header, without_old_outputs(items, before))
                sessions += 1
                outputs += dropped
                bytes_freed += os.path.getsize(store.path(header.session_id)) - len(encode(pruned))
                if not dry_run:
                    store.save(pruned)
    return Pruned(sessions, outputs, max(bytes_freed, 0))


def conversations_in(store: Store, problems: list[str]) -> Iterator[Conversation]:
    for path in store.files():
        try:
            if conversation := load_file(path):
                yield conversation
        except DamagedError as error:
            problems.append(f"{error}. Delete it, and `sentience import` makes it again if its log is still there.")
        except (SentienceError, OSError) as error:
            problems.append(str(error))
