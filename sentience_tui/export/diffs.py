"""A session's diffs for the HTML export: masked, and cut to a size that a page can carry."""

from itertools import islice
from typing import NamedTuple

from sentience_engine.analysis.report import Report
from sentience_engine.checkpoints.net import FileDiff
from sentience_engine.rules.scope import inside, normalise
from sentience_engine.sessions.changes import SessionChanges
from sentience_tui.views import diffs as views
from sentience_tui.views.syntax import Highlighter
from sentience_tui.views.text import count

MOST_FILES = 100
MOST_LINES_IN_A_FILE = 400
MOST_LINES = 5000
NOT_SHARED = "its content is left out, since it is ignored by git or outside the project"


class ShownDiff(NamedTuple):
    name: str
    change: str
    counts: str
    remarks: list[str]
    lines: list[views.CodeLine]


class Diffs(NamedTuple):
    files: list[ShownDiff]
    notes: list[str]


def diffs_of(report: Report) -> Diffs:
    changes = SessionChanges(report)
    listed = {file.path for file in report.files}
    found = [diff for diff in changes.diffs() if diff.path in listed or not (diff.ignored or diff.from_log)]
    root = changes.root_of(found)
    if root == "/":
        root = normalise(report.overview.project or "/")
    files, room, highlighter = [], MOST_LINES, Highlighter()
    for diff in changes.shown(found[:MOST_FILES]):
        files.append(_shown(diff, root, min(room, MOST_LINES_IN_A_FILE), highlighter))
        room -= len(files[-1].lines)
    notes = []
    if changes.is_partial() or changes.without_diff():
        notes.append(views.PARTIAL.capitalize())
    if len(found) > MOST_FILES:
        notes.append(f"{count(len(found) - MOST_FILES, 'more file')} changed.")
    return Diffs(files, notes)


def _shown(diff: FileDiff, root: str, room: int, highlighter: Highlighter) -> ShownDiff:
    heading, remarks = views.heading(diff, root), views.remarks(diff)
    lines = []
    # A report gets passed around, and these are the files that their owner keeps to themselves.
    if diff.ignored or not (root and inside(diff.path, root)):
        remarks.append(NOT_SHARED)
    else:
        lines = list(islice(views.code_lines(diff, highlighter), room + 1))
    if len(lines) > room:
        remarks.append("cut short; `sentience diff` prints it whole")
    counts = "".join(text for text, _ in heading.right).strip()
    return ShownDiff(heading.body[0], diff.change, counts, remarks, lines[:room])
