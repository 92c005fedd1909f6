"""Turns events into the lines of a record. decode.py does the reverse, and nothing else knows the file's keys."""

from __future__ import annotations

import json

from sentience_engine.model import events
from sentience_engine.model.value import Value
from sentience_engine.record import format as record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Json = dict[str, Any]

PRIMITIVES = {
    record.REGISTERED: "REGISTRATION",
    record.INTENT: "INTENT",
    record.CALL: "SCOPE",
    record.SNAPSHOT: "CONTEXT",
    record.MEMORY_WRITE: "MEMORY",
}
_CONSEQUENCES = {
    "POL-001": "An enforcing policy would have stopped this call.",
    "POL-002": "An enforcing policy would have refused this agent.",
    "POL-003": "An enforcing policy would have withheld this context.",
    "POL-004": "An enforcing policy would have rejected this write.",
    "POL-005": "An enforcing policy would have asked for authorization.",
}
_CONFIDENCE = {"explicit": "explicit", "inferred": "inferred_low", "none": "unknown"}
_TOKEN_KEYS = ("llm_prompt_tokens", "llm_completion_tokens", "llm_cached_read_tokens", "llm_cached_write_tokens")
_compact_json = json.JSONEncoder(separators=(",", ":")).encode


class ChainEnd(Value):
    """The last event of a session's record, which the next one is chained to."""

    sequence: int = 0
    event_id: str | None = None
    hash: str = ""


class Encoder:
    """Numbers and chains the events of one session."""

    def __init__(self, session_id: str, agent_id: str, deployment_mode: str, profile_fingerprint: str | None) -> None:
        self._session_id = session_id
        self._agent_id = agent_id
        self._mode = deployment_mode
        self._fingerprint = profile_fingerprint
        # One random UUID, whose first group is counted up, is as unique as one for each event, and much quicker.
        first_group, _, self._rest_of_id = record.new_event_id().partition("-")
        self._first_id = int(first_group, 16)
        self.dumps: Callable[[Json], bytes] = _ascii_json

    def use_fast_json(self) -> None:
        """For writers that run long enough to repay importing msgspec, which the hook does not."""
        from msgspec.json import encode

        def dumps(fields: Json) -> bytes:
            try:
                line = encode(fields)
            except UnicodeError:
                return _ascii_json(fields)
            return line if line.isascii() else _ascii_json(fields)

        self.dumps = dumps

    def line(self, event: events.Event, end: ChainEnd) -> bytes:
        """The event's line. `end` moves on to it."""
        event_type = type_name(event)
        payload = payload_of(event)
        if event_type == record.REGISTERED:
            payload["deployment_mode"] = self._mode
        event_id = f"{(self._first_id + end.sequence) & 0xFFFFFFFF:08x}-{self._rest_of_id}"
        fields = {
            "event_id": event_id,
            "event_type": event_type,
            "session_id": self._session_id,
            "event_sequence_number": end.sequence + 1,
            "previous_event_id": end.event_id,
            "agent_id": self._agent_id,
            "deployment_mode": self._mode,
            "timestamp_utc": event.time,
            "primitive": PRIMITIVES.get(event_type, "SYSTEM"),
            "payload": payload,
            "advisory_flags": event.flags,
            "policy_violations": event.violations,
            "simulated_consequence": _CONSEQUENCES[event.violations[0]] if event.violations else None,
            "pass_through": True,
            "format_version": record.FORMAT_VERSION,
            "origin": event.origin,
        }
        if self._fingerprint:
            fields["profile_fingerprint"] = self._fingerprint
        line, end.hash = record.seal(self.dumps(fields), end.hash)
        end.sequence += 1
        end.event_id = event_id
        return line


def type_name(event: events.Event) -> str:
    """What the file calls this type of event."""
    if isinstance(event, events.Unknown) and not event.line_id:
        return event.type or ""
    if isinstance(event, events.TurnUsage) and event.is_correction:
        return record.TURN_CORRECTED
    return _LAYOUTS[type(event)][0]


def payload_of(event: events.Event) -> Json:
    payload = _LAYOUTS[type(event)][1](event)
    if event.call_id:
        payload["tool_use_id"] = event.call_id
    if event.agent:
        payload["subagent"] = event.agent
    if event.line_id:
        payload["line_id"] = event.line_id
    if event.is_late:
        payload["late"] = True
    return payload


