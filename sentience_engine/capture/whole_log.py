"""Records a log that its source reads from start to end."""

from __future__ import annotations

from collections.abc import Iterable

from sentience_engine.capture import observer
from sentience_engine.capture.recent_ids import ANSWERED, RECORDED
from sentience_engine.capture.recorder import Recorder
from sentience_engine.model import events, messages
from sentience_engine.model.pairing import Pairing
from sentience_engine.rules.scope import AgentFiles


def record_whole_log(
    items: Iterable[messages.Message | events.Event], recorder: Recorder, agent: AgentFiles
) -> list[str]:
    """Gives the recorder all that its record lacks, and returns what could not be read."""
    state = recorder.state
    state.recall_ids(everything=True)
    if recorder.messages is not None:
        items = recorder.messages = list(items)
        recorder.has_all_messages = True
    reading = _Reading(recorder, agent)
    # Everything is observed before anything is recorded, so that a secret is masked where it came earlier too.
    observed = list(filter(None, map(reading.event_of, items)))
    time = next((event.time for event in observed if event.time), "")
    for event in observed:
        time = event.time = event.time or time
        event.origin = events.RECONSTRUCTED
        if state.captured_since and time >= state.captured_since:
            event.origin = events.CAPTURED
        elif state.captured_since:
            event.origin = events.BEFORE_CAPTURE
        recorder.add(event)
    return [event.reason for event in observed if isinstance(event, events.Gap)]


class _Reading:
    def __init__(self, recorder: Recorder, agent: AgentFiles) -> None:
        self._state = recorder.state
        self._observer = observer.Observer(recorder.state, recorder.policy, [agent])
        self._pairing = Pairing()

    def event_of(self, item: messages.Message | events.Event) -> events.Event | None:
        if isinstance(item, messages.History):
            for message in item.messages:
                self._observe(message)  # for its secrets
            return None
        if isinstance(item, messages.Message):
            return self._observe(item)
        if isinstance(item, events.Located):
            self._observer.work_in(item.project)
            self._state.folders = list(observer.paths(item.folders)) or self._state.folders
            return None
        if isinstance(item, events.Gap):
            return observer.gap(item.reason, item.id or item.reason[: observer.NAME_LIMIT]).replace(time=item.time)
        if isinstance(item, events.Compacted | events.ApiFailed | events.Stopped) and not item.line_id:
            item.line_id = f"{self._state.session_id}@{item.time}"
        return self._observer.event(item)

    def _observe(self, message: messages.Message) -> events.Event | None:
        known = self._state.recent.call(message.id)
        if isinstance(message, messages.Call):
            self._pairing.start(message)
            return None if known & RECORDED else self._observer.call(message)
        if isinstance(message, messages.Result):
            tool = self._pairing.finish(message)
            return None if known & ANSWERED and not message.ends_background else self._observer.result(message, tool)
        if message.agent:
            return None
        if isinstance(message, messages.Prompt):
            return self._observer.prompt(message)
        if isinstance(message, messages.Reply) and message.ends_turn:
            return self._observer.closing_reply(message)
        return None
