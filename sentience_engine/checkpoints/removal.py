"""Removes checkpoints: those past the days or the quota, a session's, those that hold some text, or all."""

from __future__ import annotations

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sentience_engine.checkpoints import journal, layout, objects, open_calls, settings, snapshots, upkeep, versions
from sentience_engine.system.files import write_atomically

DAY = 86400
# Going well under the quota keeps the next upkeep from having to do it all again.
QUOTA_SHARE = 0.9


def expire() -> None:
    """Removes what is older than the settings allow, then the oldest of the rest until the store fits its quota."""
    if not os.path.isdir(layout.place()):
        return
    limits, now = settings.read(), time.time()
    with layout.owning_store():
        upkeep.note_done()
        _drop_older_than(now - limits.days * DAY, now)
        _sweep()
        if disk_use() <= limits.quota:
            return
        oldest_first = sorted([*layout.listing(layout.JOURNALS), *layout.listing(layout.TREES)], key=os.path.getmtime)
        while oldest_first and disk_use() > limits.quota * QUOTA_SHARE:
            for _ in range(max(1, len(oldest_first) // 10)):
                os.unlink(oldest_first.pop(0))
            _sweep()


def forget_session(session_id: str) -> None:
    """Removes a session's journal, and every content that no other session needs."""
    if not os.path.isdir(layout.place()):
        return
    with layout.owning_store():
        for call in open_calls.every():
            if call.session_id == session_id:
                open_calls.close(call)
        entries = journal.of_session(session_id)
        own_bases = {name for entry in entries for name in entry.bases}
        # A tree's latest snapshot has what the session wrote. The next scan makes another.
        for path, snapshot in _snapshots(layout.TREES):
            if snapshot.base in own_bases or any(snapshot.root == entry.root for entry in entries):
                os.unlink(path)
        layout.remove(journal.path_of(session_id))
        _sweep()


def redact_text(text: str) -> int:
    """Removes each stored file that holds a text, and returns how many. Bases hold only what git has committed."""
    if not text or not os.path.isdir(layout.place()):
        return 0
    wanted = text.encode(errors="surrogateescape")
    with layout.owning_store():
        holding = [path for path in layout.listing(layout.OBJECTS) if wanted in (objects.get(_name(path)) or b"")]
        # A snapshot may hold the text in a file's name, or count on a content that is now removed.
        trees = [path for path in layout.listing(layout.TREES) if holding or wanted in Path(path).read_bytes()]
        for path in (*holding, *trees):
            os.unlink(path)
        return len(holding) + _redact_journals(wanted)


def purge() -> int:
    """Removes every checkpoint, linked objects included. Returns the bytes that it freed."""
    if not os.path.isdir(layout.place()):
        return 0
    with layout.owning_store():
        freed = disk_use()
        for part in layout.PARTS:
            if os.path.isdir(layout.place(part)):
                shutil.rmtree(layout.place(part))
        return freed


def disk_use() -> int:
    """The bytes that a purge would free. A linked object counts once its repository has dropped it."""
    links: Counter[int] = Counter()
    total = 0
    for part in layout.PARTS:
        for folder, _, names in os.walk(layout.place(part)):
            for name in names:
                try:
                    found = os.lstat(f"{folder}/{name}")
                except FileNotFoundError:
                    continue
                links[found.st_ino] += 1
                if links[found.st_ino] == found.st_nlink:
                    total += found.st_blocks * 512
    return total


def _drop_older_than(moment: float, now: float) -> None:
    for path in layout.listing(layout.JOURNALS):
        entries = journal.read(path)
        _rewrite(path, entries, [entry for entry in entries if entry.time >= moment])
    # A tree starts afresh too, or its base would gather every pack that the project ever had.
    for path, snapshot in _snapshots(layout.TREES):
        if snapshot.began < moment:
            os.unlink(path)
    for call in open_calls.every():
        if now - call.started > DAY:
            open_calls.close(call)


def _redact_journals(wanted: bytes) -> int:
    """Drops the entries that have the text in a path or a commit's subject."""
    count = 0
    for path in layout.listing(layout.JOURNALS):
        entries = journal.read(path)
        clean = [entry for entry in entries if wanted not in journal.encode(entry)]
        count += len(entries) - len(clean)
        _rewrite(path, entries, clean)
    return count


def _rewrite(path: str, entries: list[journal.Entry], kept: list[journal.Entry]) -> None:
    if not kept:
        os.unlink(path)
    elif len(kept) < len(entries):
        write_atomically(path, b"".join(map(journal.encode, kept)))


def _sweep() -> None:
    """Removes the contents and bases that no journal, tree or open call refers to, and what killed hooks left."""
    needed_versions: set[str | None] = set()
    needed_bases: set[str] = set()
    for entry in journal.of_all_sessions():
        needed_bases.update(entry.bases)
        needed_versions.update(version for change in entry.changes for version in (change.old, change.new))
    calls = open_calls.every()
    in_use = {path for call in calls for path in (call.path, *map(call.snapshot_path, call.roots))}
    for path in set(layout.listing(layout.CALLS)) - in_use:
        os.unlink(path)
    for call in calls:
        _, start, finished = open_calls.load(call.path)
        needed_versions.update(change.new for other in finished for change in other.changes)
        if start:
            needed_bases.add(start.base)
            needed_versions.update(start.versions.values())
    for _, snapshot in _snapshots(layout.TREES, layout.CALLS):
        needed_bases.add(snapshot.base)
        needed_versions.update(version for _, version in snapshot.everything())
    needed_ids = set(map(versions.content_id, needed_versions))
    for path in layout.listing(layout.OBJECTS):
        if _name(path) not in needed_ids:
            os.unlink(path)
    for path in layout.listing(layout.BASES):
        if _name(path) not in needed_bases:
            shutil.rmtree(path)
    for path in layout.listing(layout.TREES):
        if path.endswith(".tmp"):
            os.unlink(path)


def _snapshots(*parts: str) -> Iterator[tuple[str, snapshots.Snapshot]]:
    """One at a time, since a large one keeps its file open."""
    for part in parts:
        for path in layout.listing(part):
            snapshot = snapshots.load(path) if part == layout.TREES or "." in _name(path) else None
            if snapshot:
                yield path, snapshot


def _name(path: str) -> str:
    return os.path.basename(path)


if __name__ == "__main__":
    expire()
