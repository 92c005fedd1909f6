"""Events that look alike share one Kind, which says once what each of them puts on its turn."""

from collections import Counter
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from sentience_engine.analysis.policy.results import POLICIES
from sentience_engine.record import format as record
from sentience_engine.record.events import Numbered
from sentience_engine.record.format import FROM_TRANSCRIPT

# Type, tool, operation, flags and violations; whether it has no outcome; whether it is a turn's, and only its tokens.
Look = tuple[str | None, str, str, tuple[str, ...], tuple[str, ...], bool, bool | None]
TOKEN_RECORD = "token record"
RESULT = "result"
_JUDGED = (record.REGISTERED, record.CALL, record.MEMORY_WRITE, record.SNAPSHOT, TOKEN_RECORD)


class MarksValue(NamedTuple):
    tools: tuple[str, ...] = ()
    offenders: tuple[str, ...] = ()  # the tools whose calls gave the reasons
    reasons: tuple[str, ...] = ()  # why the turn is undeclared
    rules: tuple[str, ...] = ()


class Marks:
    """What events have put on a turn. There is one object per value, so that merging two is a lookup."""

    def __init__(self, value: MarksValue) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return marks, (self.value,)


@cache
def marks(value: MarksValue) -> Marks:
    return Marks(value)


@cache
def merged(first: Marks, second: Marks) -> Marks:
    pairs = zip(first.value, second.value, strict=True)
    return marks(MarksValue(*(tuple(dict.fromkeys(chain(*pair))) for pair in pairs)))


NO_MARKS = marks(MarksValue())


class Kind:
    def __init__(self, look: Look) -> None:
        self.type, self.tool, self.operation, self.flags, self.violations, has_no_outcome, only_tokens = look
        self.is_turn = only_tokens is not None and self.type in (record.SNAPSHOT, record.TURN_CORRECTED)
        self.role = RESULT if self.type == record.SNAPSHOT and not has_no_outcome else self.type  # picks its handler
        if self.is_turn and only_tokens:
            self.type = TOKEN_RECORD
        self.count = 0
        is_call = self.type == record.CALL
        violations = tuple(filter(None, self.violations)) if self.type in _JUDGED else ()
        self.rules = tuple(rule for rule in violations if rule in POLICIES)
        self.unknown_rules = tuple(rule for rule in violations if rule not in POLICIES)
        self.violates = bool(violations)
        given = {"INTENT_MISSING": self.flags, "POL-001": violations}
        self.reasons = tuple(reason for reason, codes in given.items() if is_call and reason in codes)
        self.listed = is_call and ("HIGH_CONSEQUENCE_DETECTED" in self.flags or "TASK_BOUNDARY_CROSSED" in self.flags)
        tools = (self.tool,) if is_call and self.tool else ()
        self.marks = marks(
            MarksValue(tools, tools if self.reasons else (), self.reasons, tuple(dict.fromkeys(self.rules)))
        )
        self.needs_turn = self.marks is not NO_MARKS or self.violates or self.listed
        self.is_bare_snapshot = self.role == record.SNAPSHOT and not self.is_turn
        self.is_unusual = self.listed or self.type is None or bool(self.unknown_rules)
        self.is_only_counted = not (self.is_turn or self.needs_turn or self.is_bare_snapshot or self.is_unusual)


class Kinds(dict[Look, Kind]):
    def __missing__(self, look: Look) -> Kind:
        return self.setdefault(look, Kind(look))

    def count(self, events: Numbered) -> list[Kind]:
        """Returns the kind of each."""
        kinds = [
            self[
                event.event_type,
                payload.tool_id,
                payload.operation_type,
                event.advisory_flags,
                event.policy_violations,
                not payload.outcome,
                (FROM_TRANSCRIPT in payload.provenance or payload.usage_only) if payload.llm_turn_id else None,
            ]
            for _, event in events
            for payload in [event.payload]
        ]
        for kind, count in Counter(kinds).items():
            kind.count += count
        return kinds
