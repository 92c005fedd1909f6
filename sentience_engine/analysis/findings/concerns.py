"""Picks the acts that a list of sessions names, where it has no room for whole findings."""

from collections import Counter

from sentience_engine.analysis.findings.grouping import group, severity_of
from sentience_engine.analysis.findings.hits import Hit
from sentience_engine.analysis.report import Concern
from sentience_engine.model.events import NOT_STORED

MOST_A_RULE = 5
LONGEST_TARGET = 200


def concerns_of(hits: list[Hit]) -> list[Concern]:
    """The last few high or medium hits of each rule, in the order in which they happened."""
    taken: Counter[tuple[str, str]] = Counter()
    concerns = []
    for hit in reversed(hits):
        severity = severity_of(hit)
        taken[hit.rule, severity] += 1
        if severity != "low" and taken[hit.rule, severity] <= MOST_A_RULE:
            [finding] = group([hit])
            target = hit.target.replace(NOT_STORED, "")[:LONGEST_TARGET]
            row = hit.row
            is_running = row.outcome == "unknown"
            concerns.append(Concern(severity, hit.rule, finding.title, target, row.time, row.id, is_running))
    return concerns[::-1]
