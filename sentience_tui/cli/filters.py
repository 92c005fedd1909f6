"""The options that narrow list, search and usage."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial

from sentience_engine.history.filters import Filters, period
from sentience_engine.model.events import GOVERNOR, LIBRARY
from sentience_engine.sources.registry import SOURCES
from sentience_tui.cli.output import note
from sentience_tui.views.text import one_line

AGENTS = (*sorted(SOURCES), LIBRARY, GOVERNOR)


def add_filters(parser: ArgumentParser, calls: bool) -> None:
    parser.add_argument("--project", metavar="NAME", help="a project's name, or a path such as .")
    parser.add_argument("--agent", metavar="NAME", choices=AGENTS, type=str.lower, help=f"one of: {', '.join(AGENTS)}")
    parser.add_argument(
        "--since", metavar="WHEN", type=partial(_edge, 0), help="from this local time on: 2026-03-01, today, 7d, all"
    )
    parser.add_argument("--until", metavar="WHEN", type=partial(_edge, 1), help="up to this time; a day is included")
    if calls:
        parser.add_argument("--tool", metavar="NAME", help="calls of this tool, such as Bash")
        parser.add_argument("--file", metavar="PATH", help="calls that changed or read this file or folder")


def filters_of(args: Namespace) -> Filters:
    return Filters(*(getattr(args, name, None) for name in Filters._fields))


def note_problems(problems: list[str]) -> None:
    for problem in dict.fromkeys(problems):
        note(f"warning: {one_line(problem)}")


def _edge(side: int, text: str) -> str:
    if text.lower() == "all":
        return ""
    try:
        return period(text)[side]
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