def _ascii_json(fields: Json) -> bytes:
    return _compact_json(fields).encode()


def _given(**fields: object) -> Json:
    """Leaves out the fields that are empty."""
    return {key: value for key, value in fields.items() if value}


def _facts(key: str, facts: object) -> Json:
    """Empty facts are written too, to show that the text was read."""
    return {} if facts is None else {key: facts}


def _located(event: events.Located) -> Json:
    return {"project": event.project, "transcript": event.log} | _given(source=event.source, folders=event.folders)


def _registered(event: events.Registered) -> Json:
    identity = {
        "agent_id": event.agent_id,
        "agent_version": event.version,
        "vendor_id": event.vendor,
        "owner_claim": event.owner,
        "declared_capabilities": event.capabilities,
    }
    profile = _given(
        profile_error=event.profile_error,
        profile_loaded=event.profile_loaded,
        profile_schema_version=event.profile_schema_version,
    )
    return identity | _located(event) | profile


def _intent(event: events.Intent) -> Json:
    return {
        "stated_objective": event.text,
        "intent_source": event.stated,
        "intent_confidence": _CONFIDENCE[event.stated],
        "authorization_claim": event.authorization,
        "session_scope_hint": event.scope,
    }


def _prompted(event: events.Prompted) -> Json:
    return (
        _intent(event)
        | _facts("prompt_facts", event.facts)
        | _given(
            size=event.size,
            branch=event.branch,
            permission_mode=event.permission_mode,
            prompt_kind=event.kind,
            prompt_id=event.prompt_id,
            prompt_digest=event.digest,
            repeat=event.repeat,
            risks=dict.fromkeys(event.risks, ""),
        )
    )


def _call_started(event: events.CallStarted) -> Json:
    first_risks: dict[str, str] = {}
    more_risks = []
    for rule, subject in event.risks:
        if rule in first_risks:
            more_risks.append((rule, subject))
        else:
            first_risks[rule] = subject
    always = {
        "tool_id": event.tool,
        "asserted_permissions": [event.operation],
        "target_system": event.system,
        "operation_type": event.operation.upper(),
    }
    return (
        always
        | _facts("call_facts", event.facts)
        | _given(
            branch=event.branch,
            permission_mode=event.permission_mode,
            target=event.target,
            changes=event.changes,
            reads=event.reads,
            outside=event.outside,
            in_declared_scope=event.in_declared_scope,
            risks=first_risks,
            more_risks=more_risks,
            traits=event.traits,
            profile_match=event.profile_match,
            input_digest=event.input_digest,
        )
    )


def _context(event: events.ContextObserved) -> Json:
    fields: Json = {
        "data_classifications": event.sensitivity,
        "classification_source": event.classified_by,
        "provenance": event.provenance,
        "retention_flags": (),
        "context_size_tokens": 0,
    }
    if event.brings_no_data:
        fields["usage_only"] = True
    return fields


def _call_finished(event: events.CallFinished) -> Json:
    fields = _context(event) | _given(
        outcome=event.outcome,
        error=event.error,
        started_subagent=event.started_subagent,
        tests_failed=event.tests_failed,
        in_background=event.in_background,
        task_id=event.task_id,
        size=event.size,
    )
    fields |= _facts("result_facts", event.facts)
    if event.duration_ms is not None:
        fields["duration_ms"] = event.duration_ms
    if event.ran_as:
        fields |= _call_started(event.ran_as)
        del fields["asserted_permissions"]
    return fields


def _turn(event: events.TurnUsage) -> Json:
    fields = _context(event) | _given(
        llm_turn_id=event.id,
        request_id=event.request_id,
        tool_use_ids=event.calls,
        model_identifier=event.model,
        provider=event.provider,
        output_incomplete=event.output_incomplete,
        copied=event.copied,
        cached_write_1h_tokens=event.cached_write_1h,
        web_searches=event.web_searches,
        speed=event.speed,
        inference_geo=event.region,
        advisors=[{"model": model, "tokens": counts} for model, counts in event.advisors],
    )
    if event.duration_ms is not None:
        fields["duration_ms"] = event.duration_ms
    if event.from_log:
        fields["classification_source"] = "vendor"
        fields["provenance"] = [record.FROM_LOG]
        fields["context_size_tokens"] = sum(event.counts or ())
    if event.counts:
        fields.update(zip(_TOKEN_KEYS, event.counts, strict=True))
        if event.provider == "openai":  # the file keeps OpenAI's own way of counting, with cached reads in the prompt
            fields["llm_prompt_tokens"] += fields["llm_cached_read_tokens"]
    return fields


