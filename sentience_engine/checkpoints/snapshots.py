"""A snapshot is what one scan saw in a tree. Its file has a table of its pages and a checksum, and then their bytes."""

from __future__ import annotations

import marshal
import os
import time
import zlib

from sentience_engine.checkpoints import layout, stamps, versions
from sentience_engine.checkpoints.pages import Folders, Page
from sentience_engine.system.files import write_parts_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import BinaryIO

    # A hash of what `lstat` said, the version, and the flags below.
    Entry = tuple[int, str, int]
    # A path, its old and new version, and whether git ignores it.
    Difference = tuple[str, str | None, str | None, bool]

FORMAT = 3
IGNORED = 1  # git ignores it
READ_AGAIN = 2  # it was not saved yet, or may have changed within one tick of the clock
ITSELF = ""  # the entry that holds a folder's own version
SUBFOLDER = "0 "  # the entry of a folder that has entries of its own

_MAPPED_FROM_BYTES = 500_000  # a smaller file is read sooner than `mmap` is loaded
_OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_FIELDS = ("root", "keep", "base", "began", "refused", "repositories")


class TooLarge(OSError):
    """The tree has too many files to scan in time within a hook."""

    def __init__(self, root: str) -> None:
        super().__init__(f"{root} has too many files to scan")


class Snapshot:
    def __init__(self, root: str, keep: bool) -> None:
        self.root = root
        self.keep = keep  # whether contents were stored, and not only hashed
        self.base = layout.new_base()
        self.began = time.time()  # when the base did
        self.refused = 0.0  # when the tree was found too large to scan
        self.repositories: dict[str, str] = {}  # the top of each working tree -> its git folder
        self.folders = Folders()
        self._unpacked: dict[str, dict[str, Entry]] = {}

    def save(self, path: str) -> None:
        fields = {name: getattr(self, name) for name in _FIELDS}
        table = [(page.first, *map(len, page.parts)) for page in self.folders.pages]
        head = marshal.dumps((fields, table))
        parts = [part for page in self.folders.pages for part in page.parts]
        write_parts_atomically(path, [marshal.dumps((FORMAT, head, _checksum([head, *parts]))), *parts])

    def stale_folders(self, deadline: float) -> set[str]:
        """The folders where a stamp is no longer as noted. Finding them is nearly all of a scan's time."""
        try:
            top = os.open(self.root, _OPEN_FOLDER)
        except OSError:
            return set(self.folders_under(self.root))
        try:
            stale: set[str] = set()
            reader = stamps.reader(top)
            for page in self.folders.pages:
                if time.monotonic() > deadline:
                    raise TooLarge(self.root)
                stale.update(page.stale(reader))
            return stale
        finally:
            os.close(top)

    def entries(self, folder: str) -> dict[str, Entry]:
        if folder not in self._unpacked:
            found = self.folders.get(folder)
            self._unpacked[folder] = marshal.loads(found[3]) if found else {}
        return self._unpacked[folder]

    def subfolders(self, folder: str) -> list[str]:
        found = self.folders.get(folder)
        return found[2] if found else []

    def folders_under(self, top: str) -> list[str]:
        """A folder and all below it."""
        found = [top]
        for folder in found:
            found += self.subfolders(folder)
        return found

    def everything(self, under: str = "") -> Iterator[tuple[str, str]]:
        """Each path and its version."""
        for folder in self.folders_under(under or self.root):
            for name, (_, version, _) in self.entries(folder).items():
                if version != SUBFOLDER:
                    yield f"{folder}/{name}".rstrip("/"), version

    def version_of(self, path: str) -> str | None:
        folder, _, name = path.rpartition("/")
        if path in self.folders:
            folder, name = path, ITSELF
        entry = self.entries(folder).get(name)
        if entry is None or entry[1] == SUBFOLDER:  # the latter vanished while it was scanned
            return None
        return entry[1]

    def holds(self, content_id: str) -> bool:
        """Whether any file has this content."""
        return any(self.folders.mentioning(content_id))

    def skipped_as(self, reason: str) -> Iterator[str]:
        """The paths that were skipped for this reason."""
        for folder, (*_, packed) in self.folders.mentioning(f" -{reason} "):
            entries = marshal.loads(packed).items()
            yield from (f"{folder}/{name}" for name, entry in entries if versions.skip_reason(entry[1]) == reason)

    def skips(self, path: str) -> bool:
        """Whether this is a folder that the scan did not look into, or lies in one."""
        while path:
            version = self.version_of(path)
            if version is not None:
                return versions.is_skipped_folder(version)
            path = path.rpartition("/")[0]
        return False


def path_of(root: str) -> str:
    """Where the latest snapshot of a tree is kept."""
    return layout.place(layout.TREES, layout.key(root))


def load(path: str) -> Snapshot | None:
    """None if it is missing or damaged. That must show now: after a call it is too late to scan what was there."""
    try:
        with open(path, "rb") as file:
            stored_format, head, checksum = marshal.load(file)
            body = _rest_of(file)
        if stored_format != FORMAT or checksum != _checksum([head, body]):
            return None
    except (OSError, ValueError, EOFError, TypeError):
        return None
    fields, table = marshal.loads(head)
    snapshot = Snapshot("", keep=False)
    vars(snapshot).update(fields, folders=_cut(body, table))
    return snapshot


def _checksum(parts: Iterable[bytes | memoryview]) -> int:
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return checksum


def _rest_of(file: BinaryIO) -> memoryview:
    if os.fstat(file.fileno()).st_size < _MAPPED_FROM_BYTES:
        return memoryview(file.read())
    import mmap

    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[file.tell() :]


def _cut(body: memoryview, table: list[tuple[str, int, int, int]]) -> Folders:
    pages, position = [], 0
    for first, *sizes in table:
        parts = []
        for size in sizes:
            parts.append(body[position : position + size])
            position += size
        pages.append(Page(first, tuple(parts)))
    return Folders(pages)


def differences(before: Snapshot, after: Snapshot) -> Iterator[Difference]:
    """What changed between two snapshots of one tree."""
    if before is after:
        return
    old_folders, new_folders = before.folders.apart_from(after.folders), after.folders.apart_from(before.folders)
    for folder in old_folders | new_folders:
        if old_folders.get(folder) == new_folders.get(folder):
            continue
        if before.skips(folder) or after.skips(folder):
            continue  # unknown is not absent
        old_entries, new_entries = before.entries(folder), after.entries(folder)
        for name in old_entries.keys() | new_entries.keys():
            old, new = old_entries.get(name), new_entries.get(name)
            if old == new or _only_read_later(old, new):
                continue
            path = f"{folder}/{name}".rstrip("/")
            if name == ITSELF and folder != before.root and not (old and new):
                continue  # its parent reports a folder that came or went
            is_ignored = any(entry[2] & IGNORED for entry in (old, new) if entry)
            old_version, new_version = _version(old, path, before), _version(new, path, after)
            if old_version != new_version:
                yield path, old_version, new_version, is_ignored


def _version(entry: Entry | None, path: str, snapshot: Snapshot) -> str | None:
    if entry is None:
        return None
    return snapshot.version_of(path) if entry[1] == SUBFOLDER else entry[1]


def _only_read_later(old: Entry | None, new: Entry | None) -> bool:
    """Whether an untouched file was skipped by one scan and not by the other."""
    if not (old and new and old[0] == new[0]):
        return False
    return bool(versions.skip_reason(old[1]) or versions.skip_reason(new[1]))
