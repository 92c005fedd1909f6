"""All that is known of a session so far. Events come in the order in which they happened, in any number of pieces."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from typing import Any

from sentience_engine.analysis.activity import Activity
from sentience_engine.analysis.causes.context import Arrival
from sentience_engine.analysis.changed_files import ChangedFiles
from sentience_engine.analysis.findings.claims import claims_of
from sentience_engine.analysis.findings.detectors import Detectors
from sentience_engine.analysis.identity import Identity
from sentience_engine.analysis.key_events import KeyEvents
from sentience_engine.analysis.listener import Listeners
from sentience_engine.analysis.outcome.ending import Ending
from sentience_engine.analysis.outcome.present import PresentWork
from sentience_engine.analysis.report import Row
from sentience_engine.analysis.titles import TitlePicker
from sentience_engine.analysis.totals import Part
from sentience_engine.analysis.trace import Trace, add_codes
from sentience_engine.analysis.turn_details import TurnDetails
from sentience_engine.model import events
from sentience_engine.model.events import BEFORE_CAPTURE
from sentience_engine.pricing.prices import Prices

_PROMPT_KINDS = {"human": "prompt", "command": "command"}
_QUALITY_OUTCOMES = {"passed": "ok", "blocked": "failed", "baseline": "", "nothing checked": ""}


class SessionState:
    """Makes each event's row and tells the listeners, and then gives the events to their part's figures.

    With `keep_rows` it also holds every row and every turn.
    """

    def __init__(self, session_id: str, prices: Prices, keep_rows: bool = False) -> None:
        self.session_id = session_id
        self.prices = prices
        self.identity = Identity()
        self.counted = Part(prices)
        self.before_capture = Part(prices)
        self.trace = Trace(keep_rows)
        self.turns = TurnDetails()
        self.activity = Activity()
        self.detectors = Detectors(self.identity)
        self.ending = Ending()
        self.present = PresentWork()
        self.files = ChangedFiles()
        self.key_events = KeyEvents()
        self.has_intent = False
        self.titles = TitlePicker()
        self.given_title = ""  # by the client
        self.gaps: list[str] = []
        self.unknown_lines: Counter[str] = Counter()  # of the log, by kind
        self.client_cost_usd: float | None = None
        self.quality: Row | None = None
        self._listeners = Listeners(
            [self.activity, self.ending, self.present, self.detectors, self.files, self.key_events]
        )
        self._early_results: dict[str, events.CallFinished] = {}  # that came before their calls

    def add(self, batch: list[events.Event]) -> None:
        for origin, run in groupby(batch, attrgetter("origin")):
            self._add_to(self.before_capture if origin == BEFORE_CAPTURE else self.counted, list(run))

    def _add_to(self, part: Part, run: list[events.Event]) -> None:
        for event in run:
            if handler := _HANDLERS.get(type(event)):
                handler(self, event, part)
        part.add(run, self.turns if self.trace.keep_rows else None)

    def _remark(self, kind: str, event: events.Event, text: str, **details: Any) -> Row:
        row = self.trace.add_remark(kind, event, text)
        for name, value in details.items():
            setattr(row, name, value)
        for hear in self._listeners.remark:
            hear(row, event)
        return row

    def _registered(self, event: events.Registered, part: Part) -> None:
        self.identity.register(event)
        if "POL-002" in event.violations:
            self._remark("registration", event, event.agent_id)

    def _located(self, event: events.Located, part: Part) -> None:
        self.identity.locate(event)

    def _intent(self, event: events.Intent, part: Part) -> None:
        text = (event.text or "").strip()
        if not text:
            return
        self.has_intent = True
        if isinstance(event, events.Prompted):
            row = self._remark(
                _PROMPT_KINDS.get(event.kind, "declaration"), event, text, id=event.line_id or event.prompt_id
            )
            if row.kind == "declaration":
                row.traits = (event.kind,)  # scheduled, or another agent's task
            part.entries.append(Arrival(event.time, event.size or len(text), row))
        else:
            row = self._remark("declaration", event, text, reads=event.scope)
        part.counts[row.kind] += 1
        self.titles.add(row.kind, text)

    def _call_started(self, event: events.CallStarted, part: Part) -> None:
        row = self.trace.add_call(event)
        for hear in self._listeners.call:
            hear(row, event)
        if row.id in self._early_results:
            self._finish(row, self._early_results.pop(row.id), part)

    def _call_finished(self, event: events.CallFinished, part: Part) -> None:
        if row := self.trace.call_of(event):
            self._finish(row, event, part)
        else:
            self._early_results[event.call_id] = event
        if "POL-005" in event.violations:
            self._note_escalation(event)

    def _finish(self, row: Row, event: events.CallFinished, part: Part) -> None:
        if isinstance(event, events.BackgroundFinished) and row.outcome == event.outcome:
            return  # reported twice
        self.trace.finish(row, event)
        part.counts[row.outcome] += 1
        part.entries.append(Arrival(event.time, event.size, row))
        for hear in self._listeners.result:
            hear(row, event)

    def _turn(self, event: events.TurnUsage, part: Part) -> None:
        part.entries.append(part.turns.add(event))
        self.activity.turn(event)
        if not event.from_log:
            self._context(event, part)
        elif event.agent:
            self.trace.see_work_of(event.agent)

    def _context(self, event: events.ContextObserved, part: Part) -> None:
        if event.by_governor and (row := self.trace.call_of(event)):
            add_codes(row, event)
            if event.confirms_call and row.outcome == "unknown":
                row.outcome = "ok"
                self.trace.close(row)
        if "POL-005" in event.violations:
            self._note_escalation(event)

    def _note_escalation(self, event: events.ContextObserved) -> None:
        """In our own record of a coding agent, the secret that was read is a finding already."""
        if event.by_governor or not self.identity.is_coding_agent:
            self._remark("context", event, ", ".join(event.provenance))

    def _memory_written(self, event: events.MemoryWritten, part: Part) -> None:
        if row := self.trace.call_of(event):
            add_codes(row, event)
        if "POL-004" in event.violations and not self.identity.is_coding_agent:  # for which storing things is the job
            self._remark("context", event, event.store)

    def _paused(self, event: events.Stopped | events.PermissionRequested | events.Ended, part: Part) -> None:
        for hear in self._listeners.pause:
            hear(event)
        if not isinstance(event, events.Stopped) or event.agent:
            return
        if event.interrupted:
            self._remark("interruption", event, "Interrupted by the person")
        elif claims_of(event):
            about_tests = any(claim.get("kind") == "tests" for claim in claims_of(event))
            self._remark("claim", event, "Said that the tests pass" if about_tests else "Said that CI passes")

    def _gap(self, event: events.Gap, part: Part) -> None:
        self.gaps.append(event.reason or "An event could not be recorded.")
        self._remark("gap", event, self.gaps[-1])

    def _files_changed(self, event: events.FilesChanged, part: Part) -> None:
        self.detectors.files_changed(event)
        unexplained = self.files.add_comparison(event)
        if not unexplained:
            return
        text = "Changed, cause not known"
        if event.count > len(event.changes):
            text += f", and {event.count - len(event.changes):,} more"
        self._remark("changes", event, text, changes=tuple(unexplained))

    def _quality_checked(self, event: events.QualityChecked, part: Part) -> None:
        words = {
            "blocked": f"{event.blocking:,} blocking",
            "incomplete": "did not finish",
            "baseline": "baseline changed",
        }
        text = f"Quality check: {words.get(event.status, event.status)}"
        row = self._remark("quality", event, text, outcome=_QUALITY_OUTCOMES.get(event.status, "unknown"))
        if row.outcome:
            self.quality = row

    def _compacted(self, event: events.Compacted, part: Part) -> None:
        if not event.agent:
            part.entries.append(event)
        self._remark("compaction", event, f"Context compacted ({event.trigger or 'auto'})")

    def _subagent_started(self, event: events.SubagentStarted, part: Part) -> None:
        self.trace.describe_subagent(event)

    def _api_failed(self, event: events.ApiFailed, part: Part) -> None:
        self._remark("api-error", event, event.error)

    def _unknown(self, event: events.Unknown, part: Part) -> None:
        if event.line_id:
            self.unknown_lines[event.type or "unnamed"] += 1

    def _progressed(self, event: events.CallApproved | events.SubagentStopped, part: Part) -> None:
        self.activity.progress(event)

    def _file_attached(self, event: events.FileAttached, part: Part) -> None:
        self._remark("attachment", event, f"Attached {event.path}", reads=(event.path,))

    def _remarked(self, event: events.Remarked, part: Part) -> None:
        self._remark("remark", event, event.text)

    def _cost_reported(self, event: events.CostReported, part: Part) -> None:
        self.client_cost_usd = event.usd

    def _titled(self, event: events.Titled, part: Part) -> None:
        self.given_title = event.title


_HANDLERS: dict[type[events.Event], Callable[[SessionState, Any, Part], None]] = {
    events.Registered: SessionState._registered,
    events.Located: SessionState._located,
    events.Prompted: SessionState._intent,
    events.Declared: SessionState._intent,
    events.CallStarted: SessionState._call_started,
    events.CallFinished: SessionState._call_finished,
    events.BackgroundFinished: SessionState._call_finished,
    events.TurnUsage: SessionState._turn,
    events.ContextObserved: SessionState._context,
    events.MemoryWritten: SessionState._memory_written,
    events.Stopped: SessionState._paused,
    events.PermissionRequested: SessionState._paused,
    events.Ended: SessionState._paused,
    events.Gap: SessionState._gap,
    events.FilesChanged: SessionState._files_changed,
    events.QualityChecked: SessionState._quality_checked,
    events.Compacted: SessionState._compacted,
    events.SubagentStarted: SessionState._subagent_started,
    events.ApiFailed: SessionState._api_failed,
    events.Unknown: SessionState._unknown,
    events.CallApproved: SessionState._progressed,
    events.SubagentStopped: SessionState._progressed,
    events.FileAttached: SessionState._file_attached,
    events.Remarked: SessionState._remarked,
    events.CostReported: SessionState._cost_reported,
    events.Titled: SessionState._titled,
}
