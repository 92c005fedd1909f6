"""Say how every number is counted."""

from argparse import ArgumentParser, Namespace

from sentience_engine.analysis.policy.explain import methodology
from sentience_tui.cli.arguments import add_json
from sentience_tui.cli.output import show, show_json
from sentience_tui.views.explain import explain

EXAMPLES = """\
  sentience explain
  sentience explain --json | jq -r .figures.cost"""


def configure(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> int:
    if args.json:
        show_json(methodology(), sort_keys=True)
    else:
        show(explain(methodology()))
    return 0
