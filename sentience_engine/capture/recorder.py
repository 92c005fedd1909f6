"""Prepares events for a record: it drops repeats, adds the events that they imply, and has each one judged."""

from __future__ import annotations

import os

from sentience_engine import __version__
from sentience_engine.capture import observer
from sentience_engine.capture.privacy import with_each_text, without_text
from sentience_engine.capture.recent_ids import OUTSIDE_TOOL, READS_SECRET, size_of
from sentience_engine.masking.secrets import excerpt
from sentience_engine.model import events
from sentience_engine.record.encode import Encoder, payload_of
from sentience_engine.rules.codes import Judge
from sentience_engine.rules.scope import inside
from sentience_engine.system.hashing import digest
from sentience_engine.system.times import now, seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.writer_state import WriterState
    from sentience_engine.model.messages import Message
    from sentience_engine.rules.profile.policy import Policy

REPEAT_SECONDS = 2
_NOTICES = (events.Intent, events.Stopped, events.Ended, events.PermissionRequested)
_ACTIVITY = (events.CallStarted, events.ContextObserved, events.Intent)


def agent_id_of(source: str, session_id: str) -> str:
    """The name by which a profile is bound to a coding agent's session."""
    return f"{_setting(source, 'AGENT_ID_PREFIX') or source}-{session_id[:8]}"


