"""The net effect of some calls on each file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sentience_engine.checkpoints import journal, lines, versions
from sentience_engine.checkpoints.contents import Contents, is_binary
from sentience_engine.checkpoints.replay import Conflict, replay
from sentience_engine.rules.scope import inside

UNCERTAIN = "uncertain: something else ran at the same time"
DOUBTS = {
    journal.CONCURRENT: "uncertain: you may have saved it yourself while a command ran",
    journal.UNWATCHED: "uncertain: it changed while no call was known to run",
}
MIXED = "includes edits that were made between the calls"
MOST_RENAME_PAIRS = 10_000
RENAME_LIKENESS = 0.5


@dataclass
class FileDiff:
    """One file before and after. A side's content is None where the file is absent, or was not kept."""

    path: str
    old_path: str
    old_mode: int  # 0 where the file is absent
    new_mode: int
    old: bytes | None
    new: bytes | None
    calls: list[str] = field(default_factory=list)
    ignored: bool = False  # by git
    from_log: bool = False  # rebuilt without a checkpoint, so it may be partial
    is_masked: bool = False
    missing: str = ""  # why there is no diff
    remarks: list[str] = field(default_factory=list)

    @property
    def change(self) -> str:
        if not self.old_mode:
            return "added"
        if not self.new_mode:
            return "deleted"
        return "modified" if self.old_path == self.path else "renamed"

    @property
    def is_binary(self) -> bool:
        return is_binary(self.old or b"") or is_binary(self.new or b"")

    @property
    def hides_its_bytes(self) -> bool:
        """Whether it is a masked change to a binary file, whose secrets cannot be masked."""
        return self.is_masked and self.is_binary and self.old != self.new

    @cached_property
    def edits(self) -> list[lines.Edit]:
        if self.missing or self.is_binary:
            return []
        compare = lines.edits_around_unknown if self.from_log else lines.edits
        return compare(lines.split(self.old or b""), lines.split(self.new or b""))

    @property
    def added(self) -> int:
        return sum(edit.new_end - edit.new_start for edit in self.edits)

    @property
    def removed(self) -> int:
        return sum(edit.end - edit.start for edit in self.edits)


def file_diffs(entries: Sequence[journal.Entry], paths: Sequence[str] = ()) -> list[FileDiff]:
    """What these calls changed in all, without what others changed between them. `paths` may name folders."""
    histories = {path: history for path, history in journal.by_path(entries).items() if is_among(path, paths)}
    contents = Contents.of(entries)
    contents.fetch(version for each in histories.values() for version in (each[0][1].old, each[-1][1].new))
    diffs = [_net(path, history, contents) for path, history in sorted(histories.items())]
    return with_renames([diff for diff in diffs if diff])


def may_have_fewer_diffs(entries: Sequence[journal.Entry], paths: Iterable[str]) -> bool:
    """Whether one of these files may have ended as it began, or have become another. It reads no content."""
    if not entries:
        return False
    histories = journal.by_path(entries)
    is_any_added = is_any_deleted = False
    for path in paths:
        changes = [change for _, change in histories.get(path, ())]
        if not changes or changes[0].old == changes[-1].new:
            return True
        is_any_added |= changes[0].old is None
        is_any_deleted |= changes[-1].new is None
    return is_any_added and is_any_deleted


def is_among(path: str, paths: Sequence[str]) -> bool:
    """No paths at all stand for every path."""
    return not paths or any(inside(path, each) for each in paths)


def why_missing(version: str | None) -> str:
    """Why a version's content cannot be had."""
    return versions.EXPLANATIONS.get(versions.skip_reason(version), "its content is no longer stored")


def between(path: str, old: str | None, new: str | None, contents: Contents) -> FileDiff | None:
    """The diff of two versions. None if they are the same, or neither is a file."""
    old, new = (version if versions.is_file(version) else None for version in (old, new))
    if old == new:
        return None
    old_mode, new_mode = (versions.mode(version) if version else 0 for version in (old, new))
    diff = FileDiff(path, path, old_mode, new_mode, contents.get(old), contents.get(new))
    for version, content in ((new, diff.new), (old, diff.old)):
        if version and content is None:
            diff.missing = why_missing(version)
    return diff


def with_renames(diffs: list[FileDiff]) -> list[FileDiff]:
    """Joins each deleted file with an added one that has the same bytes, or else half of the same lines."""
    joined = {diff.path: diff for diff in diffs}
    # `git apply` refuses a rename out of a folder that a file or link replaces.
    free = [diff for diff in diffs if not diff.missing and joined.keys().isdisjoint(_folders_above(diff.path))]
    deleted = {diff.path: diff for diff in free if diff.change == "deleted" and diff.old}
    added = {diff.path: diff for diff in free if diff.change == "added" and diff.new}
    by_content: dict[bytes | None, list[FileDiff]] = {}
    for diff in deleted.values():
        by_content.setdefault(diff.old, []).append(diff)
    pairs = [(by_content[diff.new].pop(0), diff) for diff in added.values() if by_content.get(diff.new)]
    _join(pairs, joined, deleted, added)
    if len(deleted) * len(added) <= MOST_RENAME_PAIRS:
        _join(_alike(deleted.values(), added.values()), joined, deleted, added)
    return list(joined.values())


def _net(path: str, history: list[tuple[journal.Entry, journal.Change]], contents: Contents) -> FileDiff | None:
    changes = [change for _, change in history]
    remarks = []
    try:
        new = replay(changes[0].old, [(change.old, change.new) for change in changes], contents)
    except Conflict:
        new = changes[-1].new
        remarks.append(MIXED)
    diff = between(path, changes[0].old, new, contents)
    if diff is None or path.endswith("/.git"):
        return None
    doubt = max((change.doubt for change in changes), key=journal.DOUBTS.index)
    if doubt:
        remarks.append(DOUBTS.get(doubt, UNCERTAIN))
    calls = list(dict.fromkeys(entry.call_id for entry, _ in history))
    return replace(diff, calls=calls, remarks=remarks, ignored=changes[-1].ignored)


def _folders_above(path: str) -> list[str]:
    return [path[:position] for position, character in enumerate(path) if character == "/"]


def _alike(deleted: Iterable[FileDiff], added: Iterable[FileDiff]) -> list[tuple[FileDiff, FileDiff]]:
    """The pairs that share enough lines, the most alike first."""
    new_lines = [(diff, set(lines.split(diff.new or b""))) for diff in added if not diff.is_binary]
    scored = []
    for source in deleted:
        old = set(lines.split(source.old or b""))
        scored += [(len(old & new) / max(len(old), len(new)), source, target) for target, new in new_lines]
    scored.sort(key=lambda each: -each[0])
    return [(source, target) for likeness, source, target in scored if likeness >= RENAME_LIKENESS]


def _join(
    pairs: list[tuple[FileDiff, FileDiff]],
    joined: dict[str, FileDiff],
    deleted: dict[str, FileDiff],
    added: dict[str, FileDiff],
) -> None:
    for source, target in pairs:
        is_same_type = source.old_mode >> 12 == target.new_mode >> 12
        if source.path in deleted and target.path in added and is_same_type:
            del deleted[source.path], added[target.path], joined[source.path]
            joined[target.path] = replace(
                target,
                old_path=source.path,
                old_mode=source.old_mode,
                old=source.old,
                calls=list(dict.fromkeys(source.calls + target.calls)),
                remarks=list(dict.fromkeys(source.remarks + target.remarks)),
            )
