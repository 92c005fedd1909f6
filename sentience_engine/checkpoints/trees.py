"""Keeps each tree's latest snapshot. A scan that takes too long for a hook is finished by a detached process."""

from __future__ import annotations

import os
import sys
import time

from sentience_engine.checkpoints import layout, objects, snapshots
from sentience_engine.checkpoints.snapshots import Snapshot, TooLarge

WALK_SECONDS = 3.0
UNHURRIED_SECONDS = 300.0
RETRY_SECONDS = 3600


def take(root: str, saver: objects.Saver, link_to: str = "", latest: Snapshot | None = None) -> Snapshot:
    """Scans a tree and saves the result as its latest snapshot. `link_to` gets a copy that later scans leave alone.

    A caller that has loaded the `latest` one already passes it, so that the two share their unchanged pages.
    """
    path = snapshots.path_of(root)
    with layout.Lock(layout.key(root)):
        earlier = latest or snapshots.load(path)
        if earlier is None or earlier.keep != saver.keep:
            earlier = Snapshot(root, saver.keep)
        if abs(time.time() - earlier.refused) < RETRY_SECONDS:
            raise TooLarge(root)
        try:
            snapshot = _scan(earlier, saver, WALK_SECONDS)
        except TooLarge:
            earlier.refused = time.time()
            earlier.save(path)
            layout.start_detached(__name__, root)
            raise
        if snapshot is not earlier:
            snapshot.save(path)
        if link_to:
            _link(snapshot, path, link_to)
        return snapshot


def take_unhurried(root: str) -> None:
    """Scans a tree that a hook gave up on. Hooks leave it alone until this has succeeded, or for an hour."""
    from sentience_engine.checkpoints import settings

    path = snapshots.path_of(root)
    with layout.using_store():
        earlier = snapshots.load(path)
        if earlier and earlier.refused:
            saver = objects.Saver(earlier.keep, settings.load().quota, UNHURRIED_SECONDS)
            snapshot = _scan(earlier, saver, UNHURRIED_SECONDS)
            with layout.Lock(layout.key(root)):
                snapshot.save(path)


def is_latest(root: str, link: str) -> bool:
    """Whether no scan has found a change since this copy of a snapshot was made."""
    try:
        return os.path.samefile(link, snapshots.path_of(root))
    except OSError:
        return False


def _scan(earlier: Snapshot, saver: objects.Saver, seconds: float) -> Snapshot:
    """The tree's snapshot now, which is the earlier one itself if nothing has changed."""
    deadline = time.monotonic() + seconds
    stale = earlier.stale_folders(deadline)
    if earlier.folders and not (stale or earlier.refused):
        return earlier
    from sentience_engine.checkpoints.scan import Scan

    return Scan(earlier, saver, deadline - time.monotonic()).run(stale)


def _link(snapshot: Snapshot, path: str, link: str) -> None:
    layout.remove(link)
    try:
        os.link(path, link)
    except OSError:  # the store's file system has no hard links
        snapshot.save(link)


if __name__ == "__main__":
    take_unhurried(sys.argv[1])
