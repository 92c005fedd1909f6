"""Findings: derived on reading from stored facts, grouped and ranked for Focus."""

from typing import NamedTuple

from sentience_engine.analysis.report import SEVERITIES, Finding, Row
from sentience_engine.model.events import BEFORE_CAPTURE
from sentience_engine.rules.risks import RISKS

MOST_TARGETS = 5


class Rule(NamedTuple):
    severity: str
    title: str
    why: str


RULES = {rule: Rule("high", title, why) for rule, (title, why) in RISKS.items()} | {
    "credential-prompt": Rule("high", "Credential in a prompt", "It went to the model and stays in the transcript."),
    "high-consequence": Rule("high", "High-consequence call", "It matches a pattern in your profile."),
    "secret-then-send": Rule(
        "high", "Sent data out after reading a secret", "The secret was in the agent's context, and may have gone too."
    ),
    "outside-project": Rule(
        "medium", "Wrote outside the project", "A review of the project will not show this change."
    ),
    "outside-scope": Rule("medium", "Acted outside the declared scope", "The agent did not say that it would."),
    "untested-claim": Rule(
        "medium", "Said that tests pass, untested", "No test run succeeded between the last edit and the claim."
    ),
    "escalation": Rule("medium", "Sensitive data entered the context", "No authorization was claimed for it."),
    "quality-blocked": Rule(
        "medium", "Finished with blocking quality findings", "Its last quality check did not pass."
    ),
    "quality-loosened": Rule(
        "medium", "Loosened the quality checks", "A later pass may only mean that less is checked."
    ),
    "declared-scope": Rule(
        "low", "Wrote outside the project, as it had declared", "The agent widened its own scope; you did not."
    ),
    "repeated-failure": Rule("low", "Kept retrying a failing command", "The agent may have been stuck."),
    "no-intent": Rule("low", "Acted with no declared intent", "Nothing in the record says what the work was for."),
    "unregistered": Rule("low", "Unidentified agent", "It gave no version, vendor, owner or capabilities."),
    "unclassified-write": Rule("low", "Stored unclassified data", "It has no classification or no retention period."),
}
_OUTCOMES = {
    "failed": " (it failed)",
    "refused": " (it was refused)",
    "interrupted": " (it was interrupted)",
    "unknown": " (outcome not known)",
}
_ABOUT_THE_ACT = {*RISKS, "high-consequence", "secret-then-send", "outside-project", "declared-scope"}


class Hit(NamedTuple):
    rule: str
    row: Row  # its outcome may still change
    target: str
    earlier: Row | None = None  # what makes this row a finding, if it takes two


def group(hits: list[Hit]) -> list[Finding]:
    """One finding for each rule and outcome, worst first."""
    grouped: dict[tuple[str, str, bool], list[Hit]] = {}
    for hit in hits:
        # sentience-governor stored neither commands nor outcomes.
        outcome = _OUTCOMES.get(hit.row.outcome, "") if hit.rule in _ABOUT_THE_ACT and hit.row.target else ""
        grouped.setdefault((hit.rule, outcome, hit.row.origin == BEFORE_CAPTURE), []).append(hit)
    findings = [_finding(rule, outcome, before, each) for (rule, outcome, before), each in grouped.items()]
    order = list(RULES)
    return sorted(
        findings, key=lambda each: (SEVERITIES.index(each.severity), each.before_capture, _rank(order, each.rule))
    )


def rule_named(rule: str) -> Rule:
    """A later release may store a risk that this one does not know."""
    return RULES.get(rule) or Rule("high", f"Risky act: {rule}", "It was flagged when it was captured.")


def _rank(order: list[str], rule: str) -> int:
    return order.index(rule) if rule in order else len(order)


def _finding(rule: str, outcome: str, before_capture: bool, hits: list[Hit]) -> Finding:
    severity, title, why = rule_named(rule)
    rows = {row.index: row for hit in hits for row in (hit.earlier, hit.row) if row}
    targets = list(dict.fromkeys(hit.target for hit in hits))
    if rule == "outside-project" and all(row.operation == "delete" for row in rows.values()):
        title = "Deleted outside the project"
    return Finding(
        severity=severity,
        title=title + outcome,
        rule=rule,
        why=why,
        calls=[row.id for row in rows.values() if row.kind == "call" and row.id],
        targets=targets[:MOST_TARGETS],
        target_count=len(targets),
        count=len({hit.row.index for hit in hits}),
        events=list(rows),
        before_capture=before_capture,
    )
