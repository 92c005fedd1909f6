"""The report. Its JSON Schema is generated from these models, and whatever shows a report reads it through them."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from sentience_engine.quality.json_files import Category, Direction, Metric, Severity, Tier
from sentience_engine.quality.models import Absent, Document, read
from sentience_engine.quality.project import LATEST_REPORT, find_root

Position = Annotated[int, Field(ge=1)]
CheckStatus = Literal["ok", "violations", "error", "skipped"]
Mode = Literal["full", "diff", "trend"]


class Location(Document):
    file: str
    start_line: Position | Absent = None
    start_column: Position | Absent = None
    end_line: Position | Absent = None
    end_column: Position | Absent = None
    package_name: str | Absent = None
    package_version: str | Absent = None


class Suggestion(Document):
    kind: Literal["refactor", "add-test", "upgrade", "remove", "rename", "other"]
    description: str
    command: str | Absent = None


class ReportedFinding(Document):
    id: str
    check_id: str
    rule_id: str
    severity: Severity
    message: str
    location: Location
    fingerprint: str = Field(pattern="^[0-9a-f]{64}$")
    introduced_in_diff: bool | Absent = None
    snippet: str | Absent = None
    references: list[str] | Absent = None
    suggestion: Suggestion | Absent = None


class Truncation(Document):
    total: int
    shown: int


class ReportedCheck(Document):
    id: str
    category: Category
    status: CheckStatus
    duration_ms: int
    findings: list[ReportedFinding]
    metrics: dict[str, Metric] | Absent = None
    skip_reason: str | Absent = None
    error_message: str | Absent = None
    zone: str | Absent = None
    truncated: Truncation | Absent = None


class Context(Document):
    cwd: str
    tier: Tier
    trigger: str | None
    mode: Mode
    base_ref: str | None
    head_ref: str
    changed_files: list[str]
    added_dependencies: list[str]
    removed_dependencies: list[str]
    staged: bool | Absent = None
    fixed_files: list[str] | Absent = None


class Totals(Document):
    error: int
    warning: int
    info: int


class Summary(Document):
    status: CheckStatus
    totals: Totals
    new_in_diff: Totals
    blocking: bool
    top_issues: list[str]
    checks_run: int
    checks_skipped: int
    checks_errored: int
    outside_diff: int | Absent = None


class Regression(Document):
    metric: str
    baseline_value: int | float
    current_value: int | float
    direction: Direction


class Trend(Document):
    available: bool
    regressions: list[Regression] | Absent = None
    reason: str | Absent = None


class BaselineUse(Document):
    applied: bool
    mode: Literal["suppress", "metrics-only", "none"]
    path: str
    suppressed_findings: int


class AgentInstructions(Document):
    blocking: bool
    must_fix: list[str]
    should_fix: list[str]
    informational: list[str]


class Report(Document):
    """What is still wrong in a codebase, and whether it blocks."""

    schema_version: Literal["1.0"]
    sentiness_version: str
    run_id: str
    started_at: str
    completed_at: str
    duration_ms: int
    context: Context
    summary: Summary
    checks: list[ReportedCheck]
    trend: Trend
    baseline: BaselineUse
    agent_instructions: AgentInstructions


def latest_report(folder: Path) -> Report | None:
    """The last report of the project around a folder. Reading it runs nothing, not even a scripted config."""
    path = find_root(folder) / LATEST_REPORT
    return read(Report, path) if path.exists() else None
