"""Feeds a session's stream of events to the analysis, and gives its report."""

from collections.abc import Sequence

from sentience_engine.analysis.build_report import outline_of, pulse_of, report_of
from sentience_engine.analysis.policy.results import Pulse
from sentience_engine.analysis.report import Outline, Report
from sentience_engine.analysis.state import SessionState
from sentience_engine.pricing.prices import Prices
from sentience_engine.record.catalog import SessionRef
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.sessions.event_stream import Batch, EventStream, FindCopies
from sentience_engine.sessions.marks import NO_MARK, all_marks
from sentience_engine.sessions.scratch_files import count_scratch
from sentience_engine.system import cache
from sentience_engine.system.garbage import no_collection

WORTH_SAVING_BYTES = 1 << 20


class SessionLoader:
    """Reads one session into `state`. With `keep_rows` that holds every row and turn, for a trace."""

    def __init__(
        self,
        ref: SessionRef,
        keep_rows: bool = False,
        find_copies: FindCopies | None = None,
        copies: frozenset[str] | None = None,
    ) -> None:
        self.ref = ref
        self.stream = EventStream(ref, find_copies, copies, keep_offsets=keep_rows)
        self.state = SessionState(ref.session_id, Prices(), keep_rows)
        self._keep_rows = keep_rows
        self._find_copies = find_copies

    def add(self, batch: Batch) -> None:
        if batch.starts_over:
            self.state = SessionState(self.ref.session_id, Prices(), self._keep_rows)
        with no_collection():
            self.state.add(batch.events)

    def read_record(self) -> None:
        with no_collection():
            for batch in self.stream.recorded():
                self.add(batch)

    def read_unrecorded(self) -> None:
        for batch in self.stream.unrecorded():
            self.add(batch)

    def read_all(self) -> "SessionLoader":
        """Reads everything there is now. Without rows, a long record is read on from where it was last left."""
        if self._keep_rows:
            self.read_record()
        else:
            self._read_record_through_cache()
        self.read_unrecorded()
        return self

    def report(self) -> Report:
        policy = load_policy(self.state.identity.agent_id)
        with no_collection():
            report = report_of(self.state, self.stream.counts(), policy)
        self._complete(report)
        return report

    def outline(self, log_items: Sequence[object] = ()) -> Outline:
        """A part of the report, in a third of the time. `log_items` spares reading the log, should it be needed."""
        outline = outline_of(self.state, self.stream.counts(), load_policy(self.state.identity.agent_id))
        self._complete(outline)
        if outline.files:
            from sentience_engine.sessions.changes import leave_out_undone  # a report is spared loading it

            leave_out_undone(outline, self.state.files.perhaps_undone(), log_items)
        return outline

    def pulse(self) -> Pulse:
        """The pulse with its lists whole."""
        with no_collection():
            return pulse_of(self.state, self.stream.counts())

    def _complete(self, report: Report | Outline) -> None:
        """Adds what the events alone do not tell."""
        overview = report.overview
        overview.title = all_marks().get(self.ref.session_id, NO_MARK).name or overview.title
        count_scratch(report)

    def _read_record_through_cache(self) -> None:
        key = (self.ref.path, self.ref.session_id)
        with no_collection():
            saved: tuple[EventStream, SessionState] | None = cache.load("states", key)
        if saved and self._still_holds(*saved):
            self.stream, self.state = saved
            self.stream.ref = self.ref
        state_before = self.state
        saved_until = self.stream.reader.offset
        self.read_record()
        if self.state is not state_before:  # it started over
            saved_until = 0
        if self.stream.reader.offset - saved_until > WORTH_SAVING_BYTES:
            with no_collection():
                cache.save("states", key, (self.stream, self.state))

    def _still_holds(self, stream: EventStream, state: SessionState) -> bool:
        """Whether a saved reading was made with today's rates, and left out the same copies."""
        if state.prices.stamp != self.state.prices.stamp or stream.find_copies != self._find_copies:
            return False
        if stream.copies is not None and self._find_copies:
            return stream.copies == self._find_copies(self.ref)
        return stream.copies == self.stream.copies
