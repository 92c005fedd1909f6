"""Reads the bytes of versions, from the content store or else from git objects."""

from __future__ import annotations

import os

from sentience_engine.checkpoints import git, layout, objects, versions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sentience_engine.checkpoints.journal import Entry

PATIENCE_SECONDS = 120.0
_SNIFFED_BYTES = 8000


class Contents:
    """Whatever it returns has been checked against its hash."""

    def __init__(self, git_folders: Iterable[str] = (), seconds: float = PATIENCE_SECONDS) -> None:
        self._git_folders = list(dict.fromkeys(git_folders))
        self._seconds = seconds
        self._known: dict[str, bytes | None] = {}

    @classmethod
    def of(cls, entries: Iterable[Entry], seconds: float = PATIENCE_SECONDS) -> Contents:
        return cls((layout.base(name) for entry in entries for name in entry.bases), seconds)

    def fetch(self, wanted: Iterable[str | None]) -> None:
        """Reads many versions at once, which is far quicker than one by one."""
        missing = []
        for content_id in set(map(versions.content_id, wanted)).difference(self._known, [""]):
            self._known[content_id] = objects.get(content_id)
            if self._known[content_id] is None:
                missing.append(content_id)
        for folder in self._git_folders:
            if missing and os.path.isdir(folder):
                self._fetch_from(folder, missing)
                missing = [each for each in missing if self._known[each] is None]

    def get(self, version: str | None) -> bytes | None:
        """None if the version has no content, or it was not kept."""
        self.fetch([version])
        return self._known.get(versions.content_id(version))

    def text(self, version: str | None) -> bytes | None:
        """Like `get`, but only a regular file that is not binary has text."""
        content = self.get(version)
        if content is None or is_binary(content) or versions.is_link(version):
            return None
        return content

    def add(self, mode: int, content: bytes) -> str:
        """Makes a version of bytes that are in no store, such as the result of a merge."""
        content_id = versions.blob_id(content)
        self._known[content_id] = content
        return versions.of_content(mode, content_id)

    def _fetch_from(self, git_folder: str, ids: list[str]) -> None:
        try:
            blobs = git.read_blobs(git_folder, ids, self._seconds)
        except OSError:
            return
        self._known |= {each: content for each, content in blobs.items() if versions.blob_id(content) == each}


def is_binary(content: bytes) -> bool:
    """Git's own test."""
    return b"\0" in content[:_SNIFFED_BYTES]
