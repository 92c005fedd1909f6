"""Files: each file that changed with its line counts, one file's net diff, and the changes by prompt."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sentience_engine.analysis.report import ChangedFile, Overview, Report, Row
from sentience_engine.model.events import GOVERNOR
from sentience_engine.rules.scope import inside
from sentience_tui.views.changes import how_changed, number_of, path_of
from sentience_tui.views.diffs import LETTERS, PARTIAL, diff_lines, line_counts
from sentience_tui.views.pane import BLANK, Line, Pane, Span, sentence
from sentience_tui.views.text import count, fit, local, short_path
from sentience_tui.views.trace import TOOL_WIDTH, label_of

if TYPE_CHECKING:
    from sentience_engine.checkpoints.net import FileDiff
    from sentience_engine.sessions.points import Points

CALLS_SHOWN = 3
CALLS_IN_DETAIL = 20
MOST_FILES = 2000
_LONGEST_SAYING = 300


def files(report: Report, calls: Mapping[str, Row]) -> Pane:
    if not report.files:
        return Pane([sentence(why_no_files(report.overview), "muted")])
    lines = [line for file in report.files[:MOST_FILES] for line in _file(file, report.overview.project, calls)]
    if len(report.files) > MOST_FILES:
        lines.append(sentence(f"{len(report.files) - MOST_FILES:,} more. Find one with / and file:NAME.", "muted"))
    return Pane(lines + _unlisted(report))


def why_no_files(overview: Overview) -> str:
    if overview.source == GOVERNOR:
        return "This record holds no paths."
    if overview.paths_not_stored:
        return "What changed is not known: this session was recorded with store_text off."
    return "No file was changed."


def file_detail(
    file: ChangedFile, diffs: Sequence[FileDiff], calls: Sequence[tuple[Row, str]], project: str | None
) -> Pane:
    """A file's net diff, and its last calls, each with what the agent said before it."""
    lines = list(diff_lines(diffs, project)) or [_file_line(file, project)._replace(link=None)]
    if any(diff.from_log for diff in diffs):
        lines.insert(1, sentence(PARTIAL, "muted", ("   ", "")))
    elif file.partial:
        lines.insert(1, sentence("A command changed it, and there is no checkpoint of that.", "muted", ("   ", "")))
    elif not diffs:
        lines.append(sentence("It is as it was before the session.", "muted", ("   ", "")))
    if calls:
        last = f", the last {len(calls)} of {len(file.calls):,}" if len(file.calls) > len(calls) else ""
        lines += [BLANK, Line(((" ", ""),), (f"Calls{last}", "heading"))]
    already_said = ""
    for row, said in calls:
        if said and said != already_said:
            cut = said if len(said) <= _LONGEST_SAYING else f"…{said[-_LONGEST_SAYING:]}"
            lines.append(sentence(" ".join(cut.split()), "", (" │ ", "muted")))
        already_said = said
        lines.append(_call_line(row, file.path))
    return Pane(lines)


def changes_by_prompt(
    report: Report, points: Points, calls: Collection[str] | None, paths: Sequence[str], remarks: Sequence[str]
) -> Pane:
    """The calls that changed files under their prompts, with the numbers that `diff` and `restore` take."""
    changed: dict[str, list[ChangedFile]] = {}
    for file in report.files:
        if not paths or any(inside(file.path, path) for path in paths):
            for call in file.calls:
                changed.setdefault(call, []).append(file)
    lines, last_prompt = [], 0
    for number, row in enumerate(points.calls, 1):
        if row.id not in changed or (calls is not None and row.id not in calls):
            continue
        prompt = points.prompt_of[row.id]
        if prompt != last_prompt:
            lines.append(Line(((f"prompt {prompt}  ", "accent"),), (points.prompts[prompt - 1].target, "heading")))
        last_prompt = prompt
        lines.append(_numbered_call(number, row, changed[row.id], report.overview.project))
    lines += _unlisted(report)
    lines += [sentence(f"{remark}.", "muted") for remark in remarks]
    nothing = "No call changed a file." if report.files else why_no_files(report.overview)
    return Pane(lines or [sentence(nothing, "muted")])


def _unlisted(report: Report) -> list[Line]:
    if not report.unlisted_files:
        return []
    more = count(report.unlisted_files, "more file")
    return [sentence(f"In the whole session, {more} changed: too many for the record to name.", "muted")]


def _numbered_call(number: int, row: Row, changed: list[ChangedFile], project: str | None) -> Line:
    listed = ", ".join(path_of(file, project) for file in changed)
    left = ((f"  call {number:<5}", "muted"), (_tool(row), ""))
    if row.system == "filesystem":
        return Line(left, (listed, ""), keep_end=True)
    if len(listed) >= 40:
        listed = number_of([file.kind for file in changed])
    return Line(left, (row.target, ""), ((f"  {listed}", "muted"),))


def _file(file: ChangedFile, project: str | None, calls: Mapping[str, Row]) -> Iterator[Line]:
    heading = _file_line(file, project)
    yield heading
    for call in file.calls[-CALLS_SHOWN:]:
        if call in calls and calls[call].target != file.path:  # an edit would only repeat the path
            yield _call_line(calls[call], file.path)._replace(link=heading.link)


def _file_line(file: ChangedFile, project: str | None) -> Line:
    letter, style = LETTERS[file.change]
    name = path_of(file, project)
    if file.renamed_from:
        name = f"{short_path(file.renamed_from, project)} → {name}"
    if file.unchanged:
        right: tuple[Span, ...] = ((f"  as it was before  {how_changed(file)}", "muted"),)
        return Line(((" = ", "muted"),), (name, "muted"), right, ("file", file.path), keep_end=True)
    remark = how_changed(file) + (", partial" if file.partial and file.added is not None else "")
    right = (*line_counts(file.added, file.removed), (f"  {remark}", "muted"))
    return Line(((f" {letter} ", style),), (name, "accent"), right, ("file", file.path), keep_end=True)


def _call_line(row: Row, path: str) -> Line:
    left = ((f"   {local(row.time, '%H:%M:%S'):8}  ", "muted"), (_tool(row), ""))
    right = (("  tests failed", "bad"),) if row.tests == "failed" else ()
    return Line(left, ("" if row.target == path else row.target, ""), right)


def _tool(row: Row) -> str:
    return f"{fit(label_of(row)[0][:100], TOOL_WIDTH)} "
