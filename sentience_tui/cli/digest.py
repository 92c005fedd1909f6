"""Sum up every session since you last looked: what waits, what should worry you, what was finished, what it cost.

The first digest covers all history. One that is narrowed by an option does not count as a look.
"""

import time
from argparse import ArgumentParser, Namespace

from sentience_engine.attention.digest import digest_of
from sentience_engine.errors import SentienceError, explained
from sentience_engine.history.filters import Filters
from sentience_engine.sessions import marks
from sentience_engine.system import times
from sentience_tui.cli.arguments import add_json
from sentience_tui.cli.budgets import counted_budgets
from sentience_tui.cli.filters import add_filters, filters_of, note_problems
from sentience_tui.cli.output import ADDING_UP, noting_if_slow, show, show_json, width
from sentience_tui.views.digest import MOST, digest_view
from sentience_tui.views.text import local

EXAMPLES = """\
  sentience digest
  sentience digest --since yesterday --project .
  sentience digest --since 7d --json"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--all", "--detail", action="store_true", help=f"every session, not just {MOST} of each kind")
    add_filters(parser, calls=False)
    add_json(parser)


def run(args: Namespace) -> int:
    filters = filters_of(args)
    if filters.since is not None or filters.until:
        print_digest(args, filters)
        return 0
    started = times.now()
    print_digest(args, filters._replace(since=marks.last_looked()), with_open_questions=True)
    if filters == Filters():
        try:
            marks.note_look(started)
        except (SentienceError, OSError) as error:
            note_problems([f"this look could not be noted: {explained(error)}"])
    return 0


def print_digest(args: Namespace, filters: Filters, with_open_questions: bool = False) -> None:
    with noting_if_slow(ADDING_UP):
        digest = digest_of(filters, counted_budgets(), with_open_questions)
    note_problems(digest.problems)
    if args.json:
        show_json(digest.as_json())
        return
    how_to_see_more = "add --all"
    if with_open_questions:  # the next digest will begin now
        how_to_see_more += f" --since {local(filters.since, '%Y-%m-%dT%H:%M') or 'all'}"
    show(digest_view(digest, time.time(), width(), None if args.all else MOST, how_to_see_more))
