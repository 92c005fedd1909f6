"""The list of sessions, and what an import added to it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sentience_engine.analysis.report import Overview
from sentience_engine.history.filters import project_name
from sentience_engine.model.events import GOVERNOR
from sentience_tui.views.outcome import headline
from sentience_tui.views.pane import Line, Pane, Span, sentence
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import age, bar, cells, count, fit, money, one_line, short_path

if TYPE_CHECKING:
    from sentience_engine.history.importing import Imported

HOW_TO_START = "Record one with `sentience init claude-code`, or bring in past ones with `sentience import`."
# Each column's heading, and the width below which it gives way to the title.
_LEFT = {"#": 80, "Session": 0, "Active": 70, "Project": 50}
_RIGHT = {"Outcome": 80, "Focus": 0, "Events": 100, "Codes": 100, "Cost": 0}


def session_list(sessions: list[Overview], now: float, width: int, more: int = 0, filtered: bool = False) -> Pane:
    """Each session's line links to ("session", its id)."""
    if not sessions:
        return Pane([sentence("No session matches these filters." if filtered else f"No sessions yet. {HOW_TO_START}")])
    headings = {name: (name, "muted") for name in _LEFT | _RIGHT}
    rows = [headings, *(_cells(rank, overview, now) for rank, overview in enumerate(sessions, 1))]
    sizes = {name: max(cells(row[name][0]) for row in rows) for name in headings}
    sizes["Project"] = min(sizes["Project"], width // 7)
    hidden = {name for name, least in (_LEFT | _RIGHT).items() if width < least} | _needless_columns(sessions)

    def line(row: dict[str, Span], title: Span, session_id: str | None) -> Line:
        left = [(f"{fit(row[name][0], sizes[name])}  ", row[name][1]) for name in _LEFT if name not in hidden]
        right = [(f"  {row[name][0]:>{sizes[name]}}", row[name][1]) for name in _RIGHT if name not in hidden]
        return Line(((" ", ""), *left), title, tuple(right), ("session", session_id) if session_id else None)

    lines = [line(headings, ("Title", "muted"), None)]
    lines += [line(row, _title(each), each.session_id) for row, each in zip(rows[1:], sessions, strict=True)]
    return Pane(lines + ([sentence(f"{more:,} more: add --all.", "muted")] if more else []))


def _needless_columns(sessions: list[Overview]) -> set[str]:
    """sentience-governor's columns show only where they say something."""
    needless = set()
    if not any(each.policy_violations or each.advisory_flags for each in sessions):
        needless.add("Codes")
    if not any(each.source == GOVERNOR for each in sessions):
        needless.add("Events")
    if all(each.source == GOVERNOR for each in sessions):
        needless.add("Outcome")
    return needless


def _cells(rank: int, overview: Overview, now: float) -> dict[str, Span]:
    state, totals = overview.state_at(now), overview.totals
    live = {"working": ("working", "good"), "waiting": ("waiting", "medium")}.get(state)
    found = [severity for severity, number in overview.finding_counts.items() if number]
    focus = " ".join(f"{SEVERITY_GLYPHS[severity]}{overview.finding_counts[severity]}" for severity in found)
    if not found and (overview.gaps or overview.damaged_lines):
        focus = "?"
    codes = ""
    if overview.policy_violations or overview.advisory_flags:
        codes = f"⚠ {overview.policy_violations}v/{overview.advisory_flags}a"
    return {
        "#": (str(rank), "muted"),
        "Session": (one_line(overview.session_id[:12]), "muted"),
        "Active": live or (age(overview.last_active, now), "muted"),
        "Project": (one_line(project_name(overview.project)), "accent"),
        "Outcome": headline(overview, now),
        "Focus": (focus, found[0] if found else ""),
        "Events": (f"{overview.events:,}", "muted"),
        "Codes": (codes, "muted"),
        "Cost": (money(totals.cost_usd, totals.unpriced_tokens) if totals.tokens.total else "", ""),
    }


def _title(overview: Overview) -> Span:
    if overview.empty:
        return "empty (transient)", "muted"
    if overview.title:
        return overview.title, ""
    if overview.damaged_lines:
        return count(overview.damaged_lines, "damaged line"), "medium"
    if overview.gaps and not overview.totals.tool_calls:
        return "nothing could be recorded", "medium"
    return "a copy of another session" if overview.copied_turns else "no prompt recorded", "muted"


def import_progress(done: int, total: int) -> str:
    return f"Importing {bar(done / (total or 1), 24)} {done:,} of {count(total, 'session')}"


def import_summary(result: Imported) -> Pane:
    # A path is not wrapped or cut, so that it can be copied.
    looked = [Line(((f" Looked in {short_path(place)}", "muted"),)) for place in result.places[:10]]
    looked += [sentence(f"and {len(result.places) - 10:,} more places", "muted")] if result.places[10:] else []
    if not result.found:
        return Pane([*looked, sentence("No transcripts found. If they are elsewhere: sentience import PATH")])
    ends = {
        "new": result.new,
        "updated": result.updated,
        "unchanged": result.unchanged,
        "empty, so not recorded": result.empty,
        "kept out by your settings": result.excluded,
        "could not be imported": result.failed,
    }
    counts = " · ".join(f"{number:,} {end}" for end, number in ends.items() if number)
    lines = [*looked, sentence(f"{count(result.found, 'session')}: {counts}", "heading")]
    if result.new or result.updated:
        lines.append(sentence("Next: `sentience` to browse them, `sentience usage` for their cost.", "muted"))
    return Pane(lines)
