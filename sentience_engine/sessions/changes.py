"""What a session changed in files: from its checkpoints, and for calls that have none, from its log or archive."""

import os
import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Set
from functools import cached_property, lru_cache
from typing import NamedTuple

from sentience_engine.analysis.report import ChangedFile, Outline, Report
from sentience_engine.archive import store
from sentience_engine.checkpoints import from_log, ignored_folders, journal, net
from sentience_engine.checkpoints.masked import masked
from sentience_engine.checkpoints.net import FileDiff
from sentience_engine.masking.known import KnownSecrets
from sentience_engine.model import messages
from sentience_engine.model.events import CAPTURED
from sentience_engine.model.tools import FileEdit
from sentience_engine.rules.facts import edits_made
from sentience_engine.rules.scope import inside, normalise
from sentience_engine.sessions.scratch_files import count_scratch
from sentience_engine.sources.registry import source_named
from sentience_engine.system import cache
from sentience_engine.system.hashing import digest, file_stamp

# Counting lines reads every file, which a report must not wait for after a whole large tree has changed.
MOST_COUNTED = 5000
WORTH_SAVING_SECONDS = 0.02


class LoggedEdit(NamedTuple):
    call_id: str
    time: str
    edit: FileEdit


class SessionChanges:
    """It is cheap to make: what it reads is cached until the journal, the log or the archive changes."""

    def __init__(self, report: Report | Outline, log_items: Sequence[object] = ()) -> None:
        self._log_items = log_items  # the whole log, if the caller has just read it
        self._report = report
        self._overview = report.overview
        everything = _journal(self._overview.session_id, file_stamp(journal.path_of(self._overview.session_id)))
        self.entries = [entry for entry in everything if entry.call_id and not entry.is_restore]
        self.restores = [entry for entry in everything if entry.is_restore]
        self._checkpointed = frozenset(entry.call_id for entry in self.entries)

    def logged_edits(self) -> list[LoggedEdit]:
        """The edits of the calls that have no checkpoint."""
        overview = self._overview
        calls = {call for file in self._report.files for call in file.calls}
        if overview.origin == CAPTURED and calls <= self._checkpointed:
            return []
        if self._log_items:
            edits = self._edits_in_hand
        else:
            edits = logged_edits(overview.session_id, overview.source, overview.transcript or "")
        if overview.copied_turns:  # a fork's log starts with its parent's edits
            edits = [each for each in edits if each.call_id in calls]
        return [each for each in edits if each.call_id not in self._checkpointed]

    def diffs(self, calls: Collection[str] | None = None, paths: Sequence[str] = ()) -> list[FileDiff]:
        """The net diffs of some calls, or of all, by path. They are not masked, and must not be changed."""
        entries = [entry for entry in (*self.entries, *self.restores) if self._is_chosen(entry, calls)]
        edits = [each for each in self.logged_edits() if calls is None or each.call_id in calls]
        edits = [each for each in edits if net.is_among(each.edit.path, paths)]
        rebuilt = from_log.file_diffs((each.call_id, each.edit) for each in edits)
        gone = self._deleted_unseen(calls)
        rebuilt = [diff for diff in rebuilt if diff.path not in gone]
        return sorted([*rebuilt, *net.file_diffs(entries, paths)], key=lambda diff: diff.path)

    def shown(self, diffs: list[FileDiff]) -> list[FileDiff]:
        """The diffs masked, also where only the rest of the session gives a secret away."""
        return masked(diffs, self._known_secrets())

    def without_diff(self, calls: Collection[str] | None = None, paths: Sequence[str] = ()) -> list[str]:
        """The files that calls changed which left neither a checkpoint nor an edit in the log."""
        return self._changed_by_others(
            self._checkpointed | {each.call_id for each in self.logged_edits()}, calls, paths
        )

    def without_checkpoint(self, calls: Collection[str] | None = None, paths: Sequence[str] = ()) -> list[str]:
        """The files that calls changed which have no checkpoint."""
        return self._changed_by_others(self._checkpointed, calls, paths)

    def is_partial(self, calls: Collection[str] | None = None) -> bool:
        """Whether the log has to stand in for checkpoints."""
        is_unwatched = self._overview.origin != CAPTURED and (calls is None or self._checkpointed.isdisjoint(calls))
        return is_unwatched or any(calls is None or each.call_id in calls for each in self.logged_edits())

    def gaps(self, calls: Collection[str] | None = None) -> list[str]:
        """Why the checkpoints of these calls may miss changes."""
        return list(dict.fromkeys(each.gap for each in self.entries if each.gap and self._is_chosen(each, calls)))

    def unsaved(self, calls: Collection[str] | None, paths: Sequence[str]) -> list[ignored_folders.Unsaved]:
        """What these calls did to ignored folders."""
        entries = [each for each in self.entries if self._is_chosen(each, calls)]
        return [*ignored_folders.removed_by(entries, paths), *ignored_folders.written_by(entries, paths)]

    def root_of(self, diffs: Sequence[FileDiff]) -> str:
        """The working tree that holds the most of these files, from whose top a patch names them."""
        roots = Counter({entry.root: 0 for entry in self.entries} or {normalise(self._overview.project or "/"): 0})
        for diff in diffs:
            roots.update(root for root in list(roots) if inside(diff.path, root))
        root = max(roots, key=lambda each: (roots[each], len(each)))
        return root if roots[root] or not diffs else "/"

    @cached_property
    def _edits_in_hand(self) -> list[LoggedEdit]:
        return _edits_in(self._log_items)

    def _deleted_unseen(self, calls: Collection[str] | None) -> set[str]:
        """The files that a command with no checkpoint deleted in the end, so that their edits came to nothing."""
        explained = self._checkpointed | {each.call_id for each in self.logged_edits()}
        deleted = [file for file in self._report.files if file.change == "deleted" and file.certain]
        last_calls = {file.path: file.calls[-1] for file in deleted if file.calls}
        return {path for path, call in last_calls.items() if call not in explained and (calls is None or call in calls)}

    def _changed_by_others(self, known: Set[str], calls: Collection[str] | None, paths: Sequence[str]) -> list[str]:
        found = []
        for file in self._report.files:
            chosen = {call for call in file.calls if calls is None or call in calls}
            if (chosen - known or (calls is None and not file.calls)) and net.is_among(file.path, paths):
                found.append(file.path)
        return found

    def _is_chosen(self, entry: journal.Entry, calls: Collection[str] | None) -> bool:
        return not entry.is_restore if calls is None else entry.call_id in calls

    def _known_secrets(self) -> KnownSecrets:
        from sentience_engine.capture.writer_state import WriterState

        return WriterState.load(self._overview.session_id, self._overview.path).secrets


