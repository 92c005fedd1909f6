"""The files that a session changed, and the calls behind each."""

from collections import deque
from collections.abc import Collection, Iterable

from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import ChangedFile, Row
from sentience_engine.model import events
from sentience_engine.model.events import NOT_STORED
from sentience_engine.rules import acts

_MOST_RECENT_CALLS = 200


class ChangedFiles(Listener):
    """A call's files are those that a comparison saw it change, and those that it names."""

    def __init__(self) -> None:
        self.unfinished_comparisons = 0
        self.unlisted = 0  # changed files that the record counts and does not name
        self.paths_not_stored = False
        self._files: dict[str, ChangedFile] = {}
        self._recent: deque[Row] = deque(maxlen=_MOST_RECENT_CALLS)  # a comparison can come after its call's result
        self._removed: dict[str, set[str]] = {}  # by open call: the paths that it sets out to delete
        self._removed_trees: dict[str, list[str]] = {}  # likewise, those that go with all that they hold
        self._settled: set[str] = set()  # open calls that changed nothing but what their comparison saw

    def call(self, row: Row, event: events.CallStarted) -> None:
        self._recent.append(row)
        if event.target == NOT_STORED:
            self.paths_not_stored = True
        if event.facts and "acts" in event.facts:
            removals = [act for act in event.facts["acts"] if act.get("kind") in (acts.REMOVE, acts.REMOVE_TRACKED)]
            if removals:
                self._removed[row.id] = {act.get("subject", "") for act in removals}
                self._removed_trees[row.id] = [path for rule, path in event.risks if rule == "recursive-delete"]

    def result(self, row: Row, event: events.CallFinished) -> None:
        removed = self._removed.pop(row.id, ())
        trees = self._removed_trees.pop(row.id, None)
        if row.id in self._settled:
            self._settled.remove(row.id)
        # A command that fails may have done part of its work; an edit that fails has done none.
        elif row.changes and (row.outcome == "ok" or (row.system == "shell" and _got_started(row))):
            _note_named(self._files, row, removed)
            if trees and row.outcome == "ok":
                self._note_inside(trees, row)

    def _note_inside(self, trees: list[str], row: Row) -> None:
        """The files that were changed earlier go with their folder."""
        for path, file in self._files.items():
            is_left = file.change != "deleted" and row.id not in file.calls[-1:]
            if is_left and any(_goes_with(path, tree) for tree in trees):
                _note(self._files, path, row.id, "deleted")

    def add_comparison(self, event: events.FilesChanged) -> list[str]:
        """Takes in the files that the working tree shows as changed, and returns those that no call accounts for."""
        self.unfinished_comparisons += event.not_compared
        self.unlisted += max(event.count - len(event.changes), 0)
        added, deleted = set(event.added), set(event.deleted)
        for path in event.changes:
            kind = "added" if path in added else "modified"
            _note(self._files, path, event.call_id, "deleted" if path in deleted else kind).certain = True
        if not event.call_id:
            return [path for path in event.changes if not self._files[path].calls]
        row = next((row for row in reversed(self._recent) if row.id == event.call_id), None)
        if row:
            self._give_to(row, event)
        return []

    def files(self, calls: Iterable[Row]) -> list[ChangedFile]:
        """Those of `calls` that have no outcome yet may have changed their files too."""
        files = {
            path: ChangedFile(path, list(file.calls), file.certain, file.change) for path, file in self._files.items()
        }
        for row in calls:
            if row.outcome == "unknown" and row.id not in self._settled:
                _note_named(files, row, self._removed.get(row.id, ()))
        return [files[path] for path in sorted(files) if path != NOT_STORED]

    def _give_to(self, row: Row, event: events.FilesChanged) -> None:
        if event.kept and not event.not_compared and row.outcome == "unknown" and row.id not in self._settled:
            self._settled.add(row.id)
            row.changes = event.changes
            return
        folders = {path[:end] for path in event.changes for end, sign in enumerate(path) if sign == "/"}
        named = [path for path in row.changes if path not in folders]
        row.changes = tuple(dict.fromkeys([*named, *event.changes]))


def _goes_with(path: str, tree: str) -> bool:
    """`folder/*` spares hidden names. An empty tree is one whose path is not known."""
    if tree.endswith("/*"):
        folder = tree.removesuffix("*")
        return path.startswith(folder) and not path.startswith(f"{folder}.")
    return bool(tree) and path.startswith(f"{tree}/")


def _got_started(row: Row) -> bool:
    if row.outcome == "failed":
        return row.error.startswith(("Exit code", NOT_STORED))
    return row.outcome == "interrupted"


def _note_named(files: dict[str, ChangedFile], row: Row, removed: Collection[str]) -> None:
    for path in row.changes:
        if path not in files or row.id not in files[path].calls[-_MOST_RECENT_CALLS:]:
            _note(files, path, row.id, "deleted" if path in removed else "modified").certain |= row.outcome == "ok"


def _note(files: dict[str, ChangedFile], path: str, call_id: str, kind: str) -> ChangedFile:
    """Adds a change to a file's net change: one that was added and then modified is still added."""
    if path not in files:
        files[path] = ChangedFile(path, [], certain=False, change=kind)
    file = files[path]
    if kind == "deleted":
        file.change = kind
    elif file.change == "deleted":
        file.change = "modified"
    if call_id and call_id not in file.calls[-1:]:
        file.calls.append(call_id)
    return file
