"""Bring in past sessions from your agents' logs, and keep them. Claude Code deletes its own after 30 days.

It can be interrupted and run again, and picks up only what is new. The logs are never changed. After a run with
no PATH, new sessions of every project are kept too, with no further command.
"""

import sys
import time
from argparse import ArgumentParser, Namespace

from sentience_engine.attention.digest import digest_of
from sentience_engine.history.filters import Filters
from sentience_engine.history.importing import import_from
from sentience_engine.record import catalog
from sentience_tui.cli.arguments import add_json
from sentience_tui.cli.filters import note_problems
from sentience_tui.cli.output import note, show, show_json, width
from sentience_tui.views.digest import digest_view
from sentience_tui.views.sessions import import_progress, import_summary

EXAMPLES = """\
  sentience import
  sentience import ~/backup/claude/projects"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="logs, or folders of them (default: where each agent keeps them)"
    )
    add_json(parser)


def run(args: Namespace) -> int:
    is_first = not catalog.record_files()
    try:
        result = import_from(args.paths, lambda done, total: _redraw(import_progress(done, total)))
    except KeyboardInterrupt:
        _redraw("")
        note("Stopped. What was imported is kept; run it again for the rest.")
        raise
    _redraw("")
    note_problems(result.problems)
    if args.json:
        show_json(result)
    else:
        show(import_summary(result))
        if is_first and result.new and sys.stdout.isatty():
            print()
            show(digest_view(digest_of(Filters(), []), time.time(), width(), how_to_see_more="sentience scan --all"))
    return 1 if result.problems and result.failed == result.found else 0


def _redraw(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
