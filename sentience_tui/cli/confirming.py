"""What the commands that delete for good share: they select, and they ask first."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from sentience_engine.errors import SentienceError
from sentience_engine.history.filters import period


def add_selection(parser: ArgumentParser, older: str) -> None:
    """`older` says what --older-than selects."""
    parser.add_argument("--project", type=_project, metavar="NAME", help="a project's whole name, or a path such as .")
    parser.add_argument("--older-than", type=_start, metavar="WHEN", help=f"{older}: 90d, 2w, 2026-03-01")


def add_yes(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do it without asking")


def confirm(args: Namespace, question: str, is_final: bool = True) -> None:
    """Raises SentienceError unless the user agrees."""
    if args.yes:
        return
    warning = " This cannot be undone." if is_final else ""
    try:
        answer = input(f"{question}{warning} [y/N] ")
    except EOFError:
        print()
        raise SentienceError("nothing was changed. To go ahead without being asked, add --yes.") from None
    if answer.strip().lower() not in ("y", "yes"):
        raise SentienceError("nothing was changed.")


def _project(text: str) -> str:
    if not text.strip():  # an unset variable in a script must not select everything
        raise ArgumentTypeError("it is empty")
    return text


def _start(text: str) -> str:
    try:
        return period(text)[0]
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
