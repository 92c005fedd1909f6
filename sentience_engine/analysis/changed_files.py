"""The files that a session changed, and the calls behind each."""

from collections import Counter, deque
from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import ChangedFile, Row
from sentience_engine.model import events
from sentience_engine.model.events import NOT_STORED
from sentience_engine.model.facts import CallFacts, ResultFacts
from sentience_engine.rules import acts
from sentience_engine.rules.scope import normalise

_MOST_RECENT_CALLS = 200
_REMOVALS = (acts.REMOVE, acts.REMOVE_TRACKED, acts.MOVE_AWAY)


class _Aims(NamedTuple):
    """What a call sets out to do to the paths that it names."""

    removed: Collection[str] = ()
    trees: Collection[str] = ()  # those that go with all that they hold
    empty_folders: Collection[str] = ()
    conditional: Collection[str] = ()
    maybe_files: Collection[str] = ()  # the trees that only `-r` speaks for
    plain_files: Collection[str] = ()

    def is_certain(self, path: str, row: Row) -> bool:
        return row.outcome == "ok" and path not in self.conditional

    def kind_of(self, path: str, row: Row) -> str:
        if row.system == "shell" and ("*" in path or "?" in path):
            return "pattern"
        if path in self.maybe_files:
            return "path"
        return "folder" if path in self.trees or path in self.empty_folders else "file"


_NO_AIMS = _Aims()


class ChangedFiles(Listener):
    """A call's files are those that a comparison saw it change, and those that it names."""

    def __init__(self) -> None:
        self.unfinished_comparisons = 0
        self.unlisted = 0  # changed files that the record counts and does not name
        self.paths_not_stored = False
        self._files: dict[str, ChangedFile] = {}
        self._recent: deque[Row] = deque(maxlen=_MOST_RECENT_CALLS)  # a comparison can come after its call's result
        self._aims: dict[str, _Aims] = {}  # by open call
        self._made: set[str] = set()  # the files that did not exist before the session changed them
        self._plain_files: set[str] = set()  # what calls have shown to be no folder
        self._read: set[str] = set()  # files and folders
        self._growth = Counter[str]()  # the characters that edits have added to each file
        self._unmeasured: set[str] = set()  # the files with an edit whose growth is not known
        self._settled: set[str] = set()  # open calls that changed nothing but what their comparison saw

    def call(self, row: Row, event: events.CallStarted) -> None:
        self._recent.append(row)
        if event.target == NOT_STORED:
            self.paths_not_stored = True
        self._read.update(event.reads)
        if event.facts and (event.changes or "plain_files" in event.facts):
            self._aims[row.id] = _aims_of(event.facts, event.risks)

    def result(self, row: Row, event: events.CallFinished) -> None:
        aims = self._aims.pop(row.id, _NO_AIMS)
        facts = event.facts or {}
        if "created" in facts:
            self._note_made(_as_recorded(path, row) for path in facts["created"])
        if row.outcome == "ok":
            self._learn_from_success(row, aims, facts)
        if aims.trees:
            aims = self._with_known_kinds(aims, row)
        if "file_error" in facts:  # as with a failing exit code, any of its changes may be the one that was not made
            aims = aims._replace(conditional=row.changes)
        if row.id in self._settled:
            self._settled.remove(row.id)
        # A command that fails may have done part of its work; an edit that fails has done none.
        elif row.changes and (row.outcome == "ok" or (row.system == "shell" and _got_started(row))):
            _note_named(self._files, row, aims)
            for tree in aims.trees:
                self._note_inside(tree, row, is_certain=aims.is_certain(tree, row))

    def _learn_from_success(self, row: Row, aims: _Aims, facts: ResultFacts) -> None:
        """Notes how much a call's files grew, and which of its paths are no folders."""
        if row.system != "shell" or "growth" in facts:
            self._note_growth(row.changes, facts.get("growth", []))
        self._plain_files.update(aims.plain_files)
        if row.system == "filesystem" and row.target in row.reads:  # a search's target is its pattern
            self._plain_files.add(row.target)

    def _with_known_kinds(self, aims: _Aims, row: Row) -> _Aims:
        """`rm -r` takes files too. The rest of the session may show which it was given."""
        folders = {tree for tree in aims.trees if self._is_folder(tree, row)}
        files = self._plain_files.intersection(aims.trees) - folders
        return aims._replace(trees=set(aims.trees) - files, maybe_files=set(aims.maybe_files) - files - folders)

    def _is_folder(self, path: str, row: Row) -> bool:
        name = path.rpartition("/")[2]
        return f"{name}/" in row.target or any(_goes_with(each, path) for each in chain(self._files, self._read))

    def _note_made(self, paths: Iterable[str]) -> None:
        self._made.update(path for path in paths if path not in self._files)

    def _note_growth(self, paths: Collection[str], growth: list[int]) -> None:
        if len(paths) == len(growth):
            self._growth.update(dict(zip(sorted(paths), growth, strict=True)))
        else:
            self._unmeasured.update(paths)

    def _note_inside(self, tree: str, row: Row, is_certain: bool) -> None:
        """The files that were changed earlier go with their folder."""
        for path, file in self._files.items():
            is_gone = file.change == "deleted" and file.certain
            if not is_gone and row.id not in file.calls[-1:] and _goes_with(path, tree):
                _note(self._files, path, row.id, "deleted", is_certain)

    def add_comparison(self, event: events.FilesChanged) -> list[str]:
        """Takes in the files that the working tree shows as changed, and returns those that no call accounts for."""
        self.unfinished_comparisons += event.not_compared
        self.unlisted += max(event.count - len(event.changes), 0)
        added, deleted = set(event.added), set(event.deleted)
        self._note_made(added)
        for path in event.changes:
            change = "added" if path in added else "modified"
            _note(self._files, path, event.call_id, "deleted" if path in deleted else change, is_certain=True)
        if not event.call_id:
            return [path for path in event.changes if not self._files[path].calls]
        row = next((row for row in reversed(self._recent) if row.id == event.call_id), None)
        if row:
            self._give_to(row, event)
        return []

    def files(self, calls: Iterable[Row]) -> list[ChangedFile]:
        """Those of `calls` that have no outcome yet may have changed their files too."""
        files = {
            path: ChangedFile(path, list(file.calls), file.certain, file.change, kind=file.kind)
            for path, file in self._files.items()
        }
        for row in calls:
            if row.outcome == "unknown" and row.id not in self._settled:
                _note_named(files, row, self._aims.get(row.id, _NO_AIMS))
        for path in self._made.intersection(files):
            files[path].unchanged = files[path].change == "deleted" and files[path].certain
        return [files[path] for path in sorted(files) if path != NOT_STORED]

    def perhaps_undone(self) -> list[str]:
        """The files that edits may have left as they were. Only their diffs can tell."""
        edited_again = [path for path, file in self._files.items() if len(file.calls) > 1]
        same_length = [path for path in edited_again if self._growth.get(path) == 0]
        return [*same_length, *self._unmeasured]

    def _give_to(self, row: Row, event: events.FilesChanged) -> None:
        if event.kept and not event.not_compared and row.outcome == "unknown" and row.id not in self._settled:
            self._settled.add(row.id)
            row.changes = event.changes
            return
        folders = {path[:end] for path in event.changes for end, sign in enumerate(path) if sign == "/"}
        named = [path for path in row.changes if path not in folders]
        row.changes = tuple(dict.fromkeys([*named, *event.changes]))


