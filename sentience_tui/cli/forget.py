"""Remove sessions from every store, for good. It shows what it would remove, and asks.

`import` does not bring them back. The agent's own transcripts are not touched.
"""

import os
from argparse import ArgumentParser, Namespace

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.errors import SentienceError
from sentience_engine.history import erasing, sessions
from sentience_engine.history.erasing import Stored, is_in_project
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.system import paths
from sentience_tui.cli.companions import COMPANIONS
from sentience_tui.cli.confirming import add_selection, add_yes, confirm
from sentience_tui.cli.output import ADDING_UP, noting_if_slow, show
from sentience_tui.views.erasing import forgetting_preview, forgotten
from sentience_tui.views.text import count

EXAMPLES = """\
  sentience forget 3f2a 91bc
  sentience forget --project client-x
  sentience forget --older-than 90d --yes"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="a session id, or the start of one")
    add_selection(parser, "last active before this")
    add_yes(parser)
    parser.set_defaults(refuse=parser.error)


def run(args: Namespace) -> int:
    if not (args.targets or args.project or args.older_than):
        args.refuse("give a TARGET, --project or --older-than")
    with noting_if_slow(ADDING_UP):
        stored = erasing.stored_sessions()
    named = {each.ref.session_id: each for each in (_named(target, stored) for target in args.targets)}
    chosen = [each for each in named.values() or stored if _is_selected(each, args.project, args.older_than)]
    if not chosen:
        raise SentienceError("no session matches, so nothing was forgotten.")
    show(forgetting_preview(chosen))
    confirm(args, f"Forget {count(len(chosen), 'session')}, checkpoints and what the memory learnt included?")
    erasing.forget([each.ref for each in chosen], COMPANIONS)
    show(forgotten(chosen))
    return 0


def _is_selected(session: Stored, project: str | None, before: str | None) -> bool:
    if project and not is_in_project(session.project, project):
        return False
    return not before or "" < session.last_active < before


def _named(target: str, stored: list[Stored]) -> Stored:
    if not target.strip():
        raise SentienceError("a TARGET is empty")
    try:
        ref = sessions.find(target)
    except SentienceError:
        if is_forgotten(target):  # an earlier run may have been cut short
            ref = SessionRef(target, record_path(target))
        else:
            ref = sessions.find_among(target, [each.ref for each in stored])
    if os.path.realpath(os.path.dirname(ref.path)) != os.path.realpath(paths.records_folder()):
        raise SentienceError(f"{ref.path} is not one of Sentience's own records. Give a session's id.")
    unlisted = Stored(ref, None, None, "", set())
    return next((each for each in stored if each.ref[:2] == ref[:2]), unlisted)
