"""The conversations on disk: a file for each session, which is only ever replaced whole.

So a reader needs no lock, a kill leaves the old file or the new, and deleted text lingers in no free page.
"""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from sentience_engine.system import paths
from sentience_engine.system.fast_imports import LaterModule
from sentience_engine.system.files import write_atomically
from sentience_engine.system.hashing import digest

if TYPE_CHECKING:
    from sentience_engine.archive import format as file_format
    from sentience_engine.archive.format import Conversation, Header
else:
    file_format = LaterModule("sentience_engine.archive.format")  # a search only lists the files

_SUFFIX = ".jsonl.zst"


class Store:
    """One folder of conversations. Its writers must hold `locks.locked`."""

    def __init__(self, *folder: str) -> None:
        self._folder = folder

    @property
    def folder(self) -> str:
        return paths.home(*self._folder)

    def path(self, session_id: str) -> str:
        return os.path.join(self.folder, digest(session_id) + _SUFFIX)

    def files(self) -> list[str]:
        return [path for path in self._everything() if path.endswith(_SUFFIX)]

    def has(self, session_id: str) -> bool:
        return os.path.exists(self.path(session_id))

    def load(self, session_id: str) -> Conversation | None:
        return load_file(self.path(session_id))

    def header(self, session_id: str) -> Header | None:
        return load_header(self.path(session_id))

    def save(self, conversation: Conversation) -> None:
        write_atomically(self.path(conversation.header.session_id), file_format.encode(conversation))

    def set_aside(self, session_id: str) -> None:
        """Moves a damaged file out of the way, where something may still be saved from it."""
        os.replace(self.path(session_id), f"{self.path(session_id)}.damaged")

    def remove(self, session_id: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path(session_id))

    def leftovers(self) -> list[str]:
        """The drafts of writers that were killed, and files that were set aside."""
        return [path for path in self._everything() if not path.endswith(_SUFFIX)]

    def _everything(self) -> list[str]:
        try:
            return sorted(entry.path for entry in os.scandir(self.folder) if entry.is_file())
        except FileNotFoundError:
            return []


ARCHIVE = Store("archive")
# Sessions that were only looked at, and never recorded or imported. These last no longer than their logs.
UNRECORDED = Store("cache", "conversations")


def load(session_id: str) -> Conversation | None:
    """A session's conversation as it was last kept."""
    return ARCHIVE.load(session_id) or UNRECORDED.load(session_id)


def is_kept(session_id: str) -> bool:
    return ARCHIVE.has(session_id) or UNRECORDED.has(session_id)


def load_file(path: str) -> Conversation | None:
    content = content_of(path)
    return None if content is None else file_format.decode(content, path)


def load_header(path: str) -> Header | None:
    content = content_of(path)
    return None if content is None else file_format.decode_header(content, path)


def content_of(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
