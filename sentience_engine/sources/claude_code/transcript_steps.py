"""Turns a part of one transcript into the steps that a record could hold. No file contents or outputs are kept."""

from __future__ import annotations

from sentience_engine.capture.observer import MATCH_LIMIT, input_digest, name
from sentience_engine.capture.recent_ids import ANSWERED, RECORDED
from sentience_engine.model import events, messages
from sentience_engine.model.pairing import Pairing
from sentience_engine.sources.claude_code import message_patterns as patterns
from sentience_engine.sources.claude_code.transcript import Line, Notice, PromptLine, ResultLine
from sentience_engine.system.batches import batches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.observer import Observer
    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.sources.claude_code.conversation import Conversation, Item

_ITEMS_AT_ONCE = 4096


class Step:
    """An event, with its place in the transcript and what is known of whether hooks saw it."""

    __slots__ = ("closes_turn", "event", "hooked", "input_digest", "offset", "origin", "queued", "ran", "time")

    def __init__(self, at: Line | Step, event: events.Event) -> None:
        self.event = event
        self.offset: int = at.offset
        self.time: str = at.time
        self.origin = events.RECONSTRUCTED
        self.hooked: bool | None = None  # None where its absence from the record proves nothing
        self.ran: bool | None = None  # whether a call got as far as the hooks; None while it has no result
        self.input_digest = ""  # of a call, if hooks give no ids
        self.queued = False  # a prompt that was typed during a turn
        self.closes_turn = False  # a reply that the Stop hook would have seen


class TranscriptSteps:
    """Reads the conversation at once, and observes only what the record lacks."""

    def __init__(self, conversation: Conversation, recorder: Recorder, observer: Observer) -> None:
        self.steps: list[Step] = []
        self.calls: dict[str, Step] = {}
        self.items: list[Item] = []  # all that was read, if the recorder collects messages
        self._state = recorder.state
        self._observer = observer
        self._pairing = Pairing()
        for batch in batches_of(conversation, _ITEMS_AT_ONCE):
            items = [item for _, item in batch]
            observer.work_in(conversation.transcript.project)
            if not self._state.has_events:
                observer.expect(items)
            if recorder.messages is not None:
                self.items += items
            self._add_all(batch)

    def _add_all(self, batch: list[tuple[Line, Item]]) -> None:
        for line, item in batch:
            if isinstance(item, events.Event):
                self._add_event(line, item)
            elif isinstance(item, messages.Call):
                self._add_call(line, item)
            elif isinstance(item, messages.Result):
                self._add_result(line, item)
            elif not item.agent:
                self._add_words(line, item)

    def _add_call(self, line: Line, call: messages.Call) -> None:
        self._pairing.start(call)
        if self._state.recent.call(call.id) & RECORDED:
            step = Step(line, events.CallStarted(call_id=call.id))  # describing a call is slow, and this is a repeat
        else:
            step = Step(line, self._observer.call(call))
        if self._state.recent.unnamed_calls:
            step.input_digest = input_digest(call.tool)
        self.calls[step.event.call_id] = step
        self.steps.append(step)

    def _add_result(self, line: Line, result: messages.Result) -> None:
        tool = self._pairing.finish(result)
        if result.id in self.calls and isinstance(line, ResultLine):
            was_turned_down = result.outcome == "failed" and patterns.never_ran(line.text)
            self.calls[result.id].ran = result.outcome in ("ok", "failed") and not was_turned_down
        is_recorded = self._state.recent.call(result.id) & (RECORDED | ANSWERED) == RECORDED | ANSWERED
        if result.ends_background or not is_recorded:
            finished = self._observer.result(result, tool)
            finished.task_id = name(result.task_id)
            if result.ends_background:  # so that it is put in its place if it is recorded late
                finished.line_id = name(line.id or line.time)
            self.steps.append(Step(line, finished))

    def _add_event(self, line: Line, event: events.Event) -> None:
        if isinstance(event, events.TurnUsage):  # as most are, and it has no text
            self.steps.append(Step(line, event))
            return
        if isinstance(event, events.CallApproved) and event.call_id not in self._state.recent.asked:
            return
        if isinstance(event, events.FileAttached) and isinstance(line, Notice):
            self._judge_attachment(event, line)
        step = Step(line, self._observer.event(event))
        step.closes_turn = isinstance(event, events.Stopped) and bool(event.error)
        self.steps.append(step)

    def _judge_attachment(self, attached: events.FileAttached, line: Notice) -> None:
        from sentience_engine.rules.sensitive_paths import is_secret

        attached.path = self._observer.places_at(line.cwd).resolve(attached.path)
        attached.is_secret = is_secret(attached.path)
        if attached.is_secret:
            self._state.secrets.learn(line.data[:MATCH_LIMIT])

    def _add_words(self, line: Line, message: messages.Message) -> None:
        if isinstance(message, messages.Prompt):
            step = Step(line, self._observer.prompt(message))
            step.queued = isinstance(line, PromptLine) and line.queued
            self.steps.append(step)
        elif isinstance(message, messages.Reply) and message.ends_turn:
            step = Step(line, self._observer.closing_reply(message))
            step.closes_turn = True
            self.steps.append(step)
        elif isinstance(message, messages.Remark) and not message.call_id:  # a call's result covers the others
            remarked = self._observer.remark(message)
            if remarked.risks:
                self.steps.append(Step(line, remarked))
        elif isinstance(message, messages.History):
            for summary in message.messages:
                if isinstance(summary, messages.Remark):
                    self._state.secrets.learn(summary.text[:MATCH_LIMIT])
