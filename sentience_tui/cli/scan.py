"""Review all history, imported or not: `digest` from the very beginning. It changes no record."""

from argparse import ArgumentParser, Namespace

from sentience_tui.cli import digest
from sentience_tui.cli.filters import filters_of

EXAMPLES = """\
  sentience scan
  sentience scan --since 30d --detail"""


def configure(parser: ArgumentParser) -> None:
    digest.configure(parser)


def run(args: Namespace) -> int:
    digest.print_digest(args, filters_of(args))
    return 0
