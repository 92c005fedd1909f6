"""The shapes that `open --json` and `pulse --json` print."""

import time
from typing import Any

from msgspec import Struct, structs

from sentience_engine.analysis.policy.results import Pulse
from sentience_engine.analysis.report import Report, Row


class Call(Struct, gc=False):
    id: str | None
    tool: str
    operation: str
    target: str | None
    outcome: str
    agent: str | None
    codes: tuple[str, ...]
    time: str
    duration_ms: int | None
    error: str | None
    origin: str
    tests: str | None


def session_json(report: Report, trace: list[Row]) -> dict[str, Any]:
    return report.overview.as_json() | {
        "calls": [_call(row) for row in trace if row.kind == "call"],
        "calls_without_turn": report.calls_without_turn,
        "files": report.files,
        "findings": report.findings,
        "caveats": report.caveats,
        "checked": report.checked,
        "spend": report.spend,
    }


def pulse_json(report: Report, whole: Pulse) -> dict[str, Any]:
    overview = report.overview
    return structs.asdict(whole) | {
        "cost_usd": report.counted.cost_usd,
        "unpriced_tokens": report.counted.unpriced_tokens,
        "origin": overview.origin,
        "before_capture": overview.before_capture,
        "outcome": overview.outcome_at(time.time()),
        "findings": report.findings,
        "gaps": overview.gaps,
        "caveats": report.caveats,
        "calls_without_turn": report.calls_without_turn,
        "spend": report.spend,
    }


def _call(row: Row) -> Call:
    return Call(
        id=row.id or None,
        tool=row.tool,
        operation=row.operation,
        target=row.target or None,
        outcome=row.outcome,
        agent=row.agent,
        codes=row.codes,
        time=row.time,
        duration_ms=row.duration_ms,
        error=row.error or None,
        origin=row.origin,
        tests=row.tests or None,
    )
