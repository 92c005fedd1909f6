"""Turns a session's state into its report."""

from typing import NamedTuple

from msgspec import structs

from sentience_engine.analysis.cause_types import GROUPS, Cause
from sentience_engine.analysis.caveats import caveats_of, checked_in
from sentience_engine.analysis.findings import grouping
from sentience_engine.analysis.findings.concerns import concerns_of
from sentience_engine.analysis.findings.hits import Hit
from sentience_engine.analysis.outcome.build import outcome_of
from sentience_engine.analysis.outcome_types import Outcome
from sentience_engine.analysis.policy.analyzers import Analyzers, Setting, code_counts, tool_calls
from sentience_engine.analysis.policy.results import Pulse
from sentience_engine.analysis.report import SEVERITIES, Finding, Outline, Overview, RecordCounts, Report, Spend, Totals
from sentience_engine.analysis.spend import slots_of, summed
from sentience_engine.analysis.state import SessionState
from sentience_engine.analysis.totals import buckets_of, totals_of
from sentience_engine.model.events import GOVERNOR, LIBRARY, UNKNOWN_SESSION
from sentience_engine.rules.profile.policy import Policy

LIST_LENGTH = 20
FLAGGED_KEY_EVENTS = 100


class _Judged(NamedTuple):
    standing: list[Hit]
    findings: list[Finding]  # of those
    accepted: int  # hits that the profile hides


def pulse_of(state: SessionState, record: RecordCounts, most: int | None = None) -> Pulse:
    """With `most`, no list in it is longer than that."""
    part = state.counted
    breakdown = structs.asdict(summed(buckets_of(part)).tokens)
    del breakdown["total"]
    setting = Setting(
        session_id="" if state.session_id == UNKNOWN_SESSION else state.session_id,
        has_declared_intent=state.has_intent,
        token_breakdown=breakdown,
        damaged_lines=record.damaged_lines,
        events=record.events - record.events_before_capture,
        duration_seconds=part.duration_seconds,
        profile=state.identity.profile,
    )
    return Analyzers(part.turns, part.attribution, setting, most).pulse()


def outline_of(state: SessionState, record: RecordCounts, policy: Policy) -> Outline:
    """The part of a report that lists and sums of many sessions use."""
    return _outline(state, record, _judged(state, policy))


def report_of(state: SessionState, record: RecordCounts, policy: Policy) -> Report:
    counted = state.counted
    judged = _judged(state, policy)
    outline = _outline(state, record, judged)
    overview = outline.overview
    calls_without_turn = _calls_without_turn(state)
    return Report(
        overview=overview,
        counted=totals_of(counted),
        findings=judged.findings,
        accepted=judged.accepted,
        caveats=caveats_of(state, record, overview, calls_without_turn, policy),
        calls_without_turn=calls_without_turn,
        profile_error=policy.error or policy.left_out or state.identity.profile_error or None,
        files=outline.files,
        unlisted_files=outline.unlisted_files,
        subagents=list(state.trace.subagents.values()),
        spend=_spend(state, overview.before_capture),
        usage=outline.usage,
        cause_slots=outline.cause_slots,
        tools=tool_calls(counted.attribution).by_tool,
        quality=state.quality,
        codes=code_counts(counted.attribution),
        pulse=pulse_of(state, record, LIST_LENGTH),
        checked=checked_in(state),
        unchecked=state.trace.not_understood,
        edited_since_quality=_is_edited_since_quality(state),
        work=state.key_events.work([hit.row for hit in judged.standing[:FLAGGED_KEY_EVENTS]]),
    )


def hits_of(state: SessionState) -> list[Hit]:
    """What the rules have found so far, whether or not a profile accepts it."""
    return state.detectors.hits(finished=state.activity.state in ("idle", "ended"))


def _judged(state: SessionState, policy: Policy) -> _Judged:
    hits = hits_of(state)
    standing = [hit for hit in hits if not hit.is_accepted(policy, state.identity.project)]
    return _Judged(standing, grouping.group(standing), accepted=len(hits) - len(standing))


def _outline(state: SessionState, record: RecordCounts, judged: _Judged) -> Outline:
    identity = state.identity
    counted = state.counted
    before = state.before_capture
    files = state.files.files(state.trace.calls.values())
    codes = code_counts(counted.attribution)
    times = before.times + counted.times
    severities = [finding.severity for finding in judged.findings]
    overview = Overview(
        session_id=state.session_id,
        path=record.path,
        source=identity.source,
        project=identity.project or None,
        transcript=identity.log or None,
        title=_title(state),
        origin=state.activity.origin,
        state=state.activity.state,
        started=min(times, default=None),
        last_active=max(times, default=None),
        events=record.events,
        empty=_is_empty(state, record),
        damaged_lines=record.damaged_lines,
        gaps=len(state.gaps),
        totals=totals_of(before, counted),
        before_capture=totals_of(before) if before.did_something else None,
        copied_turns=record.copied_turns,
        subagents=len(state.trace.subagents),
        files_changed=sum(file.kind == "file" for file in files) + state.files.unlisted,
        paths_not_stored=state.files.paths_not_stored,
        finding_counts={severity: severities.count(severity) for severity in SEVERITIES},
        policy_violations=codes.policy_violations,
        advisory_flags=codes.advisory_flags,
        outcome=_outcome(state),
        present=state.present.present(state.activity.last_state),
        concerns=concerns_of(judged.standing),
    )
    cause_slots = before.meter.ledger.slots() + counted.meter.ledger.slots()
    return Outline(overview, files, state.files.unlisted, slots_of(buckets_of(before, counted)), cause_slots)


def _is_edited_since_quality(state: SessionState) -> bool:
    return state.quality is not None and state.detectors.context.runs.last_edit > state.quality.position


def _spend(state: SessionState, before: Totals | None) -> Spend:
    spend = state.counted.meter.spend(state.trace.subagents)
    spend.client_cost_usd = state.client_cost_usd
    if before and before.tokens.total:
        spend.causes.append(Cause("before_capture", GROUPS["before_capture"], before.tokens.total, before.cost_usd))
    return spend


def _outcome(state: SessionState) -> Outcome:
    has_turns = state.identity.is_coding_agent and state.identity.source != GOVERNOR
    standing, cause = state.ending.state(state.activity.last_state, has_turns)
    context = state.detectors.context
    return outcome_of(standing, cause, state.ending.last_reply, context.deliveries, context.runs)


def _title(state: SessionState) -> str | None:
    title = state.given_title or state.titles.title or ""
    return " ".join(title.split())[:200] or None


def _is_empty(state: SessionState, record: RecordCounts) -> bool:
    shows_something = state.activity.origins or state.gaps or record.damaged_lines or state.counted.did_something
    return record.events <= 2 and not shows_something


def _calls_without_turn(state: SessionState) -> int:
    """Only where the log should have a turn for every call."""
    if state.identity.source in (LIBRARY, GOVERNOR) or state.trace.has_governor_calls:
        return 0
    return state.counted.attribution.calls_without_turn(state.before_capture.attribution)