def _memory_written(event: events.MemoryWritten) -> Json:
    return {
        "write_type": "explicit_persist" if event.is_explicit else "write_to_persistence_target",
        "detection_mechanism": "tool_metadata",
        "target_store": event.store,
        "write_classification": event.classification,
        "write_size_tokens": 0,
        "retention_requested": event.retention,
    }


def _gap(event: events.Gap) -> Json:
    always = {"error_type": "INTERCEPT_FAILURE", "severity": "degraded", "agent_continued": True}
    return always | _given(failure_reason=event.reason, gap_id=event.id)


def _subagent_started(event: events.SubagentStarted) -> Json:
    return _given(subagent_type=event.type, description=event.description, started_by=event.started_by)


def _permission_requested(event: events.PermissionRequested) -> Json:
    return _given(tool_id=event.tool)


def _stopped(event: events.Stopped) -> Json:
    return _facts("reply_facts", event.facts) | _given(
        reply=event.reply,
        interrupted=event.interrupted,
        error=event.error,
        work_goes_on=event.work_goes_on,
        wake_ups=event.wake_ups,
        claims_tests_pass=event.claims_tests_pass,
    )


def _files_changed(event: events.FilesChanged) -> Json:
    return _facts("result_facts", event.facts) | _given(
        changes=event.changes,
        count=event.count,
        not_compared=event.not_compared,
        added=event.added,
        deleted=event.deleted,
        lost=event.lost,
        lost_count=event.lost_count,
        unsaved=event.unsaved,
        uncertain=event.uncertain,
        kept=event.kept,
    )


def _quality_checked(event: events.QualityChecked) -> Json:
    figures = {"status": event.status, "blocking": event.blocking, "findings": event.findings}
    return figures | _given(loosened=event.loosened)


# For each class of event, its type in the file and the maker of its payload.
_LAYOUTS: dict[type[events.Event], tuple[str, Callable[[Any], Json]]] = {
    events.Registered: (record.REGISTERED, _registered),
    events.Located: (record.LOCATED, _located),
    events.Declared: (record.INTENT, _intent),
    events.Prompted: (record.INTENT, _prompted),
    events.CallStarted: (record.CALL, _call_started),
    events.ContextObserved: (record.SNAPSHOT, _context),
    events.CallFinished: (record.SNAPSHOT, _call_finished),
    events.BackgroundFinished: (record.BACKGROUND_FINISHED, _call_finished),
    events.TurnUsage: (record.SNAPSHOT, _turn),
    events.MemoryWritten: (record.MEMORY_WRITE, _memory_written),
    events.Gap: (record.GAP, _gap),
    events.SubagentStarted: (record.SUBAGENT, _subagent_started),
    events.PermissionRequested: (record.WAITING, _permission_requested),
    events.Stopped: (record.STOPPED, _stopped),
    events.FilesChanged: (record.FILES_CHANGED, _files_changed),
    events.QualityChecked: (record.QUALITY, _quality_checked),
    events.SubagentStopped: (record.SUBAGENT_STOPPED, lambda _: {}),
    events.CallApproved: (record.APPROVED, lambda _: {}),
    events.FileAttached: (record.ATTACHED, lambda event: _given(path=event.path, is_secret=event.is_secret)),
    events.Remarked: (record.REMARKED, lambda event: _given(target=event.text, risks=dict.fromkeys(event.risks, ""))),
    events.CostReported: (record.COST_REPORTED, lambda event: {"cost_usd": event.usd}),
    events.GapFilled: (record.GAP_FILLED, lambda event: {"gap_id": event.id}),
    events.Unknown: (record.NOT_UNDERSTOOD, lambda event: _given(line_type=event.type)),
    events.Ended: (record.ENDED, lambda event: _given(reason=event.reason)),
    events.Compacted: (record.COMPACTED, lambda event: _given(trigger=event.trigger)),
    events.ApiFailed: (record.API_FAILED, lambda event: _given(error=event.error)),
    events.Titled: (record.TITLED, lambda event: {"title": event.title, "rank": event.rank}),
}
