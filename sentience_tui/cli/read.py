"""Read a session's conversation: prompts, replies, and a line for each call.

A terminal gets it through your pager, and a pipe gets Markdown.
"""

import os
import sys
from argparse import ArgumentParser, Namespace

from sentience_engine.analysis.report import Overview
from sentience_engine.archive.outline import Entry, outline
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.sessions.call_details import CallDetails
from sentience_engine.sessions.conversation import NOT_KEPT
from sentience_tui.cli.arguments import add_json, add_target
from sentience_tui.cli.output import READING, console, noting_if_slow, show_json
from sentience_tui.cli.target import chosen

EXAMPLES = """\
  sentience read
  sentience read 3f2a --full
  sentience read 3f2a > conversation.md
  sentience read --json | jq -r '.[] | select(.role == "user") | .text'"""


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("--full", action="store_true", help="open every call: its input, change and output")
    add_json(parser)


def run(args: Namespace) -> int:
    with noting_if_slow(READING):
        loader = sessions.read(chosen(args.target))
        overview = loader.report().overview
        conversation = CallDetails(overview.session_id).conversation(loader.state.identity)
    if conversation is None:
        raise SentienceError(f"{NOT_KEPT} `sentience open` shows what its record has.")
    entries = outline(conversation.items, loader.stream.copies or ())
    if args.json:
        show_json([entry.as_json() for entry in entries if entry.is_message])
    elif sys.stdout.isatty():
        _page(entries, overview, args.full)
    else:
        from sentience_tui.export.conversation import conversation_document

        title = overview.title or overview.session_id
        sys.stdout.writelines(conversation_document(title, entries, overview.project or "", args.full))
    return 0


def _page(entries: list[Entry], overview: Overview, full: bool) -> None:
    from rich.segment import Segment, Segments

    from sentience_tui.views.conversation import conversation_rows

    out = console()
    opened = {entry.id for entry in entries if full}
    segments = []
    for row in conversation_rows(entries, overview.project or "", out.width - 1, opened.__contains__):
        segments += [Segment(text, out.get_style(style) if style else None) for text, style in row.spans]
        segments.append(Segment.line())
    # For less: show colours, and do not page what fits on the screen.
    os.environ["LESS"] = f"-RF {os.environ.get('LESS', '-X')}"
    with out.pager(styles=True):
        out.print(Segments(segments), crop=False)
