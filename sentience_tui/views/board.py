"""The sessions board: each session with its state, agent, project, title, outcome, findings, cost and age."""

from collections import Counter

from sentience_engine.analysis.report import Overview, Report, Row
from sentience_engine.attention.inbox import Item
from sentience_tui.views.outcome import headline
from sentience_tui.views.pane import Line, Pane, Span, sentence
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.summary import name_of, title_of
from sentience_tui.views.text import age, cells, count, fit, money
from sentience_tui.views.trace import trace_line

Cells = dict[str, list[Span]]

ROOMY = 100
_COLUMNS = ("State", "Agent", "Project", "Title", "Outcome", "Focus", "Calls", "Cost", "Active")
_HEADINGS: Cells = {column: [(column, "muted")] for column in _COLUMNS}
_HEADINGS |= {column: [(f"  {column}", "muted")] for column in ("State", "Title")}
_LEAST_WIDTHS = {"Active": 70, "Outcome": ROOMY, "Calls": 130}
_STATES = {
    "waiting": ("◆", "medium"),
    "working": ("▸", "good"),
    "idle": ("‖", ""),
    "failed": ("!", "bad"),
    "ended": (" ", "muted"),
    "reviewed": (" ", "muted"),
}
_AT_HAND = ("waiting", "working")  # these come first, so none is among those left out
_DOING_STYLES = {"waiting": "medium", "working": "muted"}


def board_header(items: list[Item], left_out: int = 0) -> Pane:
    states = Counter(map(_state_of, items))
    counted = _AT_HAND if left_out else _STATES
    right = [(f"  {states[state]:,} {_words(state)}", _STATES[state][1]) for state in counted if states[state]]
    unread = sum(item.is_unread for item in items)
    if unread:
        right.append((f"  {unread:,} unread", "accent"))
    total = count(len(items) + left_out, "session")
    return Pane([Line((("Sentience", "accent"), (" · ", "muted")), (total, ""), (*right,))])


def board(items: list[Item], now: float, width: int, left_out: int = 0, is_brief: bool = False) -> Pane:
    """Unless it `is_brief`, a session that waits or works has a second line, which says on what."""
    if not items:
        return Pane([sentence("No sessions yet. Run `sentience init claude-code` in a project, or press i to import.")])
    rows = [_cells(item, now, width) for item in items]
    sizes = {column: max(_length(row[column]) for row in (_HEADINGS, *rows)) for column in _HEADINGS}
    sizes["Project"] = min(sizes["Project"], width // 6)
    shown = [column for column in _HEADINGS if width >= _LEAST_WIDTHS.get(column, 0)]
    if len({item.session.source for item in items}) < 2:
        shown.remove("Agent")
    lines = [_line(_HEADINGS, shown, sizes)]
    for item, row in zip(items, rows, strict=True):
        link = ("session", item.session.session_id)
        lines.append(_line(row, shown, sizes)._replace(link=link))
        if not is_brief and item.state in _DOING_STYLES and item.doing:
            said = (item.doing, _DOING_STYLES[item.state])
            lines.append(Line((("     ", ""),), said, link=link, wrap=item.state == "waiting"))
    if left_out:
        lines.append(sentence(f"  {left_out:,} older: Enter shows more.", "muted")._replace(link=("more", "")))
    return Pane(lines)


def _cells(item: Item, now: float, width: int) -> Cells:
    overview = item.session
    state = _state_of(item)
    totals = overview.totals
    glyph, style = _STATES[state]
    title = (f"  {title_of(overview)}", "" if overview.title and state != "reviewed" else "muted")
    if item.is_unread:
        title = (f"• {title_of(overview)}", "number")
    price = money(totals.cost_usd, totals.unpriced_tokens) if totals.tokens.total else ""
    return {
        "State": [(f"{glyph} {_words(state) if width >= ROOMY else state}", style)],
        "Agent": [(overview.source, "muted")],
        "Project": [(name_of(overview), "accent")],
        "Title": [title],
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


def _state_of(item: Item) -> str:
    """An error shows here too, as a narrow board has no room for the outcome."""
    return "failed" if item.session.stopped_on_error and item.state in ("idle", "ended") else item.state


def _length(spans: list[Span]) -> int:
    return sum(cells(text) for text, _ in spans)


def _words(state: str) -> str:
    return "waiting for you" if state == "waiting" else state


def _findings(overview: Overview) -> list[Span]:
    found = [(f" {SEVERITY_GLYPHS[each]}{n}", each) for each, n in overview.finding_counts.items() if n]
    return found or [("?", "medium") if overview.is_incomplete else ("✓", "good")]


def merged_line(row: Row, report: Report, severity: str | None, width: int) -> Line:
    """A row among those of other sessions. The id's end tells them apart, as some ids begin with the time."""
    overview = report.overview
    line = trace_line(row, report, severity)
    name = ((f" {fit(name_of(overview), min(width // 10, 14))}", "accent"), (f" {overview.session_id[-4:]:4}", "muted"))
    return line._replace(left=(*name, *line.left))
