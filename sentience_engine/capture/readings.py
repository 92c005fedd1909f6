"""Asks the rules what messages show. The answers are unmasked, and do not depend on the messages that came before."""

from __future__ import annotations

from sentience_engine.model.messages import Call, Prompt, Reply, Result
from sentience_engine.model.tools import FileRead, ShellCall
from sentience_engine.rules import facts
from sentience_engine.system.fast_imports import LaterModule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from sentience_engine.model.facts import CallFacts, PromptFacts, ReplyFacts, ResultFacts
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.rules import describe
    from sentience_engine.rules.effects import CallEffects
    from sentience_engine.rules.scope import Places

    CallReading = tuple[CallEffects, CallFacts]
else:
    describe = LaterModule("sentience_engine.rules.describe")  # most hook calls describe no tool call


class Readings:
    """Reads each message when it is asked about, unless it has read it ahead."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], CallReading] = {}  # an agent repeats a third of its commands and reads
        self._ahead: dict[int, Any] = {}  # by the message's identity
        self._held: Sequence[object] = ()  # those messages, so that no other gets the same identity

    def of_call(self, call: Call, places: Places) -> CallReading:
        """A repeated command or read gets the same objects."""
        return self._ahead.get(id(call)) or self._read_once(call.tool, places)

    def of_result(self, result: Result, tool: ToolCall | None) -> ResultFacts:
        found: ResultFacts | None = self._ahead.get(id(result))
        return facts.of_result(tool, result) if found is None else found

    def of_prompt(self, prompt: Prompt) -> PromptFacts:
        return self._ahead.get(id(prompt)) or facts.of_prompt(prompt.text)

    def of_reply(self, reply: Reply) -> ReplyFacts:
        return self._ahead.get(id(reply)) or facts.of_reply(reply.text)

    def read_ahead(self, items: Sequence[object], places_at: Callable[[str], Places]) -> None:
        """Reads the messages of one kind in a row, which is quicker than taking turns between the rules."""
        self._held = items
        self._ahead = {}
        ahead = self._ahead
        calls = [item for item in items if isinstance(item, Call)]
        for call in sorted(calls, key=lambda call: call.tool.name):
            ahead[id(call)] = self._read_once(call.tool, places_at(call.cwd))
        for tool, result in sorted(_answered(items), key=lambda pair: pair[0].name):
            ahead[id(result)] = facts.of_result(tool, result)
        for item in items:
            if isinstance(item, Reply) and item.ends_turn and not item.agent:
                ahead[id(item)] = facts.of_reply(item.text)
            elif isinstance(item, Prompt) and not item.agent:
                ahead[id(item)] = facts.of_prompt(item.text)

    def _read_once(self, tool: ToolCall, places: Places) -> CallReading:
        if not isinstance(tool, (ShellCall, FileRead)):
            return _read(tool, places)
        key = (places, *(vars(tool) | {"arguments": None}).values())
        if key not in self._known:
            self._known[key] = _read(tool, places)
        return self._known[key]


def _read(tool: ToolCall, places: Places) -> CallReading:
    effects = describe.describe(tool, places)
    return effects, facts.of_call(tool, effects)


def _answered(items: Sequence[object]) -> list[tuple[ToolCall, Result]]:
    """The first result of each call among the items, with the call's tool."""
    running: dict[str, ToolCall] = {}
    pairs = []
    for item in items:
        if isinstance(item, Call):
            running[item.id] = item.tool
        elif isinstance(item, Result) and item.id in running:
            pairs.append((running.pop(item.id), item))
    return pairs
