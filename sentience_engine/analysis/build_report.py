"""Turns a folded session into its report."""

from typing import Any

from msgspec import structs

from sentience_engine.analysis import findings
from sentience_engine.analysis.findings import Hit
from sentience_engine.analysis.meter import slots_of, tokens_of
from sentience_engine.analysis.part import totals_of
from sentience_engine.analysis.policy.analyzers import Analyzers, Setting, code_counts, tool_calls
from sentience_engine.analysis.policy.results import Pulse
from sentience_engine.analysis.report import SEVERITIES, Call, Overview, Report, Row
from sentience_engine.analysis.session import Session
from sentience_engine.record import format as record
from sentience_engine.record.events import UNKNOWN_SESSION
from sentience_engine.rules.profile.policy import Policy
from sentience_engine.rules.scope import inside

LIST_LENGTH = 20
FLAGGED_KEY_EVENTS = 100


def pulse_of(session: Session, damaged_lines: int, most: int | None = None) -> Pulse:
    part = session.counted
    breakdown = structs.asdict(tokens_of(list(part.meter.buckets.values())))
    del breakdown["total"]
    session_id = "" if session.session_id == UNKNOWN_SESSION else session.session_id
    events, duration = session.events - session.events_before_capture, part.duration_seconds
    setting = Setting(session_id, session.declared, breakdown, damaged_lines, events, duration, session.profile)
    return Analyzers(part.ledger, setting, most).pulse()


def report_of(session: Session, path: str, damaged_lines: int, policy: Policy, prices_error: str | None) -> Report:
    story, counted, before = session.story, session.counted, session.before_capture
    state = session.state if record.CAPTURED in session.origins else "ended"
    hits = [hit for hit in session.hits(state in ("idle", "ended")) if not _in_added_folder(hit, session)]
    standing = [hit for hit in hits if not policy.accepts(hit.rule, hit.target, session.project)]
    found, files, codes = findings.group(standing), story.files(), code_counts(counted.ledger)
    totals, times = totals_of(before, counted), sorted(before.times + counted.times)
    titles = (session.titles.get(kind) for kind in ("title", "prompt", "command", "declaration", "housekeeping"))
    is_ours = session.source == "claude-code" and not session.repeats.governor_calls
    without_turn = counted.ledger.calls_without_turn(before.ledger) if is_ours else 0
    overview = Overview(
        session_id=session.session_id,
        path=path,
        source=session.source,
        project=session.project or None,
        transcript=session.transcript or None,
        title=next((" ".join(title[1].split())[:200] for title in titles if title), None),
        origin=_origin(session),
        state=state,
        started=times[0] if times else None,
        last_active=times[-1] if times else None,
        events=session.events,
        empty=session.events <= 2 and not (session.origins or session.gaps or damaged_lines or counted.did_something),
        damaged_lines=damaged_lines,
        gaps=len(session.gaps),
        totals=totals,
        before_capture=totals_of(before) if before.did_something else None,
        copied_turns=len(session.repeats.copied_turns),
        subagents=len(story.subagents),
        files_changed=len(files),
        finding_counts={severity: sum(each.severity == severity for each in found) for severity in SEVERITIES},
        policy_violations=codes.policy_violations,
        advisory_flags=codes.advisory_flags,
    )
    key_events = {row.index: row for row in (*(hit.row for hit in standing[:FLAGGED_KEY_EVENTS]), *story.key_events)}
    return Report(
        overview=overview,
        counted=totals_of(counted),
        findings=found,
        accepted=len(hits) - len(standing),
        caveats=_caveats(session, overview, without_turn, policy, prices_error),
        calls_without_turn=without_turn,
        profile_error=policy.error or policy.left_out or session.profile_error or None,
        key_events=sorted(key_events.values(), key=lambda row: (row.origin != record.BEFORE_CAPTURE, row.index)),
        earlier_key_events=story.key_event_count - len(story.key_events),
        files=files,
        subagents=list(story.subagents.values()),
        spend=counted.meter.spend(story.subagents),
        usage=slots_of(before.meter, counted.meter),
        tools=tool_calls(counted.ledger).by_tool,
        quality=session.quality,
        codes=codes,
        pulse=pulse_of(session, damaged_lines, LIST_LENGTH),
    )


