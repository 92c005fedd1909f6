"""Turns what was found into the report: totals, what blocks, and what to do first.

It is built as plain JSON. `report.Report` is its model.
"""

from __future__ import annotations

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator

from sentience_engine import __version__
from sentience_engine.quality import baseline
from sentience_engine.quality.assessment import Assessment
from sentience_engine.quality.checks.interface import Finding
from sentience_engine.quality.json_files import SEVERITIES, Json, now
from sentience_engine.quality.outcome import Found, Outcome
from sentience_engine.quality.project import is_ours

MOST_LISTED = 50
_RANK = {severity: rank for rank, severity in enumerate(SEVERITIES)}


def build_report(assessment: Assessment) -> Json:
    project, request, outcomes = assessment.project, assessment.request, assessment.outcomes
    by_check = [sorted(assessment.kept(outcome), key=_worst_first) for outcome in outcomes]
    kept = sorted(_each_once(by_check), key=_worst_first)
    zoned = project.config.zoned
    checks = [_check(outcome, each, zoned) for outcome, each in zip(outcomes, by_check, strict=True)]
    statuses = Counter(check["status"] for check in checks)
    trend = _trend(assessment)
    instructions = _instructions(assessment, kept, trend)
    hidden = sum(found.baselined for outcome in outcomes for found in outcome.found)
    return _present(
        schemaVersion="1.0",
        sentinessVersion=__version__,
        runId=str(uuid.uuid4()),
        startedAt=assessment.started_at,
        completedAt=now(),
        durationMs=assessment.duration_ms,
        context=_context(assessment, kept),
        summary=_present(
            status=next((each for each in ("error", "violations", "ok") if statuses[each]), "skipped"),
            totals=_totals(kept),
            newInDiff=_totals(found for found in kept if found.in_diff),
            blocking=instructions["blocking"],
            topIssues=instructions["mustFix"][:5],
            checksRun=len(checks) - statuses["skipped"],
            checksSkipped=statuses["skipped"],
            checksErrored=statuses["error"],
            outsideDiff=sum(len(each.found) for each in outcomes) - hidden - sum(map(len, by_check))
            if assessment.diff
            else None,
        ),
        checks=checks,
        trend=trend,
        baseline=_present(
            applied=assessment.baseline is not None,
            mode="none" if assessment.baseline is None else "metrics-only" if request.trend else "suppress",
            path=str(project.baseline_path),
            suppressedFindings=hidden,
        ),
        agentInstructions=instructions,
    )


def exit_code(report: Json) -> int:
    summary = report["summary"]
    if summary["checksErrored"]:
        return 3
    if not summary["blocking"]:
        return 0
    return 1 if summary["totals"]["error"] else 2


def compacted(report: Json) -> Json:
    return report | {"checks": [check for check in report["checks"] if check["status"] != "ok"]}


def reported(found: Found) -> Json:
    finding = found.finding
    # Tools say "unknown" with 0 or -1.
    column, end_line, end_column = (
        number if finding.line and number and number > 0 else None
        for number in (finding.column, finding.end_line, finding.end_column)
    )
    return _present(
        id=f"{found.check}:{finding.key or finding.rule}",
        checkId=found.check,
        ruleId=finding.rule,
        severity=finding.severity,
        message=finding.message,
        location=_present(
            file=finding.file,
            startLine=finding.line,
            startColumn=column,
            endLine=end_line,
            endColumn=end_column,
            packageName=finding.package,
            packageVersion=finding.package_version,
        ),
        fingerprint=found.fingerprint,
        introducedInDiff=found.in_diff,
        snippet=finding.snippet,
        references=list(finding.references) or None,
        suggestion=finding.fix._asdict() if finding.fix else None,
    )


def _present(**fields: object) -> Json:
    """An optional field is left out, never null."""
    return {name: value for name, value in fields.items() if value is not None}


def _each_once(by_check: list[list[Found]]) -> Iterator[Found]:
    """Leaves out what an earlier check has said, as two tools that compile the same code do."""
    said: set[tuple[str, int | None, int | None, str, str]] = set()
    for kept in by_check:
        keys = [(each.file, each.line, each.column, each.severity, each.message) for each in (f.finding for f in kept)]
        yield from (found for found, key in zip(kept, keys, strict=True) if key not in said)
        said.update(keys)


def _worst_first(found: Found) -> tuple[int, str, int]:
    return _RANK[found.finding.severity], found.finding.file, found.finding.line or 0


