"""Any number of sessions' reports as one document, for `sentience export` and the app."""

import tempfile
from collections.abc import Collection, Iterable, Iterator

from sentience_engine.analysis.report import Report
from sentience_tui.export import html, markdown
from sentience_tui.export.conversation import conversation_document
from sentience_tui.export.outline import NO_CONVERSATION, Outline

FORMATS = ("markdown", "pr", "html")
# What is left out unless it is asked for, and the formats that can have it.
EXTRAS = {"prompts": ("pr",), "cost": ("pr",), "conversation": ("markdown", "html")}


def document(reports: Iterable[Report], format: str, extras: Collection[str] = ()) -> Iterator[str]:
    """The masked document, piece by piece. The sessions wait in a file until the index before them is known."""
    index = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="") as sessions:
        for number, outline in enumerate(map(Outline, reports)):
            index.append(outline.index_row())
            if format == "html":
                sessions.write(html.session(outline, number, extras))
            elif format == "pr":
                sessions.write(markdown.short_report(outline, extras))
            else:
                sessions.write(markdown.session(outline))
                if "conversation" in extras:
                    sessions.writelines(_conversation(outline))
        sessions.seek(0)
        if format == "html":
            yield from html.document(index, sessions)
        else:
            yield from markdown.document([] if format == "pr" else index, sessions)


def _conversation(outline: Outline) -> Iterator[str]:
    entries = outline.conversation()
    yield from conversation_document("Conversation", entries, outline.project_path, full=False)
    yield "\n" if entries else f"\n{NO_CONVERSATION}\n\n"