class Recorder:
    """Collects `events` for one session, and `lines` once they are sealed. It does no input or output."""

    def __init__(self, state: WriterState, policy: Policy, agent_id: str) -> None:
        self.state = state
        self.policy = policy
        self.events: list[events.Event] = []
        self.lines: list[bytes] = []
        self.did_something = False
        # For the archive: if `messages` is made a list, a source that reads the whole log may put it all there.
        self.messages: list[Message | events.Event] | None = None
        self.has_all_messages = False
        self._agent_id = agent_id
        self._recorded_until = state.latest_time
        mode = "vendor_managed"
        if _setting(state.source, "DEPLOYMENT_MODE") == "enterprise_managed":
            mode = "enterprise_managed"
        self.encoder = Encoder(state.session_id, agent_id, mode, policy.fingerprint)

    def add(self, given: events.Event) -> None:
        """Records a copy of the event."""
        self.take(given.replace())

    def take(self, given: events.Event) -> None:
        """Records an event that the caller has no more use for, as this fills it in."""
        given.time = given.time or now()
        event = self._news_in(given)
        if event is None:
            return
        self._add_what_comes_first(event)
        if event.time < self._recorded_until and _has_a_place_in_the_story(event):
            event.is_late = True
        if isinstance(event, events.BackgroundFinished):
            event.brings_no_data = True
        elif isinstance(event, events.CallFinished) and not event.classified_by:
            self._classify(event)
        self._keep(event)
        if isinstance(event, events.CallStarted) and "persists" in event.traits and self.state.project:
            self._keep_beside(event, events.MemoryWritten(store=event.system, call_id=event.call_id))
        self.did_something = self.did_something or self._is_activity(event)

    def seal(self) -> list[bytes]:
        """Chains the collected events to the record's end, and returns all lines so far."""
        waiting, self.events = self.events, []
        self.lines += [self.encoder.line(event, self.state.chain) for event in waiting]
        return self.lines

    def location(self) -> events.Located:
        return events.Located(source=self.state.source, project=self.state.project, log=self.state.log)

    def _is_activity(self, event: events.Event) -> bool:
        if isinstance(event, events.Gap):  # a file of which nothing could be read may not even be a session
            return bool(self.state.project)
        if isinstance(event, events.Prompted) and event.kind == "command":
            return not event.line_id  # those that the client handles alone, such as /exit, are found only in logs
        return isinstance(event, _ACTIVITY)

    def _news_in(self, event: events.Event) -> events.Event | None:
        """The event to record, or None if the record has it already."""
        if isinstance(event, events.TurnUsage):
            return self._turn_or_correction(event)
        is_repeat = self.state.recent.has(event)
        if is_repeat is None:
            is_repeat = self._repeats_without_id(event)
        if is_repeat:
            return None
        if isinstance(event, events.CallStarted):
            self.state.last_notice = ["", ""]
        return event

    def _turn_or_correction(self, turn: events.TurnUsage) -> events.TurnUsage | None:
        if not turn.from_log:
            return turn
        for turn_id in (turn.id, turn.request_id):  # sentience-governor knew a turn by its request id
            recorded = self.state.recent.turn(turn_id)
            if not recorded:
                continue
            largest = list(map(max, recorded, size_of(turn)))
            if largest == recorded:
                return None
            return turn.replace(id=turn_id, counts=tuple(largest[:4]), is_correction=True)
        return turn

    def _repeats_without_id(self, event: events.Event) -> bool:
        """Whether the event is a title that is no better, or the same notice again within a moment."""
        state = self.state
        if isinstance(event, events.Titled):
            title = event.title if self.policy.store_text else events.NOT_STORED
            return event.rank < state.title_rank or digest(title) == state.title_digest
        if not isinstance(event, _NOTICES):
            return False
        last_digest, last_time = state.last_notice
        state.last_notice = [digest(repr([type(event), payload_of(event)])), event.time]
        if state.last_notice[0] != last_digest:
            return False
        return abs((seconds(event.time) or 0) - (seconds(last_time) or 0)) < REPEAT_SECONDS

    def _add_what_comes_first(self, event: events.Event) -> None:
        """Adds the registration, new location, missing intent or broken profile that must precede the event."""
        state = self.state
        if not state.has_events and not isinstance(event, events.Registered):
            self._keep(self._registration(event))
        elif state.recorded_location != [state.project, state.log] and not isinstance(event, events.Located):
            self._keep_beside(event, self.location())
        if not isinstance(event, events.CallStarted):
            return
        if not state.judge.announced:
            self._keep_beside(event, observer.declaration(None, [], "none"))
        if fault := self.policy.error or self.policy.left_out:  # mending the profile will not judge this call again
            gap = observer.gap(f"Calls were judged without some of your rules: {fault}", f"profile:{self.policy.stamp}")
            self.add(gap.replace(time=event.time, origin=event.origin))

    def _registration(self, first: events.Event) -> events.Registered:
        """The event that opens a record. It is made here, as a coding agent does not introduce itself."""
        state = self.state
        registration = events.Registered(
            time=first.time,
            origin=first.origin,
            source=state.source,
            project=state.project,
            log=state.log,
            version=__version__,
            vendor=state.source,
            owner=os.environ.get("USER"),
            capabilities=("coding_agent.observe",),
            is_coding_agent=True,
        )
        if state.captured_since:
            registration.time = state.captured_since
            registration.origin = events.CAPTURED
        return registration

    def _classify(self, result: events.CallFinished) -> None:
        """Says how sensitive a result is. That is known for an agent's own tools, and not for others."""
        call = self.state.recent.call(result.call_id)
        if call & OUTSIDE_TOOL:
            result.classified_by = "unclassified"
            return
        result.classified_by = "vendor"
        result.sensitivity = ("internal",)
        if call & READS_SECRET and result.outcome == "ok":
            result.sensitivity = ("restricted",)

    def _keep_beside(self, cause: events.Event, implied: events.Event) -> None:
        self._keep(implied.replace(time=cause.time, origin=cause.origin))

    def _keep(self, event: events.Event) -> None:
        """Gives the event its codes, and collects it as it will be stored."""
        state = self.state
        judge = Judge(state.judge, self.policy, state.project)
        if isinstance(event, events.Registered):
            self._name_agent_and_profile(event)
        call = event.ran_as if isinstance(event, events.CallFinished) else event
        if isinstance(call, events.CallStarted) and call.outside:
            call.outside = tuple(path for path in call.outside if not self._is_in_added_folder(path))
            call.in_declared_scope = judge.was_declared(call)
        event.flags, event.violations = judge.codes(event)
        event = self.as_stored(event)
        self.events.append(event)
        state.note(event)

    def as_stored(self, event: events.Event) -> events.Event:
        """The event less its text, if the user stores none, or else less the secrets learned since it was made."""
        if not self.policy.store_text:
            return without_text(event)
        if not isinstance(event, events.TurnUsage) and self.state.secrets:  # a turn has no text
            return with_each_text(event, self.state.secrets.mask_known)
        return event

    def _is_in_added_folder(self, path: str) -> bool:
        return any(inside(path, folder) for folder in self.state.folders)

    def _name_agent_and_profile(self, registration: events.Registered) -> None:
        registration.agent_id = self._agent_id
        registration.profile_fingerprint = self.policy.fingerprint
        if self.policy.error:
            registration.profile_error = excerpt(self.policy.error, observer.ERROR_LIMIT)
        elif self.policy.fingerprint:
            registration.profile_loaded = True
            registration.profile_schema_version = self.policy.schema_version


def _has_a_place_in_the_story(event: events.Event) -> bool:
    """Whether readers must move the event back if it comes late. Hooks always record turns and their like late."""
    if isinstance(event, events.Stopped | events.BackgroundFinished | events.Remarked):
        return bool(event.line_id)
    if isinstance(event, events.TurnUsage) and event.is_correction:
        return False
    if isinstance(event, events.Prompted) and event.line_id and event.kind != "command":
        return True  # no hook reported it, as with words typed with an approval
    return event.origin != events.CAPTURED and not isinstance(event, events.Titled | events.Located)


def _setting(source: str, name: str) -> str | None:
    return os.environ.get(f"SENTIENCE_{source.upper().replace('-', '_')}_{name}")
