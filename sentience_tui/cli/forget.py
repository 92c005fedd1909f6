"""Remove sessions from every store, for good. It shows what it would remove, and asks.

`import` does not bring them back. The agent's own transcripts are not touched.
"""

import os
from argparse import ArgumentParser, Namespace

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.errors import SentienceError
from sentience_engine.history import erasing, sessions
from sentience_engine.history.erasing import is_in_project
from sentience_engine.history.index.sync import Indexed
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
        known, forks = erasing.sessions_and_forks()
    by_id = {each.ref.session_id: each for each in known}
    refs = _chosen(args, by_id)
    if not refs:
        raise SentienceError("no session matches, so nothing was forgotten.")
    chosen = {ref.session_id for ref in refs}
    with_copies = sorted({other for one, other in forks if one in chosen and other not in chosen})
    overviews = {session_id: by_id[session_id].overview for session_id in chosen & by_id.keys()}
    show(forgetting_preview([ref.session_id for ref in refs], overviews, with_copies))
    confirm(args, f"Forget {count(len(refs), 'session')}?")
    erasing.forget(refs, COMPANIONS)
    show(forgotten(len(refs), any(by_id[each].ref.log for each in overviews)))
    return 0


def _chosen(args: Namespace, by_id: dict[str, Indexed]) -> list[SessionRef]:
    named = {ref.session_id: ref for ref in map(_named, args.targets)}
    if not (args.project or args.older_than):
        return list(named.values())
    return [
        each.ref
        for session_id, each in by_id.items()
        if (not named or session_id in named) and _is_selected(each, args.project, args.older_than)
    ]


def _is_selected(session: Indexed, project: str | None, before: str | None) -> bool:
    if project and not is_in_project(session.overview.project, project):
        return False
    return not before or (session.overview.last_active or session.ref.started) < before


def _named(target: str) -> SessionRef:
    if not target.strip():
        raise SentienceError("a TARGET is empty")
    if is_forgotten(target):  # an earlier run may have been cut short
        return SessionRef(target, record_path(target))
    ref = sessions.find(target)
    if os.path.realpath(os.path.dirname(ref.path)) != os.path.realpath(paths.records_folder()):
        raise SentienceError(f"{ref.path} is not one of Sentience's own records. Give a session's id.")
    return ref
