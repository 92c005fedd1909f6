"""Try the app on made-up sessions, or run the analyzers on an example. Your files and history are not touched."""

from argparse import ArgumentParser, Namespace

from sentience_engine.sessions import examples
from sentience_tui.cli.output import show
from sentience_tui.views.analyzers import undeclared_intent
from sentience_tui.views.pane import Pane, sentence, titled

EXAMPLES = """\
  sentience demo
  sentience demo undeclared-intent
  sentience demo declare-intent"""
STORIES = {
    "undeclared-intent": (
        "An agent declares that it will write an invoice report with the CRM, a template and files. On the way it also "
        "posts to Slack, which it never declared."
    ),
    "closed-loop": (
        "An agent stays inside what it declared, under a profile that watches for a change of task and for rm -rf. "
        "Nothing is undeclared, and the profile still points at two calls."
    ),
    "declare-intent": (
        "An agent writes three files, twice over. The second time it declares its scope after the first write. A "
        "declaration counts from then on, so the first write keeps POL-001."
    ),
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=STORIES, help="the example to run (default: open the app's demo)")


def run(args: Namespace) -> int:
    if not args.name:
        from sentience_tui.cli import browse

        return browse.run(Namespace(start="demo", target=None))
    if args.name == "declare-intent":
        titles = ("Before: nothing declared", "After: declared after turn 1")
        reports = dict(zip(titles, examples.declare_intent(), strict=True))
    else:
        example = examples.closed_loop if args.name == "closed-loop" else examples.undeclared_intent
        reports = {"Undeclared intent": example()}
    show(
        titled(f"Demo: {args.name}", Pane([sentence(STORIES[args.name])])),
        *(titled(title, undeclared_intent(report, in_full=True)) for title, report in reports.items()),
    )
    return 0
