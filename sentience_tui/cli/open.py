"""Print a session: Summary, Focus, Key Events and Full Trace."""

import time
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.record.catalog import SessionRef
from sentience_tui.cli.arguments import add_json, add_target
from sentience_tui.cli.output import READING, noting_if_slow, show, show_json
from sentience_tui.views.focus import focus
from sentience_tui.views.key_events import key_events
from sentience_tui.views.pane import titled
from sentience_tui.views.summary import header, summary
from sentience_tui.views.trace import trace

if TYPE_CHECKING:
    from sentience_engine.analysis.details import Transcripts

EXAMPLES = """\
  sentience open --summary
  sentience open 3f2a | less
  sentience open --json | jq '.calls[] | select(.outcome == "failed")'"""


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("--summary", action="store_true", help="leave out Full Trace")
    add_json(parser)


def run(args: Namespace) -> int:
    ref = sessions.choose(args.target)
    with noting_if_slow(READING):
        reading = sessions.read(ref, keep_rows=True) if args.json or not args.summary else None
        if reading:
            _transcripts(ref).complete(reading.session)
        report = reading.report() if reading else sessions.report(ref)
    if not reading and report.overview.source == "governor" and any(row.id for row in report.key_events):
        _transcripts(ref).fill(report.key_events)
    if not report.overview.events:
        damaged = report.overview.damaged_lines
        raise SentienceError(
            f"{ref.path} holds no events" + f" ({damaged:,} lines are not JSON objects)" * bool(damaged)
        )
    if reading and args.json:
        from sentience_engine.analysis.build_report import session_json

        show_json(session_json(report, reading.session.trace))
        return 0
    show(
        header(report.overview, time.time()),
        titled("Summary", summary(report)),
        titled("Focus", focus(report, with_hint=True)),
        titled("Key Events", key_events(report)),
        *([titled("Full Trace", trace(reading.session.trace, report))] if reading else []),
    )
    return 0


def _transcripts(ref: SessionRef) -> "Transcripts":
    """They have the commands that sentience-governor did not record."""
    from sentience_engine.analysis.details import Transcripts

    return Transcripts(ref.session_id)
