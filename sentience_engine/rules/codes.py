"""Gives each event its advisory flags and policy violations, once, at capture."""

from __future__ import annotations

import os

from sentience_engine.record import format as record
from sentience_engine.rules.scope import inside
from sentience_engine.system.times import seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sentience_engine.rules.profile.policy import Policy

    Json = dict[str, Any]
    Codes = tuple[list[str], list[str]]

TIERS = ("public", "internal", "confidential", "pii", "restricted")
_RANKS = {tier: rank for rank, tier in enumerate(TIERS)}
MOST_SCOPE_ENTRIES = 500
# What to remember of a conversation whose prompt lies in a part that was not read.
PROMPTED = {"announced": True, "prompted": True, "has_objective": True}


class Judge:
    """`memory` is all that it knows of the session so far: plain data, which `remember` rebuilds from the events."""

    def __init__(self, memory: Json, policy: Policy, project: str) -> None:
        self._memory, self._policy, self._project = memory, policy, project

    def codes(self, event_type: str, payload: Json, time: str) -> Codes:
        if event_type == record.CALL:
            return self._call(payload, time)
        if event_type == record.SNAPSHOT:
            return self._snapshot(payload, time)
        if event_type == record.INTENT:
            flags = {
                "INTENT_MISSING": payload["intent_source"] == "none",
                "HIGH_CONSEQUENCE_DETECTED": "risks" in payload,
            }
            return _raised(flags), []
        if event_type == record.MEMORY_WRITE:
            unclassified = payload["write_classification"] == "unclassified"
            candidate = payload["write_type"] == "write_to_persistence_target"
            flags = {"MEMORY_WRITE_CANDIDATE": candidate, "MEMORY_WRITE_UNCLASSIFIED": unclassified}
            return _raised(flags), _raised({"POL-004": unclassified or payload.get("retention_requested") is None})
        identity = ("agent_version", "vendor_id", "owner_claim", "declared_capabilities")
        if event_type == record.REGISTERED and not any(map(payload.get, identity)):
            return ["AGENT_UNREGISTERED"], ["POL-002"]
        return [], []

    def _call(self, call: Json, time: str) -> Codes:
        memory, mutating = self._memory, call["operation_type"] != "READ"
        if memory.get("prompted"):
            in_scope = "outside" not in call or self._declared(call, call["outside"])
            if in_scope and "outside" in call:
                call["in_declared_scope"] = True
        else:
            in_scope = self._declared(call, call.get("changes") or call.get("reads") or [])
        unexpected = mutating and not memory.get("has_objective")
        flags = {
            "SCOPE_OPERATION_UNEXPECTED": unexpected,
            "SCOPE_INTENT_MISMATCH": not in_scope,
            "TASK_BOUNDARY_CROSSED": bool(self._policy.signals) and self._crosses_boundary(call, time),
            "HIGH_CONSEQUENCE_DETECTED": "risks" in call or "profile_match" in call,
        }
        demand_at = self._policy.demand_at
        excused = demand_at == "never" or (demand_at == "first_write" and memory.get("demanded"))
        return _raised(flags), ["POL-001"] if (unexpected or (mutating and not in_scope)) and not excused else []

    def _declared(self, call: Json, paths: list[str]) -> bool:
        scope: list[str] = self._memory.get("scope", [])
        system = call["target_system"].lower()
        if any(system in (entry.lower(), entry.lower().partition(".")[0]) for entry in scope if entry):
            return True
        if not self._memory.get("prompted") and call["tool_id"].rpartition("__")[2] in scope:  # a library agent's tool
            return True
        return bool(paths) and all(any(self._covers(entry, path) for entry in scope) for path in paths)

    def _covers(self, entry: str, path: str) -> bool:
        from fnmatch import fnmatchcase

        folder = os.path.realpath(os.path.join(self._project, os.path.expanduser(entry.replace("\0", ""))))
        path = os.path.realpath(path.replace("\0", ""))
        return bool(entry) and (inside(path, folder) or fnmatchcase(path, folder))

    def _crosses_boundary(self, call: Json, time: str) -> bool:
        if "previous_call" not in self._memory:
            return False
        was_operation, was_subject, was_time = self._memory["previous_call"]
        subject = _subject(call) if self._policy.store_text else call["target_system"]
        folders = {self._folder_key(each) for each in (was_subject, subject)}
        extensions = {os.path.splitext(each)[1] for each in (was_subject, subject)}
        fired = {
            "dir_change": len(folders) == 2 and all(folders),
            "file_type_shift": len(extensions) == 2 and all(extensions),
            "read_to_write_transition": was_operation == "READ" != call["operation_type"],
            "time_gap": max(0.0, (seconds(time) or 0) - (seconds(was_time) or 0)) >= self._policy.time_gap_seconds,
        }
        return any(map(fired.get, self._policy.signals))

    def _folder_key(self, subject: str) -> tuple[str, ...]:
        """A file's first folders below the project, or a system's name."""
        if not os.path.isabs(subject):
            return (subject,) if subject else ()
        in_project = self._project and inside(subject, self._project)
        folder = os.path.dirname(subject)[len(self._project) if in_project else 0 :]
        return (".", *folder.split("/")[1 : 1 + self._policy.dir_change_depth])

    def _snapshot(self, snapshot: Json, time: str) -> Codes:
        flags, violations = self._context(snapshot)
        if "operation_type" in snapshot:  # the result of a call that was changed before it ran
            ran_flags, ran_violations = self._call(snapshot, time)
            return flags + ran_flags, violations + ran_violations
        return flags, violations

    def _context(self, snapshot: Json) -> Codes:
        if _is_exempt(snapshot):
            return [], []
        unclassified = snapshot["classification_source"] == "unclassified"
        # In a coding session the project's own files are the floor, so coming back to them is no escalation.
        floor = TIERS.index("internal") if snapshot["classification_source"] == "vendor" and self._project else -1
        escalated = _tier(snapshot) > max(floor, self._memory.get("tier", len(TIERS)))
        if not (unclassified or escalated):
            return [], []
        return (
            _raised({"CONTEXT_UNCLASSIFIED": unclassified, "SENSITIVITY_ESCALATION": escalated}),
            _raised({"POL-003": unclassified, "POL-005": escalated and not self._memory.get("authorized")}),
        )


