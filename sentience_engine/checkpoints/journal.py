"""A session's journal: one JSON line for each call that may have changed files, with the versions before and after."""

from __future__ import annotations

import json
import os

from sentience_engine.checkpoints import layout, versions
from sentience_engine.model.value import Value
from sentience_engine.system.files import open_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

# Why a change may not be its call's, from the least doubt to the most.
PARALLEL = "parallel"  # another of the session's calls, or a background command, ran at the same time
OTHER_SESSION = "other-session"  # so did a call of another session
CONCURRENT = "concurrent"  # it happened while a command ran, and looks more like the person's save
UNWATCHED = "unwatched"  # it happened while no call was known to run, so it may be the person's
DOUBTS = ("", PARALLEL, OTHER_SESSION, CONCURRENT, UNWATCHED)

RESTORE_PREFIX = "restore-"
_FEW_PATHS = 20


class Change(Value):
    """One path's change. Folders change too: they come, go and get another mode."""

    path: str
    old: str | None
    new: str | None
    time: float
    ignored: bool = False  # by git
    named: bool = False  # the call said that it would change this path
    moved_from: str = ""  # a file with the same bytes that the call deleted
    moved_in: bool = False  # from where no scan looks, so this may be its only copy
    unproven: bool = False  # taken for a long command's, though the person could have saved it meanwhile
    doubt: str = ""
    others: Sequence[Sequence[str]] = ()  # the session and id of each other call that may have made it

    @property
    def kind(self) -> str:
        return versions.kind_of_change(self.old, self.new)

    @property
    def uncertain(self) -> bool:
        return bool(self.doubt)

    @property
    def is_unsaved(self) -> bool:
        """Whether what was there before went unread, and so cannot be put back."""
        return bool(versions.skip_reason(self.old))

    @property
    def may_be_the_persons(self) -> bool:
        return self.doubt in (CONCURRENT, UNWATCHED)

    def happened_at(self) -> float:
        """By the times on the disk, so it holds only until the path changes again."""
        path = self.path
        while not os.path.lexists(path):  # a deletion changes the folder that held it
            path = os.path.dirname(path)
        return os.lstat(path).st_ctime


class HeadMove(Value):
    """A repository whose HEAD was another commit after a call."""

    root: str
    branch: str  # the one that was checked out before
    before: str
    after: str
    commits: Sequence[Sequence[str]] = ()  # the hash and subject of each commit that the call made


class Entry(Value):
    """What one call changed. With no call, it only notes that the session was watched in that folder."""

    session_id: str
    call_id: str = ""
    started: float = 0.0
    time: float  # when it ended
    root: str
    bases: Sequence[str] = ()  # where the contents are that the content store lacks
    changes: Sequence[Change] = ()
    heads: Sequence[HeadMove] = ()
    scanned: bool = False  # whole trees were compared, and not only the paths that the call names
    listings: Sequence[str] = ()  # a digest of each small ignored folder, at its start
    from_git: bool = False  # the new contents came out of git, as in a checkout
    gap: str = ""  # why some changes may be missing

    @property
    def is_restore(self) -> bool:
        return self.call_id.startswith(RESTORE_PREFIX)


def path_of(session_id: str) -> str:
    return layout.place(layout.JOURNALS, f"{layout.key(session_id)}.jsonl")


def encode(entry: Entry) -> bytes:
    """An entry's line. It starts with a line break, so that a line torn by a full disk spoils no other."""
    return b"\n" + json.dumps(entry, default=vars, separators=(",", ":")).encode()


def append(entry: Entry, durably: bool = False) -> None:
    append_line(path_of(entry.session_id), encode(entry), durably)


def append_line(path: str, line: bytes, durably: bool = False) -> None:
    with open(open_private(path, os.O_WRONLY | os.O_APPEND), "wb", buffering=0) as file:
        if file.write(line) != len(line):
            raise OSError("the disk is full")
        if durably:
            os.fsync(file.fileno())


def of_session(session_id: str, paths: Collection[str] = ()) -> list[Entry]:
    return read(path_of(session_id), paths)


def of_all_sessions(paths: Collection[str] = ()) -> list[Entry]:
    entries = [entry for path in layout.listing(layout.JOURNALS) for entry in read(path, paths)]
    return sorted(entries, key=lambda entry: entry.time)


def read(path: str, paths: Collection[str] = ()) -> list[Entry]:
    """A journal's entries. Given `paths` or their ends, those that change none of them may be left out."""
    try:
        with open(path, "rb") as file:
            lines = file.read().split(b"\n")
    except FileNotFoundError:
        return []
    if 0 < len(paths) <= _FEW_PATHS:
        wanted = [json.dumps(each).encode()[1:] for each in paths]
        lines = [line for line in lines if any(each in line for each in wanted)]
    entries = []
    for line in lines:
        try:
            entries.append(_decoded(json.loads(line)))
        except (ValueError, TypeError, KeyError, AttributeError):
            continue
    return entries


def began(session_id: str) -> float:
    """When the session was first watched. 0 if that is not known."""
    try:
        with open(path_of(session_id), "rb") as file:
            file.readline()
            return float(json.loads(file.readline())["time"])
    except (OSError, ValueError, TypeError, KeyError):
        return 0.0


def by_path(entries: Sequence[Entry]) -> dict[str, list[tuple[Entry, Change]]]:
    """Each path's changes in order. One that two overlapping calls both saw counts once, for the likelier."""
    pairs = [(entry, change) for entry in entries for change in entry.changes]
    histories: dict[str, list[tuple[Entry, Change]]] = {}
    for entry, change in sorted(pairs, key=lambda pair: pair[1].time):
        history = histories.setdefault(change.path, [])
        if not (history and _is_repeat(history[-1][1], change)):
            history.append((entry, change))
        elif not change.doubt or DOUBTS.index(change.doubt) < DOUBTS.index(history[-1][1].doubt):
            history[-1] = (entry, change)
    return histories


def _is_repeat(first: Change, second: Change) -> bool:
    return bool(first.others or second.others) and (first.old, first.new) == (second.old, second.new)


def _decoded(fields: dict[str, Any]) -> Entry:
    return Entry(
        session_id=fields["session_id"],
        call_id=fields.get("call_id", ""),
        started=fields.get("started", 0.0),
        time=float(fields["time"]),
        root=fields["root"],
        bases=fields.get("bases", ()),
        changes=[Change(**each) for each in fields.get("changes", ())],
        heads=[HeadMove(**each) for each in fields.get("heads", ())],
        scanned=fields.get("scanned", False),
        listings=fields.get("listings", ()),
        from_git=fields.get("from_git", False),
        gap=fields.get("gap", ""),
    )
