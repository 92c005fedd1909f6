"""A library agent's tool call and its result, as facts."""

import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sentience_engine.capture import facts
from sentience_engine.capture.facts import Fact
from sentience_engine.integrations.library.turns import context_fields
from sentience_engine.masking.secrets import excerpt
from sentience_engine.record import format as record
from sentience_engine.rules.profile.policy import Policy
from sentience_engine.rules.scope import Places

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
    started: float = field(default_factory=time.monotonic)

    def fact(self, server: str, places: Places, policy: Policy) -> Fact:
        name = f"mcp__{server.replace('__', '_')}__{self.tool}" if server and "." not in self.tool else self.tool
        given = self.arguments if isinstance(self.arguments, Mapping) else {"input": self.arguments}
        texts = {key: str(value) if isinstance(value, int | os.PathLike) else value for key, value in given.items()}
        if _SHELL_TOOL.search(self.tool) and (command := _command(texts)):
            fact = facts.call("Bash", {"command": command}, self.id, None, places, policy)
            fact.payload["tool_id"] = facts.name(name)
            if match := policy.high_consequence(name, "shell", command[: facts.MATCH_LIMIT]):
                fact.payload["profile_match"] = match
        else:
            fact = facts.call(name, texts, self.id, None, places, policy)
        traits = fact.payload.get("traits", [])
        self.system, self.persists = fact.payload["target_system"], "persists" in traits
        if self.persists:
            traits.remove("persists")  # the write is recorded with the result, once the classifier has seen it
        return fact

    def result(self, outcome: str, error: str, ended: float, known: Classification | None) -> list[Fact]:
        """`known` is None if there is no classifier."""
        result = facts.result(self.id, outcome, error, round((ended - self.started) * 1000))
        result.payload |= context_fields(provenance=[self.system])
        if known and known.sensitivity:
            result.payload |= {"data_classifications": [_label(known.sensitivity)], "classification_source": "explicit"}
        elif known and outcome != "ok":
            result.payload["usage_only"] = True  # it brought no data, so the context is as sensitive as it was
        known = known or Classification()
        return [self._memory_write(known), result] if self.persists or known.stored else [result]

    def _memory_write(self, known: Classification) -> Fact:
        payload = {
            "write_type": "write_to_persistence_target" if self.persists else "explicit_persist",
            "detection_mechanism": "tool_metadata",
            "target_store": self.system,
            "write_classification": _label(known.stored or "unclassified"),
            "write_size_tokens": 0,
            "retention_requested": known.retention and _label(known.retention),
            "tool_use_id": self.id,
        }
        return Fact(record.MEMORY_WRITE, payload)


def _command(arguments: dict[str, Any]) -> str:
    given = next((arguments[key] for key in ("command", "commands", "cmd", "input") if key in arguments), "")
    if isinstance(given, list):  # several commands, or the words of one
        return ("\n" if "commands" in arguments else " ").join(map(str, given))
    return given if isinstance(given, str) else ""


def _label(value: object) -> str:
    return excerpt(str(value), 200)
