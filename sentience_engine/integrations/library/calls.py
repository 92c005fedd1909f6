"""A library agent's tool call and its result, as events."""

import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sentience_engine.capture.observer import Observer
from sentience_engine.masking.secrets import excerpt
from sentience_engine.model import events, messages, tools
from sentience_engine.rules.scope import Places
from sentience_engine.sources.registry import default_source

_SHELL_TOOL = re.compile(r"bash|shell|terminal|(?:run|exec|execute)_?(?:command|cmd)", re.IGNORECASE)


@dataclass(frozen=True)
class Classification:
    """What a classifier knows of a call.

    `sensitivity` is that of the result: public, internal, confidential, pii or restricted.
    `stored` is that of what the call stored, if it stored anything, and `retention` says how long it is kept.
    """

    sensitivity: str | None = None
    stored: str | None = None
    retention: str | None = None


Classifier = Callable[[str, Any, Any], Classification | str | None]


@dataclass
class Call:
    tool: str
    arguments: Any
    id: str = ""
    system: str = ""
    persists: bool = False
    began: float = field(default_factory=time.monotonic)

    def started(self, server: str, observer: Observer, places: Places) -> events.CallStarted:
        event = observer.call(messages.Call(id=self.id, tool=self._tool_call(server)), places)
        self.system = event.system
        self.persists = "persists" in event.traits
        # The write is recorded with the result, once the classifier has seen it.
        event.traits = tuple(trait for trait in event.traits if trait != "persists")
        return event

    def finished(self, result: events.CallFinished, known: Classification | None) -> list[events.Event]:
        """The result with what is known of it, after any write that it made. `known` is None with no classifier."""
        result.provenance = (self.system,)
        result.classified_by = "unclassified"
        if known and known.sensitivity:
            result.sensitivity = (_label(known.sensitivity),)
            result.classified_by = "explicit"
        elif known and result.outcome != "ok":
            result.brings_no_data = True  # so the context is as sensitive as it was
        known = known or Classification()
        if self.persists or known.stored:
            return [self._memory_write(known), result]
        return [result]

    def _tool_call(self, server: str) -> tools.ToolCall:
        name = self.tool
        if server and "." not in name:
            name = f"mcp__{server.replace('__', '_')}__{name}"
        given = self.arguments if isinstance(self.arguments, Mapping) else {"input": self.arguments}
        texts = {key: str(value) if isinstance(value, int | os.PathLike) else value for key, value in given.items()}
        if _SHELL_TOOL.search(self.tool) and (command := _command(texts)):
            return tools.ShellCall(name=name, arguments=texts, summary=command, command=command)
        return default_source().parse_tool(name, texts)

    def _memory_write(self, known: Classification) -> events.MemoryWritten:
        return events.MemoryWritten(
            call_id=self.id,
            store=self.system,
            classification=_label(known.stored or "unclassified"),
            retention=known.retention and _label(known.retention),
            is_explicit=not self.persists,
        )


def _command(arguments: dict[str, Any]) -> str:
    given = next((arguments[key] for key in ("command", "commands", "cmd", "input") if key in arguments), "")
    if isinstance(given, list):  # several commands, or the words of one
        return ("\n" if "commands" in arguments else " ").join(map(str, given))
    return given if isinstance(given, str) else ""


def _label(value: object) -> str:
    return excerpt(str(value), 200)
