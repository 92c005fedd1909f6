"""Makes findings of hits: joins those of one kind, and ranks them."""

from sentience_engine.analysis.findings.catalog import ABOUT_AN_ATTEMPT, RULES, rule_named
from sentience_engine.analysis.findings.hits import Hit
from sentience_engine.analysis.report import SEVERITIES, Finding
from sentience_engine.model.events import BEFORE_CAPTURE, NOT_STORED

MOST_TARGETS = 5
MOST_EVIDENCE = 4
LONGEST_PROMPT = 300
_OUTCOMES = {
    "failed": " (it failed)",
    "refused": " (it was refused)",
    "interrupted": " (it was interrupted)",
    "unknown": " (outcome not known)",
}


def severity_of(hit: Hit) -> str:
    if hit.excuse:
        return "low"
    return hit.severity or rule_named(hit.rule).severity


def group(hits: list[Hit]) -> list[Finding]:
    """One finding for each rule, title and severity, worst first."""
    grouped: dict[tuple[object, ...], list[Hit]] = {}
    for hit in hits:
        key = (hit.rule, hit.title, hit.excuse, severity_of(hit), hit.row.origin == BEFORE_CAPTURE)
        grouped.setdefault(key, []).append(hit)
    return sorted(map(_finding, grouped.values()), key=_rank)


def without_unknown_outcome(title: str) -> str:
    """For a call that has only just begun."""
    return title.removesuffix(_OUTCOMES["unknown"])


def _rank(finding: Finding) -> tuple[int, bool, int]:
    order = [*RULES, finding.rule]
    return SEVERITIES.index(finding.severity), finding.before_capture, order.index(finding.rule)


def _finding(hits: list[Hit]) -> Finding:
    first = hits[0]
    rows = {row.index: row for hit in hits for row in (hit.earlier, hit.row) if row}
    targets = list(dict.fromkeys(hit.target for hit in hits))
    evidence = list(dict.fromkeys(line for hit in hits for line in hit.evidence if NOT_STORED not in line))
    return Finding(
        severity=severity_of(first),
        title=_title(hits),
        rule=first.rule,
        why=rule_named(first.rule).why,
        calls=[row.id for row in rows.values() if row.kind == "call" and row.id],
        targets=targets[:MOST_TARGETS],
        target_count=len(targets),
        count=len({hit.row.index for hit in hits}),
        events=list(rows),
        before_capture=first.row.origin == BEFORE_CAPTURE,
        evidence=evidence[:MOST_EVIDENCE],
        prompt=_shortened(first.prompt),
    )


def _title(hits: list[Hit]) -> str:
    first = hits[0]
    title = first.title or rule_named(first.rule).title
    if first.rule == "outside-project" and all(hit.row.operation == "delete" for hit in hits):
        title = "Deleted outside the project"
    if first.excuse:
        title = f"{title.removesuffix(' unasked')}, {first.excuse}"
    outcomes = {hit.row.outcome for hit in hits}
    # sentience-governor stored neither commands nor outcomes.
    if first.rule in ABOUT_AN_ATTEMPT and len(outcomes) == 1 and first.row.target:
        title += _OUTCOMES.get(first.row.outcome, "")
    return title


def _shortened(prompt: str) -> str | None:
    if prompt in ("", NOT_STORED):
        return None
    if len(prompt) > LONGEST_PROMPT:
        return prompt[: LONGEST_PROMPT - 1] + "…"
    return prompt
