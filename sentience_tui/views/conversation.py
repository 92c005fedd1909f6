"""Conversation: prompts, replies and calls in order. A call is one line until it is opened."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sentience_engine.archive.notes import NOTES
from sentience_engine.archive.outline import Entry
from sentience_tui.views.pane import Line, Span
from sentience_tui.views.rendered_markdown import markdown_rows
from sentience_tui.views.text import count, fit, local, one_line, short_path

WIDEST = 120  # longer lines of prose are hard to read
_NARROWEST = 20
_DIFF_STYLES = {"+": "good", "-": "bad", "@": "accent"}
_NESTING = ("  ┆", "muted")
_SPOKEN = ("prompt", "remark", "task", "reply")


class Row(NamedTuple):
    entry: Entry | None  # None between entries
    spans: list[Span]


def conversation_rows(
    entries: Iterable[Entry], project: str, width: int, is_open: Callable[[str], bool]
) -> Iterator[Row]:
    """`is_open` says, by its id, whether a call shows its details and its subagent."""
    width = min(width, WIDEST)
    day = ""
    previous: Entry | None = None
    for entry in entries:
        if not all(map(is_open, entry.parents)):
            continue
        margin = [_NESTING] * min(len(entry.parents), max(width - _NARROWEST, 0) // 3)
        is_new_day = not entry.parents and local(entry.time, "%A %d %B %Y") not in (day, "")
        if previous and (is_new_day or entry.kind in _SPOKEN or previous.kind in _SPOKEN):
            yield Row(None, margin)
        if is_new_day:
            day = local(entry.time, "%A %d %B %Y")
            yield Row(None, [(fit(f" ── {day} ".ljust(width, "─"), width), "muted")])
        for spans in _rows_of(entry, project, width - 3 * len(margin), is_open(entry.id)):
            yield Row(entry, [*margin, *spans])
        previous = entry


def _rows_of(entry: Entry, project: str, width: int, is_open: bool) -> Iterator[list[Span]]:
    if entry.kind == "reply":
        for position, spans in enumerate(markdown_rows(entry.text, max(width - 3, 1))):
            yield [("   " if position else " ● ", "muted"), *spans]
        return
    if entry.kind in ("prompt", "remark", "task"):
        lines = _prompt(entry)
    elif entry.kind == "compaction":
        lines = iter([Line((("   ", ""),), (entry.text, "muted"))])
    else:
        lines = _call(entry, project, is_open)
    for line in lines:
        yield from line.layout(width)


def _prompt(entry: Entry) -> Iterator[Line]:
    who, style = ("You", "accent") if entry.role == "user" else ("Task", "muted")
    bar = (" ▌ ", style)
    number = f"prompt {entry.prompt} · " if entry.kind == "prompt" and entry.prompt else ""
    yield Line((bar,), (who, "key"), ((number + local(entry.time, "%H:%M"), "muted"),))
    yield from _text(entry.text, "", bar)


def _call(entry: Entry, project: str, is_open: bool) -> Iterator[Line]:
    subject = short_path(entry.text, project)
    left = (("   ▾ " if is_open else "   ▸ ", "muted"), (f"{entry.tool[:30] or 'Subagent'} ", "accent"))
    yield Line(left, (subject, "" if is_open else "muted"), tuple(_remarks(entry)))
    if not is_open:
        return
    bar = ("   │ ", "muted")
    if len(subject) > 2 * _NARROWEST or one_line(subject) != subject:
        yield from _text(subject, "heading", bar)
    yield from _text(entry.arguments, "muted", bar)
    for line in _lines(entry.diff):
        style = _DIFF_STYLES.get(line[:1], "muted")
        yield Line((bar, (line[:1], style)), whole=((line[1:], style),))
    if entry.output in NOTES:
        yield from _text("" if entry.diff else entry.output, "muted", bar)
    else:
        yield from _text(entry.output, "bad" if entry.outcome == "failed" else "", bar)


def _remarks(entry: Entry) -> Iterator[Span]:
    if entry.children:
        yield f"  subagent, {count(entry.children, 'step')}", "muted"
    if entry.diff and entry.outcome == "ok":
        signs = [line[:1] for line in _lines(entry.diff)]
        yield from ((f"  +{signs.count('+')}", "good"), (f" -{signs.count('-')}", "bad"))
    if entry.kind == "call" and entry.outcome != "ok":
        yield (f"  {entry.outcome}", "bad") if entry.outcome else ("  no result", "muted")


def _text(text: str, style: str, margin: Span) -> Iterator[Line]:
    return (Line((margin,), whole=((line, style),)) for line in _lines(text))


def _lines(text: str) -> list[str]:
    text = text.replace("\r\n", "\n").strip("\n")
    return text.expandtabs(4).split("\n") if text else []
