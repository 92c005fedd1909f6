"""Undo what a session did to files from some point on. It shows what it would do, and asks first.

Later edits are merged or left alone, never overwritten, and a restore can itself be undone. Git's index, HEAD and
branches are not touched. Exits 1 if you decline, or if anything is not restored.
"""

from argparse import ArgumentParser, Namespace

from sentience_engine.checkpoints import restore
from sentience_engine.checkpoints.journal import RESTORE_PREFIX
from sentience_engine.checkpoints.restore_plan import Plan
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.sessions import restoring
from sentience_engine.sessions.points import Points
from sentience_tui.cli.arguments import add_target
from sentience_tui.cli.confirming import add_yes, confirm
from sentience_tui.cli.output import READING, noting_if_slow, show
from sentience_tui.cli.path_arguments import add_paths, full_paths
from sentience_tui.cli.target import chosen
from sentience_tui.views import restore as views
from sentience_tui.views.pane import titled
from sentience_tui.views.text import short_path

EXAMPLES = """\
  sentience restore --prompt 3
  sentience restore 3f2a --before 17 -- NOTES.txt
  sentience restore --prompt 1 --to /tmp/earlier"""
HOW_TO_INSIST = "To undo one anyway, name it after --. To undo them all, add --uncertain."


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    point = parser.add_mutually_exclusive_group(required=True)
    point.add_argument("--prompt", type=int, metavar="N", help="from this prompt on, counting from 1")
    point.add_argument("--before", metavar="CALL", help="from this call on: its number, its id or the id's end")
    point.add_argument("--call", help="only this call, and not the work after it")
    parser.add_argument("--to", metavar="DIR", help="write the earlier files there, and leave the project alone")
    parser.add_argument("--uncertain", action="store_true", help="also undo changes that may be your own")
    add_yes(parser)
    add_paths(parser)


def run(args: Namespace) -> int:
    if args.to == "":
        raise SentienceError("--to needs a folder")
    with noting_if_slow(READING):
        plan = _plan(args)
    if not args.to:
        restoring.refuse_while_running(plan)
    place = f"Copy to {args.to}" if args.to else f"Restore in {short_path(plan.root)}"
    show(titled(f"{place}, from session {plan.session_id[:12]}", views.preview(plan, HOW_TO_INSIST)))
    if not plan.actions:
        return 0 if plan.is_whole else 1
    print()
    confirm(args, f"Restore {views.summary(plan.actions)}?", is_final=False)
    if args.to:
        outcome = restore.write_copies(plan, args.to)
    else:
        restoring.refuse_while_running(plan)
        outcome = restore.carry_out(plan)
    show(views.outcome(outcome, plan))
    return 0 if plan.is_whole and not outcome.failed else 1


def _plan(args: Namespace) -> Plan:
    loader = sessions.read(chosen(args.target), keep_rows=True)
    report, points = loader.report(), Points(loader.state.trace.rows, loader.ref.session_id)
    paths, as_copies = full_paths(args.paths, report.overview.project), bool(args.to)
    restoring.settle_ended_calls(report.overview.session_id, points.calls)
    if args.before and args.before.startswith(RESTORE_PREFIX):
        return restoring.plan_for_undoing(report, args.before, paths, as_copies)
    return restoring.plan_for(report, _chosen_calls(args, points), paths, as_copies, args.uncertain)


def _chosen_calls(args: Namespace, points: Points) -> set[str]:
    if args.call is not None:
        return {points.call_named(args.call).id}
    if args.before is not None:
        return points.from_call(args.before)
    return points.from_prompt(args.prompt)
