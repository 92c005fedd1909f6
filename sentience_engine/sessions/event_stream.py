"""The events of one session, for the analysis, the index and the app alike.

They are the record's, then those that only the spool or the log has yet; less repeats, and less what another session
owns; in the order in which they happened; and masked with the secrets that the session gave away only later.
"""

import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from sentience_engine.analysis.report import UNRECORDED, RecordCounts
from sentience_engine.capture.privacy import with_each_text
from sentience_engine.capture.writer_state import secrets_met_by_hooks
from sentience_engine.masking.known import KnownSecrets
from sentience_engine.model.events import (
    BEFORE_CAPTURE,
    CAPTURED,
    GOVERNOR,
    NOT_STORED,
    RECONSTRUCTED,
    CallStarted,
    Event,
    Gap,
    Located,
    Registered,
    TurnUsage,
    lacking_facts,
)
from sentience_engine.model.log import Log
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.record.lines import line_at
from sentience_engine.record.reader import RecordChanged, RecordReader
from sentience_engine.record.unwritten import is_unwritten
from sentience_engine.sessions.deduplication import Deduplication
from sentience_engine.sessions.ordering import Ordering
from sentience_engine.sources.registry import source_named, source_of
from sentience_engine.system import paths

if TYPE_CHECKING:
    from sentience_engine.sessions.review import Review

_UNWRITTEN = "Hooks could write nothing to this session's record, as on a full disk."
_LOCATING = {Located, Registered}

FindCopies = Callable[[SessionRef], frozenset[str]]


class Batch(NamedTuple):
    events: list[Event]
    starts_over: bool = False  # the earlier batches no longer hold, and the session begins again with this one