def _totals(findings: Iterable[Found]) -> Json:
    counts = Counter(found.finding.severity for found in findings)
    return _present(error=counts["error"], warning=counts["warning"], info=counts["info"])


def _check(outcome: Outcome, kept: list[Found], zoned: bool) -> Json:
    return _present(
        id=outcome.id,
        category=outcome.category,
        status="error" if outcome.error else "skipped" if outcome.skip_reason else "violations" if kept else "ok",
        durationMs=outcome.duration_ms,
        findings=[reported(found) for found in kept[:MOST_LISTED]],
        metrics=outcome.result.metrics or None,
        skipReason=outcome.skip_reason,
        errorMessage=outcome.error,
        zone=outcome.zone if zoned else None,
        truncated=_present(total=len(kept), shown=MOST_LISTED) if len(kept) > MOST_LISTED else None,
    )


def _context(assessment: Assessment, kept: list[Found]) -> Json:
    def packages(rule: str) -> list[str]:
        return sorted({f.finding.package for f in kept if f.finding.rule == rule and f.finding.package})

    request, diff = assessment.request, assessment.diff
    return {
        "cwd": str(assessment.project.root),
        "tier": assessment.tier,
        "trigger": request.trigger,
        "mode": "diff" if diff else "trend" if request.trend else "full",
        "baseRef": request.base if diff else None,
        "headRef": "HEAD",
        "changedFiles": [file for file in diff.added if not is_ours(file)] if diff else [],
        "addedDependencies": packages("new-dependency"),
        "removedDependencies": packages("removed-dependency"),
        **_present(staged=request.staged or None, fixedFiles=assessment.fixed),
    }


def _trend(assessment: Assessment) -> Json:
    if assessment.baseline is None:
        return _present(available=False, reason="There is no baseline")
    measures = [m for m in baseline.measures(assessment.outcomes, assessment.baseline.metrics) if m.stored is not None]
    if not measures:
        return _present(available=False, reason="No metric of this run is in the baseline")
    regressions = [
        _present(metric=m.key, baselineValue=m.stored or 0, currentValue=m.value, direction=m.direction)
        for m in measures
        if m.worse
    ]
    return _present(available=True, regressions=regressions)


def _instructions(assessment: Assessment, kept: list[Found], trend: Json) -> Json:
    outcomes = assessment.outcomes
    must = [f"[error] check '{each.id}'{_where(each)} did not finish: {each.error}" for each in outcomes if each.error]
    should = [f"[warning] check '{each.id}'{_where(each)}: {note}" for each in outcomes for note in each.result.notes]
    if all(each.skip_reason for each in outcomes):
        why = "every check was skipped" if outcomes else f"the tier {assessment.tier} has no checks"
        should.append(f"[warning] No check ran ({why}), so this report says nothing about the code")
    elif assessment.request.trend and not trend["available"]:
        should.append(f"[warning] No metric was compared. {trend['reason']}")
    if unjudged := _errors_outside_diff(assessment):
        should.append(
            f"[warning] No baseline says whether this change caused the errors outside its lines ({unjudged}). "
            "Run `sentiness check` without --diff or --staged to see them, or `sentiness baseline init` to accept them"
        )
    (must if assessment.request.trend else should).extend(
        "[warning] metric {metric} regressed from {baselineValue:g} to {currentValue:g}".format(**each)
        for each in trend.get("regressions", [])
    )
    errors, warnings, infos = ([f for f in kept if f.finding.severity == severity] for severity in SEVERITIES)
    if assessment.project.config.warnings_are_errors:
        errors, warnings = errors + warnings, []
    return _present(
        blocking=bool(must or errors),
        mustFix=_listed(must, errors),
        shouldFix=_listed(should, warnings),
        informational=_listed([], infos),
    )


def _errors_outside_diff(assessment: Assessment) -> int:
    if assessment.diff is None or assessment.baseline is not None:
        return 0
    return sum(
        found.finding.severity == "error" and not assessment.concerns(outcome, found)
        for outcome in assessment.outcomes
        for found in outcome.found
    )


def instruction(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    return f"[{finding.severity}] {place} {finding.message}"


def _where(outcome: Outcome) -> str:
    return "" if outcome.zone == "." else f" in {outcome.zone}"


def _listed(first: list[str], findings: list[Found]) -> list[str]:
    lines = first + [instruction(found.finding) for found in findings[:MOST_LISTED]]
    rest = len(first) + len(findings) - MOST_LISTED
    return [*lines[:MOST_LISTED], f"... and {rest} more"] if rest > 0 else lines
