"""Print what a session changed in files, net. In a pipe it is a patch that `git apply` takes, from the project's top.

Secrets are masked, and binary files left out, unless you give --raw. Calls with no checkpoint are rebuilt from the
agent's log, and marked as partial.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sentience_engine.checkpoints import patch
from sentience_engine.checkpoints.journal import RESTORE_PREFIX
from sentience_engine.checkpoints.net import FileDiff
from sentience_engine.history import sessions
from sentience_engine.rules.scope import inside
from sentience_engine.sessions.changes import SessionChanges
from sentience_engine.sessions.points import Points, restores_from
from sentience_tui.cli.arguments import add_target
from sentience_tui.cli.output import READING, note, noting_if_slow, show
from sentience_tui.cli.path_arguments import add_paths, full_paths
from sentience_tui.cli.target import chosen
from sentience_tui.views import diffs as views
from sentience_tui.views.files import changes_by_prompt, why_no_files
from sentience_tui.views.pane import Pane
from sentience_tui.views.text import one_line, short_path

EXAMPLES = """\
  sentience diff
  sentience diff --list
  sentience diff 3f2a --prompt 2 -- src
  sentience diff --raw | git -C ../other apply"""
MOST_NAMED = 10


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--prompt", type=int, metavar="N", help="only what this prompt led to, counting from 1")
    part.add_argument("--call", help="only this call: its number, its id or the id's end")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--raw", action="store_true", help="the exact bytes, secrets and binary files included")
    form.add_argument("--list", action="store_true", help="list the prompts and calls that changed files, numbered")
    add_paths(parser)


def run(args: Namespace) -> int:
    with noting_if_slow(READING):
        loader = sessions.read(chosen(args.target), keep_rows=True)
        report, points = loader.report(), Points(loader.state.trace.rows, loader.ref.session_id)
        changes = SessionChanges(report)
        calls, paths = _chosen_calls(args, points, changes), full_paths(args.paths, report.overview.project)
        if args.list:
            remarks = [views.unsaved_remark(each, changes.root_of([])) for each in changes.unsaved(calls, paths)]
            show(changes_by_prompt(report, points, calls, paths, remarks))
            return 0
        diffs = changes.diffs(calls, paths)
    root = changes.root_of(diffs)
    if not args.raw:
        diffs = changes.shown(diffs)
    if sys.stdout.isatty():
        show(Pane(views.diff_lines(diffs, root, most=None)))
    else:
        sys.stdout.buffer.writelines(patch.file_patch(diff, root) for diff in diffs if _fits_patch(diff, root))
        sys.stdout.flush()
        for line in dict.fromkeys(_left_out_of_patch(diffs, root)):
            note(one_line(line))
    caveats = list(_caveats(changes, calls, paths, root))
    for line in caveats:
        note(one_line(line))
    if not (diffs or caveats):
        note(why_no_files(report.overview))
    return 0


def _chosen_calls(args: Namespace, points: Points, changes: SessionChanges) -> set[str] | None:
    if args.prompt is not None:
        return points.of_prompt(args.prompt)
    if args.call is None:
        return None
    if args.call.startswith(RESTORE_PREFIX):
        return {restores_from(args.call, changes.restores)[0].call_id}
    return {points.call_named(args.call).id}


def _fits_patch(diff: FileDiff, root: str) -> bool:
    in_tree = inside(diff.path, root) and inside(diff.old_path, root) and "/.git/" not in diff.path
    return in_tree and not diff.missing


def _left_out_of_patch(diffs: list[FileDiff], root: str) -> Iterator[str]:
    if root == "/" and diffs:
        yield "none of these files is in the project, so the patch names them from /"
    for diff in diffs:
        name = short_path(diff.path, root)
        if diff.missing:
            yield f"not in the patch: {name} was {diff.change}, but {diff.missing}"
        elif not _fits_patch(diff, root):
            yield f"not in the patch: {name} was {diff.change}, and is not in the working tree"
        elif diff.hides_its_bytes:
            yield f"not in the patch: {name} was {diff.change}, and is binary. Only --raw has its bytes"
        yield from (f"{name}: {remark}" for remark in diff.remarks)


def _caveats(changes: SessionChanges, calls: set[str] | None, paths: list[str], root: str) -> Iterator[str]:
    unknown = [short_path(path, root) for path in changes.without_diff(calls, paths)]
    if changes.is_partial(calls):
        yield views.PARTIAL
    if unknown:
        more = f", and {len(unknown) - MOST_NAMED:,} more" if len(unknown) > MOST_NAMED else ""
        yield f"partial: commands that have no checkpoint changed {', '.join(unknown[:MOST_NAMED])}{more}"
    yield from (f"some changes may be missing: {gap}" for gap in changes.gaps(calls))
    yield from (views.unsaved_remark(each, root) for each in changes.unsaved(calls, paths))
