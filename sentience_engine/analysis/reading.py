"""A session being read: its record, folded as far as it goes, and what only its transcripts have yet."""

import gc
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from sentience_engine import cache
from sentience_engine.analysis.build_report import pulse_of, report_of
from sentience_engine.analysis.forgotten import ForgottenId
from sentience_engine.analysis.policy.results import Pulse
from sentience_engine.analysis.report import Report
from sentience_engine.analysis.session import Session
from sentience_engine.pricing.prices import Prices
from sentience_engine.record.ahead import all_batches
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.events import Event, decode
from sentience_engine.record.reader import RecordChanged, RecordReader, line_at
from sentience_engine.rules.profile.cache import load_policy

WORTH_SAVING_BYTES = 1 << 20


class Reading:
    """With `keep_rows` it holds every row and turn, for a trace. Call `read` again to follow a growing record."""

    def __init__(self, ref: SessionRef, keep_rows: bool = False, copies: frozenset[str] = frozenset()) -> None:
        self.ref, self._keep_rows, self._copies = ref, keep_rows, copies
        self.prices = Prices()
        self.restarts = 0  # how often it had to begin again, as when the record was truncated or replaced
        self._start()

    def _start(self) -> None:
        self.reader = RecordReader(self.ref.path, keep_offsets=self._keep_rows)
        self.session = Session(self.ref.session_id, self._keep_rows, self._copies)
        self._offsets = array("q")
        # The parts of transcripts, skipped by hooks, that are folded in: each one's size, and the policy that judged it
        self._skipped: dict[str, tuple[int, str]] = {}

    def read(self, batches: int | None = None) -> bool:
        """Folds in new events: all, or a few hundred a batch. Returns whether anything changed."""
        before = self.reader.offset
        try:
            with _no_collection():
                for events in islice(iter(self.reader.read, None), batches) if batches else all_batches(self.reader):
                    self._fold(events)
            self.session.forgotten.check()
        except (RecordChanged, ForgottenId):
            self._read_afresh(batches)
            return True
        return self.reader.offset != before

    def _read_afresh(self, batches: int | None = None) -> None:
        self.restarts += 1
        self._start()
        self.read(batches)

    def _fold(self, events: list[Event]) -> None:
        self.session.add(events, self.prices)
        if self._keep_rows:
            own = zip(events, self.reader.offsets, strict=True)
            self._offsets.extend([at for event, at in own if event.session_id == self.ref.session_id])

    def add_unrecorded(self) -> None:
        """Folds in the transcripts' unrecorded part. When the record gets the same events, they count once."""
        self._add_skipped()
        tail = self._unrecorded(with_skipped=False)
        self.session.add(tail, self.prices, recorded=False)
        try:
            self.session.forgotten.check()
        except ForgottenId:
            self._read_afresh()
            self.add_unrecorded()

    def read_all(self) -> "Reading":
        """Everything there is now. Without rows it goes on from the last such reading of this session."""
        key = (self.ref.path, self.ref.session_id, bool(self._copies))
        if not self._keep_rows:
            with _no_collection():
                saved = cache.load("folds", key)
            if saved and saved[0] == (self.prices.stamp, self._copies):
                self.reader, self.session, self._skipped = saved[1:]
        offset, skipped = self.reader.offset, self._skipped
        self.read()
        self._add_skipped()
        grown = self.reader.offset - (0 if self.restarts else offset)
        if not self._keep_rows and (grown > WORTH_SAVING_BYTES or skipped != self._skipped):
            with _no_collection():
                self.session.forget_old_ids()
                cache.save("folds", key, ((self.prices.stamp, self._copies), self.reader, self.session, self._skipped))
        self.add_unrecorded()
        return self

    def report(self) -> Report:
        policy = load_policy(self.session.agent_id)
        with _no_collection():
            return report_of(self.session, self.ref.path, self.reader.damaged, policy, self.prices.error)

    def pulse(self) -> Pulse:
        """With its lists whole."""
        with _no_collection():
            return pulse_of(self.session, self.reader.damaged)

    def line(self, index: int) -> bytes | None:
        """An event as it is written, if rows are kept and the record has it."""
        at = self._offsets[index] if 0 <= index < len(self._offsets) else -1
        return line_at(self.ref.path, at) if at >= 0 else None

    def _add_skipped(self) -> None:
        """Reads a months-old conversation's earlier part once, not at every look."""
        source = self._source()
        skipped = {path: (size, source.policy_stamp) for path, size in source.skipped.items()} if source else {}
        if skipped == self._skipped:
            return
        if self._skipped or self.session.forgotten:  # either may hold ids of that part, which has changed
            self._read_afresh()
        if skipped:
            tail = {_identity(event) for event in self._unrecorded(with_skipped=False)}
            earlier = [event for event in self._unrecorded(with_skipped=True) if _identity(event) not in tail]
            self.session.add(earlier, self.prices, recorded=False)
        self._skipped = skipped

    def _unrecorded(self, with_skipped: bool) -> list[Event]:
        lines: list[bytes] = []
        # A call whose hook ran while the transcript was being read would look like one that hooks had missed.
        for _ in range(3):
            source = self._source()
            lines = source.lines(with_skipped) if source else []
            if not lines or not self.read():
                break
        return list(map(decode, lines))

    def _source(self) -> Any:
        if self.session.source != "claude-code":
            return None
        from sentience_engine.capture.unrecorded import Unrecorded

        return Unrecorded(self.ref, self.session.transcript, may_have_moved=self.session.state != "ended")


def _identity(event: Event) -> tuple[str | None, ...]:
    payload = event.payload
    return event.event_type, payload.tool_use_id, payload.llm_turn_id, payload.line_id, payload.gap_id


@contextmanager
def _no_collection() -> Iterator[None]:
    """A fold makes many objects and no cycles, so collecting during one only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
