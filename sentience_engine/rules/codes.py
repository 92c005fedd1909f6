"""Gives each event its advisory flags and policy violations, once, at capture."""

from __future__ import annotations

import os
from functools import lru_cache

from sentience_engine.model import events
from sentience_engine.model.value import Value
from sentience_engine.rules.scope import inside
from sentience_engine.system.times import seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sentience_engine.rules.profile.policy import Policy

    Codes = tuple[tuple[str, ...], tuple[str, ...]]  # flags and violations

TIERS = ("public", "internal", "confidential", "pii", "restricted")
MOST_SCOPE_ENTRIES = 500
_RANKS = {tier: rank for rank, tier in enumerate(TIERS)}
_NO_CODES: Codes = ((), ())


class JudgeMemory(Value):
    """All that the judge knows of the session so far. It can be rebuilt from the events."""

    announced: bool = False  # an intent was recorded, if only an empty one
    prompted: bool = False
    has_objective: bool = False
    authorized: bool = False
    demanded: bool = False  # a call has had POL-001
    scope: Sequence[str] = ()  # as the agent declared it
    tier: int = len(TIERS)  # of what last entered the context
    previous_call: Sequence[str] = ()  # its operation, subject and time

    def assume_prompted(self) -> None:
        """For a conversation whose prompt lies in a part that was not read."""
        self.announced = self.prompted = self.has_objective = True

    def remember(self, event: events.Event) -> None:
        if isinstance(event, events.CallStarted):
            self.previous_call = (event.operation, _subject(event), event.time)
            self.demanded |= "POL-001" in event.violations
        elif isinstance(event, events.ContextObserved) and _brings_data(event):
            self.tier = _tier(event)
        elif isinstance(event, events.Intent):
            self._remember_intent(event)

    def _remember_intent(self, intent: events.Intent) -> None:
        self.announced = True
        self.has_objective |= bool(intent.text)
        self.authorized = bool(intent.authorization)
        if isinstance(intent, events.Prompted):
            self.prompted = True
            if intent.origin != events.BEFORE_CAPTURE:
                self.scope = ()
        elif intent.stated == "inferred":
            self.scope = (*self.scope, *intent.scope)[-MOST_SCOPE_ENTRIES:]
        elif intent.stated != "none":
            self.scope = intent.scope[-MOST_SCOPE_ENTRIES:]


