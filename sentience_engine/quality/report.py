"""The report. Its JSON Schema is generated from these models, and whatever shows a report reads it through them."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from sentience_engine.quality.json_files import (
    Category,
    Direction,
    Json,
    Metric,
    QualityError,
    Severity,
    Tier,
    read_text,
)
from sentience_engine.quality.project import LATEST_REPORT, find_root

Position = Annotated[int, msgspec.Meta(ge=1)]
CheckStatus = Literal["ok", "violations", "error", "skipped"]
Mode = Literal["full", "diff", "trend"]


class Part(msgspec.Struct, rename="camel", omit_defaults=True):
    """Not a pydantic model, which would take longer to load than the rest of a commit hook takes to run."""


class Location(Part):
    file: str
    start_line: Position | None = None
    start_column: Position | None = None
    end_line: Position | None = None
    end_column: Position | None = None
    package_name: str | None = None
    package_version: str | None = None


class Suggestion(Part):
    kind: Literal["refactor", "add-test", "upgrade", "remove", "rename", "other"]
    description: str
    command: str | None = None


class ReportedFinding(Part):
    id: str
    check_id: str
    rule_id: str
    severity: Severity
    message: str
    location: Location
    fingerprint: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
    introduced_in_diff: bool | None = None
    snippet: str | None = None
    references: list[str] | None = None
    suggestion: Suggestion | None = None


class Truncation(Part):
    total: int
    shown: int


class ReportedCheck(Part):
    id: str
    category: Category
    status: CheckStatus
    duration_ms: int
    findings: list[ReportedFinding]
    metrics: dict[str, Metric] | None = None
    skip_reason: str | None = None
    error_message: str | None = None
    zone: str | None = None
    truncated: Truncation | None = None


class Context(Part):
    cwd: str
    tier: Tier
    trigger: str | None
    mode: Mode
    base_ref: str | None
    head_ref: str
    changed_files: list[str]
    added_dependencies: list[str]
    removed_dependencies: list[str]
    staged: bool | None = None
    fixed_files: list[str] | None = None


class Totals(Part):
    error: int
    warning: int
    info: int


class Summary(Part):
    status: CheckStatus
    totals: Totals
    new_in_diff: Totals
    blocking: bool
    top_issues: list[str]
    checks_run: int
    checks_skipped: int
    checks_errored: int
    outside_diff: int | None = None


class Regression(Part):
    metric: str
    baseline_value: int | float
    current_value: int | float
    direction: Direction


class Trend(Part):
    available: bool
    regressions: list[Regression] | None = None
    reason: str | None = None


class BaselineUse(Part):
    applied: bool
    mode: Literal["suppress", "metrics-only", "none"]
    path: str
    suppressed_findings: int


class AgentInstructions(Part):
    blocking: bool
    must_fix: list[str]
    should_fix: list[str]
    informational: list[str]


class Report(Part):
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
    try:
        return msgspec.json.decode(read_text(path), type=Report) if path.exists() else None
    except msgspec.DecodeError as error:
        raise QualityError(f"{path}: {error}") from None


def report_schema() -> Json:
    _, parts = msgspec.json.schema_components([Report])
    for part in parts.values():
        for name, field in part["properties"].items():
            # An optional field is left out, never null.
            if name not in part["required"]:
                del field["default"]
                field["anyOf"].remove({"type": "null"})
    return {**parts.pop("Report"), "$defs": parts}
