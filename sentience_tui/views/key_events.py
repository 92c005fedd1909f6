"""Key Events: an account of the work, prompt by prompt."""

from collections.abc import Iterator

from sentience_engine.analysis.report import Overview, Report
from sentience_tui.views.account import Entry, account, shortened, with_days
from sentience_tui.views.pane import Line, Pane, Span, sentence, separated
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import count, fit, local, money
from sentience_tui.views.trace import origin_remark

SCREENFUL = 24
MOST_ENTRIES = 300
LABEL_WIDTH = 9


def key_events(report: Report) -> Pane:
    entries = account(report)
    if len(entries) > SCREENFUL:  # the prompts' figures say the same in brief
        entries = [entry for entry in entries if entry.kind != "detail"]
    entries, left_out = shortened(entries, MOST_ENTRIES)
    lines = [line for day, entry in with_days(entries) for line in _lines(day, entry, report.overview)]
    if left_out:
        lines.append(sentence(f"Full Trace has {count(left_out, 'more key event')}.", "muted"))
    return Pane(lines or [sentence("No prompts, changes or findings.", "muted")])


def _lines(day: str, entry: Entry, overview: Overview) -> Iterator[Line]:
    if day:
        yield Line(((" ", ""),), (day, "heading"))
    right: list[Span] = []
    if entry.repeats > 1:
        right.append((f" ×{entry.repeats:,}", "muted"))
    right += origin_remark(entry.row, overview)
    if entry.figures:
        right += [("  ", ""), *separated(entry.figures)]
    if entry.cost:
        right.append((f" {money(entry.cost):>7}", "muted"))
    style = {"prompt": "accent", "event": ""}.get(entry.kind, "muted")
    extra = ((f"  {entry.finding}", entry.severity),) if entry.finding else ()
    text = " ".join(entry.text.split())
    yield Line(_margin(entry), (text, style), tuple(right), ("row", str(entry.row.index)), extra=extra)


def _margin(entry: Entry) -> tuple[Span, ...]:
    time = (f" {local(entry.row.time, '%H:%M'):5} ", "muted")
    mark = (f"{SEVERITY_GLYPHS.get(entry.severity, ' ')} ", entry.severity)
    if entry.kind in ("prompt", "folded"):
        return time, mark if entry.severity else ("› ", entry.label[1])
    label, style = entry.label
    return time, ("  ", ""), mark, (f"{fit(label[:100], LABEL_WIDTH)} ", style or "heading")