class EventStream:
    """Gives a session's events in batches. Each reading goes on from the last.

    `copies` holds the ids that another session owns. If it is not given, `find_copies` is asked for it at the first
    event that was not captured, as a captured one is never a copy.
    """

    def __init__(
        self,
        ref: SessionRef,
        find_copies: FindCopies | None = None,
        copies: frozenset[str] | None = None,
        keep_offsets: bool = False,
    ) -> None:
        self.ref = ref
        self.copies = copies
        self.times_replaced = 0  # how often the record turned out to be truncated or replaced
        self.find_copies = find_copies
        self._keep_offsets = keep_offsets
        self._includes_unrecorded = False
        self._secrets = KnownSecrets()
        self._whole_review: tuple[str, Review] | None = None  # with the version of the log that it read
        self._start()

    def __getstate__(self) -> dict[str, object]:
        """A review holds secrets in clear, so it is never saved."""
        return vars(self) | {"_review": None, "_whole_review": None}

    def _start(self) -> None:
        self.reader = RecordReader(self.ref.path)
        self._deduplication = Deduplication()
        self._ordering = Ordering()
        self._review: Review | None = None  # of events as they come
        self._location = Located()
        self._offsets = array("q")
        self._recorded = 0
        self._unrecorded_count = 0
        self._before_capture = 0
        self._mistyped = 0
        self._unrecorded: set[tuple[object, ...]] = set()  # the identities of the unrecorded events given so far

    def recorded(self) -> Iterator[Batch]:
        """What is new in the record, a few hundred events at a time."""
        try:
            if self._learn_secrets() and self._recorded:
                yield self.from_the_start()
            for events in iter(self._next_recorded, None):
                is_old = bool(lacking_facts(events))
                if (is_old and self._needs_whole_review()) or not self._ordering.can_follow(events):
                    yield self.from_the_start()
                elif is_old:
                    self._review = self._review or self._review_for(events)
                    yield Batch(self._review.apply(events))
                else:
                    yield Batch(events)
        except RecordChanged:
            self.times_replaced += 1
            self._start()
            yield Batch([], starts_over=True)
            yield from self.recorded()

    def unrecorded(self) -> Iterator[Batch]:
        """What is new in the spool and the log. When the record gets the same events, they count once."""
        unrecorded = self._read_unrecorded()
        yield from self.recorded()
        self._includes_unrecorded = True
        events = self._new_unrecorded(unrecorded)
        if self._ordering.can_follow(events):
            yield Batch(events)
        else:
            yield self.from_the_start(unrecorded)

    def from_the_start(self, unrecorded: list[Event] | None = None) -> Batch:
        """The whole session at once. `unrecorded` saves reading the log, if that has just been done."""
        self._start()
        self._learn_secrets()
        events = [event for batch in iter(self._next_recorded, None) for event in batch]
        if self._includes_unrecorded:
            events += self._new_unrecorded(unrecorded or self._read_unrecorded())
        if lacking_facts(events):
            events = self._reviewed_whole(events)
        events = self._ordering.arrange(events)
        self._before_capture = sum(each.origin == BEFORE_CAPTURE and each.index < UNRECORDED for each in events)
        return Batch(events, starts_over=True)

    def as_recorded(self, events: list[Event]) -> Batch:
        """The whole session from the events that its record was just made of, all of them from its log."""
        for event in events:
            event.session_id = self.ref.session_id
        return Batch(self._taken_in(events))

    def log(self) -> Log | None:
        """Where the agent's own log of the session is now."""
        source = source_named(self._source_name())
        if not source:
            return None
        if self.ref.log and self.ref.log.source == source.name:
            return source.refreshed(self.ref.log)
        return source.find(self.ref.session_id, self._location.log)

    def counts(self) -> RecordCounts:
        return RecordCounts(
            path=self.ref.path,
            events=self._recorded or self._unrecorded_count,
            events_before_capture=self._before_capture,
            damaged_lines=self.reader.damaged_lines,
            mistyped=self._mistyped,
            copied_turns=len(self._deduplication.copied_turns),
        )

    def line(self, index: int) -> bytes | None:
        """An event's line in the record, if offsets are kept and the record has it."""
        if not 0 <= index < len(self._offsets) or self._offsets[index] < 0:
            return None
        return line_at(self.ref.path, self._offsets[index])

    def _source_name(self) -> str:
        if self.ref.log and not self._recorded:
            return self.ref.log.source
        return self._location.source

    def _next_recorded(self) -> list[Event] | None:
        try:
            batch = self.reader.read()
        except FileNotFoundError:
            if self.ref.log and not self._recorded:
                return None
            raise
        if batch is None:
            return None
        session_id = self.ref.session_id
        return self._taken_in([event for event in batch if event.session_id == session_id])

    def _taken_in(self, own: list[Event]) -> list[Event]:
        """Numbers the record's next events, and returns those that are news."""
        for index, event in enumerate(own, self._recorded):
            event.index = index
            if event.mistyped:
                self._mistyped += 1
            if type(event) in _LOCATING:
                self._locate(cast(Located, event))
        self._recorded += len(own)
        if self._keep_offsets:
            self._offsets.extend([event.offset for event in own])
        return self._masked(self._without_repeats(own))

    def _learn_secrets(self) -> bool:
        """Returns whether hooks have met other secrets since the last reading."""
        known = self._secrets
        self._secrets = secrets_met_by_hooks(self.ref.session_id, self.ref.path)
        return not self._secrets.is_same_as(known)

    def _masked(self, events: list[Event]) -> list[Event]:
        """A value can be recorded before anything shows that it is a secret, and a record is only appended to."""
        if not self._secrets:
            return events
        return [with_each_text(event, self._secrets.mask_known) for event in events]

    def _locate(self, event: Located) -> None:
        if event.source in ("", GOVERNOR):
            return
        project = self._location.project or event.project
        self._location = Located(source=event.source, project=project, log=event.log or self._location.log)

    def _needs_whole_review(self) -> bool:
        """With no conversation to match them against, an earlier release's events can be reviewed as they come."""
        from sentience_engine.archive.store import is_kept

        if self._review:
            return False
        return bool(self.log()) or is_kept(self.ref.session_id)

    def _reviewed_whole(self, events: list[Event]) -> list[Event]:
        """Reviews all of a session. Reading its log for that is slow, so it is done once for each version."""
        log = self.log()
        if not log:
            return self._review_for(events).apply(events)
        version = source_of(log).version(log)
        if not self._whole_review or self._whole_review[0] != version:
            self._whole_review = version, self._review_for(events)
        return self._whole_review[1].apply(events)

    def _review_for(self, events: list[Event]) -> "Review":
        """Gives the events of an earlier release the facts that today's rules find in them."""
        from sentience_engine.archive.store import load  # only old records need these
        from sentience_engine.sessions.review import Review

        conversation: Iterable[object] = ()
        if log := self.log():
            conversation = source_of(log).read(log)
        elif archived := load(self.ref.session_id):
            conversation = archived.messages
        stores_text = not any(isinstance(each, CallStarted) and each.target == NOT_STORED for each in events)
        return Review(self.ref.session_id, self._location.project, conversation, stores_text)

    def _read_unrecorded(self) -> list[Event]:
        events: list[Event] = []
        if source_named(self._source_name()):
            from sentience_engine.sessions.unrecorded import unrecorded_events  # it brings in all of capture

            events = unrecorded_events(self.ref, self._source_name(), self.log(), has_events=self._recorded > 0)
        if not self._recorded and self._was_left_empty():
            last_time = max((event.time for event in events), default="")
            events.append(Gap(time=last_time, origin=RECONSTRUCTED, reason=_UNWRITTEN))
        return events

    def _was_left_empty(self) -> bool:
        """Whether a hook made the session's record, and could not write in it."""
        path = self.ref.path
        if path == paths.shared_record() or path != record_path(self.ref.session_id) or not os.path.exists(path):
            return False
        return is_unwritten(path)

    def _new_unrecorded(self, events: list[Event]) -> list[Event]:
        """Each reading gives all that is unrecorded, whether or not an earlier one did."""
        new = []
        for event in events:
            identity: tuple[object, ...] = (type(event), event.time, event.call_id, event.line_id, event.agent)
            if isinstance(event, TurnUsage):
                identity = (event.id, event.counts, event.calls)
            if identity not in self._unrecorded:
                self._unrecorded_count += 1
                event.index = UNRECORDED + self._unrecorded_count
                new.append((identity, event))
        self._unrecorded.update(identity for identity, _ in new)
        return self._without_repeats([event for _, event in new])

    def _without_repeats(self, events: list[Event]) -> list[Event]:
        if self.copies is None and self.find_copies and any(event.origin != CAPTURED for event in events):
            self.copies = self.find_copies(self.ref)
        return self._deduplication.new_events(events, self.copies or frozenset())
