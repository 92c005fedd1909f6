"""What each tool answers. A refusal is an ordinary answer, with a status and a reason."""

import json
import os
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct, structs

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
SESSIONS_TRIED = 25
FRESH_FOR_DECLARING = 90
_WITHHELD = "The session is of another project, so its recorded text is null. The user can set mcp.all_projects."


def last_completed(call_id: str, part: Callable[[Report, bool], object]) -> Json:
    """A part of the report on the newest session that has turns and is over, other than the caller's.

    `part` is also told whether the caller may see that session's text.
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
    with_text = not overview.project or scope.allows(overview.project)
    answer = {"session_id": overview.session_id, "session_end": ended, "result": part(report, with_text)}
    if with_text:
        answer |= {"project": overview.project, "title": overview.title}
    else:
        answer |= {"project": None, "title": None, "withheld": _WITHHELD}
    return _bounded(answer | unreadable, report)


def pulse(report: Report, with_text: bool) -> Json:
    whole = pulse_json(report, report.pulse)
    if with_text:
        return whole
    return whole | {
        "outcome": None,
        "caveats": None,
        "findings": [_without(each, "targets", "evidence", "prompt") for each in report.findings],
        "spend": _without(report.spend, "by_subagent", "by_prompt", "causes"),
    }


def intent(report: Report, _: bool) -> object:
    return report.pulse.undeclared_intent


def violations(report: Report, _: bool) -> object:
    return report.pulse.policy_violations_burn_rate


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


def _without(value: Struct, *fields: str) -> Json:
    return structs.asdict(value) | dict.fromkeys(fields)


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
