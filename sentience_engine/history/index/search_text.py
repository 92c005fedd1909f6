"""The prompts, commands, paths and errors that search looks through.

They are scanned, not tokenised: that finds any part of a name or a path, and no query has a syntax. One block
of a session's texts, which is far quicker to scan, says whether its rows need that.
"""

from collections.abc import Iterator

from sentience_engine.archive.passages import as_block
from sentience_engine.archive.query import fold
from sentience_engine.history.filters import listed
from sentience_engine.model import events

TextRow = tuple[str | None, ...]  # the columns of the table `texts`, less the session


def text_rows(batch: list[events.Event]) -> Iterator[TextRow]:
    for event in batch:
        if isinstance(event, events.CallStarted):
            yield _row(event, "call", event.target, event.changes, event.reads)
        elif isinstance(event, events.Intent) and event.text:
            yield _row(event, "prompt", event.text)
        elif isinstance(event, events.CallFinished):
            if event.outcome != "ok":
                yield _row(event, "error", event.error)
        elif isinstance(event, events.ApiFailed):
            yield _row(event, "error", event.error)
        elif isinstance(event, events.FilesChanged) and event.changes:
            yield _row(event, "changes", "\n".join(event.changes), event.changes)


def last_and_block(rows: list[TextRow]) -> tuple[str, bytes]:
    """The latest time in these rows, and their folded texts."""
    last = max(time or "" for _, _, _, time, *_ in rows)
    return last, as_block([row[0] or "" for row in rows])


def _row(
    event: events.Event, kind: str, text: str, changes: tuple[str, ...] = (), reads: tuple[str, ...] = ()
) -> TextRow:
    own_id = event.call_id or event.line_id
    tool = operation = outcome = ""
    if isinstance(event, events.CallStarted):
        tool, operation = event.tool, event.operation
    elif isinstance(event, events.CallFinished):
        outcome = event.outcome
    elif isinstance(event, events.Prompted):
        own_id = own_id or event.key
    searched = "\n".join(dict.fromkeys((text, *changes, *reads))).replace(events.NOT_STORED, "")
    return (
        fold(searched),
        kind,
        own_id or None,
        event.time,
        tool,
        operation,
        outcome,
        listed(changes),
        listed(reads),
        text,
    )
