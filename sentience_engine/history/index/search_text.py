"""The prompts, commands, paths and errors that search looks through.

They are scanned, not tokenised: that finds any part of a name or a path, and no query has a syntax.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sentience_engine.archive.query import fold
from sentience_engine.model import events


class TextRow(NamedTuple):
    folded: str
    kind: str
    id: str | None
    time: str
    tool: str
    operation: str
    outcome: str
    changes: str
    reads: str
    text: str


def listed(paths: tuple[str, ...]) -> str:
    """Each path between a newline and a slash, so that one substring test finds a file or a folder."""
    return "".join([f"\n{path}/" for path in paths]).replace("\\", "/")


def text_rows(batch: list[events.Event]) -> Iterator[TextRow]:
    for event in batch:
        if isinstance(event, events.CallStarted):
            row = _row(event, "call", event.target, event.changes, event.reads)
            yield row._replace(tool=event.tool, operation=event.operation)
        elif isinstance(event, events.Intent) and event.text:
            yield _row(event, "prompt", event.text)
        elif isinstance(event, events.CallFinished) and event.outcome != "ok":
            yield _row(event, "error", event.error)._replace(outcome=event.outcome)
        elif isinstance(event, events.ApiFailed):
            yield _row(event, "error", event.error)
        elif isinstance(event, events.FilesChanged) and event.changes:
            yield _row(event, "changes", "\n".join(event.changes), event.changes)


def _row(
    event: events.Event, kind: str, text: str, changes: tuple[str, ...] = (), reads: tuple[str, ...] = ()
) -> TextRow:
    own_id = event.call_id or event.line_id
    if isinstance(event, events.Prompted):
        own_id = own_id or event.key
    searched = "\n".join(dict.fromkeys((text, *changes, *reads))).replace(events.NOT_STORED, "")
    return TextRow(fold(searched), kind, own_id or None, event.time, "", "", "", listed(changes), listed(reads), text)
