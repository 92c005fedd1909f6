"""Say which session, prompt and call wrote each line of a file, as it is now. Lines that no agent wrote stay blank."""

import os
from argparse import ArgumentParser, Namespace

from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.history.blame import Blamed, blame
from sentience_tui.cli.output import READING, note, noting_if_slow, show, show_json
from sentience_tui.views.blame import blamed_file
from sentience_tui.views.text import one_line

EXAMPLES = """\
  sentience blame src/cart.py
  sentience blame src/cart.py:40-60
  sentience blame src/cart.py:42 --open"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE[:LINE]", help="a file, perhaps with a line or a range such as 40-60")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--open", action="store_true", help="open the app at the call that wrote the line")
    form.add_argument("--json", action="store_true", help="print JSON for scripts")


def run(args: Namespace) -> int:
    path, first, last = _place(args.file)
    with noting_if_slow(READING):
        found = blame(path)
    if first > max(len(found.lines), 1) or (last and not found.lines):
        raise SentienceError(f"{one_line(path)} has no line {first}: it has {len(found.lines):,}")
    chosen = found.lines[first - 1 : last]
    for problem in dict.fromkeys(found.problems):
        note(f"sentience blame: {one_line(problem)}")
    if args.open:
        return _open(chosen)
    if args.json:
        show_json(chosen)
    else:
        show(blamed_file(path, found.content, chosen))
    return 0


def _place(given: str) -> tuple[str, int, int | None]:
    """The path, the first line and the last. A file's own name may end in a colon and digits."""
    path, _, lines = given.rpartition(":")
    first, _, last = lines.partition("-")
    is_range = first.isdecimal() and (last.isdecimal() or first == lines) and len(lines) < 20
    if not (path and is_range) or os.path.lexists(given):
        return given, 1, None
    if not 0 < int(first) <= int(last or first):
        raise SentienceError(f"{lines} is no line or range: lines count from 1")
    return path, int(first), int(last or first)


def _open(lines: list[Blamed]) -> int:
    from sentience_tui.cli.browse import has_terminal, launch

    written = next((line for line in lines if line.session_id), None)
    if not written:
        raise SentienceError("no agent is known to have written that")
    if not has_terminal():
        raise SentienceError("the app needs a terminal")
    return launch(sessions.find(written.session_id or ""), at=written.call)
