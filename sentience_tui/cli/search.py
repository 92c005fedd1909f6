"""Search prompts, replies, commands, output and edits in every session.

A hit holds each word of the query, in any letter case, whole or as part of a longer one. Words between double quotes
must stand together; your shell needs another pair of quotes around those.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from sentience_engine.archive.query import Query
from sentience_engine.history.hits.ranking import KINDS, kinds_named
from sentience_engine.history.search import search
from sentience_tui.cli.arguments import add_json
from sentience_tui.cli.filters import add_filters, filters_of, note_problems
from sentience_tui.cli.output import ADDING_UP, noting_if_slow, show, show_json, width
from sentience_tui.views.search import search_results

EXAMPLES = """\
  sentience search rounding bug
  sentience search push --force --since 30d
  sentience search '"round half up"' --kind reply --without banker
  sentience search --regex 'pull/[0-9]+'
  sentience search --file src/cart.py
  sentience search -- --json"""
MOST = 50
_FLAGS = ("--json", "--all", "--regex", "-h", "--help", "--version")
_WITH_VALUE = ("--project", "--agent", "--since", "--until", "--tool", "--file", "--limit", "--kind", "--without")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="the words to find; optional with --file or --tool")
    add_filters(parser, calls=True)
    kinds = ", ".join(KINDS)
    parser.add_argument("--kind", type=_kinds, action="extend", default=[], help=f"only hits of this kind: {kinds}")
    parser.add_argument("--without", action="append", default=[], metavar="TEXT", help="leave out hits with this text")
    parser.add_argument("--regex", action="store_true", help="the query is one regular expression, as Python reads it")
    parser.add_argument("--limit", type=_limit, metavar="N", help=f"at most N hits (default: {MOST}; all with --json)")
    parser.add_argument("--all", action="store_true", help="every hit")
    add_json(parser)
    parser.set_defaults(arrange=_options_first, refuse=parser.error)


def run(args: Namespace) -> int:
    query, filters = Query(" ".join(args.query), args.without, args.regex), filters_of(args)
    if not (query.text or filters.file or filters.tool):
        args.refuse("give a QUERY, --file or --tool")
    with noting_if_slow(ADDING_UP):
        results = search(query, filters, args.limit or (None if args.all or args.json else MOST), args.kind)
    note_problems(results.problems)
    if args.json:
        show_json(results.hits)
    else:
        show(search_results(results, query, width(), filtered=any((*filters, args.kind, args.without))))
    return 0


def _options_first(arguments: list[str]) -> list[str]:
    """Whatever is not one of our options is part of the query, such as -rf or --force."""
    options, words, remaining = [], [], iter(arguments)
    for argument in remaining:
        if argument == "--":
            words += list(remaining)
        elif argument in _WITH_VALUE:
            options += [argument, *filter(None, [next(remaining, None)])]
        elif argument in _FLAGS or argument.partition("=")[0] in _WITH_VALUE:
            options.append(argument)
        else:
            words.append(argument)
    return [*options, "--", f"{' '.join(words)} "]


def _kinds(text: str) -> list[str]:
    try:
        return kinds_named(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _limit(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a number above 0")
    return int(text)
