"""Flat tables of calls, turns and sessions, with the same columns in CSV and JSON Lines."""

import csv
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from io import StringIO

import msgspec
from msgspec import Struct, structs

from sentience_engine.analysis.report import Finding, Report
from sentience_engine.analysis.state import SessionState
from sentience_engine.export.masking import masked
from sentience_engine.system.control_characters import STAND_INS
from sentience_engine.system.times import normalised

_CSV_STAND_INS = {code: visible for code, visible in STAND_INS.items() if chr(code) not in "\t\n"}
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in STAND_INS}  # JSON requires them only below U+0020


class CallRow(Struct, gc=False):
    session_id: str
    project: str | None
    call_id: str | None
    turn_id: str | None
    time: str | None
    origin: str
    agent: str | None
    tool: str
    operation: str
    target: str | None
    outcome: str
    error: str | None
    duration_ms: int | None
    severity: str | None
    findings: tuple[str, ...]
    codes: tuple[str, ...]
    changes: tuple[str, ...]
    tests: str | None
    acts: tuple[str, ...]  # that its findings are about, which a target that was cut short may not show


class TurnRow(Struct, gc=False):
    session_id: str
    project: str | None
    turn_id: str
    time: str | None
    origin: str
    agent: str | None
    provider: str | None
    model: str | None
    calls: int
    duration_ms: int | None
    prompt_tokens: int
    completion_tokens: int
    cached_read_tokens: int
    cached_write_tokens: int
    total_tokens: int
    cost_usd: float | None


class SessionRow(Struct, gc=False):
    session_id: str
    project: str | None
    source: str
    title: str | None
    started: str | None
    last_active: str | None
    origin: str
    state: str
    cause: str | None
    branch: str | None
    files_changed: int
    uncounted_changes: int
    commits: int
    pushes: int
    pull_requests: tuple[str, ...]
    tests: str
    edited_since_tests: bool
    severity: str | None
    findings: tuple[str, ...]
    calls: int
    total_tokens: int
    cost_usd: float | None


def sessions(session: SessionState, report: Report) -> Iterator[SessionRow]:
    """The session's one row, with its outcome."""
    overview = masked(report.overview)
    outcome = overview.outcome_at(time.time())
    yield SessionRow(
        session_id=overview.session_id,
        project=overview.project,
        source=overview.source,
        title=overview.title,
        started=normalised(overview.started or "") or None,
        last_active=normalised(overview.last_active or "") or None,
        origin=overview.origin,
        state=outcome.state,
        cause=outcome.cause,
        branch=outcome.branch,
        files_changed=overview.files_changed,
        uncounted_changes=overview.uncounted_changes,
        commits=sum(not commit.replaced for commit in outcome.commits),
        pushes=len(outcome.pushes),
        pull_requests=tuple(dict.fromkeys(each.url for each in outcome.pull_requests if each.url)),
        tests=outcome.tests.verdict,
        edited_since_tests=outcome.tests.edited_since,
        severity=report.findings[0].severity if report.findings else None,
        findings=tuple(finding.rule for finding in report.findings),
        calls=overview.totals.tool_calls,
        total_tokens=overview.totals.tokens.total,
        cost_usd=overview.totals.cost_usd,
    )


def calls(session: SessionState, report: Report) -> Iterator[CallRow]:
    """The session must have been read with its rows."""
    turn_of = {call: turn.id for turn in session.turns.all() for call in turn.calls}
    findings_of: dict[int, list[Finding]] = {}
    for finding in report.findings:
        for index in finding.events:
            findings_of.setdefault(index, []).append(finding)
    acts_of: dict[int, list[str]] = {}
    for hit in session.detectors.hits(finished=True):
        if any(finding.rule == hit.rule for finding in findings_of.get(hit.row.index, ())):
            acts_of.setdefault(hit.row.index, []).append(hit.target)
    for row in session.trace.rows:
        if row.kind == "call":
            findings = findings_of.get(row.index, [])
            yield CallRow(
                *masked((session.session_id, report.overview.project)),
                call_id=row.id or None,
                turn_id=turn_of.get(row.id),
                time=normalised(row.time) or None,
                origin=row.origin,
                agent=masked(row.agent),
                tool=masked(row.tool),
                operation=masked(row.operation),
                target=masked(row.target) or None,
                outcome=row.outcome,
                error=masked(row.error) or None,
                duration_ms=row.duration_ms,
                severity=findings[0].severity if findings else None,
                findings=tuple(finding.rule for finding in findings),
                codes=masked(row.codes),
                changes=masked(row.changes),
                tests=row.tests or None,
                acts=masked(tuple(dict.fromkeys(acts_of.get(row.index, ())))),
            )


def turns(session: SessionState, report: Report) -> Iterator[TurnRow]:
    for turn in session.turns.all():
        tokens = turn.tokens
        yield TurnRow(
            *masked((session.session_id, report.overview.project)),
            turn_id=turn.id,
            time=normalised(turn.time) or None,
            origin=turn.origin,
            agent=masked(turn.agent),
            provider=masked(turn.provider) or None,
            model=masked(turn.model) or None,
            calls=len(turn.calls),
            duration_ms=turn.duration_ms,
            prompt_tokens=tokens.prompt,
            completion_tokens=tokens.completion,
            cached_read_tokens=tokens.cached_read,
            cached_write_tokens=tokens.cached_write,
            total_tokens=tokens.total,
            cost_usd=None if turn.cost_usd is None else round(turn.cost_usd, 10),
        )


# Each table's columns, and what gives a session's rows.
TABLES: dict[str, tuple[type[Struct], Callable[[SessionState, Report], Iterable[Struct]]]] = {
    "calls": (CallRow, calls),
    "turns": (TurnRow, turns),
    "sessions": (SessionRow, sessions),
}


def as_jsonl(rows: Iterable[Struct]) -> Iterator[str]:
    for row in rows:
        line = msgspec.json.encode(row).decode()
        yield f"{line.translate(_JSON_ESCAPES)}\n"


def as_csv(shape: type[Struct], rows: Iterable[Struct]) -> Iterator[str]:
    yield ",".join(shape.__struct_fields__) + "\n"
    line = StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for row in rows:
        writer.writerow(map(_cell, structs.astuple(row)))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _cell(value: object) -> object:
    """Keeps text from driving the terminal that shows it, or running as a formula in a spreadsheet."""
    if isinstance(value, tuple):
        value = "; ".join(value)
    if not isinstance(value, str):
        return value
    first = unicodedata.normalize("NFKC", value.lstrip()[:1])
    if first in ("=", "+", "-", "@"):
        value = f"'{value}"
    return value.translate(_CSV_STAND_INS)
