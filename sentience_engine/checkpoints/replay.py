"""Applies one path's changes to a version, forward for a diff or backward for a restore, around others' edits."""

from __future__ import annotations

from collections.abc import Sequence

from sentience_engine.checkpoints import lines, versions
from sentience_engine.checkpoints.contents import Contents

Step = tuple[str | None, str | None]  # from one version to another


class Conflict(Exception):
    """A step cannot be applied without losing what somebody else changed."""


def replay(version: str | None, steps: Sequence[Step], contents: Contents) -> str | None:
    """The version after the steps. A merged one exists only in `contents`."""
    for run in _unbroken_runs(steps):
        version = run[-1] if version in run else _merged(run[0], version, run[-1], contents)
    return version


def _unbroken_runs(steps: Sequence[Step]) -> list[list[str | None]]:
    """The versions that the steps pass through, split wherever something else changed the path in between."""
    runs: list[list[str | None]] = []
    for old, new in steps:
        if runs and runs[-1][-1] == old:
            runs[-1].append(new)
        else:
            runs.append([old, new])
    return runs


def _merged(base: str | None, ours: str | None, theirs: str | None, contents: Contents) -> str | None:
    if base == theirs:
        return ours
    if base is None or ours is None or theirs is None:
        raise Conflict
    mode = versions.mode(theirs) if versions.mode(ours) == versions.mode(base) else versions.mode(ours)
    if all(map(versions.is_folder, (base, ours, theirs))):
        return versions.of_folder(mode)
    ids = [versions.content_id(each) for each in (base, ours, theirs)]
    if not all(ids) or any(map(versions.is_link, (base, ours, theirs))):
        raise Conflict
    if ids[0] in ids[1:]:  # one side changed only the mode
        return versions.of_content(mode, ids[2] if ids[0] == ids[1] else ids[1])
    base_text, our_text, their_text = (contents.text(each) for each in (base, ours, theirs))
    if base_text is None or our_text is None or their_text is None:
        raise Conflict
    merged = lines.merge(base_text, our_text, their_text)
    if merged is None:
        raise Conflict
    return contents.add(mode, merged)
