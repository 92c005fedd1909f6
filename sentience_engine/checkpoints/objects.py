"""The content store: the bytes of files, compressed, each under its git blob id."""

from __future__ import annotations

import os
import stat
import time

from sentience_engine.checkpoints import layout, versions
from sentience_engine.system.files import open_private, write_atomically
from sentience_engine.system.kept_out import kept_out_projects, lies_in

LARGEST_FILE = 20_000_000
LARGEST_RESTORED = 200_000_000  # a restore has the time to save more than a hook
MOST_BYTES_AT_ONCE = 500_000_000
FREE_SPACE_FLOOR = 500_000_000
SAVING_SECONDS = 2.5
GROWTH_UNIT = 1_000_000
_QUICK_COMPRESSION_FROM = 100_000
_SMALLEST_WINDOW_BITS = 10


def path_of(content_id: str) -> str:
    return layout.place(layout.OBJECTS, content_id)


def holds(content_id: str) -> bool:
    return os.path.exists(path_of(content_id))


def put(content_id: str, content: bytes) -> None:
    import zlib  # before most edits, the file is stored already

    level = 1 if len(content) > _QUICK_COMPRESSION_FROM else 6
    # Clearing the tables of a full window takes longer than compressing a source file.
    window_bits = min(max(len(content).bit_length(), _SMALLEST_WINDOW_BITS), zlib.MAX_WBITS)
    packer = zlib.compressobj(level, wbits=window_bits, memLevel=window_bits - 7)
    write_atomically(path_of(content_id), packer.compress(content) + packer.flush())


def put_durably(content_id: str, content: bytes) -> None:
    """Stores bytes so that they outlast a power cut, even if a damaged copy is there."""
    if get(content_id) is None:
        put(content_id, content)
    with open(path_of(content_id), "rb") as file:
        os.fsync(file.fileno())


def get(content_id: str) -> bytes | None:
    """The stored bytes. None if they are missing or damaged."""
    import zlib

    try:
        with open(path_of(content_id), "rb", buffering=0) as file:
            content = zlib.decompress(file.read())
    except (OSError, zlib.error):
        return None
    return content if versions.blob_id(content) == content_id else None


def of_version(version: str | None) -> bytes | None:
    content_id = versions.content_id(version)
    return get(content_id) if content_id else None


def read_file(path: str, mode: int, limit: int = LARGEST_FILE) -> bytes:
    """A file's bytes, or a link's target. It follows no link, and waits on no pipe that took the file's place."""
    if stat.S_ISLNK(mode):
        return os.readlink(os.fsencode(path))
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        size = os.fstat(file.fileno()).st_size
        content = file.read(min(size, limit) + 1) or b""
    if len(content) != size or size > limit:
        raise OSError(f"{path} is being written")
    return content


def room() -> int:
    """How many bytes may be written before the disk is nearly full."""
    disk = os.statvfs(layout.place())
    floor = min(FREE_SPACE_FLOOR, disk.f_blocks * disk.f_frsize // 20)
    return disk.f_bavail * disk.f_frsize - floor


def note_growth(size: int) -> None:
    """Adds a byte to a tally for each megabyte stored, so that one `stat` tells when the quota needs a look."""
    if size >= GROWTH_UNIT:
        with open(open_private(layout.place("growth"), os.O_WRONLY | os.O_APPEND), "wb") as tally:
            tally.write(b"." * (size // GROWTH_UNIT))


class Saver:
    """Turns files into versions within one hook's share of time and space. Unless `keep`, it only hashes them."""

    def __init__(self, keep: bool, quota: int, seconds: float = SAVING_SECONDS) -> None:
        self.keep = keep
        self._quota = quota
        self._seconds_left = seconds
        self._allowance: int | None = None
        self._kept_out = kept_out_projects()

    def take_room(self, size: int) -> bool:
        """Claims space for something that is about to be stored."""
        if self._allowance is None:
            self._allowance = min(MOST_BYTES_AT_ONCE, self._quota // 2, room())
        if size > self._allowance:
            return False
        self._allowance -= size
        return True

    def keeps_out(self, path: str) -> bool:
        """Whether it is in a project that the user keeps out. Its changes are seen, and its bytes never read."""
        return bool(self._kept_out) and lies_in(path, self._kept_out)

    def save(self, path: str, found: os.stat_result, limit: int = LARGEST_FILE, in_base: str = "") -> str:
        """The file's version. `in_base` is the id of content that needs no storing."""
        if not (stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)):
            return versions.skipped(found, versions.SPECIAL)
        if found.st_size > limit:
            return versions.skipped(found, versions.LARGE)
        if self.keeps_out(path):
            return versions.skipped(found, versions.KEPT_OUT)
        if self._seconds_left < 0:
            return versions.skipped(found, versions.LATE)
        began = time.monotonic()
        version = self._read(path, found, limit, in_base)
        self._seconds_left -= time.monotonic() - began
        return version

    def _read(self, path: str, found: os.stat_result, limit: int, in_base: str) -> str:
        try:
            content = read_file(path, found.st_mode, limit)
        except OSError:
            return versions.skipped(found, versions.UNREADABLE)
        content_id = versions.blob_id(content)
        if self.keep and content_id != in_base and not self._store(content_id, content):
            return versions.skipped(found, versions.NO_ROOM)
        return versions.of_content(found.st_mode, content_id)

    def _store(self, content_id: str, content: bytes) -> bool:
        if holds(content_id):
            return True
        if not self.take_room(len(content)):
            return False
        try:
            put(content_id, content)
            note_growth(len(content))
        except OSError:
            return False
        return True
