"""Plans the undoing of a session's calls, and says what the checkpoints do not cover."""

import time
from collections.abc import Collection, Sequence

from sentience_engine.analysis.report import Report, Row
from sentience_engine.checkpoints import journal, open_calls, restore, restore_plan, settings, watch
from sentience_engine.checkpoints.restore_plan import Plan
from sentience_engine.errors import SentienceError
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.sessions.changes import SessionChanges
from sentience_engine.sessions.loader import SessionLoader
from sentience_engine.sessions.points import Points, restores_from

NO_CHECKPOINT = "the call that changed it has no checkpoint"


def plan_for(
    report: Report,
    calls: Collection[str],
    paths: Sequence[str] = (),
    as_copies: bool = False,
    uncertain_too: bool = False,
) -> Plan:
    """The plan for undoing these calls."""
    if report.overview.paths_not_stored and not report.files:
        raise SentienceError("this session has no checkpoints: it was recorded with store_text off")
    changes = SessionChanges(report)
    entries = [entry for entry in changes.entries if entry.call_id in calls]
    uncovered = changes.without_checkpoint(calls, paths)
    if uncovered and not entries:
        raise SentienceError(f"these calls have no checkpoints: {_why_none(report)}")
    plan = _planned(report, entries, paths, as_copies, uncertain_too)
    plan.left = dict.fromkeys(uncovered, NO_CHECKPOINT) | plan.left
    return plan


def plan_for_undoing(report: Report, restore_id: str, paths: Sequence[str] = (), as_copies: bool = False) -> Plan:
    """The plan for taking a restore back."""
    return _planned(report, restores_from(restore_id, SessionChanges(report).restores), paths, as_copies)


def settle_ended_calls(session_id: str, calls: Sequence[Row]) -> None:
    """Collects the changes of calls that ended with no hook to say so, as when the person interrupted one."""
    outcomes = {row.id: row.outcome for row in calls}
    for call in open_calls.every():
        if call.session_id == session_id and not call.background:
            outcome = outcomes.get(call.call_id, "unknown")
            if outcome != "unknown" or call.is_abandoned(time.time()):
                watch.after_call(session_id, call.call_id, ran=outcome != "refused", reported_late=True)


def refuse_while_running(plan: Plan) -> None:
    for session_id in {call.session_id for call in restore.running_calls(plan)}:
        settle_ended_calls(session_id, _calls_of(session_id))
    running = restore.running_calls(plan)
    if running:
        raise SentienceError(
            f"a call of session {running[0].session_id[:12]} is running in this folder, or waiting for permission. "
            "Restore when it has ended, or write the earlier files elsewhere with --to DIR"
        )


def _calls_of(session_id: str) -> list[Row]:
    """Empty if its record cannot be read."""
    try:
        loader = SessionLoader(SessionRef(session_id, record_path(session_id)), keep_rows=True).read_all()
    except (SentienceError, OSError):
        return []
    return Points(loader.state.trace.rows).calls


def _planned(
    report: Report, entries: list[journal.Entry], paths: Sequence[str], as_copies: bool, uncertain_too: bool = False
) -> Plan:
    overview = report.overview
    entries = entries or [journal.Entry(session_id=overview.session_id, time=0.0, root=overview.project or "/")]
    if as_copies:
        return restore_plan.copies(entries, paths)
    return restore_plan.in_place(entries, paths, uncertain_too)


def _why_none(report: Report) -> str:
    chosen = settings.read()
    if report.overview.origin == "reconstructed":
        return "no hook watched this session. For what its log shows, run: sentience diff"
    if not chosen.enabled:
        return "checkpoints are off. To keep them from now on, run: sentience checkpoints on"
    return f"they were off at the time, or have expired ({chosen.days:g} days or {chosen.gigabytes:g} GB)"
