"""Follow a session as it runs: in the app, or in a pipe with a line for each event. It runs until you stop it."""

import select
import sys
from argparse import ArgumentParser, Namespace

from sentience_engine.history import sessions
from sentience_tui.cli.arguments import add_target
from sentience_tui.cli.browse import first_session, has_terminal, launch

EXAMPLES = """\
  sentience tail
  sentience tail --all
  sentience tail | grep failed
  sentience tail --json | jq -c 'select(.payload.risks)'"""

POLL_MILLISECONDS = 50


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("--all", action="store_true", help="every running session, merged by time")
    parser.add_argument("--json", action="store_true", help="print the events as JSON lines, on a terminal too")
    parser.set_defaults(misuse=parser.error)


def run(args: Namespace) -> int:
    if args.all and args.target:
        args.misuse("give a TARGET or --all, not both")
    if args.json or not has_terminal():
        return _print_events(args)
    if args.all:
        return launch(None, start="watch")
    return launch(first_session(args.target), follow=True, latest=not args.target)


def _print_events(args: Namespace) -> int:
    from sentience_engine.history.following import Tails
    from sentience_tui.cli.output import note
    from sentience_tui.views.log import EventLog
    from sentience_tui.views.text import one_line

    log = EventLog(with_session=args.all)
    tails = Tails(sessions.find(args.target) if args.target else None, args.all, lambda text: note(one_line(text)))
    # Waiting on the pipe notices a reader that has left, such as `head`, with no need for another event.
    reader = select.poll()
    reader.register(sys.stdout, select.POLLERR | select.POLLHUP)
    if not tails.tails and (args.all or not sessions.all_sessions()):
        note("Waiting for a session to start. `sentience init claude-code` turns recording on in a project.")
    while True:
        if (news := tails.read()) is None:
            if any(happened & (select.POLLERR | select.POLLHUP) for _, happened in reader.poll(POLL_MILLISECONDS)):
                return 0
        elif args.json:
            sys.stdout.buffer.writelines(each.as_json() + b"\n" for each in news)
        else:
            sys.stdout.writelines(log.text(each.event) + "\n" for each in news)
        sys.stdout.flush()
