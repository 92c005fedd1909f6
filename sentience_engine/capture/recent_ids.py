"""The ids of a record's recent events, which tell a writer what is a repeat."""

from __future__ import annotations

from sentience_engine.model import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Item = TypeVar("Item")

# What is known of a call, as bits.
RECORDED = 1  # the record has its start
HOOKED = 2  # a hook reported that
ANSWERED = 4  # the record has its result
READS_SECRET = 8
OUTSIDE_TOOL = 16  # the agent's makers did not write the tool

MOST_IDS = 300  # of each kind
MOST_RUNNING_CALLS = 200


class RecentIds:
    """Tables of ids, each with its least recently used first. All of it is plain data, for JSON."""

    def __init__(self) -> None:
        self.is_complete = True  # the record holds no id that these lack
        self.calls: dict[str, int] = {}
        self.running_inputs: dict[str, str] = {}  # call id -> digest of its input
        self.unnamed_calls: dict[str, int] = {}  # digest of an input -> how many calls a hook reported with no id
        self.asked: dict[str, str] = {}  # a call that waits for permission -> since when
        self.reused: dict[str, int] = {}  # an id that several calls were given -> how many
        self.tasks: dict[str, str] = {}  # the id of a task in the background -> its call's
        self.wake_ups: list[str] = []  # as in the last Stopped that a hook reported
        self.turns: dict[str, list[int]] = {}  # turn id -> its four counts, and how many calls it had
        self.others: dict[str, bool] = {}  # by `key_of`
        # These three are of the prompts that hooks reported.
        self.prompt_keys: dict[str, str] = {}  # key -> time
        self.prompt_ids: dict[str, bool] = {}  # each with the prompt's kind before it
        self.prompt_digests: dict[str, bool] = {}  # digest -> whether that prompt had an id

    def call(self, call_id: str) -> int:
        """What is known of a call."""
        return _used(self.calls, call_id) or 0

    def uses(self, stem: str) -> int:
        """How many calls were given this id."""
        return _used(self.reused, stem) or self.call(stem) & RECORDED

    def is_running(self, call_id: str) -> bool:
        """Whether a hook reported the call's start, and nothing has reported its end."""
        return self.calls.get(call_id, 0) & (HOOKED | ANSWERED) == HOOKED

    def turn(self, turn_id: str) -> list[int] | None:
        return _used(self.turns, turn_id)

    def has(self, event: events.Event) -> bool | None:
        """Whether the record has an event other than a turn. None if the event has no id to tell by."""
        if isinstance(event, events.CallStarted) and event.call_id:
            return bool(self.call(event.call_id) & RECORDED)
        if type(event) is events.CallFinished and event.call_id:
            return bool(self.call(event.call_id) & ANSWERED)
        if key := key_of(event):
            return bool(_used(self.others, key))
        if isinstance(event, events.Prompted) and event.key:
            return event.key in self.prompt_keys
        return None

    def note(self, event: events.Event) -> None:
        if isinstance(event, events.TurnUsage):
            self.turns[event.id] = size_of(event)
        elif isinstance(event, events.CallStarted):
            self._note_call(event)
        elif type(event) is events.CallFinished:
            self.running_inputs.pop(event.call_id, None)
            self.asked.pop(event.call_id, None)
            self.calls[event.call_id] = self.calls.get(event.call_id, 0) | ANSWERED
            if event.task_id:
                self.tasks[event.task_id] = event.call_id
        elif isinstance(event, events.PermissionRequested) and event.call_id:
            self.asked[event.call_id] = event.time
        elif isinstance(event, events.CallApproved):
            self.asked.pop(event.call_id, None)
            self.others[key_of(event)] = True
        elif isinstance(event, events.Stopped) and not event.line_id:
            self.wake_ups = list(event.wake_ups)
        elif key := key_of(event):
            self.others[key] = True
        elif isinstance(event, events.Prompted):
            self.prompt_keys[event.key] = event.time
            self.prompt_ids[event.kind + event.prompt_id] = True
            self.prompt_digests[event.digest] = bool(event.prompt_id)

    def trim(self) -> None:
        """Drops the oldest ids. A running call stays known, however much a subagent does meanwhile."""
        for kind, table in self._tables().items():
            old = list(table)[:-MOST_IDS]
            if kind == "calls":
                running = set(list(filter(self.is_running, old))[-MOST_RUNNING_CALLS:])
                old = [call_id for call_id in old if call_id not in running]
            for key in old:
                del table[key]
                self.is_complete = False

    def add_missing(self, other: RecentIds) -> None:
        for kind, table in self._tables().items():
            for key, value in other._tables()[kind].items():
                table.setdefault(key, value)
        self.wake_ups = other.wake_ups

    def _tables(self) -> dict[str, dict[str, Any]]:
        return {kind: table for kind, table in vars(self).items() if isinstance(table, dict)}

    def _note_call(self, call: events.CallStarted) -> None:
        bits = self.calls.get(call.call_id, 0) | RECORDED
        if call.origin == events.CAPTURED:
            bits |= HOOKED
        if call.risks and "read-secrets" in dict(call.risks):
            bits |= READS_SECRET
        if "unknown_tool" in call.traits:
            bits |= OUTSIDE_TOOL
        self.calls[call.call_id] = bits
        stem, number = stem_and_number(call.call_id)
        if number > self.reused.get(stem, 1):
            self.reused[stem] = number
        if call.input_digest and call.call_id:
            self.running_inputs[call.call_id] = call.input_digest
        elif call.input_digest:
            self.unnamed_calls[call.input_digest] = self.unnamed_calls.pop(call.input_digest, 0) + 1


def numbered(stem: str, number: int) -> str:
    """The id of one of the calls that were all given the same. The first keeps it."""
    return stem if number == 1 else f"{stem}#{number}"


def stem_and_number(call_id: str) -> tuple[str, int]:
    stem, _, number = call_id.rpartition("#")
    if stem and number.isdecimal() and len(number) < 10:
        return stem, int(number)
    return call_id, 1


def key_of(event: events.Event) -> str:
    """What makes an event the same one when it comes again. Calls, results and turns have ids of their own."""
    if isinstance(event, events.BackgroundFinished):
        return f"background:{event.call_id}"
    if isinstance(event, events.CallApproved):
        return f"approved:{event.call_id}"
    if event.line_id:
        return f"{type(event).__name__}:{event.line_id}"
    if isinstance(event, events.SubagentStarted):
        return f"subagent:{event.agent}:{bool(event.started_by)}"
    if isinstance(event, events.Gap) and event.id:
        return f"gap:{event.id}"
    if isinstance(event, events.GapFilled):
        return f"filled:{event.id}"
    return ""


def size_of(turn: events.TurnUsage) -> list[int]:
    """A turn's four counts and its number of calls. A later report of it is news only if one of these is larger."""
    return [*(turn.counts or (0, 0, 0, 0)), len(turn.calls)]


def _used(table: dict[str, Item], key: str) -> Item | None:
    """Looks an id up, which keeps it among the recent ones."""
    if key not in table:
        return None
    table[key] = table.pop(key)
    return table[key]
