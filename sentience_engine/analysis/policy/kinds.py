"""Classifies events for the policy analyzers. Events with the same class, tool and codes share one Kind."""

from functools import cache
from typing import NamedTuple

from sentience_engine.analysis.policy.results import POLICIES
from sentience_engine.model import events

Texts = tuple[str, ...]
_JUDGED = (events.Registered, events.CallStarted, events.MemoryWritten, events.ContextObserved)


class Marks(NamedTuple):
    """What events put on the turn that they belong to."""

    tools: Texts = ()
    offenders: Texts = ()  # the tools whose calls gave the reasons
    reasons: Texts = ()  # why the turn is undeclared
    rules: Texts = ()


NO_MARKS = Marks()


@cache
def merged(first: Marks, second: Marks) -> Marks:
    return Marks(*(_distinct(earlier + later) for earlier, later in zip(first, second, strict=True)))


class Kind:
    def __init__(self, event: events.Event) -> None:
        self.count = 0
        self.flags = event.flags
        self.violations = event.violations
        self.is_call = isinstance(event, events.CallStarted)
        self.is_intent = isinstance(event, events.Intent)
        self.is_context = isinstance(event, events.ContextObserved) and not _is_only_tokens(event)
        self.tool = self.operation = ""
        self.reasons: Texts = ()
        self.is_listed = False
        if isinstance(event, events.CallStarted):
            self._describe_call(event)
        judged = tuple(filter(None, event.violations)) if isinstance(event, _JUDGED) else ()
        self.violates = bool(judged)
        self.rules = tuple(rule for rule in judged if rule in POLICIES)
        self.unknown_rules = tuple(rule for rule in judged if rule not in POLICIES)
        tools = tuple(filter(None, [self.tool]))
        self.marks = Marks(tools, tools if self.reasons else (), self.reasons, _distinct(self.rules))
        self.needs_turn = self.marks != NO_MARKS or self.violates or self.is_listed

    def _describe_call(self, call: events.CallStarted) -> None:
        self.tool = call.tool
        self.operation = call.operation
        if "INTENT_MISSING" in call.flags:
            self.reasons += ("INTENT_MISSING",)
        if "POL-001" in call.violations:
            self.reasons += ("POL-001",)
        self.is_listed = "HIGH_CONSEQUENCE_DETECTED" in call.flags or "TASK_BOUNDARY_CROSSED" in call.flags


class Kinds(dict[tuple[object, ...], Kind]):
    def count(self, event: events.Event) -> Kind:
        """Counts an event under its kind, and returns that."""
        key: tuple[object, ...]
        if isinstance(event, events.CallStarted):
            key = (event.tool, event.operation, event.flags, event.violations)
        else:
            key = (type(event), _is_only_tokens(event), event.flags, event.violations)
        kind = self.get(key)
        if kind is None:
            kind = self[key] = Kind(event)
        kind.count += 1
        return kind


def _is_only_tokens(event: events.Event) -> bool:
    return isinstance(event, events.TurnUsage) and (event.from_log or event.brings_no_data)


def _distinct(texts: Texts) -> Texts:
    return tuple(dict.fromkeys(texts))
