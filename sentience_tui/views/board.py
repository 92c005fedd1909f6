"""The sessions board: each session with its state, agent, project, title, outcome, findings, cost and age."""

from collections import Counter

from sentience_engine.analysis.report import Overview, Report, Row
from sentience_tui.views.outcome import headline
from sentience_tui.views.pane import Line, Pane, Span, sentence
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.summary import name_of, title_of
from sentience_tui.views.text import age, cells, count, fit, money
from sentience_tui.views.trace import trace_line

Cells = dict[str, list[Span]]

ROOMY = 100
_COLUMNS = ("State", "Agent", "Project", "Title", "Outcome", "Focus", "Calls", "Cost", "Active")
_HEADINGS: Cells = {column: [(column, "muted")] for column in _COLUMNS} | {"State": [("  State", "muted")]}
_LEAST_WIDTHS = {"Active": 70, "Outcome": ROOMY, "Calls": 130}
_STATES = {"waiting": ("◆", "medium"), "working": ("▸", "good"), "idle": ("‖", ""), "ended": (" ", "muted")}


def board_header(sessions: list[Overview], now: float) -> Pane:
    states = Counter(each.state_at(now) for each in sessions)
    right = [(f"  {states[state]:,} {_words(state)}", style) for state, (_, style) in _STATES.items() if states[state]]
    return Pane([Line((("Sentience", "accent"), (" · ", "muted")), (count(len(sessions), "session"), ""), (*right,))])


def board(sessions: list[Overview], now: float, width: int) -> Pane:
    """Sessions that need the user come first, then the busy ones, then the rest by when they were last active."""
    if not sessions:
        return Pane([sentence("No sessions yet. Run `sentience init claude-code` in a project, or press i to import.")])
    recent = sorted(sessions, key=lambda each: each.last_active or "", reverse=True)
    ordered = sorted(recent, key=lambda each: {"waiting": 0, "working": 1}.get(each.state_at(now), 2))
    rows = [_HEADINGS, *(_cells(each, now, width) for each in ordered)]
    sizes = {column: max(_length(row[column]) for row in rows) for column in _HEADINGS}
    sizes["Project"] = min(sizes["Project"], width // 6)
    shown = [column for column in _HEADINGS if width >= _LEAST_WIDTHS.get(column, 0)]
    if len({each.source for each in sessions}) < 2:
        shown.remove("Agent")
    lines = [_line(row, shown, sizes) for row in rows]
    linked = (line._replace(link=("session", each.session_id)) for line, each in zip(lines[1:], ordered, strict=True))
    return Pane([lines[0], *linked])


def _cells(overview: Overview, now: float, width: int) -> Cells:
    state, totals = overview.state_at(now), overview.totals
    glyph, style = _STATES[state]
    price = money(totals.cost_usd, totals.unpriced_tokens) if totals.tokens.total else ""
    return {
        "State": [(f"{glyph} {_words(state) if width >= ROOMY else state}", style)],
        "Agent": [(overview.source, "muted")],
        "Project": [(name_of(overview), "accent")],
        "Title": [(title_of(overview), "" if overview.title else "muted")],
        "Outcome": [headline(overview, now)],
        "Focus": _findings(overview),
        "Calls": [(f"{totals.tool_calls:,}", "muted")],
        "Cost": [(price, "")],
        "Active": [(age(overview.last_active, now), "muted")],
    }


def _line(row: Cells, shown: list[str], sizes: dict[str, int]) -> Line:
    """The title takes the room that the columns on its two sides leave."""
    title = shown.index("Title")
    left: list[Span] = [(" ", "")]
    for column in shown[:title]:
        [(text, style)] = row[column]
        left.append((fit(text, sizes[column]) + "  ", style))
    right: list[Span] = []
    for column in shown[title + 1 :]:
        padding = (" " * (sizes[column] - _length(row[column])), "")
        right += [("  ", ""), *row[column], padding] if column == "Outcome" else [("  ", ""), padding, *row[column]]
    return Line(tuple(left), row["Title"][0], tuple(right))


def _length(spans: list[Span]) -> int:
    return sum(cells(text) for text, _ in spans)


def _words(state: str) -> str:
    return "waiting for you" if state == "waiting" else state


def _findings(overview: Overview) -> list[Span]:
    found = [(f" {SEVERITY_GLYPHS[each]}{n}", each) for each, n in overview.finding_counts.items() if n]
    unsure = overview.gaps or overview.damaged_lines or overview.source == "governor"
    return found or [("?", "medium") if unsure else ("✓", "good")]


def merged_line(row: Row, report: Report, severity: str | None, width: int) -> Line:
    """A row among those of other sessions. The id's end tells them apart, as some ids begin with the time."""
    overview, line = report.overview, trace_line(row, report, severity)
    name = ((f" {fit(name_of(overview), min(width // 10, 14))}", "accent"), (f" {overview.session_id[-4:]:4}", "muted"))
    return line._replace(left=(*name, *line.left))
