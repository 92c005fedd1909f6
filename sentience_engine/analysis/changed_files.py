"""The files that a session changed, and the calls behind each."""

from collections.abc import Iterable

from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import ChangedFile, Row
from sentience_engine.model import events
from sentience_engine.model.events import NOT_STORED


class ChangedFiles(Listener):
    def __init__(self) -> None:
        self.unfinished_comparisons = 0
        self._files: dict[str, ChangedFile] = {}

    def result(self, row: Row, event: events.CallFinished) -> None:
        # A command that fails may have done part of its work; an edit that fails has done none.
        if row.changes and (row.outcome == "ok" or (row.system == "shell" and _got_started(row))):
            _note_changes(self._files, row)

    def add_comparison(self, event: events.FilesChanged) -> list[str]:
        """Takes in the files that the working tree shows as changed, and returns those that no call accounts for."""
        self.unfinished_comparisons += event.not_compared
        unexplained = []
        for path in event.changes:
            file = self._files.setdefault(path, ChangedFile(path, [], certain=True))
            file.certain = True
            if not file.calls:
                unexplained.append(path)
        return unexplained

    def files(self, calls: Iterable[Row]) -> list[ChangedFile]:
        """Those of `calls` that have no outcome yet may have changed their files too."""
        files = {path: ChangedFile(path, list(file.calls), file.certain) for path, file in self._files.items()}
        for row in calls:
            if row.outcome == "unknown":
                _note_changes(files, row)
        return [files[path] for path in sorted(files) if path != NOT_STORED]


def _got_started(row: Row) -> bool:
    if row.outcome == "failed":
        return row.error.startswith(("Exit code", NOT_STORED))
    return row.outcome == "interrupted"


def _note_changes(files: dict[str, ChangedFile], row: Row) -> None:
    for path in row.changes:
        if path not in files:
            files[path] = ChangedFile(path, [], certain=False)
        files[path].calls.append(row.id)
        files[path].certain |= row.outcome == "ok"
