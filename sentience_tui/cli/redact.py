"""Replace a text with [redacted] in everything that is stored, and in all that is stored from now on.

The text must match exactly, and have 4 characters, or 2 outside ASCII. Leave it out to be asked for it, which keeps it
out of your shell's history. `verify` then reports a redaction. The agent's own transcripts are not touched.
"""

import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass

from sentience_engine.history import erasing
from sentience_tui.cli.companions import COMPANIONS
from sentience_tui.cli.confirming import add_yes, confirm
from sentience_tui.cli.filters import note_problems
from sentience_tui.cli.output import noting_if_slow, show
from sentience_tui.views.erasing import redacted

EXAMPLES = """\
  sentience redact
  sentience redact 'Jane Example'
  sentience redact --yes < leaked.txt"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", metavar="TEXT", help="what to remove (default: read it from standard input)")
    add_yes(parser)


def run(args: Namespace) -> int:
    text = _asked_for() if args.text is None else args.text
    erasing.check_redactable(text)
    confirm(args, f"Redact these {len(text):,} characters everywhere?")
    with noting_if_slow("Looking through every store…"):
        result = erasing.redact(text, COMPANIONS)
    show(redacted(result))
    note_problems(result.problems)
    return int(bool(result.problems))


def _asked_for() -> str:
    if sys.stdin.isatty():
        return getpass("Text to redact: ").strip()
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()
