"""The sessions board: each session with its state, agent, project, title, findings, cost and age."""

from collections import Counter

from sentience_engine.analysis.report import Overview, Report, Row
from sentience_tui.views.pane import Line, Pane, Span, sentence
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.summary import name_of, title_of
from sentience_tui.views.text import age, cells, count, fit, money
from sentience_tui.views.trace import trace_line

ROOMY = 100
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
    name_width = min(max(7, *(cells(name_of(each)) for each in sessions)), width // 6)
    states = {each.state_at(now) for each in sessions}
    state_width = max(len(_words(state) if width >= ROOMY else state) for state in (*states, "State"))
    findings_width = max(len("Focus"), *(_length(_findings(each)) for each in sessions)) + 1
    agents = {each.source for each in sessions}
    agent_width = max(map(len, ["Agent", *agents])) + 2 if len(agents) > 1 else 0
    age_width = max(len("Active"), *(len(age(each.last_active, now)) for each in sessions))

    def line(state: Span, agent: str, name: Span, title: Span, findings: list[Span], figures: tuple[str, ...]) -> Line:
        left = (
            (f" {state[0]:<{state_width + 2}}  ", state[1]),
            (fit(agent, agent_width) if agent_width else "", "muted"),
            (fit(name[0], name_width) + "  ", name[1]),
        )
        calls, price, when = figures
        padding = " " * (findings_width - _length(findings))
        more = (f" {calls:>7}" if width >= ROOMY else "", "muted")
        last = (f"  {when:>{age_width}}" if width >= 70 else "", "muted")
        return Line(
            left,
            title,
            ((padding, ""), *findings, more, (f" {price:>8}", "" if title[1] != "muted" else "muted"), last),
        )

    heads = (("  State", "muted"), "Agent", ("Project", "muted"), ("Title", "muted"))
    lines = [line(*heads, [("Focus", "muted")], ("Calls", "Cost", "Active"))]
    for each in ordered:
        state, totals = each.state_at(now), each.totals
        glyph, style = _STATES[state]
        price = money(totals.cost_usd, totals.unpriced_tokens) if totals.tokens.total else ""
        drawn = line(
            (f"{glyph} {_words(state) if width >= ROOMY else state}", style),
            each.source,
            (name_of(each), "accent"),
            (title_of(each), "" if each.title else "muted"),
            _findings(each),
            (f"{totals.tool_calls:,}", price, age(each.last_active, now)),
        )
        lines.append(drawn._replace(link=("session", each.session_id)))
    return Pane(lines)


def _length(spans: list[Span]) -> int:
    return sum(len(text) for text, _ in spans)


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
