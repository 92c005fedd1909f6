"""Turns the lines of a record into events. encode.py does the reverse."""

from collections.abc import Callable
from typing import Any

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.model import events
from sentience_engine.record import format as record
from sentience_engine.record.governor import GovernorAdapter
from sentience_engine.record.stored import Payload, StoredEvent, parse_leniently, parse_strictly

_NO_COUNTS = (None, None, None, None)
_QUESTION_TOOLS = ("AskUserQuestion", "ExitPlanMode")  # 0.1.0 recorded them without their trait


class NewerFormat(SentienceError):
    """A later release wrote the line."""


class Decoder:
    """Decodes the lines of one file, in order."""

    def __init__(self) -> None:
        self._governor = GovernorAdapter()

    def decode(self, line: bytes) -> events.Event | None:
        """The line's event, or None if it is not a JSON object."""
        try:
            # msgspec does not check the bytes of fields that it skips.
            stored = parse_strictly(line if line.isascii() else line.decode())
        except (ValueError, RecursionError):
            return self._decode_leniently(line)
        return self._event(stored)

    def _decode_leniently(self, line: bytes) -> events.Event | None:
        parsed = parse_leniently(line)
        if parsed is None:
            return None
        stored, mistyped = parsed
        if stored.format_version > record.FORMAT_VERSION:
            raise NewerFormat("has a newer format than this version reads. Upgrade Sentience.")
        event = self._event(stored)
        event.mistyped = mistyped
        return event

    def _event(self, stored: StoredEvent) -> events.Event:
        event = _event_of(stored)
        if not stored.origin:
            self._governor.adapt(event, stored.payload)
        return event


def from_payload(event_type: str, payload: dict[str, Any], time: str, origin: str) -> events.Event:
    """An event that was kept without its envelope. Raises ValueError if it is damaged."""
    fields = {"event_type": event_type, "payload": payload, "timestamp_utc": time, "origin": origin}
    return _event_of(msgspec.convert(fields, StoredEvent))


def _event_of(stored: StoredEvent) -> events.Event:
    payload = stored.payload
    event = _MAKERS.get(stored.event_type, _unknown)(payload, stored)
    event.session_id = stored.session_id
    event.time = stored.timestamp_utc
    event.origin = stored.origin or events.CAPTURED
    if payload.tool_use_id:
        event.call_id = payload.tool_use_id
    if payload.subagent:
        event.agent = payload.subagent
    if payload.line_id:
        event.line_id = payload.line_id
    if payload.late:
        event.is_late = True
    if stored.advisory_flags or stored.policy_violations:
        event.flags = stored.advisory_flags
        event.violations = stored.policy_violations
    return event


def _source_of(payload: Payload) -> str:
    if payload.source:
        return payload.source
    if payload.transcript or payload.vendor_id == record.FIRST_SOURCE:
        return record.FIRST_SOURCE
    return ""


def _located(payload: Payload, _: StoredEvent) -> events.Event:
    source = _source_of(payload)
    return events.Located(source=source, project=payload.project, log=payload.transcript, folders=payload.folders)


def _registered(payload: Payload, stored: StoredEvent) -> events.Event:
    source = _source_of(payload) or events.LIBRARY
    return events.Registered(
        source=source,
        project=payload.project,
        log=payload.transcript,
        agent_id=payload.agent_id,
        vendor=payload.vendor_id,
        is_coding_agent=source != events.LIBRARY,
        profile_fingerprint=stored.profile_fingerprint,
        profile_loaded=payload.profile_loaded,
        profile_schema_version=payload.profile_schema_version,
        profile_error=payload.profile_error,
    )


def _intent(payload: Payload, _: StoredEvent) -> events.Event:
    intent: events.Intent = events.Declared()
    if payload.prompt_kind:
        intent = events.Prompted(
            kind=payload.prompt_kind,
            prompt_id=payload.prompt_id,
            digest=payload.prompt_digest,
            repeat=payload.repeat,
            risks=tuple(payload.risks or ()),
            size=payload.size,
            branch=payload.branch,
            permission_mode=payload.permission_mode,
            facts=payload.prompt_facts,
        )
    intent.text = payload.stated_objective
    intent.stated = payload.intent_source
    intent.scope = payload.session_scope_hint
    if payload.authorization_claim:
        intent.authorization = str(payload.authorization_claim)
    return intent


def _call_started(payload: Payload, stored: StoredEvent) -> events.CallStarted:
    call = events.CallStarted(
        tool=payload.tool_id,
        system=payload.target_system,
        operation=payload.operation_type.lower(),
        target=payload.target,
        changes=payload.changes,
        reads=payload.reads,
        traits=payload.traits,
        input_digest=payload.input_digest,
        branch=payload.branch,
        permission_mode=payload.permission_mode,
        facts=payload.call_facts,
    )
    if call.facts is None and stored.origin and call.tool in _QUESTION_TOOLS:
        call.traits = (*call.traits, "asks_user")
    if payload.risks or payload.outside or payload.profile_match:
        call.risks = (*(payload.risks or {}).items(), *payload.more_risks)
        call.outside = payload.outside
        call.in_declared_scope = payload.in_declared_scope
        call.profile_match = payload.profile_match
    return call


def _snapshot(payload: Payload, stored: StoredEvent) -> events.Event:
    """The file uses one type for a call's result, a turn's tokens, and anything else that enters the context."""
    event: events.ContextObserved
    if payload.llm_turn_id:
        event = _turn(payload)
    elif payload.outcome:
        event = _call_finished(payload, stored)
    else:
        event = events.ContextObserved(has_stray_counts=payload.counts != _NO_COUNTS)
    event.sensitivity = payload.data_classifications
    event.classified_by = payload.classification_source
    event.provenance = payload.provenance
    event.brings_no_data = payload.usage_only
    return event


