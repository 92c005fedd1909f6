"""Open the app on a session. With no sessions yet, it says how to start and offers a demo."""

import gc
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_tui.cli.arguments import add_target

EXAMPLES = """\
  sentience
  sentience browse 3f2a
  sentience browse --sessions
  sentience browse --demo"""

SWITCH_SECONDS = 0.0005


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    for action, meaning in {
        "sessions": "start at the sessions board",
        "demo": "open the demo",
    }.items():
        parser.add_argument(f"--{action}", dest="start", action="store_const", const=action, default="", help=meaning)


def run(args: Namespace) -> int:
    ref = None if args.start else first_session(args.target)
    if not has_terminal():
        instead = "" if args.start == "demo" else " `sentience open` prints the same panes."
        raise SentienceError(f"the app needs a terminal.{instead}")
    if args.start == "demo":
        return _launch_demo()
    return launch(ref, start=args.start)


def _launch_demo() -> int:
    from sentience_tui.demo import sandbox, story

    print("Playing some made-up sessions in a scratch folder, which is removed when you quit…", file=sys.stderr)
    with sandbox.entered():
        return launch(catalog.find(story.SESSION_ID))


def has_terminal() -> bool:
    """Textual draws on standard error."""
    return all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def first_session(target: str | None) -> SessionRef | None:
    return sessions.choose(target) if target or catalog.record_files() else None


def launch(ref: SessionRef | None, **options: Any) -> int:
    # Imports make no garbage, and what they make need never be searched for it.
    gc.disable()
    from sentience_tui.app import SentienceApp

    app = SentienceApp(ref, **options)
    gc.freeze()
    gc.enable()
    sys.setswitchinterval(SWITCH_SECONDS)  # a thread that reads must not keep a key waiting
    app.run()
    return app.return_code or 0