def add_line_counts(report: Report) -> Report:
    """Gives each of a report's files its net change and line counts, where there is a diff of it."""
    if not report.files:
        return report
    key, stamp = (report.overview.path, report.overview.session_id), _stamp_of_inputs(report)
    saved: tuple[str, list[ChangedFile]] | None = cache.load("line-counts", key)
    if saved and saved[0] == stamp:
        report.files = saved[1]
        count_scratch(report)
        return report
    began, recorded = time.process_time(), {None, *(file.path for file in report.files)}
    _count_files(report, SessionChanges(report))
    is_masked = all(file.renamed_from in recorded for file in report.files)  # any other name came from the log
    if is_masked and time.process_time() - began > WORTH_SAVING_SECONDS:
        cache.save("line-counts", key, (stamp, report.files))
    return report


def leave_out_undone(outline: Outline, perhaps_undone: list[str], log_items: Sequence[object]) -> None:
    """Gives an outline the counts of files that `add_line_counts` would. Diffs are slow, and seldom change them."""
    paths = [file.path for file in outline.files if not file.unchanged]
    changes = SessionChanges(outline, log_items)
    if net.may_have_fewer_diffs(changes.entries, paths):
        _count_files(outline, changes)
    elif perhaps_undone:
        _count_files(outline, changes, perhaps_undone)