def session_json(report: Report, trace: list[Row]) -> dict[str, Any]:
    calls = [
        Call(
            *(row.id or None, row.tool, row.operation, row.target or None, row.outcome, row.agent, row.codes),
            *(row.time, row.duration_ms, row.error or None, row.origin),
        )
        for row in trace
        if row.kind == "call"
    ]
    details = {"files": report.files, "findings": report.findings, "caveats": report.caveats, "spend": report.spend}
    return report.overview.as_json() | {"calls": calls, "calls_without_turn": report.calls_without_turn} | details


def pulse_json(report: Report, whole: Pulse) -> dict[str, Any]:
    overview = report.overview
    return structs.asdict(whole) | {
        "cost_usd": report.counted.cost_usd,
        "unpriced_tokens": report.counted.unpriced_tokens,
        "origin": overview.origin,
        "before_capture": overview.before_capture,
        "findings": report.findings,
        "gaps": overview.gaps,
        "caveats": report.caveats,
        "calls_without_turn": report.calls_without_turn,
        "spend": report.spend,
    }


def _in_added_folder(hit: Hit, session: Session) -> bool:
    """The transcript may name a folder given with --add-dir only after the first write to it."""
    return hit.rule == "outside-project" and any(inside(hit.target, folder) for folder in session.folders)


def _origin(session: Session) -> str:
    if session.origins <= {record.CAPTURED}:
        return record.CAPTURED
    return record.RECONSTRUCTED if session.origins == {record.RECONSTRUCTED} and not session.was_captured else "mixed"


def _caveats(
    session: Session, overview: Overview, without_turn: int, policy: Policy, prices_error: str | None
) -> list[str]:
    totals, damaged = overview.totals, overview.damaged_lines
    buckets = [*session.before_capture.meter.buckets.values(), *session.counted.meter.buckets.values()]
    unpriced = ", ".join(sorted({each.model or "an unnamed model" for each in buckets if each.unpriced_tokens}))
    gaps, story = list(dict.fromkeys(session.gaps)), session.story
    caveats = {
        f"Damaged lines in the record, left out: {damaged:,}.": damaged,
        f"Events with a field of the wrong type, read without it: {session.mistyped:,}.": session.mistyped,
        **{f"Gap: {gap}": True for gap in gaps[:3]},
        f"More gaps: {len(gaps) - 3:,}.": len(gaps) > 3,
        "sentience-governor recorded no commands, paths or failures, so risky acts could not be checked.": (
            session.repeats.governor_calls and session.is_claude_code
        ),
        "sentience-governor dated turns at the session's end, and its totals include any from before capture.": (
            session.is_claude_code and totals.turns and (session.source == "governor" or session.repeats.governor_calls)
        ),
        "No text was stored, so changed files are not listed and retry loops were not checked.": story.without_text,
        f"Commands not understood, and so not fully checked: {story.not_understood:,}.": story.not_understood,
        f"Working-tree comparisons that did not finish: {session.trees_not_compared:,}.": session.trees_not_compared,
        f"No price for {unpriced}: {totals.unpriced_tokens:,} tokens are not in the cost.": unpriced,
        f"Your own rates are not used: {prices_error}": prices_error,
        f"Your profile is broken, so the defaults apply: {policy.error}": policy.error,
        f"Part of your profile is left out: {policy.left_out}": policy.left_out,
        f"The profile was broken when this session began: {session.profile_error}": session.profile_error
        and not policy.error,
        # Until the end, a turn can be on its way: even an idle session may have subagents at work.
        f"Calls with no turn in the transcript, whose tokens are missing: {without_turn:,}.": (
            without_turn and overview.state == "ended"
        ),
    }
    return [caveat for caveat, applies in caveats.items() if applies]
