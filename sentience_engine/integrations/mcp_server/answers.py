"""What each tool answers. A refusal is an ordinary answer, with a status and a reason."""

import json
import os
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from msgspec import structs

from sentience_engine.analysis.policy.results import Pulse
from sentience_engine.analysis.report import QUIET_SECONDS, Report
from sentience_engine.analysis.report_json import pulse_json
from sentience_engine.capture import observer
from sentience_engine.capture.annotations import append_to_captured
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.integrations.mcp_server.binding import Bound, calling_session
from sentience_engine.integrations.mcp_server.bounds import Bounds
from sentience_engine.integrations.mcp_server.scope import Scope
from sentience_engine.record import catalog
from sentience_engine.record.format import INTENT
from sentience_engine.system.times import seconds

Json = dict[str, Any]
Part = Callable[[Report], object]
SESSIONS_TRIED = 25
FRESH_FOR_DECLARING = 90
_WITHHELD = "The session is not of this project, so its recorded text is null. The user can set mcp.all_projects."
_PULSE_FIGURES = (
    *Pulse.__struct_fields__,
    *("cost_usd", "unpriced_tokens", "origin", "before_capture", "gaps", "calls_without_turn"),
)
_FINDING_FIGURES = ("severity", "title", "rule", "why", "calls", "target_count", "count", "events", "before_capture")
_SPEND_FIGURES = (
    *("by_model", "context", "context_parts", "compactions", "cache_misses", "cache_miss_tokens"),
    *("savings", "long_context_usd", "client_cost_usd"),
)


def last_completed(call_id: str, part: Part, figures: Part | None = None) -> Json:
    """A part of the report on the newest session that has turns and is over, other than the caller's.

    A part that holds recorded text comes with its `figures`, which stand in for it if the caller may not see that.
    """
    scope = Scope(call_id)
    others = [ref for ref in catalog.all_sessions() if ref.session_id != scope.caller][:SESSIONS_TRIED]
    problems: list[str] = []
    report = next(filter(_is_completed, sessions.reports(others, problems)), None)
    unreadable = {"unreadable": problems} if problems else {}
    if report is None:
        detail = f"None of the newest {SESSIONS_TRIED} other sessions has ended with token data."
        return {"status": "no_completed_session", "detail": detail} | unreadable
    overview = report.overview
    ended = datetime.fromtimestamp(os.path.getmtime(overview.path), UTC).isoformat()
    answer: Json = {"session_id": overview.session_id, "session_end": ended}
    if scope.allows(overview.project):
        answer |= {"result": part(report), "project": overview.project, "title": overview.title}
    else:
        answer |= {"result": (figures or part)(report), "project": None, "title": None, "withheld": _WITHHELD}
    return _bounded(answer | unreadable, report)


def pulse(report: Report) -> Json:
    return pulse_json(report, report.pulse)


def pulse_figures(report: Report) -> Json:
    """Every key is null unless it is known to hold no recorded text."""
    findings = [_only(structs.asdict(each), _FINDING_FIGURES) for each in report.findings]
    spend = _only(structs.asdict(report.spend), _SPEND_FIGURES)
    return _only(pulse(report), _PULSE_FIGURES) | {"findings": findings, "spend": spend}


def session_status(call_id: str) -> Json:
    caller = calling_session(call_id, QUIET_SECONDS)
    always = {
        "token_analysis": "Not given while the session runs. sentience_pulse has it for the last completed one.",
        "partial": True,
        "resolution": caller.why,
    }
    if not isinstance(caller, Bound):
        return always | {"status": caller.status}
    report = sessions.report(caller.ref)
    so_far = {
        "status": "current_session",
        "session_id": caller.ref.session_id,
        "event_count": report.overview.events,
        "tool_calls": report.pulse.undeclared_intent.tool_calls,
        "policy_violations_so_far": report.codes.policy_violations,
        "advisory_flags_so_far": report.codes.advisory_flags,
        "findings_so_far": report.overview.finding_counts,
        "gaps": report.overview.gaps,
        "damaged_lines": report.overview.damaged_lines,
    }
    return _bounded(always | so_far, report)


def declare(call_id: str, objective: str, scope: list[str]) -> Json:
    objective = objective.strip()
    scope = [entry.strip() for entry in scope]
    if not (objective and scope and all(scope)):
        return _refused("invalid_request", "Give an objective, and a scope of one or more entries, none blank.")
    if len(scope) > observer.MOST_PATHS or max(map(len, scope)) > observer.PATH_LIMIT:
        limits = f"{observer.MOST_PATHS} entries of {observer.PATH_LIMIT:,} characters"
        return _refused("invalid_request", f"A scope holds at most {limits}. Name folders instead of files.")
    try:
        caller = calling_session(call_id, FRESH_FOR_DECLARING)
        if not isinstance(caller, Bound):
            return _refused(caller.status, caller.why)
        line = append_to_captured(caller.ref.session_id, observer.declaration(objective, scope, "inferred"))
    except (SentienceError, OSError) as error:
        return _refused("not_written", f"The record could not be written: {error}")
    event = json.loads(line or "{}")
    if event.get("event_type") != INTENT:
        return _refused("not_written", "The session is not being captured, or has just made this same declaration.")
    stored = ("stated_objective", "session_scope_hint", "intent_source", "intent_confidence")
    answer = {"status": "declared", "written": True, "session_id": event["session_id"], "event_id": event["event_id"]}
    return answer | {key: event["payload"][key] for key in stored} | {"binding": caller.how}


def _only(fields: Json, kept: tuple[str, ...]) -> Json:
    return {key: value if key in kept else None for key, value in fields.items()}


def _refused(status: str, detail: str) -> Json:
    return {"status": status, "written": False, "detail": detail}


def _is_completed(report: Report) -> bool:
    """A killed client never says that it ended, so long silence counts too."""
    overview = report.overview
    quiet = time.time() - (seconds(overview.last_active) or 0) > QUIET_SECONDS
    return bool(report.counted.turns) and (overview.state == "ended" or quiet)


def _bounded(answer: Json, report: Report) -> Json:
    bounds = Bounds(report.pulse)
    fitted = {key: bounds.fit(value, key) for key, value in answer.items()}
    if bounds.truncated:
        whole = f"sentience pulse {report.overview.session_id} --json"
        fitted["truncated"] = {"lists": bounds.truncated, "counts_are_whole": True, "whole_lists": whole}
    return fitted
