"""Full Trace: a line for each row."""

from collections.abc import Iterable

from sentience_engine.analysis.report import Finding, Overview, Report, Row
from sentience_engine.analysis.titles import gist
from sentience_engine.analysis.trace_filter import nested
from sentience_engine.model.events import BEFORE_CAPTURE, CAPTURED, RECONSTRUCTED
from sentience_tui.views.pane import Line, Pane, Span, sentence
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import duration, fit, listed, local, short_path

TOOL_WIDTH = 10
_KINDS = {  # label and style
    "prompt": ("Prompt", "accent"),
    "command": ("Command", "accent"),
    "remark": ("You", "accent"),
    "declaration": ("Declared", "accent"),
    "task": ("Task", "accent"),
    "scheduled": ("Scheduled", "accent"),
    "gap": ("Gap", "medium"),
    "api-error": ("API error", "bad"),
    "changes": ("Files", "muted"),
    "interruption": ("Stopped", "medium"),
}
_OUTCOMES = {"ok": ("✓", "good"), "failed": ("failed", "bad"), "unknown": ("?", "muted"), "": ("", "")}


def findings_by_row(report: Report) -> dict[int, Finding]:
    """The worst finding that each row is part of, by the row's index."""
    return {index: each for each in reversed(report.findings) for index in each.events}


def flagged_rows(report: Report) -> dict[int, str]:
    """The severities of those."""
    return {index: finding.severity for index, finding in findings_by_row(report).items()}


def trace(rows: Iterable[Row], report: Report) -> Pane:
    if not rows:
        return Pane([sentence("No prompts or calls.", "muted")])
    findings = findings_by_row(report)
    return Pane(_line(row, report.overview, findings.get(row.index)) for row in nested(list(rows), report.subagents))


def trace_line(row: Row, report: Report, severity: str | None) -> Line:
    """One row by itself. `severity` is what `flagged_rows` has for it."""
    findings = report.findings if severity else []
    return _line(row, report.overview, next((each for each in findings if row.index in each.events), None))


def _line(row: Row, overview: Overview, finding: Finding | None) -> Line:
    label, style = label_of(row)
    left = (
        (f" {local(row.time, '%H:%M:%S'):8}", "muted"),
        (f" {SEVERITY_GLYPHS[finding.severity]} ", finding.severity) if finding else ("   ", ""),
        ("│ " if row.agent else "", "muted"),
        (fit(label[:100], TOOL_WIDTH - 2 * bool(row.agent)) + " ", style or "heading"),
    )
    extra = ((f"  {finding.title}", finding.severity),) if finding else ()
    right = origin_remark(row, overview)
    if row.kind == "call":
        outcome, colour = outcome_of(row, overview)
        took = "" if row.duration_ms is None else duration(row.duration_ms / 1000)
        right += [(f"  {outcome}", colour), (f" {took:>7}", "muted")]
    body = subject_of(row, overview.project), style
    return Line(left, body, tuple(right), ("row", str(row.index)), keep_end=row.system == "filesystem", extra=extra)


def label_of(row: Row) -> Span:
    if row.kind == "call":
        return row.tool.rpartition("__")[2], ""
    if row.kind == "declaration" and row.traits:
        return _KINDS.get(row.traits[0], _KINDS["task"])
    return _KINDS.get(row.kind, ("", "muted"))


def subject_of(row: Row, project: str | None) -> str:
    """The command, path or words that stand for a row."""
    if row.kind == "prompt":
        return gist(row.target)
    text = short_path(row.target, project) or row.system
    if row.kind == "changes":
        text += ": " + listed([short_path(path, project) for path in row.changes], 10)
    return text


def origin_remark(row: Row, overview: Overview) -> list[Span]:
    """Marks a row that was not observed, in a session where others were."""
    if row.origin == BEFORE_CAPTURE or (row.origin == RECONSTRUCTED and overview.origin == "mixed"):
        return [(f"  {row.origin.replace('_', ' ')}", "muted")]
    return []


def outcome_of(row: Row, overview: Overview) -> Span:
    """A test run is judged by its verdict, as a pipe hides its exit code."""
    if row.tests == "failed":
        return "tests failed", "bad"
    if row.tests and row.outcome == "ok":
        return ("tests ✓", "good") if row.tests == "passed" else ("tests ?", "medium")
    if row.outcome == "unknown" and row.origin == CAPTURED and overview.state in ("working", "waiting"):
        return "…", "accent"
    return _OUTCOMES.get(row.outcome, (row.outcome, "medium"))
