"""Print one line for Claude Code's status bar, from the JSON that it gives on standard input.

The line has the session's findings, tests, cost and context, and your plan's limits if the client reports them.
`sentience init claude-code --statusline` wires it.
"""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from sentience_engine.attention.budgets import last_counted
from sentience_engine.attention.standing import standing_of
from sentience_engine.system.json_values import text_of
from sentience_hooks.payload import read_payload
from sentience_tui.views.statusline import in_colour, status_line

if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

EXAMPLES = """\
  sentience statusline < input.json
  sentience statusline --after ~/.claude/my-line.sh"""
USUAL_COLUMNS = 80
CLIENT_MARGIN = 4


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--after", metavar="CMD", help="first print what this status line prints for the same input")
    parser.add_argument(
        "--inherited", action="store_true", help="tells `init --remove` that another settings file still has CMD"
    )


def run(args: Namespace) -> int:
    given: Json = {}
    with suppress(ValueError, OSError):
        given = read_payload()
    if args.after:
        _print_theirs(args.after, given)
    spans = status_line(given, _standing(given), last_counted(), _width())
    print("".join(text for text, _ in spans) if os.environ.get("NO_COLOR") else in_colour(spans))
    return 0


def _standing(given: Json) -> Json | None:
    session_id = text_of(given, "session_id")
    if not session_id:
        return None
    try:
        return standing_of(session_id, os.path.expanduser(text_of(given, "transcript_path")))
    except Exception:  # a traceback would leave the bar blank. `sentience status` names the cause
        return None


def _print_theirs(command: str, given: Json) -> None:
    """Claude Code runs a status line with bash where there is one."""
    import shutil
    import subprocess

    with suppress(OSError):
        shell = shutil.which("bash") or "/bin/sh"
        done = subprocess.run([shell, "-c", command], input=json.dumps(given).encode(), stdout=subprocess.PIPE)
        if done.stdout.strip():
            sys.stdout.buffer.write(done.stdout.rstrip(b"\n") + b"\n")


def _width() -> int:
    columns = os.environ.get("COLUMNS", "")
    known = int(columns) if columns.isdecimal() else 0
    return max((known or USUAL_COLUMNS) - CLIENT_MARGIN, 1)