def _stamp_of_inputs(report: Report) -> str:
    overview = report.overview
    session_id = overview.session_id
    log = _log_and_version(session_id, overview.source, overview.transcript or "")
    stores = file_stamp(journal.path_of(session_id)), _archive_stamp(session_id)
    return digest(repr((overview.origin, overview.copied_turns, log, stores, report.files)))


def _count_files(report: Report | Outline, changes: SessionChanges, paths: Sequence[str] = ()) -> None:
    if len({change.path for entry in changes.entries for change in entry.changes}) > MOST_COUNTED:
        return
    by_path: dict[str, list[FileDiff]] = {}
    for diff in changes.diffs(paths=paths):
        by_path.setdefault(diff.path, []).append(diff)
    without_diff = set(changes.without_diff())
    renamed = {diff.old_path for diffs in by_path.values() for diff in diffs if diff.change == "renamed"}
    report.files = [file for file in report.files if file.path in by_path or file.path not in renamed]
    chosen = [file for file in report.files if net.is_among(file.path, paths)]
    for file in chosen:
        file.partial = file.path in without_diff
        if file.path in by_path:
            _count(file, by_path[file.path])
        elif file.unchanged:
            file.added = file.removed = 0
        elif not file.partial:
            file.unchanged = not changes.gaps(file.calls)
            file.added = file.removed = 0
    count_scratch(report)


def logged_edits(session_id: str, source_name: str, last_known: str) -> list[LoggedEdit]:
    """The edits that a session's calls made. The agent's log has them exactly, and the archive masked."""
    log_path, version = _log_and_version(session_id, source_name, last_known)
    return _logged_edits(session_id, source_name, log_path, version, _archive_stamp(session_id))


def _log_and_version(session_id: str, source_name: str, last_known: str) -> tuple[str, str]:
    source = source_named(source_name)
    log = source and source.find(session_id, last_known)
    if source and log:
        return log.path, source.version(log)
    return "", ""


def _count(file: ChangedFile, diffs: list[FileDiff]) -> None:
    first, last = diffs[0], diffs[-1]
    file.unchanged = False
    file.partial |= any(diff.from_log for diff in diffs)
    may_be_gone = file.change == "deleted" and not file.certain  # which no diff shows
    if may_be_gone or last.change == "deleted":
        file.change = "deleted"
    elif first.change == "modified":
        file.change = last.change
    else:
        file.change = first.change
    if file.change == "renamed":
        file.renamed_from = next(diff.old_path for diff in diffs if diff.change == "renamed")
    if not any(diff.missing or diff.is_binary for diff in diffs):
        file.added = sum(diff.added for diff in diffs)
        file.removed = sum(diff.removed for diff in diffs)


def _archive_stamp(session_id: str) -> object:
    return file_stamp(store.ARCHIVE.path(session_id))


@lru_cache(maxsize=2)
def _journal(session_id: str, stamp: object) -> list[journal.Entry]:
    return journal.of_session(session_id)


@lru_cache(maxsize=2)
def _logged_edits(session_id: str, source_name: str, log_path: str, *versions: object) -> list[LoggedEdit]:
    source = source_named(source_name)
    log = source and log_path and source.find(session_id, log_path)
    if source and log:
        return _edits_in(source.read(log))
    kept = store.load(session_id)
    return _edits_in(kept.items if kept else ())


def _edits_in(items: Iterable[object]) -> list[LoggedEdit]:
    calls: dict[str, messages.Call] = {}
    results = []
    for item in items:
        if isinstance(item, messages.Call):
            calls[item.id] = item
        elif isinstance(item, messages.Result):
            results.append(item)
    found = []
    for result in results:  # a log may have a result before its call
        if call := calls.get(result.id):
            for edit in edits_made(call.tool, result):
                found.append(LoggedEdit(call.id, result.time or call.time, _with_full_paths(edit, call.cwd)))
    return found


def _with_full_paths(edit: FileEdit, cwd: str) -> FileEdit:
    def full(path: str) -> str:
        path = path.replace("\\", "/") if path[1:2] == ":" else path
        return path if not path or path[1:2] == ":" else os.path.normpath(os.path.join(cwd, path))

    return edit.replace(path=full(edit.path), moved_to=full(edit.moved_to))
