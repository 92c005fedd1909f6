"""Show tokens and cost over time, in local time. The cost is an estimate at API list prices."""

from argparse import ArgumentParser, Namespace

from sentience_engine.history.usage import GROUPINGS, usage
from sentience_tui.cli.arguments import add_json
from sentience_tui.cli.budgets import counted_budgets
from sentience_tui.cli.filters import add_filters, filters_of, note_problems
from sentience_tui.cli.output import ADDING_UP, noting_if_slow, show, show_json, width
from sentience_tui.views.budgets import budget_lines
from sentience_tui.views.pane import Pane
from sentience_tui.views.usage import usage_table

EXAMPLES = """\
  sentience usage --since 7d
  sentience usage --by project --since 2026-03 --until 2026-03
  sentience usage --by cause --since 30d
  sentience usage --by window --since 1d
  sentience usage --by model --json"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--by", choices=GROUPINGS, default="day", help="what a row is (default: day)")
    add_filters(parser, calls=False)
    add_json(parser)


def run(args: Namespace) -> int:
    filters = filters_of(args)
    with noting_if_slow(ADDING_UP):
        report = usage(args.by, filters)
    note_problems(report.problems)
    if args.json:
        show_json(report)
    else:
        table = usage_table(report, width(), filtered=any(filters))
        show(Pane([*table.lines, *budget_lines(counted_budgets())]))
    return 0