class Judge:
    """Works out an event's codes, and changes nothing."""

    def __init__(self, memory: JudgeMemory, policy: Policy, project: str) -> None:
        self._memory = memory
        self._policy = policy
        self._project = project

    def codes(self, event: events.Event) -> Codes:
        if isinstance(event, events.CallStarted):
            return self._call(event, event.time)
        if isinstance(event, events.ContextObserved):
            return self._context(event)
        if isinstance(event, events.Intent):
            is_risky = isinstance(event, events.Prompted) and bool(event.risks)
            return _raised(INTENT_MISSING=event.stated == "none", HIGH_CONSEQUENCE_DETECTED=is_risky), ()
        if isinstance(event, events.MemoryWritten):
            return _memory_write(event)
        if isinstance(event, events.Registered) and _is_anonymous(event):
            return ("AGENT_UNREGISTERED",), ("POL-002",)
        return _NO_CODES

    def was_declared(self, call: events.CallStarted) -> bool:
        """Whether the agent had declared all that the call changes outside the project."""
        return self._memory.prompted and bool(call.outside) and self._is_in_declared_scope(call, call.outside)

    def _call(self, call: events.CallStarted, time: str) -> Codes:
        mutating = call.operation != "read"
        if self._memory.prompted:
            in_scope = not call.outside or call.in_declared_scope
        else:
            in_scope = self._is_in_declared_scope(call, call.changes or call.reads)
        unexpected = mutating and not self._memory.has_objective
        flags = _raised(
            SCOPE_OPERATION_UNEXPECTED=unexpected,
            SCOPE_INTENT_MISMATCH=not in_scope,
            TASK_BOUNDARY_CROSSED=self._crosses_boundary(call, time),
            HIGH_CONSEQUENCE_DETECTED=bool(call.risks or call.profile_match),
        )
        if (unexpected or (mutating and not in_scope)) and self._demands_intent():
            return flags, ("POL-001",)
        return flags, ()

    def _demands_intent(self) -> bool:
        if self._policy.demand_at == "first_write":
            return not self._memory.demanded
        return self._policy.demand_at != "never"

    def _is_in_declared_scope(self, call: events.CallStarted, paths: Sequence[str]) -> bool:
        scope = self._memory.scope
        system = call.system.lower()
        if any(system in (entry.lower(), entry.lower().partition(".")[0]) for entry in scope if entry):
            return True
        if not self._memory.prompted and call.tool.rpartition("__")[2] in scope:  # a library agent's tool
            return True
        return bool(paths) and all(any(self._covers(entry, path) for entry in scope) for path in paths)

    def _covers(self, entry: str, path: str) -> bool:
        from fnmatch import fnmatchcase

        folder = os.path.realpath(os.path.join(self._project, os.path.expanduser(entry.replace("\0", ""))))
        path = os.path.realpath(path.replace("\0", ""))
        return bool(entry) and (inside(path, folder) or fnmatchcase(path, folder))

    def _crosses_boundary(self, call: events.CallStarted, time: str) -> bool:
        if not (self._policy.signals and self._memory.previous_call):
            return False
        was_operation, was_subject, was_time = self._memory.previous_call
        subject = _subject(call) if self._policy.store_text else call.system
        folders = {self._folder_key(each) for each in (was_subject, subject)}
        extensions = {os.path.splitext(each)[1] for each in (was_subject, subject)}
        pause = max(0.0, (seconds(time) or 0) - (seconds(was_time) or 0))
        fired = {
            "dir_change": len(folders) == 2 and all(folders),
            "file_type_shift": len(extensions) == 2 and all(extensions),
            "read_to_write_transition": was_operation == "read" and call.operation != "read",
            "time_gap": pause >= self._policy.time_gap_seconds,
        }
        return any(map(fired.get, self._policy.signals))

    def _folder_key(self, subject: str) -> tuple[str, ...]:
        """A file's first folders below the project, or a system's name."""
        if not subject:
            return ()
        if not os.path.isabs(subject):
            return (subject,)
        folder = os.path.dirname(subject)
        if self._project and inside(subject, self._project):
            folder = folder[len(self._project) :]
        return (".", *folder.split("/")[1 : 1 + self._policy.dir_change_depth])

    def _context(self, event: events.ContextObserved) -> Codes:
        flags, violations = self._sensitivity(event)
        if isinstance(event, events.CallFinished) and event.ran_as:
            call_flags, call_violations = self._call(event.ran_as, event.time)
            return flags + call_flags, violations + call_violations
        return flags, violations

    def _sensitivity(self, event: events.ContextObserved) -> Codes:
        if not _brings_data(event):
            return _NO_CODES
        floor = self._memory.tier
        if event.classified_by == "vendor" and self._project:
            floor = max(floor, _RANKS["internal"])  # coming back to the project's own files is no escalation
        unclassified = event.classified_by == "unclassified"
        escalated = _tier(event) > floor
        if not (unclassified or escalated):
            return _NO_CODES
        flags = _raised(CONTEXT_UNCLASSIFIED=unclassified, SENSITIVITY_ESCALATION=escalated)
        return flags, _raised(**{"POL-003": unclassified, "POL-005": escalated and not self._memory.authorized})


def _memory_write(write: events.MemoryWritten) -> Codes:
    unclassified = write.classification == "unclassified"
    flags = _raised(MEMORY_WRITE_CANDIDATE=not write.is_explicit, MEMORY_WRITE_UNCLASSIFIED=unclassified)
    if unclassified or write.retention is None:
        return flags, ("POL-004",)
    return flags, ()


def _is_anonymous(agent: events.Registered) -> bool:
    return not (agent.version or agent.vendor or agent.owner or agent.capabilities)


def _subject(call: events.CallStarted) -> str:
    if call.system == "filesystem" and os.path.isabs(call.target):
        return call.target
    return call.system


def _brings_data(event: events.ContextObserved) -> bool:
    """A record of a turn's tokens brings nothing into the context."""
    return not (event.brings_no_data or (isinstance(event, events.TurnUsage) and event.from_log))


def _tier(event: events.ContextObserved) -> int:
    return _highest_rank(event.sensitivity)


@lru_cache(64)
def _highest_rank(sensitivities: tuple[str, ...]) -> int:
    return max([_RANKS.get(each.lower(), -1) for each in sensitivities], default=-1)


def _raised(**conditions: bool) -> tuple[str, ...]:
    return tuple(filter(conditions.get, conditions))
