"""What `pulse` and `analyze` share: their flags, the session that they are about, and saving a report."""

import re
import sys
import time
from argparse import ArgumentParser, Namespace

from sentience_engine.analysis.policy.results import Pulse
from sentience_engine.analysis.report import Report
from sentience_engine.history import sessions
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically
from sentience_tui.cli.arguments import add_json, add_target
from sentience_tui.cli.output import READING, note, noting_if_slow
from sentience_tui.cli.target import chosen
from sentience_tui.views.pulse import Sections, markdown


def add_report_arguments(parser: ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("--showcase", action="store_true", help="report on a bundled example session")
    add_json(parser)
    parser.add_argument("--save", action="store_true", help="write the report as Markdown in ~/.sentience/reports")
    parser.add_argument("--no-prompt", action="store_true", help="do not ask whether to save; only a terminal is asked")


def analysed(args: Namespace) -> tuple[Report, Pulse]:
    """The report, and its pulse: with whole lists only for --json, as those are not cached."""
    if args.json and args.save:
        note("Not saved: --save does not go with --json. Run it again without, or redirect the JSON to a file.")
    with noting_if_slow(READING):
        if args.showcase:
            from sentience_engine.sessions import examples

            report = examples.closed_loop()
        elif args.json:
            reading = sessions.read(chosen(args.target))
            return reading.report(), reading.pulse()
        else:
            report = sessions.report(chosen(args.target))
    return report, report.pulse


def offer_to_save(args: Namespace, kind: str, report: Report, sections: Sections) -> None:
    if args.save or (not args.no_prompt and sys.stdin.isatty() and sys.stdout.isatty() and _agrees()):
        session = re.sub(r"[^\w.-]", "_", report.overview.session_id[:12])
        path = paths.home("reports", f"{kind}-{session}-{time.strftime('%Y%m%dT%H%M%S')}.md")
        write_atomically(path, markdown(f"Sentience {kind.replace('-', ' ')}", sections).encode())
        print(f"\nSaved to {path}")


def _agrees() -> bool:
    try:
        return input("\nSave this report as Markdown? [Y/n] ").strip().lower() in ("", "y", "yes")
    except EOFError:
        print()
        return False