def _call_finished(payload: Payload, stored: StoredEvent) -> events.CallFinished:
    result = events.CallFinished(
        outcome=payload.outcome,
        error=payload.error,
        duration_ms=payload.duration_ms,
        started_subagent=payload.started_subagent,
        in_background=payload.in_background,
        task_id=payload.task_id,
        size=payload.size,
        facts=payload.result_facts,
        tests_failed=payload.tests_failed,
    )
    if payload.operation_type:
        result.ran_as = _call_started(payload, stored)
    return result


def _background_finished(payload: Payload, stored: StoredEvent) -> events.Event:
    return events.BackgroundFinished(**vars(_call_finished(payload, stored)), brings_no_data=True)


def _turn(payload: Payload) -> events.TurnUsage:
    turn = events.TurnUsage(
        id=payload.llm_turn_id or "",
        request_id=payload.request_id or "",
        model=payload.model_identifier or "",
        provider=payload.provider or "",
        calls=payload.tool_use_ids,
        duration_ms=payload.duration_ms,
        from_log=record.FROM_LOG in payload.provenance,
        output_incomplete=payload.output_incomplete,
        copied=payload.copied,
        cached_write_1h=payload.cached_write_1h_tokens,
        web_searches=payload.web_searches,
        speed=payload.speed,
        region=payload.inference_geo,
    )
    written = payload.counts
    if written != _NO_COUNTS:
        prompt, completion, cached_read, cached_write = written
        if turn.provider == "openai":  # its prompt count includes the cached reads
            prompt = max(0, (prompt or 0) - (cached_read or 0))
        turn.counts = (prompt or 0, completion or 0, cached_read or 0, cached_write or 0)
    if payload.advisors:
        turn.advisors = tuple((each.model, each.tokens) for each in payload.advisors)
    return turn


def _turn_corrected(payload: Payload, stored: StoredEvent) -> events.Event:
    if not payload.llm_turn_id:
        return _unknown(payload, stored)
    return _turn(payload).replace(is_correction=True)


def _subagent_started(payload: Payload, _: StoredEvent) -> events.Event:
    return events.SubagentStarted(
        type=payload.subagent_type, description=payload.description, started_by=payload.started_by
    )


def _permission_requested(payload: Payload, _: StoredEvent) -> events.Event:
    return events.PermissionRequested(tool=payload.tool_id)


def _stopped(payload: Payload, _: StoredEvent) -> events.Event:
    return events.Stopped(
        reply=payload.reply,
        interrupted=payload.interrupted,
        error=payload.error,
        work_goes_on=payload.work_goes_on,
        wake_ups=payload.wake_ups,
        facts=payload.reply_facts,
        claims_tests_pass=payload.claims_tests_pass,
    )


def _files_changed(payload: Payload, _: StoredEvent) -> events.Event:
    return events.FilesChanged(
        changes=payload.changes,
        count=payload.count,
        not_compared=payload.not_compared,
        added=payload.added,
        deleted=payload.deleted,
        lost=payload.lost,
        lost_count=payload.lost_count,
        uncertain=payload.uncertain,
        kept=payload.kept,
        facts=payload.result_facts,
    )


def _quality_checked(payload: Payload, _: StoredEvent) -> events.Event:
    return events.QualityChecked(
        status=payload.status, blocking=payload.blocking, findings=payload.findings, loosened=payload.loosened
    )


def _unknown(_: Payload, stored: StoredEvent) -> events.Event:
    return events.Unknown(type=stored.event_type)


_MAKERS: dict[str | None, Callable[[Payload, StoredEvent], events.Event]] = {
    record.REGISTERED: _registered,
    record.LOCATED: _located,
    record.INTENT: _intent,
    record.CALL: _call_started,
    record.SNAPSHOT: _snapshot,
    record.TURN_CORRECTED: _turn_corrected,
    record.BACKGROUND_FINISHED: _background_finished,
    record.SUBAGENT: _subagent_started,
    record.WAITING: _permission_requested,
    record.STOPPED: _stopped,
    record.FILES_CHANGED: _files_changed,
    record.QUALITY: _quality_checked,
    record.SUBAGENT_STOPPED: lambda *_: events.SubagentStopped(),
    record.APPROVED: lambda *_: events.CallApproved(),
    record.ATTACHED: lambda payload, _: events.FileAttached(path=payload.path, is_secret=payload.is_secret),
    record.COST_REPORTED: lambda payload, _: events.CostReported(usd=payload.cost_usd),
    record.MEMORY_WRITE: lambda payload, _: events.MemoryWritten(store=payload.target_store),
    record.GAP: lambda payload, _: events.Gap(reason=payload.failure_reason, id=payload.gap_id),
    record.GAP_FILLED: lambda payload, _: events.GapFilled(id=payload.gap_id),
    record.NOT_UNDERSTOOD: lambda payload, _: events.Unknown(type=payload.line_type),
    record.ENDED: lambda payload, _: events.Ended(reason=payload.reason),
    record.COMPACTED: lambda payload, _: events.Compacted(trigger=payload.trigger),
    record.API_FAILED: lambda payload, _: events.ApiFailed(error=payload.error),
    record.TITLED: lambda payload, _: events.Titled(title=payload.title, rank=payload.rank),
}