def _aims_of(facts: CallFacts, risks: Iterable[tuple[str, str]]) -> _Aims:
    removed = {act.get("subject", "") for act in facts.get("acts", ()) if act.get("kind") in _REMOVALS}
    risky = [path for rule, path in risks if rule == "recursive-delete"]  # `folder/*`, and all that old records have
    return _Aims(
        removed=removed.difference(facts.get("remade", ())),
        trees={*facts.get("removed_trees", ()), *risky},
        empty_folders=facts.get("removed_if_empty", ()),
        conditional=facts.get("conditional", ()),
        maybe_files=risky,
        plain_files=facts.get("plain_files", ()),
    )


def _as_recorded(logged_path: str, row: Row) -> str:
    """A log may spell a path with backslashes, or from the folder that the call ran in."""
    ending = normalise(logged_path)
    return min((path for path in row.changes if path.endswith(ending)), key=len, default=ending)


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


def _note_named(files: dict[str, ChangedFile], row: Row, aims: _Aims) -> None:
    for path in row.changes:
        earlier = files.get(path)
        if earlier and row.id in earlier.calls[-_MOST_RECENT_CALLS:]:
            continue
        _note(files, path, row.id, "deleted" if path in aims.removed else "modified", aims.is_certain(path, row))
        if not earlier or earlier.kind != "file":  # `rm -r` makes no folder of a known file
            files[path].kind = aims.kind_of(path, row)


def _note(files: dict[str, ChangedFile], path: str, call_id: str, change: str, is_certain: bool) -> None:
    """Adds a change to a file's net change: one that was added and then modified is still added."""
    if path not in files:
        files[path] = ChangedFile(path, [], certain=False, change=change)
    file = files[path]
    if (change == "deleted") == (file.change == "deleted"):
        file.certain |= is_certain
    else:  # Whether it exists now rests on this call alone.
        file.change = "deleted" if change == "deleted" else "modified"
        file.certain = is_certain
    if call_id and call_id not in file.calls[-1:]:
        file.calls.append(call_id)
