"""Any number of sessions' reports as one document, for `sentience export` and the app."""

import tempfile
from collections.abc import Collection, Iterable, Iterator

from sentience_engine.analysis.report import Report
from sentience_tui.export import html, markdown
from sentience_tui.export.outline import Outline

FORMATS = ("markdown", "pr", "html")
EXTRAS = {"prompts": "pr", "cost": "pr"}  # what is left out unless it is asked for, and of which format


def document(reports: Iterable[Report], format: str, extras: Collection[str] = ()) -> Iterator[str]:
    """The masked document, piece by piece. The sessions wait in a file until the index before them is known."""
    index = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="") as sessions:
        for number, outline in enumerate(map(Outline, reports)):
            index.append(outline.index_row())
            if format == "html":
                sessions.write(html.session(outline, number))
            elif format == "pr":
                sessions.write(markdown.short_report(outline, extras))
            else:
                sessions.write(markdown.session(outline))
        sessions.seek(0)
        if format == "html":
            yield from html.document(index, sessions)
        else:
            yield from markdown.document([] if format == "pr" else index, sessions)