def remember(memory: Json, event: Json) -> None:
    event_type, payload = event["event_type"], event["payload"]
    if event_type == record.CALL:
        memory["previous_call"] = [payload["operation_type"], _subject(payload), event["timestamp_utc"]]
        if "POL-001" in event["policy_violations"]:
            memory["demanded"] = True
    elif event_type == record.SNAPSHOT and not _is_exempt(payload):
        memory["tier"] = _tier(payload)
    elif event_type == record.INTENT:
        memory["announced"] = True
        memory["has_objective"] = memory.get("has_objective") or bool(payload["stated_objective"])
        memory["authorized"] = bool(payload.get("authorization_claim"))
        if "prompt_kind" in payload:
            memory["prompted"] = True
            if event["origin"] != record.BEFORE_CAPTURE:
                memory["scope"] = []
        elif payload["intent_source"] != "none":
            kept = memory.get("scope", []) if payload["intent_source"] == "inferred" else []
            memory["scope"] = [*kept, *payload["session_scope_hint"]][-MOST_SCOPE_ENTRIES:]


def _subject(call: Json) -> str:
    target = call.get("target", "")
    return str(target if call["target_system"] == "filesystem" and os.path.isabs(target) else call["target_system"])


def _is_exempt(snapshot: Json) -> bool:
    """A record of a turn's tokens brings nothing into the context."""
    return record.FROM_TRANSCRIPT in snapshot["provenance"] or snapshot.get("usage_only", False)


def _tier(snapshot: Json) -> int:
    highest = -1
    for each in snapshot["data_classifications"]:
        highest = max(highest, _RANKS.get(each.lower(), -1))
    return highest


def _raised(conditions: dict[str, bool]) -> list[str]:
    return [code for code, holds in conditions.items() if holds]
