"""Folds one session's events, in order and in any number of pieces. It reads no file and no clock."""

from collections.abc import Iterable, Iterator
from typing import Any

from sentience_engine.analysis.findings import Hit
from sentience_engine.analysis.forgotten import Forgotten
from sentience_engine.analysis.handlers import HANDLERS, PROFILE_KEYS
from sentience_engine.analysis.part import Part
from sentience_engine.analysis.repeats import Repeats
from sentience_engine.analysis.report import UNRECORDED, Row, Turn
from sentience_engine.analysis.story import Story
from sentience_engine.pricing.prices import Prices
from sentience_engine.record.events import Event, Numbered
from sentience_engine.record.format import BEFORE_CAPTURE, CAPTURED

_FROM_CAPTURE = (CAPTURED, BEFORE_CAPTURE, None)  # origins that only a hook gives; sentience-governor gave none


class Session:
    """Events go to their part's ledger and meter, and each to its handler, which keeps the rest up to date."""

    def __init__(self, session_id: str, keep_rows: bool = False, copies: frozenset[str] = frozenset()) -> None:
        self.session_id = session_id
        self.counted, self.before_capture = Part(), Part()
        self.story = Story(keep_rows)
        self.repeats = Repeats(copies)
        self.forgotten = Forgotten()
        self.events = self.events_before_capture = self.mistyped = self.trees_not_compared = 0
        self.origins: set[str] = set()  # of the prompts, calls and turns
        self.source = "governor"
        self.state = "working"
        self.is_claude_code = self.declared = self.was_captured = False
        self.agent_id = self.project = self.transcript = self.profile_error = ""
        self.folders: tuple[str, ...] = ()
        self.titles: dict[str, tuple[str, str]] = {}  # the time and text of the best candidate of each kind
        self.profile: dict[str, Any] = dict.fromkeys(PROFILE_KEYS)
        self.gaps: list[str] = []
        self.quality: Row | None = None
        self._unrecorded = UNRECORDED + 1
        self._has_two_parts = False

    @property
    def trace(self) -> list[Row]:
        return self.story.rows_before_capture + self.story.rows

    @property
    def turns(self) -> dict[str, Turn]:
        return self.before_capture.meter.turns | self.counted.meter.turns

    def hits(self, finished: bool) -> list[Hit]:
        return self.story.watch.all_hits(finished, self.before_capture.trail)

    def add(self, events: Iterable[Event], prices: Prices, recorded: bool = True) -> None:
        session_id = self.session_id
        own = [event for event in events if event.session_id == session_id]
        self.forgotten.note(own)
        numbered = list(enumerate(own, self.events if recorded else self._unrecorded))
        for part, run in self._runs(numbered):
            self._fold(part, self.repeats.fresh(run), prices)
        if recorded:
            self.events += len(own)
            if self._has_two_parts:
                self.events_before_capture += [event.origin for event in own].count(BEFORE_CAPTURE)
        else:
            self._unrecorded += len(own)

    def forget_old_ids(self) -> None:
        for holder in (self.repeats, self.counted.ledger, self.before_capture.ledger):
            holder.forget_old(self.forgotten)

    def _fold(self, part: Part, events: Numbered, prices: Prices) -> None:
        """Each step takes all the events before the next begins, which the CPU does much faster than one by one."""
        self.mistyped += len([event for _, event in events if event.mistyped])
        part.note_times([event.timestamp_utc for _, event in events])
        kinds = part.ledger.kinds.count(events)
        changes = part.ledger.add(events, kinds)
        for (index, event), kind in zip(events, kinds, strict=True):
            if kind.role in HANDLERS:
                HANDLERS[kind.role](self, event, index, part)
        part.meter.add(changes, prices, self.story.keep_rows)

    def _runs(self, events: Numbered) -> Iterator[tuple[Part, Numbered]]:
        """Splits events by part. A run must be folded before the next is asked for, as it may decide what follows."""
        origins = {event.origin for _, event in events}
        self._has_two_parts |= BEFORE_CAPTURE in origins
        if not self._has_two_parts and (self.was_captured or origins.isdisjoint(_FROM_CAPTURE)):
            yield self.counted, events
            return
        part, run = self.counted, Numbered()
        for index, event in events:
            begins_capture = not self.was_captured and event.origin in _FROM_CAPTURE
            if begins_capture or self._part_of(event) is not part:
                yield part, run
                if begins_capture:
                    self._begin_capture(index if index < UNRECORDED else self.events)
                part, run = self._part_of(event), []
            run.append((index, event))
        yield part, run

    def _part_of(self, event: Event) -> Part:
        """A turn's correction and a call's result go where the turn or the call went."""
        payload = event.payload
        if payload.llm_turn_id:
            for part in (self.counted, self.before_capture):
                if part.ledger.id_of(event) in part.ledger.turns:
                    return part
        call = self.story.calls.get(payload.tool_use_id or "") if payload.outcome else None
        return self.before_capture if (call or event).origin == BEFORE_CAPTURE else self.counted

    def _begin_capture(self, events: int) -> None:
        """Whatever was imported until now turns out to have come before capture."""
        self.was_captured = True
        if self.origins:
            self._has_two_parts = True
            self.before_capture, self.counted, self.origins = self.counted, Part(), {BEFORE_CAPTURE}
            self.events_before_capture = events
            self.story.capture_began(self.before_capture.trail)
            for turn in self.before_capture.meter.turns.values():
                turn.origin = BEFORE_CAPTURE
