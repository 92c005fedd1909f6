"""Show what the checkpoints cover here and the space that they take; switch them, set their limits, or purge them.

Checkpoints are unmasked copies of the files that agents change, kept for `diff`, `blame` and `restore`.
"""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from sentience_engine.checkpoints import coverage, removal, settings
from sentience_tui.cli.arguments import add_json, add_verb, add_verbs
from sentience_tui.cli.confirming import add_yes, confirm
from sentience_tui.cli.output import show, show_json
from sentience_tui.views import checkpoints as views
from sentience_tui.views.pane import titled

EXAMPLES = """\
  sentience checkpoints
  sentience checkpoints on
  sentience checkpoints keep --days 30 --gigabytes 5
  sentience checkpoints purge"""


def configure(parser: ArgumentParser) -> None:
    add_json(parser)
    parser.set_defaults(verb=_show)
    verbs = add_verbs(parser, required=False)
    add_verb(verbs, "on", "keep checkpoints in every recorded project").set_defaults(verb=_switch, enabled=True)
    add_verb(verbs, "off", "keep no new checkpoints").set_defaults(verb=_switch, enabled=False)
    keep = add_verb(verbs, "keep", "set when checkpoints expire", "--days 30 --gigabytes 5")
    keep.add_argument("--days", type=_limit, metavar="N", help="remove those that are older")
    keep.add_argument("--gigabytes", type=_limit, metavar="N", help="remove the oldest past this size")
    keep.set_defaults(verb=_keep)
    purge = add_verb(verbs, "purge", "delete every checkpoint, with the links to git's objects", "--yes")
    add_yes(purge)
    purge.set_defaults(verb=_purge)


def run(args: Namespace) -> int:
    return int(args.verb(args))


def _show(args: Namespace) -> int:
    found = coverage.of_project(os.getcwd())
    if args.json:
        show_json(found)
    else:
        show(titled("Checkpoints", views.coverage(found, most_skipped=None)))
    return 0


def _switch(args: Namespace) -> int:
    print(switch(args.enabled))
    return 0


def switch(enabled: bool) -> str:
    """Turns checkpoints on or off, and returns the line that says so."""
    settings.change(enabled=enabled)
    return views.consent(settings.read())


def _keep(args: Namespace) -> int:
    settings.change(**{name: getattr(args, name) for name in ("days", "gigabytes") if getattr(args, name)})
    removal.expire()
    return _show(args)


def _purge(args: Namespace) -> int:
    confirm(args, "Delete every checkpoint?")
    print(f"Deleted every checkpoint, and freed {views.size(removal.purge())}.")
    if settings.load().enabled:
        print("New ones are still kept. To stop that, run: sentience checkpoints off")
    return 0


def _limit(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = 0.0
    if not 0 < number < settings.HIGHEST_LIMIT:
        raise ArgumentTypeError(f"{text!r} is not a number above 0 and below a million")
    return number
