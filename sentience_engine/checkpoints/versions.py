"""A version is what a path held at one moment, as a short string. None stands for "nothing was there".

"100644 3b18e5…"         a file or link: its mode, and the git blob id of its bytes
"40755 "                 a folder, whose entries have versions of their own
"100644 -large 912:17"   something that was not read: why not, and a mark that changes when it does
"""

from __future__ import annotations

import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import sha1
else:
    try:
        from _sha1 import sha1  # hashlib would load OpenSSL, which takes longer than checkpointing an edit
    except ImportError:
        from hashlib import sha1

CLOCK_TICK = 0.02  # a file's times lag the clock by up to this

LARGE = "large"
LATE = "late"
NO_ROOM = "no-room"
UNREADABLE = "unreadable"
SPECIAL = "special"
IGNORED = "ignored"
GENERATED = "generated"
CROWDED = "crowded"
REPOSITORY = "repository"
WORKTREE = "worktree"
KEPT_OUT = "kept-out"

EXPLANATIONS = {
    LARGE: "too large to keep",
    LATE: "there was no time to save it",
    NO_ROOM: "there was no room to save it",
    UNREADABLE: "it could not be read",
    SPECIAL: "not a regular file",
    IGNORED: "an ignored folder",
    GENERATED: "made by a tool",
    CROWDED: "a folder with too many files",
    REPOSITORY: "git's own data",
    WORKTREE: "another worktree",
    KEPT_OUT: "it is in a project that is kept out",
}


def blob_id(content: bytes) -> str:
    """The id that git gives these bytes."""
    digest = sha1(b"blob %d\0" % len(content))
    digest.update(content)
    return digest.hexdigest()


def of_content(mode: int, content_id: str) -> str:
    return f"{mode:o} {content_id}"


def of_folder(mode: int) -> str:
    return f"{mode:o} "


def skipped(found: os.stat_result, reason: str) -> str:
    """The version of something that was not read. What goes on inside a skipped folder is no change."""
    if stat.S_ISDIR(found.st_mode):
        return f"{stat.S_IFDIR:o} -{reason} "
    return f"{found.st_mode:o} -{reason} {found.st_size}:{found.st_mtime_ns}"


def mode(version: str) -> int:
    return int(version.partition(" ")[0], 8)


def content_id(version: str | None) -> str:
    """Empty unless it is a file or link that was read."""
    if version is None or " -" in version:
        return ""
    return version.partition(" ")[2]


def skip_reason(version: str | None) -> str:
    """Empty unless it was skipped."""
    if version is None:
        return ""
    return version.partition(" -")[2].partition(" ")[0]


def is_folder(version: str | None) -> bool:
    """Whether it is a folder whose entries were looked at."""
    return version is not None and version.endswith(" ") and " -" not in version


def is_skipped_folder(version: str | None) -> bool:
    return version is not None and " -" in version and stat.S_ISDIR(mode(version))


def is_file(version: str | None) -> bool:
    """Whether it is a regular file or a link, read or not."""
    return version is not None and stat.S_IFMT(mode(version)) in (stat.S_IFREG, stat.S_IFLNK)


def is_link(version: str | None) -> bool:
    return version is not None and stat.S_ISLNK(mode(version))


def kind_of_change(old: str | None, new: str | None) -> str:
    """added, modified or deleted. Empty if no file is involved."""
    if is_file(old) and is_file(new):
        return "modified"
    if is_file(old):
        return "deleted"
    if is_file(new):
        return "added"
    return ""
