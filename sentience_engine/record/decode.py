"""Turns the lines of a record into events. encode.py does the reverse."""

from collections.abc import Callable
from typing import Any

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.model import events
from sentience_engine.record import format as record
from sentience_engine.record.governor import GovernorAdapter
from sentience_engine.record.stored import (
    CommonEvent,
    CommonPayload,
    MistypedEvent,
    Payload,
    StoredEvent,
    parse_any,
    parse_common,
    parse_leniently,
)

# The commonest events start blank and get their fields one by one, which takes a fifth of the time of keywords.
# Python lays a class's objects out by its first few, so whatever is usually set should be set from the start.
_blank = object.__new__
_QUESTION_TOOLS = ("AskUserQuestion", "ExitPlanMode")  # 0.1.0 recorded them without their trait


class NewerFormat(SentienceError):
    """A later release wrote the line."""


class Decoder:
    """Decodes the lines of one file, in order."""

    def __init__(self) -> None:
        self._governor = GovernorAdapter()

    def decode(self, line: bytes) -> events.Event | None:
        """The line's event, or None if it is not a JSON object."""
        return self.decode_all([line], offsets=[-1])[0]

    def decode_all(self, lines: list[bytes], offsets: list[int]) -> list[events.Event | None]:
        """The same for many lines. They are all parsed first, as two short loops run faster than one long one."""
        made: list[events.Event | None] = []
        for stored, offset in zip([_parse(line) for line in lines], offsets, strict=True):
            if stored is None:
                made.append(None)
                continue
            event = _event_of(stored)
            event.offset = offset
            event.index = 0  # until the stream numbers it
            if type(stored) is MistypedEvent:
                event.mistyped = True
            if not stored.origin:
                self._governor.adapt(event, stored.payload)
            made.append(event)
        return made


def _parse(line: bytes) -> CommonEvent | None:
    try:
        # msgspec does not check the bytes of fields that it skips.
        text = line if line.isascii() else line.decode()
        try:
            return parse_common(text)
        except msgspec.ValidationError:
            return parse_any(text)
    except (ValueError, RecursionError):
        stored = parse_leniently(line)
    if stored and stored.format_version > record.FORMAT_VERSION:
        raise NewerFormat("has a newer format than this version reads. Upgrade Sentience.")
    return stored


def from_payload(event_type: str, payload: dict[str, Any], time: str, origin: str) -> events.Event:
    """An event that was kept without its envelope. Raises ValueError if it is damaged."""
    fields = {"event_type": event_type, "payload": payload, "timestamp_utc": time, "origin": origin}
    return _event_of(msgspec.convert(fields, StoredEvent))


def _event_of(stored: CommonEvent) -> events.Event:
    payload = stored.payload
    event = _MAKERS.get(stored.event_type, _unknown)(payload, stored)
    event.session_id = stored.session_id
    event.time = stored.timestamp_utc
    event.origin = stored.origin or events.CAPTURED
    event.flags = stored.advisory_flags
    event.violations = stored.policy_violations
    event.call_id = payload.tool_use_id or ""
    event.agent = payload.subagent or None
    event.line_id = payload.line_id
    if payload.late:
        event.is_late = True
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


def _call_started(payload: CommonPayload, stored: CommonEvent) -> events.CallStarted:
    call = _blank(events.CallStarted)
    call.tool = payload.tool_id
    call.system = payload.target_system
    call.operation = payload.operation_type.lower()
    call.target = payload.target
    call.changes = payload.changes
    call.reads = payload.reads
    call.traits = payload.traits
    call.input_digest = payload.input_digest
    call.branch = payload.branch
    call.permission_mode = payload.permission_mode
    call.facts = payload.call_facts
    if call.facts is None and stored.origin and call.tool in _QUESTION_TOOLS:
        call.traits = (*call.traits, "asks_user")
    if payload.risks or payload.outside or payload.profile_match:
        call.risks = (*(payload.risks or {}).items(), *payload.more_risks)
        call.outside = payload.outside
        call.in_declared_scope = payload.in_declared_scope
        call.profile_match = payload.profile_match
    return call


def _snapshot(payload: CommonPayload, stored: CommonEvent) -> events.Event:
    """The file uses one type for a call's result, a turn's tokens, and anything else that enters the context."""
    event: events.ContextObserved
    if payload.llm_turn_id:
        event = _turn(payload)
    elif payload.outcome:
        event = _call_finished(payload, stored)
    else:
        event = _blank(events.ContextObserved)
        event.has_stray_counts = payload.has_counts()
    event.sensitivity = payload.data_classifications
    event.classified_by = payload.classification_source
    event.provenance = payload.provenance
    event.brings_no_data = payload.usage_only
    return event


def _call_finished(payload: CommonPayload, stored: CommonEvent) -> events.CallFinished:
    result = _blank(events.CallFinished)
    result.outcome = payload.outcome
    result.error = payload.error
    result.duration_ms = payload.duration_ms
    result.started_subagent = payload.started_subagent
    result.in_background = payload.in_background
    result.task_id = payload.task_id
    result.size = payload.size
    result.facts = payload.result_facts
    result.tests_failed = payload.tests_failed
    if payload.operation_type:
        result.ran_as = _call_started(payload, stored)
    return result


def _background_finished(payload: Payload, stored: StoredEvent) -> events.Event:
    return events.BackgroundFinished(**vars(_call_finished(payload, stored)), brings_no_data=True)


def _turn(payload: CommonPayload) -> events.TurnUsage:
    turn = _blank(events.TurnUsage)
    turn.id = payload.llm_turn_id or ""
    turn.request_id = payload.request_id or ""
    turn.model = payload.model_identifier or ""
    turn.provider = payload.provider or ""
    turn.calls = payload.tool_use_ids
    turn.from_log = record.FROM_LOG in payload.provenance
    turn.output_incomplete = payload.output_incomplete
    turn.cached_write_1h = payload.cached_write_1h_tokens
    turn.speed = payload.speed
    turn.region = payload.inference_geo
    if payload.has_counts():
        prompt = payload.llm_prompt_tokens or 0
        cached_read = payload.llm_cached_read_tokens or 0
        if turn.provider == "openai":  # its prompt count includes the cached reads
            prompt = max(0, prompt - cached_read)
        turn.counts = (prompt, payload.llm_completion_tokens or 0, cached_read, payload.llm_cached_write_tokens or 0)
    if payload.duration_ms is not None:
        turn.duration_ms = payload.duration_ms
    if payload.copied or payload.web_searches or payload.advisors:
        turn.copied = payload.copied
        turn.web_searches = payload.web_searches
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
        unsaved=payload.unsaved,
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


_MAKERS: dict[str | None, Callable[[Any, Any], events.Event]] = {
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
    record.REMARKED: lambda payload, _: events.Remarked(text=payload.target, risks=tuple(payload.risks or ())),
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
