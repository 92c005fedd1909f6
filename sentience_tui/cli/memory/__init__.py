"""Learn how errors were mended, and recall that when one returns.

An error that a session mends becomes a draft. Confirm it, and you and the agent are told when it is met again.
"""

from __future__ import annotations

import argparse

from sentience_tui.cli.arguments import add_verbs
from sentience_tui.cli.memory import experiences, review, setup
from sentience_tui.cli.memory.verbs import Handler

EXAMPLES = """\
  sentience memory init --scope user
  sentience memory learn
  sentience memory review
  sentience memory search 'too many clients'
  sentience memory add ~/notes/debugging"""


def configure(parser: argparse.ArgumentParser) -> None:
    # It takes whatever follows, since a usage error's exit code would erase the user's prompt.
    parser.add_argument("--hook", nargs=argparse.REMAINDER, help="for Claude Code: the event, such as stop")
    parser.set_defaults(handler=None, misuse=parser.error)
    verbs = add_verbs(parser, required=False)
    setup.configure(verbs)
    review.configure(verbs)
    experiences.configure(verbs)


def run(args: argparse.Namespace) -> int:
    if args.hook is not None:
        from sentience_hooks.memory import main

        main(args.hook)
    if args.handler is None:
        args.misuse("the following arguments are required: VERB")
    handler: Handler = args.handler
    return handler(args) or 0
