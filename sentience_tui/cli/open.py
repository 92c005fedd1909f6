"""Print a session: Summary, Focus, Key Events and Full Trace."""

import time
from argparse import ArgumentParser, Namespace

from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.sessions.changes import add_line_counts
from sentience_tui.cli.arguments import add_json, add_target
from sentience_tui.cli.output import READING, noting_if_slow, show, show_json
from sentience_tui.cli.target import chosen
from sentience_tui.views.focus import focus
from sentience_tui.views.key_events import key_events
from sentience_tui.views.pane import titled
from sentience_tui.views.summary import header, summary
from sentience_tui.views.trace import trace

EXAMPLES = """\
  sentience open --summary
  sentience open 3f2a | less
  sentience open --json | jq '.calls[] | select(.outcome == "failed")'"""


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("--summary", action="store_true", help="leave out Full Trace")
    add_json(parser)


def run(args: Namespace) -> int:
    with noting_if_slow(READING):
        loader = sessions.read(chosen(args.target), keep_rows=args.json or not args.summary)
        report = add_line_counts(loader.report())
        rows = loader.state.trace.rows
        if loader.state.trace.has_governor_calls:
            from sentience_engine.sessions.call_details import CallDetails

            CallDetails(loader.ref.session_id).fill(rows or report.key_events, loader.state.identity)
    if not report.overview.events:
        damaged = report.overview.damaged_lines
        raise SentienceError(
            f"{loader.ref.path} holds no events" + f" ({damaged:,} lines are not JSON objects)" * bool(damaged)
        )
    if args.json:
        from sentience_engine.analysis.report_json import session_json

        show_json(session_json(report, rows))
        return 0
    show(
        header(report.overview, time.time()),
        titled("Summary", summary(report, time.time())),
        titled("Focus", focus(report, with_hint=True)),
        titled("Key Events", key_events(report)),
        *([titled("Full Trace", trace(rows, report))] if not args.summary else []),
    )
    return 0
