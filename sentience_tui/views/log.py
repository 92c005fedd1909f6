"""A line for each event of a record, for `tail` in a pipe and for the raw trace."""

from collections import OrderedDict

from sentience_engine.analysis.findings.catalog import Rule, rule_named
from sentience_engine.model import events
from sentience_engine.record.encode import type_name
from sentience_tui.views.pane import Line, Span
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import count, duration, fit, local, one_line

TYPE_WIDTH = 20
CALLS_REMEMBERED = 1000
# The first of these fields that an event has says most about it.
_TELLING_FIELDS = ("text", "reason", "error", "title", "description", "type", "project", "agent_id", "tool", "status")


def event_line(event: events.Event) -> Line:
    """It marks what the event's own facts show. Findings that need the whole session are Focus's to tell."""
    sign: Span = ("   ", "")
    extra: tuple[Span, ...] = ()
    if rule := _rule_broken_by(event):
        sign = (f" {SEVERITY_GLYPHS[rule.severity]} ", rule.severity)
        extra = ((f"  {rule.title}", rule.severity),)
    left: tuple[Span, ...] = (
        (f" {local(event.time, '%H:%M:%S'):8}", "muted"),
        sign,
        (fit((type_name(event) or "no type")[:100], TYPE_WIDTH) + " ", "accent"),
        ("│ " if event.agent else "", "muted"),
    )
    failed = isinstance(event, events.CallFinished) and event.outcome == "failed"
    return Line(left, (_gist(event), "bad" if failed else ""), extra=extra)


def _rule_broken_by(event: events.Event) -> Rule | None:
    if isinstance(event, events.CallFinished) and event.ran_as:
        event = event.ran_as
    if isinstance(event, events.Prompted | events.Remarked) and event.risks:
        return rule_named(event.risks[0])
    if not isinstance(event, events.CallStarted):
        return None
    if event.risks:
        return rule_named(event.risks[0][0])
    if event.outside and not event.in_declared_scope:
        return rule_named("outside-project")
    return None


def _gist(event: events.Event) -> str:
    if isinstance(event, events.CallStarted):
        return f"{event.tool} {event.target or event.system}"
    if isinstance(event, events.CallFinished):
        took = "" if event.duration_ms is None else f" in {duration(event.duration_ms / 1000)}"
        return ": ".join(filter(None, [event.outcome + took, event.error]))
    if isinstance(event, events.TurnUsage):
        return f"turn of {count(sum(event.counts or ()), 'token')}, {event.model or 'model not known'}"
    if isinstance(event, events.FilesChanged):
        return ", ".join(event.changes)
    if isinstance(event, events.Unknown):
        return event.call_id
    return next(filter(None, (getattr(event, field, "") for field in _TELLING_FIELDS)), event.call_id)


class EventLog:
    """Whole lines, for grep: nothing is cut, and a result names its call."""

    def __init__(self, with_session: bool) -> None:
        self._with_session = with_session
        self._calls: OrderedDict[str, str] = OrderedDict()

    def text(self, event: events.Event) -> str:
        line = event_line(event)
        gist = line.body[0]
        if isinstance(event, events.CallStarted):
            self._calls[event.call_id] = gist[:80]
            if len(self._calls) > CALLS_REMEMBERED:
                self._calls.popitem(last=False)
        elif isinstance(event, events.CallFinished) and (call := self._calls.pop(event.call_id, None)):
            gist += f"  ({call})"
        session = [f"{event.session_id[:12]:12} "] if self._with_session else []
        parts = [*(text for text, _ in line.left), gist, *(text for text, _ in line.extra)]
        return one_line("".join([*session, "".join(parts)[1:]])).rstrip()
